"""Find and label the nominalizations in a text, a list of compounds or a corpus, as a stream."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nomint.compound_lists import Pair, is_headerless, is_list, pairs_in_line, pairs_in_tables
from nomint.corpus.detection import ITEMS, TEXT
from nomint.corpus.formats import corpus_members, detect_format
from nomint.corpus.language import language_of, likely_language
from nomint.corpus.markup import without_markup
from nomint.corpus.parser import parse
from nomint.corpus.raw import SAMPLE_LINES, paragraphs
from nomint.examples import Example
from nomint.files.text import lines, typed_lines
from nomint.sources import first_rows, has_modifiers, read_candidates
from nomint.task import Resources, Task
from nomint.tasks import shipped_task

if TYPE_CHECKING:
    from nomint.classifier import Evidence, ExampleClassifier

BATCH_SIZE = 500


@dataclass(frozen=True)
class Interpretation:
    example: Example
    label: str | None
    """None where the model abstains."""
    guess: str
    """The model's choice, whether or not it abstains."""
    confidence: float
    probabilities: dict[str, float]
    paraphrase: str
    """Of the guess."""
    evidence: "Evidence"
    model: str
    """Which model answered, and what it used, in plain words."""

    def as_json(self) -> dict[str, Any]:
        example = self.example
        marked = example.end > example.start
        return {
            "text": example.text,
            "verb": example.verb or None,
            "label": self.label,
            "confidence": self.confidence,
            "paraphrase": self.paraphrase if self.label else None,
            "guess": self.guess,
            "probabilities": self.probabilities,
            "modifier": example.modifier or None,
            "head": example.head,
            "document": example.document or None,
            "sentence": example.sentence.text if example.sentence else None,
            "start": example.start if marked else None,
            "end": example.end if marked else None,
            "modifier_start": example.modifier_start if example.has_separate_modifier else None,
            "modifier_end": example.modifier_end if example.has_separate_modifier else None,
            "evidence": [{"name": name, "value": value} for name, value in self.evidence],
            "model": self.model,
        }


def interpret(
    source: str | Path | Iterable[Example],
    task: Task,
    model: "ExampleClassifier | None" = None,
    *,
    resources: Resources | None = None,
    threshold: float = 0.0,
    explain: bool = True,
    model_name: str = "",
) -> Iterator[Interpretation]:
    """Interpret text, a file or ready examples, in order, with the shipped model by default.

    Below a confidence of `threshold` it abstains.
    """
    resources = resources or Resources()
    if isinstance(source, str):
        source = examples_in_text(typed_lines(source), task, resources)
    elif isinstance(source, Path):
        source = examples_in_file(source, task, resources)
    if not model_name:
        model_name = "the given model" if model else f"the shipped model for {task.title}"
    examples = iter(source)
    while batch := list(islice(examples, BATCH_SIZE)):
        model = model or task.default_model()
        yield from _interpret_batch(batch, task, model, model_name, threshold, explain)


def examples_in_text(
    text_lines: Iterable[str], task: Task, resources: Resources, document: str = ""
) -> Iterator[Example]:
    """Prose is read as a corpus is. In a list, bare compounds are taken at their word."""
    listed, passages = list_or_paragraphs(text_lines, task)
    for is_bare, run in groupby(passages, lambda line: listed and pairs_in_line(line) is not None):
        if is_bare:
            yield from _bare_examples(map(pairs_in_line, run), task, resources, document)
        else:
            sentences = parse(((document, passage) for passage in run), task.language)
            yield from (found.example for found in task.find_candidates(sentences, resources))


def list_or_paragraphs(text_lines: Iterable[str], task: Task) -> tuple[bool, Iterator[str]]:
    """Whether the text is a list of compounds, with its filled lines if so, or its paragraphs."""
    rest = without_markup(text_lines)
    sample = list(islice(rest, SAMPLE_LINES))
    if task.has_dependent and is_list(sample):
        return True, filter(None, chain(sample, rest))
    return False, paragraphs(chain(sample, rest))


def examples_in_file(path: Path, task: Task, resources: Resources) -> Iterator[Example]:
    """Any corpus or table of items. Plain text is read as if it had been typed."""
    found = detect_format(path)
    if found == TEXT and all(each == TEXT for _, each in corpus_members(path)):
        for member, _ in corpus_members(path):
            yield from examples_in_text(lines(member), task, resources, member.stem)
    elif found == ITEMS and task.has_dependent and is_headerless(path):
        yield from _bare_examples(pairs_in_tables(path), task, resources, "")
    else:
        yield from (each.example for each in read_candidates(path, task, resources))


def language_of_text(text: str, chosen: str = "") -> str:
    """A few words that look Spanish are English if only English finds a nominalization there."""
    language = language_of(text, chosen)
    if language == "es" and not chosen and text.isascii() and len(text) < 500:
        phrases = [words for part in re.split("[,;\n]", text) if (words := part.split())]
        if (
            all(len(words) <= 3 for words in phrases)
            and any(_is_deverbal(words[-1], "en") for words in phrases)
            and not any(_is_deverbal(word, "es") for word in re.findall(r"\w+", text))
        ):
            return "en"
    return language


def _is_deverbal(noun: str, language: str) -> bool:
    return bool(shipped_task(language).complete(Example(noun.lower()), Resources()).verb)


def language_of_file(path: Path, chosen: str = "") -> str:
    if detect_format(path) != ITEMS:
        return likely_language(path, chosen)
    if is_headerless(path) or has_modifiers(rows := first_rows(path)):
        return chosen or "en"
    words = "\n".join(row[name] for row in rows for name in ("head", "sentence") if name in row)
    return language_of(words, chosen, path.name)


def _bare_examples(
    rows: Iterable[list[Pair] | None], task: Task, resources: Resources, document: str
) -> Iterator[Example]:
    for modifier, head in chain.from_iterable(filter(None, rows)):
        yield task.complete(Example(head, modifier, document=document), resources)


def _interpret_batch(
    examples: list[Example],
    task: Task,
    model: "ExampleClassifier",
    model_name: str,
    threshold: float,
    explain: bool,
) -> Iterator[Interpretation]:
    predicted = model.predict_proba(examples)
    rows, guesses = predicted.tolist(), model.choose(predicted).tolist()
    evidence = model.explain(examples) if explain else [[] for _ in examples]
    inputs = model.used_on(examples).items()
    if used := "; ".join(f"{what.lower()}: {which}" for what, which in inputs):
        model_name += f" ({used})"
    for example, row, guess, reasons in zip(examples, rows, guesses, evidence, strict=True):
        probabilities = dict(zip(model.classes_.tolist(), row, strict=True))
        confidence = probabilities[guess]
        yield Interpretation(
            example,
            guess if confidence >= threshold else None,
            guess,
            confidence,
            probabilities,
            task.paraphrase(example, guess),
            reasons,
            model_name,
        )
