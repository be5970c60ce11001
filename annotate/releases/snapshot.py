"""Read the database as it was at one instant, while others go on writing to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def snapshot() -> Iterator[None]:
    """Every query in the block sees the same rows. Write nothing inside it."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "sqlite":
        # `atomic` would take the write lock. A savepoint opens a transaction that takes none.
        with connection.cursor() as cursor:
            cursor.execute("SAVEPOINT snapshot")
            try:
                yield
            finally:
                if connection.connection.in_transaction:
                    cursor.execute("RELEASE snapshot")
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
