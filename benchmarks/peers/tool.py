"""What a benchmark needs of an annotation tool, and the running of its server."""

import os
import socket
import sqlite3
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self

import psutil
import requests
from urllib3 import encode_multipart_formdata

PASSWORD = "only-for-a-benchmark-73"
POLL_SECONDS = 0.02
LONGEST_SECONDS = 900


class Person(requests.Session):
    """One person's cookies and kept-alive connection. Any status from 400 up raises."""

    def __init__(self, site: str) -> None:
        super().__init__()
        self.site, self.trust_env = site, False
        # Whatever the tool's own page would remember between one label and the next.
        self.on_screen: Any = None

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        self.headers["X-CSRFToken"] = self.cookies.get("csrftoken") or ""
        address = url if url.startswith(self.site) else self.site + url
        options["timeout"] = LONGEST_SECONDS
        response = super().request(method, address, *args, **options)
        response.raise_for_status()
        return response


def form_with(field: str, path: Path) -> dict[str, Any]:
    """Options for `post`. A browser streams a file, so packing it in memory is not to be timed."""
    body, kind = encode_multipart_formdata({field: (path.name, path.read_bytes())})
    return {"data": body, "headers": {"Content-Type": kind}}


def wait_until(is_so: Callable[[], object], pause: float = POLL_SECONDS) -> None:
    deadline = time.monotonic() + LONGEST_SECONDS
    while not is_so():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Nothing happened in {LONGEST_SECONDS} s")
        time.sleep(pause)


class Tool(ABC):
    """A server on loopback with a data folder of its own. Leaving the `with` block stops it."""

    name: str
    # The keys that give one label and move on.
    keys: tuple[str, ...]
    first_page = "/"
    labelling_page: str

    def __init__(self, home: Path) -> None:
        self.home = home
        self.log = home / "server.log"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.site = f"http://127.0.0.1:{self.port}"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
        self.servers: list[psutil.Popen] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.stop()

    @abstractmethod
    def command(self) -> list[object]: ...

    @abstractmethod
    def set_up(self) -> None:
        """Everything before the first import: the first start, and an admin."""

    @abstractmethod
    def prepare_import(self, count: int, labelled: bool = False) -> Callable[[], None]:
        """Write the file. Calling the result takes it as far as items that judges can label."""

    @abstractmethod
    def item_count(self) -> int: ...

    @abstractmethod
    def new_judge(self, name: str) -> Person: ...

    @abstractmethod
    def first_item(self, judge: Person) -> None: ...

    @abstractmethod
    def label(self, judge: Person, label: str) -> None:
        """Save a label and get the next item, with the calls that the tool's own page makes."""

    @abstractmethod
    def label_count(self) -> int:
        """As found in the tool's own database or files."""

    @abstractmethod
    def export(self) -> Callable[[], int]:
        """Export the latest import. Calling the result counts the labelled items in the file."""

    def launch(self, *command: object) -> psutil.Popen:
        with self.log.open("a") as log:
            return psutil.Popen(
                list(map(str, command)),
                cwd=self.home,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def start(self) -> None:
        """Returns when the first page has arrived."""
        server = self.launch(*self.command())
        self.servers.append(server)

        def answers() -> bool:
            if server.poll() is not None:
                raise RuntimeError(f"{self.name} stopped:\n{self.log.read_text()[-2000:]}")
            with suppress(requests.ConnectionError), Person(self.site) as visitor:
                return visitor.get(self.first_page).ok
            return False

        wait_until(answers)

    def restart(self) -> None:
        self.stop()
        self.start()
        self.settle()

    def settle(self) -> None:
        """Wait out whatever the tool still does after its first page."""
        wait_until(self._is_idle)

    def stop(self) -> None:
        processes = self.processes()
        for server in self.servers:
            server.terminate()
        for survivor in psutil.wait_procs(processes, timeout=5)[1]:
            with suppress(psutil.NoSuchProcess):
                survivor.kill()
        self.servers = []

    def processes(self) -> list[psutil.Process]:
        self.servers = [server for server in self.servers if server.poll() is None]
        return [each for server in self.servers for each in (server, *server.children(True))]

    def cpu_seconds(self) -> float:
        total = 0.0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def count_rows(self, database: str, table: str) -> int:
        with closing(sqlite3.connect(self.home / database, timeout=60)) as connection:
            return connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0]

    def _is_idle(self) -> bool:
        before = self.cpu_seconds()
        time.sleep(1.5)
        return self.cpu_seconds() - before < 0.2
