"""Model help: a study's choices, the gold that a model doubts, and annotated corpora."""

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.access import require_corpus
from annotate.api.base import A_FILE, CONFIRMED, Continued, Endpoint, NewestFirst, Sent
from annotate.api.corpora import CandidateSerializer
from annotate.api.jobs import JobSerializer, ListedJobSerializer, accepted
from annotate.bulk import LARGEST_ID
from annotate.items.blindness import visible_predictions
from annotate.metadata.lookup import groupable_fields
from annotate.models import Role
from models_app.api.results import (
    LabelThresholdSerializer,
    PrecisionSerializer,
    PredictedItemsSerializer,
    TableSerializer,
    refuse_if_pending,
)
from models_app.assist import annotation_views, rate_views
from models_app.assist.annotating import start_annotation
from models_app.assist.annotation_views import require_finished
from models_app.assist.choices import choose, latest_run, serving_run
from models_app.assist.forms import MOST_BETWEEN_RUNS, MOST_OFFERED, SearchForm
from models_app.assist.offering import start_offer
from models_app.assist.views import doubted_page
from models_app.models import Annotation, Assistance
from nomint.errors import InputError
from nomint.tables.writing import WRITERS

TAG = "Model help"
NO_RUN = "The study has no finished run yet. Train one first."


class AssistanceSerializer(Sent):
    serving_run = serializers.IntegerField(
        source="serving_run_id",
        min_value=1,
        max_value=LARGEST_ID,
        allow_null=True,
        required=False,
        help_text="The `id` of the run that annotates and interprets. Null is the latest.",
    )
    retrain_every = serializers.IntegerField(
        min_value=0,
        max_value=MOST_BETWEEN_RUNS,
        required=False,
        help_text="After this many new gold labels. 0 is never.",
    )
    orders_items = serializers.BooleanField(
        required=False, help_text="Hand out first the training items that would teach most."
    )


class AnnotationSerializer(serializers.ModelSerializer):
    job = ListedJobSerializer(allow_null=True)
    labels = serializers.DictField(child=LabelThresholdSerializer())
    label_counts = serializers.DictField(
        child=serializers.IntegerField(), help_text="Abstentions are under the empty label."
    )

    class Meta:
        model = Annotation
        fields = [
            *("id", "corpus", "run", "run_number", "job", "created", "finished"),
            *("wanted_precision", "labels", "test_coverage", "test_precision", "label_counts"),
        ]


class NewAnnotationSerializer(Sent, PrecisionSerializer):
    corpus = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)


class SearchSerializer(serializers.Serializer):
    lemma = serializers.CharField(required=False)
    label = serializers.CharField(  # type: ignore[assignment]
        required=False, help_text="A label, or `abstained`."
    )
    low = serializers.FloatField(required=False, help_text="The least confidence, in percent.")
    high = serializers.FloatField(required=False, help_text="The most, in percent.")


class PredictionSerializer(serializers.Serializer):
    candidate = CandidateSerializer(source="occurrence")
    model_label = serializers.CharField(source="label", help_text="Empty where it abstained.")
    confidence = serializers.FloatField()


class LemmaSerializer(serializers.Serializer):
    lemma = serializers.CharField()
    total = serializers.IntegerField()
    counts = serializers.DictField(child=serializers.IntegerField(), help_text="By label.")
    estimates = serializers.DictField(
        child=serializers.FloatField(allow_null=True),
        help_text="Each label's mean probability, abstentions included. Null for a rare lemma.",
    )


class LemmasSerializer(Continued):
    results = LemmaSerializer(many=True)


class RatesQuerySerializer(serializers.Serializer):
    field = serializers.CharField(default="", help_text="A field of metadata to divide it by.")


class OfferSerializer(Sent):
    most = serializers.IntegerField(
        min_value=1, max_value=MOST_OFFERED, default=None, help_text="Or else all of them."
    )


@extend_schema(tags=[TAG])
class ModelHelp(Endpoint):
    @extend_schema("get_model_help", summary="Get the choices", responses=AssistanceSerializer)
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers."""
        assistance = Assistance.of(self.member(Role.RESEARCHER).study)
        return Response(AssistanceSerializer(assistance).data)

    @extend_schema(
        "choose_model_help",
        summary="Change the choices",
        request=AssistanceSerializer,
        responses=AssistanceSerializer,
    )
    def patch(self, request: Request, study_id: int) -> Response:
        """For researchers. What is not sent stays as it is."""
        study = self.member(Role.RESEARCHER).study
        sent, now = self.sent(AssistanceSerializer), Assistance.of(study)
        run = now.serving_run
        if "serving_run_id" in sent:
            runs = study.runs.with_models()
            run = sent["serving_run_id"] and get_object_or_404(runs, pk=sent["serving_run_id"])
        choose(
            study,
            serving_run=run,
            retrain_every=sent.get("retrain_every", now.retrain_every),
            orders_items=sent.get("orders_items", now.orders_items),
        )
        return self.get(request, study_id)


@extend_schema(tags=[TAG])
class Doubts(Endpoint):
    @extend_schema(
        "list_doubts", summary="List the gold that is doubted", responses=PredictedItemsSerializer
    )
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers. The training labels that the latest run disputes. Wait for its job."""
        member = self.member(Role.RESEARCHER)
        if not (run := latest_run(member.study)):
            raise InputError(NO_RUN)
        if not run.is_cross_validated:
            refuse_if_pending(run)
        return self.continued(PredictedItemsSerializer, doubted_page(request, member, run))


