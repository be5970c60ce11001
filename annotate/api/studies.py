from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.access import corpora_of, require_researcher, schemes_of, studies_of, user_of
from annotate.api.base import CONFIRMED, Endpoint, NewestFirst, Sent, check_task
from annotate.api.jobs import JobSerializer, accepted
from annotate.bulk import LARGEST_ID
from annotate.models import Draw, Job, Member, Role, Study
from annotate.models.schemes import task_named
from annotate.studies import actions
from annotate.studies.drawing import LARGEST_NUMBER, MOST_SHARED, start_draw
from annotate.studies.forms import MOST_JUDGES
from annotate.studies.setup import create_study
from annotate.studies.undoing import set_archived


class LabelSerializer(serializers.Serializer):
    name = serializers.CharField()
    details = serializers.ListField(
        child=serializers.CharField(), help_text="If there are any, `detail` must be one of them."
    )
    flag = serializers.CharField(help_text="The `detail` that may be added, if any.")


class TaskSerializer(serializers.Serializer):
    name = serializers.CharField()
    title = serializers.CharField()
    language = serializers.CharField()
    labels = LabelSerializer(many=True)


class ListedStudySerializer(serializers.ModelSerializer):
    """All that a judge is told."""

    task = serializers.CharField(source="task_name")

    class Meta:
        model = Study
        fields = ["id", "name", "task"]


class StudySerializer(ListedStudySerializer):
    class Meta(ListedStudySerializer.Meta):
        fields = [
            *ListedStudySerializer.Meta.fields,
            *("seed", "judges_per_item", "gold_rule", "guidelines_version", "created"),
            *("item_count", "slot_count", "vote_count", "finished_count", "gold_count"),
            *("review_count", "candidate_rule", "scheme_version", "pass_mark", "check_every"),
            *("practice_count", "check_count", "is_archived", "quota"),
        ]


class ChangedStudySerializer(StudySerializer):
    job = JobSerializer(
        allow_null=True, help_text="It is carrying the change to the items, and so to the counts."
    )

    class Meta(StudySerializer.Meta):
        fields = [*StudySerializer.Meta.fields, "job"]


def study_now(member: Member, job: Job | None = None) -> Response:
    study = StudySerializer(Study.objects.get(pk=member.study_id)).data
    return Response(study | {"job": job and JobSerializer(job).data})


class SettingsSerializer(Sent):
    name = serializers.CharField(max_length=200, required=False)
    judges_per_item = serializers.IntegerField(min_value=1, max_value=MOST_JUDGES, required=False)
    quota = serializers.IntegerField(
        min_value=1,
        max_value=LARGEST_NUMBER,
        required=False,
        allow_null=True,
        help_text="The most labels from each judge. A crowd link has its own.",
    )
    gold_rule = serializers.ChoiceField(Study.GoldRule.values, required=False)
    pass_mark = serializers.IntegerField(
        min_value=0, max_value=100, required=False, help_text="For practice, in percent."
    )
    check_every = serializers.IntegerField(
        min_value=2, max_value=1000, required=False, help_text="Items per hidden check."
    )


class ArchiveSerializer(Sent):
    is_archived = serializers.BooleanField()


class PastDrawSerializer(serializers.ModelSerializer):
    only = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    strata = serializers.ListField(help_text="Each value, its candidates, and how many were drawn.")
    item_count = serializers.IntegerField(help_text="Under `size` if it was partly taken back.")

    class Meta:
        model = Draw
        fields = [
            *("id", "corpus", "size", "item_count", "shared", "seed", "only", "stratify_by"),
            *("allocation", "strata", "created"),
        ]


class NewStudySerializer(Sent):
    name = serializers.CharField(max_length=200)
    task = serializers.CharField(source="task_name", help_text="The name of a listed task.")
    judges_per_item = serializers.IntegerField(min_value=1, max_value=MOST_JUDGES, default=2)
    gold_rule = serializers.ChoiceField(Study.GoldRule.values, default="unanimous")
    candidate_rule = serializers.ChoiceField(
        Study.CandidateRule.values,
        default="all",
        help_text="For English: every compound, or only those that Lapata's rule finds.",
    )
    seed = serializers.IntegerField(
        min_value=0, max_value=LARGEST_NUMBER, default=1, help_text="Fixes each item's side."
    )


