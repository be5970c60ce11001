"""`best`: calibrated denotation from what any Spanish text has."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from nomint.arrays import Floats, Ints
from nomint.classifier import Evidence, ExampleClassifier
from nomint.context.encoder import THREADS, Encoder
from nomint.context.loading import chosen_encoder, find_encoder, load_encoder
from nomint.context.pooling import best_powers, pooled
from nomint.context.regression import VectorRegression
from nomint.corpus.ancora_notes import is_ancora
from nomint.denotation.arguments import ArgumentModel
from nomint.denotation.best_features import NOUN_KEY, Inputs
from nomint.denotation.candidates import group_of
from nomint.denotation.ensemble import Ensemble
from nomint.denotation.evidence import argument_evidence, lemma_evidence, sign_evidence
from nomint.denotation.expressions import Expression, listed_expression
from nomint.denotation.extraction import phrases_of, vectors_in_context
from nomint.denotation.lexicons import LEXICALIZED
from nomint.denotation.phrase import NounPhrase
from nomint.denotation.vocabulary import DEFAULT_MODEL
from nomint.errors import InputError
from nomint.examples import Example
from nomint.model_state import load_state, nested, part
from nomint.splits import folds

INNER_FOLDS = 3
ENOUGH_TO_CALIBRATE = 2000
MOST_TRAINED_TO_CALIBRATE = 4000
"""On AnCora, learners that were trained on more gave nearly the same powers."""
USUAL_POWERS = (0.45, 0.75)
"""Of the ensemble's and the encoder's probabilities, until held-out items say otherwise."""
EMPHASES = (1.0, 0.45)
"""Of the noun's own vector and of its surroundings'."""

Vectors = NDArray[np.float32] | None
"""None without the encoder."""


@dataclass
class Features:
    phrases: list[NounPhrase]
    slots: Floats
    inputs: Inputs
    vectors: Vectors


class Learners(NamedTuple):
    ensemble: Ensemble
    regression: VectorRegression | None

    def opinions(self, inputs: Inputs, vectors: Vectors) -> Floats:
        """The logarithms of the ensemble's probabilities, and of the encoder's if it is there."""
        found = [self.ensemble.probabilities(inputs)]
        if self.regression and vectors is not None:
            found.append(self.regression.probabilities(vectors))
        return np.log(np.array(found).clip(min=1e-12))


class BestModel(ExampleClassifier):
    """`predict` divides each probability by its label's training share to the power `tilt`.

    That gives up a little accuracy to find the rare labels. At 0 it picks the likeliest label.
    Unless `use_encoder` is false, it also reads the contextual encoder wherever that can be had.
    """

    threads = THREADS

    def __init__(
        self,
        counts: Path | None = None,
        tilt: float = 0.35,
        seed: int = 0,
        use_encoder: bool = True,
    ) -> None:
        self.counts = counts
        self.tilt = tilt
        self.seed = seed
        self.use_encoder = use_encoder

    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        self.start_fit(examples, labels)()
        return self

    def start_fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Callable[[], None]:
        if not len(examples):
            raise InputError("there are no labelled examples to train on")
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.prior_, self.tilt_ = np.bincount(classes) / len(classes), self.tilt
        encoder = self._encoder_to_train_on(examples)
        self.encoder_ = encoder.name if encoder else ""
        phrases = phrases_of(examples)
        vectors = vectors_in_context(examples, encoder) if encoder else None
        return partial(self._finish_fit, examples, classes, phrases, vectors)

    def _finish_fit(
        self,
        examples: Sequence[Example],
        classes: Ints,
        phrases: list[NounPhrase],
        vectors: Vectors,
    ) -> None:
        groups, fold = _inner_groups(examples, self.seed)
        slots = self._fit_arguments(examples, phrases, fold)
        features = Features(phrases, slots, Inputs.of(phrases, slots), vectors)
        held_out = _held_out_rows(fold)
        everything = np.arange(len(classes))
        trainings = [everything, *(_other_rows(everything, rows, self.seed) for rows in held_out)]
        # The trees and the regressions are fitted outside Python's lock. A thread that ends
        # puts back the filters of warnings that it found, so the one that they need is set here.
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            threadpool_limits(1),
            ThreadPoolExecutor(self.threads) as threads,
        ):
            train = partial(self._train, features, classes, groups)
            self.learners_, *without = threads.map(train, trainings)
        opinions = np.empty((2 if self.encoder_ else 1, 0, len(self.classes_)))
        for learners, rows in zip(without, held_out, strict=True):
            found = learners.opinions(
                features.inputs[rows], None if vectors is None else vectors[rows]
            )
            opinions = np.hstack([opinions, found])
        truth = classes[np.concatenate([everything[:0], *held_out])]
        [self.sharpness_] = best_powers(opinions[:1], truth, [1.0])
        self.powers_ = best_powers(opinions, truth, USUAL_POWERS) if self.encoder_ else []

    def _encoder_to_train_on(self, examples: Sequence[Example]) -> Encoder | None:
        in_context = any(example.sentence and example.start < example.end for example in examples)
        return find_encoder(chosen_encoder()) if self.use_encoder and in_context else None

    def _fit_arguments(
        self, examples: Sequence[Example], phrases: list[NounPhrase], fold: Ints
    ) -> Floats:
        """Only AnCora has argument labels. Its training items get their slots from other folds."""
        self.arguments_ = ArgumentModel(self.counts, self.seed)
        if any(example.sentence and is_ancora(example.sentence) for example in examples):
            return self.arguments_.cross_fit(examples, phrases, fold)
        self.arguments_.set_state(part("arguments", shipped_state()))
        return self.arguments_.slot_probabilities(phrases)

    def _train(self, features: Features, classes: Ints, groups: Ints, rows: Ints) -> Learners:
        n_classes, classes = len(self.classes_), classes[rows]
        with ThreadPoolExecutor(1) as thread:
            regression = thread.submit(_regression, features.vectors, rows, classes, n_classes)
            inputs = features.inputs[rows]
            ensemble = Ensemble.fit(inputs, classes, n_classes, groups[rows], self.seed)
            return Learners(ensemble, regression.result())

    def _features(self, examples: Sequence[Example], encoder: Encoder | None) -> Features:
        phrases = phrases_of(examples)
        slots = self.arguments_.slot_probabilities(phrases)
        vectors = vectors_in_context(examples, encoder) if encoder else None
        return Features(phrases, slots, Inputs.of(phrases, slots), vectors)

    def _encoder(self) -> Encoder | None:
        """A run's figures hold for the model with its encoder, so it never answers without it."""
        return load_encoder(self.encoder_) if self.encoder_ else None

    def used(self) -> dict[str, str]:
        encoder = self._encoder()
        return {"Encoder": encoder.title if encoder else "none"}

    def predict_proba(self, examples: Sequence[Example]) -> Floats:
        if not len(examples):
            return np.empty((0, len(self.classes_)))
        return self._probabilities(examples, self._features(examples, self._encoder()))

    def _probabilities(self, examples: Sequence[Example], features: Features) -> Floats:
        opinions = self.learners_.opinions(features.inputs, features.vectors)
        powers = [self.sharpness_] if features.vectors is None else self.powers_
        probabilities = pooled(opinions, powers)
        # With no sentence, all that is known is how the lemma was labelled.
        alone = np.array([not phrase.specifier for phrase in features.phrases])
        by_lemma = self.learners_.ensemble.shares[0]
        probabilities[alone] = by_lemma.of(features.inputs.keys[alone, NOUN_KEY])[:, :-1]
        listed = np.array([self._expression(example) is not None for example in examples])
        probabilities[listed] = self.classes_ == LEXICALIZED
        return probabilities

    def _expression(self, example: Example) -> Expression | None:
        return listed_expression(example) if LEXICALIZED in self.classes_ else None

    def choose(self, probabilities: Floats) -> NDArray[np.str_]:
        return self.classes_[self._chosen(probabilities)]

    def _chosen(self, probabilities: Floats) -> Ints:
        return (probabilities / self.prior_**self.tilt_).argmax(axis=1)

    def explain(self, examples: Sequence[Example]) -> list[Evidence]:
        if not len(examples):
            return []
        features = self._features(examples, self._encoder())
        phrases, slots, inputs = features.phrases, features.slots, features.inputs
        ensemble = self.learners_.ensemble
        chosen = self._chosen(self._probabilities(examples, features))
        parts = zip(
            sign_evidence(phrases, inputs, ensemble, self.classes_, chosen),
            argument_evidence(phrases, slots, self.arguments_.table_),
            lemma_evidence(phrases, inputs, ensemble, self.classes_),
            self._more_evidence(features),
            strict=True,
        )
        return [
            [("Listed expression", f"“{listed.text}” ({listed.kind})")]
            if (listed := self._expression(example))
            else [line for lines in found for line in lines]
            for example, found in zip(examples, parts, strict=True)
        ]

    def _more_evidence(self, features: Features) -> list[Evidence]:
        return [[] for _ in features.phrases]

    def get_state(self) -> dict[str, Any]:
        ensemble, regression = self.learners_
        return {
            "classes": self.classes_,
            "prior": self.prior_,
            "tilt": self.tilt_,
            "sharpness": self.sharpness_,
            "encoder": self.encoder_,
            "powers": self.powers_,
            **nested("arguments", self.arguments_.get_state()),
            **nested("ensemble", ensemble.get_state()),
            **nested("regression", vars(regression) if regression else {}),
        }

    def set_state(self, state: dict[str, Any]) -> Self:
        self.classes_, self.prior_ = state["classes"], state["prior"]
        self.sharpness_ = state["sharpness"]
        # A model that was stored before there was an encoder lacks these entries.
        self.tilt_ = state.get("tilt", 0.2)
        self.encoder_, self.powers_ = state.get("encoder", ""), state.get("powers", [])
        self.arguments_ = ArgumentModel(self.counts, self.seed).set_state(part("arguments", state))
        regression = VectorRegression(**part("regression", state)) if self.encoder_ else None
        self.learners_ = Learners(Ensemble.from_state(part("ensemble", state)), regression)
        return self


