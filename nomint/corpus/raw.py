"""Read raw text, from plain files, JSON Lines or `<doc>` elements, through the parser."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise
from operator import attrgetter
from typing import Any

from nomint.corpus.markup import (
    DOC_TAG,
    SENTENCE_END,
    article_line,
    attributes_in,
    without_entities,
    without_markup,
)
from nomint.corpus.metadata import PREFIX, Metadata, metadata_from
from nomint.corpus.model import Sentence
from nomint.corpus.parser import Parse
from nomint.errors import InputError
from nomint.files import limits
from nomint.files.jsonl import is_json, read_records
from nomint.files.opening import InputMember
from nomint.files.text import lines, typed_lines

TEXT_KEYS = ("text", "content", "body")
WIDEST_WRAPPING = 130
SAMPLE_LINES = 2000
# Text from a PDF or a web page has soft hyphens and ligatures, which would hide its words.
TYPESETTING = str.maketrans({"\xad": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_text(member: InputMember, language: str, parse: Parse) -> Iterator[Sentence]:
    document = member.stem
    return parse(((document, paragraph) for paragraph in paragraphs(lines(member))), language)


def read_documents(member: InputMember, language: str, parse: Parse) -> Iterator[Sentence]:
    """Objects in a row with one id are one document, whose metadata is what they agree on."""
    # The parser reads ahead, so each text goes through it under a number.
    waiting: dict[str, tuple[str, Metadata]] = {}

    def numbered() -> Iterator[tuple[str, str]]:
        for number, (name, text, metadata) in enumerate(_with_metadata(member)):
            waiting[str(number)] = name, metadata
            yield str(number), text

    document = None
    for number, sentences in groupby(parse(numbered(), language), attrgetter("document")):
        name, given = waiting.pop(number)
        if name != document:
            document, metadata = name, given
        own = {field: value for field, value in given.items() if metadata.get(field) != value}
        for field in own:
            metadata.pop(field, None)
        for sentence in sentences:
            sentence.document, sentence.metadata = name, metadata
            sentence.comments = [f"# {PREFIX}{field} = {value}" for field, value in own.items()]
            yield sentence


def documents(member: InputMember) -> Iterator[tuple[str, str]]:
    return ((name, text) for name, text, _ in _with_metadata(member))


def _with_metadata(member: InputMember) -> Iterator[tuple[str, str, Metadata]]:
    for line, record in read_records(member) if is_json(member) else _articles(member):
        keys = {key.strip().casefold(): key for key in record}
        text = next((record.pop(keys[key]) for key in TEXT_KEYS if key in keys), None)
        if not isinstance(text, str):
            raise InputError("a document needs a string under “text”", member.name, line)
        name = record.pop(keys["id"]) if "id" in keys else None
        yield (
            f"{member.stem}-{line}" if name in (None, "") else str(name),
            "\n".join(paragraphs(typed_lines(text))),
            metadata_from(_fields(record), member.name, line),
        )


def _articles(member: InputMember) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each `<doc>` as the record that WikiExtractor would have written with `--json`."""
    rows = enumerate(map(str.strip, lines(member)), 1)
    for first_line, tag in rows:
        if not tag:
            continue
        if not (found := DOC_TAG.fullmatch(tag)) or found[1]:
            raise InputError("this line is outside any <doc>", member.name, first_line)
        text, last = "", None
        for _, line in rows:
            if (last := DOC_TAG.fullmatch(line)) or len(text) > limits.LINE_CHARACTERS:
                break
            text += article_line(line) + "\n"
        if not (last and last[1]):
            cause = f"this <doc> has no </doc>, or over {limits.LINE_CHARACTERS:,} characters"
            raise InputError(cause, member.name, first_line)
        record = {name: without_entities(value) for name, value in attributes_in(tag)}
        yield first_line, record | {"text": text}


def _fields(record: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """An object inside it gives a field for each of its keys, such as `source.year`."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", _as_text(each)) for inner, each in value.items())
        else:
            yield key, _as_text(value)


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def paragraphs(text_lines: Iterable[str]) -> Iterator[str]:
    """Each line is a paragraph, unless the text is hard-wrapped or the line breaks a sentence."""
    stripped = without_markup(text_lines)
    sample = list(islice(stripped, SAMPLE_LINES))
    width, has_capitals = _wrapping_width(sample), _opens_sentences_with_capitals(sample)
    paragraph = ""
    for line, following in pairwise(chain(sample, stripped, [""])):
        paragraph += line
        # A heading or a paragraph's last line leaves room for the next word.
        full = len(line) + len(following.partition(" ")[0]) >= 0.75 * width
        goes_on = following[:1].islower()
        wrapped = width and line and following and (full or goes_on)
        runs_on = wrapped or (has_capitals and goes_on and _breaks_off(line))
        if runs_on and len(paragraph) < limits.SENTENCE_CHARACTERS:
            paragraph += "" if line.endswith("-") and line[-2:-1].isalpha() else " "
        elif paragraph:
            yield paragraph if paragraph.isascii() else paragraph.translate(TYPESETTING)
            paragraph = ""


def _breaks_off(line: str) -> bool:
    """Not so a heading or an entry in a list, which is short."""
    return len(line.split(maxsplit=3)) > 3 and not SENTENCE_END.search(line)


def _opens_sentences_with_capitals(sample: list[str]) -> bool:
    """If not, a small letter is no sign that a sentence goes on, as in a lower-cased corpus."""
    filled = [line for line in sample if line]
    later = [following for line, following in pairwise(filled) if SENTENCE_END.search(line)]
    openings = filled[:1] + later
    return 2 * sum(line[0].islower() for line in openings) < len(openings)


def _wrapping_width(sample: list[str]) -> int:
    """The width that lines were wrapped to, or 0 if they were not."""
    pairs = [(line, following) for line, following in pairwise(sample) if line and following]
    if not pairs:
        return 0
    width = sorted(len(line) for line, _ in pairs)[len(pairs) * 9 // 10]
    broken = sum(
        len(line) > 0.6 * width and line[-1] not in '.?!"”' and following[0].islower()
        for line, following in pairs
    )
    return width if width <= WIDEST_WRAPPING and broken >= len(pairs) / 4 else 0
