"""The one bounded, ordered map, whatever runs its tasks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_order(
    submit: Callable[[T], Future[R]],
    items: Iterable[T],
    ahead: int,
    result: Callable[[Future[R]], R] = Future.result,
    run_here: Callable[[T], R] | None = None,
) -> Iterator[R]:
    """Yield each item's result in order, with at most `ahead` more items submitted.

    With `run_here`, the caller does not just wait: it takes over tasks that have not started.
    """
    pending: deque[tuple[Future[R], T]] = deque()

    def first() -> R:
        for place in range(len(pending)):
            future, item = pending[place]
            if not run_here or pending[0][0].done():
                break
            if future.cancel():
                pending[place] = Future(), item
                pending[place][0].set_result(run_here(item))
        return result(pending.popleft()[0])

    for item in items:
        pending.append((submit(item), item))
        if len(pending) > ahead:
            yield first()
    while pending:
        yield first()
