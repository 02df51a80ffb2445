"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Option

IndexFile = Annotated[
    Path | None,
    Option(
        "--index",
        envvar="LSI_INDEX",
        metavar="FILE",
        help="The index file. Default: index/lsi.db, here or in a folder above.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Force = Annotated[bool, Option("--force", help="Replace the output file if it exists.")]
Where = Annotated[
    list[str] | None,
    Option(metavar="FIELD=VALUE", help="Filter on a field, with =, !=, <, <=, > or >=."),
]
