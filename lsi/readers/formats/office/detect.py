"""Read an Office file by what it holds.

Names mislead here: Word opens RTF, web pages and plain text that are called `.doc`, and many
programs rely on that to export to it.
"""

import email
import io
import re
from collections.abc import Iterator
from email.policy import default
from functools import partial
from itertools import starmap

from olefile import MAGIC, OleFileIO

from lsi.readers import limits
from lsi.readers.decode import to_text
from lsi.readers.formats.office import doc, docx, embedded, opendocument, ppt, pptx, rtf
from lsi.readers.formats.office.outline import OfficeOutline
from lsi.readers.formats.package import Package, outermost, parse_xml, properties
from lsi.readers.registry import suffix_of
from lsi.readers.source import Item, Member, Source, Unreadable, locked, too_deep

_ZIP = b"PK"
_RTF = re.compile(rb"\W{0,16}\{\\rt")
_FLAT_OPENDOCUMENT = re.compile(rb"<\?xml.{0,500}<office:document\s", re.DOTALL)
_WORD_XML = re.compile(rb"\W{0,3}<\?xml.{0,500}<(?:w:wordDocument|pkg:package)\s", re.DOTALL)
_WEB_ARCHIVE = re.compile(rb"^MIME-Version:", re.IGNORECASE | re.MULTILINE)


def read(source: Source) -> Iterator[Item | Member]:
    outline = OfficeOutline()
    add_content(source.data(), outline, may_be_text=suffix_of(source.path) in ("doc", "rtf"))
    members = list(_embedded(outline))
    if outline.unread and not (outline.text or members):
        raise Unreadable("; ".join(map(": ".join, outline.unread.items())))
    if outline.text or not members:
        yield outline.document(outline.title, {"author": outline.author})
    yield from members
    yield from starmap(source.bad_part, outline.unread.items())


def add_content(
    data: bytes, outline: OfficeOutline, may_be_text: bool = True, depth: int = 0
) -> None:
    if depth > limits.NESTING:
        raise too_deep()
    if data.startswith(_ZIP):
        _add_package(Package(data), outline, depth)
    elif data.startswith(MAGIC):
        _add_compound_file(data, outline)
    elif _RTF.match(data):
        rtf.add_content(data, outline)
    elif _FLAT_OPENDOCUMENT.match(data):
        opendocument.add_content(parse_xml(data), outline)
    elif not may_be_text:
        raise Unreadable("damaged, or not what its name says")
    elif _WORD_XML.match(data):
        for paragraph in outermost(parse_xml(data), "p"):
            runs = (e for run in paragraph.iter("r") for e in run if e.tag in ("t", "tab", "br"))
            outline.block("".join(e.text or " " for e in runs))
    elif _WEB_ARCHIVE.search(data[:1024]):
        for part in email.message_from_bytes(data, policy=default).walk():
            if part.get_content_type() in ("text/html", "text/plain"):
                _add_text(part.get_content(), outline)
    else:
        _add_text(to_text(data), outline)


def _embedded(outline: OfficeOutline) -> Iterator[Member]:
    for name, data in outline.embedded.items():
        with outline.part(name):
            yield from starmap(Member.of, embedded.files_in(name, data))


def _add_package(package: Package, outline: OfficeOutline, depth: int) -> None:
    if "content.xml" in package:
        opendocument.add_package(package, outline)
        return
    if package.related(package.main_part(), "slide"):
        pptx.add_content(package, outline)
    else:
        docx.add_content(package, outline, partial(add_content, outline=outline, depth=depth + 1))
    with outline.part("the properties"):
        outline.title, outline.author = properties(package.optional_xml("docProps/core.xml"))


def _add_compound_file(data: bytes, outline: OfficeOutline) -> None:
    with OleFileIO(io.BytesIO(data)) as file:
        if file.exists("WordDocument"):
            doc.add_content(data, outline)
            _add_object_pool(file, outline)
        elif file.exists(ppt.STREAM):
            ppt.add_content(file, outline)
        elif file.exists("EncryptedPackage"):
            raise locked()
        else:
            raise Unreadable("neither a Word document nor a PowerPoint presentation")


def _add_object_pool(file: OleFileIO, outline: OfficeOutline) -> None:
    """A DOC file keeps each embedded object as a storage in ObjectPool, not as a whole file."""
    storages = file.listdir(streams=False, storages=True)
    folders = [path for path in storages if path[:-1] == ["ObjectPool"]]
    for number, path in enumerate(folders, 1):
        folder = "/".join([*path, ""])
        for name, data in embedded.wrapped(file, folder, f"object{number}"):
            outline.embed(data, name)
        if any(file.exists(folder + stream) for stream in embedded.KINDS):
            outline.unread[f"object {number}"] = "an embedded document: save the file as DOCX"


def _add_text(text: str, outline: OfficeOutline) -> None:
    from lsi.readers.formats import html

    if text.lstrip().startswith("<"):
        html.add_content(html.parse(text), outline)
    else:
        outline.paragraph("\n".join(text.splitlines()))
