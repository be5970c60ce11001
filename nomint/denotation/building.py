"""Rebuild what ships in resources/spanish, from corpora, our labels and the parser's vectors."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from nomint.corpus.formats import read_corpus
from nomint.corpus.parser import load_parser
from nomint.denotation import vocabulary
from nomint.denotation.arguments import ArgumentModel
from nomint.denotation.extraction import phrases_of
from nomint.denotation.lexicons import read_nouns, read_verbs, source_verb
from nomint.denotation.task import DenotationTask
from nomint.denotation.teaching import (
    TaughtModel,
    copies_the_guidelines,
    corpus_items,
    is_held_out,
    written_items,
)
from nomint.denotation.vectors import DIMENSIONS
from nomint.denotation.vocabulary import NOT_DERIVED, SHORTEST_STEM
from nomint.examples import Candidate, Example
from nomint.model_state import save_state
from nomint.task import Resources

# A noun's ending, and the endings of its verb's infinitive, gerund and participle.
DERIVATIONS = (
    ("ación", "ar", "ando", "ado"),
    ("amiento", "ar", "ando", "ado"),
    ("imiento", "er", "iendo", "ido"),
    ("imiento", "ir", "iendo", "ido"),
    ("ición", "ir", "iendo", "ido"),
    ("eo", "ear"),
)
COMMONEST_WORDS = 120_000
ARG1_ROLES = {"suj": "subject", "cd": "object", "": "object"}


def build_all(
    treebank: Path, gsd: Path, nouns: Path, verbs: Path, tell: Callable[[str], None]
) -> None:
    """In this order, since each file is made with the help of those before it."""
    rows_by_word = _vector_rows()
    sources = {
        "suffix": dict(derived_nouns(rows_by_word)),
        "list": vocabulary.read_column(vocabulary.SPANISH / "more_nouns.tsv", "verb"),
        "AnCora-Nom": {noun: source_verb(senses) for noun, senses in read_nouns(nouns).items()},
    }
    # A later source overrules an earlier one.
    noun_rows = {
        noun: (noun, verb, source)
        for source, pairs in sources.items()
        for noun, verb in pairs.items()
    }.values()
    verb_rows = [
        (verb, sense.verb_class, ARG1_ROLES.get(sense.arg1_function, "neither"))
        for verb, senses in read_verbs(verbs).items()
        for sense in list(senses.values())[:1]
    ]
    tell(f"Writing {len(noun_rows):,} nouns and {len(verb_rows):,} verbs")
    _write_table(vocabulary.NOUN_TABLE, ("noun", "verb", "source"), noun_rows)
    _write_table(vocabulary.VERB_TABLE, ("verb", "class", "arg1"), verb_rows)
    tell("Reducing the word vectors")
    _write_vectors(rows_by_word, {word for row in noun_rows for word in row[:2]})
    tell("Training the default model")
    save_state(_trained_model(treebank, gsd).get_state(), vocabulary.DEFAULT_MODEL)


def derived_nouns(words: Collection[str]) -> Iterator[tuple[str, str]]:
    """Regular formations, such as digitalización, whose verb's listed forms are among `words`."""
    for word in words:
        for ending, *forms in DERIVATIONS:
            stem = word.removesuffix(ending)
            regular = stem != word and len(stem) >= SHORTEST_STEM and word not in NOT_DERIVED
            if regular and all(stem + form in words for form in forms):
                yield word, stem + forms[0]


def _vector_rows() -> dict[str, int]:
    """The row of each word's vector, commonest first. A capitalized spelling is a last resort."""
    vocab = load_parser("es").vocab
    spelt = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    return {
        word.lower(): spelt.get(word.lower(), row) for word, row in spelt.items() if word.isalpha()
    }


def _write_vectors(rows_by_word: dict[str, int], needed: set[str]) -> None:
    words = sorted({*list(rows_by_word)[:COMMONEST_WORDS], *(needed & rows_by_word.keys())})
    full = normalize(np.asarray(load_parser("es").vocab.vectors.data, np.float64))
    reduced = normalize(PCA(DIMENSIONS, svd_solver="covariance_eigh").fit_transform(full))
    used, rows = np.unique([rows_by_word[word] for word in words], return_inverse=True)
    vectors = np.rint(reduced[used] * np.iinfo(np.int8).max).astype(np.int8)
    state = {"words": words, "rows": rows.astype(np.uint16), "vectors": vectors}
    save_state(state, vocabulary.VECTOR_TABLE)


def training_data(
    treebank: Path, gsd: Path
) -> tuple[ArgumentModel, list[Candidate], list[Candidate], list[Example]]:
    """The argument model, the labelled items of the corpora, the written ones, and the rest."""
    sentences = [each for each in read_corpus(treebank, "es") if not is_held_out(each.document)]
    found = DenotationTask().find_candidates(sentences, Resources())
    # In a fixed order, so that a folder and an archive give the same weights.
    nouns = sorted((item.example for item in found), key=lambda example: example.id)
    labelled = list(corpus_items(chain(sentences, read_corpus(gsd, "es"))))
    arguments = ArgumentModel()
    arguments.cross_fit(nouns, phrases_of(nouns), np.arange(len(nouns)) % 5)
    places = set(map(_place, (item.example for item in labelled)))
    return (
        arguments,
        [item for item in labelled if not copies_the_guidelines(item.example)],
        [item for item in written_items() if not copies_the_guidelines(item.example)],
        [noun for noun in nouns if _place(noun) not in places and not copies_the_guidelines(noun)],
    )


def _place(example: Example) -> tuple[str, int]:
    return example.sentence_text, example.start


def _trained_model(treebank: Path, gsd: Path) -> TaughtModel:
    arguments, labelled, written, unlabelled = training_data(treebank, gsd)
    items = labelled + written
    model = TaughtModel(arguments, unlabelled)
    model.fit([item.example for item in items], [item.label for item in items])
    return model.show(written)


def _write_table(path: Path, columns: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> None:
    lines = ["\t".join(row) + "\n" for row in (columns, *sorted(rows))]
    path.write_text("".join(lines), encoding="utf-8", newline="")