@cache
def shipped_state() -> dict[str, Any]:
    return load_state(DEFAULT_MODEL)


def _regression(
    vectors: Vectors, rows: Ints, classes: Ints, n_classes: int
) -> VectorRegression | None:
    if vectors is None:
        return None
    emphasis = np.repeat(EMPHASES, vectors.shape[1] // len(EMPHASES))
    # scikit-learn's C multiplies the summed loss, so the best value falls as the items grow.
    c = 0.0025 * (4000 / len(rows)) ** 0.4
    return VectorRegression.fit(vectors[rows], classes, n_classes, c, emphasis, tolerance=3e-3)


def _held_out_rows(fold: Ints) -> list[Ints]:
    """The rows of as many folds as it takes to calibrate."""
    chosen: list[Ints] = []
    for each in np.unique(fold) if fold.any() else ():
        if sum(map(len, chosen)) < ENOUGH_TO_CALIBRATE:
            chosen.append(np.flatnonzero(fold == each))
    return chosen


def _other_rows(everything: Ints, held_out: Ints, seed: int) -> Ints:
    others = np.random.default_rng(seed).permutation(np.setdiff1d(everything, held_out))
    return np.sort(others[:MOST_TRAINED_TO_CALIBRATE])


def _inner_groups(examples: Sequence[Example], seed: int) -> tuple[Ints, Ints]:
    """Each example's group and fold. With too few documents, every example is its own group."""
    names = list(map(group_of, examples))
    if len(set(names)) < INNER_FOLDS:
        names = list(map(str, range(len(examples))))
    fold = folds(names, INNER_FOLDS, seed) if len(examples) > 1 else [0]
    return np.unique(names, return_inverse=True)[1], np.array(fold)
