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
from lsi.readers.formats.office.draft import Draft
from lsi.readers.formats.package import Package, outermost, parse_xml, properties
from lsi.readers.registry import suffix_of
from lsi.readers.source import Item, Member, Source, Unreadable, too_deep

_ZIP = b"PK"
_RTF = re.compile(rb"\W{0,16}\{\\rt")
_FLAT_OPENDOCUMENT = re.compile(rb"<\?xml.{0,500}<office:document\s", re.DOTALL)
_WORD_XML = re.compile(rb"\W{0,3}<\?xml.{0,500}<(?:w:wordDocument|pkg:package)\s", re.DOTALL)
_WEB_ARCHIVE = re.compile(rb"^MIME-Version:", re.IGNORECASE | re.MULTILINE)


def read(source: Source) -> Iterator[Item | Member]:
    draft = Draft()
    add_content(source.data(), draft, may_be_text=suffix_of(source.path) in ("doc", "rtf"))
    members = list(_embedded(draft))
    if draft.unread and not (draft.text or members):
        raise Unreadable("; ".join(map(": ".join, draft.unread.items())))
    if draft.text or not members:
        yield draft.document(draft.title, {"author": draft.author})
    yield from members
    yield from starmap(source.bad_part, draft.unread.items())


def add_content(data: bytes, draft: Draft, may_be_text: bool = True, depth: int = 0) -> None:
    if depth > limits.NESTING:
        raise too_deep()
    if data.startswith(_ZIP):
        _add_package(Package(data), draft, depth)
    elif data.startswith(MAGIC):
        _add_compound_file(data, draft)
    elif _RTF.match(data):
        rtf.add_content(data, draft)
    elif _FLAT_OPENDOCUMENT.match(data):
        opendocument.add_content(parse_xml(data), draft)
    elif not may_be_text:
        raise Unreadable("damaged, or not what its name says")
    elif _WORD_XML.match(data):
        for paragraph in outermost(parse_xml(data), "p"):
            runs = (e for run in paragraph.iter("r") for e in run if e.tag in ("t", "tab", "br"))
            draft.block("".join(e.text or " " for e in runs))
    elif _WEB_ARCHIVE.search(data[:1024]):
        for part in email.message_from_bytes(data, policy=default).walk():
            if part.get_content_type() in ("text/html", "text/plain"):
                _add_text(part.get_content(), draft)
    else:
        _add_text(to_text(data), draft)


def _embedded(draft: Draft) -> Iterator[Member]:
    for name, data in draft.embedded.items():
        with draft.part(name):
            yield from starmap(Member.of, embedded.files_in(name, data))


def _add_package(package: Package, draft: Draft, depth: int) -> None:
    if "content.xml" in package:
        opendocument.add_package(package, draft)
        return
    if package.related(package.main_part(), "slide"):
        pptx.add_content(package, draft)
    else:
        docx.add_content(package, draft, partial(add_content, draft=draft, depth=depth + 1))
    with draft.part("the properties"):
        draft.title, fields = properties(package.optional_xml("docProps/core.xml"))
        draft.author = fields["author"]


def _add_compound_file(data: bytes, draft: Draft) -> None:
    with OleFileIO(io.BytesIO(data)) as file:
        if file.exists("WordDocument"):
            doc.add_content(data, draft)
            _add_object_pool(file, draft)
        elif file.exists(ppt.STREAM):
            ppt.add_content(file, draft)
        elif file.exists("EncryptedPackage"):
            raise Unreadable("locked with a password")
        else:
            raise Unreadable("neither a Word document nor a PowerPoint presentation")


def _add_object_pool(file: OleFileIO, draft: Draft) -> None:
    """Word keeps each object in a folder of its own file, where it is no file in itself."""
    folders = [
        path for path in file.listdir(streams=False, storages=True) if path[:-1] == ["ObjectPool"]
    ]
    for number, path in enumerate(folders, 1):
        folder = "/".join([*path, ""])
        for name, data in embedded.wrapped(file, folder, f"object{number}"):
            draft.embed(data, name)
        if any(file.exists(folder + stream) for stream in embedded.KINDS):
            draft.unread[f"object {number}"] = "an embedded document: save the file as DOCX"


def _add_text(text: str, draft: Draft) -> None:
    from lsi.readers.formats import html

    if text.lstrip().startswith("<"):
        html.add_content(html.parse(text), draft)
    else:
        draft.paragraph("\n".join(text.splitlines()))
