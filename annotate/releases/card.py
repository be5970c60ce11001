"""The data card: what a reader needs to know before trusting or citing a release."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Count

from annotate.measuring.rounds import headline_round, whole_rounds
from annotate.measuring.summary import measure
from annotate.metadata.sampling import in_words, sampling_note
from annotate.models import GoldBasis, Level, Release, Status, Study
from annotate.releases.archive import Record
from annotate.releases.citation import authors_of
from annotate.releases.methods import (
    Measured,
    counted_votes,
    exclusions,
    is_by_a_model,
    with_interval,
    without_gold,
)
from nomint.task import MODEL_LABELLED

MOST_SOURCES = 20
MARKUP = re.compile(r"[\\`*_\[\]<>|#~&]")
HEADING = re.compile(r"^(?=#{1,5} )", re.MULTILINE)
COEFFICIENTS = {"kappa": "K", "alpha": "Alpha", "ac1": "AC1", "observed": "Observed"}
MEANINGS: dict[str, str] = {
    GoldBasis.ADJUDICATED: "An adjudicator decided",
    GoldBasis.UNANIMOUS: "All of the item's judges agreed",
    GoldBasis.MAJORITY: "More than half of its judges agreed",
    GoldBasis.IMPORTED: "Came with the corpus, which names no source",
}


class Counts:
    """Of the gold rows themselves."""

    def __init__(self, rows: Iterable[Record]) -> None:
        self.labels: Counter[tuple[str, str]] = Counter()
        self.sides: Counter[str] = Counter()
        self.sources: Counter[str] = Counter()
        self.not_random = self.in_review = self.one_judge = 0
        for row in rows:
            self.labels[row["label"], row["side"]] += 1
            self.sides[row["side"]] += 1
            self.sources[row["source"]] += 1
            self.not_random += not row["random"]
            self.in_review += row["needs_review"]
            self.one_judge += row["status"] == Status.AGREED and row["votes"] == 1

    @property
    def model_labelled(self) -> int:
        return sum(n for source, n in self.sources.items() if MODEL_LABELLED in source.lower())


def opening(release: Release) -> str:
    """The part that names the release, which has its number only at the last moment."""
    study = release.study
    return _paragraphs(
        f"# {_plain(release.title)}, release {release.number}",
        _plain(f"By {'; '.join(map(str, authors_of(release)))}."),
        _plain(release.note),
        f"{_plain(study.task.title)}: {release.item_count:,} items with gold labels, "
        f"released on {release.created:%Y-%m-%d} with Nomint.",
        f"Licence: {_plain(release.licence) or 'not stated'}",
        f"SHA-256 of `gold.jsonl`: `{release.checksum}`",
        "## Citing and loading",
        textwrap.indent(release.bibtex.strip(), "    "),
        "`datasets.load_dataset` on the unpacked zip gives the train and test sides as splits.",
        "" if release.train_items else "No item is on the train side, so that split is absent.",
        "" if release.test_items else "No item is on the test side, so that split is absent.",
    )


def measured_rounds(study: Study) -> Measured:
    return {each: found for each in whole_rounds(study) if (found := measure(study, each))}


def body(study: Study, counts: Counts, measured: Measured, methods: str) -> str:
    """Call it within the snapshot that the rows were read from."""
    return _paragraphs(
        "## Methods",
        _plain(methods),
        *_counts(study, counts),
        *_label_sources(counts),
        exclusions(study),
        *_corpora(study),
        *_agreement(study, measured),
        *_scheme(study),
        *_guidelines(study),
    )


def _counts(study: Study, counts: Counts) -> Iterator[str]:
    rows = [
        (label, counts.labels[label, "train"], counts.labels[label, "test"])
        for label in study.task.label_names
    ]
    rows.append(("All", counts.sides["train"], counts.sides["test"]))
    yield "## Counts"
    yield _table(["Label", "Train", "Test", "Total"], [(*row, row[1] + row[2]) for row in rows])
    if left_out := ", ".join(f"{n:,} {status}" for status, n in without_gold(study).items()):
        yield f"Items with no gold label are left out: {left_out}."
    if set_aside := study.practice_count + study.check_count:
        yield f"Practice and check items are left out: {set_aside:,}."
    if counts.not_random:
        yield f"Items that a model's opinion chose (`random` is false): {counts.not_random:,}."
    if counts.in_review:
        yield f"Items that still wait for an adjudicator (`needs_review`): {counts.in_review:,}."


def _label_sources(counts: Counts) -> Iterator[str]:
    yield "## Who made the labels"
    total = counts.sides.total()
    if counts.model_labelled:
        yield (
            f"**{counts.model_labelled:,} of the {total:,} labels are {MODEL_LABELLED}**: "
            "a model made them. Their `source` says so."
        )
    else:
        yield f"No label is marked as {MODEL_LABELLED}."
    common = counts.sources.most_common(MOST_SOURCES)
    rows = [(source, MEANINGS.get(source, "Came with the corpus"), n) for source, n in common]
    if rest := total - sum(n for _, n in common):
        rows.append(("Others", "", rest))
    yield _table(["Source", "Meaning", "Items"], rows)
    if counts.one_judge:
        yield f"Unanimous labels that rest on a single judge: {counts.one_judge:,}."


def _corpora(study: Study) -> Iterator[str]:
    rows = []
    for corpus in study.corpora():
        draws = corpus.draws.filter(study=study).order_by("pk")
        # A draw of no size stands for the items that a model offered.
        samples = "; ".join(f"{d.item_count:,} with seed {d.seed}" for d in draws if d.size)
        credit, licence = corpus.credit or "Not stated", corpus.licence or "Not stated"
        rows.append(
            (corpus.name, credit, licence, study.candidates_in(corpus).count, samples or "None")
        )
    yield "## Sources and licences"
    drawn = "Drawn" if sampling_note(study) else "Drawn at random"
    yield _table(["Corpus", "Credit", "Licence", "Candidates", drawn], rows)
    for draw in study.draws.filter(item_count__gt=0).order_by("pk"):
        if how := in_words(draw):
            yield _plain(f"{draw.corpus}, {draw.item_count:,} with seed {draw.seed}. {how}")
    if study.candidate_rule == Study.CandidateRule.TWO_NOUNS:
        yield "From running text, only compounds that meet Lapata's two-noun rule were drawn."
    yield "The release holds these corpora's sentences, so their licences apply to it."


def _agreement(study: Study, rounds: Measured) -> Iterator[str]:
    rows, notes = [], []
    for round_, measured in rounds.items():
        figures = measured["random"]
        found = figures["coefficients"]
        name = str(round_.number)
        name += "" if round_.name == f"Round {name}" else f": {round_.name}"
        name += f" (imported; {round_.source})" if round_.source else ""
        name += " (on chosen items)" if round_.on_chosen_items else ""
        if round_.on_chosen_items:
            notes.append(
                f"Round {round_.number} asked again about items that were chosen for how they had "
                "been labelled. They are no random sample, so its K is not the study's."
            )
        if is_by_a_model(round_):
            notes.append(
                f"A model made the labels of round {round_.number}, so its figures are not "
                "agreement between judges."
            )
        if measured["level"] != Level.CURRENT:
            name += " (coarse labels)"
            notes.append(
                f"Round {round_.number} has votes for a label that was split afterwards, so its "
                "figures count labels that were ever merged or split as one."
            )
        estimates = [_estimate(found[key]) for key in COEFFICIENTS]
        judges = len(figures["per_judge"]) if round_.has_named_judges else "Not named"
        rows.append((name, judges, found["kappa"]["items"], *estimates))
        if found["kappa"]["value"] is None:
            notes.append(f"Round {round_.number}: {_plain(found['kappa']['reason'])}")
        elif paper := figures["paper_kappa"]:
            labels = " and ".join(figures["paper_labels"])
            notes.append(f"Round {round_.number}, on {labels} alone: K is {_estimate(paper)}.")
    yield "## Agreement"
    if not rows:
        yield "No judge has labelled an item, so there is no agreement to report."
        return
    yield _table(["Round", "Judges", "Items", *COEFFICIENTS.values()], rows)
    yield from notes
    yield (
        "These are taken on independent votes, before adjudication, with 95% intervals. The "
        f"study's agreement is that of round {headline_round(study).number}, on its randomly drawn "
        "items. The `counted_label` column of the judgments holds those votes. Judges appear there "
        "under pseudonyms."
    )
    yield _plain(sampling_note(study))


def _scheme(study: Study) -> Iterator[str]:
    yield "## Scheme"
    yield "The complete download holds the scheme as `scheme.toml`."
    changes = [
        (number, old, " or ".join(new))
        for number, version in enumerate(study.history.versions, 1)
        for old, new in version.mapping.items()
    ]
    if changes:
        yield (
            f"The gold is in version {study.scheme_version} of the labels. Each judgment is as it "
            "was given, in the version that its `scheme_version` names."
        )
        yield _table(["Version", "Earlier label", "Became"], changes)


def _guidelines(study: Study) -> Iterator[str]:
    given = dict(counted_votes(study).values_list("guidelines_version").annotate(Count("pk")))
    versions = list(study.guidelines.order_by("version"))
    yield "## Guidelines"
    yield _table(
        ["Version", "Date", "What changed", "Labels given under it"],
        [(v.version, f"{v.created:%Y-%m-%d}", v.note, given.get(v.version, 0)) for v in versions],
    )
    yield f"Version {versions[-1].version} follows. The complete download holds every version."
    yield HEADING.sub("#", versions[-1].page(study.task.language).strip())


def _estimate(estimate: dict[str, Any]) -> str:
    return with_interval(estimate, digits=3, name="")


def _table(columns: list[str], rows: Iterable[tuple[Any, ...]]) -> str:
    cells = [[f"{c:,}" if isinstance(c, int) else _plain(c) for c in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [columns, ["---"] * len(columns), *cells])


def _plain(typed: str) -> str:
    """What people typed stays text, on one line."""
    return MARKUP.sub(r"\\\g<0>", " ".join(typed.split()))


def _paragraphs(*texts: str) -> str:
    return "".join(f"{text}\n\n" for text in texts if text)
