"""Read and write many rows, in short transactions, so that judges never wait long."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.db.models.expressions import RawSQL
from django.db.models.lookups import Exact

BATCH_SIZE = 2000
LARGEST_ID = 2**63 - 1
# A longer statement takes more time to prepare than it saves.
ROWS_A_STATEMENT = 100
# No plan is slow on fewer rows than this.
FEWEST_TO_ANALYSE = 200
SLOW_TO_ANALYSE = (models.TextField, models.BinaryField, models.JSONField)

_added: ContextVar[Counter[str]] = ContextVar("added")

T = TypeVar("T")
Commit = Callable[[], AbstractContextManager[None]]
"""Opens a transaction: `Attempt.commit` in a job, or else `transaction.atomic`."""


def batches(values: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def id_list(ids: Iterable[int]) -> RawSQL:
    """For `pk__in`, which is slower at preparing a long list than the database is at using it."""
    return RawSQL(ids_in_sql(ids), ())


def ids_in_sql(ids: Iterable[int]) -> str:
    return ",".join([f"{pk:d}" for pk in ids]) or "NULL"


def unindexed(name: str, value: Any) -> Exact:
    """The condition that a number has this value, for a subquery that has a better index to use.

    A database that takes a new study or round to be small would read all of it for each row of
    the outer query. Adding 0 rules that column's indexes out.
    """
    return Exact(models.F(name) + 0, value)


def insert_rows(model: type[models.Model], rows: Sequence[dict[str, Any]], **shared: Any) -> None:
    """As `bulk_create`, but quicker. Rows have their keys in one order, and all get `shared`."""
    if not rows:
        return
    defaults = {
        field.attname: field.get_db_prep_save(field.get_default(), connection)
        for field in model._meta.concrete_fields
        if not field.primary_key and field.attname not in rows[0]
    }
    columns = dict(zip(rows[0], zip(*map(dict.values, rows), strict=True), strict=True))
    # Most columns hold one value, which is sent once and not for each row.
    varying = {name: v for name, v in columns.items() if v.count(v[0]) < len(rows)}
    same = defaults | shared | {name: v[0] for name, v in columns.items() if name not in varying}
    names = ", ".join(map(connection.ops.quote_name, [*varying, *same]))
    selected = [_typed(f"column{at}", model, name) for at, name in enumerate(varying, 2)]
    selected += ["%s"] * len(same)
    # So as to undo a statement that fails, SQLite would copy each page that it changes. The
    # transaction undoes it here.
    insert = "INSERT OR FAIL" if connection.vendor == "sqlite" else "INSERT"
    values = zip(*varying.values(), strict=True) if varying else [()] * len(rows)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        for size, alike in groupby(batches(values, ROWS_A_STATEMENT), len):
            # A row of VALUES cannot be empty, so each begins with a zero.
            listed = ", ".join([f"(0{', %s' * len(varying)})"] * size)
            cursor.executemany(
                f"{insert} INTO {model._meta.db_table} ({names}) "
                f"SELECT {', '.join(selected)} FROM (VALUES {listed}) AS listed",
                [[*same.values(), *chain.from_iterable(batch)] for batch in alike],
            )
    note_added(model, len(rows))


@contextmanager
def one_load() -> Iterator[None]:
    """The batches that are added within the block count together for `note_added`."""
    token = _added.set(Counter())
    try:
        yield
    finally:
        _added.reset(token)


def note_added(model: type[models.Model], count: int) -> None:
    """Renews PostgreSQL's statistics of the table whenever the present load has doubled.

    Until then it plans as if the new study or corpus had no rows, and a join can take minutes.
    Autovacuum comes too late for the load's own queries, and only if the table grew by a tenth.
    """
    added, table = _added.get(Counter()), model._meta.db_table
    before, added[table] = added[table], added[table] + count
    steps = [(rows // FEWEST_TO_ANALYSE).bit_length() for rows in (before, added[table])]
    if connection.vendor == "postgresql" and steps[0] < steps[1]:
        fields = (f for f in model._meta.concrete_fields if not isinstance(f, SLOW_TO_ANALYSE))
        columns = ", ".join(f'"{field.column}"' for field in fields)
        with connection.cursor() as cursor:
            # To wait for another job's analysis could be to deadlock with it.
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {table} ({columns})")


def _typed(column: str, model: type[models.Model], name: str) -> str:
    """PostgreSQL takes any string in VALUES for text. A cast to varchar would cut it short."""
    field: Any = model._meta.get_field(name)
    if connection.vendor == "sqlite" or isinstance(field, models.CharField):
        return column
    return f"CAST({column} AS {field.db_type(connection)})"


def in_pages(rows: "models.QuerySet[Any]", size: int = BATCH_SIZE) -> Iterator[list[Any]]:
    """Rows in order of id. No cursor stays open between pages, so the caller may write."""
    last = 0
    while page := list(rows.filter(pk__gt=last).order_by("pk")[:size]):
        last = page[-1].pk
        yield page


def delete_in_batches(rows: "models.QuerySet[Any]", commit: Commit, size: int = BATCH_SIZE) -> None:
    for page in in_pages(rows.values_list("pk", named=True), size):
        with commit():
            rows.model.objects.filter(pk__in=id_list(row.pk for row in page)).only("pk").delete()
