"""The system's reports of changed files, gathered into sets of paths."""

import logging
import os
import re
import threading
import time
from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from lsi.readers.ignores import GITIGNORE, LSIIGNORE
from lsi.store.transactions import files_of

# A batch ends after this much quiet, which lets an editor finish saving by a rename.
_QUIET_SECONDS = 0.1
# It also ends when it is this old. A flood, such as a checkout, gets longer, to spare refits.
_BATCH_SECONDS, _FLOOD_SECONDS, _FLOOD = 0.7, 10.0, 500

# Left out are opening and closing, which reading a file raises too, and a folder's being
# "modified", which only repeats the event of a file in it.
_KINDS = [
    *(events.FileCreatedEvent, events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    *(events.FileModifiedEvent, events.FileAttribEvent, events.DirAttribEvent),
    events.EventsLostEvent,
]
_RULE_FILE = re.compile(r"/(?:\.gitignore|\.lsiignore|\.git/info/exclude|pyvenv\.cfg)$")
# A hidden file or folder, but not a Maildir's subfolder, such as .Sent/cur.
_HIDDEN = re.compile(r"/\.(?![^/]*/(?:cur|new)(?:/|$))")
# A state that no folder has.
_UNKNOWN = -1, -1


class _Target(NamedTuple):
    folder: str
    is_recursive: bool


class Events(ExitStack):
    """Follows some sources. `limit` says why the system would not watch them all, if it did not."""

    def __init__(self, index: str) -> None:
        super().__init__()
        self._own_files = files_of(index)
        self._sources: frozenset[str] = frozenset()
        self._targets: dict[_Target, list[str]] = {}
        self._rule_files: dict[str, list[str]] = {}
        self._watches: dict[_Target, ObservedWatch] = {}
        self._states: dict[_Target | str, tuple[int, int] | None] = {}
        self._paths: set[str] = set()
        self._changed = threading.Condition()
        self.limit = ""
        self._observer = self.enter_context(Observer())
        # If the watches run out on a new folder, watchdog only logs it.
        log, handler = logging.getLogger("watchdog.observers.inotify"), _LimitHandler(self)
        log.addHandler(handler)
        self.callback(log.removeHandler, handler)

    def follow(self, sources: Collection[str]) -> None:
        """Watch these absolute paths. Call it now and then, to notice a drive that came or went."""
        if self._sources != frozenset(sources):
            self._set_targets(frozenset(sources))
        alive = {emitter.watch for emitter in self._observer.emitters if emitter.is_alive()}
        for target, served in self._targets.items():
            is_dead = target in self._watches and self._watches[target] not in alive
            if self._differs(target, _state(target.folder, "st_dev", "st_ino")) or is_dead:
                self._attach(target)
                self._report(served)
        for file, served in self._rule_files.items():
            if self._differs(file, _state(file, "st_size", "st_mtime_ns")):
                self._report(served)

    def take(self, timeout: float) -> set[str]:
        """Wait for a change, and for those that come with it. Return their paths."""
        with self._changed:
            if self._paths or self._changed.wait(timeout):
                start = time.monotonic()
                while self._changed.wait(_QUIET_SECONDS):
                    longest = _FLOOD_SECONDS if len(self._paths) > _FLOOD else _BATCH_SECONDS
                    if time.monotonic() - start > longest:
                        break
            paths, self._paths = self._paths, set()
        return paths

    def _set_targets(self, sources: frozenset[str]) -> None:
        """A file is watched through its folder, since saving may put another in its place."""
        self._sources, self._targets, self._rule_files = sources, {}, {}
        for source in sources:
            if not os.path.isdir(source):
                self._targets.setdefault(_Target(os.path.dirname(source), False), []).append(source)
            if not os.path.isfile(source):
                self._targets[_Target(source, True)] = [source]
                for folder in Path(source).parents:
                    for name in GITIGNORE, LSIIGNORE:
                        self._rule_files.setdefault(str(folder / name), []).append(source)
        for target in self._watches.keys() - self._targets.keys():
            self._detach(target)
        self._states = {target: self._states[target] for target in self._watches}

    def _differs(self, key: _Target | str, state: tuple[int, int] | None) -> bool:
        former, self._states[key] = self._states.get(key), state
        return state != former

    def _detach(self, target: _Target) -> None:
        """Targets that lead to one folder share a watch, so the others must be attached again."""
        if watch := self._watches.pop(target, None):
            self._observer.unschedule(watch)
            for other in [other for other, held in self._watches.items() if held == watch]:
                del self._watches[other]
                self._states[other] = _UNKNOWN

    def _attach(self, target: _Target) -> None:
        self._detach(target)
        if os.path.isdir(real := os.path.realpath(target.folder)):
            handler = _Handler(self, target, real)
            try:
                self._watches[target] = self._observer.schedule(
                    handler, real, recursive=target.is_recursive, event_filter=_KINDS
                )
            except OSError as error:
                self.note_limit(error)

    def note_limit(self, error: OSError) -> None:
        self.limit = error.strerror or str(error)

    def notice(self, target: _Target, inside: str) -> None:
        """Report a path, given from the target's folder on, if it can matter to the index."""
        path, slashed = target.folder.rstrip(os.sep) + inside, inside.replace(os.sep, "/")
        if path in self._own_files:
            return
        if not inside:
            self._report(self._targets.get(target, ()))
        elif (source := path.removesuffix("-wal")) in self._sources:
            self._report([source])
        elif target.is_recursive:
            if rule_file := _RULE_FILE.search(slashed):
                self._report([path[: -len(rule_file[0])]])
            elif not _HIDDEN.search(slashed):
                self._report([path])

    def _report(self, paths: Collection[str]) -> None:
        with self._changed:
            self._paths.update(paths)
            self._changed.notify()


class _Handler(events.FileSystemEventHandler):
    def __init__(self, receiver: Events, target: _Target, real: str) -> None:
        self._receiver, self._target, self._real = receiver, target, real.rstrip(os.sep)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            # Not by its spelling, since a disk may report the folder in another letter case.
            self._receiver.notice(self._target, path[len(self._real) :])


class _LimitHandler(logging.Handler):
    def __init__(self, receiver: Events) -> None:
        super().__init__()
        self._receiver = receiver

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            if isinstance(argument, OSError):
                self._receiver.note_limit(argument)


def _state(path: str, first: str, second: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return getattr(status, first), getattr(status, second)
    return None
