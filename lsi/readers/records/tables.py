"""Grids of cells -> a header and rows, whatever people put above and between them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from lsi.errors import SourceError
from lsi.readers import registry
from lsi.readers.packing import open_unpacked
from lsi.readers.records.rows import SAMPLE_ROWS, documents
from lsi.readers.records.spellings import converters_for, is_number
from lsi.readers.source import Item, Note, ReadOptions, Source, Unreadable, describe

# A row's number as a spreadsheet shows it, with its cells or the reason why it has none.
Line = tuple[int, list[str] | Unreadable]

# Rows among which the header is looked for.
TOP_ROWS = 50


class Table:
    """A header, and rows of just as many cells. A table with no header has `header_row` 0."""

    def __init__(self, grid: Iterable[Line]) -> None:
        lines = _filled(grid)
        top = list(islice(lines, TOP_ROWS))
        readable = [(row, cells) for row, cells in top if isinstance(cells, list)]
        if not readable:
            raise Unreadable("empty")
        row, cells = _find_header(readable)
        self.preamble = [number for number, _ in top if number < row]
        width = max(_extent(cells) for number, cells in readable if number >= row)
        if _is_data(cells):
            self.header_row, self.header = 0, unique_names([""] * width)
        else:
            self.header_row, self.header = row, unique_names(cells[:width])
        self._lines = chain(top[len(self.preamble) + bool(self.header_row) :], lines)

    def __iter__(self) -> Iterator[Line]:
        width = len(self.header)
        for row, cells in self._lines:
            if isinstance(cells, Unreadable) or len(cells) == width:
                yield row, cells
            elif any(cells[width:]):
                yield row, Unreadable(f"{_extent(cells)} cells under a header of {width}")
            else:
                yield row, (cells + [""] * width)[:width]


def table_documents(grid: Iterable[Line], source: Source) -> Iterator[Item]:
    """Make a document of each row of a table."""
    table = Table(grid)
    header = table.header
    rows = (
        (row, dict(zip(header, cells, strict=True)) if isinstance(cells, list) else cells)
        for row, cells in table
        if cells != header  # Pasted or printed tables repeat their header.
    )
    items = documents(rows, source, typed=False)
    first = next(items, None)
    if first is None:
        raise Unreadable("a header with no rows")
    if table.preamble:
        yield Note(f"{source.label}: the table starts below row {table.preamble[-1]}.")
    yield first
    yield from items


def read_rows(path: str | os.PathLike[str], sheet: str = "") -> Iterator[tuple[int, list[str]]]:
    """Yield the header and then each row of a CSV file or a sheet, with their row numbers.

    Rows are as wide as the header, and numbers in a local spelling are respelt for `float`. A table
    with no header gets `column 1`, `column 2` and so on, as row 0. A bad row raises SourceError.
    """
    path = os.fspath(path)
    try:
        with open_unpacked(path) as stream:
            table = Table(_grid(Source(path, stream, ReadOptions(table=sheet), named=True)))
            rows = (_sound(*line) for line in table)
            head = list(islice(rows, SAMPLE_ROWS))
            columns = zip(*(cells for _, cells in head), strict=True)
            converters, _ = converters_for(
                dict(zip(table.header, map(list, columns), strict=False))
            )
            respell = [converters.get(name, str) for name in table.header]
            yield table.header_row, table.header
            for row, cells in chain(head, rows):
                yield row, [convert(cell) for convert, cell in zip(respell, cells, strict=True)]
    except SourceError:
        raise
    except Exception as error:
        raise SourceError(f"Cannot read {path}: {describe(error)}.") from error


def _grid(source: Source) -> Iterable[Line]:
    # Imported late, since both modules build on this one.
    if registry.format_by_name(source.path) == registry.FORMATS["xlsx"]:
        from lsi.readers.records.spreadsheet import sheets

        return next((grid for _, grid in sheets(source)), [])
    from lsi.readers.records.delimited import grid

    return grid(source)


def _sound(row: int, cells: list[str] | Unreadable) -> tuple[int, list[str]]:
    if isinstance(cells, Unreadable):
        raise Unreadable(f"row {row}: {cells}")
    return row, cells


def _filled(grid: Iterable[Line]) -> Iterator[Line]:
    for row, cells in grid:
        if isinstance(cells, Unreadable):
            yield row, cells
        elif any(stripped := list(map(str.strip, cells))):
            yield row, stripped


def _extent(cells: list[str]) -> int:
    """Count the cells up to the last that is filled."""
    return max(place for place, cell in enumerate(cells, 1) if cell)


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


def _is_data(cells: list[str]) -> bool:
    """Whether a first row starts with a number, and not as a run of them: 0, 1, 2 or years."""
    filled = list(filter(None, cells))
    if filled[0].isdecimal() and len(filled) > 2:
        start = int(filled[0])
        if start != 1 and filled == list(map(str, range(start, start + len(filled)))):
            return False
    return bool(cells[0]) and is_number(cells[0])


def unique_names(cells: list[str]) -> list[str]:
    """Give every column a name of its own."""
    names: dict[str, None] = {}
    for place, cell in enumerate(cells, 1):
        name = " ".join(cell.split()) or f"column {place}"
        while name in names:
            name = f"{name} {place}"
        names[name] = None
    return list(names)
