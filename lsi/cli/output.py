"""Results go to stdout and notes to stderr, with colour on a terminal only."""

import json
import sys
from collections.abc import Sequence
from typing import Any

import typer

from lsi.outputs import printable


def print_json(value: Any) -> None:
    """Print one line of JSON, with every control character escaped."""
    print(json.dumps(value))


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def one_line(text: str) -> str:
    """Make a user's text fit for one line of a terminal."""
    return printable(" ".join(text.split()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print aligned columns: the first to the left, the others to the right."""
    lines = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        cells = [line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]
        typer.secho("  ".join(cells), bold=number == 0)
