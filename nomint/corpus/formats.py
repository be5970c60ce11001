"""Read any corpus as sentences, whatever its format and packing."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from nomint.corpus.ancora import read_ancora
from nomint.corpus.bnc import read_bnc
from nomint.corpus.chunker import add_lemmas_and_upos, chunk
from nomint.corpus.conllu import read_conllu
from nomint.corpus.detection import Format, member_format
from nomint.corpus.model import Sentence, Token
from nomint.corpus.parser import Parse, parse
from nomint.corpus.penn import read_penn
from nomint.corpus.raw import read_documents, read_text
from nomint.corpus.tagsets import split_possessives
from nomint.corpus.universal import PARTS_OF_SPEECH
from nomint.corpus.vertical import read_vertical
from nomint.errors import InputError
from nomint.files.opening import InputMember, OnProgress, members

LEXICON_KINDS = ("noun_lexicon", "verb_lexicon")
RAW_READERS = {"text": read_text, "jsonl": read_documents, "articles": read_documents}
READERS = {
    "conllu": read_conllu,
    "ancora": read_ancora,
    "bnc": read_bnc,
    "vertical": read_vertical,
    "penn": read_penn,
}
ENGLISH_ONLY = ("bnc", "vertical", "penn")


def detect_format(path: Path | str) -> Format:
    """The format of the first file. A lexicon counts only where there is nothing else."""
    lexicon = None
    for member in members(path):
        found = member_format(member)
        if found and found.kind not in LEXICON_KINDS:
            return found
        lexicon = lexicon or found
    if lexicon is None:
        raise InputError("it holds no corpus, table or lexicon", Path(path).name)
    return lexicon


def read_corpus(
    path: Path | str, language: str = "en", on_progress: OnProgress = None, parse: Parse = parse
) -> Iterator[Sentence]:
    """Sentences with ids and documents, whose tokens have offsets, lemmas and UPOS."""
    names = _Names()
    for member, found in corpus_members(path, on_progress):
        yield from names.assign(read_member(member, found, language, parse))
    if not names.documents:
        raise InputError("it holds no sentences", Path(path).name)


def read_member(
    member: InputMember, found: Format, language: str, parse: Parse = parse
) -> Iterator[Sentence]:
    """One file's sentences, with only such ids as the file itself gives."""
    if found.kind == "raw":
        yield from RAW_READERS[found.name](member, language, parse)
        return
    if found.name in ENGLISH_ONLY and language != "en":
        cause = f"{found.title} is read for English only. Give CoNLL-U or raw text"
        raise InputError(cause, member.name)
    for sentence in READERS[found.name](member):
        if found.name == "conllu":
            _complete(sentence, language, member.name)
        elif found.name in ENGLISH_ONLY:
            if found.name == "vertical":
                split_possessives(sentence)
            chunk(sentence)
        yield sentence


def corpus_members(
    path: Path | str, on_progress: OnProgress = None
) -> Iterator[tuple[InputMember, Format]]:
    """The files that make up the corpus, without the lexicons that may be packed with it."""
    first_of_sort: dict[bool, str] = {}
    annotated = set()
    for member in members(path, on_progress):
        found = member_format(member)
        if found is None or found.kind in LEXICON_KINDS:
            continue
        if found.kind == "items":
            raise InputError("it is a table, where a corpus is needed", member.name)
        raw = found.kind == "raw"
        if not raw:
            annotated.add(member.stem)
        elif member.stem in annotated:
            continue  # UD treebanks come with each file's plain text beside it.
        first_of_sort.setdefault(raw, member.name)
        if len(first_of_sort) > 1:
            cause = f"raw text is packed with the annotated {first_of_sort[False]}. Give them apart"
            raise InputError(cause, first_of_sort[True])
        yield member, found


def _complete(sentence: Sentence, language: str, file: str) -> None:
    """Supply what CoNLL-U allows a file to leave out."""
    tokens = sentence.tokens
    if len(tokens) > 3 and tokens[0].upos not in PARTS_OF_SPEECH and all(map(_has_own_tag, tokens)):
        cause = f"“{tokens[0].upos}” and the other tags in its fourth column are not universal ones"
        raise InputError(f"{cause}, such as NOUN. Convert it to Universal Dependencies", file)
    for token in tokens:
        if token.lemma == "" or token.upos == "" or token.deprel == "":
            break
    else:
        return
    if not any(token.upos or (token.xpos and language == "en") for token in tokens):
        raise InputError(
            f"sentence “{sentence.id or sentence.text[:40]}” has no part-of-speech tags", file
        )
    if language != "en":
        for token in tokens:
            token.lemma, token.upos = token.lemma or token.form.lower(), token.upos or "X"
    elif sentence.is_parsed:
        add_lemmas_and_upos(tokens)
    else:
        chunk(sentence)


def _has_own_tag(token: Token) -> bool:
    return bool(token.upos) and token.upos not in PARTS_OF_SPEECH


class _Names:
    """Keeps documents and sentence ids distinct, where files or documents reuse them."""

    def __init__(self) -> None:
        self.documents: dict[str, int] = {}
        self.opening_ids: set[str] = set()

    def assign(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for given, run in groupby(sentences, attrgetter("document")):
            document = given
            while document in self.documents:
                self.documents[given] += 1
                document = f"{given}~{self.documents[given]}"
            self.documents[document] = 1
            prefix = ""
            for number, sentence in enumerate(run, 1):
                if sentence.id in self.opening_ids:  # the numbering starts again
                    prefix = f"{document}-" if number == 1 else f"{document}-{number}-"
                elif number == 1 and sentence.id:
                    self.opening_ids.add(sentence.id)
                sentence.id = prefix + sentence.id if sentence.id else f"{document}-{number}"
                sentence.document = document
                yield sentence
