"""`best` for any scheme: a kernel over vectors and features, pooled with a regression."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import fields
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from nomint.arrays import Floats, Ints
from nomint.classifier import Evidence, ExampleClassifier
from nomint.context.dictionary import Dictionary
from nomint.context.encoder import Span
from nomint.context.evidence import NEAREST, Signs, nearest_evidence, quotation_of
from nomint.context.features import Description, descriptions_of, head_span
from nomint.context.kernel import batches, fit_kernel, kernel, sharpness
from nomint.context.loading import chosen_encoder, find_encoder, load_encoder
from nomint.context.pooling import best_powers, log_likelihood, pooled
from nomint.context.regression import VectorRegression
from nomint.context.rules import RulesModel
from nomint.context.shares import with_fitted_shares
from nomint.context.space import Points, Space, Vectors
from nomint.context.trees import trees_used
from nomint.errors import InputError
from nomint.examples import Example
from nomint.model_state import nested, part
from nomint.splits import are_few, shuffled

LARGEST_FIT = 12_500
"""The kernel needs memory by the square of its items, so more than this are fitted in parts."""
MOST_HELD_OUT = 1500
"""In one block. Up to two blocks, each a quarter of the items, calibrate the model."""
USUAL_POWERS = (0.7, 0.3)
"""Of the kernel's and the regression's probabilities, until held-out items say otherwise."""
REGRESSION_C = 0.002
RULES_LOG_ODDS = -2.0
"""That rules predict the labels better than the rest, before any held-out item is seen."""
LEAST_RULES_SHARE = 0.01
MOST_FOR_RULES = 1000
"""Rules win only where a few features decide, and this many items are enough to find those."""
SURROUNDINGS = 25
"""The characters on each side of a lone head that make its phrase."""
CONTEXT_BLOCKS = ("head in context", "dependent in context", "phrase in context")


class BestModel(ExampleClassifier):
    """It goes without the encoder, the word vectors or the parser where these cannot be had."""

    def __init__(
        self, language: str = "", dictionary: Dictionary | None = None, seed: int = 0
    ) -> None:
        self.language = language
        self.dictionary = dictionary
        self.seed = seed

    def fit(self, examples: Sequence[Example], labels: Sequence[str]) -> Self:
        if not len(examples):
            raise InputError("there are no labelled items to train on")
        groups = _groups(examples)
        order = shuffled(groups, self.seed)
        examples, groups = [examples[at] for at in order], [groups[at] for at in order]
        self.classes_, self.gold_ = np.unique(np.asarray(labels, str)[order], return_inverse=True)
        self.quotations_ = list(map(quotation_of, examples))
        self._choose_sources(examples)
        inputs = self._inputs(examples)
        targets = np.eye(len(self.classes_))[self.gold_]
        self.space_ = with_fitted_shares(Space.of(*inputs), *inputs, targets)
        self.points_ = self.space_.points(*inputs)
        del inputs

        first, *rest = np.array_split(np.arange(len(order)), -(-len(order) // LARGEST_FIT))
        cuts = _cuts(groups[: len(first)])
        weights, held_out = fit_kernel(self.space_, self.points_[first], targets[first], cuts)
        more = [fit_kernel(self.space_, self.points_[rows], targets[rows])[0] for rows in rest]
        self.weights_ = np.vstack([weights, *more]) / (1 + len(more))
        self.regression_ = self._regression(len(order))
        self._calibrate(examples, cuts, held_out)
        return self

    def _choose_sources(self, examples: Sequence[Example]) -> None:
        """Words with no sentence are left to the language's word vectors, if it has any."""
        self.word_vectors_ = self._dictionary.vectors_title()
        needs_encoder = any(map(_is_marked, examples)) or not self.word_vectors_
        encoder = find_encoder(chosen_encoder()) if needs_encoder else None
        self.encoder_ = encoder.name if encoder else ""
        self.used_ = {
            "Encoder": encoder.title if encoder else "none",
            "Word vectors": self.word_vectors_ or "none",
            "Trees": trees_used(examples, self.language),
        }

    def _regression(self, count: int) -> VectorRegression | None:
        """Fitted on the first `count` training items."""
        if not self.space_.widths:
            return None
        vectors = self.points_.vectors[:count].astype(np.float32)
        return VectorRegression.fit(vectors, self.gold_[:count], len(self.classes_), REGRESSION_C)

    def _rules(self, examples: Sequence[Example]) -> RulesModel:
        """Fitted on these, which are the first training items."""
        examples = examples[:MOST_FOR_RULES]
        labels = self.classes_[self.gold_[: len(examples)]].tolist()
        return RulesModel(**self.get_params()).fit(examples, labels)

    def _by_rules(self, rules: RulesModel, examples: Sequence[Example]) -> Floats:
        """With a column for every label, even one that the rules never met."""
        found = np.zeros((len(examples), len(self.classes_)))
        found[:, np.searchsorted(self.classes_, rules.classes_)] = rules.predict_proba(examples)
        return found

    def _calibrate(
        self, examples: Sequence[Example], cuts: list[int], held_out: list[Floats]
    ) -> None:
        """The kernel weighs all features alike, so it is slow to learn a label that hangs on one
        or two. Rules find those at once, and count by the odds that they predict better.
        """
        self.powers_ = list(USUAL_POWERS) if self.regression_ else [1.0]
        self.rules_: RulesModel | None = None
        self.rules_share_ = 0.0
        if not held_out:
            return
        opinions, by_rules = [], []
        for scores, (start, end) in zip(held_out, pairwise(cuts), strict=True):
            points = self.points_[start:end]
            opinions.append(self._opinions(scores, self._regression(start), points))
            by_rules.append(self._by_rules(self._rules(examples[:start]), examples[start:end]))
        joined, gold = np.concatenate(opinions, axis=1), self.gold_[cuts[0] : cuts[-1]]
        self.powers_ = best_powers(joined, gold, self.powers_)
        lead = log_likelihood(np.vstack(by_rules), gold)
        lead -= log_likelihood(pooled(joined, self.powers_), gold)
        if (share := float(expit(RULES_LOG_ODDS + lead))) >= LEAST_RULES_SHARE:
            self.rules_, self.rules_share_ = self._rules(examples), share

    def _opinions(
        self, scores: Floats, regression: VectorRegression | None, points: Points
    ) -> Floats:
        found = [scores * sharpness(len(self.classes_))]
        if regression:
            found.append(np.log(regression.probabilities(points.vectors).clip(min=1e-12)))
        return np.array(found, np.float64)

    @property
    def _dictionary(self) -> Dictionary:
        return self.dictionary or Dictionary()

    def _inputs(self, examples: Sequence[Example]) -> tuple[Vectors, list[Description]]:
        vectors: Vectors = {}
        if self.encoder_:
            spans = [span for example in examples for span in _spans(example)]
            found = load_encoder(self.encoder_).span_vectors(spans)
            vectors = {name: found[at::3] for at, name in enumerate(CONTEXT_BLOCKS)}
        if self.word_vectors_:
            if not self._dictionary.vectors_title():
                raise InputError(f"this model needs {self.word_vectors_}, which cannot be had")
            for name, words in (
                ("head vector", [example.head for example in examples]),
                ("verb vector", [example.verb or example.head for example in examples]),
                ("dependent vector", [example.modifier for example in examples]),
            ):
                vectors[name] = self._dictionary.vectors([word.lower() for word in words])
                vectors[name][[not word for word in words]] = 0
        vectors |= self._dictionary.usage(examples)
        return vectors, descriptions_of(examples, self.language, self._dictionary)

    def _read(self, examples: Sequence[Example]) -> tuple[Points, Any, Floats]:
        """The examples' points, their kernel with the training items, and their probabilities."""
        points = self.space_.points(*self._inputs(examples))
        nearness = kernel(self.space_.similarities(points, self.points_))
        opinions = self._opinions(nearness @ self.weights_, self.regression_, points)
        probabilities = pooled(opinions, self.powers_)
        if self.rules_:
            by_rules = self._by_rules(self.rules_, examples)
            probabilities += self.rules_share_ * (by_rules - probabilities)
        return points, nearness, probabilities

    def predict_proba(self, examples: Sequence[Example]) -> Floats:
        found = (self._read(examples[rows])[2] for rows in batches(len(examples)))
        return np.vstack([np.empty((0, len(self.classes_))), *found])

    def explain(self, examples: Sequence[Example]) -> list[Evidence]:
        labels = self.classes_.tolist()
        signs = Signs(self.space_.feature_names, self.points_.features, self.gold_, labels)
        explained = []
        for rows in batches(len(examples)):
            points, nearness, probabilities = self._read(examples[rows])
            columns = np.split(points.features.indices, points.features.indptr[1:-1])
            for own, row, chosen in zip(
                columns, nearness, probabilities.argmax(axis=1), strict=True
            ):
                near = np.argsort(-row)[:NEAREST]
                quotations = [self.quotations_[at] for at in near] if self.quotes_items else []
                similar = nearest_evidence([labels[at] for at in self.gold_[near]], quotations)
                explained.append(signs.of(own, chosen) + similar)
        if self.rules_ and self.rules_share_ > 0.5:
            return [a + b for a, b in zip(self.rules_.explain(examples), explained, strict=True)]
        return explained

    def used(self) -> dict[str, str]:
        return self.used_

    def get_state(self) -> dict[str, Any]:
        features = self.points_.features
        return {
            "classes": self.classes_,
            "gold": self.gold_,
            "quotations": self.quotations_,
            "encoder": self.encoder_,
            "word vectors": self.word_vectors_,
            "used": self.used_,
            "vectors": self.points_.vectors,
            "feature values": features.data,
            "feature columns": features.indices,
            "feature ends": features.indptr,
            "weights": self.weights_,
            "powers": self.powers_,
            "share of rules": self.rules_share_,
            **nested("rules", self.rules_.get_state() if self.rules_ else {}),
            **nested("space", {f.name: getattr(self.space_, f.name) for f in fields(Space)}),
            **nested("regression", vars(self.regression_) if self.regression_ else {}),
        }

    def set_state(self, state: dict[str, Any]) -> Self:
        self.classes_, self.gold_ = state["classes"], state["gold"]
        self.quotations_, self.used_ = state["quotations"], state["used"]
        self.encoder_, self.word_vectors_ = state["encoder"], state["word vectors"]
        self.weights_, self.powers_ = state["weights"], state["powers"]
        self.space_ = Space(**part("space", state))
        stored = state["feature values"], state["feature columns"], state["feature ends"]
        features = csr_array(stored, shape=(len(self.gold_), len(self.space_.feature_names)))
        self.points_ = Points(state["vectors"], features)
        regression = part("regression", state)
        self.regression_ = VectorRegression(**regression) if regression else None
        rules = part("rules", state)
        self.rules_ = RulesModel(**self.get_params()).set_state(rules) if rules else None
        self.rules_share_ = state["share of rules"] if rules else 0.0
        return self


