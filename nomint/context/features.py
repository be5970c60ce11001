"""What a linguist would note about a target, under names that read well in a rule.

Only the words, their sentence and its tree are read: never an item's id, document or metadata.
"""

import re
from collections.abc import Hashable, Sequence

from nomint.context.dictionary import Dictionary
from nomint.context.trees import with_trees
from nomint.context.windows import UNIT
from nomint.corpus.model import Sentence
from nomint.corpus.parser import has_parser
from nomint.examples import Example
from nomint.remembering import remembered
from nomint.schemes.matching import prepositions_of

Features = dict[str, str | bool]
Description = dict[str, Features]
"""An example's features, in groups of one kind. A feature that is false or empty is left out."""

REMEMBERED = 50_000
NEARBY = 100
"""The characters on each side of a word in which its neighbours are looked for."""
FEW_WORDS = 3
MORPHOLOGY = {
    "Number": "number",
    "Case": "case",
    "Definite": "definiteness",
    "PronType": "kind of pronoun",
    "Person": "person",
    "VerbForm": "verb form",
    "Voice": "voice",
    "Tense": "tense",
}

_remembered: dict[Hashable, Description] = {}


def descriptions_of(
    examples: Sequence[Example], language: str, dictionary: Dictionary
) -> list[Description]:
    """They are remembered by content, because every fit of a run asks for them again."""

    def describe(new: list[Example]) -> list[Description]:
        return [_describe(example, dictionary) for example in with_trees(new, language)]

    source = language, type(dictionary), bool(language) and has_parser(language)
    return remembered(examples, describe, _remembered, REMEMBERED, source)


def head_span(example: Example) -> tuple[int, int]:
    """In a compound that is marked as one span, the head is the last word."""
    start, end = example.start, example.end
    if example.sentence and example.modifier and not example.has_separate_modifier:
        units = UNIT.finditer(example.sentence.text, start, end)
        start = max((unit.start() for unit in units if unit["word"]), default=start)
    return start, end


def _describe(example: Example, dictionary: Dictionary) -> Description:
    head, verb = dictionary.lemma(example.head), example.verb.strip().lower()
    dependent = dictionary.lemma(example.modifier) if example.modifier else ""
    found: Description = {
        "head": {"head": head, "verb": verb},
        "dependent": {"dependent": dependent},
        "head classes": _classes("head", dictionary.noun_classes(head))
        | _classes("verb", dictionary.verb_classes(verb)),
        "dependent classes": _classes("dependent", dictionary.noun_classes(dependent)),
        "forms": _form("head", example.head) | _form("dependent", example.modifier),
        "construction": {},
        "head with construction": {},
        "surroundings": {},
    }
    if example.sentence and example.start < example.end:
        _add_text(found, example, example.sentence.text)
        if example.sentence.is_parsed:
            _add_tree(found, example, example.sentence, dictionary)
    return {
        group: {name: value for name, value in features.items() if value}
        for group, features in found.items()
    }


def _classes(role: str, classes: Sequence[str]) -> Features:
    return {f"{role} has the class {name}": True for name in classes}


def _form(role: str, word: str) -> Features:
    return {
        f"{role}’s ending": f"-{word[-2:].lower()}" if len(word) > 3 else "",
        f"{role}’s longer ending": f"-{word[-4:].lower()}" if len(word) > 5 else "",
        f"{role} has a capital": word[:1].isupper(),
        f"{role} has a digit": any(map(str.isdigit, word)),
    }


def _add_text(found: Description, example: Example, text: str) -> None:
    """What can be seen without a tree."""
    head, dependent = head_span(example), example.modifier_span
    for role, (start, end) in (("head", head), ("dependent", dependent)):
        if start < end:
            before = _units(text[max(0, start - NEARBY) : start])[::-1]
            after = _units(text[end : end + NEARBY])
            found["forms"] |= {
                f"{role} as written": text[start:end].lower(),
                f"{role} has a capital": text[start].isupper() and bool(before),
            }
            found["surroundings"] |= {
                f"word before the {role}": before[0] if before else "the start",
                f"second word before the {role}": "".join(before[1:2]),
                f"word after the {role}": after[0] if after else "the end",
            }
    if dependent[0] < dependent[1]:
        first, last = sorted([head, dependent])
        between = _units(text[first[1] : last[0]])
        found["construction"] |= {
            "dependent’s side": "left" if dependent < head else "right",
            "number of words between": str(len(between)) if len(between) <= FEW_WORDS else "large",
            "first word between": "".join(between[:1]),
        }


def _units(text: str) -> list[str]:
    return [re.sub(r"\d+", "0", unit[0].lower()) for unit in UNIT.finditer(text)]


def _add_tree(found: Description, example: Example, tree: Sentence, dictionary: Dictionary) -> None:
    head, dependent = example.head_index, example.modifier_index
    around = found["surroundings"]
    if dependent is not None:
        around |= _morphology("dependent", tree, dependent)
        around["dependent hangs from another word"] = tree.tokens[dependent].head != head
        construction = _construction(tree, dependent)
        # An of-phrase is the subject of “arrive” and the object of “destroy”.
        word = found["head"]["verb"] or found["head"]["head"]
        found["head with construction"] = {"head with construction": f"{word}, {construction}"}
        found["construction"] |= {
            "construction": construction,
            "dependent’s relation": tree.tokens[dependent].deprel,
            "dependent’s part of speech": tree.tokens[dependent].upos,
        }
    if head is None:
        return
    around |= _morphology("head", tree, head)
    around["head’s part of speech"] = tree.tokens[head].upos
    around["head’s relation"] = tree.tokens[head].deprel
    around["head’s preposition"] = "".join(prepositions_of(tree, head)[:1])
    if (above := tree.tokens[head].head) is not None:
        governor = tree.tokens[above]
        around["governor"] = lemma = (governor.lemma or governor.form).lower()
        around["governor’s part of speech"] = governor.upos
        classes = dictionary.verb_classes if governor.upos == "VERB" else dictionary.noun_classes
        around |= _classes("governor", classes(lemma))
    for at in tree.dependents(head):
        token = tree.tokens[at]
        if at != dependent and token.deprel not in ("punct", "case", "det"):
            around[f"head has {_construction(tree, at)}"] = True
        if at != dependent and token.deprel == "amod":
            around[f"head has the adjective “{(token.lemma or token.form).lower()}”"] = True


def _morphology(role: str, tree: Sentence, at: int) -> Features:
    words = (tree.tokens[each] for each in tree.dependents(at))
    determiners = [word.form.lower() for word in words if word.deprel == "det"]
    return {
        f"{role}’s determiner": determiners[0] if determiners else "absent",
        **{f"{role}’s {name}": tree.tokens[at].feature(key) for key, name in MORPHOLOGY.items()},
    }


def _construction(tree: Sentence, at: int) -> str:
    """How a word is attached: by its preposition, or else by its relation."""
    relation = tree.tokens[at].deprel
    if "poss" not in relation and (prepositions := prepositions_of(tree, at)):
        return f"{prepositions[0]}-phrase"
    return relation
