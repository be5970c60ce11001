"""A round's independent votes, read into a few bytes each.

However many items there are, a handful of judges can give only so many combinations of votes. Each
combination is held once, and each item notes which is its own.
"""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
from django.db.models import IntegerField
from django.db.models.functions import Cast

from annotate.measuring.judges import median_seconds
from annotate.measuring.rounds import IS_INDEPENDENT
from annotate.models import Round
from annotate.models.schemes import Labels
from nomint.agreement.ratings import Codes, Mask, Ratings, numbering
from nomint.arrays import Floats


@dataclass(frozen=True)
class Votes:
    ratings: Ratings
    """Each of its items is one of those combinations. It names judges by member id."""
    seconds: dict[int, float]
    """Each timed judge's median for a label."""
    # These have an entry for each of the study's items that has a vote.
    items: Codes
    last_judgments: Codes
    is_random: Mask

    def on_random_items(self) -> "Votes":
        kept = self.is_random
        if kept.all():
            return self
        items, last_judgments = self.items[kept], self.last_judgments[kept]
        return Votes(self.ratings.sample(items), self.seconds, items, last_judgments, kept[kept])


def read_votes(round_: Round, labels: Labels) -> Votes:
    rows = round_.judgments.filter(IS_INDEPENDENT, ~labels.too_coarse).order_by("item", "member")
    # As a number, since converting millions of booleans would double the time.
    as_number = Cast("item__is_random", IntegerField())
    columns = rows.values_list("item", as_number, "pk", "member", labels.in_sql(), "milliseconds")
    answers, combinations = numbering(), numbering()
    items, last_judgments, is_random = array("i"), array("q"), array("b")
    times = defaultdict[int, "array[int]"](lambda: array("i"))
    for (_, random), votes in groupby(columns.iterator(), itemgetter(0, 1)):
        combination, last = array("i"), 0
        for _, _, pk, member, label, milliseconds in votes:
            combination.append(answers[member, label])
            last = max(last, pk)
            if milliseconds:
                times[member].append(milliseconds)
        items.append(combinations[combination.tobytes()])
        last_judgments.append(last)
        is_random.append(random)
    copies = np.bincount(np.asarray(items)).astype(float)
    return Votes(
        _ratings(list(combinations), copies, list(answers), labels.task.label_names),
        {member: median_seconds(each) for member, each in times.items()},
        np.asarray(items),
        np.asarray(last_judgments),
        np.asarray(is_random, dtype=bool),
    )


def _ratings(
    combinations: list[bytes], copies: Floats, answers: list[tuple[int, str]], known: Sequence[str]
) -> Ratings:
    """A combination is an array of indices into `answers`, each of which is a judge and a label."""
    judges, judge = np.unique([member for member, _ in answers], return_inverse=True)
    used = {label for _, label in answers}
    # An imported scheme of its own has no use for the task's labels.
    labels = list(known) if used <= set(known) else sorted(used)
    codes = numbering(labels)
    label = np.array([codes[name] for _, name in answers], dtype=np.intp)
    answer = np.frombuffer(b"".join(combinations), np.intc)
    sizes = np.fromiter(map(len, combinations), np.intp) // answer.itemsize
    item = np.repeat(np.arange(len(combinations)), sizes)
    names = (range(len(combinations)), judges.tolist(), labels)
    return Ratings(*names, item, judge[answer], label[answer], copies)
