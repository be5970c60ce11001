"""A scheme put to work: its candidates, readings and models. No page has to ask which it is.

`nomint.tasks.task_for` makes one. Importing a task is cheap: its methods import the heavy
libraries when they are called.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from nomint.corpus.model import Sentence, Token
from nomint.corpus.parser import parse
from nomint.corpus.universal import universal
from nomint.errors import InputError
from nomint.examples import Candidate, Example
from nomint.notes import NoteReader
from nomint.schemes.files import BUNDLED, bundled_scheme
from nomint.schemes.matching import matcher_for, prepositions_of
from nomint.schemes.scheme import Label, Scheme

if TYPE_CHECKING:
    from nomint.classifier import ExampleClassifier
    from nomint.context.dictionary import Dictionary

MODEL_LABELLED = "model-labelled"
PLACEHOLDER = re.compile(r"\{(head|modifier|verb)\}")

Finder = Callable[[Sentence], Iterable[Candidate]]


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


class Task:
    """What every scheme gets. A paper's subclass adds its own finder, models and tables."""

    name = "own"
    """A key of `TASKS` only where that paper's models serve."""
    paper_labels: tuple[str, ...] = ()
    """The labels that the paper's own figures are taken on."""
    finds_compounds = False
    """Whether a target is marked as one span, modifier first, and grouped by its lemmas."""
    settings: tuple[Setting, ...] = ()
    model_info: Mapping[str, ModelInfo] = {
        "default": ModelInfo("Baseline", "Always the commonest training label."),
        "rules": ModelInfo("Rules", "Readable rules over the words and their place in the tree."),
        "best": ModelInfo(
            "Best",
            "A calibrated classifier over the words, their place in the tree, and their vectors "
            "in context.",
        ),
    }
    """Every model by name, from the baseline `default` to `best`."""

    def __init__(
        self,
        scheme: Scheme | None = None,
        verb_of: Callable[[str, Resources], str] = lambda noun, resources: "",
        dictionary: "Callable[[], Dictionary | None] | None" = None,
    ) -> None:
        """A paper's task needs no scheme. `verb_of` is the language's lexicon, if it has one."""
        self.scheme = scheme or bundled_scheme(self.name)
        self.verb_of = verb_of
        self.dictionary = dictionary
        self.title = self.scheme.name
        self.language = self.scheme.language
        self.labels = self.scheme.labels
        self.has_dependent = self.scheme.has_dependent

    @property
    def label_names(self) -> list[str]:
        return self.scheme.label_names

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
        return self.scheme.guidelines.get(language, "")

    def label_named(self, typed: str) -> Label:
        return self.scheme.label_named(typed)

    def find_candidates(
        self, sentences: Iterable[Sentence], resources: Resources
    ) -> Iterator[Candidate]:
        """Every candidate in text order, with its context and any label the corpus gives it."""
        previous, find = "", self.finder(resources)
        reader = NoteReader(
            self.scheme,
            lambda example: self.complete(example, resources),
            finds_compounds=self.finds_compounds,
            is_strict=bool(self.paper_labels),
        )
        pattern = self.scheme.pattern
        awaits_tree, is_empty = pattern and pattern.needs_tree, True
        for sentence, following in _with_following(sentences):
            awaits_tree, is_empty = awaits_tree and not sentence.is_parsed, False
            last_start = None
            for candidate in reader.with_labels(list(find(sentence)), sentence):
                example = candidate.example
                example.previous = previous
                example.next = following.text if following else ""
                example.document = sentence.document
                example.id = f"{sentence.id}:{example.start}"
                if example.has_separate_modifier:
                    example.id += f":{example.modifier_start}"
                # `data collection` and `data collection process` start at the same place.
                elif example.start == last_start:
                    example.id += f"-{example.end}"
                last_start = example.start
                yield candidate
            previous = sentence.text if following else ""
        if awaits_tree and not is_empty:
            raise InputError("the pattern needs dependency trees, and this corpus has none")

    def finder(self, resources: Resources) -> Finder:
        """From each sentence of one corpus to its candidates, with lemmas, verb and spans."""
        assert self.scheme.pattern

        def verb_of(noun: str) -> str:
            return self.verb_of(noun, resources)

        match = matcher_for(self.scheme.pattern, verb_of)

        def find(sentence: Sentence) -> Iterable[Candidate]:
            found: dict[tuple[int, int], Candidate] = {}
            for head_at, dependent_at in match(sentence):
                head = sentence.tokens[head_at]
                lemma = _lemma(head)
                example = Example(lemma, "", verb_of(lemma), sentence, head.start, head.end)
                if dependent_at is not None:
                    word = sentence.tokens[dependent_at]
                    example.modifier = _lemma(word)
                    example.modifier_start, example.modifier_end = word.start, word.end
                # The words of a contraction share a span, and a judge would see them as one.
                found.setdefault((example.start, example.modifier_start), Candidate(example))
            return found.values()

        return find

    def is_scored(self, example: Example) -> bool:
        """False for a candidate that a fixed list settles, which never becomes an item."""
        return True

    def complete(self, example: Example, resources: Resources) -> Example:
        """Fill in what a table's row may lack, in place: the verb, and the spans of the words."""
        example.verb = example.verb or self.verb_of(example.head, resources)
        if not example.sentence:
            return example
        text = example.sentence.text
        if example.start == example.end:
            example.start, example.end = _nearest(example.head, text, example.modifier_start)
        if example.modifier and example.end and not example.has_separate_modifier:
            _mark_apart(example, text)
        return example

    def group(self, example: Example) -> str:
        """Examples of one group always share a side and a fold."""
        return example.document or example.sentence_text or example.lemmas.casefold()

    def readings(self, example: Example) -> dict[str, str]:
        """What each label would mean for this example, in plain words. It uses no model."""
        words = {"head": example.head, "modifier": example.modifier, "verb": example.verb}
        return {
            label.name: PLACEHOLDER.sub(lambda found: words[found[1]] or "…", label.gloss)
            for label in self.labels
        }

    def paraphrase(self, example: Example, label: str) -> str:
        return self.readings(example)[label] or label

    @cached_property
    def inherited_labels(self) -> set[str]:
        """Those that mean what they do in the built-in scheme that this one is based on."""
        glosses = {label.name: label.gloss for label in bundled_scheme(self.scheme.based_on).labels}
        kept = [label for label in self.labels if label.name in glosses]
        return {label.name for label in kept if label.gloss in ("", glosses[label.name])}

    def slices(self, example: Example, resources: Resources) -> dict[str, str]:
        """The example's value on each dimension that accuracy is broken down by."""
        slices = {"lemma": example.head}
        if self.has_dependent:
            slices["position"] = _position(example)
        return slices

    def models(
        self, resources: Resources, settings: Mapping[str, float], seed: int
    ) -> dict[str, "ExampleClassifier"]:
        """A new, unfitted model for each name in `model_info` that these resources allow."""
        models = self.new_models(resources, settings, seed)
        for model in models.values():
            model.reader = TargetReader(self, resources)
        return models

    def new_models(
        self, resources: Resources, settings: Mapping[str, float], seed: int
    ) -> dict[str, "ExampleClassifier"]:
        from nomint.baseline import DefaultModel
        from nomint.context.best import BestModel
        from nomint.context.rules import RulesModel

        dictionary = self.dictionary() if self.dictionary else None
        return {
            "default": DefaultModel(),
            "rules": RulesModel(self.language, dictionary, seed),
            "best": BestModel(self.language, dictionary, seed),
        }

    def default_model(self) -> "ExampleClassifier":
        """The trained `best` that ships with Nomint."""
        model = self.shipped_model()
        model.reader = TargetReader(self, Resources())
        return model

    def shipped_model(self) -> "ExampleClassifier":
        raise InputError(f"no model is shipped for “{self.title}”. Train one on its labels")


