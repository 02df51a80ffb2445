"""The folder that an index names its files from."""

import os
from collections.abc import Iterable, Iterator
from typing import Any


class Root:
    """Turns paths into names, which have forward slashes and are absolute only outside it."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._prefix = os.path.join(folder, "")

    @classmethod
    def recall(cls, stored: dict[str, Any], index: str, sources: Iterable[str]) -> "Root":
        """Follow the index if it was moved together with its sources, and stay if it went alone."""
        beside = os.path.normpath(os.path.join(os.path.dirname(index), stored["from_index"]))
        inside = [name for name in sources if not os.path.isabs(name)]
        # Any folder holds a source named ".", so that one needs better evidence.
        holds_index = os.path.basename(stored["from_index"]) in (".", "..")
        moved = any(
            holds_index if name == "." else os.path.exists(os.path.join(beside, name))
            for name in inside
        )
        return cls(beside if moved or not os.path.isdir(stored["path"]) else stored["path"])

    def stored(self, index: str) -> dict[str, str]:
        try:
            from_index = os.path.relpath(self.folder, os.path.dirname(index))
        except ValueError:  # on another drive
            from_index = self.folder
        return {"path": self.folder, "from_index": from_index.replace(os.sep, "/")}

    def name(self, path: str) -> str:
        """Name an absolute, real path."""
        name = "." if path == self.folder else path.removeprefix(self._prefix)
        return name.replace(os.sep, "/")

    def names(self, typed: str) -> Iterator[str]:
        """Yield what a user's id or path may stand for, the most literal first."""
        yield typed
        if "\0" not in typed:
            yield self.name(os.path.realpath(typed))

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))


def file_id(name: str) -> str:
    """Return the id of the document that a whole file is. Bytes that are not text are escaped."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")