def _is_marked(example: Example) -> bool:
    return example.sentence is not None and example.start < example.end


def _spans(example: Example) -> tuple[Span, Span, Span]:
    """One for each of `CONTEXT_BLOCKS`. An example with no sentence is read as its lemmas."""
    if example.sentence is None or not _is_marked(example):
        text = example.lemmas
        head = len(text) - len(example.head)
        return (text, head, len(text)), (text, 0, head), (text, 0, len(text))
    text, (start, end) = example.sentence.text, example.extent
    if not example.modifier:
        start, end = start - SURROUNDINGS, end + SURROUNDINGS
    return (text, *head_span(example)), (text, *example.modifier_span), (text, start, end)


def _groups(examples: Sequence[Example]) -> list[str]:
    """Items of one group resemble each other, so they must not be held out apart."""
    sizes = Counter(example.document for example in examples if example.document)
    by_document = not are_few(sizes.values(), len(examples))
    return [
        (each.document if by_document else "")
        or (each.sentence.text if each.sentence else each.lemmas)
        for each in examples
    ]


def _cuts(groups: Sequence[str]) -> list[int]:
    """Where the held-out blocks start, each between two groups, and where the last one ends."""
    count = len(groups)
    starts: Ints = np.flatnonzero([a != b for a, b in pairwise(groups)]) + 1
    wanted = [count - MOST_HELD_OUT] if count > 4 * MOST_HELD_OUT else [count / 2, count * 3 / 4]
    nearest = {int(starts[np.abs(starts - at).argmin()]) for at in wanted if len(starts)}
    return [*sorted(nearest), count]
