"""Parsers that may crash, hang or eat all memory run in worker processes, under limits."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lsi.parallel.ordering import in_order
from lsi.parallel.threads import Processors, WorkerLost
from lsi.readers import limits
from lsi.readers.source import Unreadable

if TYPE_CHECKING:
    from lsi.parallel.processes import Processes

# Results that may wait for each worker. More would ride out a slower file, and hold more memory.
READ_AHEAD = 16


class Parsers(ExitStack):
    """The workers that files and their members share. A lost worker's result is `Unreadable`."""

    def __init__(self, processors: Processors) -> None:
        super().__init__()
        self._processors = processors

    @cached_property
    def _processes(self) -> "Processes":
        from lsi.parallel.processes import Processes  # many runs need none

        processes = Processes(self._processors.count, self._processors, _check_limits)
        return self.enter_context(closing(processes))

    def start(self, function: Callable[..., Any], *arguments: Any) -> Callable[[], Any]:
        """Start a call, and return a way to await its result."""
        future = self._processes.submit(function, *arguments)
        return lambda: self._result(future)

    def map(self, function: Callable[..., Any], tasks: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        ahead = READ_AHEAD * self._processors.count
        return in_order(
            lambda task: self._processes.submit(function, *task), tasks, ahead, self._result
        )

    def _result(self, future: Future[Any]) -> Any:
        try:
            return self._processors.wait_for(future)
        except WorkerLost as loss:
            return Unreadable(f"the parser {loss}")


def _check_limits(seconds: float, bytes: int) -> None:
    if seconds > limits.PARSER_SECONDS:
        raise WorkerLost(f"took more than {limits.PARSER_SECONDS:g} seconds")
    if bytes > limits.PARSER_BYTES:
        raise WorkerLost(f"took more than {limits.PARSER_BYTES // limits.MB} MB of memory")
