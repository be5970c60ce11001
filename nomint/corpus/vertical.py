"""Read vertical text, as CWB, Sketch Engine and TreeTagger have it: a word a line, among tags."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from nomint.corpus.markup import attributes_in, without_entities
from nomint.corpus.metadata import Metadata, metadata_from
from nomint.corpus.model import Sentence, Token
from nomint.corpus.spacing import check_length, lay_out, spaced_sentence, unescape
from nomint.corpus.tagsets import PENN_BY_UPOS, is_tag
from nomint.errors import InputError
from nomint.files.opening import InputMember
from nomint.files.text import lines

MARKUP = re.compile(r"<(/?[\w?!][\w:.-]*)[^\t]*>\s*")
IDENTIFIER = re.compile(r"""\sid\s*=\s*(["'])(.*?)\1""")
LEMMA_WITH_CLASS = re.compile(r".+-[a-z]")
DOCUMENT_ELEMENTS = ("text", "doc")
SENTENCE_ELEMENTS = ("s", "sentence")
# The attributes of the first are a document's metadata, and those of the second become comments.
AROUND_DOCUMENTS = ("corpus", "subcorpus", "file", *DOCUMENT_ELEMENTS)
AROUND_SENTENCES = ("div", "p", "u", "sp", *SENTENCE_ELEMENTS)
BREAKS = frozenset(
    slash + name for name in (*DOCUMENT_ELEMENTS, *SENTENCE_ELEMENTS) for slash in ("", "/")
)
NO_LEMMA = ("<unknown>", "@card@", "@ord@", "_", "__UNDEF__")
SAMPLE_LINES = 2000


@dataclass(frozen=True)
class Layout:
    """Which column holds what. The format does not say, so it is told from the values."""

    word: int
    tag: int
    universal: bool
    lemma: int | None
    lemma_has_class: bool
    """As in Sketch Engine's `observe-v`."""

    def token(self, cells: list[str]) -> Token:
        lemma = "" if self.lemma is None else _plain(cells[self.lemma])
        lemma = "" if lemma in NO_LEMMA else lemma[:-2] if self.lemma_has_class else lemma
        token, tag = Token(_plain(cells[self.word]), lemma), cells[self.tag].strip()
        if self.universal:
            token.upos = tag
        else:
            token.xpos = tag
        return token


def find_layout(sample: list[str]) -> Layout | None:
    rows = [line.split("\t") for line in sample if line.strip() and not MARKUP.fullmatch(line)]
    width = sorted(map(len, rows))[len(rows) // 2] if rows else 0
    rows = [row for row in rows if len(row) >= width]
    # Taggers such as CoreNLP put the word's number before it.
    word = next((at for at in range(width - 1) if not all(r[at].isdecimal() for r in rows)), 0)

    def column(fits: Callable[[str, str], object], needed: float) -> int | None:
        shares = {
            at: sum(bool(fits(row[at].strip(), row[word])) for row in rows) / len(rows)
            for at in range(word + 1, min(width, 30))
        }
        # The first that will do, since a later one may be the word again in lower case.
        return next((at for at, share in shares.items() if share >= needed), None)

    tag = column(lambda cell, _: is_tag(cell), 0.7)
    universal = None if tag else column(lambda cell, _: cell in PENN_BY_UPOS, 0.7)
    if not (tag_column := tag or universal):
        return None
    copies = [at for at in range(width) if all(r[at].lower() == r[word].lower() for r in rows)]
    for row in rows:
        for at in (*copies[1:], tag_column):
            row[at] = ""
    lemma = column(lambda cell, form: cell[:2].lower() == form[:2].lower(), 0.6)
    with_class = lemma is not None and lemma == column(
        lambda cell, _: LEMMA_WITH_CLASS.fullmatch(cell), 0.9
    )
    return Layout(word, tag_column, tag is None, lemma, with_class)


def read_vertical(member: InputMember) -> Iterator[Sentence]:
    rows = lines(member)
    sample = list(islice(rows, SAMPLE_LINES))
    layout = find_layout(sample)
    if layout is None:
        raise InputError("no column holds Penn, CLAWS C5 or universal tags", member.name)
    needed = max(layout.tag, layout.lemma or 0) + 1
    elements = {markup[1] for line in sample if (markup := MARKUP.fullmatch(line))}
    has_elements = not elements.isdisjoint(SENTENCE_ELEMENTS)
    has_blanks = "" in "\n".join(sample).strip().split("\n")

    document, documents = member.stem, 0
    tokens: list[Token] = []
    glued: set[int] = set()
    first_line = 0
    attributes = _Attributes(member.name)
    comments: list[str] = []
    metadata: Metadata = {}

    def finished() -> Iterator[Sentence]:
        if tokens:
            sentence = spaced_sentence(tokens.copy(), document, member.name, first_line)
            sentence.comments, sentence.metadata = comments.copy(), metadata
            if "g" in elements:
                spaces = [at + 1 not in glued for at in range(len(tokens))]
                sentence.text = lay_out(sentence.tokens, spaces)
            yield sentence
        tokens.clear()
        glued.clear()

    for number, line in enumerate(chain(sample, rows), 1):
        if line.startswith("<") and (markup := MARKUP.fullmatch(line)):
            if markup[1] in BREAKS or (not has_elements and markup[1] in ("/p", "/head")):
                yield from finished()
            attributes.read(markup[1], line, number)
            if markup[1] in DOCUMENT_ELEMENTS:
                documents += 1
                named = IDENTIFIER.search(line)
                document = _plain(named[2]) if named else f"{member.stem}-{documents}"
            elif markup[1] == "g":
                glued.add(len(tokens))
        elif line.strip():
            cells = line.split("\t")
            if len(cells) < needed or not cells[layout.word].strip():
                cause = f"a word's row needs {needed} tab-separated columns"
                raise InputError(cause, member.name, number)
            token = layout.token(cells)
            if not (has_elements or has_blanks) and _follows_stop(tokens, token):
                yield from finished()
            if not tokens:
                first_line, comments, metadata = number, attributes.comments(), attributes.metadata
            tokens.append(token)
            check_length(len(tokens), 0, member.name, first_line)
        elif not has_elements:
            yield from finished()
    yield from finished()


class _Attributes:
    """Those of the elements that are open."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.outer: dict[str, Metadata] = {}
        self.inner: dict[str, Metadata] = {}
        self.metadata: Metadata = {}

    def read(self, tag: str, line: str, number: int) -> None:
        element = tag.removeprefix("/")
        if element in AROUND_DOCUMENTS or element in AROUND_SENTENCES:
            found = ((name, _plain(value)) for name, value in attributes_in(line))
            given = metadata_from(found, self.file, number)
            if element in AROUND_SENTENCES:
                self.inner[element] = given
                return
            given.pop("id", None)
            self.outer.pop(element, None)
            self.outer[element], self.inner = given, {}
            self.metadata = {name: its[name] for its in self.outer.values() for name in its}

    def comments(self) -> list[str]:
        return [
            f"# {element}_{name} = {value}"
            for element, its in self.inner.items()
            for name, value in its.items()
        ]


def _follows_stop(tokens: list[Token], token: Token) -> bool:
    """Whether `token` starts a sentence, in a file that marks no boundaries."""
    if not tokens or token.form in ("”", "’", ")") or token.xpos == "''":
        return False
    closed = len(tokens) > 1 and tokens[-1].form in ("”", "’", ")", '"')
    return tokens[-2 if closed else -1].form in (".", "?", "!")


def _plain(cell: str) -> str:
    if cell.isalnum():
        return cell
    return unescape(without_entities(cell.strip()))
