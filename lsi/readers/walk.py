"""The folder walk."""

import os
import stat
from collections.abc import Iterable, Iterator
from operator import attrgetter

from lsi.document import Skipped
from lsi.errors import SourceError
from lsi.readers import limits
from lsi.readers.ignores import IGNORE_FILES, Rules, decide, inherited_rules, rules_in
from lsi.readers.registry import UNREAD, suffix_of
from lsi.readers.source import File, ReadOptions

_MAILDIR_FOLDERS = {"cur", "new", "tmp"}
_NOT_A_FILE = "not a regular file"


def walk(source: str, options: ReadOptions, leave_out: str) -> Iterator[File | Skipped]:
    """List a file, or the files below a folder in sorted order, opening none but ignore files.

    Paths that start with `leave_out` are passed over in silence, as hidden and ignored ones are.
    """
    root = os.path.realpath(source)
    try:
        status = os.stat(root)
    except OSError as error:
        raise SourceError(f"Cannot read {source}: {error.strerror}. Check the path.") from error
    if stat.S_ISDIR(status.st_mode):
        yield from _Walk(root, options, leave_out).folder(root, inherited_rules(root))
    elif not stat.S_ISREG(status.st_mode):
        yield Skipped(source, f"{_NOT_A_FILE}: to index a pipe, give - as the source")
    elif not (leave_out and root.startswith(leave_out)):
        yield File(root, status.st_size, status.st_mtime_ns)


class _Walk:
    def __init__(self, root: str, options: ReadOptions, leave_out: str) -> None:
        self.root = root
        self.leave_out = (leave_out,) if leave_out else ()
        self.include = [Rules.parse(root, options.include)] if options.include else []
        self.exclude = [Rules.parse(root, options.exclude)] if options.exclude else []

    def folder(self, folder: str, rules: list[Rules], depth: int = 0) -> Iterator[File | Skipped]:
        if depth > limits.NESTING:
            yield Skipped(folder, f"nested more than {limits.NESTING} folders deep")
            return
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=attrgetter("name"))
            names = {entry.name for entry in entries}
            if not names.isdisjoint(IGNORE_FILES):
                rules = rules + rules_in(folder)
        except OSError as error:
            yield Skipped(folder, f"cannot list the folder: {error.strerror}")
            return
        for entry in self._visible(entries, names):
            is_folder = entry.is_dir(follow_symlinks=False)
            path = entry.path + os.sep if is_folder else entry.path
            if path.startswith(self.leave_out):
                continue
            if decide(self.exclude, path) or decide(rules, path, _is_clutter(entry.name)):
                continue
            if is_folder:
                yield from self.folder(entry.path, rules, depth + 1)
            elif (not self.include or decide(self.include, path)) and (found := self._file(entry)):
                yield found

    @staticmethod
    def _visible(entries: list[os.DirEntry[str]], names: set[str]) -> Iterable[os.DirEntry[str]]:
        if names >= _MAILDIR_FOLDERS:
            # A Maildir hides its subfolders, such as `.Sent`, and its loose files are bookkeeping.
            return (
                entry
                for entry in entries
                if entry.name in ("cur", "new") or os.path.isdir(os.path.join(entry.path, "cur"))
            )
        return (entry for entry in entries if not entry.name.startswith("."))

    def _file(self, entry: os.DirEntry[str]) -> File | Skipped | None:
        try:
            if entry.is_symlink():
                return self._link(entry.path)
            if not entry.is_file():
                return Skipped(entry.path, _NOT_A_FILE)
            if reason := UNREAD.get(suffix_of(entry.name)):
                return Skipped(entry.path, reason)
            status = entry.stat()
        except OSError as error:
            return Skipped(entry.path, error.strerror or str(error))
        return File(entry.path, status.st_size, status.st_mtime_ns)

    def _link(self, path: str) -> Skipped | None:
        """No link is followed. A target within the source is met under its own name."""
        if not os.path.exists(path):
            return Skipped(path, "a broken link, or a loop of links")
        target = os.path.join(os.path.realpath(path), "")
        if path.startswith(target):
            return Skipped(path, "a link that loops back to its own folder")
        if not target.startswith(os.path.join(self.root, "")):
            return Skipped(path, "a link out of the folder: name it to index it")
        return None


def _is_clutter(name: str) -> bool:
    """Caches, backups and lock files, which are ignored unless an ignore file says `!name`."""
    return name in ("__pycache__", "node_modules") or name[-1] == "~" or name[:2] == "~$"
