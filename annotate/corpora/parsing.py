"""Share the import of a large raw corpus among the workers: its parsing, and then its search.

The corpus is read twice. The first reading cuts it into parts, which the workers parse. The second
takes its parses from those, so the sentences, documents and metadata are as one worker would give.
A part's job holds the name of its result, and one that is done is not done again after a crash.
"""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import msgspec
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotate.corpora.candidates import in_sentences, occurrence_row, worth_judging
from annotate.jobs.running import Attempt, Step
from annotate.models import Corpus, CorpusSentence
from annotate.storage import delete_folder, local_path
from nomint.corpus.formats import read_corpus
from nomint.corpus.model import Sentence, Token
from nomint.corpus.parser import Parse, parse_passages, passages_of
from nomint.files.opening import reading_as

# A second or two of work: much beside the cost of a job, and little for the others to wait for.
PART_CHARACTERS = 100_000
PART_SENTENCES = 2000


def spawn_parsing(attempt: Attempt, corpus: Corpus, then: Step) -> bool:
    """False for a corpus that is too small to share."""
    report = partial(attempt.progress, message="Cutting the text into parts")
    parts = _cut(read_corpus(local_path(corpus.file), corpus.language, report, _unparsed))
    if len(first := list(islice(parts, 2))) < 2:
        return False
    shared = {"corpus_id": corpus.pk, "language": corpus.language}
    arguments = [
        shared | {"file": _write(attempt, corpus.pk, f"text-{number}", part)}
        for number, part in enumerate(chain(first, parts))
    ]
    attempt.spawn("parse", f"Parse part of “{corpus}”", arguments, then)
    return True


def parse_part(attempt: Attempt, corpus_id: int, language: str, file: str) -> str:
    """Returns the name of a file that has, for each passage, its sentences."""
    passages = list(_read(file))
    parsed: list[list[Any]] = [[] for _ in passages]
    numbered = ((passage, str(number)) for number, passage in enumerate(passages))
    for sentence in parse_passages(numbered, language):
        number = int(sentence.document)
        attempt.progress(number / len(passages))
        parsed[number].append([sentence.text, sentence.tokens])
    return _write(attempt, corpus_id, f"parsed-{attempt.job.token}", parsed)


def parsed_by_parts(attempt: Attempt) -> Parse:
    """A parser that answers from the results of this job's parts."""
    stored = _results(attempt, "parse")

    def parse(texts: Iterable[tuple[str, str]], language: str) -> Iterator[Sentence]:
        for _, document in passages_of(texts):
            for text, rows in next(stored):
                yield Sentence(text, [Token(*row) for row in rows], document=document)

    return parse


def spawn_finding(attempt: Attempt, corpus: Corpus, then: Step) -> None:
    firsts = range(0, corpus.sentence_count, PART_SENTENCES)
    arguments = ({"corpus_id": corpus.pk, "first": at, "count": PART_SENTENCES} for at in firsts)
    attempt.spawn("find", f"Find candidates in part of “{corpus}”", arguments, then)


def find_part(attempt: Attempt, corpus_id: int, first: int, count: int) -> str:
    """Returns the name of a file that has a row for each candidate in these sentences."""
    corpus = Corpus.objects.get(pk=corpus_id)
    task = corpus.task
    assert task
    # The sentence on either side gives context.
    near = corpus.sentences.filter(position__range=(first - 1, first + count)).order_by("position")
    own = {row.pk for row in near if first <= row.position < first + count}
    with reading_as(corpus.encoding):
        found = in_sentences(corpus, task, map(CorpusSentence.load, near))
        rows = [occurrence_row(each, task) for each in worth_judging(corpus, task, found)]
    rows = [row for row in rows if row["sentence_id"] in own]
    return _write(attempt, corpus_id, f"found-{attempt.job.token}", rows)


def found_by_parts(attempt: Attempt) -> Iterator[dict[str, Any]]:
    return _results(attempt, "find")


def delete_parts(corpus_id: int) -> None:
    delete_folder(_folder(corpus_id))


def _unparsed(texts: Iterable[tuple[str, str]], language: str) -> Iterator[Sentence]:
    return (Sentence(passage, document=document) for passage, document in passages_of(texts))


def _cut(passages: Iterable[Sentence]) -> Iterator[list[str]]:
    part: list[str] = []
    size = 0
    for passage in passages:
        if size >= PART_CHARACTERS:
            yield part
            part, size = [], 0
        part.append(passage.text)
        size += len(passage.text)
    yield part


def _folder(corpus_id: int) -> str:
    return f"parsing/{corpus_id}"


def _write(attempt: Attempt, corpus_id: int, name: str, value: object) -> str:
    packed = ContentFile(zlib.compress(msgspec.json.encode(value), level=1))
    # A cancelled import has had its folder deleted, and must not make it again.
    attempt.check()
    return default_storage.save(f"{_folder(corpus_id)}/{name}", packed)


def _results(attempt: Attempt, kind: str) -> Iterator[Any]:
    names = attempt.job.parts.filter(kind=kind).order_by("pk").values_list("result_url", flat=True)
    return chain.from_iterable(map(_read, list(names)))


def _read(name: str) -> Iterator[Any]:
    """One entry at a time, or the garbage collector would walk all of a part's words many times."""
    with default_storage.open(name) as file:
        entries = msgspec.json.decode(zlib.decompress(file.read()), type=list[msgspec.Raw])
    return map(msgspec.json.decode, entries)
