import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.conf import settings
from django.contrib.auth.models import Group
from django.db import IntegrityError, connection, transaction

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(settings.ON_POSTGRES, reason="is about SQLite"),
]


def in_thread(pool, function):
    def run():
        try:
            return function()
        finally:
            connection.close()

    return pool.submit(run)


def test_commits_are_durable_and_readers_never_wait():
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert cursor.execute("PRAGMA synchronous").fetchone() == (2,)
    with ThreadPoolExecutor() as pool, transaction.atomic():
        Group.objects.create(name="uncommitted")
        assert in_thread(pool, Group.objects.count).result(60) == 0


def test_a_waiting_writer_goes_before_an_import_s_next_batch():
    """The import comes straight back after each batch, which would starve SQLite's own waiting."""
    waiting = threading.Event()

    def judge():
        connection.ensure_connection()
        waiting.set()
        Group.objects.create(name="label")

    with ThreadPoolExecutor() as pool:
        for batch in range(100):
            with transaction.atomic():
                if Group.objects.filter(name="label").exists():
                    break
                Group.objects.create(name=f"batch {batch}")
                if batch == 0:
                    in_thread(pool, judge)
                    waiting.wait()
                threading.Event().wait(0.1)
    assert batch < 20


def test_a_job_can_write_while_it_streams_rows_and_others_write():
    Group.objects.bulk_create(Group(name=f"row {number}") for number in range(5))
    with ThreadPoolExecutor() as pool:
        for row in Group.objects.iterator(chunk_size=1):
            in_thread(pool, partial(Group.objects.create, name=f"label {row.pk}")).result(60)
            Group.objects.create(name=f"progress {row.pk}")
    assert Group.objects.count() == 15


def test_the_turn_is_given_up_after_every_kind_of_failure():
    Group.objects.create(name="taken")
    with pytest.raises(IntegrityError):
        Group.objects.create(name="taken")
    with ThreadPoolExecutor() as pool:
        in_thread(pool, lambda: Group.objects.create(name="a")).result(60)
        with pytest.raises(IntegrityError), transaction.atomic():
            Group.objects.create(name="taken")
        in_thread(pool, lambda: Group.objects.create(name="b")).result(60)
        # A foreign key is checked at the commit.
        with pytest.raises(IntegrityError), transaction.atomic():
            Group.permissions.through.objects.create(group_id=0, permission_id=0)
        in_thread(pool, lambda: Group.objects.create(name="c")).result(60)
    assert Group.objects.count() == 4
