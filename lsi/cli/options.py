"""Options that mean the same in every command."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from lsi.cli.windows import with_matches

EXPLORE_PANEL, PCA_PANEL = "Explore", "Tables, faces and images"
ENCODERS = "minilm|NAME|FOLDER|none"

IndexFile = Annotated[
    Path | None,
    Option(
        "--index",
        envvar="LSI_INDEX",
        metavar="FILE",
        help="The index file. Default: index/lsi.db, here or in a folder above.",
    ),
]
DocumentId = Annotated[str, Argument(metavar="ID", help="An id, or the path of an indexed file.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[bool, Option("--force", help="Replace the output file if it exists.")]
Where = Annotated[
    list[str] | None,
    Option(
        metavar="FIELD=VALUE", help="Filter on a field, with =, !=, <, <=, >, >= or ~= (has words)."
    ),
]
PathGlob = Annotated[
    list[str] | None, Option("--path", metavar="GLOB", help="Only files that match.")
]
Count = Annotated[int, Option("-n", metavar="N", help="How many to list.")]
Encoder = Annotated[
    str | None,
    Option(
        metavar=ENCODERS,
        help="Also rank with a sentence encoder. Default: the index's own, if it has one.",
    ),
]


def paths_argument(metavar: str, purpose: str) -> Any:
    """Make an argument that takes several paths, or ids that may be paths."""
    return Argument(metavar=metavar, help=purpose, callback=with_matches)


def in_panel(title: str | None, purpose: str, metavar: str | None = None, name: str = "") -> Any:
    """Make an option that `--help` lists under a title."""
    names = [name] if name else []
    return Option(*names, help=purpose, metavar=metavar, rich_help_panel=title)


model_option = partial(in_panel, "Model")
Weighting = Annotated[
    str | None,
    model_option("tfidf (default), binary, frequency, inverse-frequency or log-entropy.", "NAME"),
]
Dims = Annotated[
    str | None,
    model_option("The most dimensions, or a share of the energy, as in 0.5.", "auto|N|SHARE"),
]
Gap = Annotated[
    float | None,
    model_option("Cut where a singular value is 10^C times the next. Default: 3.", "C"),
]
Normalize = Annotated[bool | None, model_option("Scale each passage to length 1. Default: yes.")]
Language = Annotated[
    str | None, model_option("The language of the stems and stop words.", "auto|none|NAME")
]


def parse_dims(text: str | None) -> int | float | str | None:
    """Read a count or a share. Settings checks anything else."""
    for kind in int, float:
        with suppress(TypeError, ValueError):
            return kind(text)  # type: ignore[arg-type]
    return text
