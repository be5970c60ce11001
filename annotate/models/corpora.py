"""A corpus, its sentences, and the nominalizations that were found in it."""

import struct
import zlib
from functools import cached_property
from hashlib import blake2b

import msgspec
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse

from annotate.models.schemes import task_named
from annotate.storage import local_path
from nomint.corpus.language import language_name
from nomint.corpus.model import Sentence, Token
from nomint.examples import Example
from nomint.task import Resources, Task


class Corpus(models.Model):
    class State(models.TextChoices):
        PREVIEW = "preview"
        IMPORTING = "importing"
        READY = "ready"
        DELETING = "deleting"

    name = models.CharField(max_length=200)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    language = models.CharField(max_length=3, default="en")
    # The scheme that its own labels are in, and whose candidates the import finds. Any other scheme
    # for its language can use it too. Only a table needs one.
    task_name = models.CharField("task", max_length=20, blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.PREVIEW)
    format = models.CharField(max_length=100)
    # As the researcher named it. Where it is empty, chardet tells.
    encoding = models.CharField(max_length=20, blank=True)
    # For raw text, the parser and its version. An earlier Nomint did not record them.
    parser = models.CharField(max_length=200, blank=True, default="", db_default="")
    is_table = models.BooleanField(default=False)
    # Names in the storage API. The two lexicons are optional.
    file = models.CharField(max_length=500)
    nouns = models.CharField(max_length=500, blank=True)
    verbs = models.CharField(max_length=500, blank=True)
    credit = models.CharField(max_length=500, blank=True)
    licence = models.CharField(max_length=200, blank=True)
    document_count = models.PositiveIntegerField(default=0)
    sentence_count = models.PositiveIntegerField(default=0)
    word_count = models.PositiveBigIntegerField(default=0)
    # An earlier Nomint imported it, and its documents and fields have yet to be read.
    lacks_metadata = models.BooleanField(default=False)
    # Its preview was confirmed, and its import starts when its language's parser is installed.
    awaits_parser = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.pk])

    @property
    def task(self) -> Task | None:
        return task_named(self.task_name) if self.task_name else None

    @property
    def language_name(self) -> str:
        return language_name(self.language)

    @property
    def first_candidates(self) -> "CandidateSet":
        """Those that the import found."""
        found = [each for each in self.candidate_sets.all() if each.task_name == self.task_name]
        return found[0] if found else CandidateSet(corpus=self, task_name=self.task_name)

    def resources(self) -> Resources:
        return Resources(
            nouns=local_path(self.nouns) if self.nouns else None,
            verbs=local_path(self.verbs) if self.verbs else None,
        )

    def delete_files(self) -> None:
        for name in {self.file, self.nouns, self.verbs} - {""}:
            default_storage.delete(name)


class CandidateSet(models.Model):
    """The candidates of one scheme in one corpus."""

    corpus = models.ForeignKey(
        Corpus, models.CASCADE, related_name="candidate_sets", db_index=False
    )
    task_name = models.CharField(max_length=20)
    count = models.PositiveIntegerField(default=0)
    label_counts = models.JSONField(default=dict)
    is_complete = models.BooleanField(default=False)
    # How many an earlier Nomint found, which knew only Lapata's pairs. The other compounds come
    # after these, so ids are then not in the order of the text.
    pair_count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint("corpus", "task_name", name="found_once")]

    @cached_property
    def task(self) -> Task:
        return task_named(self.task_name)

    @property
    def occurrences(self) -> models.QuerySet["Occurrence"]:
        return Occurrence.objects.filter(corpus=self.corpus_id, task_name=self.task_name)


class LoadedSentence(Sentence):
    """A sentence that remembers which row it came from."""

    row_id: int = 0


class Analysis(msgspec.Struct, array_like=True):
    """What a sentence's row holds, compressed, beside its text."""

    tokens: list[Token]
    extra_rows: list[str]
    comments: list[str] = []


