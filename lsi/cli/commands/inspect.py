"""`lsi get`, `lsi info` and `lsi check`."""

from typing import Annotated

import typer
from typer import Option

import lsi
from lsi.cli.help import Command
from lsi.cli.options import DocumentId, IndexFile, Json
from lsi.cli.output import counted, note_stale, print_json
from lsi.errors import IndexFileError
from lsi.outputs import one_line, printable

app = typer.Typer()


@app.command(cls=Command)
def get(
    id: DocumentId,
    pages: Annotated[
        str | None, Option("--pages", "--page", metavar="N-M", help="Only these pages.")
    ] = None,
    passages: Annotated[
        str | None, Option("--passages", "--passage", metavar="N-M", help="Only these passages.")
    ] = None,
    json: Json = False,
    index: IndexFile = None,
) -> None:
    """Print a document's stored text.

    \b
    Examples:
      lsi get notes/radiator.md
      lsi get report.pdf --pages 40-42
    """
    from lsi.text.labels import name_of

    with lsi.Index.open(index) as opened:
        excerpt = opened.get(id, pages=pages, passages=passages)
    if json:
        print_json(excerpt.to_dict())
        return
    # A title that only repeats the file's name is no part of the stored text.
    has_own_title = excerpt.title not in ("", name_of(excerpt.id))
    if has_own_title and excerpt.title not in excerpt.text[: len(excerpt.title) + 200]:
        typer.secho(one_line(excerpt.title) + "\n", bold=True)
    print(printable(excerpt.text).rstrip())
    if excerpt.stale:
        note_stale()


@app.command(cls=Command)
def info(json: Json = False, index: IndexFile = None) -> None:
    """Describe the index, and list what was skipped."""
    from lsi.store.summary import RULES

    with lsi.Index.open(index) as opened:
        about = opened.info()
    if json:
        print_json(about.to_dict())
        return
    values = about.singular_values
    shown = [f"{value:.4g}" for value in values]
    spoken = [f"{name} {share:.0%}" for name, share in about.languages.items() if share >= 0.01]
    encoded = f"{about.encoder}, for {about.encoded_passages:,} of the passages"
    lines = {
        "file": f"{about.path} ({about.bytes / 1e6:,.1f} MB)",
        "documents": f"{about.documents:,}",
        "passages": f"{about.passages:,}",
        "terms": f"{about.terms:,}, of which {about.latent_terms:,} shape the space",
        "dimensions": f"{about.dims}, {RULES[about.dims_rule]}; {about.energy:.1%} of the energy",
        "spectrum": " ".join(shown if len(shown) <= 10 else [*shown[:6], "…", shown[-1]]),
        "weighting": about.weighting + ("" if about.normalize else ", not normalized"),
        "language": ", ".join(spoken) if len(spoken) > 1 else about.language,
        **({"encoder": encoded} if about.encoder else {}),
        "drift": f"{about.drift:.1%} of the passages added or removed since the fit",
        "root": about.root,
        "sources": ", ".join(about.sources) or "none",
        "excluded": "; ".join(f"{' '.join(p)} in {name}" for name, p in about.excludes.items()),
        "partly read": counted(len(about.partly_read), "file") if about.partly_read else "",
        "skipped": f"{len(about.skipped):,}",
    }
    for name, value in lines.items():
        if value:
            print(f"{name:<11} {one_line(value)}")
    for path, reason in sorted(about.skipped, key=lambda skip: skip.reason):
        print(f"  {one_line(path)}: {one_line(reason)}")


@app.command(cls=Command)
def check(json: Json = False, index: IndexFile = None) -> None:
    """Verify the index file, and that its tables and arrays agree."""
    with lsi.Index.open(index) as opened:
        problems = opened.check()
    if json:
        print_json({"ok": not problems, "problems": problems})
    if problems:
        raise IndexFileError(
            f"{opened.path} is damaged: {'; '.join(problems[:5])}. "
            "Restore a copy, or delete it and run lsi index again."
        )
    if not json:
        print(f"{one_line(opened.path)} is sound.")
