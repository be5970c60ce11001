"""Train the shipped model: on our own labels, and on what it makes of unlabelled text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Self
from zlib import crc32

import numpy as np

from nomint.arrays import Floats, Ints
from nomint.context.encoder import Encoder
from nomint.context.loading import DEFAULT_ENCODER, load_encoder
from nomint.context.neighbours import Neighbours
from nomint.context.pooling import pooled
from nomint.corpus.model import Sentence
from nomint.denotation.arguments import ArgumentModel
from nomint.denotation.best import USUAL_POWERS, Features, Learners
from nomint.denotation.candidates import complete
from nomint.denotation.ensemble import Ensemble
from nomint.denotation.phrase import NounPhrase
from nomint.denotation.shipped import ShippedModel, noun_vectors, word_vectors
from nomint.denotation.vocabulary import SPANISH, UNSTRESSED, deverbal_noun
from nomint.errors import InputError
from nomint.examples import Candidate, Example
from nomint.schemes.files import bundled_scheme
from nomint.task import MODEL_LABELLED

LABEL_TABLE = SPANISH / "labels.tsv"
WRITTEN_SENTENCES = SPANISH / "sentences.txt"
MARKED_NOUN = re.compile(r"\[(\w+)\|(\w+)\]")
ITALICS = re.compile(r"(?<![\w*])\*(?![\s*])((?:[^*]|\*\*[^*]+\*\*)+)\*")
CONTENT_WORD = re.compile(r"\w{4,}")
STEM_LENGTH = 5


def is_held_out(document: str) -> bool:
    """A tenth of AnCora's documents is kept for `benchmarks.raw_text`, and teaches nothing."""
    return crc32(document.encode()) % 10 == 0


def written_items() -> Iterator[Candidate]:
    """The file marks a noun as `[venta|event]`. Its sentences on one noun make one document."""
    for line in WRITTEN_SENTENCES.read_text(encoding="utf-8").splitlines():
        text, marks = MARKED_NOUN.sub(r"\1", line), list(MARKED_NOUN.finditer(line))
        for mark in marks:
            start = len(MARKED_NOUN.sub(r"\1", line[: mark.start()]))
            yield _item(text, start, start + len(mark[1]), marks[0][1].lower(), mark[2])


def corpus_items(sentences: Iterable[Sentence]) -> Iterator[Candidate]:
    """The labels that point into corpora. Only the text is taken, to be parsed as a user's is."""
    by_id = {sentence.id: sentence for sentence in sentences}
    with LABEL_TABLE.open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            start, end = int(row["start"]), int(row["end"])
            sentence = by_id.get(row["sentence"])
            if not (sentence and deverbal_noun(sentence.text[start:end].lower())):
                place = f"character {start} of sentence {row['sentence']}"
                raise InputError(f"the corpus “{row['corpus']}” has no deverbal noun at {place}")
            # Spanish-GSD's sentences are shuffled, so each stands alone.
            document = sentence.document if row["corpus"] == "ancora" else sentence.id
            yield _item(sentence.text, start, end, document, row["label"])


def _item(text: str, start: int, end: int, document: str, label: str) -> Candidate:
    example = Example(text[start:end], "", "", Sentence(text), start, end, document=document)
    return Candidate(complete(example, None), label, source=MODEL_LABELLED)


def copies_the_guidelines(example: Example) -> bool:
    """Whether it has the noun of one of their examples, and another of that example's words."""
    noun, words = _stems(example.head), _stems(example.sentence_text)
    return any(noun <= stems and len(stems & words) > 1 for stems in _guideline_stems())


def guideline_examples(language: str) -> list[str]:
    """Everything in italics, with the noun in bold where the page marks it."""
    page = bundled_scheme("denotation").guidelines[language]
    return [" ".join(found.split()) for found in ITALICS.findall(page)]


@cache
def _guideline_stems() -> list[set[str]]:
    return [_stems(text) for language in ("es", "en") for text in guideline_examples(language)]


def _stems(text: str) -> set[str]:
    words = CONTENT_WORD.findall(text.lower().translate(UNSTRESSED))
    return {word[:STEM_LENGTH] for word in words}


class TaughtModel(ShippedModel):
    """The shipped model in training. Its ensemble, which is all that is left without the encoder,
    also learns from the labels that the whole model gives to `unlabelled`."""

    threads = 1  # Each would encode the unlabelled text for itself.

    def __init__(self, arguments: ArgumentModel, unlabelled: Sequence[Example]) -> None:
        super().__init__()
        self.arguments_ = arguments
        self.unlabelled = unlabelled

    def show(self, items: Sequence[Candidate]) -> Self:
        """Keep these as the labelled sentences that the evidence may quote."""
        features = self._features([item.example for item in items], load_encoder(DEFAULT_ENCODER))
        texts, labels = [_quoted(item.example) for item in items], [item.label for item in items]
        self.by_encoder_ = Neighbours.fit(noun_vectors(features), texts, labels)
        self.by_words_ = Neighbours.fit(word_vectors(features), texts, labels)
        return self

    def _encoder_to_train_on(self, examples: Sequence[Example]) -> Encoder:
        return load_encoder(DEFAULT_ENCODER)

    def _fit_arguments(
        self, examples: Sequence[Example], phrases: list[NounPhrase], fold: Ints
    ) -> Floats:
        return self.arguments_.slot_probabilities(phrases)

    def _train(self, features: Features, classes: Ints, groups: Ints, rows: Ints) -> Learners:
        teacher = super()._train(features, classes, groups, rows)
        more = self._features(self.unlabelled, load_encoder(DEFAULT_ENCODER))
        taught = self._chosen(pooled(teacher.opinions(more.inputs, more.vectors), USUAL_POWERS))
        documents = np.unique([each.document for each in self.unlabelled], return_inverse=True)[1]
        ensemble = Ensemble.fit(
            features.inputs[rows] + more.inputs,
            np.append(classes[rows], taught),
            len(self.classes_),
            np.append(groups[rows], groups.max() + 1 + documents),
            self.seed,
        )
        return Learners(ensemble, teacher.regression)


def _quoted(example: Example) -> str:
    text = example.sentence_text
    return f"{text[: example.start]}[{example.text}]{text[example.end :]}"
