"""Whether a difference is real. It needs no SciPy, so that a page can call it."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

Z_95 = 1.959963984540054


class McNemar(NamedTuple):
    only_first: int
    """Items that the first model gets right and the second wrong."""
    only_second: int
    p: float


class ChiSquared(NamedTuple):
    statistic: float
    p: float


def wilson_interval(correct: int, items: int) -> tuple[float, float]:
    """Wilson's 95% score interval for the share `correct / items`."""
    if not items:
        return 0.0, 1.0
    square = Z_95**2
    centre = (correct + square / 2) / (items + square)
    margin = Z_95 * math.sqrt(correct * (items - correct) / items + square / 4) / (items + square)
    return max(0.0, centre - margin), min(1.0, centre + margin)


def mcnemar(gold: Sequence[str], first: Sequence[str], second: Sequence[str]) -> McNemar:
    """McNemar's exact two-sided test of two models' labels for the same items."""
    outcomes = Counter((a == g, b == g) for g, a, b in zip(gold, first, second, strict=True))
    only_first, only_second = outcomes[True, False], outcomes[False, True]
    return McNemar(only_first, only_second, sign_test(only_first, only_second))


def sign_test(wins: int, losses: int) -> float:
    """The chance that a fair coin splits at least this unevenly."""
    n = wins + losses
    log_scale = math.lgamma(n + 1) - n * math.log(2)
    tail = sum(
        math.exp(log_scale - math.lgamma(k + 1) - math.lgamma(n - k + 1))
        for k in range(min(wins, losses) + 1)
    )
    return min(1.0, 2 * tail)


def chi_squared(correct: int, baseline_correct: int, items: int) -> ChiSquared:
    """Pearson's χ² on the 2×2 table of right and wrong answers, with no continuity correction.

    It treats the two models' items as separate samples. For the same items `mcnemar` is sharper.
    """
    right = correct + baseline_correct
    wrong = 2 * items - right
    if not right or not wrong:
        return ChiSquared(0.0, 1.0)
    statistic = 2 * items * (correct - baseline_correct) ** 2 / (right * wrong)
    return ChiSquared(statistic, math.erfc(math.sqrt(statistic / 2)))
