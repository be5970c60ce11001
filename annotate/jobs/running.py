"""Running one attempt at a job, under a lease that fences off every earlier attempt."""

import logging
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models.functions import Now

from annotate.bulk import one_load
from annotate.jobs.kinds import tasks_by_kind
from annotate.jobs.queue import UNCLAIMED, fail, lock_family, part_of, send_on_commit
from annotate.models.jobs import Job, JobQuerySet
from annotate.storage import DISK_FULL, has_room_for, is_disk_full, local_copies
from nomint.errors import InputError

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.4
UNKNOWN_KIND = (
    "The worker does not know jobs of the kind “{}”. "
    "Run the same version of Nomint on the site and on every worker, then retry."
)

Step = tuple[str, dict[str, Any]]


class LeaseLost(BaseException):
    """The job was cancelled or given to another worker.

    Not an Exception, so that a reader's `except Exception` cannot mistake it for a bad file.
    """


class Attempt:
    """What a task's function is given: its job, and the ways to report and store its work."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.error = ""
        self._next_report = 0.0
        self._parts: list[Job] = []
        self._then: Step | None = None

    @classmethod
    def claim(cls, job_id: int) -> "Attempt | None":
        """None if the job is no longer queued, as when the broker delivers it twice."""
        token = uuid.uuid4()
        Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
            state=Job.State.RUNNING, token=token, lease_until=Now() + settings.JOB_LEASE
        )
        job = Job.objects.filter(pk=job_id, token=token).first()
        return cls(job) if job else None

    def progress(self, fraction: float, message: str = "") -> None:
        """Cheap enough to call for every row. Raises LeaseLost if the work should stop."""
        self.job.progress = min(max(fraction, 0), 1)
        if time.monotonic() >= self._next_report:
            self.job.message = str(message) or self.job.message
            self._update(progress=self.job.progress, message=self.job.message)
            self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS

    def check(self) -> None:
        """Before a file is written. Raises if the work should stop, or the disk is nearly full."""
        require_room()
        if not self._held().exists():
            raise LeaseLost

    @contextmanager
    def commit(self) -> Iterator[None]:
        """A transaction that goes through only while this attempt holds the lease."""
        require_room()
        with transaction.atomic():
            if not self._held().exists():
                raise LeaseLost
            yield
            # Last, so that the job's row is locked briefly and Cancel does not have to wait.
            self._update(lease_until=Now() + settings.JOB_LEASE)

    def spawn(
        self,
        kind: str,
        title: str,
        arguments_list: Iterable[dict[str, Any]],
        then: Step | None = None,
    ) -> None:
        """Queues one part per set of arguments, at the moment that the function returns.

        When all are done, this same job goes on with `then`. If one fails, this job fails.
        """
        self._parts += [part_of(self.job, kind, title, each) for each in arguments_list]
        self._then = then or self._then

    def renew(self) -> None:
        self._held().update(lease_until=Now() + settings.JOB_LEASE)

    def release(self) -> None:
        """Hands the job back, for a worker that has been told to stop."""
        self._held().update(state=Job.State.QUEUED, **UNCLAIMED)

    def run(self) -> None:
        with suppress(LeaseLost):
            try:
                with local_copies(), one_load():
                    result_url = self._call_function()
                self._finish(result_url or self.job.result_url)
            except Exception as error:
                self._fail(error)

    def _held(self) -> JobQuerySet:
        return Job.objects.filter(pk=self.job.pk, token=self.job.token)

    def _update(self, **fields: Any) -> None:
        if not self._held().update(**fields):
            raise LeaseLost

    def _call_function(self) -> str | None:
        kind, arguments = self.job.then or (self.job.kind, self.job.arguments)
        if kind not in tasks_by_kind():
            raise InputError(UNKNOWN_KIND.format(kind))
        return tasks_by_kind()[kind].run(self, **arguments)

    @transaction.atomic
    def _finish(self, result_url: str) -> None:
        if not self._held().exists():
            raise LeaseLost
        lock_family(self.job)
        self._update(state=Job.State.WAITING, then=self._then, result_url=result_url, **UNCLAIMED)
        send_on_commit(*Job.objects.bulk_create(self._parts))
        _go_on_if_parts_are_done(self.job.pk)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, InputError):
            cause = str(error)
        elif is_disk_full(error):
            cause = str(DISK_FULL)
        else:
            logger.error("Job %s failed", self.job.pk, exc_info=error)
            cause = f"Unexpected {type(error).__name__}: {error}"
        # A message can quote bad input, and PostgreSQL stores neither NUL nor half a surrogate.
        self.error = cause.replace("\0", "\\0").encode(errors="backslashreplace").decode()
        if self._held().exists():
            with transaction.atomic():
                lock_family(self.job)
                self.renew()
                if self._held().exists():
                    fail(self.job, self.error)


def require_room() -> None:
    if not has_room_for():
        raise InputError(str(DISK_FULL))


def _go_on_if_parts_are_done(job_id: int) -> None:
    job = Job.objects.filter(pk=job_id, state=Job.State.WAITING).first()
    if not job:
        return
    row = Job.objects.filter(pk=job_id)
    if unfinished := job.parts.exclude(state=Job.State.DONE).count():
        total = job.parts.count()
        done = total - unfinished
        row.update(progress=done / total, message=f"{done} of {total} parts done")
    elif job.then:
        job.queue = tasks_by_kind()[job.next_kind].job_queue
        row.update(state=Job.State.QUEUED, queue=job.queue)
        send_on_commit(job)
    else:
        row.update(state=Job.State.DONE, progress=1, message="", finished_at=Now())
        if job.parent_id:
            _go_on_if_parts_are_done(job.parent_id)


def clean_up(attempt: Attempt) -> None:
    """Clean-up is a job of its own, so that it too survives a crash."""
    if stopped := attempt.job.parent:
        tasks_by_kind()[stopped.kind].cleanup(**stopped.arguments)


def run_queued() -> None:
    """Runs jobs in this process until none is queued."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("pk").first():
        if attempt := Attempt.claim(job.pk):
            attempt.run()
