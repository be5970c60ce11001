"""Write sentences as CoNLL-U."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import Protocol

from nomint.corpus.conllu import NO_SPACE, RANGE
from nomint.corpus.model import Sentence

ONE_LINE = str.maketrans(dict.fromkeys("\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", " "))


class TextOutput(Protocol):
    def write(self, text: str, /) -> object: ...


def format_sentence(sentence: Sentence) -> str:
    """The sentence's comments and rows, and the blank line that ends it."""
    rows = [f"# sent_id = {sentence.id.translate(ONE_LINE)}"] if sentence.id else []
    rows.append(f"# text = {sentence.text.translate(ONE_LINE)}")
    extra_before, in_range = _extra_rows(sentence)
    for at, token in enumerate(sentence.tokens):
        rows += extra_before.get(at, ())
        head = str(token.head + 1) if token.head is not None else "0" if token.deprel else ""
        misc = token.misc if at in in_range else _with_spacing(token.misc, sentence.text, token.end)
        columns = token.form, token.lemma, token.upos, token.xpos, token.feats, head, token.deprel
        rows.append(_row(str(at + 1), *columns, token.deps, misc))
    rows += extra_before.get(len(sentence.tokens), ())
    return "\n".join(rows) + "\n\n"


def write_conllu(sentences: Iterable[Sentence], text_stream: TextOutput) -> None:
    document = ""
    for sentence in sentences:
        if sentence.document != document:
            document = sentence.document
            name = f" id = {document.translate(ONE_LINE)}" if document else ""
            text_stream.write(f"# newdoc{name}\n")
        text_stream.write(format_sentence(sentence))


def _extra_rows(sentence: Sentence) -> tuple[dict[int, list[str]], set[int]]:
    """The rows that go before each word, and the words that lie inside a multiword token."""
    before: dict[int, list[str]] = defaultdict(list)
    in_range: set[int] = set()
    for row in sentence.extra_rows:
        if match := RANGE.match(row):
            before[int(match[1]) - 1].append(row)
            in_range.update(range(int(match[1]) - 1, int(match[2])))
        else:
            before[int(row.partition(".")[0])].append(row)
    # Other formats show a contraction only by its words' shared offsets.
    first = 0
    for (start, end), words in groupby((token.start, token.end) for token in sentence.tokens):
        stop = first + len(list(words))
        if stop > first + 1 and start < end and first not in in_range:
            misc = _with_spacing("", sentence.text, end)
            form = sentence.text[start:end]
            before[first].append(_row(f"{first + 1}-{stop}", form, *[""] * 7, misc))
            in_range.update(range(first, stop))
        first = stop
    return before, in_range


def _with_spacing(misc: str, text: str, end: int) -> str:
    if end == 0 or NO_SPACE in misc or not text[end : end + 1].strip():
        return misc
    return f"{misc}|{NO_SPACE}" if misc else NO_SPACE


def _row(*columns: str) -> str:
    if not "".join(columns).isprintable():
        columns = tuple(column.translate(ONE_LINE) for column in columns)
    return "\t".join([column or "_" for column in columns])
