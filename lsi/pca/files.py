"""Models in SQLite files, and the check that no output lands on an input."""

import io
import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from lsi.errors import LsiError, UsageError
from lsi.outputs import new_file
from lsi.uris import sqlite_uri

FileName = str | os.PathLike[str]

FORMAT_VERSION = 1
# A blob holds at most 10⁹ bytes.
_CHUNK = 1 << 26
_APPLICATION_ID = slice(68, 72)


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], force: bool
) -> None:
    """Refuse, before any work, an output that is an input, another output or already there."""
    sources = [path for path in inputs if path and path.exists()]
    seen = set()
    for path in filter(None, outputs):
        if path.exists() and any(map(path.samefile, sources)):
            raise LsiError(f"{path} is an input, and is never overwritten. Choose another name.")
        if path.exists() and not force:
            raise LsiError(f"{path} exists. Choose another name, or replace it with --force.")
        if path.resolve() in seen:
            raise UsageError(f"{path} is named for two outputs. Give each a name of its own.")
        seen.add(path.resolve())


@dataclass(frozen=True, eq=False)
class Saved:
    """A dataclass that is kept in a file: arrays in NumPy's own format, the rest as JSON."""

    KIND: ClassVar[str]
    SIGNATURE: ClassVar[bytes]  # The four bytes of SQLite's application_id.

    @classmethod
    def is_in(cls, path: FileName) -> bool:
        """Say whether a file is of this kind."""
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            header = file.read(100)
        return header.startswith(b"SQLite format 3") and header[_APPLICATION_ID] == cls.SIGNATURE

    def save(self, path: FileName, force: bool = False) -> None:
        """Write a file that only its owner can read. `force` replaces one of the same kind."""
        from sqlite_utils import Database

        if os.path.exists(path) and not self.is_in(path):
            raise LsiError(f"{path} exists and is not {self.KIND}. Choose another name.")
        with new_file(path, force) as draft:
            draft.touch(0o600)
            with closing(Database(draft, execute_plugins=False)) as database:
                database.execute(f"PRAGMA application_id = {int.from_bytes(self.SIGNATURE)}")
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                database.table("fields").insert_all(self._rows(), pk=("name", "part"))

    @classmethod
    def load(cls, path: FileName) -> Self:
        """Read a file that `save` wrote, and leave it untouched."""
        if not cls.is_in(path):
            problem = f"is not {cls.KIND}" if os.path.exists(path) else "does not exist"
            raise LsiError(f"{path} {problem}. Check the name, or save one first.")
        address = sqlite_uri(Path(path).resolve(), "ro")
        try:
            with closing(sqlite3.connect(address, uri=True)) as database:
                if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                    raise LsiError(f"{path} comes from a newer lsi. Upgrade lsi to read it.")
                parts = defaultdict(list)
                for name, data in database.execute("SELECT name, data FROM fields ORDER BY part"):
                    parts[name].append(data)
            return cls._assemble({name: b"".join(data) for name, data in parts.items()})
        except (sqlite3.Error, KeyError, ValueError, EOFError) as error:
            raise LsiError(f"{path} is damaged ({error}). Make it again.") from error

    def _rows(self, prefix: str = "") -> Iterable[dict[str, Any]]:
        for field in fields(self):
            name, value = prefix + field.name, getattr(self, field.name)
            if isinstance(value, Saved):
                yield from value._rows(f"{name}.")
                continue
            data = _encode(value)
            for part, start in enumerate(range(0, len(data), _CHUNK)):
                yield {"name": name, "part": part, "data": data[start : start + _CHUNK]}

    @classmethod
    def _assemble(cls, stored: dict[str, bytes], prefix: str = "") -> Self:
        values = (
            field.type._assemble(stored, f"{prefix}{field.name}.")
            if isinstance(field.type, type) and issubclass(field.type, Saved)
            else _decode(stored[prefix + field.name])
            for field in fields(cls)
        )
        return cls(*values)


def _encode(value: Any) -> bytes:
    if not isinstance(value, np.ndarray):
        return json.dumps(value).encode()
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return buffer.getvalue()


def _decode(data: bytes) -> Any:
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        return np.load(io.BytesIO(data), allow_pickle=False)
    return json.loads(data)
