"""`lsi topics`, `clusters`, `duplicates`, `plot` and `export`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import lsi
from lsi.cli.help import Command, Group
from lsi.cli.options import EXPLORE_PANEL, Count, Force, IndexFile, Json, PathGlob, Where
from lsi.cli.output import choose_format, counted, note, print_csv, print_json
from lsi.outputs import as_json, one_line

_IDS_SHOWN = 10
app, plot = typer.Typer(), typer.Typer(no_args_is_help=True, cls=Group)
app.add_typer(plot, name="plot", help="Draw the spectrum, or a map.", rich_help_panel=EXPLORE_PANEL)

Clusters = Annotated[
    int | None, Option("--count", metavar="N", help="How many clusters. Default: the best fit.")
]
Csv = Annotated[bool, Option("--csv", help="Print a row for each document.")]
Picture = Annotated[Path, Option("-o", "--output", metavar="FILE", help="A PNG, SVG or PDF.")]


def _print_documents(documents: Iterable[tuple[str, str]], indent: int) -> None:
    for id, title in documents:
        where = typer.style(one_line(id), fg="cyan")
        typer.echo(" " * indent + (f"{one_line(title)[:80]}  {where}" if title else where))


def _wrote(paths: Sequence[Path], json: bool) -> None:
    if json:
        print_json({"files": list(map(str, paths))})
    else:
        print(one_line(f"Wrote {', '.join(map(str, paths))}."))


@app.command(cls=Command, rich_help_panel=EXPLORE_PANEL)
def topics(
    n: Count = 10,
    rotate: Annotated[bool, Option("--rotate", help="Turn them into themes, by varimax.")] = False,
    where: Where = None,
    path: PathGlob = None,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Show the strongest latent dimensions, with the words and documents at both ends.

    \b
    Examples:
      lsi topics
      lsi topics -n 20 --rotate
    """
    with lsi.Index.open(index) as opened:
        found = opened.topics(n, rotate=rotate, where=where, path=path)
    if json:
        print_json({"topics": as_json(found)})
        return
    for topic in found:
        typer.secho(f"Topic {topic.number}, {topic.energy:.1%} of the energy", bold=True)
        positive = "+", topic.words, topic.documents
        negative = "-", topic.opposite_words, topic.opposite_documents
        for sign, words, documents in positive, negative:
            if words:
                print(f"  {sign} {one_line(', '.join(words))}")
                _print_documents(documents[:2], 6)


@app.command(cls=Command, rich_help_panel=EXPLORE_PANEL)
def clusters(
    count: Clusters = None,
    where: Where = None,
    path: PathGlob = None,
    csv: Csv = False,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Group the documents by subject.

    \b
    Examples:
      lsi clusters
      lsi clusters --count 20 --where status=open --json
    """
    choose_format(json=json, csv=csv)
    with lsi.Index.open(index) as opened:
        found = opened.clusters(count, where=where, path=path)
    if json:
        print_json({"clusters": as_json(found)})
        return
    if csv:
        rows = ((id, n, c.label) for n, c in enumerate(found, 1) for id in c.ids)
        print_csv(("id", "cluster", "label"), rows)
        return
    for number, cluster in enumerate(found, 1):
        label = typer.style(one_line(", ".join(cluster.words[:6])), bold=True)
        typer.echo(f"{number:2}. {label}  ({counted(cluster.size, 'document')})")
        _print_documents(cluster.central, 4)


@app.command(cls=Command, rich_help_panel=EXPLORE_PANEL)
def duplicates(
    min_similarity: Annotated[
        float | None, Option(metavar="X", help="The share of the wording in common. Default: 0.8.")
    ] = None,
    where: Where = None,
    path: PathGlob = None,
    csv: Csv = False,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Find copies and near copies.

    \b
    Examples:
      lsi duplicates
      lsi duplicates --min-similarity 1 --json
    """
    choose_format(json=json, csv=csv)
    with lsi.Index.open(index) as opened:
        found = opened.duplicates(min_similarity=min_similarity, where=where, path=path)
    if json:
        print_json({"groups": as_json(found)})
        return
    if csv:
        rows = (
            (id, number, similarity, title)
            for number, (ids, similarity, titles) in enumerate(found, 1)
            for id, title in zip(ids, titles, strict=True)
        )
        print_csv(("id", "group", "similarity", "title"), rows)
        return
    for ids, similarity, titles in found:
        typer.secho(f"{len(ids):,} documents, {similarity:.0%} alike", bold=True)
        _print_documents(zip(ids[:_IDS_SHOWN], titles, strict=False), 2)
        if len(ids) > _IDS_SHOWN:
            print(f"  and {len(ids) - _IDS_SHOWN:,} more, which --json and --csv list")
    if not found:
        note("No duplicates.")


@plot.command(cls=Command)
def spectrum(
    output: Picture = Path("spectrum.png"),
    force: Force = False,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Draw the singular values, their cumulative energy, and the cut.

    \b
    Example:
      lsi plot spectrum -o spectrum.svg
    """
    with lsi.Index.open(index) as opened:
        opened.plot_spectrum(output, force=force)
    _wrote([output], json)


@plot.command("map", cls=Command)
def draw_map(
    output: Picture = Path("map.png"),
    terms: Annotated[bool, Option("--terms", help="Draw terms, not documents.")] = False,
    dims: Annotated[int, Option(metavar="2|3", help="The number of axes.")] = 2,
    color: Annotated[
        str | None, Option("--color", "--colour", metavar="FIELD", help="Default: by cluster.")
    ] = None,
    count: Clusters = None,
    query: Annotated[str | None, Option(metavar="TEXT", help="Mark this query.")] = None,
    compare_qr: Annotated[bool, Option("--compare-qr", help="Add a map by QR.")] = False,
    where: Where = None,
    path: PathGlob = None,
    force: Force = False,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Draw the documents or the terms as points.

    \b
    Examples:
      lsi plot map --query "engine overheating"
      lsi plot map --color status --dims 3 -o tickets.pdf
    """
    with lsi.Index.open(index) as opened:
        opened.plot_map(
            output, terms=terms, dims=dims, color=color, count=count, query=query,
            compare_qr=compare_qr, force=force, where=where, path=path,
        )  # fmt: skip
    _wrote([output], json)


@app.command(cls=Command, rich_help_panel=EXPLORE_PANEL)
def export(
    output: Annotated[
        Path, Option("-o", "--output", metavar="FOLDER", help="Where the files go.")
    ] = Path("export"),
    format: Annotated[
        str, Option(metavar="npy|csv|mtx", help="NumPy, CSV or Matrix Market.")
    ] = "npy",
    where: Where = None,
    path: PathGlob = None,
    force: Force = False,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Write U, Σ, V and the term-document matrix, with their labels.

    \b
    Example:
      lsi export -o factors --format mtx
    """
    with lsi.Index.open(index) as opened:
        _wrote(opened.export(output, format=format, force=force, where=where, path=path), json)
