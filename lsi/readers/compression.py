"""Unpack gzip, bzip2 and xz on the fly, within a budget."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO

from lsi.readers import limits
from lsi.readers.source import HEAD_BYTES, Budget, Empty, too_large

PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
PACKED_TARS = {".tgz": "gzip", ".tbz2": "bz2", ".txz": "lzma"}
BUFFER_BYTES = 1 << 16
# Reads are small, since zipfile unpacks all the LZMA data of a read, at up to 7,000 to 1.
_STEP_BYTES = 1 << 13


class _Metered(io.RawIOBase):
    """A stream with no short reads. Each byte is charged to a budget once, even if reread."""

    def __init__(self, stream: BinaryIO, budget: Budget | None, can_seek: bool) -> None:
        self._stream, self._budget, self._can_seek = stream, budget, can_seek
        self._position = self._furthest = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._can_seek

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence != os.SEEK_SET:
            raise io.UnsupportedOperation
        self._reach(offset)
        return self._stream.seek(offset)

    def readinto(self, buffer: Any) -> int:
        filled = 0
        while block := self._stream.read(min(len(buffer) - filled, _STEP_BYTES)):
            self._reach(self._position + len(block))
            buffer[filled : filled + len(block)] = block
            filled += len(block)
        return filled

    def _reach(self, position: int) -> None:
        if self._budget and position > self._furthest:
            self._budget.spend(position - self._furthest)
            self._furthest = position
        self._position = position


class _Bounded(io.BufferedReader):
    """Refuses a huge read. tarfile reads a header at whatever size the archive claims."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > limits.WHOLE_BYTES + HEAD_BYTES:
            raise too_large("a header")
        return super().read(size)


def one_way(stream: BinaryIO, budget: Budget | None = None) -> BinaryIO:
    """Wrap a stream that cannot rewind, or not cheaply, so that its head can be peeked at."""
    return _Bounded(_Metered(stream, budget, can_seek=False), HEAD_BYTES)


def unpacked(name: str, stream: BinaryIO, budget: Budget) -> BinaryIO:
    """Unpack a stream if its name says that it is packed."""
    suffix = name[name.rfind(".") :].lower()
    packer = PACKERS.get(suffix) or PACKED_TARS.get(suffix)
    if packer is None:
        return stream
    metered = _Metered(import_module(packer).open(stream), budget, stream.seekable())
    return _Bounded(metered, BUFFER_BYTES if stream.seekable() else HEAD_BYTES)


@contextmanager
def open_unpacked(
    path: str, budget: Budget | None = None, may_be_empty: bool = False
) -> Iterator[BinaryIO]:
    """Open a file, and unpack it if its name says that it is packed."""
    with io.FileIO(path) as file:
        size = os.fstat(file.fileno()).st_size
        stream = _buffered(file, size, may_be_empty)
        with unpacked(path, stream, budget or Budget.of_file(size)) as plain:
            yield plain


def _buffered(file: io.FileIO, size: int, may_be_empty: bool) -> BinaryIO:
    """Take a small file into memory, where readers can look ahead and rewind at no cost."""
    if 0 < size <= BUFFER_BYTES:
        return io.BytesIO(file.readall())
    stream = _Bounded(file, BUFFER_BYTES)
    if not (may_be_empty or stream.peek(1)):
        raise Empty("empty")
    return stream if stream.seekable() else one_way(stream)
