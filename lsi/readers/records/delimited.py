"""CSV and TSV, with any of the usual separators."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from threading import Lock

from lsi.readers import limits
from lsi.readers.records.rows import CHUNK_ROWS
from lsi.readers.records.tables import Line, Table
from lsi.readers.source import Item, Source, Unreadable

# On a tie the earlier wins: a comma is the likeliest to occur by chance.
SEPARATORS = "\t;|,"
# ASCII's unit separator, which no text holds.
ONE_COLUMN = "\x1f"
SAMPLE_LINES = 200
# Text that could be prose is a table if this share of its rows have equally many cells, under
# names of at most this many words.
REGULAR_SHARE = 0.8
HEADER_WORDS = 3

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_THOUSANDS = re.compile(r"(?<=[ $£€])\d{1,3}(?:,\d{3})+\b")
_STOPS = ".", "!", "?"
_LIMIT_LOCK = Lock()


def read(source: Source) -> Iterator[Item]:
    return Table(grid(source)).documents(source)


def grid(source: Source) -> Iterator[Line]:
    lines = source.lines()
    head = list(islice(lines, SAMPLE_LINES))
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        separator, head = hint[1], head[1:]
    else:
        separator, _ = find_separator(head)
    return _rows(chain(head, lines), separator)


def is_table(text: str) -> bool:
    """Whether a text that might as well be prose starts as a table does."""
    lines = text.splitlines(keepends=True)[:SAMPLE_LINES]
    separator, share = find_separator(lines)
    if len(lines) < 2 or share < REGULAR_SHARE:
        return False
    header = next(line for line in lines if separator in line)
    is_sentence = ", " in header or header.rstrip().endswith(".")
    names = header.split(separator)
    return not is_sentence and len(" ".join(names).split()) <= HEADER_WORDS * len(names)


def find_separator(lines: list[str]) -> tuple[str, float]:
    """The separator that cuts the most rows into equally many cells, and the share of them."""
    shares = {separator: _regularity(lines, separator) for separator in SEPARATORS}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] else ONE_COLUMN, shares[best]


def _regularity(lines: list[str], separator: str) -> float:
    """The share of rows of the commonest width, or 0 if the separator is mere punctuation."""
    rows = [cells for _, cells in _rows(lines, separator) if isinstance(cells, list) and cells]
    widths = [len(cells) for cells in rows]
    tally = Counter(width for width in widths if width > 1)
    if not tally:
        return 0
    regular, width = max((regular, width) for width, regular in tally.items())
    top = widths.index(width)
    share_below = regular / (len(rows) - top) if regular > 1 else 0
    if separator in ",;" and not any(_is_tight(line, separator) for line in lines):
        words = [len(cell.split()) for cell in rows[top]]
        is_header = sum(words) <= HEADER_WORDS * width and not rows[top][-1].endswith(_STOPS)
        # Below a title, "Slow, but sound" is told from "Name, Age" by its capitals.
        is_one_case = len({cell[:1].islower() for cell in rows[top]}) == 1
        is_in_place = top == 0 or (is_one_case and share_below >= REGULAR_SHARE)
        is_table = (is_header or width > 3) and is_in_place
    else:
        is_table = widths[0] > 1 or share_below >= 0.5
    return regular / len(rows) if is_table else 0


def _is_tight(line: str, separator: str) -> bool:
    """Whether a line has the separator with no space after it, other than in a sentence's 1,000."""
    if " " in line:
        line = _THOUSANDS.sub("", line)
    return line.rstrip().count(separator) > line.count(separator + " ")


def _rows(lines: Iterable[str], separator: str) -> Iterator[Line]:
    """Parse rows. `csv.field_size_limit` is global, so it is raised only for a chunk at a time."""
    rows = _parse(lines, separator)
    while True:
        chunk: list[Line] = []
        with _LIMIT_LOCK:
            limit = csv.field_size_limit(limits.WHOLE_BYTES)
            try:
                chunk.extend(islice(rows, CHUNK_ROWS))
            finally:
                csv.field_size_limit(limit)
        if not chunk:
            return
        yield from chunk


def _parse(lines: Iterable[str], separator: str) -> Iterator[Line]:
    """Split lines into rows. A stray quote costs at most its own row, and not those after it."""
    unread = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            taken.append(line)
            yield line

    def start() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)

    rows = start()
    for row in count(1):
        taken.clear()
        try:
            yield row, list(map(str.strip, next(rows)))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            yield row, _parse_loosely(taken[0], separator)
            rows = start()


def _parse_loosely(line: str, separator: str) -> list[str] | Unreadable:
    if separator in ("\t", ONE_COLUMN):  # Many writers of these give a quote no meaning.
        cells = line.split(separator)
    elif line.count('"') % 2:
        return Unreadable("a quote is never closed")
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return list(map(str.strip, cells))
