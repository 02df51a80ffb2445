"""The files that a document holds as OLE objects, such as a worksheet or a PDF."""

import io
import ntpath
import posixpath
import re
from collections.abc import Iterator

from olefile import MAGIC, OleFileIO

# The stream that tells what an object is, if it is a file of that kind as it stands.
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


def wrapped(file: OleFileIO, folder: str, stem: str) -> Iterator[tuple[str, bytes]]:
    """The file that the object in a folder of a compound file only wraps, if it does."""

    def stream(name: str) -> bytes:
        return file.openstream(folder + name).read() if file.exists(folder + name) else b""

    if package := stream("Package"):
        yield f"{stem}.{'xlsx' if b'xl/workbook' in package else 'docx'}", package
    elif (contents := stream("CONTENTS")).startswith(b"%PDF"):
        yield f"{stem}.pdf", contents
    elif header := _PACKED_HEADER.match(packed := stream(_PACKED)):
        content = packed[header.end() :][: int.from_bytes(header[2], "little")]
        yield ntpath.basename(header[1].decode("cp1252", "replace")) or stem, content
