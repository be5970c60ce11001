"""What `best` went by, in plain words. Each function gives one list of evidence per phrase."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from nomint.arrays import Floats, Ints
from nomint.classifier import Evidence
from nomint.compounds.table import CountTable
from nomint.denotation.arguments import ROLES, role_probabilities
from nomint.denotation.best_features import NOUN_KEY, Inputs, cue_names, filled_slots, slot_levels
from nomint.denotation.cues import look_up
from nomint.denotation.ensemble import Ensemble
from nomint.denotation.phrase import Phrase

STRONGEST_CUES = 3


def argument_evidence(
    phrases: Sequence[Phrase], slots: Floats, table: CountTable
) -> Iterator[Evidence]:
    pairs = [(p.verb, complement.lemma) for p in phrases for complement in p.complements]
    counts = table.counts([verb for verb, _ in pairs], [noun for _, noun in pairs]).astype(int)
    rows = zip(role_probabilities(phrases, slots), counts.tolist(), strict=True)
    for phrase in phrases:
        evidence = []
        for complement in phrase.complements:
            roles, (as_subject, as_object) = next(rows)
            role, verb = ROLES[roles.argmax()], phrase.verb or "the verb"
            found = "neither subject nor object" if role == "neither" else f"the {role}"
            found += f" of {verb} ({roles.max():.0%})"
            if complement.preposition == "de" and (as_subject or as_object):
                found += f"; counted with that verb as subject {as_subject}, as object {as_object}"
            evidence.append((f"“{complement.text}”", found))
        yield evidence


def lemma_evidence(
    phrases: Sequence[Phrase], inputs: Inputs, ensemble: Ensemble, labels: NDArray[np.str_]
) -> Iterator[Evidence]:
    by_lemma, names = ensemble.shares[0], labels.tolist()
    counts = by_lemma.counts[look_up(by_lemma.keys, inputs.keys[:, NOUN_KEY])].astype(int)
    for phrase, row in zip(phrases, counts.tolist(), strict=True):
        seen = sorted(zip(row, names, strict=True), reverse=True)
        found = ", ".join(f"{count:,} {label}" for count, label in seen if count)
        yield [(f"“{phrase.lemma}” in training", found or "never seen")]


def cue_evidence(
    phrases: Sequence[Phrase],
    slots: Floats,
    inputs: Inputs,
    ensemble: Ensemble,
    labels: NDArray[np.str_],
    chosen: Ints,
) -> Iterator[Evidence]:
    """The cues that weigh most for the chosen label in the regression."""
    weights = np.vstack([ensemble.weights.by_column[: len(ensemble.known)], np.zeros(len(labels))])
    columns = look_up(ensemble.known, np.concatenate(inputs.cues))
    rows = np.split(columns, np.cumsum([len(cues) for cues in inputs.cues[:-1]], dtype=np.intp))
    levels = slot_levels(filled_slots(phrases, slots))
    for phrase, row, level, label in zip(phrases, rows, levels, chosen, strict=True):
        names, pull = cue_names(phrase, *level), weights[row, label]
        ranked = (names[at] for at in np.argsort(-pull) if pull[at] > 0)
        strongest = islice(filter(_says_something, ranked), STRONGEST_CUES)
        yield [(f"Points to {labels[label]}", cue) for cue in strongest if phrase.specifier]


def _says_something(cue: str) -> bool:
    """A bare absence, such as “conjunct: none”, is true of most nouns and acts as an intercept."""
    return " + " in cue or not cue.endswith(": none")
