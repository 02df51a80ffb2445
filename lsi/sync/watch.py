"""Keep an index current: refresh what the system reports as changed, and now and then all."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from threading import Event

from cachetools import TTLCache

from lsi.errors import IndexFileError, LsiError, SourceError, UsageError
from lsi.progress import Changes, Progress
from lsi.store.memory import Memory
from lsi.store.reader import Reader, locate
from lsi.sync.events import Events

# Refreshes at and below some absolute paths.
Refresh = Callable[[Sequence[str], Progress], Changes]

# How often to look at the sources' own folders, for a drive that came or went, and at `stop`.
_TICK_SECONDS = 0.5
# Full walks catch changes that raise no event, as on a network drive: rarely (_SWEEP), or often if
# the system cannot watch everything (_POLL). Each is the shortest pause in seconds, and the pause
# as a multiple of the last walk's duration. The longer of the two applies.
_SWEEP = 600.0, 1000
_POLL = 1.0, 20
_RETRY_SECONDS = 15.0
# A note is not repeated within this time.
_NOTE_SECONDS = 600


def watch(
    index: str,
    refresh: Refresh,
    on_change: Callable[[Changes], object],
    progress: Progress,
    stop: Event,
) -> None:
    """The writer's lock is held only during a refresh. A failure is noted, and tried again."""
    progress = _WithoutRepeats(progress)
    with closing(Reader(locate(index))) as reader, Events(index) as events:
        state, sources = _file_state(index), _sources(reader)
        if not sources:
            raise SourceError(f"{index} has no source to watch. Add one with: lsi index FOLDER")
        failed: set[str] = set()

        def attempt(paths: list[str]) -> list[Changes]:
            """One source that cannot be read as asked must not hold up the others."""
            try:
                return [changes] if (changes := refresh(paths, progress)).written else []
            except UsageError:
                raise
            except (LsiError, OSError) as error:
                if isinstance(error, SourceError) and len(paths) > 1:
                    return attempt(paths[::2]) + attempt(paths[1::2])
                progress.note(str(error))
                failed.update(paths)
                return []

        events.follow(sources)  # before the first walk, so that nothing falls between the two
        started = time.monotonic()
        for changes in attempt(sorted(sources | events.take(0))) or [Changes()]:
            on_change(changes)
        walked = time.monotonic()
        took, retry_at = min(walked - started, 1), walked + _RETRY_SECONDS

        while not stop.is_set():
            if state != (state := _file_state(index)):  # another writer may have added a source
                with suppress(IndexFileError):
                    sources = _sources(reader)
            events.follow(sources)
            if events.limit:
                progress.note(
                    f"Not every folder can be watched ({events.limit}), so lsi looks for changes "
                    "every few seconds. On Linux, raise fs.inotify.max_user_watches."
                )
            paths, now = events.take(_TICK_SECONDS), time.monotonic()
            least, multiple = _POLL if events.limit else _SWEEP
            is_sweep = now > walked + max(least, multiple * took)
            if is_sweep:
                paths.update(sources)
            if now > retry_at:
                paths, retry_at = paths | failed, now + _RETRY_SECONDS
                failed.clear()
            for changes in attempt(sorted(paths)) if paths and not stop.is_set() else ():
                on_change(changes)
            if is_sweep:
                walked = time.monotonic()
                took = min(walked - now, 2 * took + 0.01)  # a refit says little about the next walk


def _sources(reader: Reader) -> frozenset[str]:
    with closing(reader), reader.snapshot() as snapshot:  # Windows cannot replace an open file
        return frozenset(snapshot.root.path(source.path) for source in snapshot.sources)


def _file_state(path: str) -> tuple[int, ...]:
    if isinstance(path, Memory):
        return (path.state,)
    with suppress(OSError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns
    return ()


class _WithoutRepeats(Progress):
    def __init__(self, inner: Progress) -> None:
        self._inner = inner
        self._noted = TTLCache[str, None](1000, _NOTE_SECONDS)

    def phase(self, name: str, total: int | None = None) -> None:
        self._inner.phase(name, total)

    def advance(self, steps: int = 1) -> None:
        self._inner.advance(steps)

    def detail(self, name: str, done: int, total: int) -> None:
        self._inner.detail(name, done, total)

    def note(self, text: str) -> None:
        if text not in self._noted:
            self._inner.note(text)
        self._noted[text] = None
