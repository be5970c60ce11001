from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nomint.compounds.counts import count_tuples
from nomint.corpus.bnc import read_bnc
from nomint.corpus.formats import read_corpus
from nomint.corpus.penn import read_penn
from nomint.corpus.vertical import read_vertical
from nomint.errors import InputError
from tests.corpus.helpers import member, save, slices, words
from tests.outside import shared_data

BNC = Path(__file__).parent / "fixtures" / "bnc.xml"


def texts(sentences):
    return [sentence.text for sentence in sentences]


def test_bnc_keeps_its_own_spacing_and_ids():
    sentences = list(read_corpus(BNC))
    assert texts(sentences) == [
        "Satellite observation",
        "Of course engineers didn't launch the ‘probe’.",
        "The agency's decision was criticised by pilots & crews.",
        "Fuel … consumption",
    ]
    assert (sentences[1].id, sentences[1].document) == ("ZZ1-2", "ZZ1")


def test_bnc_gives_tuples():
    assert set(count_tuples(read_corpus(BNC))) == {
        ("observation", "COMPOUND", "satellite"),
        ("launch", "SUBJ", "engineer"),
        ("launch", "OBJ", "probe"),
        ("decision", "POSS", "agency"),
        ("criticise", "OBJ", "decision"),
        ("criticise", "SUBJ", "pilot"),
    }


def test_penn_reads_as_ordinary_text_without_traces():
    tree = """( (S (`` ``) (NP-SBJ-1 (NNS Prices) (-LRB- -LRB-) ($ $) (CD 1\\/2) (-RRB- -RRB-))
        (VP (VBD did) (RB n't) (VP (VB rise) (NP (-NONE- *-1)))) (. .) ('' '')) )(NP (NN Next))"""
    assert texts(read_penn(member(tree))) == ["“Prices ($1/2) didn't rise.”", "Next"]


@pytest.mark.parametrize(
    ("trees", "message"),
    [
        ("(S (NN a))\n(S (NP (NN b))\n", "line 2: the tree that opens here is never closed"),
        ("(ROOT (S (NN a))\n(ROOT (NN b)))\n", "line 1: the tree that opens here is never closed"),
        ("(S (NN a))\n(S (NN b)))\n", r"line 2: “\)”"),
        ("(S (NN a b))\n", "line 1: “a”"),
    ],
)
def test_bad_brackets_name_their_line(trees, message):
    with pytest.raises(InputError, match=message):
        list(read_penn(member(trees)))


@pytest.mark.parametrize(
    "content",
    [
        "<s>\nDogs\tNNS\tdog\nbit\tVVD\tbite\nmen\tNNS\tman\n.\tSENT\t.\n</s>\n<s>\nNo\tUH\tno\n",
        "Dogs\tdog\tNN2\nbit\tbite\tVVD\nmen\tman\tNN2\n.\t.\tPUN\n\nNo\tno\tITJ\n",
        "Dogs\tNNS\nbit\tVBD\nmen\tNNS\n.\t.\nNo\tUH\n",
        "Dogs\tNOUN\tdog\nbit\tVERB\tbite\nmen\tNOUN\tman\n.\tPUNCT\t.\nNo\tINTJ\tno\n",
        "Dogs\tdogs\tNNS\t<unknown>\nbit\tbit\tVVD\tbite\nmen\tmen\tNNS\tman\n.\t.\t.\t.\nNo\tno\tUH\tno",
        "<doc>\n<s>\nDogs\tNNS\tdog-n\nbit\tVVD\tbite-v\nmen\tNNS\tman-n\n<g/>\n.\tSENT\t.-x\n</s>\n"
        "<s>\nNo\tUH\tno-x\n</s>\n</doc>\n",
    ],
)
def test_vertical_layouts_read_alike(tmp_path, content):
    sentences = list(read_corpus(save(tmp_path, "corpus.txt", content)))
    assert texts(sentences) == ["Dogs bit men.", "No"]
    assert set(count_tuples(sentences)) == {("bite", "SUBJ", "dog"), ("bite", "OBJ", "man")}


def test_vertical_documents_and_bad_rows():
    content = '<text id="a&amp;b">\nx\tNN\n</text>\n<text>\ny\tNN\nz\tNN\n</text>\n'
    assert [each.document for each in read_vertical(member(content))] == ["a&b", "test-2"]
    with pytest.raises(InputError, match="line 8: a word's row needs 2"):
        list(read_vertical(member(content + "untagged\n")))


@given(st.lists(st.lists(words, min_size=1, max_size=6), min_size=1, max_size=3))
def test_every_reader_gives_back_the_words_with_true_offsets(sentences):
    def each(word, sentence, quote=escape):
        return "".join(
            sentence.format("".join(word.format(quote(form)) for form in forms))
            for forms in sentences
        )

    bnc = each('<w c5="NN1">{} </w>', "<s>{}</s>")
    for read in (
        read_bnc(member(f"<bncDoc>{bnc}</bncDoc>")),
        read_penn(member(each("(NN {})\n", "(S {})", str))),
        read_vertical(member(each("{}\tNN\n", "<s>\n{}</s>\n"))),
    ):
        assert [slices(sentence) for sentence in read] == [
            [form.replace("''", "”") for form in forms] if read.__name__ != "read_bnc" else forms
            for forms in sentences
        ]


@pytest.mark.parametrize("extension", ["ptb", "vrt"])
def test_a_real_document_reads_as_its_conllu_does(extension):
    gold = list(read_corpus(shared_data("formats/GUM_news_nasa.conllu")))
    tagged = list(read_corpus(shared_data(f"formats/GUM_news_nasa.{extension}")))
    assert texts(tagged) == texts(gold)
    expected = count_tuples(gold)
    assert (count_tuples(tagged) & expected).total() > 0.7 * expected.total()
