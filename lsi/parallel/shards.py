"""The seam between what is computed and where: a sequence of shards that can be mapped over."""

import pickle
import tempfile
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from operator import iadd
from typing import IO, Any, Generic, NamedTuple, TypeVar

from lsi.parallel.threads import Threads

T = TypeVar("T")
R = TypeVar("R")

# Parts in one sum. More make fewer tasks on a cluster, and more for one worker to hold at once.
_SUMMANDS = 8


class Shards(ABC, Generic[T]):
    """Pieces of a collection. Each method calls `function(shard, *shared)` on every piece."""

    @abstractmethod
    def map(self, function: Callable[..., R], *shared: Any) -> Iterator[R]:
        """Bring the results here, in order."""

    @abstractmethod
    def derive(self, function: Callable[..., R], *shared: Any) -> "Shards[R]":
        """Leave the results where they were computed, as new shards."""

    @abstractmethod
    def total(self, function: Callable[..., R], *shared: Any) -> R:
        """Add up the results by `tree_sum`."""


def tree_sum(add: Callable[[Iterator[R]], R], parts: Iterable[R], count: int) -> R:
    """Add up `count` parts in groups, then those sums in groups, and so on.

    The order is the same on threads and on a cluster, and so is the rounding.
    """
    remaining = iter(parts)
    if count <= _SUMMANDS:
        return add(remaining)
    groups = range(0, count, _SUMMANDS)
    return tree_sum(add, (add(islice(remaining, _SUMMANDS)) for _ in groups), len(groups))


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


class LocalShards(Shards[T]):
    """Shards in this process, mapped over by threads. Those beyond an allowance go to disk.

    Their file has no name, so it is private, and gone however the process ends.
    """

    def __init__(
        self, shards: Iterable[T], threads: Threads, allowance: Allowance | None = None
    ) -> None:
        self._threads, self._allowance = threads, allowance
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self._shards = [self._keep(shard, allowance) if allowance else shard for shard in shards]

    def map(self, function: Callable[..., R], *shared: Any) -> Iterator[R]:
        return self._threads.map(lambda kept: function(self._load(kept), *shared), self._shards)

    def derive(self, function: Callable[..., R], *shared: Any) -> Shards[R]:
        return LocalShards(self.map(function, *shared), self._threads, self._allowance)

    def total(self, function: Callable[..., R], *shared: Any) -> R:
        return tree_sum(partial(reduce, iadd), self.map(function, *shared), len(self._shards))

    def _keep(self, shard: T, allowance: Allowance) -> T | _Spilled:
        arrays: list[pickle.PickleBuffer] = []
        pickle.dumps(shard, 5, buffer_callback=arrays.append)  # finds the arrays, and copies none
        size = sum(array.raw().nbytes for array in arrays)
        if size <= allowance.bytes:
            allowance.bytes -= size
            weakref.finalize(self, allowance.refund, size)
            return shard
        if self._file is None:
            self._file = tempfile.TemporaryFile(dir=allowance.folder)  # noqa: SIM115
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
