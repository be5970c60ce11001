"""A finite-state chunker for tagged English, in the manner of the one Lapata (2000) used.

It gives a partial UD analysis: subjects, objects, passives, agents, prepositional phrases,
possessives and compounds. What it cannot place has no head.
"""

import re

from nomint.corpus.chunks import INDEFINITE, Chunk, find_chunks, link
from nomint.corpus.lemmas import lemmatize
from nomint.corpus.model import Sentence, Token
from nomint.corpus.tagsets import UPOS_BY_PENN, penn_tag, word_set

# Patterns over chunk kinds. `n` is a noun phrase, and `v`, `t`, `f`, `g` and `e` are verb groups.
PHRASE = r"n(?:In){0,4}"
VERB_FOLLOWS = re.compile(rf"{PHRASE}(?:&{PHRASE})?v")
LIST_GOES_ON = re.compile(r"(?:,n){1,20},?&n")
CLAUSE_FOLLOWS = re.compile(rf"{PHRASE}v")
QUESTION = re.compile(rf"v{PHRASE}[fge]")
PARENTHESIS = re.compile(r"\([^()]{0,40}\)")

TIMES = word_set(
    "today tomorrow yesterday tonight morning afternoon evening night weekend week month year "
    "day monday tuesday wednesday thursday friday saturday sunday"
)
DURATIVE = frozenset({"take", "spend", "have", "need", "enjoy", "celebrate", "mark"})
LINKING = frozenset({"become", "seem", "remain", "appear", "look", "sound"})
DITRANSITIVE = word_set(
    "give send tell show offer ask bring teach pay charge cost save buy get grant owe wish"
)
REPORTING = word_set("say add write explain ask note argue reply")
NOUN_PREPOSITIONS = ("for", "about", "between", "by")
CLAUSAL_PREPOSITIONS = word_set("as after before since until till than like")


def chunk(sentence: Sentence) -> None:
    """Fill in missing lemmas and UPOS, and set `head` and `deprel` on what is found."""
    tokens = sentence.tokens
    tags = add_lemmas_and_upos(tokens)
    chunks = find_chunks(tokens, tags)
    kinds = "".join([found.kind for found in chunks])
    # An aside is analysed apart, so that it does not come between a subject and its verb.
    for aside in reversed(list(PARENTHESIS.finditer(kinds))):
        _Clauses(tokens, chunks[aside.start() + 1 : aside.end() - 1]).attach()
        del chunks[aside.start() : aside.end()]
    _Clauses(tokens, chunks).attach()


def add_lemmas_and_upos(tokens: list[Token]) -> list[str]:
    """Returns the Penn tags that they were worked out from."""
    tags = [penn_tag(token) for token in tokens]
    for token, tag in zip(tokens, tags, strict=True):
        token.lemma = token.lemma or lemmatize(token.form, tag)
        if not token.upos:
            indefinite = tag == "NN" and INDEFINITE.fullmatch(token.lemma)
            token.upos = "PRON" if indefinite else UPOS_BY_PENN[tag]
    return tags


