"""Hits for people, and for pipes."""

import os
from typing import TYPE_CHECKING

import typer

from lsi.cli.output import counted, note, one_line, print_csv, print_json
from lsi.outputs import printable

if TYPE_CHECKING:
    from lsi import Hit, Hits, Terms

_CSV_COLUMNS = "id", "score", "cosine", "title", "location", "snippet"


def print_hits(answers: dict[str | None, "Hits"], format: str, whole_text: bool = False) -> None:
    """Print the hits of each query. A query that is not one of a batch has the key None."""
    if format == "csv":
        _print_csv(answers)
    for query, hits in answers.items():
        if format == "json":
            print_json(({} if query is None else {"query": query}) | hits.to_dict(whole_text))
        elif format in ("ids", "paths"):
            names = [hit.id if format == "ids" else _from_here(hit.file) for hit in hits]
            for name in filter(None, dict.fromkeys(names)):
                print(printable(name if query is None else f"{query}\t{name}"))
        elif format == "text":
            if query is not None:
                typer.secho(f"Query {one_line(query)}", bold=True, underline=True)
            firsts: dict[object, int] = {}
            for rank, hit in enumerate(hits, 1):
                _print_hit(rank, hit, firsts.setdefault(hit.content, rank))
        if hits.corrected:
            note(f"Searched for {', '.join(f'{b} (not {a})' for a, b in hits.corrected.items())}.")
        note_ignored(hits)
        if not hits and format == "text":
            note("No hits.")
    for text in dict.fromkeys(text for hits in answers.values() for text in hits.notes):
        note(text)
    if stale := {hit.path for hits in answers.values() for hit in hits if hit.stale}:
        note(f"{counted(len(stale), 'file')} changed since indexing. To refresh: lsi index")


def note_ignored(found: "Hits | Terms") -> None:
    if found.ignored:
        close = found.suggestions
        names = [f"{w} (did you mean {close[w]}?)" if w in close else w for w in found.ignored[:10]]
        more = f" and {len(found.ignored) - 10:,} more" if len(found.ignored) > 10 else ""
        note(f"Not in the index: {', '.join(names)}{more}.")


def _from_here(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def marked(hit: "Hit") -> str:
    """Return the snippet with its matched words in colour."""
    return "".join(
        typer.style(printable(text), fg="yellow", bold=True) if is_marked else printable(text)
        for text, is_marked in hit.pieces()
    )


def _print_hit(rank: int, hit: "Hit", first: int) -> None:
    """`first` is the rank of the first hit with this text."""
    name = typer.style(one_line(hit.title or hit.id)[:200], bold=True)
    stale = typer.style("  (stale)", fg="red") if hit.stale else ""
    typer.echo(f"{rank:2}. {hit.score:.3f}  {name}{stale}")
    shows_id = hit.title and hit.id != hit.path
    where = "  ".join(filter(None, [hit.location, f"id {hit.id}" if shows_id else ""]))
    if where and where != (hit.title or hit.id):
        typer.secho(f"    {one_line(where)}", fg="cyan")
    typer.echo(f"    {marked(hit)}" if first == rank else f"    (the same text as {first})")
    for kind, shares in hit.explanation._asdict().items() if hit.explanation else ():
        if shares:
            listed = ", ".join(f"{word} {share:.0%}" for word, share in shares)
            typer.secho(f"    {kind}: {one_line(listed)}", dim=True)


def _print_csv(answers: dict[str | None, "Hits"]) -> None:
    first = None in answers  # a single query has no column
    rows = (
        (query, rank, *(getattr(hit, name) for name in _CSV_COLUMNS))[first:]
        for query, hits in answers.items()
        for rank, hit in enumerate(hits, 1)
    )
    print_csv(("query", "rank", *_CSV_COLUMNS)[first:], rows)
