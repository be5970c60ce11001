"""Write many rows in short transactions, so that judges never wait long for the database."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import chain, groupby, islice
from typing import Any, TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL

BATCH_SIZE = 2000
# A statement opens every index of its table, which costs as much as adding a row.
ROWS_A_STATEMENT = 40

T = TypeVar("T")
Commit = Callable[[], AbstractContextManager[None]]
"""Opens a transaction: `Attempt.commit` in a job, or else `transaction.atomic`."""


def batches(values: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch


def id_list(ids: Iterable[int]) -> RawSQL:
    """For `pk__in`, which is slower at preparing a long list than the database is at using it."""
    return RawSQL(",".join(f"{pk:d}" for pk in ids) or "NULL", ())


def insert_rows(model: type[models.Model], rows: Sequence[dict[str, Any]]) -> None:
    """As `bulk_create`, at a fifth of its cost. Every row names the same columns."""
    if not rows:
        return
    defaults = {
        field.attname: field.get_db_prep_save(field.get_default(), connection)
        for field in model._meta.concrete_fields
        if not field.primary_key and field.attname not in rows[0]
    }
    quote = connection.ops.quote_name
    names = [quote(name) for name in (*rows[0], *defaults)]
    start = f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(names)}) VALUES "
    marks = f"({', '.join(['%s'] * len(names))})"
    values = (chain(row.values(), defaults.values()) for row in rows)
    with connection.cursor() as cursor:
        for size, groups in groupby(batches(values, ROWS_A_STATEMENT), len):
            flat = [list(chain.from_iterable(group)) for group in groups]
            cursor.executemany(start + ", ".join([marks] * size), flat)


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
