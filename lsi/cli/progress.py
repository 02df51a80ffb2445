"""Notes on stderr, and progress bars if it is a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lsi.cli.output import note
from lsi.progress import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as Display


class _Notes(Progress):
    def note(self, text: str) -> None:
        note(text)


class _Bars(_Notes):
    def __init__(self, display: "Display") -> None:
        self._display = display
        self._task = display.add_task("Looking for changes", total=None)

    def phase(self, name: str, total: int | None = None) -> None:
        self._display.remove_task(self._task)
        self._task = self._display.add_task(name, total=total)

    def advance(self, steps: int = 1) -> None:
        self._display.advance(self._task, steps)


@contextmanager
def progress_on_stderr() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _Notes()
        return
    from rich import progress
    from rich.console import Console

    columns = "{task.description}", progress.BarColumn(), progress.MofNCompleteColumn()
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True) as display:
        yield _Bars(display)
