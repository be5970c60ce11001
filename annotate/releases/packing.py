"""Write a study into the zip that annotate.releases.archive describes."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import orjson

from annotate.bulk import BATCH_SIZE
from annotate.jobs.running import Attempt
from annotate.models import Study
from annotate.releases import archive, tables
from annotate.releases.archive import Record, new_member
from annotate.releases.sentences import labelled_sentences
from nomint.corpus.conllu_writing import write_conllu
from nomint.tables.writing import write_table

# Comments are written for the adjudicator, and may name people.
JUDGMENT_COLUMNS = tables.JUDGMENT_COLUMNS[: tables.JUDGMENT_COLUMNS.index("comment")]


def write_labels(study: Study, folder: Path, packed: zipfile.ZipFile) -> None:
    items = tables.exported_items(study).exclude(gold="")
    places = items.values_list("occurrence", "occurrence__sentence").iterator(BATCH_SIZE)
    for name, columns, rows in (
        ("gold.jsonl", tables.GOLD_COLUMNS, tables.gold_rows(study, items)),
        ("places.jsonl", ("occurrence", "sentence"), places),
    ):
        with (folder / name).open("wb") as file:
            write_table(columns, rows, "jsonl", file)
        packed.write(folder / name, name)
    with new_member(packed, "judgments.jsonl") as member:
        answers = tables.judgment_rows(study, tables.pseudonyms(study))
        kept = (row[: len(JUDGMENT_COLUMNS)] for row in answers)
        write_table(JUDGMENT_COLUMNS, kept, "jsonl", member)
    for guidelines in study.guidelines.order_by("version"):
        for language, page in sorted(guidelines.pages.items()):
            packed.writestr(f"{archive.GUIDELINES}{guidelines.version}.{language}.md", page)
    manifest = {
        "format": archive.FORMAT_VERSION,
        "columns": {"gold": tables.GOLD_COLUMNS, "judgments": JUDGMENT_COLUMNS},
    }
    packed.writestr(archive.MANIFEST, orjson.dumps(manifest))


def gold_records(folder: Path) -> Iterator[tuple[int | None, Record]]:
    with (folder / "places.jsonl").open("rb") as places, (folder / "gold.jsonl").open("rb") as rows:
        for place, row in zip(places, rows, strict=True):
            yield orjson.loads(place)["sentence"], orjson.loads(row)


def write_sentences(attempt: Attempt, folder: Path, packed: zipfile.ZipFile, total: int) -> None:
    """Stored sentences never change, so these need no snapshot."""
    done = 0

    def items_of(part: str) -> Iterator[tuple[int | None, Record]]:
        nonlocal done
        for sentence, row in gold_records(folder):
            if part in ("gold", row["side"]):
                done += 1
                attempt.progress(done / (2 * total), "Writing the sentences")
                yield sentence, row

    for part in archive.GOLD_PARTS:
        member = new_member(packed, f"{part}.conllu")
        with io.TextIOWrapper(member, encoding="utf-8", newline="\n") as text:
            write_conllu(labelled_sentences(items_of(part)), text)
