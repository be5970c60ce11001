"""Label Studio, as `label-studio start` runs it, on SQLite."""

import json
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.peers.installing import installed
from benchmarks.peers.items import LABELS, made_up
from benchmarks.peers.tool import PASSWORD, Person, Tool, form_with

INTERFACE = f"""<View>
  <HyperText name="passage" value="$passage" inline="true"/>
  <Choices name="relation" toName="passage" choice="single" required="true">
    {"".join(f'<Choice value="{label}"/>' for label in LABELS)}
  </Choices>
</View>"""


def result_of(label: str) -> list[dict[str, Any]]:
    choice = {"type": "choices", "value": {"choices": [label]}}
    return [{"from_name": "relation", "to_name": "passage", **choice}]


class LabelStudio(Tool):
    name = "Label Studio"
    keys = ("1", "Control+Enter")
    first_page = "/user/login/"

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.program = installed("label-studio", ["label-studio==1.23.2"]) / "bin/label-studio"
        self.environment |= {
            "LABEL_STUDIO_BASE_DATA_DIR": str(home),
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "FEATURE_FLAGS_OFFLINE": "true",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
        }

    def command(self) -> list[object]:
        address = ["--internal-host", "127.0.0.1", "--port", self.port]
        return [self.program, "start", "--no-browser", *address]

    def set_up(self) -> None:
        self.start()
        self.admin = self.new_judge("admin")

    def prepare_import(self, count: int, labelled: bool = False) -> Callable[[], None]:
        settings: dict[str, Any] = {
            "title": "Benchmark",
            "label_config": INTERFACE,
            "maximum_annotations": 3,
        }
        self.project = self.admin.post("/api/projects", json=settings).json()["id"]
        self.api = f"/api/projects/{self.project}"
        self.labelling_page = f"/projects/{self.project}/data?labeling=1"
        labels = {"annotations": [{"result": result_of(LABELS[0])}]} if labelled else {}
        passages = (item.passage("<mark>", "</mark>") for item in made_up(count))
        path = self.home / "items.json"
        path.write_text(json.dumps([{"data": {"passage": text}, **labels} for text in passages]))
        form = form_with(path.name, path)

        def upload() -> None:
            url = f"{self.api}/import?commit_to_project=false"
            ids = self.admin.post(url, **form).json()["file_upload_ids"]
            chosen = {"file_upload_ids": ids, "files_as_tasks_list": False}
            self.admin.post(f"{self.api}/reimport", json=chosen)

        return upload

    def item_count(self) -> int:
        return self.admin.get(self.api).json()["task_number"]

    def new_judge(self, name: str) -> Person:
        judge = Person(self.site)
        judge.get("/user/signup/")
        judge.post("/user/signup/", {"email": f"{name}@example.com", "password": PASSWORD})
        return judge

    def first_item(self, judge: Person) -> None:
        url = f"/api/dm/actions?id=next_task&project={self.project}"
        judge.on_screen = judge.post(url, json={"project": str(self.project)}).json()

    def label(self, judge: Person, label: str) -> None:
        task = judge.on_screen
        annotation = {
            "result": result_of(label),
            "project": self.project,
            "lead_time": 1.0,
            "draft_id": 0,
            "unique_id": task.get("unique_lock_id") or str(uuid.uuid4()),
        }
        judge.post(f"/api/tasks/{task['id']}/annotations?project={self.project}", json=annotation)
        self.first_item(judge)

    def label_count(self) -> int:
        return self.count_rows("label_studio.sqlite3", "task_completion")

    def export(self) -> Callable[[], int]:
        response = self.admin.get(f"{self.api}/export?exportType=JSON")
        return lambda: sum(bool(task["annotations"]) for task in response.json())
