"""Open files that may be packed with gzip, bzip2 or xz, and streams that cannot rewind."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO

from lsi.readers import limits
from lsi.readers.source import HEAD_BYTES, Empty, Unreadable

PACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
BUFFER_BYTES = 1 << 16


class Rewindable(io.RawIOBase):
    """A one-way stream that keeps its head, so as to rewind, and gives at most `most` bytes."""

    def __init__(self, stream: BinaryIO, most: float = float("inf")) -> None:
        self._stream = stream
        self._most = most
        self._head = bytearray()
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if offset or whence != os.SEEK_SET or self._position > len(self._head):
            raise Unreadable("this format cannot be read from a packed file or a pipe")
        self._position = 0
        return 0

    def readinto(self, buffer: Any) -> int:
        block: bytes | bytearray = self._head[self._position : self._position + len(buffer)]
        if not block:
            block = self._stream.read(len(buffer))
            if self._position < HEAD_BYTES + BUFFER_BYTES:
                self._head += block
        self._position += len(block)
        if self._position > self._most:
            raise Unreadable(f"unpacks to more than {limits.PACKING_RATIO} times its size")
        buffer[: len(block)] = block
        return len(block)


def rewindable(stream: BinaryIO, most: float = float("inf")) -> BinaryIO:
    return io.BufferedReader(Rewindable(stream, most), BUFFER_BYTES)


def most_unpacked(packed_size: int) -> int:
    """The most bytes that a file of this size may unpack to."""
    return max(limits.WHOLE_BYTES, packed_size * limits.PACKING_RATIO)


@contextmanager
def open_unpacked(path: str) -> Iterator[BinaryIO]:
    """Open a file, and unpack it on the fly if its name says that it is packed."""
    packer = PACKERS.get(path[path.rfind(".") :].lower())
    with io.BufferedReader(io.FileIO(path), BUFFER_BYTES) as file:
        if not file.peek(1):
            raise Empty("empty")
        if packer is None:
            yield file if file.seekable() else rewindable(file)
        else:
            with import_module(packer).open(file) as unpacked:
                yield rewindable(unpacked, most_unpacked(os.path.getsize(path)))
