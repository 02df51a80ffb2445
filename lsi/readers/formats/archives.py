"""ZIP and tar archives. Members are read from the archive, and nothing is written to disk."""

import bz2
import copy
import io
import posixpath
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any, BinaryIO, NamedTuple

from lsi.readers import limits
from lsi.readers.compression import one_way
from lsi.readers.registry import is_in_maildir, suffix_of
from lsi.readers.source import Budget, Member, Source, locked
from lsi.readers.values import clean
from lsi.readers.walk import is_clutter

# A member up to this size is held in memory, where its reader can seek. A larger one streams.
HELD_BYTES = 64 * limits.MB

_ZIP_ENCRYPTED, _ZIP_UTF8 = 0x1, 0x800


class _Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any]


def read(source: Source) -> Iterator[Member]:
    stream = source.stream if source.stream.seekable() else io.BytesIO(source.data())
    is_zip = suffix_of(source.path) == "zip"
    # Listing all entries first refuses a bomb before any of it is indexed.
    for name, size, open in list((_zip_entries if is_zip else _tar_entries)(stream, source)):
        name = posixpath.normpath(clean(name).replace("\\", "/")).lstrip("/")
        if size and (is_in_maildir(name) or not any(map(_is_passed_over, name.split("/")))):
            yield Member(name, size, partial(_open, open, size))


def _is_passed_over(name: str) -> bool:
    """As in a folder. In `__MACOSX`, macOS keeps the attributes of the other files."""
    return (name.startswith((".", "__MACOSX")) and name != "..") or is_clutter(name)


def _open(open: Callable[[], BinaryIO], size: int) -> BinaryIO:
    stream = one_way(open(), Budget(size))
    if size > HELD_BYTES:
        return stream
    with stream:
        return io.BytesIO(stream.read(size))


def _zip_entries(stream: BinaryIO, source: Source) -> Iterator[_Entry]:
    archive = zipfile.ZipFile(stream)
    entries = archive.infolist()
    # No member is read beyond the size that it declares.
    source.budget.spend(sum(entry.file_size + limits.MEMBER_BYTES for entry in entries))
    for entry in entries:
        name = entry.filename
        if not entry.flag_bits & _ZIP_UTF8:
            with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
                name = name.encode("cp437").decode()
        yield _Entry(name, entry.file_size, partial(_open_zipped, archive, entry))


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ZIP_ENCRYPTED:
        raise locked()
    if entry.compress_type != zipfile.ZIP_BZIP2:
        return archive.open(entry)
    # zipfile would unpack bzip2 without a bound, and a few bytes of it can make gigabytes.
    packed = copy.copy(entry)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    del packed.CRC
    return bz2.open(archive.open(packed))


def _tar_entries(stream: BinaryIO, source: Source) -> Iterator[_Entry]:
    archive = tarfile.TarFile(fileobj=stream, encoding="utf-8")
    for entry in archive:
        # The unpacked stream is already charged to the budget. A sparse file's holes are not.
        source.budget.spend(limits.MEMBER_BYTES + entry.size * entry.issparse())
        if entry.isfile():  # A link's target is met under its own name.
            yield _Entry(entry.name, entry.size, partial(archive.extractfile, entry))
