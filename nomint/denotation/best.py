"""`best`: calibrated denotation from what any parsed Spanish text has."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from nomint.arrays import Floats, Ints
from nomint.classifier import Evidence, ExampleClassifier
from nomint.corpus.ancora_notes import is_ancora
from nomint.denotation.arguments import ArgumentModel
from nomint.denotation.best_features import NOUN_KEY, Inputs
from nomint.denotation.ensemble import Ensemble, nested, part
from nomint.denotation.evidence import argument_evidence, cue_evidence, lemma_evidence
from nomint.denotation.expressions import listed_expression
from nomint.denotation.extraction import phrases_of
from nomint.denotation.lexicons import LEXICALIZED
from nomint.denotation.phrase import Phrase
from nomint.denotation.task import DenotationTask
from nomint.denotation.vocabulary import DEFAULT_MODEL
from nomint.errors import InputError
from nomint.evaluation.splits import folds
from nomint.examples import Example
from nomint.stored_model import load_state

INNER_FOLDS = 3
ENOUGH_TO_CALIBRATE = 2000
SHARPNESS_PRIOR = 5.0


class BestModel(ExampleClassifier):
    """`predict` divides each probability by its label's training share to the power `tilt`.

    That gives up a little accuracy to find the rare labels. At 0 it picks the likeliest label.
    """

    def __init__(self, counts: Path | None = None, tilt: float = 0.2, seed: int = 0) -> None:
        self.counts = counts
        self.tilt = tilt
        self.seed = seed

    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        if not len(examples):
            raise InputError("there are no labelled examples to train on")
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.prior_ = np.bincount(classes) / len(classes)
        groups, fold = _inner_groups(examples, self.seed)
        phrases = phrases_of(examples)
        self.arguments_ = ArgumentModel(self.counts, self.seed)
        if any(example.sentence and is_ancora(example.sentence) for example in examples):
            slots = self.arguments_.cross_fit(examples, fold, np.unique(fold))
        else:
            # Only AnCora has argument labels to learn from.
            self.arguments_.set_state(part("arguments", _shipped_state()))
            slots = self.arguments_.slot_probabilities(phrases)
        inputs = Inputs.of(phrases, slots)

        def trained_on(rows: Ints) -> Ensemble:
            n_classes = len(self.classes_)
            return Ensemble.fit(inputs[rows], classes[rows], n_classes, groups[rows], self.seed)

        guessed = np.empty((0, len(self.classes_)))
        truth = classes[:0]
        for each in np.unique(fold) if fold.any() else ():
            if len(truth) < ENOUGH_TO_CALIBRATE:
                held_out = np.flatnonzero(fold == each)
                model = trained_on(np.flatnonzero(fold != each))
                guessed = np.vstack([guessed, model.probabilities(inputs[held_out])])
                truth = np.append(truth, classes[held_out])
        self.sharpness_ = _best_sharpness(guessed, truth)
        self.ensemble_ = trained_on(np.arange(len(classes)))
        return self

    def predict_proba(self, examples: Sequence[Example]) -> Floats:
        if not len(examples):
            return np.empty((0, len(self.classes_)))
        phrases = phrases_of(examples)
        inputs = Inputs.of(phrases, self.arguments_.slot_probabilities(phrases))
        return self._probabilities(examples, phrases, inputs)

    def choose(self, probabilities: Floats) -> NDArray[np.str_]:
        return self.classes_[self._chosen(probabilities)]

    def explain(self, examples: Sequence[Example]) -> list[Evidence]:
        if not len(examples):
            return []
        phrases = phrases_of(examples)
        slots = self.arguments_.slot_probabilities(phrases)
        inputs = Inputs.of(phrases, slots)
        chosen = self._chosen(self._probabilities(examples, phrases, inputs))
        parts = zip(
            argument_evidence(phrases, slots, self.arguments_.table_),
            lemma_evidence(phrases, inputs, self.ensemble_, self.classes_),
            cue_evidence(phrases, slots, inputs, self.ensemble_, self.classes_, chosen),
            strict=True,
        )
        return [
            [("Listed expression", f"“{listed.text}” ({listed.kind})")]
            if LEXICALIZED in self.classes_ and (listed := listed_expression(example))
            else [*arguments, *lemma, *cues]
            for example, (arguments, lemma, cues) in zip(examples, parts, strict=True)
        ]

    def _probabilities(
        self, examples: Sequence[Example], phrases: Sequence[Phrase], inputs: Inputs
    ) -> Floats:
        probabilities = _sharpened(self.ensemble_.probabilities(inputs), self.sharpness_)
        # With no sentence, all that is known is how the lemma was labelled.
        alone = np.array([not phrase.specifier for phrase in phrases])
        probabilities[alone] = self.ensemble_.shares[0].of(inputs.keys[alone, NOUN_KEY])[:, :-1]
        if LEXICALIZED in self.classes_:
            listed = np.array([listed_expression(example) is not None for example in examples])
            probabilities[listed] = self.classes_ == LEXICALIZED
        return probabilities

    def _chosen(self, probabilities: Floats) -> Ints:
        return (probabilities / self.prior_**self.tilt).argmax(axis=1)

    def get_state(self) -> dict[str, Any]:
        return {
            "classes": self.classes_,
            "prior": self.prior_,
            "sharpness": self.sharpness_,
            **nested("arguments", self.arguments_.get_state()),
            **nested("ensemble", self.ensemble_.get_state()),
        }

    def set_state(self, state: dict[str, Any]) -> Self:
        self.classes_, self.prior_ = state["classes"], state["prior"]
        self.sharpness_ = state["sharpness"]
        self.arguments_ = ArgumentModel(self.counts, self.seed).set_state(part("arguments", state))
        self.ensemble_ = Ensemble.from_state(part("ensemble", state))
        return self


@cache
def shipped_model() -> BestModel:
    """`best` as trained on all of AnCora."""
    return BestModel().set_state(_shipped_state())


@cache
def _shipped_state() -> dict[str, Any]:
    return load_state(DEFAULT_MODEL)


def _inner_groups(examples: Sequence[Example], seed: int) -> tuple[Ints, Ints]:
    """Each example's group and fold. With too few documents, every example is its own group."""
    names = list(map(DenotationTask().group, examples))
    if len(set(names)) < INNER_FOLDS:
        names = list(map(str, range(len(examples))))
    fold = folds(names, INNER_FOLDS, seed) if len(examples) > 1 else [0]
    return np.unique(names, return_inverse=True)[1], np.array(fold)


def _sharpened(probabilities: Floats, sharpness: float) -> Floats:
    return softmax(sharpness * np.log(probabilities), axis=1)


def _best_sharpness(probabilities: Floats, classes: Ints) -> float:
    """Temperature scaling on held-out predictions, drawn toward 1 while they are few."""

    def loss(sharpness: float) -> float:
        of_truth = _sharpened(probabilities, sharpness)[np.arange(len(classes)), classes]
        # A label that its one fold took out of training must not decide the temperature.
        return -np.log(of_truth + 1e-4).sum() + SHARPNESS_PRIOR * np.log(sharpness) ** 2

    return float(minimize_scalar(loss, bounds=(0.3, 3), method="bounded").x)
