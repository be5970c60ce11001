import pytest

from nomint.corpus.formats import read_corpus
from nomint.corpus.language import language_of, likely_language
from nomint.tasks import LANGUAGES
from tests.corpus.helpers import row, save


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_corpus_shows_its_language_parsed_or_raw(tmp_path, language):
    sample = LANGUAGES[language].sample
    text = "\n".join(sentence.text for sentence in read_corpus(sample, language))
    save(tmp_path, "a.txt", "")
    save(tmp_path, "b.txt", text.encode("utf-16"))
    assert likely_language(sample) == likely_language(tmp_path) == language


def test_conllu_shows_its_language_without_text_comments(tmp_path):
    assert likely_language(save(tmp_path, "a", row(1, "los") + row(2, "trenes"))) == "es"


def test_ancora_is_spanish_whatever_its_words(tmp_path):
    assert likely_language(save(tmp_path, "a.xml", "<article>the</article>")) == "es"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("satellite observation", "en"),
        ("de facto ruling, LA police", "en"),
        ("car lover\nla riots, los angeles", "en"),
        ("La aprobación de la ley llegó tarde.", "es"),
    ],
)
def test_a_few_words_are_english_unless_they_show_otherwise(text, language):
    assert language_of(text) == language
