"""Nomint on a study of a million items that is 99% finished, beside one of 10,000."""

import re
import sqlite3
import statistics
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from uuid import uuid4

from benchmarks.against_peers import SMALL, seconds_of
from benchmarks.labelling import seated, seconds_a_label, sit
from benchmarks.peers.nomint import Nomint
from benchmarks.peers.tool import Person
from benchmarks.seeding import label_in_bulk

# Models are trained when this many items are finished, so that both studies have the same run.
TRAINED_ON = 400
STUDY_PAGES = (
    *("", "label/", "label/mine/", "label/mine/?show=unsure", "label/mine/?show=skipped"),
    *("items/", "items/?show=open", "items/?show=disputed", "items/?show=excluded"),
    *("items/?show=waiting+for+adjudication", "items/?show=check", "items/?show=test"),
    *("items/?q=satellite", "items/?q=nowhere", "items/add/", "members/", "settings/"),
    *("agreement/", "adjudicate/", "runs/", "assist/", "assist/doubts/", "releases/"),
)
SITE_PAGES = ("/", "/corpora/", "/jobs/", "/people/")
API_LISTS = ("items/", "items/?status=open", "judgments/", "members/", "agreement/")
RUN_PAGES = ("", "sentences/")


def peak_megabytes(site: Nomint, action: Callable[[], object]) -> tuple[float, float]:
    """The action's seconds, and the most memory that any one process held meanwhile."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        seconds = pool.submit(seconds_of, action)
        while True:
            peak = max(peak, *(process.memory_info().rss for process in site.processes()))
            if wait([seconds], timeout=0.1).done:
                return seconds.result(), peak / 1e6


def finish(site: Nomint, count: int) -> None:
    with closing(sqlite3.connect(site.home / "nomint.sqlite3", timeout=60)) as database, database:
        label_in_bulk(database.cursor(), site.study_id, count)


def build(site: Nomint, size: int) -> None:
    site.set_up()
    upload = site.prepare_import(size)
    # Afresh, so that the memory is the import's own and not that of training on the samples.
    site.restart()
    seconds, megabytes = peak_megabytes(site, upload)
    print(f"Import and draw of {size:,} items: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
    for number in (1, 2, 3):
        site.new_judge(f"judge{number}")
    finish(site, TRAINED_ON)
    site.train()


def opened(stack: ExitStack, home: Path, size: int, finished: int) -> Nomint:
    home.mkdir(parents=True, exist_ok=True)
    site, stamp = stack.enter_context(Nomint(home)), home / "study"
    if not stamp.exists():
        build(site, size)
        finish(site, finished)
        stamp.write_text(str(site.study_id))
    site.restart()
    site.admin = site.log_in("admin")
    site.open_study(int(stamp.read_text()))
    site.admin.get(f"{site.study}agreement/")
    site.wait_for_jobs()
    return site


def time_pages(site: Nomint) -> dict[str, float]:
    run = re.findall(r"/studies/\d+/runs/\d+/", site.admin.get(f"{site.study}runs/").text)[0]
    agreement = site.admin.get(f"{site.study}agreement/").text
    pair = re.findall(r'href="(/studies/\d+/agreement/\d+/[^"?]+)', agreement)[0]
    addresses = {page: page for page in SITE_PAGES}
    addresses |= {page or "overview": site.study + page for page in STUDY_PAGES}
    addresses |= {f"a run's {page or 'overview'}": run + page for page in RUN_PAGES}
    addresses |= {"two judges' disagreements": f"{pair}?disagreements"}
    addresses |= {f"API {page}": f"/api{site.study}{page}" for page in API_LISTS}
    times = {name: milliseconds_to_open(site.admin, url) for name, url in addresses.items()}
    judge = site.log_in("judge1")
    for page in STUDY_PAGES[1:5]:
        times[f"{page}, by one of the three judges"] = milliseconds_to_open(
            judge, site.study + page
        )
    return times


def milliseconds_to_open(person: Person, url: str) -> float:
    return 1000 * statistics.median(seconds_of(partial(person.get, url)) for _ in range(5))


def compare_pages(sites: list[Nomint]) -> None:
    columns = []
    for choice in ("stop", "start"):
        for site in sites:
            site.admin.post(f"{site.study}judging/", {choice: ""})
            columns.append(time_pages(site))
    print("Median ms on the small and the large study, then the same for a researcher who judges")
    for page in columns[0]:
        print(f"{page:56}" + "".join(f"{column[page]:8.0f}" for column in columns))


def compare_labels(sites: list[Nomint]) -> None:
    """In turns, so that a busy moment falls on both."""
    judges = [seated(site, uuid4().hex) for site in sites]
    pairs = list(zip(sites, judges, strict=True))
    for site, judge in pairs:
        sit(site, judge, 24)
    turns = [[seconds_a_label(site, [judge], 80) for site, judge in pairs] for _ in range(5)]
    small, large = (1000 * statistics.mean(times) for times in zip(*turns, strict=True))
    print(f"A label: {small:.2f} ms small, {large:.2f} ms large: {large / small:.2f} times")


def compare_exports(sites: list[Nomint]) -> None:
    for site in sites:
        site.admin.post(f"{site.study}judging/", {"stop": ""})
        for name in ("gold.jsonl", "judgments.csv"):
            site.restart()
            seconds, megabytes = peak_megabytes(site, partial(download, site, name))
            print(f"{name} of {site.item_count():,} items: {seconds:.1f} s, {megabytes:.0f} MB")


def download(site: Nomint, name: str) -> None:
    for _ in site.admin.get(f"{site.study}export/{name}", stream=True).iter_content(2**20):
        pass


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the studies for a next run")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder, size = folder.resolve(), options.items
        sites = [
            opened(stack, folder / "small", SMALL, SMALL // 2),
            opened(stack, folder / f"large-{size}", size, size * 99 // 100),
        ]
        compare_pages(sites)
        compare_labels(sites)
        compare_exports(sites)


if __name__ == "__main__":
    main()
