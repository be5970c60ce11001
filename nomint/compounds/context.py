"""Cues to a compound's reading in the words around it. They need no parser."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from nomint.arrays import Floats
from nomint.classifier import Evidence
from nomint.compounds.classes import noun_kinds
from nomint.compounds.knowledge import AGENT_NOUN, CHANGE_VERB, Knowledge, times
from nomint.compounds.morphology import AGENT_SUFFIXES, CONVERSION, suffix_of
from nomint.compounds.smoothers import SMOOTHER_TITLES
from nomint.compounds.tuples import BY, OBJ, OF, POSS, SUBJ
from nomint.examples import Example

# What grammar says of each cue before any training, in log-odds: a verb has one subject and one
# object, so a place that is filled outside the compound is not the modifier's.
CUES: dict[str, dict[str, float]] = {
    "an of-phrase follows": {SUBJ: 1.0, OBJ: -1.0},
    "the of-phrase names a likely object": {SUBJ: 1.5, OBJ: -1.5},
    "the of-phrase names a likely subject": {SUBJ: -1.5, OBJ: 1.5},
    "a by-phrase follows": {SUBJ: -2.0, OBJ: 1.0},
    "a possessor comes before": {SUBJ: -1.0, OBJ: 0.5},
    "a clause follows": {SUBJ: 0.5, OBJ: -0.5},
    "another preposition follows": {},
    "the head is plural": {},
    "“a” comes before": {},
    "“the” comes before": {},
    "a preposition comes before": {},
    "it is capitalized as a name": {},
    "the modifier occurs again nearby": {},
}
PREPOSITIONS = {"of", "in", "on", "for", "to", "with", "at", "from", "about", "against", "by"}
POSSESSORS = {"'s", "’s", "my", "your", "his", "her", "its", "our", "their", "whose"}
LINKING_WORDS = {
    *PREPOSITIONS,
    "and",
    "or",
    "that",
    "which",
    "is",
    "are",
    "was",
    "were",
    "has",
    "as",
}
PIECE = re.compile(r"['’]s\b|\w+|[^\w\s]")
REACH = 80
DOERS = ("noun.person", "noun.group", "noun.animal")
DETERMINERS = frozenset({"a", "an", "the", "his", "her", "its", "their", "this", "these", "it"})
BRINGING_ABOUT = re.compile(
    r"\b(announc|approv|impos|propos|plan|vot|order|introduc|implement|enact|grant|authori[sz]|"
    r"agree|demand|push|decid|offer|recommend|request|pass|reject|oppos)\w*(\s+\S+){0,3}\s*$"
)
PARAPHRASES = {OF: "{head} of {noun}", BY: "{head} by {noun}", POSS: "{noun}’s {head}"}


def context_cues(examples: Sequence[Example], knowledge: Knowledge) -> Floats:
    """One column per cue. An example with no marked span has none."""
    cues = np.zeros((len(examples), len(CUES)))
    for row, example in zip(cues, examples, strict=True):
        if example.sentence and example.start < example.end:
            found = _cues(example, example.sentence.text, knowledge)
            row[:] = [found[name] for name in CUES]
    return cues


def _cues(example: Example, text: str, knowledge: Knowledge) -> dict[str, bool]:
    modifier, head, verb = knowledge.words_of(example)
    before = ["", *PIECE.findall(text[max(example.start - REACH, 0) : example.start].lower())][-1]
    after, *phrase = [*PIECE.findall(text[example.end : example.end + REACH].lower()), "."]
    written = example.text.split() or [""]
    # In `project manager of the firm` the head is the subject, and the phrase fills no place.
    has_places = suffix_of(head, verb) not in AGENT_SUFFIXES
    has_of = has_places and after == "of"
    rival = _rival_score(phrase, verb, knowledge) if has_of else 0.0
    elsewhere = f"{example.previous} {text[: example.start]} {text[example.end :]} {example.next}"
    return {
        "an of-phrase follows": has_of and not any(map(str.isdigit, phrase[:2])),
        "the of-phrase names a likely object": rival > 0,
        "the of-phrase names a likely subject": rival < 0,
        "a by-phrase follows": has_places and after == "by",
        "a possessor comes before": has_places and before in POSSESSORS,
        "a clause follows": has_places and after in ("that", "to"),
        "another preposition follows": after in PREPOSITIONS - {"of", "by", "to"},
        "the head is plural": knowledge.lexicon.is_plural(written[-1]),
        "“a” comes before": before in ("a", "an"),
        "“the” comes before": before == "the",
        "a preposition comes before": before in PREPOSITIONS,
        "it is capitalized as a name": written[-1].istitle(),
        "the modifier occurs again nearby": f" {modifier}" in elsewhere.lower(),
    }


def _rival_score(phrase: list[str], verb: str, knowledge: Knowledge) -> float:
    """The RA score of the phrase's last noun, or 0 where it has none."""
    words = takewhile(lambda word: word.isalpha() and word not in LINKING_WORDS, phrase[:4])
    lemmas = [knowledge.lexicon.lemma(word) for word in words]
    table = knowledge.table
    seen = table.noun_totals[OBJ][table.noun_ids(lemmas)]
    nouns = [lemma for lemma, count in zip(lemmas, seen, strict=True) if count >= 5]
    return float(knowledge.smoother("confusion").scores([verb], nouns[-1:])[0]) if nouns else 0.0


