"""Table files <-> a matrix of numbers with labels beside it."""

import csv
import math
import os
import re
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
from lsi.readers import registry
from lsi.readers.packing import one_way, open_unpacked
from lsi.readers.records import delimited, tables
from lsi.readers.records.rows import CHUNK_ROWS, Spool
from lsi.readers.records.spellings import MISSING, SpellingSurvey, is_number
from lsi.readers.source import NO_PATH, ReadOptions, Source, Unreadable, describe

# A column is numeric if this share of its filled cells are numbers. The others are then mistakes.
_NUMERIC_SHARE = 0.5
# What spreadsheets call a row of sums or means, in the commonest European languages.
_SUMMARY = re.compile(
    r"\b(?:(?:sub|sous-)?tota(?:l|ls|le|les|al|ux)|sum|summe|somme|som|suma|soma|gesamt\w*|итого"
    r"|всего|razem|mean|average|avg|mittelwert|durchschnitt|moyenne|media|média|promedio)\b",
    re.IGNORECASE,
)
# A printed sum of rounded figures is off by up to this share.
_ROUNDING = 0.005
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
                cells = list(zip_longest(*(_sound(*row) for row in chunk), fillvalue=""))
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

            converters, doubts = survey.converters((), decimal_comma, _NUMERIC_SHARE)
            numbers, start = np.empty((len(lines), len(names))), 0
            places = {name: place for place, name in enumerate(names)}
            labels: dict[str, list[str]] = {name: [] for name in header if name not in places}
            # The cells of numeric columns that are no numbers, by row and column.
            faults: dict[tuple[int, int], str] = {}
            for cells in spool.chunks():
                stop = start + len(cells[0])
                cells += [("",) * (stop - start)] * (len(header) - len(cells))
                for name, column in zip(header, cells, strict=True):
                    texts = list(map(converters[name], column) if name in converters else column)
                    if name in labels:
                        labels[name] += texts
                        continue
                    numbers[start:stop, places[name]] = values = _floats(texts)
                    for row in np.flatnonzero(~np.isfinite(values)).tolist():
                        faults[start + row, places[name]] = texts[row]
                start = stop

        summaries = _summary_rows(numbers, labels, faults)
        for (row, place), cell in sorted(faults.items()):
            if not summaries[row]:
                raise SourceError(" ".join([_fault(cell, lines[row], names[place]), *notes]))
        notes += [f"{doubt}." for doubt in doubts]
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
        with (
            nullcontext(one_way(sys.stdin.buffer))
            if path == NO_PATH
            else open_unpacked(path) as stream
        ):
            source = Source(path, stream, ReadOptions(table=sheet), named=True)
            if registry.format_by_name(path) != registry.FORMATS["xlsx"]:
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


def _sound(row: int, cells: list[str] | Unreadable) -> list[str]:
    if isinstance(cells, Unreadable):
        raise Unreadable(f"row {row}: {cells}")
    return cells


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


def _summary_rows(
    numbers: Array, labels: dict[str, list[str]], faults: dict[tuple[int, int], str]
) -> Array:
    """Mark the rows of totals and means, which would be outliers that decide the first component.

    Such a row is named so, and in some column holds the sum or the mean of the other rows, or of
    those next to it. A row with no name must hold the sum in every column.
    """
    texts = [(row, cell) for (row, _), cell in faults.items()]
    texts += (pair for column in labels.values() for pair in enumerate(column))
    is_named = np.zeros(len(numbers), bool)
    is_named[[row for row, cell in texts if len(cell) < 40 and _SUMMARY.search(cell)]] = True
    values, marks = np.nan_to_num(numbers, posinf=0, neginf=0), np.zeros(len(numbers), bool)
    named = np.flatnonzero(is_named).tolist()
    total, count = values.sum(axis=0, where=~is_named[:, None]), len(numbers) - len(named)
    for before, row, after in zip([-1, *named], named, [*named[1:], len(numbers)], strict=False):
        groups = values[before + 1 : row], values[row + 1 : after]
        for sums, size in (total, count), *((group.sum(axis=0), len(group)) for group in groups):
            if size > 1:
                is_sum = np.isclose(numbers[row], sums, _ROUNDING, 0)
                is_mean = np.isclose(numbers[row], sums / size, _ROUNDING, 0)
                marks[row] |= is_sum.all() or (is_sum & (sums != 0)).any() or is_mean.mean() > 0.5
    if not named and len(numbers) > 3 and len(total) > 1 and total.all():
        for row in np.flatnonzero(np.isclose(values[:, 0], total[0] / 2, 1e-6, 0)).tolist():
            is_blank = bool(labels) and not any(column[row] for column in labels.values())
            marks[row] = is_blank and np.allclose(values[row], total / 2, 1e-6, 0)
    return marks
