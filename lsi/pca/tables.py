"""Table files <-> a matrix of numbers with labels beside it."""

import csv
import math
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from lsi.errors import SourceError, UsageError
from lsi.linalg.arrays import Array
from lsi.outputs import new_file, spreadsheet_cell
from lsi.pca.files import FileName
from lsi.readers.records.rows import SAMPLE_ROWS
from lsi.readers.records.spellings import is_number
from lsi.readers.records.tables import read_rows

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."}
_NAMES_LISTED = 20


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers (rows, columns), the other columns as text, and each row's number in the file."""

    numbers: Array
    columns: list[str]
    labels: dict[str, list[str]]
    lines: list[int]
    has_header: bool = True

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
        rows = _rows(path, sheet)
        header_row, header = next(rows)
        rows = (row for row in rows if row[1] != header)  # Pasted tables repeat their header.
        head = list(islice(rows, SAMPLE_ROWS))
        ignored = set(_places(list(ignore), header))
        by_column = enumerate(zip(*(cells for _, cells in head), strict=True))
        found = (place for place, cells in by_column if place not in ignored and _numeric(cells))
        places = list(found) if columns is None else _places(columns, header)
        if not head or not places:
            raise SourceError(f"{path} has no column of numbers. Check its separator and header.")
        names = [header[place] for place in places]
        texts: dict[int, list[str]] = {p: [] for p in sorted({*range(len(header))} - {*places})}
        numbers, lines = [], []
        for line, cells in chain(head, rows):
            row = zip(names, (cells[place] for place in places), strict=True)
            numbers.append(
                np.array([_number(cell, line, name, decimal_comma) for name, cell in row])
            )
            lines.append(line)
            for place, column in texts.items():
                column.append(cells[place])
        if _ends_with_total(numbers, cells):
            del numbers[-1], lines[-1]
            texts = {place: column[:-1] for place, column in texts.items()}
        labels = {header[place]: column for place, column in texts.items()}
        return cls(np.array(numbers), names, labels, lines, bool(header_row))

    def select(self, columns: Sequence[str]) -> Array:
        """Return the named numeric columns, in that order."""
        return self.numbers[:, _places(columns, self.columns)]

    def label(self, name: str) -> list[str]:
        """Return any column as text."""
        (place,) = _places([name], [*self.columns, *self.labels])
        return self.labels.get(name) or [f"{value:.15g}" for value in self.numbers[:, place]]

    def target(self, name: str, categories: bool = False, decimal_comma: bool = False) -> Array:
        """Return a column with no gaps: its numbers, unless they are `categories`, or its text."""
        cells = self.label(name)
        rows = zip(cells, self.lines, strict=True)
        if _numeric(cells) and not categories:
            return np.array([_number(cell, line, name, decimal_comma) for cell, line in rows])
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


def _rows(path: FileName, sheet: str) -> Iterator[tuple[int, list[str]]]:
    if os.fspath(path) != "-":
        yield from read_rows(path, sheet)
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "standard input")
        with copy.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield from read_rows(copy, sheet)


def _places(names: Sequence[str], header: Sequence[str]) -> list[int]:
    places = {name: place for place, name in enumerate(header)}
    for name in names:
        if name not in places:
            listed = ", ".join(header[:_NAMES_LISTED]) + ", …" * (len(header) > _NAMES_LISTED)
            raise UsageError(f"The table has no column {name!r}. Its columns are: {listed}.")
    return [places[name] for name in names]


def _numeric(cells: Iterable[str]) -> bool:
    """Whether at least half of the filled cells are numbers. The others are then mistakes."""
    filled = [cell for cell in cells if cell.lower() not in _MISSING]
    numbers = sum(is_number(cell) or is_number(cell.replace(",", ".")) for cell in filled)
    return 0 < len(filled) <= 2 * numbers


def _number(cell: str, line: int, column: str, decimal_comma: bool) -> float:
    plain = cell.replace(".", "").replace(",", ".") if decimal_comma and "," in cell else cell
    try:
        if math.isfinite(value := float(plain)):
            return value
    except ValueError:
        pass
    where = f"Row {line}, column {column!r}"
    if "," in plain and is_number(plain.replace(".", "").replace(",", ".")):
        raise SourceError(
            f"{where}: the comma in {cell!r} could mean two things. "
            "Give --decimal-comma, or save the table without thousands separators."
        )
    problem = "the number is missing" if cell.lower() in _MISSING else f"{cell!r} is not a number"
    raise SourceError(f"{where}: {problem}. Correct it, drop the row, or --ignore the column.")


def _ends_with_total(numbers: list[Array], last_cells: list[str]) -> bool:
    """A spreadsheet's row of totals would be an outlier that decides the first component."""
    is_named = any(cell.lower().startswith(("total", "sum", "grand total")) for cell in last_cells)
    return is_named and len(numbers) > 2 and np.allclose(sum(numbers[:-1]), numbers[-1], 0.01)
