"""Predict whether a noun's complement is its verb's subject, its object or neither.

“La llegada del tren” has a subject and “la aprobación de la ley” an object. The model learns from
AnCora's argument labels, and asks Lapata's smoothers how the verb treats the complement's noun.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from nomint.arrays import Floats, Ints
from nomint.compounds.counts import count_tuples
from nomint.compounds.smoothers import RA_RANGE, BackOff, Confusion
from nomint.compounds.table import CountTable, load_table
from nomint.corpus.ancora_notes import ARGUMENT, is_ancora
from nomint.denotation.cues import (
    Codes,
    Weights,
    crossed,
    design_matrix,
    encode,
    repeated_cues,
    templates,
)
from nomint.denotation.extraction import REMEMBERED, phrases_of
from nomint.denotation.phrase import Complement, NounPhrase
from nomint.denotation.vectors import vectors_of
from nomint.denotation.vocabulary import (
    arg1_roles,
    aspect_of,
    classes_by_verb,
    suffix_of,
)
from nomint.examples import Example

# Denotation turns on AnCora's arg1, be it subject or object, so the model learns these slots.
ARG0, ARG1, OTHER_ARGUMENT, ADJUNCT, NO_ARGUMENT = SLOTS = range(5)
SLOT_NAMES = {"arg0": ARG0, "arg1": ARG1, "argM": ADJUNCT, "": NO_ARGUMENT}
ROLES = ("subject", "object", "neither")
REGULARIZATION = 0.5
ENOUGH_TO_AVERAGE = 5000
"""With so many complements, the mean of the folds' weights is as good as a fit on them all."""

CUES = templates("""
    noun
    word
    noun + word
    type
    type + noun
    type + verb
    type + class
    type + suffix
    type + word
    type + ending
    type + kind
    type + shape
    type + kind + class
    type + kind + noun
    type + shape + aspect
    type + specifier + noun
    type + rank
    type + distance
    type + others
    type + noun's shape
    type + governor
    type + function
""")


class ArgumentModel:
    """Results have a row for each complement of each phrase in turn.

    Without a file of `counts`, verbs and their arguments are counted in the training sentences.
    """

    def __init__(self, counts: Path | None = None, seed: int = 0) -> None:
        self.counts = counts
        self.seed = seed

    def cross_fit(
        self, examples: Sequence[Example], phrases: Sequence[NounPhrase], folds: Ints
    ) -> Floats:
        """Fit, and return slot probabilities that come from each example's other folds."""
        sentences = {e.sentence.text: e.sentence for e in examples if e.sentence}
        self._use_tuples(Counter() if self.counts else count_tuples(sentences.values(), "es"))
        cues = _cue_rows(phrases)
        self.known_ = repeated_cues(cues)
        matrix, slots = self._matrix(phrases), gold_slots(examples, phrases)
        fold = folds[owners(phrases)]
        probabilities, learnt = np.zeros((len(slots), len(SLOTS))), []
        for each in np.unique(folds):
            learnt.append(self._learn(matrix, slots, (slots >= 0) & (fold != each)))
            probabilities[fold == each] = learnt[-1].probabilities(matrix[fold == each])
        if len(slots) >= ENOUGH_TO_AVERAGE:
            self.weights_ = Weights.mean(learnt)
        else:
            self.weights_ = self._learn(matrix, slots, slots >= 0)
        return probabilities

    def slot_probabilities(self, phrases: Sequence[NounPhrase]) -> Floats:
        return self.weights_.probabilities(self._matrix(phrases))

    def roles(self, examples: Sequence[Example]) -> list[dict[str, str]]:
        """For each example, the likeliest of `ROLES` by the words of each complement."""
        phrases = phrases_of(examples)
        chosen = iter(role_probabilities(phrases, self.slot_probabilities(phrases)).argmax(axis=1))
        return [{c.text: ROLES[next(chosen)] for c in phrase.complements} for phrase in phrases]

    def _learn(self, matrix: csr_array, slots: Ints, rows: Any) -> Weights:
        return Weights.fit(matrix[rows], slots[rows], len(SLOTS), REGULARIZATION, self.seed)

    def _matrix(self, phrases: Sequence[NounPhrase]) -> csr_array:
        pairs = [(phrase, complement) for phrase in phrases for complement in phrase.complements]
        numbers = [
            1.5 * vectors_of((complement.lemma for _, complement in pairs), 40),
            vectors_of((phrase.lemma for phrase, _ in pairs), 20),
            self._count_evidence(pairs),
        ]
        return design_matrix(self.known_, _cue_rows(phrases), np.hstack(numbers))

    def _count_evidence(self, pairs: Sequence[tuple[NounPhrase, Complement]]) -> Floats:
        """Counts and RA scores, for “de”: any other preposition rules out a direct object."""
        rows = [at for at, (_, complement) in enumerate(pairs) if complement.preposition == "de"]
        verbs, nouns = [pairs[at][0].verb for at in rows], [pairs[at][1].lemma for at in rows]
        evidence = np.zeros((len(pairs), 4))
        if rows and self.table_.verbs:
            evidence[rows, :2] = np.log1p(self.table_.counts(verbs, nouns))
            for column, smoother in enumerate((BackOff, Confusion), start=2):
                scores = smoother(self.table_).scores(verbs, nouns)
                evidence[rows, column] = scores.clip(-RA_RANGE, RA_RANGE) / RA_RANGE
        return evidence

    def _use_tuples(self, tuples: Counter[tuple[str, str, str]]) -> None:
        self.tuples_ = tuples
        self.table_ = load_table(self.counts) if self.counts else CountTable.from_counts(tuples)

    def get_state(self) -> dict[str, Any]:
        tuples = sorted([*key, count] for key, count in self.tuples_.items())
        return {"known": self.known_, "tuples": tuples, **vars(self.weights_)}

    def set_state(self, state: dict[str, Any]) -> Self:
        self.known_ = state["known"]
        self.weights_ = Weights(state["by_column"], state["intercepts"])
        self._use_tuples(Counter({(v, r, n): count for v, r, n, count in state["tuples"]}))
        return self


