"""Subtitles and WikiExtractor's articles are read as their words alone."""

import pytest

from nomint.compounds.shards import count_shard, split_corpus
from nomint.corpus.formats import detect_format, read_corpus
from nomint.corpus.language import likely_language
from nomint.corpus.model import Sentence
from nomint.errors import InputError
from tests.corpus.helpers import save
from tests.evaluation.test_commands import results
from tests.outside import parser_model

SAID = ["They have stopped all car production at R&D.", "[door slams]", "Since when", "1984"]
SRT = """1
00:00:01,000 --> 00:00:03,500
{\\an8}They have stopped
<i>all car</i>

2
00:00:03,600 --> 00:00:05,000 X1:40 X2:600
<font color="#ffffff">production at R&D.</font>
3
00:00:05,100 --> 00:00:06,000
[door slams]

4
00:00:06,100 --> 00:00:08,000
- Since when
- 1984
"""
VTT = """WEBVTT
Kind: captions

STYLE
::cue { color: red }

NOTE checked against
the second recording

opening line
00:01.000 --> 00:03.500 align:start
\x20
<v Ann>They<00:00:01.200><c> have</c> stopped all car

00:03.600 --> 00:05.000
They have stopped all car
production at R&amp;D.

00:05.100 --> 00:08.000
[door slams]
&gt;&gt; Since when
&gt;&gt; 1984
"""
SBV = """0:00:01.000,0:00:03.500
They have stopped all car

0:00:03.600,0:00:08.000
production at R&D.
[door slams]
Since when
- 1984
"""
ARTICLES = """<doc id="12" url="https://example.org/?curid=12" title="Cars &amp; vans">
Cars &amp; vans

They have stopped all &lt;a href="Car"&gt;car&lt;/a&gt; production.

</doc>
<doc id="25" url="https://example.org/?curid=25" title="Nothing">
</doc>
<doc id="39" url="https://example.org/?curid=39" title="Water">
The town pays for water treatment.
</doc>
"""


def unparsed(texts, language):
    return (Sentence(line, document=name) for name, text in texts for line in text.splitlines())


def read(folder, text, name="wiki_00"):
    return list(read_corpus(save(folder, name, text), parse=unparsed))


@pytest.mark.parametrize("text", [SRT, VTT, SBV, "\ufeff" + SRT.replace("\n", "\r\n")])
def test_subtitles_give_what_is_said(tmp_path, text):
    assert [each.text for each in read(tmp_path, text, "film.txt")] == SAID


def test_prose_that_quotes_a_cue_keeps_it(tmp_path):
    lines = ["A cue has its times.", "They look so.", "00:00:01,000 --> 00:00:03,500", "<i>Hi.</i>"]
    assert [each.text for each in read(tmp_path, "\n".join(lines))] == lines


def test_each_article_is_a_document_with_its_metadata(tmp_path):
    assert [(s.document, s.metadata["title"], s.text) for s in read(tmp_path, ARTICLES)] == [
        ("12", "Cars & vans", "Cars & vans"),
        ("12", "Cars & vans", "They have stopped all car production."),
        ("39", "Water", "The town pays for water treatment."),
    ]


def test_the_language_is_that_of_the_words(tmp_path):
    cue = '00:00:01,000 --> 00:00:03,500\n<font color="white" face="Times New Roman">{}</font>\n\n'
    text = "".join(map(cue.format, ["¿Qué pasó?", "No lo sé.", "Vamos a la casa."]))
    assert likely_language(save(tmp_path, "a.srt", text)) == "es"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARTICLES.removesuffix("</doc>\n"), "line 9: this <doc> has no </doc>"),
        (ARTICLES.replace("</doc>\n", "", 1), "line 1: this <doc> has no </doc>"),
        (ARTICLES + "Stray words.\n", "line 12: this line is outside any <doc>"),
        ('<doc id="1">\n<p>It rains.</p>\n</doc>\n', "XML that opens with <doc>"),
        ("<DOC>\n<DOCNO>1</DOCNO>\n<TEXT>\nIt rains.\n</TEXT>\n</DOC>\n", "opens with <DOC>"),
        ("[Script Info]\nTitle: A film\n", "Save them as SRT or WebVTT"),
    ],
)
def test_markup_that_would_be_misread_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


def test_vertical_text_in_doc_elements_is_still_vertical(tmp_path):
    text = '<doc id="1">\nIt\tPRP\tit\nrains\tVBZ\train\n</doc>\n'
    assert detect_format(save(tmp_path, "a", text)).name == "vertical"


@pytest.mark.parametrize("text", [SRT, ARTICLES])
def test_typed_saved_and_counted_text_is_read_alike(tmp_path, text):
    parser_model("en")
    path = save(tmp_path, "a.txt", text)
    typed, saved = ([each["sentence"] for each in results(source)] for source in (text, path))
    assert typed == saved
    assert typed[0].startswith("They have stopped all car production")
    words = sum(count_shard(shard).words for shard in split_corpus(path, tmp_path))
    assert words == sum(len(each.tokens) for each in read_corpus(path))
