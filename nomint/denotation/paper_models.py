"""The models of the paper's Table 2: PART on the lexicon, on the corpus, or on both."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache, partial
from operator import or_
from pathlib import Path

from nomint.corpus.ancora_notes import LEXICAL_ID, is_ancora
from nomint.denotation.extraction import REMEMBERED, parser_state, phrases_of
from nomint.denotation.lexicons import read_nouns, read_verbs, sense_of
from nomint.denotation.paper_features import Features, corpus_features, lexicon_features
from nomint.examples import Example
from nomint.remembering import remembered
from nomint.rules.examples import RuleModel
from nomint.rules.part import TunedPartClassifier

_known_rows: dict[Hashable, Features] = {}
_known_ids: dict[Hashable, str] = {}


class PaperModel(RuleModel):
    """Without `nouns` it reads no lexicon. With `by_sense` it is told each noun's sense."""

    def __init__(
        self,
        nouns: Path | None = None,
        verbs: Path | None = None,
        by_sense: bool = False,
        corpus: bool = True,
        seed: int = 0,
    ) -> None:
        self.nouns = nouns
        self.verbs = verbs
        self.by_sense = by_sense
        self.corpus = corpus
        self.seed = seed

    def learner(self) -> TunedPartClassifier:
        return TunedPartClassifier(random_state=self.seed)

    def features(self, examples: Sequence[Example]) -> list[Features]:
        rows = self._lexicon_features(self.nouns, examples) if self.nouns else [{}] * len(examples)
        if not self.corpus:
            return rows
        of_corpus = remembered(examples, _corpus_rows, _known_rows, REMEMBERED, parser_state())
        return list(map(or_, rows, of_corpus))

    def _lexicon_features(self, lexicon: Path, examples: Sequence[Example]) -> list[Features]:
        nouns, verbs = read_nouns(lexicon), read_verbs(self.verbs) if self.verbs else {}

        @cache
        def features(lemma: str, lexical_id: str) -> Features:
            # Outside the treebank no sense is known, and a sense model has only the lemma to go by.
            sense = sense_of(lexical_id, nouns)
            senses = [sense] if sense else nouns.get(lemma, {}).values()
            return lexicon_features(lemma, senses, verbs)

        if not self.by_sense:
            return [features(example.head, "") for example in examples]
        ids = remembered(examples, partial(map, _lexical_id), _known_ids, REMEMBERED)
        return [features(example.head, each) for example, each in zip(examples, ids, strict=True)]


def _corpus_rows(examples: list[Example]) -> Iterable[Features]:
    return map(corpus_features, examples, phrases_of(examples))


def _lexical_id(example: Example) -> str:
    if example.sentence and is_ancora(example.sentence) and (at := example.head_index) is not None:
        return example.sentence.tokens[at].note(LEXICAL_ID)
    return ""
