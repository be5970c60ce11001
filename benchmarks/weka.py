"""Train a rule learner, or its counterpart in Weka, on one fold."""

import re
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nomint.rules.base import RuleListClassifier
from nomint.rules.part import PartClassifier


class Outcome(NamedTuple):
    accuracy: float
    rules: float
    seconds: float


class Fold(NamedTuple):
    X: Any
    y: NDArray[Any]
    test: NDArray[np.bool_]


def run_nomint(learner: RuleListClassifier, fold: Fold) -> Outcome:
    X, y = fold.X[~fold.test], fold.y[~fold.test]
    start = time.process_time()
    learner.fit(X, y)
    seconds = time.process_time() - start
    return Outcome(
        learner.score(fold.X[fold.test], fold.y[fold.test]), len(learner.rules_), seconds
    )


def run_weka(learner: Any, fold: Fold) -> Outcome:
    """Train Weka's counterpart of `learner`, with the same settings.

    The time is Weka's own figure, which leaves out start-up and reading. That is wall time, so on a
    busy machine it is scaled down by the share of the run in which Java had a processor.
    """
    if isinstance(learner, PartClassifier):
        name, options = "PART", ["-C", learner.confidence, "-M", learner.min_leaf]
    else:
        name, options = "JRip", ["-F", learner.folds, "-N", learner.min_covered]
        options += ["-O", learner.optimizations, "-S", learner.random_state]
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder, "train.arff"), Path(folder, "test.arff")
        _write_arff(fold, learner.categorical_features or [], train, test)
        command = ["weka", "-m", "4g", "-c", f"weka.classifiers.rules.{name}", "--"]
        command += map(str, [*options, "-t", train, "-T", test])
        wall, cpu = time.perf_counter(), _child_seconds()
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        running = min(1, (_child_seconds() - cpu) / (time.perf_counter() - wall))

    def last(pattern: str) -> float:
        return float(re.findall(pattern, report)[-1])

    return Outcome(
        last(r"Correctly Classified Instances\s+(\d+)") / np.count_nonzero(fold.test),
        last(r"Number of Rules\s*:\s*(\d+)"),
        last(r"Time taken to build model: ([\d.]+)") * running,
    )


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _write_arff(fold: Fold, categorical: Sequence[int], train: Path, test: Path) -> None:
    table = np.column_stack([csr_array(fold.X).toarray(), np.unique_inverse(fold.y)[1]])
    header = ["@relation data"]
    for at, column in enumerate(table.T):
        values = np.union1d(column, [0, 1])
        nominal = len(values) == 2 or at in categorical or at == fold.X.shape[1]
        kind = "{" + ",".join(f"{value:g}" for value in values) + "}" if nominal else "numeric"
        header.append(f"@attribute x{at} {kind}")
    for path, rows in ((train, ~fold.test), (test, fold.test)):
        np.savetxt(
            path, table[rows], "%.17g", ",", header="\n".join([*header, "@data"]), comments=""
        )


def mean(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(*np.mean(outcomes, axis=0).tolist())
