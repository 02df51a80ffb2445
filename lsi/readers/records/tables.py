"""Grids of cells -> a header and rows, whatever people put above and between them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import median

from lsi.readers.records.roles import count_words, is_usual_name
from lsi.readers.records.rows import Row, documents
from lsi.readers.records.spellings import is_number
from lsi.readers.source import Empty, Item, Note, Source, Unreadable

# A row's number as a spreadsheet shows it, with its trimmed cells or the reason why it has none.
Line = tuple[int, list[str] | Unreadable]

# Rows among which the header is looked for.
TOP_ROWS = 50
# A first row with a cell of this many words may be prose, and so no header.
PHRASE_WORDS = 4

_DIGITS = re.compile(r"\d+")


class Table:
    """A header, and rows with a cell for each name. A table with no header has `header_row` 0.

    Columns past the last name count only in the rows that fill them.
    """

    def __init__(self, grid: Iterable[Line]) -> None:
        lines = (line for line in grid if isinstance(line[1], Unreadable) or any(line[1]))
        top = list(islice(lines, TOP_ROWS))
        readable = [(row, cells) for row, cells in top if isinstance(cells, list)]
        if not readable:
            raise Unreadable(f"row {top[0][0]}: {top[0][1]}") if top else Empty("empty")
        row, cells = _find_header(readable)
        self.preamble = [line for line in readable if line[0] < row]
        below = [other for number, other in readable if number > row and other != cells]
        if _is_data(cells, below):
            self.header_row, self.header, self._titles = 0, unique_names([""] * len(cells)), []
        else:
            self.header_row, self.header, self._titles = row, unique_names(cells), cells
        self.width = _extent(cells) if self.header_row else 0
        first = row + bool(self.header_row)
        self._lines = chain((line for line in top if line[0] >= first), lines)

    def __iter__(self) -> Iterator[Line]:
        width = self.width
        for row, cells in self._lines:
            if cells == self._titles:  # Pasted or printed tables repeat their header.
                continue
            if isinstance(cells, list) and (len(cells) != width):
                extent = max(_extent(cells), width)
                cells = (cells + [""] * width)[:extent]
                if extent > len(self.header) and self.header_row:
                    cells = Unreadable(f"{extent} cells under a header of {len(self.header)}")
                elif extent > len(self.header):
                    self.header = unique_names([""] * extent)
            yield row, cells

    def documents(self, source: Source) -> Iterator[Item]:
        """Make a document of each row."""
        rows: Iterator[Row] = (
            (row, dict(zip(self.header, cells, strict=False)) if isinstance(cells, list) else cells)
            for row, cells in self
        )
        items = documents(rows, source, typed=False)
        first = next(items, None)
        if first is None:
            raise Empty("a header with no rows")
        notes = [f"the table starts below row {row}" for row, _ in self.preamble[-1:]]
        notes += [] if self.header_row else ["the first row is read as data, not as a header"]
        return chain((Note(f"{source.label}: {n}.", routine=True) for n in notes), [first], items)


def unique_names(cells: list[str]) -> list[str]:
    """Give every column a name of its own."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {place}"
        while name in names:
            name = f"{name} {place}"
        names[name] = None
    return list(names)


def _extent(cells: list[str]) -> int:
    """Count the cells up to the last that is filled."""
    extent = len(cells)
    while not cells[extent - 1]:
        extent -= 1
    return extent


def _find_header(lines: list[tuple[int, list[str]]]) -> tuple[int, list[str]]:
    """The first row that is about as wide as the table. Titles and remarks are narrower."""
    extents = Counter(_extent(cells) for _, cells in lines)
    if sum(extents.values()) - extents[1] >= min(2, extents[1]):
        del extents[1]
    usual = max(extents, key=lambda extent: (extents[extent], extent))
    needed = usual if usual <= 3 else max(3, usual // 2 + 1)
    first, *others = (line for line in lines if _extent(line[1]) >= needed)
    return others[0] if others and _groups_columns(first[1], others[0][1]) else first


def _groups_columns(upper: list[str], lower: list[str]) -> bool:
    """Whether a row is merged cells above the real header: it has gaps, and the next has names."""
    width = _extent(lower)
    gaps = width - sum(map(bool, upper))
    return gaps >= max(2, width / 2) and all(cell[:1].isalpha() for cell in lower[:width])


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a first row resembles those below it, and so is not a header."""
    filled = list(filter(None, cells))
    start = int(filled[0]) if filled[0].isdecimal() and len(filled[0]) < 9 else 1
    if start != 1 and len(filled) > 2 and filled == [str(start + n) for n in range(len(filled))]:
        return False  # 0, 1, 2 or years
    if cells[0] and is_number(cells[0]):
        return True
    is_alike = False
    for place, cell in enumerate(cells):
        column = [row[place] for row in below if place < len(row) and row[place]]
        if not cell or not column:
            continue
        if is_usual_name(cell) or (not _DIGITS.search(cell) and all(map(is_number, column))):
            return False
        words, usual = count_words(cell), median(map(count_words, column))
        is_long = min(words, usual) >= PHRASE_WORDS and usual <= 2 * words
        is_prose = is_long and cell[-1] not in "?:)"
        # Such as T-1001 above T-1002, or a date above dates. Later columns may be named by years.
        patterns = {_DIGITS.sub("0", text) for text in (cell, *column)}
        is_code = place == 0 and len(patterns) == 1
        is_alike |= is_prose or is_code or (cell in column and not is_number(cell))
    return is_alike