def cue_features(examples: Sequence[Example], scores: Floats, knowledge: Knowledge) -> Floats:
    """The word model's scores, and each cue alone and multiplied by what is known of the words.

    A cue's meaning depends on the words. An of-phrase makes `student` the subject in `student
    evaluation of teachers`, but does nothing for `summer` in `summer evaluation of teachers`.
    """
    found = [_of_example(example, knowledge) for example in examples]
    of_words, of_sentence = (np.array(part, float) for part in zip(*found, strict=True))
    of_words = np.hstack([scores, of_words])
    cues = context_cues(examples, knowledge)
    # These are the cues that tell whether a place of the verb is filled outside the compound.
    places = np.hstack([cues[:, :5], of_sentence[:, :4]])
    products = (places[:, :, None] * of_words[:, None, :]).reshape(len(examples), -1)
    return np.hstack([of_words, cues, of_sentence, products])


def _of_example(example: Example, knowledge: Knowledge) -> tuple[list[float], list[bool]]:
    modifier, head, verb = knowledge.words_of(example)
    kinds, kind_of_head = noun_kinds(modifier), knowledge.kind_of_head(example)
    is_doer = sum(kinds.get(kind, 0) for kind in DOERS)
    of_words = [
        knowledge.valency(verb)[1],
        is_doer,
        kinds.get("noun.artifact", 0),
        kind_of_head == CHANGE_VERB,
        kind_of_head == AGENT_NOUN,
        suffix_of(head, verb) == CONVERSION,
    ]
    text = example.sentence_text
    before = text[max(example.start - REACH, 0) : example.start].lower()
    after = [*PIECE.findall(text[example.end : example.end + REACH].lower()), "."][0]
    modifier_end = example.modifier_span[1]
    between = text[modifier_end : example.end].split()
    is_hyphenated = text[modifier_end : modifier_end + 1].strip() != ""
    runs_on = knowledge.lexicon.is_common_noun(after) and len(after) > 3
    # With no article and no phrase after it, an action needs its object in the compound.
    last = ["", *PIECE.findall(before)][-1]
    is_bare = last not in DETERMINERS | POSSESSORS and not example.text.endswith("s")
    is_action = suffix_of(head, verb) in ("ion", "ing", "ment", "al")
    of_sentence = [
        is_bare and is_action and after not in (*PREPOSITIONS, "that"),
        bool(BRINGING_ABOUT.search(before)),
        len(between) > 1,
        after in ("of", "by") and bool(re.match(r" \w+ (the|a|an) ", text[example.end :])),
        is_hyphenated,
        is_hyphenated and head.endswith("ing") and runs_on,
        runs_on,
        after in DETERMINERS,
        not before.strip(),
        example.text[:1].isupper() and bool(before.strip()),
        any(word in ("and", "or") for word in between),
    ]
    return of_words, of_sentence


def evidence_for(examples: Sequence[Example], cues: Floats, knowledge: Knowledge) -> list[Evidence]:
    """The smoothers' evidence, how often each paraphrase occurs, and the cues that are present."""
    explained = knowledge.evidence(examples, list(SMOOTHER_TITLES))
    words = list(map(knowledge.words_of, examples))
    heads, nouns = [each.head for each in words], [each.modifier for each in words]
    counts = knowledge.table.counts(heads, nouns, list(PARAPHRASES))
    for evidence, head, noun, row, present in zip(
        explained, heads, nouns, counts, cues, strict=True
    ):
        for pattern, count in zip(PARAPHRASES.values(), row, strict=True):
            evidence.append((f"“{pattern.format(head=head, noun=noun)}”", times(count)))
        if found := [cue for cue, is_there in zip(CUES, present, strict=True) if is_there]:
            evidence.append(("Context", "; ".join(found)))
    return explained
