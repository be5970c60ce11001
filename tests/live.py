"""A real `nomint serve`, and the ways that tests talk to it."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests
from django.conf import settings
from django.test import Client

from tests.servers import free_port, wait_until

__all__ = ["Site", "wait_for_job", "wait_until"]


def session_cookie(user):
    client = Client()
    client.force_login(user)
    return client.cookies[settings.SESSION_COOKIE_NAME].value


def wait_for_job(job, seconds=300):
    """Returns the job as it ended."""
    jobs = type(job).objects
    wait_until(lambda: not jobs.active().filter(pk=job.pk).exists(), job.title, seconds)
    return jobs.get(pk=job.pk)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Site:
    def __init__(self, home, log, environment, redis=None):
        self.home = Path(home)
        self.log_path = log
        self.redis = redis
        self.program = [sys.executable, "-m", "nomint_site"]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **os.environ,
            "NOMINT_HOME": str(home),
            "REDIS_URL": redis.url if redis else "",
            **environment,
        }
        self.process = None
        self._started = []

    @property
    def log(self):
        """All that the site and its workers have printed."""
        return self.log_path.read_text()

    @property
    def admin_link(self):
        return wait_until(lambda: re.findall(r"admin account at (\S+)", self.log), "the link")[-1]

    def launch(self, *arguments):
        with self.log_path.open("a") as log:
            process = psutil.Popen(
                [*self.program, *arguments],
                env=self.environment,
                cwd=self.log_path.parent,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._started.append(process)
        return process

    def command(self, *arguments, check=True):
        """Runs `nomint ARGUMENTS` on this site's data."""
        result = subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.log_path.parent,
            capture_output=True,
            text=True,
        )
        assert not (check and result.returncode), result.stderr
        return result

    def start(self, *, workers=True, samples=False, processes=1):
        """Returns once pages are served. The workers may still be starting."""
        flags = ["--no-workers"] * (not workers) + ["--no-samples"] * (not samples)
        self.process = self.launch(
            "serve", f"--port={self.port}", f"--processes={processes}", *flags
        )

        def answers():
            assert self.process.poll() is None, self.log
            return self.health() is not None

        wait_until(answers, "the site")
        return self

    def health(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/healthz")
        return None

    def start_worker(self, *flags):
        return self.launch("worker", *flags)

    def workers(self):
        """The site's own workers, which alone among its processes run at a lower priority."""
        return [child for child in self.process.children() if child.nice() > self.process.nice()]

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def kill(self, process=None):
        """kill -9 of the site, or of a worker, and of all that it started."""
        process = process or self.process
        family = [process, *process.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()
        wait_until(lambda: not any(map(is_alive, family)), "the killed processes to end")

    def close(self):
        for process in self._started:
            if process.poll() is None:
                self.kill(process)
        if self.redis:
            self.redis.kill()
        if self.log_path.exists():
            print(self.log)  # pytest shows it when the test has failed

    def session(self, user):
        """A requests.Session that is signed in and passes the CSRF check."""
        session = requests.Session()
        session.trust_env = False
        session.cookies[settings.SESSION_COOKIE_NAME] = session_cookie(user)
        session.cookies[settings.CSRF_COOKIE_NAME] = session.headers["X-CSRFToken"] = "t" * 32
        return session

    def sign_in(self, page, user):
        cookie = {"name": settings.SESSION_COOKIE_NAME, "value": session_cookie(user)}
        page.context.add_cookies([{**cookie, "url": self.url}])
        return page
