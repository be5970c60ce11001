"""What a task declares, so that no page or command has to ask which task it is serving.

Importing a task is cheap: its methods import the heavy libraries when they are called.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from nomint.corpus.model import Sentence
from nomint.errors import InputError
from nomint.examples import SIDES, Candidate, Example
from nomint.report import Curves, Table

if TYPE_CHECKING:
    from nomint.classifier import ExampleClassifier
    from nomint.evaluation.experiment import Experiment

BUNDLED = Path(__file__).parent / "resources"
MODEL_LABELLED = "model-labelled"

# A CoNLL-U file carries labels in these MISC attributes of the head noun.
LABEL_NOTE = "NomintLabel"
DETAIL_NOTE = "NomintDetail"
SOURCE_NOTE = "NomintSource"
SIDE_NOTE = "NomintSide"
VERB_NOTE = "NomintVerb"


@dataclass(frozen=True)
class Label:
    name: str
    key: str
    details: tuple[str, ...] = ()
    """The subtypes that a judge must choose among after this label."""
    flag: str = ""
    """The one detail that a judge may add to this label, or leave off."""
    synonyms: tuple[str, ...] = ()
    """What users' own files may call it, in lower case."""

    @property
    def spellings(self) -> tuple[str, ...]:
        return self.name.casefold(), *self.synonyms


@dataclass(frozen=True)
class Setting:
    """A number that a researcher may change before training."""

    name: str
    default: int | float
    low: int | float
    high: int | float
    description: str


@dataclass(frozen=True)
class Resources:
    """The user's own files. For None, a bundled table serves or the model goes without."""

    counts: Path | None = None
    """A table of verb-argument counts."""
    nouns: Path | None = None
    """A noun lexicon: AnCora-Nom, NOMLEX, or a table of nouns and their verbs."""
    verbs: Path | None = None
    """A verb lexicon: AnCora-Verb."""


@dataclass(frozen=True)
class ModelInfo:
    title: str
    description: str
    caveat: str = ""
    """Shown beside every figure of this model, such as that its lexicon leaks."""


class Task(ABC):
    name: str
    title: str
    language: str
    labels: tuple[Label, ...]
    paper_labels: tuple[str, ...]
    """The labels that the paper's own figures are taken on."""
    needs_modifier: bool
    settings: tuple[Setting, ...] = ()
    model_info: Mapping[str, ModelInfo]
    """Every model by name, from the baseline `default` to `best`."""

    @property
    def label_names(self) -> list[str]:
        return [label.name for label in self.labels]

    @property
    def flag(self) -> str:
        """The detail that some of its labels may carry, if any."""
        return next((label.flag for label in self.labels if label.flag), "")

    @property
    def sample(self) -> Path:
        """A small parsed corpus with model-labelled reference labels."""
        return BUNDLED / "samples" / f"{self.name}.conllu"

    def guidelines(self, language: str) -> str:
        """The default page of guidelines in Markdown, or empty if there is none in `language`."""
        page = BUNDLED / "guidelines" / f"{self.name}.{language}.md"
        return page.read_text(encoding="utf-8") if page.exists() else ""

    def label_named(self, typed: str) -> Label:
        """The label that a user means by `typed`, whatever its case and spacing."""
        for label in self.labels:
            if typed.strip().casefold() in label.spellings:
                return label
        raise InputError(f"“{typed}” is not a label. Use one of: {', '.join(self.label_names)}")

    def find_candidates(
        self, sentences: Iterable[Sentence], resources: Resources
    ) -> Iterator[Candidate]:
        """Every candidate in text order, with its context and any label the corpus gives it."""
        previous = ""
        for sentence, following in _with_following(sentences):
            for candidate in self._found_or_noted(sentence, resources):
                example = candidate.example
                example.previous = previous
                example.next = following.text if following else ""
                example.document = sentence.document
                example.id = f"{sentence.id}:{example.start}"
                self._read_noted_label(candidate, sentence)
                yield candidate
            previous = sentence.text if following else ""

    def _found_or_noted(self, sentence: Sentence, resources: Resources) -> list[Candidate]:
        """A word that carries a label is a candidate, even where the task would pass it over."""
        candidates, tokens = list(self.candidates_in(sentence, resources)), sentence.tokens
        noted = {at for at, token in enumerate(tokens) if LABEL_NOTE in token.misc}
        if not noted:
            return candidates
        for at in noted - {candidate.example.head_index for candidate in candidates}:
            head = first = tokens[at]
            example = Example(head.lemma, sentence=sentence)
            if self.needs_modifier:
                first = next((token for token in tokens[:at][::-1] if token.form != "-"), head)
                if first is head:
                    raise InputError(f"in sentence “{sentence.id}”, “{head.form}” has no modifier")
                example.modifier = first.lemma
            example.start, example.end = first.start, head.end
            candidates.append(Candidate(self.complete(example, resources)))
        return sorted(candidates, key=lambda candidate: candidate.example.start)

    def _read_noted_label(self, candidate: Candidate, sentence: Sentence) -> None:
        index = candidate.example.head_index
        if index is not None and (noted := sentence.tokens[index].note(LABEL_NOTE)):
            note = sentence.tokens[index].note
            candidate.label = self.label_named(noted).name
            candidate.detail, candidate.source = note(DETAIL_NOTE), note(SOURCE_NOTE)
            candidate.example.verb = note(VERB_NOTE) or candidate.example.verb
            candidate.side = note(SIDE_NOTE)
            if candidate.side not in SIDES:
                raise InputError(f"in sentence “{sentence.id}”, {SIDE_NOTE} is not train or test")

    def is_scored(self, example: Example) -> bool:
        """False for a candidate that a fixed list settles, which never becomes an item."""
        return True

    @abstractmethod
    def candidates_in(self, sentence: Sentence, resources: Resources) -> Iterable[Candidate]:
        """The candidates of one tagged sentence, each with its lemmas, verb and span."""

    @abstractmethod
    def complete(self, example: Example, resources: Resources) -> Example:
        """Fill in what a table's row may lack, in place: the verb, and the span of the words."""

    @abstractmethod
    def group(self, example: Example) -> str:
        """Examples of one group always share a side and a fold."""

    @abstractmethod
    def readings(self, example: Example) -> dict[str, str]:
        """What each label would mean for this example, in plain words. It uses no model."""

    @abstractmethod
    def paraphrase(self, example: Example, label: str) -> str: ...

    @abstractmethod
    def slices(self, example: Example, resources: Resources) -> dict[str, str]:
        """The example's value on each dimension that accuracy is broken down by."""

    @abstractmethod
    def models(
        self, resources: Resources, settings: Mapping[str, float], seed: int
    ) -> dict[str, "ExampleClassifier"]:
        """A new, unfitted model for each name in `model_info` that these resources allow."""

    @abstractmethod
    def default_model(self) -> "ExampleClassifier":
        """The trained `best` that ships with Nomint."""

    @abstractmethod
    def paper_results(self, experiment: "Experiment") -> Sequence[Table | Curves]:
        """The paper's tables and figures, computed on this experiment."""


def _with_following(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each sentence with the next one of its document, or None at the document's end."""
    current = None
    for sentence in sentences:
        if current:
            yield current, sentence if sentence.document == current.document else None
        current = sentence
    if current:
        yield current, None
