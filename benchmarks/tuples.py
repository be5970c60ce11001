"""How well and how fast tuples are read from tagged and raw text, against EWT's gold trees."""

import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import groupby, islice
from pathlib import Path

from benchmarks.corpora import parser_with_data
from nomint.compounds.counts import count_tuples
from nomint.compounds.tuples import ARGUMENTS, Tuple
from nomint.corpus.chunker import chunk
from nomint.corpus.formats import read_corpus
from nomint.corpus.model import Sentence, Token
from nomint.corpus.parser import load_parser, parse

RELATIONS = (*ARGUMENTS, "OF", "BY", "POSS", "COMPOUND")
BOTH = "SUBJ and OBJ"
TIMED_SENTENCES = 1500


def gold_sentences(data: Path, held_out: bool) -> list[Sentence]:
    """A fifth of the documents is held out. The chunker's rules were written on the rest."""
    return [
        sentence
        for sentence in read_corpus(data / "english" / "ewt.conllu.gz")
        if (zlib.crc32(sentence.document.encode()) % 5 == 0) == held_out
    ]


def chunked(words: Iterable[Token]) -> Sentence:
    """The chunker's analysis, from nothing but the forms and Penn tags."""
    sentence = Sentence("", [Token(word.form, xpos=word.xpos) for word in words])
    chunk(sentence)
    return sentence


def scores(
    gold: list[Sentence], found: list[list[Sentence]]
) -> dict[str, tuple[float, float, int]]:
    """Precision, recall and the gold count. A tuple is right only in its own sentence."""
    right: Counter[str] = Counter()
    given: Counter[str] = Counter()
    wanted: Counter[str] = Counter()

    def add(totals: Counter[str], tuples: Counter[Tuple]) -> None:
        for (_, relation, _), count in tuples.items():
            totals[relation] += count
            totals[BOTH] += count * (relation in ARGUMENTS)

    for sentence, analysis in zip(gold, found, strict=True):
        expected, actual = count_tuples([sentence]), count_tuples(analysis)
        add(wanted, expected)
        add(given, actual)
        add(right, expected & actual)
    return {
        name: (right[name] / max(given[name], 1), right[name] / max(wanted[name], 1), wanted[name])
        for name in (BOTH, *RELATIONS)
    }


def parsed_by_spacy(gold: list[Sentence]) -> list[list[Sentence]]:
    texts = ((str(at), sentence.text) for at, sentence in enumerate(gold))
    return [list(run) for _, run in groupby(parse(texts, "en"), lambda found: found.document)]


def counting_ratio(data: Path) -> float:
    """Reading, lemmatising, chunking and counting a vertical file, against parsing alone."""
    sentences = list(islice(gold_sentences(data, held_out=True), TIMED_SENTENCES))
    documents = [
        " ".join(sentence.text for sentence in run)
        for _, run in groupby(sentences, lambda sentence: sentence.document)
    ]
    with tempfile.TemporaryDirectory() as folder:
        tagged = Path(folder, "tagged.vrt")
        rows = ("".join(f"{w.form}\t{w.xpos}\n" for w in each.tokens) for each in sentences)
        tagged.write_text("".join(f"<s>\n{words}</s>\n" for words in rows), encoding="utf-8")
        # Each side loads its model or word lists before it is timed.
        parser = load_parser("en")
        count_tuples([chunked([Token("words", xpos="NNS")])])
        started = time.process_time()
        count_tuples(read_corpus(tagged))
        counted = time.process_time()
        list(parser.pipe(documents, batch_size=32))
        parsing = time.process_time() - counted
    return parsing / (counted - started)


def main() -> None:
    data = parser_with_data(__doc__).parse_args().data
    # Speed comes first, while the chunker's caches are still cold.
    print(f"Counting tagged text, against parsing it with spaCy: {counting_ratio(data):.1f}x")
    gold = gold_sentences(data, held_out=True)
    print(f"{len(gold):,} held-out sentences, {sum(len(each.tokens) for each in gold):,} words")
    by_spacy = parsed_by_spacy(gold)
    for title, found in {
        "Chunker, on gold tags": [[chunked(sentence.tokens)] for sentence in gold],
        "Chunker, on spaCy's tags": [[chunked(each.tokens) for each in run] for run in by_spacy],
        "spaCy, on raw text": by_spacy,
    }.items():
        print(f"\n{title:26} precision  recall  gold tuples")
        for relation, (precision, recall, count) in scores(gold, found).items():
            print(f"  {relation:24} {precision:9.1%} {recall:7.1%} {count:12,}")


if __name__ == "__main__":
    main()
