"""The folder walk."""

import os
import stat
from collections.abc import Callable, Iterator
from operator import attrgetter

from lsi.document import Cause, Skipped
from lsi.errors import SourceError
from lsi.readers import limits
from lsi.readers.ignores import RULE_FILES, Ignores, Rules, decide
from lsi.readers.registry import is_in_maildir, why_unread
from lsi.readers.source import File, ReadOptions

# Takes a path, and whether it is a folder's.
Filter = Callable[[str, bool], bool]

_NOT_A_FILE = "not a regular file"
_CLUTTER = frozenset(["__pycache__", "node_modules", "site-packages"])
_CLUTTER_ENDS = "~", *(f".{a}-{b}" for a in ("db", "sqlite", "sqlite3") for b in ("wal", "shm"))
# A virtual environment is passed over. If it was made in the source itself, only its parts are.
_VENV_MARK = "pyvenv.cfg"
_VENV_PARTS = frozenset(
    [_VENV_MARK, "CACHEDIR.TAG", "bin", "etc", "include", "lib", "lib64", "man", "share"]
) | {"Include", "Lib", "Scripts"}
_MAILDIR_BOOKKEEPING = "courier", "dovecot", "maildir", "subscriptions"


def walk(
    source: str, options: ReadOptions, passes_over: Filter = lambda path, is_folder: False
) -> Iterator[File | Skipped]:
    """List a file, or the files below a folder in sorted order, opening none but ignore files.

    What `passes_over` selects is left out in silence, as hidden and ignored entries are.
    """
    root = os.path.realpath(source)
    try:
        status = os.stat(root)
        ignores = Ignores.above(root) if stat.S_ISDIR(status.st_mode) else None
    except OSError as error:
        cause = f"{error.filename or source}: {error.strerror}"
        raise SourceError(f"Cannot read {cause}. Check the path.") from error
    if ignores:
        yield from _Walk(root, options, passes_over).folder(root, ignores, not options.include)
    elif stat.S_ISREG(status.st_mode):
        yield File(root, status.st_size, status.st_mtime_ns)
    else:
        yield _left_out(root, f"{_NOT_A_FILE}: to index a pipe, give - as the source")


def is_clutter(name: str) -> bool:
    """Whether a name is that of installed packages, a cache, a backup or a lock file."""
    return name in _CLUTTER or name.endswith(_CLUTTER_ENDS) or name.startswith("~$")


class _Walk:
    def __init__(self, root: str, options: ReadOptions, passes_over: Filter) -> None:
        self.root = root
        self.options = options
        self.passes_over = passes_over
        self.include = [Rules.parse(root, options.include)] if options.include else []
        self.exclude = [Rules.parse(root, options.exclude)] if options.exclude else []

    def folder(
        self, folder: str, ignores: Ignores, is_included: bool, depth: int = 0
    ) -> Iterator[File | Skipped]:
        if depth > limits.NESTING:
            yield _left_out(folder, f"nested more than {limits.NESTING} folders deep")
            return
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=attrgetter("name"))
            names = {entry.name for entry in entries}
            if not names.isdisjoint(RULE_FILES):
                ignores = ignores.within(folder)
            is_maildir = names >= {"cur", "new", "tmp"} and _holds_mail(folder, names)
        except OSError as error:
            yield Skipped(folder, f"cannot list the folder: {error.strerror}", Cause.UNAVAILABLE)
            return
        if depth and not names.isdisjoint([_VENV_MARK, "conda-meta"]):
            return
        venv_parts = _VENV_PARTS if _VENV_MARK in names else ()
        for entry in entries:
            name, path, is_folder = entry.name, entry.path, entry.is_dir(follow_symlinks=False)
            if (
                (_is_hidden_in_maildir(entry) if is_maildir else name[0] == ".")
                or self.passes_over(path, is_folder)
                or decide(self.exclude, path, is_folder)
                # An ignore file can let clutter in with `!name`.
                or ignores.hide(path, is_folder, default=is_clutter(name) or name in venv_parts)
            ):
                continue
            is_wanted = decide(self.include, path, is_folder, is_included)
            if is_folder:
                yield from self.folder(path, ignores, is_wanted, depth + 1)
            elif is_wanted and (found := self._file(entry)):
                yield found

    def _file(self, entry: os.DirEntry[str]) -> File | Skipped | None:
        try:
            if entry.is_symlink():
                return self._link(entry.path)
            if not entry.is_file():
                return _left_out(entry.path, _NOT_A_FILE)
            if reason := why_unread(entry.name, self.options):
                return _left_out(entry.path, reason)
            status = entry.stat()
        except FileNotFoundError:  # deleted since the folder was listed
            return None
        except OSError as error:
            return Skipped(entry.path, error.strerror or str(error), Cause.UNAVAILABLE)
        return File(entry.path, status.st_size, status.st_mtime_ns)

    def _link(self, path: str) -> Skipped | None:
        """No link is followed. A target within the source is met under its own name."""
        if not os.path.exists(path):
            return _left_out(path, "a broken link, or a loop of links")
        target = os.path.join(os.path.realpath(path), "")
        if path.startswith(target):
            return _left_out(path, "a link that loops back to its own folder")
        if not target.startswith(os.path.join(self.root, "")):
            return _left_out(path, "a link out of the folder: name it to index it")
        return None


def _left_out(path: str, reason: str) -> Skipped:
    return Skipped(path, reason, Cause.LEFT_OUT)


def _holds_mail(folder: str, names: set[str]) -> bool:
    """Tell a Maildir from a folder that happens to have `cur`, `new` and `tmp`."""
    for inner in ("cur", "new"):
        if os.path.isdir(path := os.path.join(folder, inner)):
            with os.scandir(path) as scan:
                if any(is_in_maildir(entry.path) for entry in scan):
                    return True
    return any(os.path.isdir(os.path.join(folder, name, "cur")) for name in names if name[0] == ".")


def _is_hidden_in_maildir(entry: os.DirEntry[str]) -> bool:
    """A Maildir's mail folders, such as `.Sent`, start with a dot. `tmp` holds unfinished mail."""
    if os.path.isdir(os.path.join(entry.path, "cur")):
        return False
    return entry.name == "tmp" or entry.name.startswith((".", *_MAILDIR_BOOKKEEPING))
