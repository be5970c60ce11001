"""From Retrain to the accuracy and matrices on a run's page, after 50 new labels."""

import csv
import io
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.encoding import with_transformers
from benchmarks.released import RELEASED, released_command
from benchmarks.site import CURRENT, Site, running
from nomint.context.loading import DEFAULT_ENCODER, load_encoder
from nomint.saved_model import read_model
from nomint.sources import read_candidates
from nomint.task import Resources

NEW_LABELS = 50
REPEATS = 3
SMALL_STUDY = 500
FURTHER_ITEMS = 500
SENTENCES = "SELECT text FROM annotate_occurrence o JOIN annotate_item ON occurrence_id = o.id"

Row = dict[str, str]


def prepare(site: Site, files: list[Path], task: str, kept_back: int = NEW_LABELS) -> int:
    """The workers have then trained once, and have not met the sentences that are kept back."""
    corpus = site.upload(files, task)
    site.wait_for_jobs()
    site.new_study(task)
    site.draw(corpus, len(site.select("SELECT id FROM annotate_occurrence")) - kept_back)
    if site.program == CURRENT:
        # The first run is not what is measured, so its vectors come from the user's cache.
        # It is left a few to encode, so that the worker has loaded the encoder, as it would have.
        unread = site.encoder.unread(site.select(SENTENCES))
        site.encoder.keep(load_encoder(DEFAULT_ENCODER).read(unread[10:]))
    cancel_follow_ups(site, site.retrain())
    return corpus


def cancel_follow_ups(site: Site, run: dict[str, Any]) -> None:
    """They would be over by the time that 50 more items had been judged."""
    site.admin.post(f"/jobs/{run['job']['id']}/cancel/")
    site.settle()


def retrain_seconds(site: Site, corpus: int, title: str) -> tuple[float, int]:
    """After the new labels. With the run's id."""
    site.draw(corpus, NEW_LABELS)
    site.settle()
    seconds, run = site.timed(f"{title}, retrain", site.retrain)
    accuracy = run["metrics"]["best"]["accuracy"]
    print(f"  best: {accuracy:.1%} on {run['test_items']:,}, trained on {run['train_items']:,}")
    cancel_follow_ups(site, run)
    return seconds, run["id"]


def ancora_ratio(data: Path) -> float:
    """Of the medians. The two sites take turns."""
    archives = sorted((data / "spanish").glob("ancora*.tar.gz"))
    with running(released_command()) as old, running() as new, ThreadPoolExecutor() as threads:
        ready = partial(prepare, files=archives, task="denotation", kept_back=REPEATS * NEW_LABELS)
        corpora = threads.map(ready, (old, new))
        sides = list(zip((old, new), corpora, (f"AnCora, {RELEASED}", "AnCora, now"), strict=True))
        turns = [[retrain_seconds(*side)[0] for side in sides] for _ in range(REPEATS)]
    before, now = np.median(turns, axis=0)
    return float(before / now)


def small_ratio(data: Path) -> float:
    """Zero if Nomint is the less accurate, on further items that neither has seen."""
    rows, further = qanom(data, "train", SMALL_STUDY), qanom(data, "test", FURTHER_ITEMS)
    with running() as site:
        table = write_rows(site.home / "study.tsv", rows)
        corpus = prepare(site, [table], site.store_scheme(table))
        seconds, run = retrain_seconds(site, corpus, "QANom, Nomint")
        address = f"/api{site.study}runs/{run}/"
        listed = csv.DictReader(
            io.StringIO(site.admin.get(f"{address}predictions.csv").content.decode("utf-8-sig"))
        )
        sides = {row["id"]: row["side"] for row in listed}
        (path := site.home / "model.zip").write_bytes(site.admin.get(f"{address}model.zip").content)
        site.stop()
        saved = read_model(path)
        found = read_candidates(write_rows(table, further), saved.task, Resources())
        ours = saved.model.predict([each.example for each in found]).tolist()
    train, test = ([row for row in rows if sides[row["id"]] == side] for side in ("train", "test"))
    tuned = with_transformers("fine_tune", train=train, test=test, further=further)
    gold = [row["label"] for row in further]
    accuracy, theirs = (np.mean(np.equal(each, gold)) for each in (ours, tuned["predicted"]))
    print(f"QANom, fine-tuning: {tuned['seconds']:.1f} s")
    print(f"  on {len(gold)} further items: Nomint {accuracy:.1%}, fine-tuning {theirs:.1%}")
    return tuned["seconds"] / seconds if accuracy >= theirs else 0


def qanom(data: Path, side: str, count: int) -> list[Row]:
    """A random sample of one of QANom's sides, which a study then splits in its own way."""
    with (data / "english" / "qanom_eventive.tsv").open(encoding="utf-8", newline="") as file:
        table = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        rows = [row for row in table if row.pop("side") == side]
    return random.Random(0).sample(rows, count)


def write_rows(path: Path, rows: list[Row]) -> Path:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines), encoding="utf-8")
    return path