@extend_schema(tags=[TAG])
class Annotations(Endpoint):
    pagination_class = NewestFirst

    @extend_schema(
        "list_annotations", summary="List annotations", responses=AnnotationSerializer(many=True)
    )
    def get(self, request: Request, study_id: int) -> Response:
        """For researchers. Newest first."""
        annotations = self.member(Role.RESEARCHER).study.annotations.kept()
        return self.paged(AnnotationSerializer, annotations.select_related("job"))

    @extend_schema(
        "annotate",
        summary="Annotate a corpus",
        request=NewAnnotationSerializer,
        responses={202: AnnotationSerializer},
    )
    def post(self, request: Request, study_id: int) -> Response:
        """For researchers. The serving run labels each candidate that it is sure enough of."""
        member, sent = self.member(Role.RESEARCHER), self.sent(NewAnnotationSerializer)
        corpus = require_corpus(request, sent["corpus"])
        if not (run := serving_run(member.study)):
            raise InputError(NO_RUN)
        annotation = start_annotation(member, corpus, run, sent["precision"])
        return Response(AnnotationSerializer(annotation).data, 202)


@extend_schema(tags=[TAG])
class OneAnnotation(Endpoint):
    @extend_schema("get_annotation", summary="Get an annotation", responses=AnnotationSerializer)
    def get(self, request: Request, study_id: int, annotation_id: int) -> Response:
        """For researchers."""
        annotations = self.member(Role.RESEARCHER).study.annotations.kept()
        return Response(AnnotationSerializer(get_object_or_404(annotations, pk=annotation_id)).data)

    @extend_schema(
        "delete_annotation",
        summary="Delete an annotation",
        parameters=CONFIRMED,
        responses={204: None},
    )
    def delete(self, request: Request, study_id: int, annotation_id: int) -> Response:
        """For researchers. Items that were made from it stay."""
        annotation_views.ask_and_delete(request, self.member(Role.RESEARCHER), annotation_id)
        return Response(status=204)


@extend_schema(tags=[TAG])
class AnnotationPredictions(Endpoint):
    @extend_schema(
        "list_predictions",
        summary="List the model's labels",
        parameters=[SearchSerializer],
        responses=PredictionSerializer(many=True),
    )
    def get(self, request: Request, study_id: int, annotation_id: int) -> Response:
        """For researchers. You are not handed an item whose label you see here."""
        member, annotation = require_finished(request, study_id, annotation_id)
        found = _search(request, annotation).matches(
            visible_predictions(member, annotation.predictions.all())
        )
        page = self.paginate_queryset(found.select_related("occurrence")) or []
        annotation_views.note_shown(member, annotation, page)
        return self.get_paginated_response(PredictionSerializer(page, many=True).data)


@extend_schema(tags=[TAG])
class AnnotationExport(Endpoint):
    @extend_schema(
        "export_annotation",
        summary="Download the model's labels",
        parameters=[
            SearchSerializer,
            OpenApiParameter("extension", str, "path", enum=list(WRITERS)),
        ],
        responses=A_FILE,
    )
    def get(
        self, request: Request, study_id: int, annotation_id: int, extension: str
    ) -> FileResponse:
        """For researchers. It is refused while you have items of the corpus to label."""
        member, annotation = require_finished(request, study_id, annotation_id)
        form = _search(request, annotation)
        return annotation_views.export_file(member, annotation, form, extension)


def _search(request: Request, annotation: Annotation) -> SearchForm:
    form = SearchForm(request.query_params, annotation.task)
    if not form.is_valid():
        raise serializers.ValidationError(
            {name: [str(why[0])] for name, why in form.errors.items()}
        )
    return form


@extend_schema(tags=[TAG])
class AnnotationLemmas(Endpoint):
    @extend_schema("list_lemmas", summary="Count the labels by lemma", responses=LemmasSerializer)
    def get(self, request: Request, study_id: int, annotation_id: int) -> Response:
        """For researchers. The commonest first."""
        page = annotation_views.lemma_page(
            request, *require_finished(request, study_id, annotation_id)
        )
        results = [
            {
                "lemma": lemma,
                "total": total,
                "counts": {each.label: each.count for each in readings},
                "estimates": {each.label: each.estimate for each in readings[:-1]},
            }
            for lemma, total, readings in page.rows
        ]
        return self.continued(LemmasSerializer, page, results=results)


@extend_schema(tags=[TAG])
class AnnotationRates(Endpoint):
    @extend_schema(
        "get_rates",
        summary="Get each label's rate per million words",
        parameters=[RatesQuerySerializer],
        responses=TableSerializer,
    )
    def get(self, request: Request, study_id: int, annotation_id: int) -> Response:
        """For researchers. It is refused while you have items of the corpus to label."""
        member, annotation = require_finished(request, study_id, annotation_id)
        corpus, name = annotation.corpus, self.asked(RatesQuerySerializer)["field"]
        if corpus.is_table or corpus.lacks_metadata:
            raise InputError("Rates need a corpus of running text whose metadata has been read.")
        if name and name not in (fields := groupable_fields([corpus])):
            raise InputError(f"The fields of “{corpus}” are: {', '.join(fields) or 'none'}.")
        return Response(TableSerializer(rate_views.rate_table(member, annotation, name)).data)


@extend_schema(tags=[TAG])
class AnnotationOffers(Endpoint):
    @extend_schema(
        "offer_abstentions",
        summary="Offer abstentions to the judges",
        request=OfferSerializer,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, study_id: int, annotation_id: int) -> Response:
        """For researchers. The least confident become training items."""
        member, annotation = require_finished(request, study_id, annotation_id)
        return accepted(start_offer(member, annotation, **self.sent(OfferSerializer)))
