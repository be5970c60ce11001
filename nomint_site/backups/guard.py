"""Keeps a restore and a running site apart, and a half-restored site from opening."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import connection

from nomint.errors import InputError

OTHER_CONNECTIONS = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()
    AND backend_type = 'client backend'
"""
UNFINISHED = settings.HOME / "restore-unfinished"


def _lock_until_exit(mode: int) -> bool:
    descriptor = os.open(settings.HOME / "in-use", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def use_site() -> None:
    if not _lock_until_exit(fcntl.LOCK_SH):
        raise InputError("A restore is running. Wait for it to finish.")
    if UNFINISHED.exists():
        raise InputError("A restore was cut short. Run `nomint restore --replace` with it again.")


def use_site_alone() -> None:
    is_alone = _lock_until_exit(fcntl.LOCK_EX)
    if is_alone and connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(OTHER_CONNECTIONS)
            is_alone = not cursor.fetchone()
    if not is_alone:
        raise InputError("The site or a worker is running. Stop them all, then restore.")


@contextmanager
def restoring() -> Iterator[None]:
    was_unfinished = UNFINISHED.exists()
    UNFINISHED.touch()
    try:
        yield
    except InputError:
        # The database refused the backup, and so nothing has changed.
        if not was_unfinished:
            UNFINISHED.unlink()
        raise
    UNFINISHED.unlink()
