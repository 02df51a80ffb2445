"""An index that lives in memory, in place of a file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from threading import Lock
from typing import Self

MEMORY = ":memory:"
_NUMBERS = count(1)


class Memory(str):
    """Stands where an index's path would, and holds the index for as long as it is referred to.

    Each state is a database of its own, which nothing changes once readers can see it. A writer
    works on the next one aside, so readers never wait, and a failure leaves the last one as it was.
    """

    writing: Lock
    _swapping: Lock
    # SQLite frees a database in memory when its last connection closes.
    _keeper: sqlite3.Connection | None = None
    state = 0

    def __new__(cls) -> Self:
        memory = super().__new__(cls, MEMORY)
        memory.writing, memory._swapping = Lock(), Lock()
        return memory

    def __del__(self) -> None:
        if self._keeper:
            self._keeper.close()

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        """Only the name can go to another process."""
        return str, (MEMORY,)

    def connect(self) -> tuple[sqlite3.Connection, int]:
        """Open the present state, and also return its number."""
        with self._swapping:
            return _connect(self.state), self.state

    @contextmanager
    def draft(self, copy: bool) -> Iterator[sqlite3.Connection]:
        """Yield a copy of the present state, or an empty database, which then takes its place."""
        state = next(_NUMBERS)
        with closing(_connect(state)) as connection:
            if copy and self._keeper:
                self._keeper.backup(connection)
            yield connection
            with self._swapping:
                former, self._keeper, self.state = self._keeper, _connect(state), state
        if former:
            former.close()


def _connect(state: int) -> sqlite3.Connection:
    uri = f"file:lsi-state-{state}?mode=memory&cache=shared"
    connection = sqlite3.connect(uri, isolation_level=None, check_same_thread=False, uri=True)
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection
