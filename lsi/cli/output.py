"""Results go to stdout and notes to stderr, with colour on a terminal only."""

import json
import sys
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import typer

from lsi.errors import UsageError
from lsi.outputs import one_line, printable, spreadsheet_cell


def choose_format(**flags: bool) -> str:
    chosen = [name for name, is_set in flags.items() if is_set]
    if len(chosen) > 1:
        raise UsageError(f"--{chosen[0]} and --{chosen[1]} are two formats. Choose one.")
    return chosen[0] if chosen else "text"


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print texts and numbers so that they are safe to open in a spreadsheet."""
    import csv

    writer = csv.writer(sys.stdout, lineterminator="\n")
    for row in chain([header], rows):
        writer.writerow(
            spreadsheet_cell(printable(cell)) if isinstance(cell, str) else round(cell, 6)
            for cell in row
        )


def print_json(value: Any) -> None:
    """Print one line of JSON, with every control character escaped."""
    print(json.dumps(value))


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def note_stale() -> None:
    note("This text is stale: its file has changed or gone. To update it: lsi index")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print aligned columns: the first to the left, the others to the right."""
    lines = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = [line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]
        typer.secho("  ".join(cells), bold=number == 0)
