"""Rules for what leaves the program: users' text stays text, and no file is replaced unasked."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lsi.errors import LsiError

# Control characters and bidirectional overrides: a terminal would obey them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BREAKS = re.compile("[\t-\r\x1c-\x1e\x85\u2028\u2029]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")


def printable(text: str) -> str:
    """Make text harmless in a terminal. Line breaks and tabs stay."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Make a user's text fit for one line of a terminal or a plot."""
    return printable(" ".join(text.split()))


def escaped_line(text: str) -> str:
    """Fit an id or a path on one line of a pipe, with its breaks and tabs written as in Python."""
    return printable(_BREAKS.sub(lambda found: repr(found[0])[1:-1], text))


def spreadsheet_cell(text: str) -> str:
    """Keep a spreadsheet from reading a cell as a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky and not _NUMBER.fullmatch(text) else text


def as_json(value: Any) -> Any:
    """Turn results into the lists and dictionaries that `--json` shows."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if hasattr(value, "_asdict"):
        return {name: as_json(part) for name, part in value._asdict().items()}
    return list(map(as_json, value)) if isinstance(value, list | tuple) else value


@contextmanager
def new_file(path: str | os.PathLike[str], force: bool = False) -> Iterator[Path]:
    """Yield a draft to write, which becomes `path` only once it is whole."""
    path = Path(path)
    if path.exists() and not force:
        raise LsiError(f"{path} exists. Choose another name, or replace it with --force.")
    draft = path.with_name(f".{path.stem}-{os.getpid()}{path.suffix}")
    try:
        try:
            yield draft
            draft.replace(path)
        finally:
            if draft.exists():
                draft.unlink()
    except OSError as error:
        raise LsiError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