@dataclass
class TargetReader:
    """What a model asks of its task, to read a string or a row."""

    task: Task
    resources: Resources

    @property
    def has_dependent(self) -> bool:
        return self.task.has_dependent

    def complete(self, example: Example) -> Example:
        return self.task.complete(example, self.resources)

    def find(self, text: str) -> list[Example]:
        sentences = parse([("", text)], self.task.language)
        return [found.example for found in self.task.find_candidates(sentences, self.resources)]


def _lemma(token: Token) -> str:
    return token.lemma or token.form


def _mark_apart(example: Example, text: str) -> None:
    """Find the modifier, in a span that holds both words or else near the head."""
    start, end = example.start, example.end
    marked = " " * start + text[start:end]
    head = _nearest(example.head, marked, end)
    for span, searched in ((head, marked), ((start, end), text)):
        rest = searched[: span[0]] + " " * (span[1] - span[0]) + searched[span[1] :]
        if span[1] and (modifier := _nearest(example.modifier, rest, span[0]))[1]:
            example.start, example.end = span
            example.modifier_start, example.modifier_end = modifier
            return


def _nearest(word: str, text: str, place: int) -> tuple[int, int]:
    """The span of the word, or else of a longer form of it, or (0, 0) if the text has neither."""
    for ending in ("", r"\w{1,3}"):
        found = re.finditer(rf"(?<!\w){re.escape(word)}{ending}(?!\w)", text, re.IGNORECASE)
        if spans := [each.span() for each in found]:
            return min(spans, key=lambda span: abs(span[0] - place))
    return 0, 0


def _position(example: Example) -> str:
    """The dependent's preposition or relation. Without a tree, the side that it stands on."""
    at = example.modifier_index
    if example.sentence and at is not None and example.sentence.is_parsed:
        tree = universal(example.sentence)
        relation = tree.tokens[at].deprel
        return relation if "poss" in relation else [*prepositions_of(tree, at), relation][0]
    return "after the head" if example.modifier_start > example.start else "before the head"


def _with_following(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each sentence with the next one of its document, or None at the document's end."""
    for sentence, following in pairwise(chain(sentences, [None])):
        assert sentence
        yield sentence, following if following and following.document == sentence.document else None
