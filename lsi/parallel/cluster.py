"""The same build on a Dask cluster. Everything is a task, so what is lost is computed again."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from lsi.errors import LsiError
from lsi.parallel.ordering import in_order
from lsi.parallel.shards import Shards, tree_sum

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
# How long a task may wait on a cluster that has no worker left.
DESERTED_SECONDS = 60
# Tasks submitted ahead for each worker thread, so that none waits for this process.
_TASKS_EACH = 2


@contextmanager
def cluster_workers(cluster: Any, jobs: int) -> Iterator["ClusterWorkers"]:
    """Use a `distributed.Client`, the scheduler at an address, or new workers if it is "local"."""
    try:
        import distributed
    except ImportError:
        raise LsiError("--cluster needs Dask. Run: pip install 'lsi-search[cluster]'") from None
    lost = distributed.comm.CommClosedError, distributed.client.ClosedClientError, CancelledError
    with ExitStack() as stack:
        client = cluster
        if cluster == "local":
            cluster = stack.enter_context(
                distributed.LocalCluster(
                    n_workers=jobs, threads_per_worker=1, host="127.0.0.1", dashboard_address=None,
                    silence_logs=logging.CRITICAL,
                )
            )  # fmt: skip
        if not isinstance(client, distributed.Client):
            try:
                client = distributed.Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise LsiError(
                    f"Cannot reach a Dask scheduler at {cluster}. Nothing was changed. "
                    "Check the address, as in tcp://host:8786."
                ) from error
            stack.enter_context(client)
        try:
            yield ClusterWorkers(client)
        except distributed.KilledWorker as error:
            raise LsiError(
                "The cluster failed: several workers died on one task. Nothing was changed. "
                "Check their logs and their memory."
            ) from error
        except lost as error:
            raise LsiError(
                "The cluster failed: a connection was lost, or its tasks were cancelled. "
                "Nothing was changed. Check the scheduler's log."
            ) from error


class ClusterWorkers:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._wait_for_a_worker(CONNECT_SECONDS)
        self._window = _TASKS_EACH * sum(client.nthreads().values())
        # Sent as source, since a worker that lacks this package could not unpickle our functions.
        ask = "__import__('lsi').__version__, __import__('numpy').__version__.split('.')[0]"
        ours = eval(ask)
        for address, theirs in client.run(eval, ask, {}, on_error="return").items():
            if isinstance(theirs, Exception) or tuple(theirs) != ours:
                is_missing = isinstance(theirs, Exception)
                has = "no lsi" if is_missing else "lsi {} on NumPy {}".format(*theirs)
                raise LsiError(
                    f"The worker at {address} has {has}, and this is lsi {ours[0]} on NumPy "
                    f"{ours[1]}. Nothing was changed. Install the same on every worker."
                )

    def start(self) -> None:
        """They are running."""

    def stop(self) -> None:
        """They are not ours to stop."""

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        return self.gather(self.submit(function, _Sealed(item)) for item in items)

    def hold(self, shards: Iterable[T]) -> Shards[T]:
        return _ClusterShards([self.place(shard) for shard in shards], self)

    def place(self, value: Any) -> Any:
        """Send a value once for all its tasks. Unlike scattered data, it is never lost."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # U has to get there somehow
            return self.submit(_same, _Sealed(value))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(_call, function, *arguments, pure=False)

    def gather(self, futures: Iterable[Any]) -> Iterator[Any]:
        """Yield results in order, with only a few tasks ahead of the consumer."""
        return in_order(_same, futures, self._window, self._result)

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=CONNECT_SECONDS).value
            except TimeoutError:
                self._wait_for_a_worker(DESERTED_SECONDS)

    def _wait_for_a_worker(self, seconds: float) -> None:
        try:
            self._client.wait_for_workers(1, seconds)
        except TimeoutError:
            raise LsiError(
                "The cluster has no workers, or all have paused for lack of memory. Nothing was "
                "changed. Start some with dask worker."
            ) from None


class _ClusterShards(Shards[T]):
    def __init__(self, futures: list[Any], workers: ClusterWorkers) -> None:
        self._futures, self._workers = futures, workers

    def map(self, function: Callable[..., R], *shared: Any) -> Iterator[R]:
        return self._workers.gather(self._tasks(function, shared))

    def derive(self, function: Callable[..., R], *shared: Any) -> Shards[R]:
        return _ClusterShards(list(self._tasks(function, shared)), self._workers)

    def total(self, function: Callable[..., R], *shared: Any) -> R:
        """Add up on the workers, so that only the sum comes here."""
        parts, submit = self._tasks(function, shared), self._workers.submit
        root = tree_sum(lambda group: submit(_sum, *group), parts, len(self._futures))
        total: R = next(self._workers.gather([root]))
        return total

    def _tasks(self, function: Callable[..., Any], shared: tuple[Any, ...]) -> Iterator[Any]:
        placed = list(map(self._workers.place, shared))
        return (self._workers.submit(function, future, *placed) for future in self._futures)


class _Sealed:
    """Keeps Dask from searching a value for tasks, and from taking a text for a task's name."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __sizeof__(self) -> int:
        """Dask moves the lighter side of a task, and spills by size."""
        from dask.sizeof import sizeof

        return int(sizeof(getattr(self.value, "__dict__", self.value)))


def _call(function: Callable[..., Any], *arguments: _Sealed) -> _Sealed:
    return _Sealed(function(*(argument.value for argument in arguments)))


def _same(value: T) -> T:
    return value


def _sum(first: Any, *others: Any) -> Any:
    return sum(others, first)
