"""SubRip and WebVTT subtitles and transcripts. The time of a cue is its heading."""

import html
import io
import re
from collections.abc import Iterator

import webvtt

from lsi.readers.formats.outline import Outline, one_line
from lsi.readers.source import Empty, Item, Source

# YouTube starts a cue with a line of one space. Trimmed, that line would end the cue.
_BLANK_FIRST_LINE = re.compile(r"(-->.*\n)[ \t]+\n")
# webvtt-py knows only a cue's first speaker, and takes the "< 3 and y >" of a formula for a tag.
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
# Tags, times within a cue, and positioning codes such as {\an8}.
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}")
_GAP = re.compile(r"<br ?/?>|</?rt>|\\N")


def read(source: Source) -> Iterator[Item]:
    text = _BLANK_FIRST_LINE.sub(r"\1", source.text().lstrip())
    if not text:
        raise Empty("empty")
    trimmed = io.StringIO("\n".join(map(str.strip, text.split("\n"))))
    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    outline = Outline()
    on_screen: list[str] = []
    for cue in webvtt.from_buffer(trimmed, format=kind).captions:
        lines = [_plain(_VOICE.sub(r" \1: ", line)) for line in cue.lines]
        outline.page(0, cue.start.partition(".")[0])
        # Live captions roll: each cue repeats a line of the one before, maybe without its speaker.
        outline.paragraph(" ".join(line for line in lines if line not in on_screen))
        on_screen = [*lines, *map(_plain, cue.lines)]
    yield outline.document()


def _plain(line: str) -> str:
    return one_line(html.unescape(_MARKUP.sub("", _GAP.sub(" ", line))))
