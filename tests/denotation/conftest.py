import pytest

from nomint.denotation.task import DenotationTask
from tests.denotation import trees


@pytest.fixture
def treebank(tmp_path):
    text = trees.document(trees.APPROVAL, trees.QUESTION)
    return trees.write(tmp_path / "treebank", "news.tbf.xml", text)


@pytest.fixture
def nouns(tmp_path):
    return trees.write(tmp_path / "nouns", "not-its-lemma.lex.xml", trees.ENTRY)


@pytest.fixture(scope="session")
def sample():
    """The bundled sample's examples and labels."""
    found = trees.candidates(DenotationTask().sample)
    return [each.example for each in found], [each.label for each in found]
