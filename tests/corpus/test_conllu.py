import gzip
import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nomint.corpus.conllu import read_conllu
from nomint.corpus.conllu_writing import format_sentence, write_conllu
from nomint.corpus.model import Sentence, Token
from nomint.corpus.spacing import lay_out
from nomint.errors import InputError
from nomint.files import limits
from tests.corpus.helpers import member, row, slices, words
from tests.outside import shared_data

BLANKS = "\t_" * 8 + "\n"
CONTRACTED = (
    f"# text = zum See\n1-2\tzum{BLANKS}{row(1, 'zu', 3)}{row(2, 'dem', 3)}"
    f"2.1\tgone{BLANKS}{row(3, 'See')}\n"
)


def read(text):
    return list(read_conllu(member(text, "a.conllu")))


def written(sentences):
    stream = io.StringIO()
    write_conllu(sentences, stream)
    return stream.getvalue()


def test_multiword_tokens_and_empty_nodes_are_kept():
    [sentence] = read(CONTRACTED)
    assert [token.form for token in sentence.tokens] == ["zu", "dem", "See"]
    assert slices(sentence) == ["zum", "zum", "See"]
    assert format_sentence(sentence) == CONTRACTED


def test_a_clitic_has_its_own_span():
    [sentence] = read(f"1-2\tAnn's{BLANKS}" + row(1, "Ann") + row(2, "'s") + row(3, "plan"))
    assert (sentence.text, slices(sentence)) == ("Ann's plan", ["Ann", "'s", "plan"])


def test_words_that_share_a_span_are_written_as_a_multiword_token():
    tokens = [Token("de", end=3), Token("el", end=3), Token("mar", start=4, end=7)]
    [sentence] = read(format_sentence(Sentence("del mar", tokens)))
    assert slices(sentence) == ["del", "del", "mar"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("comment", ["# text = 🙂 red fox\n", "", "# text = something else\n"])
def test_offsets_are_code_points(line_end, comment):
    text = comment + row(1, "🙂") + row(2, "red") + row(3, "fox")
    [sentence] = read(text.replace("\n", line_end))
    assert sentence.text == "🙂 red fox"
    assert (sentence.tokens[2].start, sentence.tokens[2].end) == (6, 9)


def test_documents_follow_newdoc():
    word = row(1, "a") + "\n"
    sentences = read(f"{word}# newdoc id = x\n{word}{word}# newdoc\n{word}")
    assert [sentence.document for sentence in sentences] == ["a", "x", "x", "a-2"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (f"3-2\tx{BLANKS}", "range 3-2"),
        (f"2-5\tx{BLANKS}", "runs past the last word"),
        ("2\tx\tx\n", "3 tab-separated columns"),
        (row(1, "x"), "Is a blank line missing"),
        (row(1, "b"), "Is a blank line missing"),
        (row(2, "x", head="9"), "head 9 is past"),
        (row(2, "x", head="2"), "head “2”"),
        (row(2, "x", head="one"), "head “one”"),
        (row(2, ""), "no form"),
    ],
)
def test_a_bad_row_is_named_by_sentence_and_line(bad, cause):
    text = f"{row(1, 'a')}\n\n# sent_id = second\n{row(1, 'b')}{bad}\n{row(1, 'c')}"
    with pytest.raises(InputError, match=f"a.conllu, line 6: in sentence “second”.*{cause}"):
        read(text)


def test_spaces_at_the_end_of_a_row_change_nothing():
    text = row(1, "a") + row(2, "b", misc="Lang=en")
    assert read(text.replace("\n", "  \n")) == read(text)


def test_a_file_cut_inside_a_sentence_is_refused():
    with pytest.raises(InputError, match=r"line 3: .*no words"):
        read(f"{row(1, 'a')}\n# text = b\n")


def test_an_overlong_sentence_is_refused():
    with pytest.raises(InputError, match="limit of 5,000"):
        read("".join(row(at + 1, "a") for at in range(limits.SENTENCE_TOKENS + 1)))


def test_a_line_break_in_a_sentence_does_not_break_the_file():
    tokens = [Token("It", end=2), Token("rains", start=3, end=8)]
    [sentence] = read(format_sentence(Sentence("It\nrains", tokens)))
    assert (sentence.text, slices(sentence)) == ("It rains", ["It", "rains"])


@given(st.lists(st.lists(st.tuples(words, st.booleans()), min_size=1), min_size=1, max_size=3))
def test_what_is_written_reads_back(drawn):
    sentences = []
    for number, pairs in enumerate(drawn):
        tokens = [Token(form, form, "X", deprel="dep", head=0) for form, _ in pairs]
        tokens[0].head = None
        text = lay_out(tokens, [spaced for _, spaced in pairs])
        sentences.append(Sentence(text, tokens, f"s{number}", f"d{number // 2}"))
    with_text = written(sentences)
    without_text = "\n".join(line for line in with_text.split("\n") if "# text" not in line)
    for back in (read(with_text), read(without_text)):
        for token in (token for sentence in back for token in sentence.tokens):
            token.misc = ""
        assert back == sentences


@given(st.integers(0, len(CONTRACTED)), st.integers(0, 5), st.text("\t\n#-._0129x ", max_size=3))
def test_a_damaged_file_is_read_or_refused(at, removed, inserted):
    with suppress(InputError):
        for sentence in read(CONTRACTED[:at] + inserted + CONTRACTED[at + removed :]):
            assert all(0 <= word.start < word.end <= len(sentence.text) for word in sentence.tokens)


def test_a_real_treebank_is_written_back_row_for_row():
    def rows(text):
        return [line for line in text.split("\n") if line[:1].isdigit() or line[:7] == "# text "]

    text = gzip.decompress(shared_data("english/gum_open.conllu.gz").read_bytes()).decode()
    assert rows(written(read(text))) == rows(text)
