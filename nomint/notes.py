"""Labels in a CoNLL-U file: attributes in the MISC column of a candidate's head.

Those of a second candidate with the same head end in 2, as in NomintLabel2, and so on.
"""

import re
from collections.abc import Callable, Iterator, Mapping

from nomint.corpus.model import Sentence, Token
from nomint.errors import InputError
from nomint.examples import SIDES, Candidate, Example
from nomint.schemes.files import bundled_scheme
from nomint.schemes.scheme import BUILT_IN_LANGUAGES, Scheme, spelling

LABEL_NOTE = "NomintLabel"
DETAIL_NOTE = "NomintDetail"
SOURCE_NOTE = "NomintSource"
SIDE_NOTE = "NomintSide"
VERB_NOTE = "NomintVerb"
MODIFIER_NOTE = "NomintModifier"
HEAD_NOTE = "NomintHead"
FIRST_WORD_NOTE = "NomintFirstWord"
"""The number of the word that the marked span starts with."""
DEPENDENT_NOTE = "NomintDependent"
"""The number of a dependent that has its own span, or the range of its words, as in 4-5."""
NOTES = (
    *(LABEL_NOTE, DETAIL_NOTE, SOURCE_NOTE, SIDE_NOTE, VERB_NOTE),
    *(MODIFIER_NOTE, HEAD_NOTE, FIRST_WORD_NOTE, DEPENDENT_NOTE),
)
OUR_NOTE = re.compile(r"Nomint[A-Za-z]+\d*=")
# A bar would end the attribute. This is how UD itself escapes one, in SpacesAfter.
ESCAPES = str.maketrans({"|": r"\p", "\\": r"\\", " ": r"\s"})
UNESCAPED = {"p": "|", "\\": "\\", "s": " "}


class NoteReader:
    """Gives the candidates of one corpus the labels that it carries."""

    def __init__(
        self,
        scheme: Scheme,
        complete: Callable[[Example], Example],
        *,
        finds_compounds: bool,
        is_strict: bool,
    ) -> None:
        """Unless it `is_strict`, it passes over the labels of a corpus made for another scheme."""
        self.scheme = scheme
        self.complete = complete
        self.finds_compounds = finds_compounds
        self.is_strict = is_strict
        # A paper's OTHER is not this scheme's “other”.
        papers = (bundled_scheme(name).label_names for name in BUILT_IN_LANGUAGES)
        self.foreign = set().union(*papers).difference(scheme.label_names)
        self.first_seen: dict[bool, str] = {}

    def with_labels(self, candidates: list[Candidate], sentence: Sentence) -> list[Candidate]:
        """A word that carries a label is a candidate, even where the finder passed it over."""
        for word in sentence.tokens:
            if word.misc != "" and LABEL_NOTE in word.misc:
                self._read_labels(candidates, sentence)
                break
        return sorted(candidates, key=lambda each: each.example.spans) if candidates else []

    def _read_labels(self, candidates: list[Candidate], sentence: Sentence) -> None:
        try:
            for at, word in enumerate(sentence.tokens):
                for notes in _notes_on(word) if LABEL_NOTE in word.misc else ():
                    if self.is_strict or self._is_ours(notes[LABEL_NOTE]):
                        self._label(self._candidate(sentence, at, notes, candidates), notes)
        except InputError as error:
            raise InputError(f"in sentence “{sentence.id}”, {error.cause}") from None

    def _is_ours(self, typed: str) -> bool:
        """A mixture of ours and others is refused, since it may come of a slip in typing."""
        is_ours = spelling(typed) in self.scheme.by_spelling and typed not in self.foreign
        self.first_seen.setdefault(is_ours, typed)
        if len(self.first_seen) > 1:
            raise InputError(
                f"the corpus has the label “{self.first_seen[True]}”, which is the scheme's, "
                f"and “{self.first_seen[False]}”, which is not"
            )
        return is_ours

    def _label(self, candidate: Candidate, notes: dict[str, str]) -> None:
        candidate.label = self.scheme.label_named(notes[LABEL_NOTE]).name
        candidate.detail, candidate.source = notes[DETAIL_NOTE], notes[SOURCE_NOTE]
        candidate.example.verb = notes[VERB_NOTE] or candidate.example.verb
        candidate.side, candidate.is_two_nouns = notes[SIDE_NOTE], True
        if candidate.side not in SIDES:
            raise InputError(f"{SIDE_NOTE} is not train or test")

    def _candidate(
        self, sentence: Sentence, at: int, notes: dict[str, str], candidates: list[Candidate]
    ) -> Candidate:
        """The candidate that the notes on word `at` speak of. It is added if it is not there."""
        tokens, head = sentence.tokens, sentence.tokens[at]
        found = [each for each in candidates if each.example.head_index == at]
        first, dependent = head, []
        if words := notes[DEPENDENT_NOTE]:
            dependent = _noted_words(words, sentence)
        if number := notes[FIRST_WORD_NOTE]:
            if not (number.isdecimal() and 1 <= int(number) <= at + 1):
                cause = f"is not the number of a word up to “{head.form}”"
                raise InputError(f"{FIRST_WORD_NOTE} {cause}")
            first = tokens[int(number) - 1]
        elif (
            self.scheme.has_dependent
            and not (dependent or self.finds_compounds)
            and len(found) != 1
        ):
            raise InputError(f"“{head.form}” needs {DEPENDENT_NOTE}")
        elif found and not dependent:
            return max(found, key=lambda each: each.example.start)
        elif self.finds_compounds and not dependent:
            first = next((token for token in tokens[:at][::-1] if token.form != "-"), head)
            if first is head:
                raise InputError(f"“{head.form}” has no modifier")
        lemma = notes[HEAD_NOTE] or head.lemma or head.form
        example = Example(lemma, notes[MODIFIER_NOTE], "", sentence, first.start, head.end)
        if dependent:
            example.modifier_start, example.modifier_end = dependent[0].start, dependent[-1].end
        if self.scheme.has_dependent and not example.modifier:
            example.modifier = (dependent[-1] if dependent else first).lemma
        self.complete(example)
        for each in found:
            if not each.label and each.example.shares_modifier_with(example):
                candidates.remove(each)
        candidates.append(Candidate(example))
        return candidates[-1]


