"""SubRip and WebVTT subtitles and transcripts. The time of a cue is its heading."""

import html
import io
import re
from collections.abc import Iterator

import webvtt

from lsi.readers.formats.outline import Outline
from lsi.readers.source import Item, Source

# Players take {\an8} and the like as orders on where to show a line.
_OVERRIDE = re.compile(r"\{\\[^{}]*\}")


def read(source: Source) -> Iterator[Item]:
    text = "\n".join(map(str.strip, source.text().lstrip().split("\n")))
    kind = "vtt" if text.startswith("WEBVTT") else "srt"
    outline = Outline()
    on_screen: list[str] = []
    for cue in webvtt.from_buffer(io.StringIO(text), format=kind).captions:
        lines = [line.strip() for line in _OVERRIDE.sub("", cue.text).splitlines()]
        # Live captions roll: each cue repeats a line of the one before.
        said = " ".join(line for line in lines if line not in on_screen)
        outline.page(0, cue.start.partition(".")[0])
        outline.paragraph(html.unescape(f"{cue.voice}: {said}" if cue.voice and said else said))
        on_screen = lines
    yield outline.document()
