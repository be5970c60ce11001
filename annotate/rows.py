"""Plain SQL for the few statements that every saved label needs. Other code uses the ORM.

The ORM takes several times as long to build a small query as the database takes to answer it, and
a study's labels are saved one at a time. Columns go by their own names, such as `study_id`.
"""

from collections.abc import Iterable
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

from annotate.bulk import LARGEST_ID, ids_in_sql

Row = TypeVar("Row", bound=Model)


def select(model: type[Row], **equal: int) -> list[Row]:
    # A number from an address can be more than the database takes.
    if max(equal.values()) > LARGEST_ID:
        return []
    sql = f"SELECT * FROM {model._meta.db_table} WHERE {_all_equal(equal)}"
    return list(model.objects.raw(sql, [*equal.values()]))  # type: ignore[attr-defined]


def insert(row: Model) -> None:
    """The instance is not told its id."""
    model = type(row)
    fields = (field for field in model._meta.concrete_fields if not field.primary_key)
    values = {field.attname: getattr(row, field.attname) for field in fields}
    names, marks = '", "'.join(values), ", ".join(["%s"] * len(values))
    sql = f'INSERT INTO {model._meta.db_table} ("{names}") VALUES ({marks})'
    _execute(sql, _as_stored(model, values))


def update(model: type[Model], ids: Iterable[int], **values: Any) -> None:
    _set(model, ids, [f'"{name}" = %s' for name in values], _as_stored(model, values))


def increase(model: type[Model], ids: Iterable[int], **steps: int) -> None:
    _set(model, ids, [f'"{name}" = "{name}" + %s' for name in steps], [*steps.values()])


def delete(model: type[Model], **equal: int) -> int:
    """Says how many rows went. Nothing cascades."""
    sql = f"DELETE FROM {model._meta.db_table} WHERE {_all_equal(equal)}"
    return _execute(sql, [*equal.values()])


def _all_equal(names: Iterable[str]) -> str:
    return " AND ".join(f'"{name}" = %s' for name in names)


def _set(model: type[Model], ids: Iterable[int], changes: list[str], values: list[Any]) -> None:
    chosen = f"id IN ({ids_in_sql(ids)})"
    _execute(f"UPDATE {model._meta.db_table} SET {', '.join(changes)} WHERE {chosen}", values)


def _as_stored(model: type[Model], values: dict[str, Any]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    field: Any = model._meta.get_field
    return [field(name).get_db_prep_save(value, connection) for name, value in values.items()]


def _execute(sql: str, values: list[Any]) -> int:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount
