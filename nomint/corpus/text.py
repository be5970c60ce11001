"""Read a member as lines of text, a block at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from unicodedata import normalize

from charset_normalizer import from_bytes

from nomint.corpus import limits
from nomint.corpus.files import BUFFER_BYTES, Member
from nomint.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
UTF8_ACCENT = re.compile(rb"\xc3[\xa0-\xbc]|\xe2\x80[\x90-\xa6]")
NOT_TEXT = "it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8"


def lines(member: Member) -> Iterator[str]:
    """Lines without their ends, and with accents composed."""
    return chain.from_iterable(map(_split, _blocks(member)))


def verbatim_lines(member: Member) -> Iterator[str]:
    """Lines exactly as they were saved, for formats that give offsets or quote line breaks."""
    return chain.from_iterable(io.StringIO(block, newline="") for block in _blocks(member))


def opening(member: Member) -> str:
    """Enough of the start to recognise a format by, left unread."""
    head = member.head()
    wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return head.decode("utf_16" if wide else "utf_8_sig", errors="replace").replace("\r", "\n")


def composed(text: str) -> str:
    """Also drops NUL, which JSON and XLSX can escape and PostgreSQL cannot store."""
    return normalize("NFC", text.replace("\0", ""))


def _split(block: str) -> list[str]:
    if "\r" in block:
        block = block.replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` keep a byte order mark at each seam.
    return composed(block.replace("\ufeff", "")).removesuffix("\n").split("\n")


def _blocks(member: Member) -> Iterator[str]:
    """Runs of whole lines."""
    decoder = None
    line, pending = 1, ""
    for data in iter(partial(member.stream.read, BUFFER_BYTES), b""):
        # The encodings agree on ASCII, so the first block that has anything else decides.
        if decoder is None and not data.isascii():
            data += member.stream.readline(BUFFER_BYTES)
            decoder = codecs.getincrementaldecoder(_encoding(data, member.name))()
        try:
            pending += decoder.decode(data) if decoder else data.decode()
        except UnicodeDecodeError as error:
            line += data.count(b"\n", 0, error.start)
            raise InputError(NOT_TEXT, member.name, line) from error
        if "\0" in pending:
            raise InputError(NOT_TEXT, member.name, line + pending.partition("\0")[0].count("\n"))
        # A final carriage return may be half of a pair.
        cut = max(pending.rfind("\n"), pending.rfind("\r", 0, -1)) + 1
        block, pending = pending[:cut], pending[cut:]
        if block:
            line += block.count("\n")
            yield block
        if len(pending) > limits.LINE_CHARACTERS:
            cause = f"the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters"
            raise InputError(cause, member.name, line)
    if decoder and decoder.getstate()[0]:
        raise InputError("the file is cut short in the middle of a character", member.name, line)
    if pending:
        yield pending


def _encoding(data: bytes, name: str) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data[:2]
    # Corpora are full of symbols that look like noise, so no reading is ruled out for its looks.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    possible = {encoding for match in matches for encoding in match.could_be_from_charset}
    if not possible:
        raise InputError(NOT_TEXT, name)
    encoding = min(possible, key=ENCODINGS.index)
    # Read as UTF-8, a mixed file is refused at the line where it changes.
    return "utf_8_sig" if encoding == "utf_8" or UTF8_ACCENT.search(data) else encoding
