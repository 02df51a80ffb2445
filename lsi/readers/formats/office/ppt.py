"""PowerPoint 97-2003 presentations, as [MS-PPT] specifies them.

The file is a log of edits, each a tree of records. A directory says where the latest version of
each slide lies, so that text which has since been changed or deleted is not read.
"""

import struct
import zlib
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from olefile import OleFileIO

from lsi.readers import limits
from lsi.readers.formats.office.outline import OfficeOutline, code_page
from lsi.readers.source import locked

STREAM = "PowerPoint Document"

_SUMMARY = "\x05SummaryInformation"
_HEADER = struct.Struct("<HHI")
_ENCRYPTED = 0xF3D1C4DF
# The instances of the document's three lists of slides.
_SLIDES, _MASTERS, _NOTES = range(3)
# A text's type: of titles, and of text that is in no placeholder of the outline.
_TITLES, _OTHER = (0, 6), 4
# The instance of a comment's text among its strings, and the shape property of WordArt's text.
_COMMENT_TEXT, _WORD_ART = 1, 0xC0
_CONTROLS = str.maketrans("\r\v", "\n\n")


class _Type(IntEnum):
    SLIDE_ATOM = 0x03EF
    SLIDE_PERSIST = 0x03F3
    TEXT_HEADER = 0x0F9F
    TEXT_CHARS = 0x0FA0
    TEXT_BYTES = 0x0FA8
    STRING = 0x0FBA
    HEADERS_FOOTERS = 0x0FD9
    SLIDE_LIST = 0x0FF0
    OBJECT_STORAGE = 0x1011
    BINARY_TAG_DATA = 0x138B
    COMMENT = 0x2EE0
    SHAPE_PROPERTIES = 0xF00B


class _Record(NamedTuple):
    type: int
    instance: int
    is_container: bool
    body: memoryview

    def number(self, offset: int) -> int:
        return int.from_bytes(self.body[offset : offset + 4], "little")

    def text(self) -> str:
        encoding = "latin-1" if self.type == _Type.TEXT_BYTES else "utf-16-le"
        return str(self.body, encoding, "replace").translate(_CONTROLS)

    def below(self, *types: int) -> Iterator["_Record"]:
        """The outermost records of these types in this one."""
        for child in _records(self.body):
            if child.type in types:
                yield child
            elif child.is_container or child.type == _Type.BINARY_TAG_DATA:
                yield from child.below(*types)


class _Page(NamedTuple):
    record: _Record
    texts: list[tuple[int, str]]


_TEXT = (_Type.TEXT_HEADER, _Type.TEXT_CHARS, _Type.TEXT_BYTES, _Type.SHAPE_PROPERTIES)


def add_content(file: OleFileIO, outline: OfficeOutline) -> None:
    user = next(_records(memoryview(file.openstream("Current User").read())))
    if user.number(4) == _ENCRYPTED:
        raise locked()
    document, objects = _latest(memoryview(file.openstream(STREAM).read()), user.number(8))
    outline.title, outline.author = _properties(file)
    for stored in objects.values():
        if stored.type == _Type.OBJECT_STORAGE:
            with outline.part("an object"):
                data: bytes | memoryview = stored.body
                if stored.instance:  # It is packed, and starts with its size.
                    data = zlib.decompressobj().decompress(data[4:], limits.INNER_BYTES)
                outline.embed(bytes(data))
    lists = {found.instance: _pages(found, objects) for found in document.below(_Type.SLIDE_LIST)}
    masters, notes = dict(lists.get(_MASTERS, ())), dict(lists.get(_NOTES, ()))
    for number, (_, slide) in enumerate(lists.get(_SLIDES, ()), 1):
        outline.page(number)
        for kind, text in sorted(slide.texts, key=lambda found: found[0] not in _TITLES):
            outline.block(text, level=int(kind in _TITLES))
        atom = next(slide.record.below(_Type.SLIDE_ATOM))
        if page := notes.get(atom.number(16)):
            outline.block("\n".join(text for _, text in page.texts))
        for comment in slide.record.below(_Type.COMMENT):
            for string in comment.below(_Type.STRING):
                if string.instance == _COMMENT_TEXT:
                    outline.block(string.text())
        if page := masters.pop(atom.number(12), None):
            for kind, text in page.texts:
                if kind == _OTHER:
                    outline.margin(text)
        for owner in (slide.record, document) if number == 1 else (slide.record,):
            for margins in owner.below(_Type.HEADERS_FOOTERS):
                for string in margins.below(_Type.STRING):
                    outline.margin(string.text())


