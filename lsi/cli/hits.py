"""Hits for people, and for pipes."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import typer

from lsi.cli.output import counted, note, print_csv, print_json
from lsi.outputs import escaped_line, one_line, printable

if TYPE_CHECKING:
    from lsi import Hit, Hits, Terms

_CSV_COLUMNS = "id", "score", "cosine", "title", "location", "snippet"


def print_hits(answers: dict[str | None, "Hits"], format: str, whole_text: bool = False) -> None:
    """Print the hits of each query. A query that is not one of a batch has the key None."""
    if format == "csv":
        _print_csv(answers)
    elif format in ("paths", "grep") and os.name == "posix" and not sys.stdout.isatty():
        # A name that is not UTF-8 must reach the next program as the bytes that open the file.
        sys.stdout.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
    for query, hits in answers.items():
        if format == "json":
            print_json(({} if query is None else {"query": query}) | hits.to_dict(whole_text))
        elif format in ("ids", "paths"):
            names = [hit.id if format == "ids" else _relative(hit.file) for hit in hits]
            for name in filter(None, dict.fromkeys(names)):
                print(*map(escaped_line, [name] if query is None else [query, name]), sep="\t")
        elif format == "grep":
            for hit in filter(lambda hit: hit.file, hits):
                path = escaped_line(_relative(hit.file))
                print(f"{path}:{hit.line or 1}:{one_line(hit.snippet)}")
        elif format == "text":
            if query is not None:
                typer.secho(f"Query {one_line(query)}", bold=True, underline=True)
            firsts: dict[object, int] = {}
            for rank, hit in enumerate(hits, 1):
                _print_hit(rank, hit, firsts.setdefault(hit.content, rank), hits.is_ranked)
        _note_interpretation(hits)
        if not hits and format == "text":
            note("No hits.")
        elif hits.total is not None and (format == "text" or len(hits) < hits.total):
            total = counted(hits.total, "passage" if whole_text else "document")
            is_cut = len(hits) < hits.total
            note(f"{len(hits):,} of {total}. For more, raise -n." if is_cut else f"{total}.")
    for text in dict.fromkeys(text for hits in answers.values() for text in hits.notes):
        note(text)
    if stale := {hit.path for hits in answers.values() for hit in hits if hit.stale}:
        note(f"{counted(len(stale), 'file')} changed since indexing. To refresh: lsi index")


def _note_interpretation(hits: "Hits") -> None:
    if hits.reading:
        note(one_line(f"Read: {'; '.join(hits.reading)}."))
    if hits.corrected:
        pairs = ", ".join(f"{typed} as {meant}" for typed, meant in hits.corrected.items())
        note(f"Corrected: {pairs}.")
    note_ignored(hits)


def note_ignored(found: "Hits | Terms") -> None:
    if found.ignored:
        close = found.suggestions
        names = [f"{w} (did you mean {close[w]}?)" if w in close else w for w in found.ignored[:10]]
        more = f" and {len(found.ignored) - 10:,} more" if len(found.ignored) > 10 else ""
        note(f"Not in the index: {', '.join(names)}{more}.")


def _relative(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def marked(hit: "Hit") -> str:
    """Return the snippet with its matched words in colour."""
    return "".join(
        typer.style(printable(text), fg="yellow", bold=True) if is_marked else printable(text)
        for text, is_marked in hit.pieces()
    )


def _print_hit(rank: int, hit: "Hit", first: int, has_score: bool) -> None:
    """`first` is the rank of the first hit with this text."""
    name = typer.style(one_line(hit.title or hit.id)[:200], bold=True)
    stale = typer.style("  (stale)", fg="red") if hit.stale else ""
    score = f"{hit.score:.3f}  " if has_score else ""
    typer.echo(f"{rank:2}. {score}{_linked(name, hit)}{stale}")
    shows_id = hit.title and hit.id not in (hit.path, f"{hit.path} › {hit.part}")
    where = "  ".join(filter(None, [hit.location, f"id {hit.id}" if shows_id else ""]))
    if where and where != (hit.title or hit.id):
        typer.secho(f"    {_linked(one_line(where), hit)}", fg="cyan")
    typer.echo(f"    {marked(hit)}" if first == rank else f"    (the same text as {first})")
    for kind, shares in hit.explanation._asdict().items() if hit.explanation else ():
        if shares:
            listed = ", ".join(f"{word} {share:.0%}" for word, share in shares)
            typer.secho(f"    {kind}: {one_line(listed)}", dim=True)


def _linked(text: str, hit: "Hit") -> str:
    """In a terminal, make a text open the hit's file when clicked (OSC 8)."""
    if not (hit.file and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b]8;;{_address(hit)}\x1b\\{text}\x1b]8;;\x1b\\"


def _address(hit: "Hit") -> str:
    """A file URL cannot name a line, so LSI_LINK may give the template of an editor's URL."""
    address = Path(hit.file).as_uri()
    if hit.part:  # the page or line is that of an attachment
        return address
    if hit.page:
        return f"{address}#page={hit.page}"
    if not hit.line:
        return f"{address}#{quote(hit.anchor)}" if hit.anchor else address
    link = one_line(os.environ.get("LSI_LINK") or "file://{path}#{line}")
    return link.replace("{line}", str(hit.line)).replace("{path}", address.removeprefix("file://"))


def _print_csv(answers: dict[str | None, "Hits"]) -> None:
    first = 1 if None in answers else 0  # only a batch has the column "query"
    rows = (
        (query, rank, *(getattr(hit, name) for name in _CSV_COLUMNS))[first:]
        for query, hits in answers.items()
        for rank, hit in enumerate(hits, 1)
    )
    print_csv(("query", "rank", *_CSV_COLUMNS)[first:], rows)
