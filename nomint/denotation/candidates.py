"""Find the deverbal nouns of a sentence."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from nomint.corpus.ancora_notes import LEXICAL_ID, is_ancora
from nomint.corpus.model import Sentence, Token
from nomint.denotation.expressions import expression_at
from nomint.denotation.lexicons import NounLexicon, read_nouns, sense_of, source_verb
from nomint.denotation.vocabulary import plural_of, verbs_by_noun
from nomint.examples import Candidate, Example


def candidates_in(sentence: Sentence, lexicon: Path | None) -> Iterator[Candidate]:
    nouns = read_nouns(lexicon, recheck=False) if lexicon else {}
    find = _treebank_candidate if is_ancora(sentence) else _text_candidate
    for token in sentence.tokens:
        if candidate := find(sentence, token, nouns):
            yield candidate


def complete(example: Example, lexicon: Path | None) -> Example:
    """The example with its lemma in lower case, its verb, and its span if it can be found."""
    nouns = read_nouns(lexicon, recheck=False) if lexicon else {}
    head = example.head.lower()
    if head not in nouns:
        head = _lemmas_by_form().get(head, head)
    example.head, example.verb = head, example.verb or _verb_of(head, nouns)
    if example.sentence and example.start == example.end:
        forms = rf"\b({re.escape(head)}|{re.escape(plural_of(head))})\b"
        if found := re.search(forms, example.sentence.text, re.IGNORECASE):
            example.start, example.end = found.span()
    return example


def _treebank_candidate(sentence: Sentence, token: Token, nouns: NounLexicon) -> Candidate | None:
    if LEXICAL_ID not in token.misc:
        return None
    candidate = _candidate(sentence, token, token.lemma, nouns)
    sense = sense_of(token.note(LEXICAL_ID), nouns)
    if sense:
        if not sense.label:
            return None
        candidate.label, candidate.detail = sense.label, sense.lexicalization
        candidate.source = "AnCora"
    return candidate


def _text_candidate(sentence: Sentence, token: Token, nouns: NounLexicon) -> Candidate | None:
    lemma, form = token.lemma.lower(), token.form.lower()
    known = lemma if lemma in nouns or lemma in verbs_by_noun() else _lemmas_by_form().get(form)
    # Taggers often miss the noun inside a fixed expression, so there its tag does not matter.
    if token.upos == "NOUN" and known:
        return _candidate(sentence, token, known, nouns)
    if form in _lemmas_by_form() and expression_at(sentence, token.start, token.end):
        return _candidate(sentence, token, _lemmas_by_form()[form], nouns)
    return None


def _candidate(sentence: Sentence, token: Token, lemma: str, nouns: NounLexicon) -> Candidate:
    verb = _verb_of(lemma, nouns)
    return Candidate(Example(lemma, "", verb, sentence, token.start, token.end))


def _verb_of(lemma: str, nouns: NounLexicon) -> str:
    return source_verb(nouns.get(lemma, {})) or verbs_by_noun().get(lemma, "")


@cache
def _lemmas_by_form() -> dict[str, str]:
    return {plural_of(noun): noun for noun in verbs_by_noun()} | {n: n for n in verbs_by_noun()}
