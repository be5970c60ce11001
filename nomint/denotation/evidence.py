"""What `best` went by, in plain words. Each function gives one list of evidence per phrase."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from nomint.arrays import Floats, Ints
from nomint.classifier import Evidence
from nomint.compounds.table import CountTable
from nomint.denotation.arguments import ROLES, role_probabilities
from nomint.denotation.best_features import NOUN_KEY, TEMPLATES, Inputs, cue_templates
from nomint.denotation.cues import look_up
from nomint.denotation.ensemble import Ensemble
from nomint.denotation.paper_features import TIME_PREPOSITIONS
from nomint.denotation.phrase import NounPhrase

STRONGEST_SIGNS = 3
FAINT = 0.02
"""A sign that adds less to the label's log-odds is not shown."""

ROLE_FACTS = (
    *("function", "preposition", "two words before"),
    *("governor", "governor's class", "governor's kind"),
)
CLAUSE_FACTS = ("main verb", "main verb's kind")
FORM_FACTS = ("specifier", "number", "form", "word before")
OWN_FACTS = (
    *("complement", "complements", "bare", "its word", "its kind", "its specifier"),
    *("adjective's kind", "arg0", "arg1", "has arg1"),
)
SIGN_SHARES = np.array(
    [
        [sum(fact in facts for fact in template) / len(template) for template in TEMPLATES]
        for facts in (FORM_FACTS, ROLE_FACTS, CLAUSE_FACTS, OWN_FACTS)
    ]
)
"""For each of a phrase's four signs, its share in the weight of a cue of each template."""
SPECIFIER_NAMES = {
    "definite": "the definite article",
    "indefinite": "the indefinite article",
    "possessive": "a possessive",
    "demonstrative": "a demonstrative",
    "numeral": "a numeral",
    "quantifier": "a quantifier",
    "none": "no determiner",
}


def argument_evidence(
    phrases: Sequence[NounPhrase], slots: Floats, table: CountTable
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
    phrases: Sequence[NounPhrase], inputs: Inputs, ensemble: Ensemble, labels: NDArray[np.str_]
) -> Iterator[Evidence]:
    by_lemma, names = ensemble.shares[0], labels.tolist()
    counts = by_lemma.counts[look_up(by_lemma.keys, inputs.keys[:, NOUN_KEY])].astype(int)
    for phrase, row in zip(phrases, counts.tolist(), strict=True):
        seen = sorted(zip(row, names, strict=True), reverse=True)
        found = ", ".join(f"{count:,} {label}" for count, label in seen if count)
        yield [(f"“{phrase.lemma}” in training", found or "never seen")]


def sign_evidence(
    phrases: Sequence[NounPhrase],
    inputs: Inputs,
    ensemble: Ensemble,
    labels: NDArray[np.str_],
    chosen: Ints,
) -> Iterator[Evidence]:
    """The words whose cues weigh most for the chosen label in the ensemble's regression."""
    weights = np.vstack([ensemble.weights.by_column[: len(ensemble.known)], np.zeros(len(labels))])
    columns = look_up(ensemble.known, np.concatenate(inputs.cues))
    owners = np.repeat(np.arange(len(phrases)), [len(cues) for cues in inputs.cues])
    shared_out = SIGN_SHARES[:, cue_templates(phrases)] * weights[columns, chosen[owners]]
    by_sign = np.column_stack([np.bincount(owners, each) for each in shared_out]).tolist()
    for phrase, row, label in zip(phrases, by_sign, labels[chosen].tolist(), strict=True):
        signs = _signs(phrase)
        pulls: defaultdict[str, float] = defaultdict(float)
        for sign, pull in zip(signs, row, strict=True):
            pulls[sign] += pull
        pulls.pop("", None)
        strongest = sorted(pulls, key=pulls.__getitem__, reverse=True)[:STRONGEST_SIGNS]
        # Most nouns share their determiner and number, so that sign says least.
        strongest.sort(key=lambda sign: sign == signs[0])
        yield [(f"Points to {label}", sign) for sign in strongest if pulls[sign] > FAINT]


def _signs(phrase: NounPhrase) -> tuple[str, str, str, str]:
    """Its form, role, clause and complements, as a linguist would say them."""
    if not phrase.specifier:
        return "", "", "", ""
    role = _role(phrase)
    clause = role
    if phrase.main_verb and phrase.main_verb != phrase.governor:
        clause = f"in the clause of “{phrase.main_verb_form}”"
    form = f"{'plural' if phrase.plural else 'singular'}, with {SPECIFIER_NAMES[phrase.specifier]}"
    nearest = [f"“{c.text}”" for c in phrase.complements if c.category != "possessive"][:2]
    complements = f"modified by {' and '.join(nearest)}" if nearest else ""
    if phrase.position is not None and not phrase.complements:
        complements = "has no complement"
    return form, role, clause, complements


def _role(phrase: NounPhrase) -> str:
    if phrase.position is None:
        return f"after “{' '.join(phrase.before[::-1])}”" if phrase.before else ""
    if phrase.preposition in TIME_PREPOSITIONS or (phrase.preposition and not phrase.governor):
        return f"governed by “{phrase.preposition}”"
    if phrase.preposition:
        return f"complement of “{phrase.governor_form}”, with “{phrase.preposition}”"
    if phrase.function in ("subject", "object", "predicate", "adjunct"):
        return f"{phrase.function} of “{phrase.governor_form}”"
    return ""