def owners(phrases: Sequence[NounPhrase]) -> Ints:
    """The position of the phrase that each complement belongs to."""
    return np.repeat(np.arange(len(phrases)), [len(phrase.complements) for phrase in phrases])


def gold_slots(examples: Sequence[Example], phrases: Sequence[NounPhrase]) -> Ints:
    """The treebank's slot for each complement, or -1 in other text. For training and scoring."""
    return np.array(
        [
            SLOT_NAMES.get(example.sentence.tokens[c.position].note(ARGUMENT), OTHER_ARGUMENT)
            if example.sentence and example.sentence.is_parsed and is_ancora(example.sentence)
            else -1
            for example, phrase in zip(examples, phrases, strict=True)
            for c in phrase.complements
        ],
        np.intp,
    )


def role_probabilities(phrases: Sequence[NounPhrase], slots: Floats) -> Floats:
    """A column for each of `ROLES`. What arg1 is depends on the verb: llegar's is its subject."""
    arg1 = np.array([ROLES.index(arg1_roles().get(p.verb, "object")) for p in phrases], np.intp)
    roles = np.zeros((len(slots), len(ROLES)))
    roles[:, 0], roles[:, 2] = slots[:, ARG0], slots[:, OTHER_ARGUMENT:].sum(axis=1)
    roles[np.arange(len(slots)), arg1[owners(phrases)]] += slots[:, ARG1]
    return roles


def _cue_rows(phrases: Sequence[NounPhrase]) -> list[Codes]:
    return [row for phrase in phrases for row in _cues(phrase)]


@lru_cache(REMEMBERED)
def _cues(phrase: NounPhrase) -> list[Codes]:
    return [encode(crossed(_facts(phrase, each), CUES)) for each in phrase.complements]


def _facts(phrase: NounPhrase, complement: Complement) -> dict[str, str]:
    verb_class = classes_by_verb().get(phrase.verb, "")
    others = [other for other in phrase.complements if other is not complement]
    rivals = {o.type for o in others if o.category in ("possessive", "prepositional phrase")}
    earlier = [other.category for other in others if other.position < complement.position]
    return {
        "noun": phrase.lemma,
        "verb": phrase.verb,
        "class": verb_class,
        "aspect": aspect_of(verb_class),
        "suffix": suffix_of(phrase.lemma),
        "noun's shape": f"{phrase.specifier} {phrase.plural}",
        "governor": phrase.governor,
        "function": phrase.function,
        "type": complement.type,
        "word": complement.lemma,
        "ending": complement.lemma[-3:],
        "kind": complement.kind,
        "specifier": complement.specifier,
        "shape": f"{complement.kind} {complement.specifier} {complement.plural}",
        "rank": str(earlier.count(complement.category)),
        "distance": str(min(complement.distance, 4)),
        "others": ", ".join(sorted(rivals)),
    }
