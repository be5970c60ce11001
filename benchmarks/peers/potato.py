"""Potato, as `potato start` runs it. Its state is in JSON files."""

import json
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import requests

from benchmarks.peers.installing import installed
from benchmarks.peers.items import LABELS, TAG, made_up, write_lines
from benchmarks.peers.tool import PASSWORD, Person, Tool

CONFIG = {
    "annotation_task_name": "Benchmark",
    "task_dir": ".",
    "output_annotation_dir": "output",
    "data_files": ["items.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "user_config": {"allow_all_users": True},
    "admin_api_key": PASSWORD,
    "assignment_strategy": "fixed_order",
    "num_annotators_per_item": 3,
    "annotation_schemes": [
        {
            "name": "relation",
            "description": "Which relation?",
            "annotation_type": "radio",
            "labels": LABELS,
            "sequential_key_binding": True,
        }
    ],
}
# By default a new judge is assigned every item, which takes minutes in a larger study than this.
MOST_WITHOUT_A_QUOTA = 10_000


class Potato(Tool):
    name = "Potato"
    keys = ("1", "ArrowRight")
    labelling_page = "/annotate"

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        self.program = installed("potato", ["potato-annotation==2.12.1"]) / "bin/potato"
        self.admin = Person(self.site)
        self.admin.headers["X-API-Key"] = PASSWORD

    def command(self) -> list[object]:
        return [self.program, "start", "config.yaml", "--host", "127.0.0.1", "-p", self.port]

    def set_up(self) -> None:
        """It cannot start without its items."""

    def prepare_import(self, count: int, labelled: bool = False) -> Callable[[], None]:
        """It reads its items as it starts, so its start is its import."""
        items = list(made_up(count))
        if labelled:
            self._label_on_disk([item.tag for item in items])
        rows = ({"id": item.tag, "text": item.passage("<mark>", "</mark>")} for item in items)
        write_lines(self.home / "items.jsonl", rows)
        quota = {"max_annotations_per_user": 1000} if count > MOST_WITHOUT_A_QUOTA else {}
        (self.home / "config.yaml").write_text(json.dumps(CONFIG | quota))
        return self.start

    def item_count(self) -> int:
        return self.admin.get("/admin/api/overview").json()["overview"]["total_items"]

    def new_judge(self, name: str) -> Person:
        judge = Person(self.site)
        judge.post("/register", {"action": "signup", "email": name, "pass": PASSWORD})
        return judge

    def first_item(self, judge: Person) -> None:
        judge.on_screen = TAG.findall(judge.get("/annotate").text)[0]

    def label(self, judge: Person, label: str) -> None:
        item = {"instance_id": judge.on_screen}
        answer: dict[str, Any] = {
            "annotations": {f"relation:{label}": label},
            "span_annotations": [],
            "client_timestamp": datetime.now(UTC).isoformat(),
        }
        reply = judge.post("/updateinstance", json=item | answer).json()
        if reply.get("status") != "success":
            raise requests.RequestException(reply)
        move = {"action": "next_instance", **item}
        judge.post("/annotate", json=move, headers={"X-Potato-Navigation": "1"})
        self.first_item(judge)

    def label_count(self) -> int:
        states = (json.loads(path.read_text()) for path in self._state_files())
        answers = (state["instance_id_to_label_to_value"].values() for state in states)
        return sum(sum(map(bool, given)) for given in answers)

    def export(self) -> Callable[[], int]:
        """The file stays on the server, so no download is timed."""
        reply = self.admin.post("/admin/api/export", json={"format": "jsonl"}).json()
        return lambda: len((self.home / reply["files_written"][0]).read_text().splitlines())

    def _state_files(self) -> list[Path]:
        return list(self.home.glob("output/*/user_state.json"))

    def _label_on_disk(self, ids: list[str]) -> None:
        """It imports no labels, so one judge's file is given them all, and the others removed."""
        judge = self.new_judge("prolific")
        self.first_item(judge)
        self.label(judge, LABELS[0])
        self.stop()
        kept = self.home / "output/prolific/user_state.json"
        for other in set(self._state_files()) - {kept}:
            shutil.rmtree(other.parent)
        state = json.loads(kept.read_text())
        (answer,) = filter(None, state["instance_id_to_label_to_value"].values())
        state["instance_id_ordering"] = ids
        state["instance_id_to_label_to_value"] = dict.fromkeys(ids, answer)
        kept.write_text(json.dumps(state))
