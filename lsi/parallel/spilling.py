"""Shards that stay in memory while there is room, and go to disk when there is none."""

import pickle
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple, TypeVar

from lsi.parallel.shards import Shards
from lsi.parallel.threads import Threads

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Allowance:
    """The bytes that all shards together may still take in memory, and where the rest go."""

    bytes: int
    folder: str

    def refund(self, size: int) -> None:
        self.bytes += size


class _Spilled(NamedTuple):
    start: int
    size: int


class SpillingShards(Shards[T]):
    """The file has no name, so it is private, and gone however the process ends."""

    def __init__(self, shards: Iterable[T], threads: Threads, allowance: Allowance) -> None:
        self._threads, self._allowance = threads, allowance
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self._shards = list(map(self._keep, shards))

    def map(self, function: Callable[..., R], *shared: Any) -> Iterator[R]:
        return self._threads.map(lambda kept: function(self._load(kept), *shared), self._shards)

    def derive(self, function: Callable[..., R], *shared: Any) -> Shards[R]:
        return SpillingShards(self.map(function, *shared), self._threads, self._allowance)

    def _keep(self, shard: T) -> T | _Spilled:
        arrays: list[pickle.PickleBuffer] = []
        pickle.dumps(shard, 5, buffer_callback=arrays.append)  # finds the arrays, and copies none
        size = sum(array.raw().nbytes for array in arrays)
        if size <= self._allowance.bytes:
            self._allowance.bytes -= size
            weakref.finalize(self, self._allowance.refund, size)
            return shard
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=self._allowance.folder)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        return _Spilled(self._file.tell(), self._file.write(pickle.dumps(shard, 5)))

    def _load(self, kept: T | _Spilled) -> T:
        if not isinstance(kept, _Spilled):
            return kept
        assert self._file
        with self._lock:
            self._file.seek(kept.start)
            data = self._file.read(kept.size)
        shard: T = pickle.loads(data)
        return shard
