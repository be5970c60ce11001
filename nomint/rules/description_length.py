"""The bits needed to state a set of rules and its errors (Cohen 1995, after Quinlan 1995)."""

from math import log2

REDUNDANCY = 0.5
"""Conditions overlap, so a rule is charged only this share of its bits."""
LEAST_SHARE = 1e-9
"""What was not expected at all is dear to state, but not infinitely so."""


def subset_bits(size: int, chosen: int, share: float) -> float:
    """The cost of naming `chosen` things of `size`, to someone who expects `share` of them."""
    return -chosen * log2(max(share, LEAST_SHARE)) - (size - chosen) * log2(
        max(1 - share, LEAST_SHARE)
    )


def rule_bits(n_conditions: int, n_possible: int) -> float:
    length_bits = log2(n_conditions) + (2 * log2(log2(n_conditions)) if n_conditions > 1 else 0)
    choice_bits = subset_bits(n_possible, n_conditions, n_conditions / n_possible)
    return REDUNDANCY * (length_bits + choice_bits)


def error_bits(
    covered: int, false_positives: int, uncovered: int, false_negatives: int, class_share: float
) -> float:
    """The errors on the larger side are coded by their expected share, the others by their own."""
    sides = [(uncovered, false_negatives, 1 - class_share), (covered, false_positives, class_share)]
    (large, large_errors, expected), (small, small_errors, _) = (
        sides[::-1] if covered > uncovered else sides
    )
    expected_share = expected * (false_positives + false_negatives) / large
    return (
        log2(covered + uncovered + 1)
        + subset_bits(large, large_errors, min(expected_share, 1))
        + subset_bits(small, small_errors, small_errors / max(small, 1))
    )
