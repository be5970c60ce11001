"""What the models know before training: the lexicon, the count table and its smoothers."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nomint.arrays import Floats
from nomint.classifier import Evidence
from nomint.compounds.classes import verb_kinds
from nomint.compounds.lexicon import load_lexicon
from nomint.compounds.morphology import AGENT_SUFFIXES, possible_singulars, suffix_of
from nomint.compounds.smoothers import (
    SMOOTHER_TITLES,
    JensenShannon,
    Smoother,
    Smoothing,
    make_smoother,
    means_object,
    ra_scores,
)
from nomint.compounds.table import load_table
from nomint.compounds.tuples import OBJ, SOLE, SUBJ
from nomint.examples import Example
from nomint.task import Resources

AGENT_NOUN, CHANGE_VERB, OTHER_HEAD = "agent noun (-er)", "change verb", "other"


class Words(NamedTuple):
    modifier: str
    head: str
    verb: str


class Knowledge:
    """Cheap to make: the tables behind it are loaded once per process."""

    def __init__(
        self, resources: Resources | None = None, smoothing: Smoothing | None = None
    ) -> None:
        resources = resources or Resources()
        self.smoothing = smoothing or Smoothing()
        self.lexicon = load_lexicon(resources.nouns)
        self.table = load_table(resources.counts)

    def words_of(self, example: Example) -> Words:
        """The example's lemmas as the count table has them, whatever form they came in."""
        verb = example.verb.strip().lower() or self.lexicon.verb_in(example.modifier, example.head)
        modifier = self.lexicon.lemma(example.modifier)
        if modifier not in self.table.noun_index:
            # The table may have the word as written, as a singular, or the end of `real estate`.
            written = example.modifier.strip().lower()
            last = self.lexicon.lemma(re.split(r"[-_\s]", written)[-1])
            forms = (written, *possible_singulars(written), last)
            known = (word for word in forms if word in self.table.noun_index)
            modifier = next(known, modifier)
        return Words(modifier, self.lexicon.lemma(example.head), verb)

    def pairs(self, examples: Sequence[Example]) -> tuple[list[str], list[str]]:
        """The verbs and the modifiers."""
        words = list(map(self.words_of, examples))
        return [each.verb for each in words], [each.modifier for each in words]

    def kind_of_head(self, example: Example) -> str:
        """Sources differ on two kinds: `bus driver`, and `price increase` or `cell death`."""
        _, head, verb = self.words_of(example)
        if suffix_of(head, verb) in AGENT_SUFFIXES:
            return AGENT_NOUN
        kinds, (intransitive, _) = verb_kinds(verb), self.valency(verb)
        changes = kinds.get("verb.change", 0) + kinds.get("verb.motion", 0) >= 0.5
        of_things = kinds.get("thing_intransitive", 0)
        is_change = (changes and of_things >= 0.4 and intransitive > 0.12) or (
            of_things > 0 and intransitive > 0.6
        )
        return CHANGE_VERB if is_change else OTHER_HEAD

    def valency(self, verb: str) -> tuple[float, float]:
        """The shares of the verb's uses with a subject alone, and with an object."""
        at = self.table.verb_ids([verb])[0]
        alone, objects = (self.table.verb_totals[relation][at] for relation in (SOLE, OBJ))
        return alone / (alone + objects + 1), objects / (alone + objects + 1)

    def smoother(self, name: str) -> Smoother:
        return make_smoother(name, self.table, self.smoothing)

    def scores(self, examples: Sequence[Example], names: Sequence[str]) -> Floats:
        """One column of RA scores per smoother."""
        verbs, nouns = self.pairs(examples)
        k = self.smoothing.k
        return np.column_stack([self.smoother(name).scores(verbs, nouns, k) for name in names])

    def both_scores(self, verbs: Sequence[str], nouns: Sequence[str]) -> tuple[Floats, Floats]:
        """Every smoother's RA scores: as usual, and from its recreated frequencies alone."""
        counts = self.table.counts(verbs, nouns)
        usual, from_recreated = [], []
        for smoother in map(self.smoother, SMOOTHER_TITLES):
            recreated = smoother.recreate(verbs, nouns)
            usual.append(ra_scores(smoother.fill(counts, recreated, self.smoothing.k)))
            from_recreated.append(ra_scores(recreated))
        return np.column_stack(usual), np.column_stack(from_recreated)

    def evidence(self, examples: Sequence[Example], names: Sequence[str]) -> list[Evidence]:
        """Each example's counts, the scores of the named smoothers, and the nearest verbs."""
        verbs, nouns = self.pairs(examples)
        counts, scores = self.table.counts(verbs, nouns), self.scores(examples, names)
        jensen = JensenShannon(self.table, self.smoothing.vocabulary)
        nearest = {verb: ", ".join(jensen.nearest(verb)) for verb in set(verbs)}
        explained = []
        for verb, noun, (subject, object_), row in zip(verbs, nouns, counts, scores, strict=True):
            found = [("Verb", "none is known for this head")]
            if verb:
                found = [
                    (f"“{noun}” as subject of “{verb}”", times(subject)),
                    (f"“{noun}” as object of “{verb}”", times(object_)),
                ]
            for name, score, is_object in zip(
                names, row, means_object(row, self.smoothing.j), strict=True
            ):
                found.append(
                    (SMOOTHER_TITLES[name], f"RA {score:+.2f}, {OBJ if is_object else SUBJ}")
                )
            if nearest[verb]:
                found.append(("Nearest verbs", nearest[verb]))
            explained.append(found)
        return explained


def times(count: float) -> str:
    return {0: "never", 1: "once"}.get(int(count), f"{int(count):,} times")
