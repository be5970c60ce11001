"""Any parse as a tree of Universal Dependencies.

spaCy's English and German models have relations of their own. A sentence is kept as it was parsed,
since the bundled counts and models were built on that, and is mapped when it is searched or saved.
"""

from copy import copy

from msgspec.structs import replace

from nomint.corpus.model import Sentence, Token

PARTS_OF_SPEECH = (
    *("NOUN", "PROPN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "NUM"),
    *("AUX", "CCONJ", "SCONJ", "PART", "INTJ", "PUNCT", "SYM", "X"),
)
RELATIONS = (
    *("acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound"),
    *("conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat"),
    *("goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan"),
    *("parataxis", "punct", "reparandum", "root", "vocative", "xcomp"),
)

ENGLISH = {
    **{"dobj": "obj", "pobj": "obj", "dative": "iobj", "poss": "nmod:poss", "agent": "obl:agent"},
    **{"nsubjpass": "nsubj:pass", "csubjpass": "csubj:pass", "auxpass": "aux:pass"},
    **{"attr": "xcomp", "acomp": "xcomp", "oprd": "xcomp", "pcomp": "ccomp", "relcl": "acl:relcl"},
    **{"prep": "obl", "npadvmod": "obl:unmarked", "neg": "advmod", "quantmod": "advmod"},
    **{"prt": "compound:prt", "predet": "det:predet", "preconj": "cc:preconj"},
    **{"intj": "discourse", "meta": "dep"},
}
# German relations are first given their English names, so that one set of rules serves both.
GERMAN = {
    **{"sb": "nsubj", "oa": "dobj", "oa2": "dobj", "og": "dobj", "da": "dative", "oc": "ccomp"},
    **{"mnr": "prep", "op": "prep", "pg": "prep", "cvc": "prep", "sbp": "agent", "pd": "attr"},
    **{"ag": "nmod", "mo": "advmod", "ng": "neg", "rc": "relcl", "app": "appos", "svp": "prt"},
    **{
        "cj": "conj",
        "cd": "cc",
        "ju": "cc",
        "cp": "mark",
        "pm": "mark",
        "cm": "case",
        "nk": "nmod",
    },
    **{"ep": "expl", "ph": "expl", "par": "parataxis", "rs": "parataxis", "re": "ccomp"},
    **{"pnc": "compound", "nmc": "compound", "ac": "fixed", "vo": "vocative", "dm": "intj"},
    **{"ams": "npadvmod", "adc": "dep", "avc": "dep", "uc": "dep", "sp": "dep"},
}
GERMAN_MODIFIERS = {"DET": "det", "ADJ": "amod", "NUM": "nummod", "ADV": "advmod", "VERB": "acl"}
NOT_UNIVERSAL = frozenset([*ENGLISH, *GERMAN])

NOMINALS = frozenset(["NOUN", "PROPN", "PRON", "NUM", "SYM", "DET"])
VERBS = frozenset(["VERB", "AUX"])
COPULAS = frozenset(["be", "sein"])


def universal(sentence: Sentence) -> Sentence:
    """The same words with UD's heads and relations. One that has them is returned as it is."""
    for at, token in enumerate(sentence.tokens):
        if token.deprel in NOT_UNIVERSAL or (token.xpos == "CC" and _follows_its_head(token, at)):
            break
    else:
        return sentence
    tree = _Tree(sentence.tokens)
    tree.rename_german()
    tree.lower_prepositions()
    tree.rename_english()
    tree.flatten_coordination()
    tree.lower_copulas()
    return replace(sentence, tokens=tree.tokens)


def _follows_its_head(conjunction: Token, at: int) -> bool:
    return conjunction.deprel == "cc" and conjunction.head is not None and conjunction.head < at


class _Tree:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = list(map(copy, tokens))
        self.children: dict[int | None, set[int]] = {
            at: set() for at in (None, *range(len(tokens)))
        }
        for at, token in enumerate(tokens):
            self.children[token.head].add(at)
        self.phrases: set[int] = set()
        """The words that have taken their preposition's place."""
        self.predicates: set[int] = set()

    def rename_german(self) -> None:
        main_verbs = []
        for at, token in enumerate(self.tokens):
            if token.deprel not in GERMAN or token.head is None:
                continue
            governor = self.tokens[token.head]
            if token.deprel == "nk" and governor.upos == "ADP" and token.upos in NOMINALS:
                token.deprel = "pobj"
            elif token.xpos == "PPOSAT":
                token.deprel = "det:poss"
            elif token.deprel == "nk":
                token.deprel = GERMAN_MODIFIERS.get(token.upos, "nmod")
            elif token.deprel == "mo" and token.upos not in ("ADV", "ADJ", "PART"):
                token.deprel = "advcl" if token.upos in VERBS else "prep"
            else:
                if (
                    token.deprel == "oc"
                    and governor.upos == "AUX"
                    and token.xpos.endswith(("PP", "INF"))
                ):
                    main_verbs.append(at)
                token.deprel = GERMAN[token.deprel]
            # There a conjunct hangs from its conjunction.
            if token.deprel == "conj" and governor.upos == "CCONJ" and governor.head is not None:
                self._attach(at, governor.head, "conj")
        # And a verb from its auxiliary.
        for at in main_verbs:
            if (auxiliary := self.tokens[at].head) is not None:
                self._swap(auxiliary, at, "aux")

    def lower_prepositions(self) -> None:
        """From the right, so that “of the house” is ready when “out” comes to it."""
        for at in reversed(range(len(self.tokens))):
            if not self.children[at]:
                continue
            is_preposition = self.tokens[at].upos in ("ADP", "SCONJ")
            complements = self._children(at, "pcomp")
            fixed = [each for each in complements if self._is_bare_preposition(each)]
            clauses = [each for each in complements if each not in fixed]
            inner = [each for each in self._children(at, "prep") if each in self.phrases]
            objects = self._children(at, "pobj") or clauses or (inner if is_preposition else [])
            if objects:
                is_clause = self.tokens[objects[0]].upos in VERBS
                self._swap(at, objects[0], "mark" if is_clause else "case")
                self.phrases.add(objects[0])
                for each in fixed:
                    self._attach(each, at, "fixed")

    def rename_english(self) -> None:
        for at, token in enumerate(self.tokens):
            if token.head is None:
                continue
            relation, governor = token.deprel, self.tokens[token.head]
            if relation in ("attr", "acomp"):
                self.predicates.add(at)
            if relation == "prep" or (at in self.phrases and relation in ("dative", "pcomp")):
                pair = ("acl", "advcl") if token.upos in VERBS else ("nmod", "obl")
                token.deprel = pair[governor.upos not in NOMINALS]
            elif relation in ("agent", "npadvmod") and governor.upos in NOMINALS:
                token.deprel = "nmod" if relation == "agent" else "nmod:unmarked"
            elif relation == "attr" and self._children(token.head, "expl"):
                token.deprel = "nsubj"
                self.predicates.remove(at)
            elif relation == "aux" and token.xpos == "TO":
                token.deprel = "mark"
            elif relation == "nmod" and at < token.head and token.xpos.startswith(("NN", "JJ")):
                # The first of two coordinated modifiers, as in “oil and gas production”.
                if not self._children(at, "case"):
                    token.deprel = "amod" if token.upos == "ADJ" else "compound"
            else:
                token.deprel = ENGLISH.get(relation, relation)

    def flatten_coordination(self) -> None:
        """Every conjunct hangs from the first, and a conjunction from the one after it."""
        for at, token in enumerate(self.tokens):
            if _follows_its_head(token, at):
                assert token.head is not None
                if later := [each for each in self._children(token.head, "conj") if each > at]:
                    self._attach(at, later[0], "cc")
        for at, token in enumerate(self.tokens):
            if token.deprel == "conj" and token.head is not None:
                governor = self.tokens[token.head]
                if governor.deprel == "conj" and governor.head not in (None, at):
                    self._attach(at, governor.head, "conj")

    def lower_copulas(self) -> None:
        for at, token in enumerate(self.tokens):
            if token.lemma in COPULAS and token.upos in VERBS:
                found = sorted(self.children[at] & self.predicates)
                if not found and not self._children(at, "expl", "ccomp", "xcomp"):
                    found = [each for each in self._children(at, "obl") if each > at]
                if found:
                    self._swap(at, found[0], "cop")

    def _is_bare_preposition(self, at: int) -> bool:
        return self.tokens[at].upos in ("ADP", "SCONJ") and not self.children[at]

    def _children(self, at: int, *relations: str) -> list[int]:
        return sorted(each for each in self.children[at] if self.tokens[each].deprel in relations)

    def _swap(self, function_word: int, content_word: int, relation: str) -> None:
        """The content word takes the function word's place and its other dependents."""
        upper = self.tokens[function_word]
        if upper.head == content_word:  # a cycle in a faulty file
            return
        self._attach(content_word, upper.head, upper.deprel)
        for each in list(self.children[function_word]):
            self._attach(each, content_word, self.tokens[each].deprel)
        self._attach(function_word, content_word, relation)

    def _attach(self, at: int, head: int | None, relation: str) -> None:
        token = self.tokens[at]
        self.children[token.head].remove(at)
        self.children[head].add(at)
        token.head, token.deprel = head, relation
