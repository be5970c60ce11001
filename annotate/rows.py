"""Reads and writes for the busiest paths, such as the one that every saved label takes.

The ORM takes ten times as long to build a small query as the database takes to answer it.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, Expression, Model, QuerySet
from django.db.models.query import get_related_populators

Row = TypeVar("Row")


class Argument(Expression):
    """Stands in a query for one of the ids that it will be run with."""

    def __init__(self, place: int) -> None:
        super().__init__(BigIntegerField())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any]]:
        return "%s", (self,)


def prepared(build: Callable[..., "QuerySet[Any, Row]"]) -> Callable[..., list[Row]]:
    """Decorates a function from ids to a queryset of whole rows. Its SQL is built only once."""

    @cache
    def compiled() -> tuple[Any, ...]:
        arguments = map(Argument, range(len(inspect.signature(build).parameters)))
        compiler: Any = build(*arguments).query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        # The stubs describe a later Django, in which this takes a fourth argument.
        related = get_related_populators(  # type: ignore[call-arg]
            compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
        )
        return compiler, sql, parameters, converters, related

    def run(*ids: int) -> list[Row]:
        # An id from an address can be more than the database takes.
        if max(ids, default=0) > BigIntegerField.MAX_BIGINT:
            return []
        compiler, sql, parameters, converters, related = compiled()
        model, found = compiler.query.model, []
        names = _columns(model)
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(sql, [ids[p.place] if type(p) is Argument else p for p in parameters])
            for values in compiler.apply_converters(cursor.fetchall(), converters):
                found.append(model.from_db(DEFAULT_DB_ALIAS, names, values[: len(names)]))
                for relation in related:
                    relation.populate(values, found[-1])
        return found

    return run


def insert_into(model: type[Model], names: Sequence[str]) -> str:
    columns = ", ".join(f'"{name}"' for name in names)
    return f"INSERT INTO {model._meta.db_table} ({columns})"


def insert(row: Model) -> None:
    names = _columns(type(row))[1:]
    sql = f"{insert_into(type(row), names)} VALUES ({', '.join(['%s'] * len(names))}) RETURNING id"
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, _stored(row, names))
        (row.pk,) = cursor.fetchone()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS


def update(row: Model, names: Sequence[str]) -> None:
    """Save these columns."""
    _set(row, [f'"{name}" = %s' for name in names], _stored(row, names))


def increase(row: Model, steps: dict[str, int]) -> None:
    """Add to these counts, both in the database and on the instance."""
    _set(row, [f'"{name}" = "{name}" + %s' for name in steps], list(steps.values()))
    for name, step in steps.items():
        setattr(row, name, getattr(row, name) + step)


def delete(model: type[Model], **equal: int) -> int:
    """Says how many rows went. Nothing cascades."""
    conditions = " AND ".join(f'"{name}" = %s' for name in equal)
    return _execute(f"DELETE FROM {model._meta.db_table} WHERE {conditions}", [*equal.values()])


def _set(row: Model, assignments: list[str], values: list[Any]) -> None:
    if assignments:
        sql = f"UPDATE {row._meta.db_table} SET {', '.join(assignments)} WHERE id = %s"
        _execute(sql, [*values, row.pk])


def _execute(sql: str, values: list[Any]) -> int:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.rowcount


def _stored(row: Model, names: Sequence[str]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


def _columns(model: type[Model]) -> list[str]:
    """The id comes first."""
    return [field.attname for field in model._meta.concrete_fields]
