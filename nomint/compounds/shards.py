"""Cut a corpus into files that can be counted apart, without parsing it.

A shard is a zip of pieces of the corpus. Each piece's comment says where it came from, so that a
fault is reported at its line in the user's own file.
"""

import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import orjson

from nomint.compounds.counts import count_tuples
from nomint.compounds.tuples import Tuple
from nomint.corpus.conllu_plus import DECLARATION
from nomint.corpus.formats import Format, corpus_members, read_corpus
from nomint.corpus.model import Sentence
from nomint.corpus.raw import documents, paragraphs
from nomint.errors import InputError
from nomint.files import limits
from nomint.files.opening import InputMember, OnProgress, reading_as
from nomint.files.text import blocks, lines

# About a second's work. A byte of raw text costs far more than an annotated one, being parsed.
SHARD_BYTES = 4_000_000
RAW_COST = 40
# Where a sentence ends for certain. The first pattern that the piece has is used.
BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
SENTENCE_ENDS = {
    "conllu": [BLANK_LINE],
    "vertical": [
        re.compile(r"\n</s(?:entence)?>[^\S\n]*\n"),
        BLANK_LINE,
        re.compile(r"\n\.\t[^\n]*\n(?=[A-Z])"),
    ],
    "penn": [re.compile(r"\)\s*\n(?=\((?:ROOT|TOP| ?\())"), re.compile(r"\)\s*\n\n(?=\()")],
}


class Piece(NamedTuple):
    data: bytes
    extension: str
    source: str
    lines_before: int = 0


@dataclass
class ShardCount:
    counts: Counter[Tuple]
    words: int


def split_corpus(
    path: Path, folder: Path, size: int = SHARD_BYTES, on_progress: OnProgress = None
) -> Iterator[Path]:
    """Write the shards into `folder`, one by one. The same corpus always gives the same shards."""
    batch: list[Piece] = []
    cost = written = 0
    for member, found in corpus_members(path, on_progress):
        weight = RAW_COST if found.kind == "raw" else 1
        for piece in _pieces(member, found, max(size // weight, 1)):
            if cost >= size:
                yield _write_shard(batch, folder / f"{written}.zip")
                batch, cost, written = [], 0, written + 1
            batch.append(piece)
            cost += weight * len(piece.data)
    if not batch:
        raise InputError("it holds no sentences", path.name)
    yield _write_shard(batch, folder / f"{written}.zip")


def count_shard(shard: Path, language: str = "en") -> ShardCount:
    words = 0

    def sentences() -> Iterator[Sentence]:
        nonlocal words
        for sentence in read_corpus(shard, language):
            words += len(sentence.tokens)
            yield sentence

    try:
        # A shard is UTF-8, whatever the corpus was.
        with reading_as(""):
            counts = count_tuples(sentences(), language)
    except InputError as error:
        raise _in_source(error, shard) from error
    return ShardCount(counts, words)


def _pieces(member: InputMember, found: Format, size: int) -> Iterable[Piece]:
    if found.name == "text":
        return _raw_pieces(paragraphs(lines(member)), member.name, size)
    if found.kind == "raw":
        return _raw_pieces((text for _, text in documents(member)), member.name, size)
    if found.name in SENTENCE_ENDS:
        return _annotated_pieces(member, SENTENCE_ENDS[found.name], size)
    # An XML file is one document, and declares its own encoding.
    return [Piece(member.read_whole(limits.XML_BYTES), member.extension, member.name)]


def _raw_pieces(texts: Iterable[str], source: str, size: int) -> Iterator[Piece]:
    """The parser never looks across a line break, so any line may start a piece."""
    data = bytearray()
    for text in texts:
        for line in filter(str.strip, text.splitlines()):
            data += orjson.dumps({"id": "text", "text": line}, option=orjson.OPT_APPEND_NEWLINE)
            if len(data) >= size:
                yield Piece(bytes(data), "jsonl", source)
                data.clear()
    if data:
        yield Piece(bytes(data), "jsonl", source)


def _annotated_pieces(
    member: InputMember, ends: list[re.Pattern[str]], size: int
) -> Iterator[Piece]:
    text, lines_before, wanted = "", 0, size
    for block in blocks(member):
        text += block
        # Enough is left after a cut for a reader to recognise the format and its columns.
        while len(text) >= wanted + size:
            found = (pattern.search(text, wanted, wanted + size // 2) for pattern in ends)
            if end := next(filter(None, found), None):
                piece, text, wanted = text[: end.end()], text[end.end() :], size
                yield Piece(piece.encode(), member.extension, member.name, lines_before)
                lines_before += piece.count("\n")
                # CoNLL-U Plus names its columns once, and the next piece needs them too.
                if declarations := list(DECLARATION.finditer(piece)):
                    text = f"{declarations[-1][0]}\n{text}"
                    lines_before -= 1
            elif wanted < limits.WHOLE_FILE_BYTES:
                wanted += max(size // 2, 1)
            else:
                cause = "no sentence ends for certain after this line. Put a blank line after each"
                raise InputError(cause, member.name, lines_before + 1)
    yield Piece(text.encode(), member.extension, member.name, lines_before)


def _write_shard(pieces: list[Piece], path: Path) -> Path:
    with zipfile.ZipFile(path, "w") as shard:
        for number, piece in enumerate(pieces):
            entry = zipfile.ZipInfo(f"{number}.{piece.extension}")
            entry.comment = orjson.dumps([piece.source, piece.lines_before])
            shard.writestr(entry, piece.data)
    return path


def _in_source(error: InputError, shard: Path) -> InputError:
    with zipfile.ZipFile(shard) as opened:
        origins = {entry.filename: orjson.loads(entry.comment) for entry in opened.infolist()}
    first = next(iter(origins.values()))
    source, lines_before = origins.get(PurePosixPath(error.file).name, first)
    return InputError(error.cause, error.file and source, error.line and error.line + lines_before)
