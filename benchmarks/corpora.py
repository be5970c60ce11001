"""The public corpora, where docs/corpora.md says to put them."""

from argparse import ArgumentParser
from pathlib import Path

from nomint.evaluation.labelled import read_labelled
from nomint.examples import Example
from nomint.task import Resources
from nomint.tasks import TASKS

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

Items = tuple[list[Example], list[str]]


def parser_with_data(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of corpora")
    return parser


def read_compounds(data: Path, name: str) -> Items:
    return read_labelled(data / "english" / name, TASKS["compounds"], Resources())[:2]


def ancora_lexicons(data: Path) -> Resources:
    folder = data / "spanish"
    return Resources(nouns=folder / "ancora-noun-es.tar.gz", verbs=folder / "ancora-verb-es.tar.gz")


def read_ancora(data: Path) -> Items:
    treebank = data / "spanish" / "ancora-2.0.tar.gz"
    return read_labelled(treebank, TASKS["denotation"], ancora_lexicons(data))[:2]
