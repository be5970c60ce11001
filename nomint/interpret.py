"""Find and label the nominalizations in a text, a list of compounds or a corpus, as a stream."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nomint.corpus.detection import TEXT
from nomint.corpus.formats import corpus_members, detect_format
from nomint.corpus.parser import parse
from nomint.corpus.text import composed, lines
from nomint.examples import Example
from nomint.sources import read_candidates
from nomint.task import Resources, Task

if TYPE_CHECKING:
    from nomint.classifier import Evidence, ExampleClassifier

BATCH_SIZE = 500

WORD = r"\w+(?:[-'’&]\w+)*"
# Two columns pasted from a table have a tab between them, so that modifier may be several words.
COMPOUND = re.compile(rf"({WORD}(?: {WORD}){{0,3}}(?=\t)|{WORD})\s+({WORD})")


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
            "evidence": [{"name": name, "value": value} for name, value in self.evidence],
        }


def interpret(
    source: str | Path | Iterable[Example],
    task: Task,
    model: "ExampleClassifier | None" = None,
    *,
    resources: Resources | None = None,
    threshold: float = 0.0,
    explain: bool = True,
) -> Iterator[Interpretation]:
    """Interpret text, a file or ready examples, in order, with the shipped model by default.

    Below a confidence of `threshold` it abstains.
    """
    resources = resources or Resources()
    if isinstance(source, str):
        source = examples_in_text(source.splitlines(), task, resources)
    elif isinstance(source, Path):
        source = examples_in_file(source, task, resources)
    examples = iter(source)
    while batch := list(islice(examples, BATCH_SIZE)):
        model = model or task.default_model()
        yield from _interpret_batch(batch, task, model, threshold, explain)


def examples_in_text(
    text_lines: Iterable[str], task: Task, resources: Resources, document: str = ""
) -> Iterator[Example]:
    """A line of bare compounds, with commas between them, is taken at its word and not parsed."""
    written = filter(None, (composed(line).strip() for line in text_lines))
    for is_list, run in groupby(written, lambda line: task.needs_modifier and _is_list(line)):
        if is_list:
            for modifier, head in chain.from_iterable(map(COMPOUND.findall, run)):
                yield task.complete(Example(head, modifier, document=document), resources)
        else:
            sentences = parse(((document, line) for line in run), task.language)
            yield from (found.example for found in task.find_candidates(sentences, resources))


def examples_in_file(path: Path, task: Task, resources: Resources) -> Iterator[Example]:
    """Any corpus or table of items. Plain text is read as if it had been typed."""
    if detect_format(path) == TEXT and all(found == TEXT for _, found in corpus_members(path)):
        for member, _ in corpus_members(path):
            yield from examples_in_text(lines(member), task, resources, member.stem)
    else:
        yield from (found.example for found in read_candidates(path, task, resources))


def _is_list(line: str) -> bool:
    return all(COMPOUND.fullmatch(part.strip()) for part in re.split("[,;]", line.rstrip(",;")))


def _interpret_batch(
    examples: list[Example], task: Task, model: "ExampleClassifier", threshold: float, explain: bool
) -> Iterator[Interpretation]:
    predicted = model.predict_proba(examples)
    rows, guesses = predicted.tolist(), model.choose(predicted).tolist()
    evidence = model.explain(examples) if explain else [[] for _ in examples]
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
        )
