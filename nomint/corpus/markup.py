"""Tags in text that is not XML, and the words of subtitles and of WikiExtractor's articles."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, pairwise

from nomint.files import limits

ENTITY = re.compile(r"&#?\w+;")
ATTRIBUTE = re.compile(r"""\s([^\s=<>"']++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))""")
DOC_TAG = re.compile(r"<(/?)doc(\s.*)?>")
LINK_TAG = re.compile(r"<a href=[^<>]*+>|</a>")
SENTENCE_END = re.compile(r"[.?!][\"”’»)]*$")

TIME = r"(?:\d+:)?\d\d?:\d\d[.,]\d+"
# As SubRip and WebVTT write them, and as YouTube's SBV does.
CUE_TIMES = re.compile(rf"{TIME}(?:\s*-->\s*{TIME}(?:\s.*)?|,{TIME})")
NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)(\s|$)")
CUE_STYLE = re.compile(r"</?\w[^<>]*+>|\{\\[^{}]*+\}")
NEW_SPEAKER = re.compile(r"(?:[-–—]|>>)\s*")
SOUND = re.compile(r"[\[(♪].*[\])♪]|♪.*")
LINES_TO_TELL_BY = 200


def without_entities(text: str) -> str:
    """Unlike `html.unescape`, it leaves “R&D” and “&notes” alone."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def attributes_in(tag: str) -> Iterator[tuple[str, str]]:
    return ((name, "".join(value)) for name, *value in ATTRIBUTE.findall(tag))


def without_markup(text_lines: Iterable[str]) -> Iterator[str]:
    """Each line stripped. Subtitles and articles lose what is not their words."""
    rest = map(str.strip, text_lines)
    top = list(islice(rest, LINES_TO_TELL_BY))
    every = chain(top, rest)
    if DOC_TAG.fullmatch(next(filter(None, top), "")):
        return ("" if DOC_TAG.fullmatch(line) else article_line(line) for line in every)
    return _utterances(_cue_lines(every)) if _are_subtitles(top) else every


def article_line(line: str) -> str:
    return LINK_TAG.sub("", without_entities(line))


def _are_subtitles(top: list[str]) -> bool:
    """Prose may quote a cue, but does not open with one."""
    opening = list(islice(filter(None, top), 2))
    return any(line.startswith("WEBVTT") or CUE_TIMES.fullmatch(line) for line in opening)


def _cue_lines(text_lines: Iterable[str]) -> Iterator[str]:
    last = ""
    for _, group in groupby(text_lines, bool):
        is_cue = True
        for at, (line, following) in enumerate(pairwise(chain(group, [""]))):
            if is_times := bool(CUE_TIMES.fullmatch(line)):
                is_cue = True
            elif at == 0 and NOT_A_CUE.match(line):
                is_cue = False
            names_cue = CUE_TIMES.fullmatch(following) and (at == 0 or line.isdecimal())
            if is_times or names_cue or not is_cue:
                continue
            # Captions that roll up give each line again in the next cue.
            if (words := without_entities(CUE_STYLE.sub("", line)).strip()) and words != last:
                yield (last := words)


def _utterances(cue_lines: Iterable[str]) -> Iterator[str]:
    """A sentence runs on from cue to cue, but not into a sound or another speaker's words."""
    said = ""
    for line, following in pairwise(chain(cue_lines, ["-"])):
        speaker = NEW_SPEAKER.match(line)
        said += " " + line[speaker.end() if speaker else 0 :]
        ends = SENTENCE_END.search(line) or SOUND.fullmatch(line)
        is_cut_off = NEW_SPEAKER.match(following) or SOUND.fullmatch(following)
        if ends or is_cut_off or len(said) > limits.SENTENCE_CHARACTERS:
            yield from (said.strip(), "")
            said = ""
