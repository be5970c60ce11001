"""Share the parsing of a large raw corpus among the workers.

The corpus is read twice. The first reading cuts it into parts, which the workers parse. The second
takes its parses from those, so the sentences, documents and metadata are as one worker would give.
A part's job holds the name of its result, and one that is done is not done again after a crash.
"""

import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from msgspec.structs import astuple

from annotate.jobs.running import Attempt, Step
from annotate.models import Corpus
from annotate.storage import delete_folder, local_path
from nomint.corpus.formats import read_corpus
from nomint.corpus.model import Sentence, Token
from nomint.corpus.parser import Parse, parse_passages, passages_of

# A few seconds' work: little to lose in a crash, and much beside the cost of a job.
PART_CHARACTERS = 200_000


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
    passages = _read(file)
    parsed: list[list[Any]] = [[] for _ in passages]
    numbered = ((passage, str(number)) for number, passage in enumerate(passages))
    for sentence in parse_passages(numbered, language):
        number = int(sentence.document)
        attempt.progress(number / len(passages))
        parsed[number].append([sentence.text, list(map(astuple, sentence.tokens))])
    return _write(attempt, corpus_id, f"parsed-{attempt.job.token}", parsed)


def parsed_by_parts(attempt: Attempt) -> Parse:
    """A parser that answers from the results of this job's parts."""
    parts = attempt.job.parts.filter(kind="parse").order_by("pk")
    stored = chain.from_iterable(map(_read, list(parts.values_list("result_url", flat=True))))

    def parse(texts: Iterable[tuple[str, str]], language: str) -> Iterator[Sentence]:
        for _, document in passages_of(texts):
            for text, rows in next(stored):
                yield Sentence(text, [Token(*row) for row in rows], document=document)

    return parse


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
    packed = ContentFile(zlib.compress(orjson.dumps(value), level=1))
    # A cancelled import has had its folder deleted, and must not make it again.
    attempt.check()
    return default_storage.save(f"{_folder(corpus_id)}/{name}", packed)


def _read(name: str) -> Any:
    with default_storage.open(name) as file:
        return orjson.loads(zlib.decompress(file.read()))
