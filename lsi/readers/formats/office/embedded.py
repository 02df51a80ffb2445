"""The files that a document holds as OLE objects, such as a worksheet or a PDF."""

import io
import ntpath
import posixpath
import re
from collections.abc import Iterator

from olefile import MAGIC, OleFileIO

# An object with one of these streams is itself a file with that extension.
KINDS = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xls"}
_PACKED = "\x01Ole10Native"
# Its size and flags, its name, two paths, and then the size of its content.
_PACKED_HEADER = re.compile(rb".{4}\x02\0([^\0]*)\0[^\0]*\0.{8}[^\0]*\0(.{4})", re.DOTALL)


def files_in(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Unwrap an object, and name it for its format. Formulas and drawings give nothing."""
    if not data.startswith(MAGIC):
        yield name, data
        return
    stem = posixpath.splitext(name)[0]
    with OleFileIO(io.BytesIO(data)) as file:
        kinds = [kind for stream, kind in KINDS.items() if file.exists(stream)]
        yield from [(f"{stem}.{kinds[0]}", data)] if kinds else wrapped(file, "", stem)


def stream_of(file: OleFileIO, path: str | list[str]) -> bytes:
    """The content of a stream in a compound file, which is empty if there is no such stream."""
    return file.openstream(path).read() if file.exists(path) else b""


def wrapped(file: OleFileIO, folder: str, stem: str) -> Iterator[tuple[str, bytes]]:
    """Yield the file that an OLE object wraps, if any. `folder` is the object's storage."""
    if package := stream_of(file, f"{folder}Package"):
        yield f"{stem}.{'xlsx' if b'xl/workbook' in package else 'docx'}", package
    elif (contents := stream_of(file, f"{folder}CONTENTS")).startswith(b"%PDF"):
        yield f"{stem}.pdf", contents
    elif header := _PACKED_HEADER.match(packed := stream_of(file, folder + _PACKED)):
        content = packed[header.end() :][: int.from_bytes(header[2], "little")]
        yield ntpath.basename(header[1].decode("cp1252", "replace")) or stem, content
