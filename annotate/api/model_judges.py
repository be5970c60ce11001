"""Model judges, for researchers."""

from typing import Any

from django.db import transaction
from django.http import FileResponse
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.api.agreement import EstimateSerializer
from annotate.api.base import A_FILE, CONFIRMED, Endpoint, Sent
from annotate.api.jobs import JobSerializer, ListedJobSerializer, accepted
from annotate.bulk import LARGEST_ID
from annotate.model_judges import asking, listing, storing
from annotate.model_judges.forms import HIGHEST_REPLY_LIMIT, HIGHEST_TEMPERATURE
from annotate.model_judges.storing import require_model_judge
from annotate.models import ModelJudge, Role
from annotate.votes.removing import require_imported
from nomint.task import MODEL_LABELLED

TAGS = ["Model judges"]


def _an_id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


class ModelJudgeSerializer(serializers.ModelSerializer):
    job = ListedJobSerializer(allow_null=True, help_text="The last that gave it labels.")

    class Meta:
        model = ModelJudge
        fields = [
            *("id", "name", "origin", "source", "created", "job", "model", "prompt"),
            *("guidelines_version", "temperature", "reply_limit", "uses_schema"),
        ]


class SentLabelSerializer(Sent):
    item = _an_id(help_text="An `id` from `items/`.")
    label = serializers.CharField(  # type: ignore[assignment]
        max_length=100, allow_null=True, help_text="Null if the model gave no usable label."
    )


class SentLabelsSerializer(Sent):
    labels = SentLabelSerializer(many=True)


class NewModelJudgeSerializer(SentLabelsSerializer):
    name = serializers.CharField(max_length=storing.LONGEST_NAME)
    source = serializers.CharField(  # type: ignore[assignment]
        max_length=500, default=MODEL_LABELLED, help_text="Who made the labels."
    )


@extend_schema_serializer(component_name="Trial")
class LanguageModelSerializer(Sent):
    model = serializers.CharField(max_length=200, help_text="Its name at the site's endpoint.")
    language = serializers.CharField(
        max_length=3, default="", help_text="Of the guidelines. Or else the scheme's."
    )
    temperature = serializers.FloatField(
        min_value=0,
        max_value=HIGHEST_TEMPERATURE,
        default=0,
        allow_null=True,
        help_text="Null leaves it to the model.",
    )
    reply_limit = serializers.IntegerField(
        min_value=1,
        max_value=HIGHEST_REPLY_LIMIT,
        default=asking.USUAL_REPLY_LIMIT,
        help_text="The most tokens in a reply.",
    )
    uses_schema = serializers.BooleanField(
        default=True, help_text="Hold its reply to the labels, with a JSON Schema."
    )


class AskingSerializer(Sent):
    items = serializers.ChoiceField(
        list(asking.SCOPES),
        default="labelled",
        help_text="Those with gold or a judge's label, all, or those that got no reply.",
    )


class UsageSerializer(serializers.Serializer):
    labelled = serializers.IntegerField()
    unusable = serializers.IntegerField(help_text="Items that it answered with no usable label.")
    failed = serializers.IntegerField(help_text="Items that got no reply.")
    prompt_tokens = serializers.IntegerField(allow_null=True)
    reply_tokens = serializers.IntegerField(allow_null=True)
    tokens_an_item = serializers.FloatField(allow_null=True)


class WithJudgeSerializer(serializers.Serializer):
    member = serializers.IntegerField()
    name = serializers.CharField()
    observed = serializers.FloatField(allow_null=True)
    kappa = EstimateSerializer(help_text="Cohen's.")


class ConfusionSerializer(serializers.Serializer):
    labels = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="Rows are gold."
    )


class AgainstGoldSerializer(serializers.Serializer):
    accuracy = EstimateSerializer()
    confusion = ConfusionSerializer(allow_null=True)
    unusable = serializers.IntegerField(help_text="Gold items that it gave no usable label.")
    strict_accuracy = serializers.FloatField(allow_null=True, help_text="With those as wrong.")
    without_gold = serializers.IntegerField(help_text="Its disputed and excluded items.")
    model_labelled = serializers.IntegerField(help_text="Gold labels that a model made too.")


