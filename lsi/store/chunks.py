"""How an array is cut into chunks, and what a chunk's bytes are."""

import sys
from typing import Any, NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from lsi.linalg.arrays import Array

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Smaller pages make an edit write less, and waste less on each chunk. Larger ones scan faster.
PAGE_BYTES = 8192
# Reading or changing one row costs a whole chunk, and a scan pays a little for each.
# This size fills its overflow pages, each of which starts with four bytes of SQLite's own.
CHUNK_BYTES = 16 * (PAGE_BYTES - 4)


class Shape(NamedTuple):
    """A row of the table of arrays. `width` is None for a flat array. The defaults are format 1."""

    dtype: str
    width: int | None
    length: int
    chunk_bytes: int = 2**18
    packed: bool = False

    @property
    def row(self) -> tuple[int, ...]:
        return () if self.width is None else (self.width,)

    @property
    def row_bytes(self) -> int:
        return np.dtype(self.dtype).itemsize * (self.width or 1)

    @property
    def chunk_rows(self) -> int:
        return self.chunk_bytes // self.row_bytes

    def encode(self, rows: Array) -> bytes | memoryview:
        """A packed chunk is a Zstandard frame of every value's first byte, then every second…"""
        data = rows.reshape(-1).view(np.uint8)
        if not self.packed:
            return data.data
        stream, planes = zstd.ZstdCompressor(level=1), data.reshape(-1, rows.itemsize).T
        stream.set_pledged_input_size(len(data))
        # A block for each plane, because each has statistics of its own.
        blocks = [stream.compress(plane.tobytes(), stream.FLUSH_BLOCK) for plane in planes]
        return b"".join([*blocks, stream.flush()])

    def decompress(self, data: bytes) -> Array:
        """Return a chunk's bytes as (row, value, byte), in whatever order they lie in memory."""
        row = self.width or 1, np.dtype(self.dtype).itemsize
        if not self.packed:
            return np.frombuffer(data, np.uint8).reshape(-1, *row)
        planes = np.frombuffer(zstd.decompress(data), np.uint8).reshape(row[1], -1, row[0])
        return planes.transpose(1, 2, 0)

    def assemble(self, bytes: Array) -> Array:
        """Turn the result of `decompress` into rows."""
        if not bytes.flags.c_contiguous:  # NumPy would copy these byte by byte
            bytes = np.stack(list(bytes.transpose(2, 0, 1)), axis=-1)
        return bytes.view(self.dtype).reshape(-1, *self.row)


def checksum(data: Any) -> int:
    """Hash a chunk into SQLite's signed integer."""
    return xxh3_64_intdigest(data) >> 1


def padding(size: int, page: int) -> int:
    """Count the zeros to store before a chunk, so that all of it lies in overflow pages.

    SQLite keeps the start of a row in a b-tree page, and may leave copies of that behind when it
    moves the row. Overflow pages are never copied, and `secure_delete` zeroes them when they are
    freed. A row that fills whole overflow pages but for `least` bytes, or a few more, keeps just
    that remainder in the b-tree: see "B-tree Pages" in SQLite's file format.
    """
    least = (page - 12) * 32 // 255 - 23
    return least + -size % (page - 4)
