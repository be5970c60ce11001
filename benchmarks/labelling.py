"""Judges who label over HTTP with no pause for thought, alone and in a crowd."""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import requests

from benchmarks.peers.items import LABELS
from benchmarks.peers.tool import Person, Tool

CROWD = 16
SECONDS = 15
WARM_UP = 20
MOST_ALONE = 400


class Sitting(NamedTuple):
    labels: int
    failures: int


def sit(tool: Tool, judge: Person, most: int = sys.maxsize) -> Sitting:
    labels = failures = 0
    deadline = time.perf_counter() + SECONDS
    while labels < most and time.perf_counter() < deadline:
        try:
            tool.label(judge, random.choice(LABELS))
            labels += 1
        except requests.RequestException:
            failures += 1
            with suppress(requests.RequestException):
                tool.first_item(judge)
    return Sitting(labels, failures)


def seated(tool: Tool, name: str) -> Person:
    judge = tool.new_judge(name)
    tool.first_item(judge)
    return judge


def seconds_a_label(tool: Tool, judges: list[Person], most: int = sys.maxsize) -> float:
    """The mean and not the median, which would leave out the requests that fetch more items."""
    before, start = tool.label_count(), time.perf_counter()
    with ThreadPoolExecutor(len(judges)) as pool:
        sittings = list(pool.map(lambda judge: sit(tool, judge, most), judges))
    seconds = time.perf_counter() - start
    labels, failures = map(sum, zip(*sittings, strict=True))
    stored = tool.label_count() - before
    if failures or stored != labels:
        trouble = f"{tool.name} acknowledged {labels} labels, stored {stored} and failed {failures}"
        # A peer keeps the credit for every label that it acknowledged or stored.
        if tool.name == "Nomint":
            raise AssertionError(trouble)
        print(trouble)
    return seconds / max(labels, stored)


def milliseconds_alone(tool: Tool) -> float:
    judge = seated(tool, "alone")
    sit(tool, judge, WARM_UP)
    return 1000 * seconds_a_label(tool, [judge], MOST_ALONE)


def labels_a_second(tool: Tool) -> float:
    return 1 / seconds_a_label(tool, [seated(tool, f"judge{number}") for number in range(CROWD)])