class ModelJudgeFiguresSerializer(serializers.Serializer):
    judge = ModelJudgeSerializer()
    usage = serializers.SerializerMethodField()
    round = serializers.IntegerField(source="round.number")
    level = serializers.CharField()
    verdict = serializers.CharField(
        help_text="`worse`, `better`, `as_well`, `undecided`, `uneven`, or empty with no interval."
    )
    verdict_in_words = serializers.CharField()
    with_judges = serializers.FloatField(source="gap.with_judges", allow_null=True)
    among_judges = serializers.FloatField(source="gap.among_judges", allow_null=True)
    difference = EstimateSerializer(source="gap.difference", help_text="The first less the second.")
    observed = EstimateSerializer(help_text="The judges' agreement on those items.")
    left_out = EstimateSerializer(help_text="The same on the items that it has no label for.")
    gold = AgainstGoldSerializer()
    per_judge = WithJudgeSerializer(many=True)

    @extend_schema_field(UsageSerializer)
    def get_usage(self, found: Any) -> Any:
        return UsageSerializer(asking.usage_of(found.judge)).data


class ModelLabelSerializer(serializers.Serializer):
    item = serializers.IntegerField(source="item.pk")
    key = serializers.CharField(source="item.occurrence.key")
    label = serializers.CharField(help_text="Empty if it gave none.")  # type: ignore[assignment]
    gold = serializers.CharField(source="item.gold")
    votes = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Each judge's name and label.",
    )
    reply = serializers.CharField(source="answer.reply")
    failure = serializers.CharField(source="answer.failure", help_text="Why there is no reply.")


class WhichRoundSerializer(serializers.Serializer):
    round = _an_id(default=None, help_text="Its number. Or else the one that the study reports.")


class WhichLabelsSerializer(WhichRoundSerializer):
    show = serializers.ChoiceField(list(listing.SHOWN), default="all")
    judge = _an_id(default=None, help_text="With `differs`: from this member, and not from gold.")


def _pairs(sent: dict[str, Any]) -> list[tuple[int, str | None]]:
    return [(each["item"], each["label"]) for each in sent["labels"]]


@extend_schema(tags=TAGS)
class ModelJudges(Endpoint):
    @extend_schema(
        "list_model_judges", summary="List model judges", responses=ModelJudgeSerializer(many=True)
    )
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers."""
        judges = self.member(Role.RESEARCHER).study.model_judges.ready()
        return self.paged(ModelJudgeSerializer, judges.select_related("job"))

    @extend_schema(
        "add_model_judge",
        summary="Set a model's labels beside the judges",
        request=NewModelJudgeSerializer,
        responses={201: ModelJudgeSerializer},
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For researchers. They never enter K or gold. More can be sent to its `labels/`."""
        member, sent = self.member(Role.RESEARCHER), self.sent(NewModelJudgeSerializer)
        source = f"Sent through the API, source: {sent['source'].removesuffix('.')}."
        with transaction.atomic():
            judge = storing.add_model_judge(
                member.study, sent["name"], ModelJudge.Origin.API, source=source, user=member.user
            )
            storing.store_sent_labels(judge, _pairs(sent))
        return Response(ModelJudgeSerializer(judge).data, 201)


@extend_schema(tags=TAGS)
class OneModelJudge(Endpoint):
    @extend_schema(
        "get_model_judge",
        summary="Compare a model judge with the judges and gold",
        parameters=[WhichRoundSerializer],
        responses=ModelJudgeFiguresSerializer,
    )
    def get(self, request: Request, study_id: int, judge_id: int) -> Response:
        """For researchers. The figures are on the randomly sampled items."""
        # It needs NumPy, which the site does not load at start.
        from annotate.model_judges.comparing import RoundVotes

        member, judge = require_model_judge(request, study_id, judge_id)
        round_ = listing.chosen_round(member.study, self.asked(WhichRoundSerializer)["round"])
        return Response(ModelJudgeFiguresSerializer(RoundVotes(member, round_).compare(judge)).data)

    @extend_schema(
        "remove_model_judge",
        summary="Remove a model judge",
        parameters=CONFIRMED,
        responses={204: None},
    )
    def delete(self, request: Request, study_id: int, judge_id: int) -> Response:
        """For admins, and whoever added it."""
        storing.remove_model_judge(request, *require_model_judge(request, study_id, judge_id))
        return Response(status=204)


