"""Where to cut a long document: at pages, then headings, then paragraphs."""

from bisect import bisect_right
from itertools import pairwise

from lsi.document import Document

# An abstract, a post or a mail stays whole up to this many characters.
SHORT = 4000
# Shorter passages point more exactly; longer ones show the SVD more words together.
_LONGEST, _SHORTEST = 2000, 400
_BREAKS = "\n\n", "\n", ". ", "。", " "


def passage_starts(document: Document) -> list[int]:
    """Return the character at which each passage starts. Together they cover the text."""
    text, sections = document.text, document.sections
    pages = [new.start for old, new in pairwise(sections) if new.page != old.page]
    if len(text) <= SHORT and not pages:
        return [0]
    headings = [section.start for section in sections]
    starts = [0]
    for end in (*pages, len(text)):
        while (cut := _next_cut(text, starts[-1], end, headings)) < end:
            starts.append(cut)
        if starts[-1] < end < len(text):
            starts.append(end)
    return starts


def _next_cut(text: str, start: int, end: int, headings: list[int]) -> int:
    earliest, latest = start + _SHORTEST, start + _LONGEST
    place = bisect_right(headings, earliest)
    if place < len(headings) and headings[place] <= min(latest, end):
        return headings[place]
    if end <= latest + _SHORTEST:
        return end
    for mark in _BREAKS:
        if (found := text.rfind(mark, earliest, latest)) >= 0:
            return found + len(mark)
    return latest


def first_lines(document: Document, starts: list[int]) -> list[int]:
    """Return the line on which each passage starts, or 0 where the format has no lines."""
    marks = [section.start for section in document.sections]
    lines: list[int] = []
    position = line = 0
    for start in starts:
        place = bisect_right(marks, start) - 1
        if place >= 0 and marks[place] >= position:
            position, line = marks[place], document.sections[place].line
        if line:
            line += document.text.count("\n", position, start)
        position = start
        lines.append(line)
    return lines