def _properties(file: OleFileIO) -> tuple[str, str]:
    """The title and the author, in the code page that is the summary's first property."""
    summary = file.getproperties(_SUMMARY) if file.exists(_SUMMARY) else {}
    encoding = code_page(summary.get(1, 0) & 0xFFFF) or "cp1252"
    title, author = (
        value.decode(encoding, "replace") if isinstance(value, bytes) else str(value)
        for value in (summary.get(2, ""), summary.get(4, ""))
    )
    return title, author


def _records(data: memoryview) -> Iterator[_Record]:
    offset = 0
    while offset + _HEADER.size <= len(data):
        flags, type, length = _HEADER.unpack_from(data, offset)
        offset += _HEADER.size + length
        yield _Record(type, flags >> 4, flags & 0xF == 0xF, data[offset - length : offset])


def _latest(stream: memoryview, edit_offset: int) -> tuple[_Record, dict[int, _Record]]:
    """The document's record, and the latest version of every object by its persist id."""
    offsets: dict[int, int] = {}
    edits: dict[int, _Record] = {}
    while edit_offset and edit_offset not in edits:
        edit = edits[edit_offset] = next(_records(stream[edit_offset:]))
        directory = next(_records(stream[edit.number(12) :]))
        numbers = (number for (number,) in struct.iter_unpack("<I", directory.body))
        for entry in numbers:
            first, count = entry & 0xFFFFF, entry >> 20
            for id, offset in zip(range(first, first + count), numbers, strict=False):
                offsets.setdefault(id, offset)
        edit_offset = edit.number(8)
    objects = {id: next(_records(stream[at:])) for id, at in offsets.items() if at < len(stream)}
    return objects[next(iter(edits.values())).number(16)], objects


def _pages(slide_list: _Record, objects: dict[int, _Record]) -> list[tuple[int, _Page]]:
    """Each listed page with its id. Its outline's text is in the list, and the rest on the page."""
    groups: list[list[_Record]] = []
    for record in slide_list.below(_Type.SLIDE_PERSIST, *_TEXT):
        if record.type == _Type.SLIDE_PERSIST:
            groups.append([])
        groups[-1].append(record)
    pages = []
    for entry, *outline in groups:
        page = objects[entry.number(0)]
        pages.append((entry.number(12), _Page(page, list(_texts([*outline, *page.below(*_TEXT)])))))
    return pages


def _texts(records: list[_Record]) -> Iterator[tuple[int, str]]:
    kind = _OTHER
    for record in records:
        if record.type == _Type.TEXT_HEADER:
            kind = record.number(0)
        elif record.type == _Type.SHAPE_PROPERTIES:
            yield from ((_OTHER, text) for text in _word_art(record))
        elif (text := record.text()).strip() != "*":  # A star stands for a number or date.
            yield kind, text


def _word_art(properties: _Record) -> Iterator[str]:
    """Properties take six bytes each. The data of the complex ones follows them, in order."""
    offset = 6 * properties.instance
    for key, length in struct.iter_unpack("<HI", properties.body[:offset]):
        if key & 0x8000:
            if key & 0x3FFF == _WORD_ART:
                yield properties._replace(body=properties.body[offset : offset + length]).text()
            offset += length