class DrawSerializer(Sent):
    corpus = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    size = serializers.IntegerField(
        min_value=1, max_value=LARGEST_NUMBER, default=None, help_text="Or else every candidate."
    )
    shared = serializers.IntegerField(
        min_value=0, max_value=MOST_SHARED, default=0, help_text="How many go to every judge."
    )
    seed = serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER, default=1)
    only = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField(allow_blank=True), min_length=1),
        default=dict,
        help_text="By field of metadata, the values to keep. An empty value means none is stated.",
    )
    stratify_by = serializers.CharField(default="", help_text="A field of metadata.")
    allocation = serializers.ChoiceField(
        Draw.Allocation.values, default="proportional", help_text="How many from each stratum."
    )


@extend_schema(tags=["Studies"])
class Tasks(Endpoint):
    pagination_class = None  # type: ignore[assignment]

    @extend_schema("list_tasks", summary="List the tasks", responses=TaskSerializer(many=True))
    def get(self, request: Request) -> Response:
        """For anyone. The built-in tasks, their own, and those of the studies that they are in."""
        user = user_of(request)
        used = studies_of(user).values_list("task_name", flat=True)
        tasks = schemes_of(user) | {name: task_named(name) for name in used}
        return Response(
            [TaskSerializer(each).data | {"name": name} for name, each in tasks.items()]
        )


@extend_schema(tags=["Studies"])
class Studies(Endpoint):
    pagination_class = NewestFirst

    @extend_schema(
        "list_studies", summary="List studies", responses=ListedStudySerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """For anyone. The studies that they are in."""
        return self.paged(ListedStudySerializer, studies_of(user_of(request)))

    @extend_schema(
        "create_study",
        summary="Make a study",
        request=NewStudySerializer,
        responses={201: StudySerializer},
    )
    def post(self, request: Request) -> Response:
        """For researchers. Its maker becomes its admin. It has no items until some are drawn."""
        user, sent = require_researcher(request), self.sent(NewStudySerializer)
        check_task(user, sent["task_name"])
        study = create_study(user, **sent)
        return Response(StudySerializer(study).data, 201)


@extend_schema(tags=["Studies"])
class OneStudy(Endpoint):
    @extend_schema("get_study", summary="Get a study", responses=StudySerializer)
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers. Its settings and its progress."""
        return Response(StudySerializer(self.member(Role.RESEARCHER).study).data)

    @extend_schema(
        "change_settings",
        summary="Change a study's settings",
        request=SettingsSerializer,
        parameters=CONFIRMED,
        responses=ChangedStudySerializer,
    )
    def patch(self, request: Request, study_id: int) -> Response:
        """For researchers. What is not sent stays as it is."""
        member, sent = self.member(Role.RESEARCHER), self.sent(SettingsSerializer)
        return study_now(member, actions.save_settings(request, member, **sent))

    @extend_schema(
        "delete_study",
        summary="Delete a study",
        parameters=CONFIRMED,
        responses={202: JobSerializer},
    )
    def delete(self, request: Request, study_id: int) -> Response:
        """For admins. One with judgments or a release can only be archived."""
        return accepted(actions.delete_study(request, self.member(Role.ADMIN)))


@extend_schema(tags=["Studies"])
class Archive(Endpoint):
    @extend_schema(
        "archive_study",
        summary="Archive or restore a study",
        request=ArchiveSerializer,
        responses=ChangedStudySerializer,
    )
    def put(self, request: Request, study_id: int) -> Response:
        """For admins. An archived study hands out no more items."""
        member = self.member(Role.ADMIN)
        set_archived(member, **self.sent(ArchiveSerializer))
        return study_now(member)


@extend_schema(tags=["Studies"])
class Draws(Endpoint):
    @extend_schema("list_draws", summary="List draws", responses=PastDrawSerializer(many=True))
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers."""
        draws = self.member(Role.RESEARCHER).study.draws
        return self.paged(PastDrawSerializer, draws.filter(size__gt=0))

    @extend_schema(
        "draw_items", summary="Draw items", request=DrawSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For researchers. Adds a seeded random sample of a corpus's candidates."""
        member = self.member(Role.RESEARCHER)
        sent = self.sent(DrawSerializer)
        corpus = get_object_or_404(corpora_of(user_of(request)), pk=sent.pop("corpus"))
        return accepted(start_draw(member, corpus, **sent))


@extend_schema(tags=["Studies"])
class OneDraw(Endpoint):
    @extend_schema(
        "take_back_draw",
        summary="Take a draw back",
        parameters=CONFIRMED,
        responses={202: JobSerializer},
    )
    def delete(self, request: Request, study_id: int, draw_id: int) -> Response:
        """For researchers. Items that someone has answered or decided stay."""
        return accepted(actions.take_back_draw(request, self.member(Role.RESEARCHER), draw_id))
