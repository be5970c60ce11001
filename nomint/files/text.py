"""Read a member as lines of text, a block at a time."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain
from unicodedata import normalize

from nomint.errors import InputError
from nomint.files import limits
from nomint.files.opening import BUFFER_BYTES, InputMember

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman")
# How UTF-8's accents and quotation marks come out when they are read as Windows-1252 or Mac Roman.
MISREAD_UTF8 = re.compile("Ã[\xa0-¼]|â€[“”˜™œ¢¦]|√[°©≠≥∫±º]|‚Ä[ìîòôúù¶]")
NOT_TEXT = (
    "it is not text in UTF-8, UTF-16, Windows-1252 or Mac Roman. Name its encoding, or save it as "
    "UTF-8"
)
MIXED = "this line is in UTF-8, and another part of the file is not. Save it all as UTF-8"
ACCENTS = re.compile("[\u0300-\u036f]")
WORD = re.compile(rb"[^\s\d,;|]+")
# A block's lines then fit in the processor's cache, and more blocks are plain ASCII.
BLOCK_BYTES = 1 << 16
BLOCKS_TO_PREVIEW = 160
TOO_LONG = f"the line is longer than the limit of {limits.LINE_CHARACTERS:,} characters"


def lines(member: InputMember) -> Iterator[str]:
    """Lines without their ends, and with accents composed."""
    return chain.from_iterable(block.removesuffix("\n").split("\n") for block in blocks(member))


def blocks(member: InputMember) -> Iterator[str]:
    """Runs of whole lines, with line feeds for their ends and with accents composed."""
    return map(_tidied, _verbatim_blocks(member))


def typed_lines(text: str) -> list[str]:
    """What `lines` would give if the text were saved as a file."""
    return _tidied(text).split("\n")


def verbatim_lines(member: InputMember) -> Iterator[str]:
    """Lines exactly as they were saved, for formats that give offsets or quote line breaks."""
    return chain.from_iterable(io.StringIO(run, newline="") for run in _verbatim_blocks(member))


def opening(member: InputMember) -> str:
    """Enough of the start to recognise a format by, left unread."""
    head = member.head()
    # chardet takes a twentieth of a second to start, which plain ASCII need not wait for.
    is_plain = head.isascii() and not member.encoding
    return _line_feeds(head.decode("ascii" if is_plain else _encoding(member, head), "replace"))


def composed(text: str) -> str:
    """Also drops NUL, which JSON and XLSX can escape and PostgreSQL cannot store."""
    return normalize("NFC", text.replace("\0", "") if "\0" in text else text)


def folded(text: str) -> str:
    """Without case or accents, for a search."""
    text = text.casefold()
    return text if text.isascii() else ACCENTS.sub("", normalize("NFKD", text))


def encoding_of(member: InputMember) -> tuple[str, str]:
    """The encoding that it is read in, and its first line that has more than ASCII, as read."""
    for _ in range(BLOCKS_TO_PREVIEW):
        if not (data := member.stream.read(BLOCK_BYTES)).isascii():
            data += _whole_lines(member)
            encoding = _encoding(member, data)
            lines = data.decode(encoding, "replace").splitlines()
            return encoding, composed(next((line for line in lines if not line.isascii()), ""))
    return "", ""


def _whole_lines(member: InputMember) -> bytes:
    """Enough to tell an encoding by."""
    return member.stream.read(BUFFER_BYTES) + member.stream.readline(BUFFER_BYTES)


def _tidied(text: str) -> str:
    # Files joined with `cat` keep a byte order mark at each seam.
    return composed(_line_feeds(text).replace("\ufeff", ""))


def _encoding(member: InputMember, data: bytes) -> str:
    """What looks binary is tried as UTF-8, so that it is refused at the line where it fails."""
    if member.encoding:
        return codecs.lookup(member.encoding).name
    import chardet

    # chardet counts pairs of bytes, and a table's numbers and repeated labels would mislead it.
    words = b" ".join(dict.fromkeys(WORD.findall(data)))
    found = chardet.detect(words, include_encodings=ENCODINGS, max_bytes=2 * BUFFER_BYTES)
    return codecs.lookup(found["encoding"] or "utf-8").name


def _line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _verbatim_blocks(member: InputMember) -> Iterator[str]:
    encoding, decoder = "", codecs.getincrementaldecoder("ascii")()
    lines_before, pending = 0, ""

    def refusal(cause: str, text_before: str) -> InputError:
        line = lines_before + _line_feeds(text_before).count("\n") + 1
        return InputError(cause, member.name, line)

    while data := member.stream.read(BLOCK_BYTES):
        # The encodings agree on ASCII, so the first block that has anything else decides.
        if not encoding and (member.encoding or not data.isascii()):
            data += _whole_lines(member)
            encoding = _encoding(member, data)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            pending += decoder.decode(data)
        except UnicodeDecodeError as error:
            readable = error.object[: error.start].decode(error.encoding)
            cause = f"it is not text in {member.encoding}" if member.encoding else NOT_TEXT
            raise refusal(cause, pending + readable) from error
        if "\0" in pending:
            raise refusal(NOT_TEXT, pending.partition("\0")[0])
        may_be_misread = not encoding.startswith("utf") and not pending.isascii()
        if may_be_misread and (misread := MISREAD_UTF8.search(pending)):
            raise refusal(MIXED, pending[: misread.start()])
        # A final carriage return may be half of a pair.
        cut = max(pending.rfind("\n"), pending.rfind("\r", 0, -1)) + 1
        block, pending = pending[:cut], pending[cut:]
        if block:
            lines_before += _line_feeds(block).count("\n")
            yield block
        if len(pending) > limits.LINE_CHARACTERS:
            raise refusal(TOO_LONG, "")
    if decoder.getstate()[0]:
        raise refusal("the file is cut short in the middle of a character", pending)
    if pending:
        yield pending
