"""`lsi serve` and `lsi mcp`."""

from contextlib import suppress
from importlib.util import find_spec
from typing import Annotated

import typer
from typer import Option

import lsi
from lsi.cli.options import Encoder, IndexFile
from lsi.errors import LsiError

app = typer.Typer()


@app.command(rich_help_panel="Serve")
def serve(
    port: Annotated[int, Option(metavar="N", help="The port, or 0 for any free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but this machine's loopback needs a token.")
    ] = "127.0.0.1",
    files: Annotated[
        bool, Option("--files", help="Let the page open the files that were indexed.")
    ] = False,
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

    with lsi.Index.open(index, encoder=encoder) as opened, suppress(KeyboardInterrupt):
        serve(opened, host, port, _announce, files)


def _announce(address: str) -> None:
    print(f"Serving {address} (Ctrl-C stops)", flush=True)


@app.command(rich_help_panel="Serve")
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
