"""Recognise one file's format by how it opens. Its name only settles what is left in doubt."""

import re
from dataclasses import dataclass
from itertools import pairwise

from nomint.corpus.markup import DOC_TAG
from nomint.corpus.raw import TEXT_KEYS
from nomint.corpus.tagsets import PENN_BY_UPOS, is_tag
from nomint.corpus.vertical import MARKUP, find_layout
from nomint.errors import InputError
from nomint.files.jsonl import JSON_START
from nomint.files.opening import InputMember, is_workbook
from nomint.files.text import opening
from nomint.tables.delimited import SEPARATORS
from nomint.tables.item_columns import names_items
from nomint.tables.reading import HEADER_ROWS


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    kind: str
    """One of parsed, tagged, raw, items, noun_lexicon and verb_lexicon."""


CONLLU = Format("conllu", "CoNLL-U", "parsed")
TAGGED_CONLLU = Format("conllu", "CoNLL-U without dependencies", "tagged")
ANCORA = Format("ancora", "AnCora XML", "parsed")
BNC = Format("bnc", "BNC XML", "tagged")
VERTICAL = Format("vertical", "Vertical text", "tagged")
PENN = Format("penn", "Penn brackets", "tagged")
TEXT = Format("text", "Raw text", "raw")
DOCUMENTS = Format("jsonl", "Raw text in JSON Lines", "raw")
ARTICLES = Format("articles", "Raw text in <doc> elements", "raw")
ITEMS = Format("items", "Table of items", "items")
ANCORA_NOM = Format("ancora-nom", "AnCora-Nom", "noun_lexicon")
ANCORA_VERB = Format("ancora-verb", "AnCora-Verb", "verb_lexicon")
NOMLEX = Format("nomlex", "NOMLEX", "noun_lexicon")

CONLLU_START = re.compile(r"(?:\s*+#[^\n]*+)*+\s*+[01][-.0-9]*(\t[^\t\n]*){9}$", re.MULTILINE)
CONLLU_COMMENT = re.compile(r"\s*#\s*(sent_id|newdoc|global\.columns|text\s*=)")
UNPARSED_WORD = re.compile(r"^1(\t[^\t\n]*){6}\t_\t", re.MULTILINE)
XML_ROOT = re.compile(r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<![^>]*>|\]>)\s*+)*+<([\w:]+)([^>]*)", re.S)
TAG_LINE = re.compile(r"\s*</?\w.*>\s*")
PENN_START = re.compile(r"(?:\s*+(?:\*x\*|[#%;])[^\n]*+)*+\s*+\(\s*(?:[A-Z][-\w=$]*\s*)?\(")
NOMLEX_START = re.compile(r"(?:\s*+;[^\n]*+)*+\s*+\(NOM\w*\s+:", re.IGNORECASE)
TABLE_EXTENSIONS = ("csv", "tsv", "xlsx", "jsonl", "json")
JSON_PIECE = re.compile(r'"((?:[^"\\]++|\\.)*+)"?(\s*:)?|[{}]')


def member_format(member: InputMember) -> Format | None:
    """None for a file with nothing in it."""
    if is_workbook(member):
        return ITEMS
    text = opening(member)
    if not text.strip():
        return None
    if text.startswith("[Script Info]"):
        raise InputError("it holds SubStation subtitles. Save them as SRT or WebVTT", member.name)
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise InputError("it is not text, a table or an archive that Nomint reads", member.name)
    if member.extension == "conllu" or CONLLU_START.match(text) or CONLLU_COMMENT.match(text):
        return TAGGED_CONLLU if UNPARSED_WORD.search(text) else CONLLU
    if JSON_START.match(text):
        keys = _top_level_keys(text)
        has_text = any(key.strip().casefold() in TEXT_KEYS for key in keys)
        return DOCUMENTS if has_text and not names_items(keys) else ITEMS
    if NOMLEX_START.match(text):
        return NOMLEX
    if PENN_START.match(text):
        return PENN
    root = XML_ROOT.match(text)
    if root and (known := _xml_format(root[1], root[2])):
        return known
    top = [line for line in text.split("\n", 600)[:600] if line.strip()]
    if not root and _has_items_header(top):
        return ITEMS
    if find_layout(top[:-1] or top) or member.extension in ("vrt", "vert") or _is_vertical(top):
        return VERTICAL
    inner_tags = sum(bool(TAG_LINE.fullmatch(line)) for line in top if not _is_doc_tag(line))
    if _is_doc_tag(top[0] if top else "") and inner_tags <= len(top) / 10:
        return ARTICLES
    is_declared = text.lstrip().startswith(("<?xml", "<!", "<html")) or member.extension == "xml"
    if root and (is_declared or inner_tags > len(top) / 10):
        raise InputError(f"XML that opens with <{root[1]}> is not AnCora or the BNC", member.name)
    tabbed = sum("\t" in line.strip() for line in top) > 0.9 * len(top)
    if tabbed or member.extension in TABLE_EXTENSIONS:
        return ITEMS
    if _is_tagged(top):
        cause = "its words seem to be tagged. Give each a line, with a tab before its tag"
        raise InputError(cause, member.name)
    return TEXT


def _is_doc_tag(line: str) -> bool:
    return bool(DOC_TAG.fullmatch(line.strip()))


def _top_level_keys(text: str) -> list[str]:
    """The keys of the first JSON object, of which only the start may be at hand."""
    keys, depth = [], 0
    for piece in JSON_PIECE.finditer(text):
        depth += (piece[0] == "{") - (piece[0] == "}")
        if not depth:
            break
        if piece[2] and depth == 1:
            keys.append(piece[1])
    return keys


def _has_items_header(top: list[str]) -> bool:
    for line, following in pairwise(top[:HEADER_ROWS]):
        for separator in SEPARATORS:
            continues = separator in following or line.strip().isalpha()
            if continues and names_items(line[:2000].split(separator)):
                return True
    return False


def _is_vertical(top: list[str]) -> bool:
    """By its shape alone, so that one with unknown tags is refused and not parsed as prose."""
    words = [line.partition("\t") for line in top if not MARKUP.fullmatch(line)]
    single = sum(" " not in word.strip() and bool(tab) for word, tab, _ in words)
    return len(words) < len(top) and single > 0.9 * len(words)


def _is_tagged(top: list[str]) -> bool:
    """As `word/TAG`, `word_TAG` or columns with spaces. The parser would take tags for words."""
    pieces = re.findall(r"[^\s/_]+", " ".join(top)[:20_000])
    tags = [each for each in pieces if each.isupper() and (is_tag(each) or each in PENN_BY_UPOS)]
    has_nouns = any(tag.startswith(("NN", "NOUN")) for tag in tags)
    return has_nouns and len(set(tags)) > 4 and len(tags) > len(pieces) / 10


def _xml_format(root: str, attributes: str) -> Format | None:
    if root == "lexentry":
        return ANCORA_VERB if re.search(r"""\btype=["']verb""", attributes) else ANCORA_NOM
    return {"article": ANCORA, "bncDoc": BNC, "bnc": BNC}.get(root)