class _Clauses:
    """The second stage: one pass from left to right over the chunks."""

    def __init__(self, tokens: list[Token], chunks: list[Chunk]) -> None:
        self.tokens = tokens
        self.chunks = chunks
        # The padding is also what stands before the first chunk, at index -1.
        self.kinds = "".join([found.kind for found in chunks]) + "..."
        for at, kind in enumerate(self.kinds):
            if kind == "I" and self._opens_clause(at):
                self.kinds = f"{self.kinds[:at]}K{self.kinds[at + 1 :]}"
        self.waiting: list[Chunk] = []
        """Noun phrases that may yet be subjects, the nearest last."""
        self.verb: Chunk | None = None
        self.has_subject = False

    def attach(self) -> None:
        for at, found in enumerate(self.chunks):
            if found.kind == "n":
                self._noun_phrase(at, found)
            elif found.kind in "vtfge":
                self._verb_group(at, found)
            elif found.kind == ".":
                self.waiting, self.verb = [], None
            elif found.kind == "K" and self._lemma(at) != "that":
                self.verb = None

    def _lemma(self, at: int) -> str:
        return self.tokens[self.chunks[at].head].lemma.lower()

    def _noun_phrase(self, at: int, phrase: Chunk) -> None:
        kinds, before = self.kinds, self.kinds[at - 1]
        if before == "I":
            self._prepositional(at, phrase)
        elif before in "vtfge" or (before == "U" and kinds[at - 2] in "vtfge"):
            self._after_verb(at, at - 2 if before == "U" else at - 1)
        elif before == "X" and kinds[at - 2] == "v":
            self._after_verb(at, at - 2)
        elif before == "n" and self._is_second_object(at):
            self.tokens[self.chunks[at - 1].head].deprel = "iobj"
            link(self.tokens, phrase.head, self.chunks[at - 2].head, "obj")
        elif (first := self._first_conjunct(at)) is not None:
            link(self.tokens, phrase.head, first.head, "conj")
        elif before == "," and kinds[at - 2] == "n" and kinds[at + 1] == "," and self.waiting:
            link(self.tokens, phrase.head, self.chunks[at - 2].head, "appos")
        elif not (self._lemma(at) in TIMES and (before == "n" or kinds[at + 1] == ",")):
            if before == "," and self.tokens[phrase.head].upos == "PRON":
                self.waiting.clear()
            self.waiting.append(phrase)

    def _opens_clause(self, at: int) -> bool:
        """Whether a word such as `after` is a subordinator here."""
        return self._lemma(at) in CLAUSAL_PREPOSITIONS and bool(
            VERB_FOLLOWS.match(self.kinds, at + 1)
        )

    def _is_second_object(self, at: int) -> bool:
        return (
            self.tokens[self.chunks[at - 1].head].deprel == "obj"
            and self.kinds[at - 2] in "vtfge"
            and self._lemma(at - 2) in DITRANSITIVE
            and self._lemma(at) not in TIMES
            and self.kinds[at + 1] != "v"
        )

    def _first_conjunct(self, at: int) -> Chunk | None:
        kinds = self.kinds
        if kinds[at - 1] == "&":
            previous = at - 3 if kinds[at - 2] == "," else at - 2
            # “We tried it and the camera failed” joins clauses, not noun phrases.
            in_predicate = self.verb and not self._waits_after(self.verb)
            if in_predicate and VERB_FOLLOWS.match(kinds, at):
                self.waiting.clear()
                return None
        elif kinds[at - 1] == "," and LIST_GOES_ON.match(kinds, at - 1):
            previous = at - 2
        else:
            return None
        return self.chunks[previous] if kinds[previous] == "n" else None

    def _waits_after(self, verb: Chunk) -> bool:
        return bool(self.waiting) and self.waiting[-1].head > verb.head

    def _after_verb(self, at: int, verb_at: int) -> None:
        tokens, kinds = self.tokens, self.kinds
        phrase, verb, lemma = self.chunks[at], self.chunks[verb_at], self._lemma(verb_at)
        word = tokens[verb.head]
        if lemma == "be" and "X" in (kinds[verb_at - 1], kinds[verb_at + 1]):
            word.upos = "VERB"
            link(tokens, phrase.head, verb.head, "nsubj")
        elif self._opens_question(verb_at):
            word.upos = "AUX"
            self.waiting.append(phrase)
        elif CLAUSE_FOLLOWS.match(kinds, at) and not self.waiting and kinds[verb_at - 1] != ".":
            # “They said prices rose”: no earlier phrase is left to be the next verb's subject.
            self.waiting.append(phrase)
        elif (
            lemma in REPORTING and kinds[verb_at - 1 : verb_at + 1] == ",v" and not self.has_subject
        ):
            link(tokens, phrase.head, verb.head, "nsubj")
        elif word.upos == "AUX":
            return
        elif lemma in LINKING or verb.passive or (kinds[verb_at] == "e" and not self.has_subject):
            link(tokens, phrase.head, verb.head, "xcomp")
        elif self._lemma(at) in TIMES and lemma not in DURATIVE:
            link(tokens, phrase.head, verb.head, "obl:unmarked")
        else:
            link(tokens, phrase.head, verb.head, "obj")

    def _opens_question(self, at: int) -> bool:
        word = self.tokens[self.chunks[at].head]
        return (
            not self.has_subject
            and (word.upos == "AUX" or word.lemma in ("do", "have"))
            and bool(QUESTION.match(self.kinds, at))
        )

    def _prepositional(self, at: int, phrase: Chunk) -> None:
        tokens, before = self.tokens, self.kinds[at - 2]
        marker, verb = self._lemma(at - 1), self.verb
        link(tokens, self.chunks[at - 1].head, phrase.head, "case")
        passive = verb is not None and (verb.passive or verb.kind == "e")
        if verb and passive and marker == "by":
            link(tokens, phrase.head, verb.head, "obl:agent")
        elif before == "n" and (marker == "of" or not self._takes_phrase(at - 2)):
            link(tokens, phrase.head, self.chunks[at - 2].head, "nmod")
        elif verb and before in "nvtfgeU":
            link(tokens, phrase.head, verb.head, "obl")

    def _takes_phrase(self, noun_at: int) -> bool:
        """Whether the verb, rather than this noun, governs the prepositional phrase after it."""
        if self.verb is None or self.tokens[self.verb.head].upos == "AUX":
            return False
        noun = self.tokens[self.chunks[noun_at].head]
        if not noun.deprel:
            return False
        return noun.upos != "NOUN" or self._lemma(noun_at + 1) not in NOUN_PREPOSITIONS

    def _verb_group(self, at: int, verb: Chunk) -> None:
        kinds, before = self.kinds, self.kinds[at - 1]
        asked = before == "n" and self.verb and self.tokens[self.verb.head].upos == "AUX"
        finite = verb.kind == "v" or (verb.kind == "f" and before == "n")
        subject = None
        if before in "W&X" or (before == "K" and self._lemma(at - 1) == "that"):
            pass
        elif self.waiting and (finite or (asked and self.waiting[-1] is self.chunks[at - 1])):
            subject = self.waiting.pop()
            # “The board, a body of experts, said”: the phrase between commas is an aside.
            if before == "," and self.waiting and self.tokens[subject.first - 1].form == ",":
                subject = self.waiting.pop()
            if asked and verb.kind == "e" and self.verb:
                verb.passive = self.tokens[self.verb.head].lemma == "be"
        elif verb.kind == "t" and kinds[at - 2 : at] == "In" and self._lemma(at - 2) == "for":
            subject = self.chunks[at - 1]
        if subject:
            link(self.tokens, subject.head, verb.head, "nsubj:pass" if verb.passive else "nsubj")
        elif self.verb and (verb.kind == "t" and before in "vtfge"):
            link(self.tokens, verb.head, self.verb.head, "xcomp")
        if subject and self.verb and self._is_complement(subject, self.verb):
            link(self.tokens, verb.head, self.verb.head, "ccomp")
        self.verb, self.has_subject = verb, subject is not None or before == "W"

    def _is_complement(self, subject: Chunk, verb: Chunk) -> bool:
        between = self.tokens[verb.head + 1 : subject.first]
        return not between or (len(between) == 1 and between[0].lemma == "that")
