"""A worker process. Celery runs one job at a time on a thread; the main thread tends the queue."""

import logging
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from typing import NoReturn

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections
from kombu.exceptions import OperationalError as BrokerError

from annotate.jobs import leases
from annotate.jobs.running import Attempt
from annotate.models import Worker
from nomint_site.celery import app

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.05
BEATS_PER_LEASE = 5


class WorkerProcess:
    def __init__(self, queues: list[str]) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}"
        self.queues = queues
        self.attempt: Attempt | None = None
        self.stopping = False
        self.broker_answers = True
        self.next_beat = 0.0
        self.fell_idle = threading.Event()

        @app.task(name="nomint.run_job", lazy=False)
        def run_job(job_id: int) -> None:
            self.run_job(job_id)

        self.task = run_job

    def run(self) -> NoReturn:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(self, "stopping", True))
        consumer = threading.Thread(target=self.consume, daemon=True)
        consumer.start()
        while consumer.is_alive() and not self.stopping:
            try:
                self.tend()
            except DatabaseError as error:
                logger.warning("The worker cannot use the database, and will try again: %s", error)
                time.sleep(1)
                close_old_connections()
            self.fell_idle.wait(POLL_SECONDS)
            self.fell_idle.clear()
        with suppress(DatabaseError):
            if attempt := self.attempt:
                attempt.release()
            Worker.objects.filter(name=self.name).delete()
        # The job may have hours to go. It has been handed back, and can commit nothing more.
        os._exit(0 if self.stopping else 1)

    def consume(self) -> None:
        """Runs Celery whenever the broker is there. Its own retries back off for half a minute."""
        while True:
            try:
                with app.connection_for_read() as broker:
                    broker.ensure_connection(max_retries=0)
            except BrokerError as error:
                if self.broker_answers:
                    logger.warning("Jobs wait until Redis answers again: %s", error)
                self.broker_answers = False
            else:
                self.broker_answers = True
                app.WorkController(
                    hostname=self.name,
                    queues=self.queues,
                    use_eventloop=False,
                    without_mingle=True,
                    without_gossip=True,
                    without_heartbeat=True,
                ).start()
            time.sleep(1)

    def run_job(self, job_id: int) -> None:
        close_old_connections()
        try:
            if not self.stopping and (attempt := Attempt.claim(job_id)):
                self.attempt = attempt
                attempt.run()
        finally:
            self.attempt = None
            self.fell_idle.set()

    def tend(self) -> None:
        attempt = self.attempt
        if time.monotonic() >= self.next_beat:
            if attempt:
                attempt.renew()
            leases.beat(self.name, self.queues if attempt or self.broker_answers else [])
            leases.reap()
            self.next_beat = time.monotonic() + settings.JOB_LEASE.total_seconds() / BEATS_PER_LEASE
        if self.broker_answers and not attempt and (job := leases.next_to_send(self.queues)):
            with suppress(BrokerError):
                self.task.apply_async([job.pk], queue=job.queue, retry=False)
