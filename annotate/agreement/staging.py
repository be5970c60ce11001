"""A scratch database that holds a table of votes while it is checked, so that memory need not."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import groupby
from operator import attrgetter, itemgetter
from tempfile import NamedTemporaryFile

import orjson
from django.conf import settings

from annotate.bulk import batches
from annotate.jobs.running import require_room
from nomint.agreement.votes import Row, VoteTable, ratings_of

SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -16000;
CREATE TABLE first_row (line INTEGER PRIMARY KEY, item TEXT UNIQUE, cells BLOB);
CREATE TABLE vote (
    item TEXT, judge TEXT, label TEXT, line INTEGER, PRIMARY KEY (item, judge, label)
) WITHOUT ROWID;
CREATE TABLE study_item (id INTEGER PRIMARY KEY, key TEXT, lemmas TEXT, text TEXT);
CREATE INDEX by_key ON study_item (key);
CREATE INDEX by_words ON study_item (lemmas, text);
CREATE TABLE matched (line INTEGER PRIMARY KEY, id INTEGER UNIQUE);
"""


class Stage:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add_table(self, table: VoteTable, columns: dict[str, str]) -> None:
        """A repeated vote is kept once. `columns` names the other cells that are worth keeping."""

        def cells(row: Row) -> bytes:
            return orjson.dumps({name: row.cells.get(at, "") for name, at in columns.items()})

        for rows in batches(table):
            firsts = (next(run) for _, run in groupby(rows, attrgetter("item")))
            self._insert("first_row", [(row.line, row.item, cells(row)) for row in firsts])
            self._insert("vote", [(r.item, *vote, r.line) for r in rows for vote in r.votes])
        conflict = self._database.execute("""
            SELECT line, item, judge, label FROM vote WHERE (item, judge) =
                (SELECT item, judge FROM vote GROUP BY item, judge HAVING count(*) > 1)
            ORDER BY line
        """)
        # This refuses such votes, in the words that the command uses.
        ratings_of((Row(n, item, [(j, label)], {}) for n, item, j, label in conflict), table.name)

    def votes_by_judge(self) -> Counter[str]:
        """In the order of their first votes."""
        query = "SELECT judge, count(*) FROM vote GROUP BY judge ORDER BY min(line), judge"
        return Counter(dict(self._database.execute(query)))

    def rows(self) -> Iterator[tuple[Row, int | None]]:
        """Each item's first row, with all its votes, and the study's item that it has matched."""
        found = self._database.execute("""
            SELECT first_row.line, item, cells, id, judge, label
            FROM first_row CROSS JOIN vote USING (item)
            LEFT JOIN matched ON matched.line = first_row.line
            ORDER BY first_row.line
        """)
        for (line, item, cells, item_id), votes in groupby(found, itemgetter(0, 1, 2, 3)):
            yield Row(line, item, [vote[4:] for vote in votes], orjson.loads(cells)), item_id

    def add_items(self, items: Iterable[tuple[int, str, str, str]]) -> None:
        """The study's own, as id, key, lemmas and sentence."""
        for batch in batches(items):
            self._insert("study_item", batch)

    def with_key(self, key: str) -> list[tuple[int, str]]:
        """The ids and lemmas of the study's items."""
        query = "SELECT id, lemmas FROM study_item WHERE key = ?"
        return self._database.execute(query, [key]).fetchall()

    def with_words(self, lemmas: str, text: str) -> list[int]:
        """With no sentence, any will do."""
        query = "SELECT id FROM study_item WHERE lemmas = :lemmas"
        query += " AND text = :text" if text else ""
        return [pk for (pk,) in self._database.execute(query, {"lemmas": lemmas, "text": text})]

    def match(self, line: int, item_id: int) -> int:
        """Returns the first line that matched this item."""
        self._database.execute("INSERT OR IGNORE INTO matched VALUES (?, ?)", [line, item_id])
        query = "SELECT line FROM matched WHERE id = ?"
        return self._database.execute(query, [item_id]).fetchone()[0]

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        require_room()
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            self._database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)


@contextmanager
def empty_stage() -> Iterator[Stage]:
    with (
        NamedTemporaryFile(prefix="votes-", dir=settings.FILE_UPLOAD_TEMP_DIR) as file,
        closing(sqlite3.connect(file.name)) as database,
    ):
        database.executescript(SCHEMA)
        yield Stage(database)
