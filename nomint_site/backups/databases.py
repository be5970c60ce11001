"""Copying the site's database to and from a SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.color import no_style
from django.db import DataError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from annotate.bulk import batches
from nomint.errors import InputError
from nomint_site.preparing import pending_migrations

SNAPSHOT = "snapshot"
# A stored login would let a backup's reader into the live site, and a restored link or token may
# have been revoked since. The last two are out of date at once.
LEFT_OUT = (
    "django_session",
    "annotate_accountlink",
    "annotate_apitoken",
    "axes_accessattempt",
    "annotate_worker",
)


@contextmanager
def opened(path: Path) -> Iterator[BaseDatabaseWrapper]:
    """The file as a second database of Django's."""
    entry = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections.settings[SNAPSHOT] = connections.configure_settings({"default": entry})["default"]
    try:
        yield connections[SNAPSHOT]
    finally:
        connections[SNAPSHOT].close()
        del connections[SNAPSHOT], connections.settings[SNAPSHOT]


def write_snapshot(path: Path) -> None:
    """The database as it was at one instant. Nobody has to stop working."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [str(path)])
    else:
        _copy_from_postgres(path)
    with opened(path) as snapshot, snapshot.cursor() as cursor:
        cursor.execute("PRAGMA secure_delete = ON")
        for table in set(LEFT_OUT) & set(snapshot.introspection.table_names()):
            cursor.execute(f"DELETE FROM {table}")


def upgrade_snapshot(path: Path) -> None:
    with opened(path) as snapshot:
        if pending_migrations(snapshot):
            executor = MigrationExecutor(snapshot)
            executor.migrate(executor.loader.graph.leaf_nodes())


def load_snapshot(path: Path) -> None:
    """Replaces all that the database holds, in one transaction."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as snapshot:
            snapshot.backup(connection.connection)
        return
    models = apps.get_models(include_auto_created=True)
    with opened(path), transaction.atomic(), connection.cursor() as cursor:
        tables = [model._meta.db_table for model in models]
        connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))
        for model in models:
            _copy_to_postgres(model, cursor)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def _copy_from_postgres(path: Path) -> None:
    # The database may be older than the code, so the tables are those that it says it has.
    latest_by_app = dict(sorted(MigrationRecorder(connection).applied_migrations()))
    with opened(path) as snapshot:
        state = MigrationExecutor(snapshot).migrate(list(latest_by_app.items()))
        with transaction.atomic(), transaction.atomic(SNAPSHOT), snapshot.cursor() as cursor:
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            for model in state.apps.get_models(include_auto_created=True):
                marks = ", ".join(["%s"] * len(model._meta.concrete_fields))
                for rows in batches(_rows(model, "default", snapshot)):
                    cursor.executemany(f"INSERT INTO {_columns(model)} VALUES ({marks})", rows)


def _copy_to_postgres(model: Any, cursor: Any) -> None:
    try:
        with (
            connection.wrap_database_errors,
            cursor.copy(f"COPY {_columns(model)} FROM STDIN") as copy,
        ):
            for row in _rows(model, SNAPSHOT, connections["default"]):
                copy.write_row(row)
    except DataError as error:
        table = model._meta.db_table
        raise InputError(f"PostgreSQL cannot hold a value in {table}: {error}") from error


def _columns(model: Any) -> str:
    names = ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields)
    return f'"{model._meta.db_table}" ({names})'


def _rows(model: Any, source: str, target: BaseDatabaseWrapper) -> Iterator[list[Any]]:
    """A table's rows, with each value as `target` stores it."""
    fields = model._meta.concrete_fields
    rows = model._base_manager.using(source).values_list(*(field.attname for field in fields))
    for row in rows.iterator():
        yield [
            field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)
        ]
