"""A run's tables and charts, each stored under a key such as `slice-2` or `rules-ripper`."""

import hashlib
from dataclasses import asdict

import orjson

from models_app.folders import Folder
from models_app.models import Run
from nomint.evaluation.abstention import Abstention
from nomint.evaluation.charts import Chart
from nomint.evaluation.metrics import Score
from nomint.report import Curves, Table

USUAL_PRECISION = 0.95


def store_parts(run: Run, parts: dict[str, Table | Curves]) -> None:
    run.parts = list(parts)
    for key, part in parts.items():
        run.folder.write_json(f"parts/{key}", asdict(part))
        if isinstance(part, Curves):
            drawn(run.folder, Chart(**asdict(part)), "svg")


def load_part(run: Run, key: str) -> Table | Chart:
    fields = run.folder.read_json(f"parts/{key}")
    return Table(**fields) if "rows" in fields else Chart(**fields)


def drawn(folder: Folder, subject: Chart | Score, format: str) -> bytes:
    """The figure, drawn once. The job draws those that pages show, so pages need no matplotlib."""
    name = f"figures/{hashlib.sha256(orjson.dumps(subject)).hexdigest()[:32]}.{format}"
    if folder.has(name):
        stored = folder.read(name)
        # Another request may still be writing it.
        if stored.rstrip().endswith((b"</svg>", b"%%EOF")):
            return stored
    from nomint.evaluation.figures import draw

    figure = draw(subject, format)
    folder.write(name, figure)
    return figure


def abstention_at(run: Run, precision: float) -> Abstention:
    """What `best` covers at this precision, or at the next tenth of a percent above it."""
    steps = run.folder.read_json("abstention")
    reaching = (Abstention(*step) for step in steps if step[0] >= precision - 1e-9)
    return next(reaching, Abstention(precision, None, 0.0, None))


def highest_precision(run: Run) -> float | None:
    """The most that any threshold reaches."""
    steps = (Abstention(*step) for step in run.folder.read_json("abstention"))
    return max((step.wanted for step in steps if step.threshold is not None), default=None)
