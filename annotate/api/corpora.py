from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotate.access import corpora_of, require_corpus, require_owner, require_researcher, user_of
from annotate.api.base import Endpoint, NewestFirst, Sent, check_task
from annotate.api.jobs import JobSerializer, accepted
from annotate.corpora.forms import ENCODINGS
from annotate.corpora.importing import discard, start_deletion
from annotate.corpora.parsers import import_or_wait
from annotate.corpora.uploads import stage
from annotate.metadata.storing import start_reading
from annotate.models import Corpus, CorpusField, Job, Occurrence
from nomint.errors import InputError
from nomint.files.opening import reading_as


class CorpusSerializer(serializers.ModelSerializer):
    task = serializers.CharField(source="task_name", help_text="The one it was imported for.")
    occurrence_count = serializers.IntegerField(source="first_candidates.count")
    label_counts = serializers.DictField(
        child=serializers.IntegerField(), source="first_candidates.label_counts"
    )

    class Meta:
        model = Corpus
        fields = [
            *("id", "name", "task", "state", "format", "credit", "licence", "document_count"),
            *("sentence_count", "word_count", "occurrence_count", "label_counts", "created"),
            *("language", "parser", "awaits_parser", "lacks_metadata"),
        ]


class MetadataSerializer(serializers.ModelSerializer):
    values = serializers.SerializerMethodField(
        help_text="How many documents or rows have each. Empty if they are too many or too long."
    )

    class Meta:
        model = CorpusField
        fields = ["name", "count", "values"]

    def get_values(self, field: CorpusField) -> dict[str, int]:
        return dict(field.value_counts)


class WholeCorpusSerializer(CorpusSerializer):
    metadata = MetadataSerializer(source="metadata_fields", many=True)

    class Meta(CorpusSerializer.Meta):
        fields = [*CorpusSerializer.Meta.fields, "metadata"]


class CandidateSerializer(serializers.ModelSerializer):
    """Without any label that the corpus gave it."""

    sentence = serializers.CharField(source="text")

    class Meta:
        model = Occurrence
        fields = [
            *("key", "document", "modifier", "head", "verb", "previous", "sentence", "next"),
            *("start", "end", "modifier_start", "modifier_end"),
        ]


class WhoseCandidatesSerializer(serializers.Serializer):
    task = serializers.CharField(required=False, help_text="Or else the corpus's own.")


class CreditSerializer(Sent):
    name = serializers.CharField(max_length=200, required=False)
    credit = serializers.CharField(max_length=500, required=False, allow_blank=True)
    licence = serializers.CharField(max_length=200, required=False, allow_blank=True)


class ImportSerializer(serializers.Serializer):
    corpus = CorpusSerializer()
    job = JobSerializer(
        allow_null=True,
        help_text="If the corpus `awaits_parser`: the parser's installation for the site's admin, "
        "and null for anyone else. The import starts by itself once the parser is installed.",
    )


class UploadSerializer(CreditSerializer):
    files = serializers.ListField(
        child=serializers.FileField(),
        min_length=1,
        help_text="A corpus or a table of items, with any lexicons. Repeat the field for each.",
    )
    nouns = serializers.FileField(required=False, help_text="Your own noun lexicon.")
    task = serializers.CharField(
        source="task_name",
        required=False,
        help_text="The task that its labels are in. Without it, one that fits is chosen, if any.",
    )
    language = serializers.RegexField(
        r"^[a-z]{2,3}$", required=False, help_text="Its code. Or else it is told from the text."
    )
    encoding = serializers.ChoiceField(
        list(ENCODINGS), required=False, help_text="Or else it is told from the file."
    )


@extend_schema(tags=["Corpora"])
class Corpora(Endpoint):
    pagination_class = NewestFirst
    parser_classes = [MultiPartParser]

    @extend_schema("list_corpora", summary="List corpora", responses=CorpusSerializer(many=True))
    def get(self, request: Request) -> Response:
        """For researchers. Those that they imported, and those behind their studies."""
        corpora = corpora_of(require_researcher(request)).prefetch_related("candidate_sets")
        return self.paged(CorpusSerializer, corpora)

    @extend_schema(
        "import_corpus",
        summary="Upload and import a corpus",
        request=UploadSerializer,
        responses={202: ImportSerializer},
    )
    def post(self, request: Request) -> Response:
        """For researchers. A failed job names the file, line and cause, and keeps nothing."""
        user = require_researcher(request)
        sent = self.sent(UploadSerializer)
        if "task_name" in sent:
            check_task(user, sent["task_name"])
        corpus = stage(user, sent.pop("files"), sent.pop("nouns", None))
        if sent.get("language", corpus.language) != corpus.language:
            corpus.task_name = ""
        for name, value in sent.items():
            setattr(corpus, name, value)
        try:
            with reading_as(corpus.encoding):
                watched = import_or_wait(corpus, user)
        except InputError:
            discard(corpus.pk)
            raise
        corpus.refresh_from_db()
        job = watched if isinstance(watched, Job) else None
        return Response(ImportSerializer({"corpus": corpus, "job": job}).data, 202)


@extend_schema(tags=["Corpora"])
class OneCorpus(Endpoint):
    @extend_schema("get_corpus", summary="Get a corpus", responses=WholeCorpusSerializer)
    def get(self, request: Request, corpus_id: int) -> Response:
        """For researchers."""
        corpus = require_corpus(request, corpus_id)
        return Response(WholeCorpusSerializer(corpus).data)

    @extend_schema(
        "edit_corpus",
        summary="Change a corpus's name, credit or licence",
        request=CreditSerializer,
        responses=WholeCorpusSerializer,
    )
    def patch(self, request: Request, corpus_id: int) -> Response:
        """For whoever imported it."""
        corpus = require_corpus(request, corpus_id)
        require_owner(request, corpus)
        if corpus.state != Corpus.State.READY:
            raise InputError(f"“{corpus}” has not been imported yet.")
        Corpus.objects.filter(pk=corpus_id).update(**self.sent(CreditSerializer))
        return self.get(request, corpus_id)

    @extend_schema("delete_corpus", summary="Delete a corpus", responses={204: None})
    def delete(self, request: Request, corpus_id: int) -> Response:
        """For whoever imported it. It is refused while a study uses the corpus."""
        corpus = require_corpus(request, corpus_id)
        require_owner(request, corpus)
        start_deletion(corpus)
        return Response(status=204)


@extend_schema(tags=["Corpora"])
class Candidates(Endpoint):
    @extend_schema(
        "list_candidates",
        summary="List a corpus's candidates",
        parameters=[WhoseCandidatesSerializer],
        responses=CandidateSerializer(many=True),
    )
    def get(self, request: Request, corpus_id: int) -> Response:
        """For researchers. Another task's are found when a study first draws from the corpus."""
        corpus = require_corpus(request, corpus_id)
        task_name = self.asked(WhoseCandidatesSerializer).get("task", corpus.task_name)
        check_task(user_of(request), task_name)
        found = corpus.candidate_sets.filter(task_name=task_name).first()
        if corpus.state != Corpus.State.READY or not (found and (found.is_complete or found.count)):
            raise InputError(f"That task's candidates have not been found in “{corpus}” yet.")
        return self.paged(CandidateSerializer, found.occurrences)


@extend_schema(tags=["Corpora"])
class ReadMetadata(Endpoint):
    @extend_schema(
        "read_metadata",
        summary="Read an earlier import's metadata",
        request=None,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, corpus_id: int) -> Response:
        """For researchers. For a corpus that `lacks_metadata`."""
        return accepted(start_reading(require_corpus(request, corpus_id), user_of(request)))
