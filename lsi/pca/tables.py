"""Table files <-> a matrix of numbers with labels beside it."""

import csv
import math
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from itertools import compress, islice, zip_longest
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lsi.errors import LsiError, SourceError, UsageError
from lsi.linalg.arrays import Array
from lsi.outputs import new_file, spreadsheet_cell
from lsi.pca.files import FileName
from lsi.pca.totals import summary_rows
from lsi.readers import registry
from lsi.readers.compression import one_way, open_unpacked
from lsi.readers.misnamed import true_name
from lsi.readers.records import delimited, tables
from lsi.readers.records.rows import CHUNK_ROWS, Spool
from lsi.readers.records.spellings import MISSING, Converter, SpellingSurvey, is_number
from lsi.readers.source import NO_PATH, ReadOptions, Source, Unreadable, describe

# A column is numeric if this share of its filled cells are numbers. The others are then mistakes.
_NUMERIC_SHARE = 0.5
_NAMES_LISTED = 20


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers (rows, columns), the other columns as text, and each row's number in the file."""

    numbers: Array
    columns: list[str]
    labels: dict[str, list[str]]
    lines: list[int]
    # How the file was understood, where it might have been understood otherwise.
    notes: tuple[str, ...] = ()

    @classmethod
    def read(
        cls,
        path: FileName,
        *,
        ignore: Iterable[str] = (),
        columns: Sequence[str] | None = None,
        sheet: str = "",
        decimal_comma: bool = False,
    ) -> Self:
        """Read CSV, TSV or XLSX. Columns of text, and those named in `ignore`, become labels.

        `columns` names the numeric ones outright. `decimal_comma` settles what 1,234 means.
        """
        survey, lines = SpellingSurvey(), []
        with _opened(path, sheet) as (grid, notes), Spool[list[tuple[str, ...]]]() as spool:
            table = tables.Table(grid)
            rows = iter(table)
            while chunk := list(islice(rows, CHUNK_ROWS)):
                lines += [line for line, _ in chunk]
                cells = list(zip_longest(*(_readable(*row) for row in chunk), fillvalue=""))
                for name, column in zip(table.header, cells, strict=False):
                    survey.add(name, column)
                spool.add(cells)
            header = table.header[: len(survey.columns)] or table.header
            ignored = [header[place] for place in _places(list(ignore), header)]
            names = [
                name
                for name, column in survey.columns.items()
                if name not in ignored
                and column.numbers.cells >= _NUMERIC_SHARE * column.filled > 0
            ]
            names = names if columns is None else [header[p] for p in _places(columns, header)]
            if not lines or not names:
                advice = notes or ["Check its separator and header."]
                raise SourceError(f"{path} has no column of numbers. {advice[0]}")

            converters, ambiguities = survey.converters((), decimal_comma, _NUMERIC_SHARE)
            chunks = (_respelt(cells, header, converters) for cells in spool.chunks())
            labels: dict[str, list[str]] = {name: [] for name in header if name not in names}
            numbers, faults = _fill(chunks, len(lines), names, labels)

        summaries = summary_rows(numbers, labels, [(row, cell) for row, _, cell in faults])
        for row, place, cell in sorted(faults):
            if not summaries[row]:
                raise SourceError(" ".join([_fault(cell, lines[row], names[place]), *notes]))
        notes += [f"{ambiguity}." for ambiguity in ambiguities]
        if not table.header_row:
            notes.append("The first row was read as data. If it is a header, start it with a word.")
        if summaries.any():
            listed = ", ".join(map(str, compress(lines, summaries)))
            notes.append(f"Left out as totals or means: row {listed}.")
            numbers, lines = numbers[~summaries], list(compress(lines, ~summaries))
            labels = {name: list(compress(texts, ~summaries)) for name, texts in labels.items()}
        return cls(numbers, names, labels, lines, tuple(notes))

    def select(self, columns: Sequence[str]) -> Array:
        """Return the named numeric columns, in that order."""
        return self.numbers[:, _places(columns, self.columns)]

    def label(self, name: str) -> list[str]:
        """Return any column as text."""
        (place,) = _places([name], [*self.columns, *self.labels])
        return self.labels.get(name) or [f"{value:.15g}" for value in self.numbers[:, place]]

    def target(self, name: str, categories: bool = False) -> Array:
        """Return a column with no gaps: its numbers, unless they are `categories`, or its text."""
        cells = self.label(name)
        filled = [cell for cell in cells if cell.lower() not in MISSING]
        if not categories and sum(map(is_number, filled)) >= _NUMERIC_SHARE * len(filled) > 0:
            values = _floats(cells)
            for row in np.flatnonzero(~np.isfinite(values))[:1]:
                raise SourceError(_fault(cells[row], self.lines[row], name))
            return values
        if "" in cells:
            raise SourceError(f"Row {self.lines[cells.index('')]} has no {name!r}. Fill it in.")
        return np.array(cells)

    def counters(self) -> list[str]:
        """Name the numeric columns that only count the rows, as an id does."""
        counting = (np.diff(self.numbers, axis=0) == 1).all(axis=0) & (len(self.numbers) > 3)
        return [self.columns[place] for place in counting.nonzero()[0]]

    def write(
        self, path: FileName, columns: Sequence[str], numbers: ArrayLike, force: bool = False
    ) -> None:
        """Write the labels with other numbers beside them, as CSV, or as TSV for a .tsv name."""
        suffix = Path(path).suffix.lower()
        if suffix in (".xlsx", ".xls", ".ods"):
            raise UsageError(f"Cannot write {path}. End the name with .csv or .tsv.")
        with new_file(path, force) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",")
            writer.writerow(map(spreadsheet_cell, [*self.labels, *columns]))
            for row, *labels in zip(np.asarray(numbers), *self.labels.values(), strict=True):
                writer.writerow([*map(spreadsheet_cell, labels), *row.tolist()])


