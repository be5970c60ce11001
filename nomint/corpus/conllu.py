"""Read CoNLL-U."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, takewhile
from operator import attrgetter

from nomint.corpus.conllu_plus import with_standard_columns
from nomint.corpus.metadata import PREFIX, Metadata, metadata_from
from nomint.corpus.model import Sentence, Token
from nomint.corpus.spacing import check_length, lay_out, too_long, usual_spaces
from nomint.corpus.valid_trees import ORIGINAL, restore_parse
from nomint.errors import InputError
from nomint.files import limits
from nomint.files.opening import InputMember
from nomint.files.text import lines

NO_SPACE = "SpaceAfter=No"
OWN_COMMENTS = ("sent_id", "text", "newdoc", "newdoc id")
MARKED_FIELD = re.compile(rf"# *(?:{PREFIX}|newdoc[ _]++(?!id *=))([^=]+)=(.*)")
PLAIN_FIELD = re.compile(r"# *+(?!global\.|newdoc|newpar|text_|translit)([^=]+)=(.*)")
SENTENCE_OPENING = re.compile(r"[^#]|# *(sent_id|text) *=")
RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]+")
# Look-ups are much quicker than conversions, and the reader meets every word of a corpus.
# No number is due after the last word that a sentence may have.
NUMBERS = [*map(str, range(1, limits.SENTENCE_TOKENS + 1)), None]
HEADS = {"0": None, "_": None} | {str(at + 1): at for at in range(limits.SENTENCE_TOKENS)}
_FORM = attrgetter("form")

Ranges = list[tuple[int, int, list[str], int]]
"""Each multiword token's first word, the index after its last word, its columns and its line."""


def read_conllu(member: InputMember) -> Iterator[Sentence]:
    file, stem = member.name, member.stem
    document, documents = stem, 0
    line, fields = 1, _DocumentFields(file)
    rows = with_standard_columns(lines(member), file)
    for row in rows:
        comments: list[str] = []
        own, others = {}, []
        while row and row[0] == "#":
            comments.append(row)
            key, _, value = row.partition("=")
            if name := _own_name(key):
                own[name] = value.strip()
            else:
                others.append(row.rstrip())
            if len(comments) > limits.SENTENCE_TOKENS:
                raise too_long(file, line)
            row = next(rows, "")
        if "newdoc id" in own or "newdoc" in own:
            documents += 1
            document = own.get("newdoc id") or f"{stem}-{documents}"
            fields.start_document()
        metadata = fields.read(comments, others, line)
        text = own.get("text", "")
        sentence = Sentence(text, [], own.get("sent_id", ""), document, [], others, metadata)
        blank_line = _read_words(sentence, chain([row], rows), file, line + len(comments))
        if sentence.tokens:
            fields.is_opening = False
            check_length(0, len(sentence.text), file, line)
            yield sentence
        elif text:
            raise InputError("the sentence has a text but no words", file, line)
        line = blank_line + 1


class _DocumentFields:
    """A document's metadata, from the comments of its first sentence.

    They are those marked `meta::` or `newdoc`, and any others above `sent_id` and `text`. One to
    which a later sentence gives another value was the sentence's own, and is taken out again.
    """

    def __init__(self, file: str) -> None:
        self.file = file
        self.of_sentences: set[str] = set()
        self.start_document()

    def start_document(self) -> None:
        self.metadata: Metadata = {}
        self.is_opening = True

    def read(self, rows: list[str], comments: list[str], line: int) -> Metadata:
        """`rows` are all a sentence's comments, and `comments` those that are not our own."""
        if comments and self.is_opening:
            above = takewhile(lambda row: not SENTENCE_OPENING.match(row), rows)
            given = self._fields(above, line) | marked_fields(comments, self.file, line)
            self.metadata |= {name: given[name] for name in given if name not in self.of_sentences}
        elif comments and self.metadata:
            for name, value in self._fields(comments, line).items():
                if self.metadata.get(name, value) != value:
                    self.of_sentences.add(name)
                    del self.metadata[name]
        return self.metadata

    def _fields(self, comments: Iterable[str], line: int) -> Metadata:
        found = (MARKED_FIELD.match(each) or PLAIN_FIELD.match(each) for each in comments)
        return metadata_from(((each[1], each[2]) for each in found if each), self.file, line)


def marked_fields(comments: list[str], file: str = "", line: int | None = None) -> Metadata:
    found = filter(None, map(MARKED_FIELD.match, comments))
    return metadata_from(((each[1], each[2]) for each in found), file, line)


@lru_cache(20)
def _own_name(key: str) -> str:
    """Which of `OWN_COMMENTS` a comment is, if any, given what stands before its `=`."""
    name = key[1:].strip().replace("newdoc_id", "newdoc id")
    return name if name in OWN_COMMENTS else ""


