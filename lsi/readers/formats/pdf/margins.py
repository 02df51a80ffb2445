"""Find the headers, footers and page numbers that run through a file."""

import re
from collections import Counter
from typing import NamedTuple

from lsi.readers.formats.pdf.pages import Line, Page

# A line at a page's edge is a running header or footer if it recurs at the same height on this
# many pages. For a line of three words or more, one page fewer is enough.
RUNNING_PAGES = 3
# Printed page numbers lag behind the true ones by fewer pages than this, except in a journal.
FRONT_PAGES = 30
# The lines of one header or footer lie within this many points.
MARGIN_HEIGHT = 26

_NUMBER = re.compile(r"(?<![^\s-])(?<!of )(?<!/ )\d{1,5}(?![^\s/-])")
_ROMAN = re.compile(r"^[ivx]{1,6}(?!\S)|(?<!\S)[ivx]{1,6}$")


class _Edge(NamedTuple):
    """A line at the top or bottom of a page. `words` is its text without the page's number."""

    line: Line
    page: int
    height: int
    words: str

    @property
    def is_numbered(self) -> bool:
        return self.words != self.line.text


def remove_running_lines(pages: list[Page]) -> None:
    """Keep a running line only on the first page, or where it first brings a word of its own."""
    outer = [(line, number) for number, page in enumerate(pages, 1) for line in _outer(page)]
    lag = _lag(outer)
    edges = [
        _Edge(line, page, round(line.baseline or 0), _unnumbered(line.text, page, lag))
        for line, page in outer
    ]
    counts = Counter((edge.words, edge.height) for edge in edges)
    # A chapter's name changes, but stands with the page number at the same height.
    numbered = Counter(edge.height for edge in edges if edge.is_numbered)
    running = [
        edge
        for edge in edges
        if counts[edge.words, edge.height] >= RUNNING_PAGES - (len(edge.words.split()) > 2)
        or (edge.is_numbered and numbered[edge.height] >= (RUNNING_PAGES if edge.words else 2))
    ]
    if not running:
        return
    dropped = {id(edge.line) for edge in running}
    body = " ".join(n.text for page in pages for n in page.lines if id(n) not in dropped).casefold()
    seen: set[str] = set()
    for edge in running:
        words = set(re.findall(r"\w+", edge.words.casefold())) - seen
        seen |= words
        if any(word not in body for word in words) or (edge.page == 1 and words):
            dropped.remove(id(edge.line))
    for page in pages:
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _outer(page: Page) -> list[Line]:
    """The highest and lowest lines, wherever among the first and last they were drawn."""
    if len(page.lines) < 3:
        return []
    placed = [(line, line.baseline) for line in page.lines if line.baseline is not None]
    heights = sorted(height for _, height in placed)
    top, bottom = heights[-1], heights[0]
    # On a page with little on it, a margin must not reach into the text.
    reach = MARGIN_HEIGHT if top - bottom > 10 * MARGIN_HEIGHT else 1
    return [line for line, height in placed if min(top - height, height - bottom) < reach]


def _lag(outer: list[tuple[Line, int]]) -> int | None:
    """By how much the printed page numbers lag behind the true ones, if there are any."""
    lags: Counter[int] = Counter()
    # A number that counts up with the pages could be an invoice's, unless a line starts with it.
    likely = set(range(FRONT_PAGES))
    for line, page in outer:
        for number in _NUMBER.finditer(line.text):
            lags[page - int(number[0])] += 1
            if not number.start():
                likely.add(page - int(number[0]))
    return next((lag for lag, count in lags.most_common() if lag in likely and count > 1), None)


def _unnumbered(text: str, page: int, lag: int | None) -> str:
    """Take out the page's own number."""
    own = "" if lag is None else str(page - lag)
    text = _ROMAN.sub("", text) if page < FRONT_PAGES else text
    return _NUMBER.sub(lambda number: "" if number[0] == own else number[0], text).strip()
