"""Every file of labels that leaves the site. The pages and the API both come through here."""

import tempfile
from collections.abc import Callable
from functools import partial
from typing import IO

from django.conf import settings
from django.http import FileResponse, Http404
from django.utils.text import slugify

from annotate.blindness import reveal_all
from annotate.models import Member, Release
from annotate.releases import tables
from annotate.releases.comparing import CHANGE_COLUMNS, changes
from annotate.releases.files import CARD, FILE_NAMES, TABLE_FORMATS, write_file
from annotate.releases.snapshot import snapshot
from nomint.tables.writing import write_table

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "conllu": "text/plain; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "zip": "application/zip",
}
EXPORTS = ("gold", "judgments")


def export(member: Member, table: str, format: str) -> FileResponse:
    """The study's labels as they stand, under the judges' own names."""
    if table not in EXPORTS or format not in TABLE_FORMATS:
        raise Http404
    study = member.study

    def write(file: IO[bytes]) -> None:
        with snapshot():
            if table == "gold":
                rows = tables.gold_rows(study, tables.exported_items(study))
                write_table(tables.GOLD_COLUMNS, rows, format, file)
            else:
                rows = tables.judgment_rows(study, tables.judge_names(study))
                write_table(tables.JUDGMENT_COLUMNS, rows, format, file)

    reveal_all(member)
    return _attachment(member, f"{table}.{format}", write)


def release_file(member: Member, release: Release, name: str) -> FileResponse:
    if name not in FILE_NAMES:
        raise Http404
    if name != CARD:
        reveal_all(member)
    write = partial(write_file, release, name)
    return _attachment(member, f"release-{release.number}-{name}", write)


def changes_file(member: Member, before: Release, after: Release, format: str) -> FileResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    reveal_all(member)
    write = partial(write_table, CHANGE_COLUMNS, changes(before, after), format)
    return _attachment(member, f"changes-{before.number}-to-{after.number}.{format}", write)


def _attachment(member: Member, name: str, write: Callable[[IO[bytes]], None]) -> FileResponse:
    """Written to disk first, so that a failure is an error and never a file cut short."""
    file = tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR)  # noqa: SIM115
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    response = FileResponse(
        file,
        as_attachment=True,
        filename=f"{slugify(member.study.name)[:60] or 'study'}-{name}",
        content_type=CONTENT_TYPES[name.rpartition(".")[2]],
        headers={"Cache-Control": "no-store"},
    )
    response.block_size = 2**18
    return response