@extend_schema(tags=TAGS)
class ModelLabels(Endpoint):
    @extend_schema(
        "list_model_labels",
        summary="List a model judge's labels",
        parameters=[WhichLabelsSerializer],
        responses=ModelLabelSerializer(many=True),
    )
    def get(self, request: Request, study_id: int, judge_id: int) -> Response:
        """For researchers. Without items that they have yet to label. The rest count as seen."""
        member, judge = require_model_judge(request, study_id, judge_id)
        asked = self.asked(WhichLabelsSerializer)
        round_ = listing.chosen_round(member.study, asked["round"])
        rows = listing.chosen_labels(member, judge, round_, asked["show"], other=asked["judge"])
        shown = listing.revealed(member, round_, self.paginate_queryset(rows) or [])
        return self.get_paginated_response(ModelLabelSerializer(shown, many=True).data)

    @extend_schema(
        "send_model_labels",
        summary="Send a model judge more labels",
        request=SentLabelsSerializer,
        responses=UsageSerializer,
    )
    def post(self, request: Request, study_id: int, judge_id: int) -> Response:
        """For admins, and whoever added it through the API. A label replaces any it had given."""
        member, judge = require_model_judge(request, study_id, judge_id)
        storing.check_may_change(member, judge)
        storing.store_sent_labels(judge, _pairs(self.sent(SentLabelsSerializer)))
        return Response(UsageSerializer(asking.usage_of(judge)).data)


@extend_schema(tags=TAGS)
class LabelsFile(Endpoint):
    @extend_schema("download_model_labels", summary="Download its labels", responses=A_FILE)
    def get(self, request: Request, study_id: int, judge_id: int) -> FileResponse:
        """For researchers. A language model's has each question, reply and token count too."""
        return listing.labels_file(*require_model_judge(request, study_id, judge_id))


@extend_schema(tags=TAGS)
class Trials(Endpoint):
    @extend_schema(
        "try_language_model",
        summary="Try a language model on ten items",
        request=LanguageModelSerializer,
        responses={202: ModelJudgeSerializer},
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For researchers. When its `job` has ended, the model judge's `usage` has the tokens."""
        judge = asking.start_trial(
            self.member(Role.RESEARCHER), **self.sent(LanguageModelSerializer)
        )
        return Response(ModelJudgeSerializer(judge).data, 202)


@extend_schema(tags=TAGS)
class Asking(Endpoint):
    @extend_schema(
        "ask_language_model",
        summary="Ask a language model about more items",
        parameters=CONFIRMED,
        request=AskingSerializer,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, study_id: int, judge_id: int) -> Response:
        """For researchers. Unconfirmed, it only says how many items and tokens it would take."""
        member, judge = require_model_judge(request, study_id, judge_id)
        scope = self.sent(AskingSerializer)["items"]
        return accepted(asking.confirm_asking(request, member, judge, scope))


@extend_schema(tags=TAGS)
class RoundAsModelJudges(Endpoint):
    pagination_class = None  # type: ignore[assignment]

    @extend_schema(
        "set_round_beside_judges",
        summary="Set an imported round's judges beside the study's",
        request=None,
        responses={201: ModelJudgeSerializer(many=True)},
    )
    def post(self, request: Request, study_id: int, round_id: int) -> Response:
        """For researchers. Each becomes a model judge, and the round stays."""
        member = self.member(Role.RESEARCHER)
        judges = storing.add_from_round(member, require_imported(member, round_id))
        return Response(ModelJudgeSerializer(judges, many=True).data, 201)
