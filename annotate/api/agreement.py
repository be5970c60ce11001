from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.agreement.pairs import pair_items
from annotate.api.base import Continued, Endpoint
from annotate.api.items import ItemSerializer
from annotate.api.jobs import JobSerializer
from annotate.measuring.figures import study_agreement
from annotate.metadata.views import asked_slices
from annotate.models import Level, Role
from nomint.errors import InputError


class EstimateSerializer(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    items = serializers.IntegerField()
    reason = serializers.CharField(allow_null=True, help_text="Why a value is undefined.")


class RoundAgreementSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="round.pk")
    number = serializers.IntegerField(source="round.number")
    name = serializers.CharField(source="round.name")
    source = serializers.CharField(  # type: ignore[assignment]
        source="round.source", help_text="Who made the labels, if they were imported."
    )
    on_chosen_items = serializers.BooleanField(
        source="round.on_chosen_items",
        help_text="It asked again about chosen items, so its K is never the headline.",
    )
    level = serializers.CharField(help_text="The level that its labels were read at.")
    left_out = serializers.IntegerField(help_text="How many votes are too coarse for that level.")
    kappa = EstimateSerializer()
    figures = serializers.DictField(
        help_text="On the random items: `coefficients`, `per_label`, `per_judge`, `pairs` and more."
    )
    all_items = serializers.DictField(
        allow_null=True, help_text="The same on every item, where a model chose some."
    )


class AgreementSerializer(serializers.Serializer):
    kappa = EstimateSerializer(source="latest.kappa", allow_null=True, help_text="The headline K.")
    rounds = RoundAgreementSerializer(many=True)
    judges = serializers.DictField(
        source="judge_names", child=serializers.CharField(), help_text="The ids in `figures`."
    )
    computed = serializers.DateTimeField(allow_null=True)
    is_stale = serializers.BooleanField()
    job = JobSerializer(allow_null=True, help_text="It is bringing stale figures up to date.")


class LevelSerializer(serializers.Serializer):
    level = serializers.ChoiceField(
        Level.values, required=False, help_text="Where labels were merged or split."
    )


@extend_schema(tags=["Agreement"])
class Agreement(Endpoint):
    @extend_schema(
        "get_agreement",
        summary="Get the agreement",
        parameters=[LevelSerializer],
        responses=AgreementSerializer,
    )
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers. A large study gives its last figures, and queues new ones."""
        member = self.member(Role.RESEARCHER)
        asked = LevelSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        found = study_agreement(member.study, viewer=member, **asked.validated_data)
        return Response(AgreementSerializer(found).data)


class FieldQuerySerializer(LevelSerializer):
    field = serializers.CharField(help_text="A field of the corpus's metadata.")
    round = serializers.IntegerField(required=False, help_text="Its `id`. Or else the headline's.")


class SliceSerializer(serializers.Serializer):
    value = serializers.CharField()
    items = serializers.IntegerField()
    kappa = EstimateSerializer(allow_null=True, help_text="Null where it could show you a vote.")
    observed = EstimateSerializer(allow_null=True)


class SlicesSerializer(serializers.Serializer):
    round = serializers.IntegerField()
    level = serializers.CharField(help_text="The level that the labels were read at.")
    results = SliceSerializer(many=True)


class PairQuerySerializer(LevelSerializer):
    first = serializers.CharField(required=False, help_text="The first judge's label.")
    second = serializers.CharField(required=False, help_text="The second judge's.")
    items = serializers.ChoiceField(["random", "all"], default="random")


class PairItemSerializer(ItemSerializer):
    first_label = serializers.CharField()
    second_label = serializers.CharField()

    class Meta(ItemSerializer.Meta):
        fields = [*ItemSerializer.Meta.fields, "first_label", "second_label"]


class PairItemsSerializer(Continued):
    results = PairItemSerializer(many=True)


@extend_schema(tags=["Agreement"])
class AgreementSlices(Endpoint):
    @extend_schema(
        "get_agreement_by_field",
        summary="Get the agreement by a field",
        parameters=[FieldQuerySerializer],
        responses=SlicesSerializer,
    )
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers."""
        member, asked = self.member(Role.RESEARCHER), self.asked(FieldQuerySerializer)
        round_, name, labels, slices = asked_slices(request, member)
        # The page falls back on others, and shows which. A script would not notice.
        if name != asked["field"] or asked.get("round", round_.pk) != round_.pk:
            raise InputError("The study has no such round, or no such field to group by.")
        found = {"round": round_.pk, "level": labels.level, "results": slices}
        return Response(SlicesSerializer(found).data)


@extend_schema(tags=["Agreement"])
class AgreementPair(Endpoint):
    @extend_schema(
        "list_disagreements",
        summary="List the items that two judges differ on",
        parameters=[PairQuerySerializer],
        responses=PairItemsSerializer,
    )
    def get(
        self, request: Request, study_id: int, round_id: int, first_id: int, second_id: int
    ) -> Response:
        """For researchers. With `first` and `second`, the items that got those two labels."""
        member, asked = self.member(Role.RESEARCHER), self.asked(PairQuerySerializer)
        agreement = study_agreement(member.study, viewer=member, level=asked.get("level", ""))
        shown, judges = agreement.of_round(round_id), (first_id, second_id)
        if not (shown and set(judges) <= agreement.judge_names.keys()):
            raise Http404
        if ("first" in asked) != ("second" in asked):
            raise InputError("Give both first and second, or neither.")
        said = (asked["first"], asked["second"]) if "first" in asked else None
        page = pair_items(request, member, shown, judges, asked["items"] == "random", said)
        return self.continued(PairItemsSerializer, page)
