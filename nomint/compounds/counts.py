"""Count tuples, and keep the counts in a `verb, relation, noun, count` file.

A sharded count is `count_tuples` and `write_counts` on each shard, then `merge_counts` on those
files, then `without_words_seen_once`. Dropping words any earlier would lose those that two shards
saw once each.
"""

import gzip
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from nomint.compounds.lexicon import load_lexicon
from nomint.compounds.tuples import ARGUMENTS, RELATIONS, SOLE, Tuple, tuples_in
from nomint.corpus.model import Sentence
from nomint.errors import InputError

COLUMNS = ("verb", "relation", "noun", "count")
MAX_COUNT_DIGITS = 15


def count_tuples(sentences: Iterable[Sentence], language: str = "en") -> Counter[Tuple]:
    """Every relation of `nomint.compounds.tuples` for English, else SUBJ and OBJ alone."""
    if language == "en":
        deverbal = load_lexicon().deverbal_nouns
        return Counter(found for sentence in sentences for found in tuples_in(sentence, deverbal))
    return Counter(
        found for sentence in sentences for found in tuples_in(sentence) if found[1] in ARGUMENTS
    )


def without_words_seen_once(counts: Mapping[Tuple, int]) -> Counter[Tuple]:
    seen: Counter[str] = Counter()
    for (verb, relation, noun), count in counts.items():
        if relation != SOLE:  # the same occurrence is already there as SUBJ
            seen[verb] += count
            seen[noun] += count
    return Counter({key: n for key, n in counts.items() if seen[key[0]] > 1 and seen[key[2]] > 1})


def write_counts(counts: Mapping[Tuple, int], path: Path) -> None:
    """Write sorted TSV, gzipped if the name ends in .gz. Equal counts give equal bytes."""
    rows = sorted(
        f"{verb}\t{relation}\t{noun}\t{n}\n" for (verb, relation, noun), n in counts.items()
    )
    data = "".join(["\t".join(COLUMNS) + "\n", *rows]).encode()
    path.write_bytes(gzip.compress(data, 5, mtime=0) if path.suffix == ".gz" else data)


def read_counts(path: Path) -> Counter[Tuple]:
    return merge_counts([path])


def merge_counts(paths: Iterable[Path]) -> Counter[Tuple]:
    """The sum of several count files."""
    from nomint.tables.reading import read_table

    counts: Counter[Tuple] = Counter()
    relations = {relation: relation for relation in RELATIONS}
    words: dict[str, str] = {}  # one string per word, however many rows have it
    for path in paths:
        table = read_table(path, COLUMNS)
        if missing := [column for column in COLUMNS if column not in table.columns]:
            raise InputError(f"a count table needs the column “{missing[0]}”", path.name)
        for line, row in table:
            verb, noun, count = row["verb"].lower(), row["noun"].lower(), row["count"]
            relation = relations.get(row["relation"].upper())
            if relation is None:
                cause = f"“{row['relation']}” is not a relation. Use one of: {', '.join(RELATIONS)}"
                raise InputError(cause, path.name, line)
            if not (verb and noun):
                raise InputError("the verb or the noun is missing", path.name, line)
            if not count.isdecimal() or len(count) > MAX_COUNT_DIGITS:
                raise InputError(f"“{count}” is not a count", path.name, line)
            key = words.setdefault(verb, verb), relation, words.setdefault(noun, noun)
            counts[key] = counts.get(key, 0) + int(count)
    return counts