@contextmanager
def _opened(path: FileName, sheet: str) -> Iterator[tuple[Iterable[tables.Line], list[str]]]:
    """Give the rows of a file, or of its first sheet with a note of the others."""
    path = os.fspath(path)
    try:
        is_piped = path == NO_PATH
        with nullcontext(one_way(sys.stdin.buffer)) if is_piped else open_unpacked(path) as stream:
            source = Source(path, stream, ReadOptions(table=sheet), named=True)
            if registry.format_by_name(true_name(source)) != registry.SPREADSHEET:
                yield delimited.grid(source), []
                return
            from lsi.readers.records.spreadsheet import Workbook

            grids = Workbook(source).grids()
            first, *others = grids or [""]
            note = f"Sheet {first} was read. For another, give --sheet: {', '.join(others)}."
            yield grids.get(first, ()), [note] if others else []
    except LsiError:
        raise
    except Exception as error:
        raise SourceError(f"Cannot read {path}: {describe(error)}.") from error


def _readable(row: int, cells: list[str] | Unreadable) -> list[str]:
    if isinstance(cells, Unreadable):
        raise Unreadable(f"row {row}: {cells}")
    return cells


def _respelt(
    cells: list[tuple[str, ...]], header: list[str], converters: dict[str, Converter]
) -> dict[str, list[str]]:
    """Name a chunk's columns, and convert their spelling. The last ones may have had no cells."""
    cells += [("",) * len(cells[0])] * (len(header) - len(cells))
    return {
        name: list(map(converters[name], column) if name in converters else column)
        for name, column in zip(header, cells, strict=True)
    }


def _fill(
    chunks: Iterable[dict[str, list[str]]],
    rows: int,
    names: list[str],
    labels: dict[str, list[str]],
) -> tuple[Array, list[tuple[int, int, str]]]:
    """Extend the labels. Return the numbers, and the row, column and text of what is no number."""
    numbers, faults, start = np.empty((rows, len(names))), [], 0
    for chunk in chunks:
        for name, texts in labels.items():
            texts += chunk[name]
        block = np.column_stack([_floats(chunk[name]) for name in names])
        numbers[start : start + len(block)] = block
        for row, place in np.argwhere(~np.isfinite(block)).tolist():
            faults.append((start + row, place, chunk[names[place]][row]))
        start += len(block)
    return numbers, faults


def _places(names: Sequence[str], header: Sequence[str]) -> list[int]:
    places = {name: place for place, name in enumerate(header)}
    for name in names:
        if name not in places:
            listed = ", ".join(header[:_NAMES_LISTED]) + ", …" * (len(header) > _NAMES_LISTED)
            raise UsageError(f"The table has no column {name!r}. Its columns are: {listed}.")
    return [places[name] for name in names]


def _floats(cells: list[str]) -> Array:
    """Parse cells, with NaN for each that is no number."""
    with suppress(ValueError):
        return np.fromiter(map(float, cells), float, len(cells))
    if len(cells) == 1:
        return np.array([math.nan])
    return np.concatenate([_floats([cell]) for cell in cells])


def _fault(cell: str, line: int, column: str) -> str:
    where = f"Row {line}, column {column!r}"
    if "," in cell and is_number(cell):
        return (
            f"{where}: the comma in {cell!r} could mean two things. "
            "Give --decimal-comma, or save the table without thousands separators."
        )
    problem = "the number is missing" if cell.lower() in MISSING else f"{cell!r} is not a number"
    return f"{where}: {problem}. Correct it, drop the row, or --ignore the column."
