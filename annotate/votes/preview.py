"""What importing a table of votes would give, with the columns as they are now picked."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from annotate.models import Study
from annotate.votes.forms import MOST_TICK_BOXES, Choices
from annotate.votes.importing import check_if_quick
from annotate.votes.matching import label_meanings, missing_in
from annotate.votes.model_tables import settled
from nomint.agreement.coefficients import kappa
from nomint.agreement.estimate import Estimate
from nomint.agreement.files import FILE, VoteFiles
from nomint.agreement.layout import JUDGES_IN_ROWS, LONG, Layout
from nomint.agreement.sample import take_sample
from nomint.agreement.votes import Row, VoteTable, examine, ratings_of
from nomint.errors import InputError
from nomint.files.opening import reading_as

ROWS_SHOWN = 6
COLUMNS_SHOWN = 40
# The page waits while K is taken on these.
MOST_VOTES_MEASURED = 200_000


@dataclass
class VotePreview:
    layout: Layout
    doubt: str
    columns: list[str]
    files: list[str]
    rows: list[list[str]]
    error: str = ""
    as_models: bool = False
    kappa: Estimate | None = None
    is_partial: bool = False
    items: int = 0
    judges: int = 0
    votes: int = 0
    labels: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    judge_names: list[str] = field(default_factory=list)
    """All of them, ticked or not, where the rows name them and they can be offered."""


def preview(study: Study, path: Path, choices: Choices) -> VotePreview:
    """Raises InputError only where the file cannot be read as a table at all."""
    with reading_as(choices.encoding):
        return _preview(study, path, settled(study, path, choices))


def columns_of(study: Study, path: Path, choices: Choices) -> list[str]:
    with reading_as(choices.encoding):
        files = VoteFiles([path], choices.layout.header)
        return list(take_sample(files, missing_in(study, choices), lambda first: False).columns)


def _preview(study: Study, path: Path, choices: Choices) -> VotePreview:
    missing, error = missing_in(study, choices), ""
    try:
        sample, proposal = examine([path], choices.layout, missing)
    except InputError as refusal:
        # The picked columns may be at fault, and the page must still offer them.
        only_header = Layout(header=choices.layout.header)
        sample, proposal = examine([path], only_header, missing)
        proposal, error = replace(proposal, layouts=[], doubt=""), refusal.cause
    layout = proposal.layouts[0] if proposal else choices.layout
    layout = replace(layout, shape=layout.shape or LONG, header=sample.files.found_header)
    columns = list(sample.columns)
    first_rows = islice(sample.files.lines(), ROWS_SHOWN)
    found = VotePreview(
        layout,
        proposal.doubt if proposal else "",
        columns,
        sample.files.judges if layout.shape == LONG and layout.judge == FILE else [],
        [[cells.get(name, "") for name in columns[:COLUMNS_SHOWN]] for _, _, cells in first_rows],
        error or ("" if proposal else f"{proposal.doubt} Pick the layout and the columns."),
        bool(choices.as_models),
    )
    if proposal:
        try:
            if layout.shape in (LONG, JUDGES_IN_ROWS) and not found.files:
                everyone = replace(layout, judges=())
                found.judge_names = _judge_names(VoteTable(sample.files, everyone, missing))
            _measure(found, study, VoteTable(sample.files, layout, missing))
            found.notes = (
                check_if_quick(study, path, replace(choices, layout=layout)) or found.notes
            )
        except InputError as refusal:
            found.error = str(refusal)
    return found


def _judge_names(table: VoteTable) -> list[str]:
    """None unless all are known, since a judge who had no tick box would be left out unseen."""
    votes = 0
    for row in table:
        votes += len(row.votes)
        if votes > MOST_VOTES_MEASURED or len(table.judges) > MOST_TICK_BOXES:
            return []
    return list(table.judges)


def _measure(found: VotePreview, study: Study, table: VoteTable) -> None:
    meaning = label_meanings(study)

    def first_rows() -> Iterator[Row]:
        votes = 0
        for row in table:
            if votes >= MOST_VOTES_MEASURED:
                found.is_partial = True
                return
            votes += len(row.votes)
            yield row._replace(votes=[(judge, meaning(label)) for judge, label in row.votes])

    ratings = ratings_of(first_rows())
    found.kappa, found.labels = kappa(ratings), list(ratings.label_names)
    found.items, found.judges = len(ratings.item_names), len(ratings.judge_names)
    found.votes, found.notes = len(ratings.item), [] if found.is_partial else table.notes()
