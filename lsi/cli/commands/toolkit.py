"""`lsi compare` and `lsi summary`."""

from collections.abc import Sequence
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

import lsi
from lsi.cli.help import Command
from lsi.cli.options import (
    EXPLORE_PANEL,
    Count,
    DocumentId,
    Force,
    IndexFile,
    Json,
    PathGlob,
    Where,
    paths_argument,
)
from lsi.cli.output import choose_format, note, note_stale, print_csv, print_json, print_table
from lsi.errors import NotFoundError, UsageError
from lsi.outputs import one_line

if TYPE_CHECKING:
    from lsi.linalg.arrays import Array

_WIDEST_TABLE, _TEXT_SHOWN = 200, 40
app = typer.Typer()


@app.command(cls=Command, rich_help_panel=EXPLORE_PANEL)
def compare(
    ids: Annotated[
        list[str] | None, paths_argument("ID", "Default: all, unless texts are given.")
    ] = None,
    text: Annotated[
        list[str] | None, Option("--text", metavar="TEXT", help="A text from outside the index.")
    ] = None,
    file: Annotated[
        list[Path] | None, Option("--file", metavar="FILE", help="A file from outside the index.")
    ] = None,
    against: Annotated[
        list[str] | None, Option(metavar="ID", help="The columns. Default: the same as the rows.")
    ] = None,
    scaling: Annotated[float, Option(metavar="P", help="Compare rows of VΣ^P.")] = 1.0,
    where: Where = None,
    path: PathGlob = None,
    csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    json: Json = False,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="A heat map: PNG, SVG or PDF.")
    ] = None,
    force: Force = False,
    index: IndexFile = None,
) -> None:
    """Give the cosines of documents and texts, each with each.

    \b
    Examples:
      lsi compare notes/radiator.md notes/brakes.md --text "the engine overheats"
      lsi compare --file essay.docx --against answers/model.md
      lsi compare --path "notes/cars/*" -o cars.png
    """
    format = choose_format(json=json, csv=csv)
    texts, files = text or [], file or []
    names = [f'"{t[:_TEXT_SHOWN]}…"' if len(t) > _TEXT_SHOWN else f'"{t}"' for t in texts]
    if format != "text" and not output:
        names = list(texts)
    if files:
        from lsi.readers.files import read_text

        texts, names = [*texts, *map(read_text, files)], [*names, *map(str, files)]
    with lsi.Index.open(index) as opened, opened.collection():
        rows = ids or []
        if where or path or not (rows or texts):
            if not (passing := opened.ids(where=where, path=path)):
                raise NotFoundError("No document passes the filters. Loosen them.")
            rows = list(dict.fromkeys([*rows, *passing]))
        labels = [*rows, *names]
        columns = against or labels
        if len(labels) < 2 and not against:
            raise UsageError("There is nothing to compare it with. Give another id, or --text.")
        if format == "text" and not output and len(columns) > _WIDEST_TABLE:
            raise UsageError(
                f"A table of {len(columns):,} columns is too large. Name fewer documents, or give "
                "--csv, --json or -o FILE."
            )
        cosines = opened.compare(rows, against or None, texts=texts, scaling=scaling)
    if output:
        from lsi.toolkit.heatmap import plot_cosines

        plot_cosines(cosines, labels, columns, output, force)
        (print if format == "text" else note)(one_line(f"Wrote {output}."))
    if format != "text" or not output:
        _PRINTERS[format](cosines, labels, columns)


def _print_table(cosines: "Array", rows: Sequence[str], columns: Sequence[str]) -> None:
    if rows is columns:
        columns = [str(number) for number in range(1, len(rows) + 1)]
        rows = [f"{number:{len(columns[-1])}}. {row}" for number, row in enumerate(rows, 1)]
    cells = [[f"{cosine:z.3f}" for cosine in row] for row in cosines.tolist()]
    print_table(["", *columns], [[name, *row] for name, row in zip(rows, cells, strict=True)])


def _print_csv(cosines: "Array", rows: Sequence[str], columns: Sequence[str]) -> None:
    lines = ([name, *row.tolist()] for name, row in zip(rows, cosines, strict=True))
    print_csv(["id", *columns], lines)


def _print_json(cosines: "Array", rows: Sequence[str], columns: Sequence[str]) -> None:
    """Print row by row, since the whole matrix as Python floats takes eight times the memory."""
    print(dumps({"rows": rows, "columns": columns})[:-1], end=', "cosines": [')
    for number, row in enumerate(cosines):
        print(", " * bool(number) + dumps(row.astype(float).round(6).tolist()), end="")
    print("]}")


_PRINTERS = {"text": _print_table, "csv": _print_csv, "json": _print_json}


@app.command(cls=Command, rich_help_panel=EXPLORE_PANEL)
def summary(
    id: DocumentId,
    n: Count = 3,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Show a document's most telling sentences, in their order.

    \b
    Example:
      lsi summary report.pdf -n 5
    """
    with lsi.Index.open(index) as opened:
        found = opened.summary(id, n)
    if json:
        print_json(found.to_dict())
        return
    for sentence in found:
        print(one_line(sentence))
        if sentence.location:
            typer.secho(f"  {one_line(sentence.location)}", fg="cyan")
    if not found:
        note(f"{found.id} has no sentences.")
    if found.coherence is not None:
        note(f"Coherence: {found.coherence:z.3f}")
    if found.stale:
        note_stale()
