"""The models of the paper's Table 2: PART on the lexicon, on the corpus, or on both."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from nomint.corpus.ancora_notes import LEXICAL_ID, is_ancora
from nomint.denotation.extraction import phrases_of
from nomint.denotation.lexicons import read_nouns, read_verbs, sense_of
from nomint.denotation.paper_features import Features, corpus_features, lexicon_features
from nomint.examples import Example
from nomint.rules.examples import RuleModel
from nomint.rules.part import TunedPartClassifier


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
        return [
            row | corpus_features(example, phrase)
            for row, example, phrase in zip(rows, examples, phrases_of(examples), strict=True)
        ]

    def _lexicon_features(self, lexicon: Path, examples: Sequence[Example]) -> list[Features]:
        nouns, verbs = read_nouns(lexicon), read_verbs(self.verbs) if self.verbs else {}

        @cache
        def features(lemma: str, lexical_id: str) -> Features:
            # Outside the treebank no sense is known, and a sense model has only the lemma to go by.
            sense = sense_of(lexical_id, nouns)
            senses = [sense] if sense else nouns.get(lemma, {}).values()
            return lexicon_features(lemma, senses, verbs)

        return [features(e.head, _lexical_id(e) if self.by_sense else "") for e in examples]


def _lexical_id(example: Example) -> str:
    if example.sentence and is_ancora(example.sentence) and (at := example.head_index) is not None:
        return example.sentence.tokens[at].note(LEXICAL_ID)
    return ""
