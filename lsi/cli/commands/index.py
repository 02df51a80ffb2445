"""`lsi index` and `lsi remove`: the commands that write."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import lsi
from lsi.cli.help import Command
from lsi.cli.options import (
    ENCODERS,
    Dims,
    Gap,
    IndexFile,
    Json,
    Language,
    Normalize,
    Weighting,
    in_panel,
    model_option,
    parse_dims,
    paths_argument,
)
from lsi.cli.output import counted, note, print_json
from lsi.cli.progress import progress_on_stderr
from lsi.cli.watching import follow, log, what_was_done
from lsi.errors import UsageError
from lsi.outputs import printable
from lsi.progress import Changes, Progress

app = typer.Typer()

_reading = partial(in_panel, "Reading (remembered for each source)")
_running = partial(in_panel, "Running")


@app.command(cls=Command)
def index(
    sources: Annotated[
        list[str] | None, paths_argument("SOURCE", "Folders, files, or - for standard input.")
    ] = None,
    weighting: Weighting = None,
    dims: Dims = None,
    gap: Gap = None,
    language: Language = None,
    normalize: Normalize = None,
    stop_words: Annotated[Path | None, model_option("More words to ignore.", "FILE")] = None,
    encoder: Annotated[
        str | None, model_option("Store a sentence encoder's vectors too.", ENCODERS)
    ] = None,
    id: Annotated[str | None, _reading("The field that names a record.", "FIELD")] = None,
    title: Annotated[str | None, _reading("A record's title.", "FIELD")] = None,
    text: Annotated[list[str] | None, _reading("A field to search.", "FIELD")] = None,
    lines: Annotated[bool | None, _reading("Each line of a text file is a document.")] = None,
    include: Annotated[list[str] | None, _reading("Only files that match.", "GLOB")] = None,
    exclude: Annotated[
        list[str] | None,
        _reading('Skip what matches. Adds to earlier patterns; "" clears them.', "GLOB"),
    ] = None,
    table: Annotated[str | None, _reading("A database's table.", "NAME")] = None,
    query: Annotated[str | None, _reading("A query of a database.", "SQL")] = None,
    encoding: Annotated[str | None, _reading("How text is encoded. Default: auto.", "NAME")] = None,
    ocr: Annotated[bool | None, _reading("Read scans and pictures. Needs the extra `ocr`.")] = None,
    replace: Annotated[
        list[str] | None, _running("Remove this older source in the same run.", "SOURCE")
    ] = None,
    root: Annotated[
        Path | None, _running("Where the files are, if the index has moved.", "FOLDER")
    ] = None,
    watch: Annotated[
        bool, _running("Keep running, and follow every change.", name="--watch")
    ] = False,
    keep_both: Annotated[
        bool, _running("Add a source even if its ids repeat another's.", name="--keep-both")
    ] = False,
    rebuild: Annotated[bool, _running("Recompute the SVD.", name="--rebuild")] = False,
    strict: Annotated[bool, _running("Fail if anything is skipped.", name="--strict")] = False,
    jobs: Annotated[int | None, _running("Processors to use. Default: all.", "N")] = None,
    memory: Annotated[
        str | None, _running("The most to use, as in 2GB. Default: half of all.", "SIZE")
    ] = None,
    cluster: Annotated[
        str | None, _running("Build on a Dask scheduler, or on `local`.", "ADDRESS")
    ] = None,
    index: IndexFile = None,
    json: Json = False,
) -> None:
    """Index folders and files. Run it again, with no source, to take in what has changed.

    \b
    Examples:
      lsi index ~/Documents
      lsi index tickets.csv --id Key --text Summary --text Description
      lsi index
      lsi index --watch
    """
    from lsi.readers.files import read_text
    from lsi.store.reader import locate

    def add(opened: "lsi.Index", progress: Progress) -> Changes:
        return opened.add(
            [Path(source) for source in sources or ()],
            weighting=weighting, dims=parse_dims(dims), gap=gap, language=language,
            normalize=normalize, stop_words=read_text(stop_words).split() if stop_words else None,
            id=id, title=title, text=text, lines=lines, include=include, exclude=exclude,
            table=table, query=query, encoding=encoding, ocr=ocr,
            replace=replace, keep_both=keep_both, rebuild=rebuild,
            strict=strict, jobs=jobs, memory=memory, cluster=cluster, encoder=encoder,
            root=root, progress=progress,
        )  # fmt: skip

    path = locate(index, look_upward=not sources)
    _write(path, add, json)
    if watch:
        _watch(path, jobs, memory, json)


@app.command(cls=Command)
def remove(
    ids: Annotated[
        list[str] | None, paths_argument("ID", "Ids, or paths of files and folders.")
    ] = None,
    source: Annotated[
        list[str] | None, Option(metavar="PATH", help="A source to forget, with its documents.")
    ] = None,
    index: IndexFile = None,
    json: Json = False,
) -> None:
    """Erase documents from the index. A refresh does not bring them back.

    \b
    Examples:
      lsi remove notes/diary.md
      lsi remove --source old-export.csv
    """
    if not ids and not source:
        raise UsageError("Nothing to remove. Give ids, or --source PATH.")
    from lsi.store.reader import locate

    _write(locate(index), lambda i, progress: i.remove(ids, source=source, progress=progress), json)


def _watch(path: Path | str, jobs: int | None, memory: str | None, json: bool) -> None:
    def show(changes: Changes) -> None:
        if json and changes.written:
            print_json({"changes": asdict(changes)})
        else:
            log(changes, print)
        sys.stdout.flush()

    sys.stdout.flush()
    with lsi.Index(path) as index, suppress(KeyboardInterrupt):
        follow(index, show, jobs=jobs, memory=memory)


def _write(
    path: Path | str, change: Callable[["lsi.Index", Progress], Changes], json: bool
) -> None:
    started = time.perf_counter()
    with lsi.Index(path) as index:
        with progress_on_stderr() as progress:
            changes = change(index, progress)
        info = index.info()
    seconds = time.perf_counter() - started
    if json:
        print_json(info.to_dict() | {"changes": asdict(changes), "seconds": seconds})
        return
    done = what_was_done(changes)
    size = f"{counted(info.documents, 'document')}, {counted(info.terms, 'term')}"
    line = f"{path}: {size}, {counted(info.dims, 'dimension')} in {seconds:.1f} s"
    if changes.added == info.documents and not changes.removed:
        done = []
    elif not (done or changes.encoded):
        done = ["refitted" if changes.refitted else "no change"]
    if changes.encoded:
        done.append(f"{counted(changes.encoded, 'passage')} encoded")
    line += f" ({', '.join(done)})" if done else ""
    print(printable(line))
    if changes.skipped:
        note(f"Skipped {changes.skipped:,}. lsi info lists them, with the reasons.")
