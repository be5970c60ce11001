"""Write a study into the zip that annotate.releases.archive describes."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import orjson

from annotate.bulk import BATCH_SIZE
from annotate.jobs.running import Attempt
from annotate.models import Study
from annotate.releases import archive, hub, tables
from annotate.releases.archive import Record, new_member
from annotate.releases.sentences import labelled_sentences
from nomint.corpus.conllu_writing import write_conllu
from nomint.schemes.files import scheme_toml
from nomint.tables.writing import write_table

# Comments are written for the adjudicator, and may name people.
JUDGMENT_COLUMNS = tables.JUDGMENT_COLUMNS[: tables.JUDGMENT_COLUMNS.index("comment")]
JUDGE = JUDGMENT_COLUMNS.index("judge")


def write_labels(study: Study, folder: Path, packed: zipfile.ZipFile) -> None:
    items = tables.exported_items(study).exclude(gold="")
    places = items.values_list("occurrence", "occurrence__sentence").iterator(BATCH_SIZE)
    for name, columns, rows in (
        ("gold.jsonl", tables.gold_columns(study), tables.gold_rows(study, items)),
        ("places.jsonl", ("occurrence", "sentence"), places),
    ):
        with (folder / name).open("wb") as file:
            write_table(columns, rows, "jsonl", file)
        packed.write(folder / name, name)
    for side in ("train", "test"):
        of_side = (row for _, row in gold_records(folder) if row["side"] == side)
        hub.write_side(packed, side, tables.gold_columns(study), of_side)
    with new_member(packed, "judgments.jsonl") as member:
        names = tables.pseudonyms(study)
        excluded = {names.get(each.pk) for each in study.members.exclude(excluded_at=None)}
        answers = tables.judgment_rows(study, names)
        kept = (row[: len(JUDGMENT_COLUMNS)] for row in answers if row[JUDGE] not in excluded)
        write_table(JUDGMENT_COLUMNS, kept, "jsonl", member)
    for guidelines in study.guidelines.order_by("version"):
        for language, page in sorted(guidelines.pages.items()):
            packed.writestr(f"{archive.GUIDELINES}{guidelines.version}.{language}.md", page)
    for name, text in scheme_files(study).items():
        packed.writestr(name, text)
    manifest = {
        "format": archive.FORMAT_VERSION,
        "columns": {"gold": tables.gold_columns(study), "judgments": JUDGMENT_COLUMNS},
    }
    packed.writestr(archive.MANIFEST, orjson.dumps(manifest))


def scheme_files(study: Study) -> dict[str, str]:
    """The scheme with the guidelines in force, and any earlier versions with their mappings."""
    pages = study.current_guidelines().pages
    files = {archive.SCHEME: scheme_toml(replace(study.task.scheme, guidelines=pages))}
    if study.scheme_version > 1:
        versions = dict(enumerate(study.history.versions, 1))
        files |= {f"{archive.VERSIONS}{n}.toml": scheme_toml(v.scheme) for n, v in versions.items()}
        mappings = {str(number): version.mapping for number, version in versions.items()}
        files[f"{archive.VERSIONS}mappings.json"] = orjson.dumps(mappings).decode()
    return files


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
