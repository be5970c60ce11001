"""PART's rules, each the largest leaf of a partial C4.5 tree (Frank and Witten 1998)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import sqrt
from statistics import NormalDist

import numpy as np

from nomint.rules.rows import Rows, positions
from nomint.rules.rule import Condition
from nomint.rules.splits import Splitter
from nomint.rules.training_set import Counts, TrainingSet

PRUNING_SLACK = 0.1
"""C4.5 keeps a subtree only if it is expected to save more than this many errors."""


@lru_cache(maxsize=1 << 16)
def pessimistic_errors(size: int, errors: int, confidence: float) -> float:
    """The upper confidence limit on the errors of a leaf that gets `errors` of `size` wrong."""
    if errors == 0:
        return float(size * (1 - confidence ** (1 / size)))
    z = -NormalDist().inv_cdf(confidence)
    wrong = errors + 0.5
    spread = z * sqrt(wrong * (1 - wrong / size) + z * z / 4)
    return size * (wrong + z * z / 2 + spread) / (size + z * z)


@dataclass(slots=True)
class Node:
    rows: Rows
    totals: Counts
    """The rows in each class, and then their sum."""
    size: int
    errors: int
    path: tuple[Condition, ...] = ()
    counts: Counts | None = None
    """The indicator counts, once they have been needed."""
    children: list["Node"] = field(default_factory=list)
    leaves: int = 0
    """How many of the children, from the first, have turned out to be leaves."""


class PartialTrees:
    def __init__(self, data: TrainingSet, confidence: float, min_leaf: int) -> None:
        self.data = data
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.splitter = Splitter(data, min_leaf)
        # What becomes of a node depends on its rows alone, and one tree is much like the last.
        self._known_leaves: set[Rows] = set()

    def rules(self, rows: Rows) -> Iterator[tuple[Condition, ...]]:
        """Rules that take their rows away, until the tree of the rest is a single leaf."""
        counts = self.data.indicator_counts(positions(rows))
        while True:
            classes = self.data.class_counts(rows)
            size = sum(classes)
            root = Node(rows, np.array([*classes, size]), size, size - max(classes), counts=counts)
            leaves = self._leaves(root)
            if not leaves:
                return
            # Of equally large leaves, the deepest.
            largest = max(reversed(leaves), key=lambda leaf: leaf.size)
            yield largest.path
            rows ^= largest.rows
            counts = counts - self._counts(largest)
            self._known_leaves = {leaf.rows for leaf in leaves}

    def _leaves(self, root: Node) -> list[Node]:
        """Expand depth first, and stop at the first subtree that pruning leaves standing."""
        stack = [root] if self._expand(root, None) else []
        while stack:
            node = stack[-1]
            if node.leaves < len(node.children):
                child = node.children[node.leaves]
                if self._expand(child, node):
                    stack.append(child)
                else:
                    node.leaves += 1
            elif self._is_worth_keeping(node):
                break
            else:
                stack.pop().children = []
                if stack:
                    stack[-1].leaves += 1
        return [leaf for node in stack for leaf in node.children[: node.leaves]]

    def _expand(self, node: Node, parent: Node | None) -> bool:
        """Give the node its children, lowest entropy first, or say that it is a leaf."""
        if not node.errors or node.size < 2 * self.min_leaf or node.rows in self._known_leaves:
            return False
        split = self.splitter.choose(node.rows, node.totals, self._counts(node, parent))
        if split is None:
            return False
        conditions, totals = split
        information = self.splitter.information(totals).tolist()
        columns = totals.T.tolist()
        for at in sorted(range(len(conditions)), key=lambda at: information[at] / columns[at][-1]):
            *classes, size = columns[at]
            rows = node.rows & self.data.meeting(conditions[at])
            path = (*node.path, conditions[at])
            node.children.append(Node(rows, totals[:, at], size, size - max(classes), path))
        return True

    def _counts(self, node: Node, parent: Node | None = None) -> Counts:
        if node.counts is None:
            if parent and 2 * node.size > parent.size:
                rest = self.data.indicator_counts(positions(parent.rows ^ node.rows))
                node.counts = self._counts(parent) - rest
            else:
                node.counts = self.data.indicator_counts(positions(node.rows))
        return node.counts

    def _is_worth_keeping(self, node: Node) -> bool:
        as_leaf, *of_children = (
            pessimistic_errors(each.size, each.errors, self.confidence)
            for each in (node, *node.children)
        )
        return as_leaf > sum(of_children) + PRUNING_SLACK