def _read_words(sentence: Sentence, rows: Iterator[str], file: str, line: int) -> int:
    """Read from `line` to the next blank line, and give that one's number."""
    tokens, text = sentence.tokens, sentence.text
    ranges: Ranges = []
    count = end = last_head = last_head_line = 0
    aligned, is_reattached = True, False
    # `line` goes up only for the rows that are not words, so each row's is `line + count`.
    for row in rows:
        if row == "":
            break
        try:
            number, form, lemma, upos, xpos, feats, head, deprel, deps, misc = row.split("\t")
        except ValueError:
            number = ""
        if number != NUMBERS[count] or form == "":
            if row.isspace():
                break
            if cause := _read_extra_row(sentence, row, ranges, line + count):
                raise _fault(cause, sentence, file, line + count)
            line += 1
            continue
        governor = HEADS.get(head, count)
        if governor is not None and governor >= count:
            if governor == count:
                cause = f"the head “{head}” is not another word's number"
                raise _fault(cause, sentence, file, line + count)
            if governor > last_head:
                last_head, last_head_line = governor, line + count
        start = text.find(form, end)
        if start < 0 or start > end + 1:
            aligned = False
        end = start + len(form)
        if misc == "_" or (misc := misc.rstrip()) == "_":
            misc = ""
        elif ORIGINAL in misc:
            is_reattached = True
        tokens.append(
            Token(
                form,
                "" if lemma == "_" and form != "_" else lemma,
                "" if upos == "_" else upos,
                "" if xpos == "_" else xpos,
                "" if feats == "_" else feats,
                governor,
                "" if deprel == "_" else deprel,
                start,
                end,
                misc,
                "" if deps == "_" else deps,
            )
        )
        count += 1
    if last_head and last_head >= count:
        cause = f"the head {last_head + 1} is past the last word"
        raise _fault(cause, sentence, file, last_head_line)
    for first, stop, columns, range_line in ranges:
        if stop > count:
            cause = f"the range {columns[0]} runs past the last word"
            raise _fault(cause, sentence, file, range_line)
        # The words of “Ann's” were found where they stand, but not those of “del”.
        written = text[tokens[first].start : tokens[stop - 1].end]
        aligned &= written == columns[1] == "".join(map(_FORM, tokens[first:stop]))
    if not aligned:
        _place_words(sentence, ranges)
    if is_reattached:
        restore_parse(sentence)
    return line + count


def _fault(cause: str, sentence: Sentence, file: str, line: int) -> InputError:
    name = sentence.id or sentence.text[:40]
    return InputError(f"in sentence “{name}”, {cause}" if name else cause, file, line)


def _read_extra_row(sentence: Sentence, row: str, ranges: Ranges, line: int) -> str:
    """Keep a multiword token or an empty node, or else say what is wrong with the row."""
    if row[0] == "#":
        return ""
    columns, words = row.split("\t"), len(sentence.tokens)
    if len(columns) != 10:
        return f"the row has {len(columns)} tab-separated columns, not 10"
    if limits.SENTENCE_TOKENS in (words, len(sentence.extra_rows)):
        return f"there are more words than the limit of {limits.SENTENCE_TOKENS:,}"
    if not columns[1]:
        return "the word has no form"
    if match := RANGE.fullmatch(columns[0]):
        first, last = int(match[1]), int(match[2])
        if first != words + 1 or last <= first or (ranges and ranges[-1][1] > words):
            return f"the range {columns[0]} should run from word {words + 1} to a later one"
        ranges.append((words, last, columns, line))
    elif not (match := EMPTY_NODE.fullmatch(columns[0])) or int(match[1]) != words:
        advice = ". Is a blank line missing?" if columns[0] == "1" else ""
        return f"the word is numbered “{columns[0]}” where {words + 1} is due{advice}"
    sentence.extra_rows.append(row)
    return ""


def _place_words(sentence: Sentence, ranges: Ranges) -> None:
    """Set offsets through the tokens as written, making the text anew if it does not hold them."""
    written: list[tuple[Token, list[Token]]] = [(token, []) for token in sentence.tokens]
    for first, stop, columns, _ in reversed(ranges):
        written[first:stop] = [(Token(columns[1], misc=columns[9]), sentence.tokens[first:stop])]
    surface = [token for token, _ in written]
    if not _align(surface, sentence.text):
        spaces = [NO_SPACE not in token.misc for token in surface]
        sentence.text = lay_out(surface, usual_spaces(surface) if all(spaces) else spaces)
    for token, words in written:
        if not words:
            continue
        # “Ann's” divides into its words, where “del” does not.
        divides = "".join(word.form for word in words) == token.form
        position = token.start
        for word in words:
            word.start = position if divides else token.start
            word.end = position = position + len(word.form) if divides else token.end


def _align(tokens: list[Token], text: str) -> bool:
    position = 0
    for token in tokens:
        while text[position : position + 1].isspace():
            position += 1
        if not text.startswith((token.form, token.form.replace("_", " ")), position):
            return False
        token.start = position
        token.end = position = position + len(token.form)
    return True
