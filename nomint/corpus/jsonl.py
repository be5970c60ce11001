"""Read JSON Lines, whether its objects are documents or the rows of a table."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from nomint.corpus.files import Member
from nomint.corpus.text import opening, verbatim_lines
from nomint.errors import InputError

JSON_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')


def is_json(member: Member) -> bool:
    return bool(JSON_START.match(opening(member)))


def read_records(member: Member) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, with its line number."""
    for number, line in enumerate(verbatim_lines(member), 1):
        if line := line.lstrip("\ufeff").strip():
            try:
                record = orjson.loads(line)
            except orjson.JSONDecodeError as error:
                cause = f"JSON Lines needs one whole object on each line ({error.msg})"
                raise InputError(cause, member.name, number) from error
            if not isinstance(record, dict):
                raise InputError("JSON Lines needs one object on each line", member.name, number)
            yield number, record
