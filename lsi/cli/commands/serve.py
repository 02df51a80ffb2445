"""`lsi serve` and `lsi mcp`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib.util import find_spec
from typing import Annotated

import typer
from typer import Option

import lsi
from lsi.cli.help import Command
from lsi.cli.options import Encoder, IndexFile
from lsi.cli.output import note
from lsi.errors import LsiError

app = typer.Typer()

# How long Ctrl-C waits for an update. A longer one is abandoned, which leaves the index as it was.
_STOP_SECONDS = 5


@app.command(cls=Command, rich_help_panel="Serve")
def serve(
    port: Annotated[int, Option(metavar="N", help="The port, or 0 for any free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any address but loopback needs a token.")
    ] = "127.0.0.1",
    files: Annotated[
        bool, Option("--files", help="Let the page open the files that were indexed.")
    ] = False,
    watch: Annotated[bool, Option("--watch", help="Keep the index up to date.")] = False,
    encoder: Encoder = None,
    index: IndexFile = None,
) -> None:
    """Serve a search page and a JSON API.

    \b
    Examples:
      lsi serve
      lsi serve --host 0.0.0.0 --port 8080
    """
    from lsi.web.server import serve

    with (
        lsi.Index.open(index, encoder=encoder) as opened,
        suppress(KeyboardInterrupt),
        _watching(opened) if watch else nullcontext(),
    ):
        serve(opened, host, port, _announce, files)


@contextmanager
def _watching(served: "lsi.Index") -> Iterator[None]:
    """Write from a thread, through a connection of its own, so that searches never queue for it."""
    from lsi.cli.watching import follow, log

    def run() -> None:
        try:
            with lsi.Index(served.path) as index:
                # On stderr, since a program may read the address from stdout and then no more.
                follow(index, lambda changes: log(changes, note), stop=stop)
        except (LsiError, OSError) as error:
            note(f"Not watching. {error}")

    stop, thread = threading.Event(), threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(_STOP_SECONDS)


def _announce(address: str) -> None:
    print(f"Serving {address} (Ctrl-C stops)", flush=True)


@app.command(cls=Command, rich_help_panel="Serve")
def mcp(encoder: Encoder = None, index: IndexFile = None) -> None:
    """Offer the index to a language model, by the Model Context Protocol on stdin and stdout.

    \b
    Example:
      lsi mcp --index /home/me/notes/index/lsi.db
    """
    if not find_spec("mcp"):
        raise LsiError("lsi mcp needs the MCP SDK. Run: pip install 'lsi-search[mcp]'")
    from lsi.mcp import server

    with lsi.Index.open(index, encoder=encoder) as opened:
        server(opened).run()
