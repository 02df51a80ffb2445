"""The seam between what is computed and where: a sequence of shards that can be mapped over."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import iadd
from typing import Any, Generic, TypeVar

from lsi.parallel.threads import Threads

T = TypeVar("T")
R = TypeVar("R")


class Shards(ABC, Generic[T]):
    """Pieces of a collection. Each method calls `function(shard, *shared)` on every piece."""

    @abstractmethod
    def map(self, function: Callable[..., R], *shared: Any) -> Iterator[R]:
        """Bring the results here, in order."""

    @abstractmethod
    def derive(self, function: Callable[..., R], *shared: Any) -> "Shards[R]":
        """Leave the results where they were computed, as new shards."""

    def total(self, function: Callable[..., R], *shared: Any) -> R:
        """Add up the results, in a fixed order, so that rounding never depends on the workers."""
        return reduce(iadd, self.map(function, *shared))


class MemoryShards(Shards[T]):
    """Shards in this process, mapped over by threads."""

    def __init__(self, shards: Iterable[T], threads: Threads) -> None:
        self._shards = list(shards)
        self._threads = threads

    def map(self, function: Callable[..., R], *shared: Any) -> Iterator[R]:
        return self._threads.map(lambda shard: function(shard, *shared), self._shards)

    def derive(self, function: Callable[..., R], *shared: Any) -> Shards[R]:
        return MemoryShards(self.map(function, *shared), self._threads)
