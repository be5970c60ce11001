"""Lapata's equations written out with dicts and loops: the tests' oracle and the speed baseline."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache

Counts = Mapping[tuple[str, str, str], int]
Classes = Mapping[str, Sequence[str]]
Recreate = Callable[[str, str, str], float]
RELATIONS = ("SUBJ", "OBJ")


class Plain:
    def __init__(self, counts: Counts, vocabulary: int = 2000, beta: float = 5) -> None:
        self.beta = beta
        self.contexts: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
        self.of_verb: Counter[str] = Counter()
        self.of_context: Counter[tuple[str, str]] = Counter()
        self.of_relation: Counter[str] = Counter()
        for (verb, relation, noun), count in counts.items():
            self.contexts[verb][relation, noun] = count
            self.of_verb[verb] += count
            self.of_context[relation, noun] += count
            self.of_relation[relation] += count
        by_frequency = sorted(self.of_verb, key=lambda verb: (-self.of_verb[verb], verb))
        self.vocabulary = by_frequency[:vocabulary]

    def count(self, verb: str, relation: str, noun: str) -> int:
        return self.contexts[verb].get((relation, noun), 0)

    def frequencies(self, recreate: Recreate, verb: str, noun: str, k: int = 1) -> list[float]:
        """Figure 1, steps 2 to 4."""
        counts = {relation: self.count(verb, relation, noun) for relation in RELATIONS}
        return [recreate(verb, rel, noun) if n < k else n for rel, n in counts.items()]

    def back_off(self, verb: str, noun: str, k: int = 1) -> list[float]:
        """Equation 9, less its constant."""
        counts = [self.count(verb, relation, noun) for relation in RELATIONS]
        if max(counts) < k:
            counts = [self.of_context[relation, noun] for relation in RELATIONS]
        if not any(counts):
            counts = [self.of_relation[relation] for relation in RELATIONS]
        return list(counts)

    def class_based(self, classes: Classes) -> Recreate:
        """Equation 11."""
        members = defaultdict(list)
        for noun, names in classes.items():
            for name in names:
                members[name].append(noun)

        def recreate(verb: str, relation: str, noun: str) -> float:
            return sum(
                self.count(verb, relation, other) / len(classes[other]) / len(classes[noun])
                for name in classes.get(noun, ())
                for other in members[name]
            )

        return recreate

    def similarity_based(self, similarity: Callable[[str, str], float]) -> Recreate:
        """Equation 18. No pair of verbs is compared twice."""
        remembered = cache(similarity)
        return lambda verb, relation, noun: sum(
            remembered(verb, other) * self.count(other, relation, noun) for other in self.vocabulary
        )

    def confusion(self, verb: str, other: str) -> float:
        """Equation 13."""
        first, second = self.contexts[verb], self.contexts[other]
        return sum(
            first[context] / self.of_context[context] * second[context] / self.of_verb[other]
            for context in first.keys() & second.keys()
        )

    def divergence(self, verb: str, other: str) -> float:
        """Equations 14 to 16. A context that only one verb has adds its probability times log 2."""
        first, second = self.contexts[verb], self.contexts[other]
        total, unshared = 0.0, 2.0
        for context in first.keys() & second.keys():
            p, q = first[context] / self.of_verb[verb], second[context] / self.of_verb[other]
            mean = (p + q) / 2
            total += p * math.log(p / mean) + q * math.log(q / mean)
            unshared -= p + q
        return (total + unshared * math.log(2)) / 2

    def jensen(self, verb: str, other: str) -> float:
        """Equation 17."""
        return 10 ** (-self.beta * self.divergence(verb, other)) if self.of_verb[verb] else 0.0

    def all_five(
        self, pairs: Sequence[tuple[str, str]], taxonomies: Mapping[str, Classes], k: int = 1
    ) -> dict[str, list[list[float]]]:
        recreators = {
            "confusion": self.similarity_based(self.confusion),
            "jensen": self.similarity_based(self.jensen),
            **{name: self.class_based(classes) for name, classes in taxonomies.items()},
        }
        return {"backoff": [self.back_off(verb, noun, k) for verb, noun in pairs]} | {
            name: [self.frequencies(recreate, verb, noun, k) for verb, noun in pairs]
            for name, recreate in recreators.items()
        }
