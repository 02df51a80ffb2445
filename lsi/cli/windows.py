"""The expansions that a Unix shell makes, and one on Windows leaves to the program.

Typer would expand wildcards in every argument, since it cannot see the quotes. That turns
`--exclude "*.log"` into one pattern and further sources. Here only lists of paths are expanded.
"""

import os

ON_WINDOWS = os.name == "nt"


def with_home(argument: str) -> str:
    is_from_home = ON_WINDOWS and argument[:2] in ("~", "~/", "~\\")
    return os.path.expanduser(argument) if is_from_home else argument


def with_matches(paths: list[str] | None) -> list[str] | None:
    """Replace each pattern by the paths that it matches, if there are any."""
    if not (ON_WINDOWS and paths):
        return paths
    from glob import glob

    def matches(path: str) -> list[str]:
        return [] if os.path.lexists(path) else sorted(glob(path, recursive=True))

    return [match for path in paths for match in matches(path) or [path]]
