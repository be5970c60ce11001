"""What `best` knows of a compound out of context, in blocks of related numbers."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from nomint.arrays import Floats, Ints
from nomint.compounds.classes import noun_kinds, verb_kinds
from nomint.compounds.knowledge import Knowledge, Words
from nomint.compounds.morphology import AGENT_SUFFIXES, suffix_of
from nomint.compounds.profiles import profiles_in, profiles_of, unit_rows
from nomint.compounds.smoothers import RA_RANGE
from nomint.compounds.table import CountTable
from nomint.compounds.tuples import (
    COMPOUND,
    NOUN_RELATIONS,
    OBJ,
    OF,
    RELATIONS,
    SUBJ,
    VERB_RELATIONS,
)
from nomint.compounds.vectors import Encoder

Blocks = dict[str, NDArray[np.floating]]
Kinds = dict[str, list[dict[str, float]]]

# A word's own counts are mixed with this many of the average word's.
PRIOR_COUNT = 5


def score_blocks(words: Sequence[Words], knowledge: Knowledge) -> Blocks:
    modifiers, _, verbs = map(list, zip(*words, strict=True))
    scores, recreated = knowledge.both_scores(verbs, modifiers)
    return {
        "scores": scores.clip(-RA_RANGE, RA_RANGE),
        "recreated scores": recreated.clip(-RA_RANGE, RA_RANGE),
    }


def count_blocks(words: Sequence[Words], table: CountTable) -> Blocks:
    modifiers, heads, verbs = map(list, zip(*words, strict=True))
    paraphrases = (
        table.counts(verbs, modifiers, VERB_RELATIONS),
        table.counts(heads, modifiers, NOUN_RELATIONS),
    )
    return {
        "paraphrase counts": np.log1p(np.hstack(paraphrases)),
        "modifier roles": _roles(table.noun_totals, table.noun_ids(modifiers), RELATIONS),
        "transitivity": _roles(table.verb_totals, table.verb_ids(verbs), VERB_RELATIONS),
        "head roles": np.hstack(
            [
                _roles(table.verb_totals, table.verb_ids(heads), NOUN_RELATIONS),
                _roles(table.noun_totals, table.noun_ids(heads), RELATIONS),
            ]
        ),
    }


def profile_blocks(words: Sequence[Words], table: CountTable) -> Blocks:
    """Compare the modifier with the nouns that usually fill each slot of the verb and the head."""
    modifiers, heads, verbs = map(list, zip(*words, strict=True))
    modifier = profiles_of(modifiers)
    fillers = {
        relation: _usual_filler(table, relation, verbs if relation in VERB_RELATIONS else heads)
        for relation in RELATIONS
    }
    fits = np.column_stack([(filler * modifier).sum(axis=1) for filler in fillers.values()])
    return {
        "modifier profile": modifier,
        "head profile": profiles_of(heads),
        "verb's fillers": np.hstack([fillers[SUBJ], fillers[OBJ]]),
        "head's fillers": np.hstack([fillers[OF], fillers[COMPOUND]]),
        "fit": fits - fits[:, [RELATIONS.index(OBJ)]],
    }


def vector_blocks(words: Sequence[Words], encoder: Encoder) -> Blocks:
    return {
        "modifier vector": encoder.vectors([each.modifier for each in words]),
        "head vector": encoder.vectors([each.head for each in words]),
        "verb vector": encoder.vectors([f"to {each.verb or each.head}" for each in words]),
        "compound vector": encoder.vectors([f"{each.modifier} {each.head}" for each in words]),
    }


def kind_blocks(words: Sequence[Words]) -> Kinds:
    suffixes = [suffix_of(each.head, each.verb) if each.verb else "no verb" for each in words]
    return {
        "modifier class": [noun_kinds(each.modifier) for each in words],
        "head class": [noun_kinds(each.head) for each in words],
        "verb class": [verb_kinds(each.verb) for each in words],
        "suffix": [{suffix: 1.0, "agent": float(suffix in AGENT_SUFFIXES)} for suffix in suffixes],
    }


def _roles(totals: Mapping[str, Floats], ids: Ints, relations: Sequence[str]) -> Floats:
    """How much more than the average word each word takes each relation, and how common it is."""
    counts = np.column_stack([totals[relation][ids] for relation in relations])
    usual = np.array([totals[relation].sum() + 1 for relation in relations])
    usual /= usual.sum()
    seen = counts.sum(axis=1, keepdims=True)
    shares = (counts + PRIOR_COUNT * usual) / (seen + PRIOR_COUNT)
    return np.hstack([np.log(shares / usual + 0.05), np.log1p(seen) / 3])


def _usual_filler(table: CountTable, relation: str, governors: list[str]) -> NDArray[np.float32]:
    distinct, rows = np.unique(table.verb_ids(governors), return_inverse=True)
    weights = table.matrices[relation][distinct].sqrt().astype(np.float32)
    average = _average_filler(table, relation)
    return unit_rows(weights @ profiles_in(table) + PRIOR_COUNT * average)[rows]


@lru_cache(maxsize=2 * len(RELATIONS))
def _average_filler(table: CountTable, relation: str) -> NDArray[np.float32]:
    totals = table.noun_totals[relation].astype(np.float32)
    average: NDArray[np.float32] = totals @ profiles_in(table) / (totals.sum() + 1)
    return average
