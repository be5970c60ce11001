"""Every file of labels that leaves the site. The pages and the API both come through here."""

from collections.abc import Callable
from functools import partial
from typing import IO

from django.http import FileResponse, Http404
from django.utils.text import slugify

from annotate.downloads import download
from annotate.items.blindness import reveal_all
from annotate.measuring.judges import judge_names
from annotate.models import Member, Release
from annotate.releases import tables
from annotate.releases.comparing import CHANGE_COLUMNS, changes
from annotate.releases.files import FILE_NAMES, TABLE_FORMATS, TEXTS, text_of, write_file
from annotate.releases.snapshot import snapshot
from nomint.errors import InputError
from nomint.tables.writing import write_table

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
                write_table(tables.gold_columns(study), rows, format, file)
            else:
                rows = tables.judgment_rows(study, judge_names(study))
                write_table(tables.JUDGMENT_COLUMNS, rows, format, file)

    reveal_all(member)
    return _attachment(member, f"{table}.{format}", write)


def release_file(member: Member, release: Release, name: str) -> FileResponse:
    if name not in FILE_NAMES:
        raise Http404
    if name not in TEXTS:
        reveal_all(member)
    elif not text_of(release, name):
        raise InputError(f"{release} is from an earlier Nomint, and has no {name}. Make another.")
    write = partial(write_file, release, name)
    return _attachment(member, f"release-{release.number}-{name}", write)


def changes_file(member: Member, before: Release, after: Release, format: str) -> FileResponse:
    if format not in TABLE_FORMATS:
        raise Http404
    reveal_all(member)
    write = partial(write_table, CHANGE_COLUMNS, changes(before, after), format)
    return _attachment(member, f"changes-{before.number}-to-{after.number}.{format}", write)


def _attachment(member: Member, name: str, write: Callable[[IO[bytes]], None]) -> FileResponse:
    return download(f"{slugify(member.study.name)[:60] or 'study'}-{name}", write)
