"""The folder that an index names its files from."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

# How many of its files a moved index looks for. Every search pays for these until it is updated.
_SAMPLE_FILES = 40


class Root:
    """Turns paths into names, which have forward slashes and are absolute only outside it.

    A root that is not `sure` is a guess: good enough to show paths, but not to read files.
    """

    def __init__(self, folder: str, sure: bool = True) -> None:
        self.folder = folder
        self.sure = sure
        self._prefix = os.path.join(folder, "")

    @classmethod
    def recall(
        cls,
        stored: Mapping[str, str],
        index: str,
        sources: Iterable[str],
        sizes: Callable[[], Mapping[str, int]],
    ) -> "Root":
        """Follow the index if it was moved together with its files, and stay if it went alone.

        `sizes` gives the known files by name, and is called only if the index has moved.
        """
        home, former = os.path.dirname(index), stored["path"]
        beside = os.path.normpath(os.path.join(home, stored["from_index"]))
        if beside == former:
            return cls(former)
        files = [(name, size) for name, size in sizes().items() if not os.path.isabs(name)]
        if not files:
            has_sources = any(not os.path.isabs(name) for name in sources)
            return cls(former if os.path.isdir(former) else beside, sure=not has_sources)
        sample = files[:: len(files) // _SAMPLE_FILES + 1]
        (stayed, _), (came, is_intact) = (_found(sample, folder) for folder in (former, beside))
        if "to_index" in stored:
            keeps_its_place = _relative(home, beside) == stored["to_index"]
        else:  # format 1
            keeps_its_place = not (stayed and Path(former).is_relative_to(beside))
        if came and keeps_its_place:
            # Another project may have files of the same names, but hardly of the same sizes.
            return cls(beside, sure=is_intact or not (stayed or os.path.isdir(former)))
        return cls(former if stayed or not came else beside, sure=stayed)

    def stored(self, index: str) -> dict[str, str]:
        if not (home := os.path.dirname(index)):  # in memory, from where no way is relative
            return {"path": self.folder, "from_index": self.folder}
        return {
            "path": self.folder,
            "from_index": _relative(self.folder, home),
            "to_index": _relative(home, self.folder),
        }

    def name(self, path: str) -> str:
        """Name an absolute, real path."""
        name = "." if path == self.folder else path.removeprefix(self._prefix)
        return name.replace(os.sep, "/")

    def names(self, typed: str) -> Iterator[str]:
        """Yield what a user's id or path may stand for, the most literal first."""
        for form in dict.fromkeys([typed, normalize("NFC", typed), normalize("NFD", typed)]):
            yield form
            if "\0" not in form:
                yield self.name(as_on_disk(form))
        if not typed.isascii() and "\0" not in typed:
            yield self.name(as_on_disk(self.path(typed)))

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def lineage(self, name: str) -> Iterator[str]:
        """Yield a name, and then those of the folders above it, from the innermost."""
        while name != "." and not os.path.isabs(name):
            yield name
            name = name.rpartition("/")[0] or "."
        path = self.path(name)
        yield self.name(path)
        while path != (path := os.path.dirname(path)):
            yield self.name(path)


def file_id(name: str) -> str:
    """Return the id of the document that a whole file is. Bytes that are not text are escaped."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def as_on_disk(typed: str) -> str:
    """Return a real path with its accents as the folders list them, composed or not."""
    if typed.isascii():
        return os.path.realpath(typed)
    path, *parts = Path(typed).absolute().parts
    for part in parts:
        with suppress(OSError):
            if not part.isascii() and part not in (names := os.listdir(path)):
                alike = (name for name in names if normalize("NFC", name) == normalize("NFC", part))
                part = next(alike, part)
        path = os.path.join(path, part)
    return os.path.realpath(path)


def _found(files: list[tuple[str, int]], folder: str) -> tuple[bool, bool]:
    """Say whether half of the files are in a folder, and whether half of those are unchanged."""
    intact = []
    for name, size in files:
        with suppress(OSError):
            intact.append(os.path.getsize(os.path.join(folder, name)) == size)
    return 2 * len(intact) >= len(files), 2 * sum(intact) >= len(intact)


def _relative(path: str, start: str) -> str:
    with suppress(ValueError):  # on another drive
        path = os.path.relpath(path, start)
    return path.replace(os.sep, "/")
