"""doccano, with its gunicorn and its task worker, on SQLite."""

import io
import json
import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.peers.installing import installed
from benchmarks.peers.items import LABELS, made_up, write_lines
from benchmarks.peers.tool import PASSWORD, Person, Tool, form_with, wait_until

# It does not start with the latest versions of these three.
REQUIREMENTS = ["doccano==1.8.4", "marshmallow<4", "setuptools<81", "numpy<2"]


class Doccano(Tool):
    name = "doccano"
    keys = ("1", "Enter", "ArrowRight")

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.folder = installed("doccano", REQUIREMENTS)
        self.program = self.folder / "bin/doccano"
        self.environment |= {
            "DOCCANO_HOME": str(home),
            "DATABASE_URL": f"sqlite:///{home}/db.sqlite3",
            "MEDIA_ROOT": str(home / "media"),
            "DJANGO_SETTINGS_MODULE": "config.settings.production",
            "STANDALONE": "True",
        }

    def command(self) -> list[object]:
        """`doccano webserver` listens on every address, so this is its gunicorn on loopback."""
        (backend,) = self.folder.glob("lib/*/site-packages/backend")
        return [
            *(self.folder / "bin/gunicorn", "config.wsgi", "--preload", f"--chdir={backend}"),
            *(f"--bind=127.0.0.1:{self.port}", f"--workers={2 * (os.cpu_count() or 1) + 1}"),
        ]

    def settle(self) -> None:
        """The worker is not needed for the first page, so it does not count against the start."""
        if len(self.servers) == 1:
            self.servers.append(self.launch(self.program, "task"))
        super().settle()

    def set_up(self) -> None:
        self.launch(self.program, "init").wait()
        self.launch(self.program, "createuser", "--password", PASSWORD).wait()
        self.start()
        self.admin = self._log_in("admin")

    def prepare_import(self, count: int, labelled: bool = False) -> Callable[[], None]:
        self._create_project()
        labels = LABELS[:1] if labelled else []
        rows = ({"text": item.passage("[[", "]]"), "label": labels} for item in made_up(count))
        form = form_with("filepond", write_lines(self.home / "items.jsonl", rows))

        def upload() -> None:
            upload_id = self.admin.post("/v1/fp/process/", **form).text
            kind = {"task": "DocumentClassification", "format": "JSONL", "encoding": "utf_8"}
            columns = {"column_data": "text", "column_label": "label"}
            self._run_task("upload", {"uploadIds": [upload_id], **kind, **columns})

        return upload

    def item_count(self) -> int:
        return self.admin.get(f"{self.api}/examples?limit=1").json()["count"]

    def new_judge(self, name: str) -> Person:
        account = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
        user = self.admin.post("/v1/users/create", json=account).json()["id"]
        roles = {role["name"]: role["id"] for role in self.admin.get("/v1/roles").json()}
        self.admin.post(f"{self.api}/members", json={"user": user, "role": roles["annotator"]})
        return self._log_in(name)

    def first_item(self, judge: Person) -> None:
        self._open(judge, 0)

    def label(self, judge: Person, label: str) -> None:
        """Without marking the item as done, which would be three more calls."""
        offset, categories = judge.on_screen
        judge.post(categories, json={"id": 0, "user": 0, "label": self.label_ids[label]})
        judge.get(categories)
        self._open(judge, offset + 1)

    def label_count(self) -> int:
        return self.count_rows("db.sqlite3", "labels_category")

    def export(self) -> Callable[[], int]:
        task = self._run_task("download", {"format": "JSONL", "exportApproved": False})
        content = self.admin.get(f"{self.api}/download?taskId={task}").content

        def count() -> int:
            archive = zipfile.ZipFile(io.BytesIO(content))
            lines = (line for name in archive.namelist() for line in archive.open(name))
            return sum(bool(json.loads(line)["label"]) for line in lines)

        return count

    def _log_in(self, name: str) -> Person:
        person = Person(self.site)
        person.post("/v1/auth/login/", json={"username": name, "password": PASSWORD})
        return person

    def _create_project(self) -> None:
        settings: dict[str, Any] = {
            "name": "Benchmark",
            "description": "Benchmark",
            "project_type": "DocumentClassification",
            "resourcetype": "TextClassificationProject",
            "single_class_classification": True,
        }
        project = self.admin.post("/v1/projects", json=settings).json()["id"]
        self.api = f"/v1/projects/{project}"
        self.labelling_page = f"/projects/{project}/text-classification?page=1"
        self.label_ids = {}
        for key, label in enumerate(LABELS, 1):
            kind = {"text": label, "suffix_key": str(key)}
            created = self.admin.post(f"{self.api}/category-types", json=kind)
            self.label_ids[label] = created.json()["id"]

    def _open(self, judge: Person, offset: int) -> None:
        page = judge.get(f"{self.api}/examples?limit=1&offset={offset}&confirmed=&ordering=&q=")
        categories = f"{self.api}/examples/{page.json()['results'][0]['id']}/categories"
        judge.get(categories)
        judge.on_screen = offset, categories

    def _run_task(self, action: str, arguments: dict[str, Any]) -> str:
        task = self.admin.post(f"{self.api}/{action}", json=arguments).json()["task_id"]
        wait_until(lambda: self.admin.get(f"/v1/tasks/status/{task}").json()["ready"], 0.1)
        return task