def _notes_on(token: Token) -> Iterator[dict[str, str]]:
    """Each of `NOTES`, for each label that the word carries."""
    for number in _label_numbers(token):
        yield {name: _unescaped(token.note(name + number)) for name in NOTES}


def add_notes(token: Token, values: Mapping[str, str]) -> None:
    earlier = len(_label_numbers(token))
    number = earlier + 1 if earlier else ""
    for name, value in values.items():
        token.add_note(f"{name}{number}", _escaped(value))


def without_notes(sentence: Sentence) -> Sentence:
    for token in sentence.tokens:
        if "Nomint" in token.misc:
            notes = token.misc.split("|")
            token.misc = "|".join(note for note in notes if not OUR_NOTE.match(note))
    return sentence


def word_numbers(sentence: Sentence, start: int, end: int) -> list[int]:
    return [n for n, word in enumerate(sentence.tokens, 1) if word.start < end and start < word.end]


def _noted_words(note: str, sentence: Sentence) -> list[Token]:
    """The words that a `DEPENDENT_NOTE` names."""
    if found := re.fullmatch(r"([1-9][0-9]{0,8})(?:-([1-9][0-9]{0,8}))?", note):
        first, last = int(found[1]), int(found[2] or found[1])
        if first <= last <= len(sentence.tokens):
            return sentence.tokens[first - 1 : last]
    raise InputError(f"{DEPENDENT_NOTE} is not the number of a word, or a range such as 4-5")


def _label_numbers(token: Token) -> list[str]:
    return re.findall(rf"(?:^|\|){LABEL_NOTE}(\d*)=", token.misc)


def _escaped(value: str) -> str:
    """Single spaces stay as they are, since UD allows them."""
    return re.sub(r"[|\\]|  +", lambda found: found[0].translate(ESCAPES), value.strip())


def _unescaped(value: str) -> str:
    return re.sub(r"\\([ps\\])", lambda found: UNESCAPED[found[1]], value)