class CorpusSentence(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="sentences", db_index=False)
    position = models.PositiveIntegerField()
    document = models.TextField()
    key = models.TextField()
    text = models.TextField()
    analysis = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint("corpus", "position", name="sentence_order")]

    @staticmethod
    def pack(sentence: Sentence) -> bytes:
        analysis = Analysis(sentence.tokens, sentence.extra_rows, sentence.comments)
        return zlib.compress(msgspec.json.encode(analysis, enc_hook=str), level=1)

    def load(self) -> LoadedSentence:
        stored = msgspec.json.decode(zlib.decompress(self.analysis), type=Analysis)
        sentence = LoadedSentence(self.text, stored.tokens, self.key, self.document)
        sentence.extra_rows, sentence.comments = stored.extra_rows, stored.comments
        sentence.row_id = self.pk
        return sentence


def identity_of(text: str, spans: tuple[int, int, int, int], modifier: str, head: str) -> int:
    """The same for the same words of the same sentence, in any corpus. Stored rows rely on it."""
    marked = struct.pack("<4I", *spans) if spans[1] else f"{modifier} {head}\n".encode()
    return int.from_bytes(blake2b(marked + text.encode(), digest_size=8).digest(), signed=True)


class Occurrence(models.Model):
    """A candidate in its context. Any number of studies may make an item of it."""

    # One that only a table of imported votes names has no corpus.
    corpus = models.ForeignKey(
        Corpus, models.CASCADE, null=True, related_name="occurrences", db_index=False
    )
    # The scheme that found it, which its label is in.
    task_name = models.CharField(max_length=20, blank=True, default="", db_default="")
    identity = models.BigIntegerField(default=0, db_default=0, db_index=True)
    sentence = models.ForeignKey(CorpusSentence, models.CASCADE, null=True, related_name="+")
    key = models.TextField()
    document = models.TextField(blank=True)
    group = models.TextField()
    modifier = models.TextField(blank=True)
    head = models.TextField()
    verb = models.TextField(blank=True)
    previous = models.TextField(blank=True)
    text = models.TextField(blank=True)
    next = models.TextField(blank=True)
    start = models.PositiveIntegerField(default=0)
    end = models.PositiveIntegerField(default=0)
    # The span of a dependent that is marked apart from its head.
    modifier_start = models.PositiveIntegerField(default=0, db_default=0)
    modifier_end = models.PositiveIntegerField(default=0, db_default=0)
    # False for a compound that Lapata's rule would pass over.
    is_two_nouns = models.BooleanField(default=True, db_default=True)
    # What the corpus itself says. Judges are never shown these.
    label = models.CharField(max_length=100, blank=True)
    detail = models.CharField(max_length=100, blank=True)
    source = models.TextField(blank=True)
    side = models.CharField(max_length=5, blank=True)
    # The other cells of a table's row, stored as in `Document.metadata`.
    metadata = models.TextField(blank=True, default="", db_default="")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(start__lte=models.F("end")), name="span")
        ]
        indexes = [models.Index("corpus", "task_name", name="occurrences_by_scheme")]

    @property
    def is_only_an_id(self) -> bool:
        """Imported votes name it, but it has no words for a judge to read."""
        return self.corpus_id is None and self.head == self.key

    @property
    def before(self) -> str:
        return self.text[: self.start]

    @property
    def marked(self) -> str:
        return self.text[self.start : self.end]

    @property
    def after(self) -> str:
        return self.text[self.end :]

    @property
    def pieces(self) -> list[tuple[str, str]]:
        """Its sentence, cut into texts that are each the `head`, the `dependent` or neither."""
        spans = [(self.start, self.end, "head")]
        if self.modifier_end:
            spans.append((self.modifier_start, self.modifier_end, "dependent"))
        pieces, at = [], 0
        for start, end, kind in sorted(spans):
            pieces += [(self.text[at:start], ""), (self.text[max(at, start) : end], kind)]
            at = max(at, end)
        return [piece for piece in [*pieces, (self.text[at:], "")] if piece[0]]

    @property
    def lemmas(self) -> str:
        return self.example().lemmas

    def example(self, parsed: Sentence | None = None) -> Example:
        """Without `parsed` the sentence has no tokens, which serves for display and export."""
        sentence = parsed or (Sentence(self.text, document=self.document) if self.text else None)
        return Example(
            head=self.head,
            modifier=self.modifier,
            verb=self.verb,
            sentence=sentence,
            start=self.start,
            end=self.end,
            previous=self.previous,
            next=self.next,
            id=self.key,
            document=self.document,
            modifier_start=self.modifier_start,
            modifier_end=self.modifier_end,
        )
