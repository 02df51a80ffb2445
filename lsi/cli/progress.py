"""Notes on stderr, and progress bars if it is a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lsi.cli.output import note
from lsi.outputs import one_line
from lsi.progress import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as Display

_LOG_SECONDS = 30


class Notes(Progress):
    """For a log: a long phase gets a line now and then."""

    _total: int | None = None
    _done = 0
    _logged = 0.0

    def phase(self, name: str, total: int | None = None) -> None:
        self._name, self._total, self._done = name, total, 0
        self._started = self._logged = time.monotonic()

    def advance(self, steps: int = 1) -> None:
        self._done, now = self._done + steps, time.monotonic()
        if self._total and self._done and now - self._logged >= _LOG_SECONDS:
            left = (now - self._started) * (self._total / self._done - 1)
            note(f"{self._name}: {self._done:,} of {self._total:,}, {left / 60:.1f} min left")
            self._logged = now

    def detail(self, name: str, done: int, total: int) -> None:
        if time.monotonic() - self._logged >= _LOG_SECONDS or (not done and total > 1):
            note(f"{name}: {done:,} of {total:,} pages")
            self._logged = time.monotonic()

    def note(self, text: str) -> None:
        note(text)


class _Bars(Notes):
    def __init__(self, display: "Display") -> None:
        self._display = display
        self._task = display.add_task("Looking for changes", total=None)

    def phase(self, name: str, total: int | None = None) -> None:
        self._display.remove_task(self._task)
        self._task = self._display.add_task(name, total=total)

    def advance(self, steps: int = 1) -> None:
        self._display.advance(self._task, steps)

    def detail(self, name: str, done: int, total: int) -> None:
        from rich.markup import escape

        if not done:
            self._detail = self._display.add_task(escape(one_line(name)), total=total)
        self._display.update(self._detail, completed=done)
        if done == total:
            self._display.remove_task(self._detail)


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Notes()
        return
    from rich import progress
    from rich.console import Console

    counts = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    columns = "{task.description}", *counts
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True) as display:
        yield _Bars(display)
