"""The `lsi` command: parse, call, render."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

import lsi
from lsi.cli.help import Group
from lsi.cli.output import note
from lsi.cli.windows import with_home
from lsi.errors import LsiError, UsageError

# Each command's module, in the order of `lsi --help`. A run imports only the one that it needs.
COMMANDS = {
    **dict.fromkeys(["index", "remove"], "index"),
    **dict.fromkeys(["search", "similar", "terms"], "search"),
    **dict.fromkeys(["get", "info", "check"], "inspect"),
    "eval": "evaluate",
    **dict.fromkeys(["topics", "clusters", "duplicates", "plot", "export"], "explore"),
    **dict.fromkeys(["compare", "summary"], "toolkit"),
    **dict.fromkeys(["serve", "mcp"], "serve"),
    "pca": "pca",
    "faces": "faces",
    "compress": "compress",
}

_HELP = """Search your own documents by meaning.

\b
Examples:
  lsi index notes/
  lsi search engine overheating
  lsi similar notes/radiator.md
  lsi terms engine
"""


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"lsi {lsi.__version__}")
        raise typer.Exit


def _global_options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Typer takes the options that come before a command from this signature."""


def application(command: str = "") -> typer.Typer:
    """Assemble the application, with only the module of `command` if that is known."""
    app = typer.Typer(
        cls=Group,
        help=_HELP,
        callback=_global_options,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for module in [COMMANDS[command]] if command in COMMANDS else dict.fromkeys(COMMANDS.values()):
        app.add_typer(import_module(f"lsi.cli.commands.{module}").app)
    return app


def _tune_process(module: str) -> None:
    """Change settings that a library must leave alone. This has to precede NumPy's import."""
    # A command makes few reference cycles, so collect garbage rarely, and not at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if module in ("index", "search", "inspect", "serve"):
        # These commands use threads of their own, and starting BLAS's would only delay them.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if module == "index":
        # sqlite-utils would load pandas if it is installed, only to learn its types.
        sys.modules["pandas"] = None  # type: ignore[assignment]
        # Hand over the GIL sooner, or workers idle while the thread that feeds them waits for it.
        sys.setswitchinterval(0.0005)


def main() -> None:
    """Run the command line. Exit with 1 for a failure and 2 for wrong usage, never a traceback."""
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    if "numpy" not in sys.modules:
        _tune_process(COMMANDS.get(command, ""))
    try:
        application(command)(list(map(with_home, sys.argv[1:])), prog_name="lsi")
    except LsiError as error:
        note(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        note("Out of memory. Free some, or lower --memory or --dims.")
        sys.exit(1)
    except OSError as error:
        note(f"{error.filename or 'lsi'}: {error.strerror or error}.")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("LSI_TRACEBACK"):
            raise
        note(f"This is a bug in lsi: {error!r}. Run again with LSI_TRACEBACK=1 to see where.")
        sys.exit(1)
