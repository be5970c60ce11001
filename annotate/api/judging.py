"""The judge's endpoints. None of them returns anything that another person said."""

from django.utils.translation import get_language
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.access import user_of
from annotate.api.base import Endpoint, Sent
from annotate.judging.aliases import item_alias, round_alias
from annotate.judging.answers import AnswerFields
from annotate.judging.exchange import MOST_ANSWERS, exchange
from annotate.models import Action, Judgment, Role, Standing

STATES = [
    *("practice", "labelling", "waiting", "skipped"),
    *("finished", "failed", "stopped", "empty", "closed"),
]


class AnswerSerializer(Sent, AnswerFields):
    pass


class AnswersSerializer(Sent):
    answers = serializers.ListField(child=AnswerSerializer(), max_length=MOST_ANSWERS)


class HandedItemSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="For judging only: `items/` has another id for it.")
    fingerprint = serializers.CharField()
    round = serializers.IntegerField(help_text="It changes when the item is asked again.")
    previous = serializers.CharField()
    before = serializers.CharField(help_text="The sentence is `before`, `marked` and `after`.")
    marked = serializers.CharField()
    after = serializers.CharField()
    dependent = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="The span in the sentence of a dependent that stands apart, or 0 and 0.",
    )
    next = serializers.CharField()
    lemmas = serializers.CharField()
    verb = serializers.CharField()
    readings = serializers.DictField(
        child=serializers.CharField(), help_text="What each label would mean here."
    )
    is_practice = serializers.BooleanField(source="isPractice")


class ResultSerializer(serializers.Serializer):
    error = serializers.CharField(required=False, help_text="Why this answer was not stored.")
    reference = serializers.CharField(required=False, help_text="A practice item's right label.")
    surplus = serializers.BooleanField(
        required=False, help_text="The label is stored, but does not count."
    )


class QueueSerializer(serializers.Serializer):
    state = serializers.ChoiceField(
        STATES,
        help_text="`waiting`: others hold all that is left. `skipped`: a crowd worker must label "
        "some of the items that they skipped.",
    )
    done = serializers.IntegerField()
    left = serializers.IntegerField(help_text="At most this many.")
    guidelines = serializers.IntegerField(help_text="The version in force.")
    scheme = serializers.IntegerField(help_text="The version of the labels.")
    items = HandedItemSerializer(many=True, help_text="Held for this judge, in order.")


class ReplySerializer(QueueSerializer):
    results = ResultSerializer(many=True, help_text="One for each answer, empty if all is well.")


class OwnJudgmentSerializer(serializers.ModelSerializer):
    """Without its standing, which would give away the hidden check items."""

    item = serializers.SerializerMethodField()
    round = serializers.SerializerMethodField()
    surplus = serializers.SerializerMethodField()
    unsure = serializers.BooleanField(source="is_unsure")

    class Meta:
        model = Judgment
        fields = [
            *("id", "item", "round", "action", "label", "detail", "unsure", "comment", "verb"),
            *("guidelines_version", "milliseconds", "created", "surplus"),
        ]

    def get_item(self, judgment: Judgment) -> int:
        return item_alias(judgment.member.study, judgment.item_id)

    def get_round(self, judgment: Judgment) -> int:
        return round_alias(judgment.member.study, judgment.item_id, judgment.round_id)

    def get_surplus(self, judgment: Judgment) -> bool:
        return judgment.standing == Standing.SURPLUS


class GuidelinesSerializer(serializers.Serializer):
    version = serializers.IntegerField()
    markdown = serializers.CharField()


@extend_schema(tags=["Judging"])
class CurrentGuidelines(Endpoint):
    @extend_schema("get_guidelines", summary="Read the guidelines", responses=GuidelinesSerializer)
    def get(self, request: Request, study_id: int) -> Response:
        """For judges. `Accept-Language` chooses the language."""
        guidelines = self.member(Role.JUDGE).study.current_guidelines()
        return Response(
            {"version": guidelines.version, "markdown": guidelines.page(get_language() or "")}
        )


@extend_schema(tags=["Judging"])
class Queue(Endpoint):
    @extend_schema(
        "next_items", summary="Take the next items", request=None, responses=QueueSerializer
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For judges. The items are held for them until they answer or go idle."""
        reply = exchange(user_of(request), study_id, [], have=())
        return Response(QueueSerializer(reply).data)


@extend_schema(tags=["Judging"])
class Judgments(Endpoint):
    @extend_schema(
        "list_own_judgments",
        summary="List your own answers",
        responses=OwnJudgmentSerializer(many=True),
    )
    def get(self, request: Request, study_id: int) -> Response:
        """For judges. Others' answers are on each item, and in the export."""
        answers = self.member(Role.JUDGE).own_judgments()
        return self.paged(OwnJudgmentSerializer, answers.exclude(action=Action.UNDO))

    @extend_schema(
        "send_judgments",
        summary="Answer, and take the next items",
        request=AnswersSerializer,
        responses=ReplySerializer,
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For judges. It returns once the answers are on disk. A new answer replaces their last.

        An answer with an unknown label, or to an item that they were not handed, makes the status
        400, and the rest are stored. A malformed body stores nothing.
        """
        self.member(Role.JUDGE)
        reply = exchange(
            user_of(request), study_id, self.sent(AnswersSerializer)["answers"], have=()
        )
        body = ReplySerializer(reply).data
        refusals = [
            f"Answer {number} was not stored: {result['error']}"
            for number, result in enumerate(reply["results"], 1)
            if "error" in result
        ]
        return Response({"detail": " ".join(refusals), **body}, 400) if refusals else Response(body)
