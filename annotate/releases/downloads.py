"""Every file of labels that leaves the site. The pages and the API both come through here."""

import tempfile
from collections.abc import Callable
from typing import IO

from django.conf import settings
from django.http import FileResponse, Http404
from django.utils.text import slugify

from annotate.blindness import reveal_all
from annotate.models import Member
from annotate.releases import tables
from annotate.releases.snapshot import snapshot
from nomint.tables.writing import write_table

TABLE_FORMATS = {"csv": "CSV", "jsonl": "JSON Lines", "xlsx": "XLSX"}
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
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

    return _labels(member, f"{table}.{format}", write)


def _labels(member: Member, name: str, write: Callable[[IO[bytes]], None]) -> FileResponse:
    """Written to disk first, so that a failure is an error and never a file cut short."""
    reveal_all(member)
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
