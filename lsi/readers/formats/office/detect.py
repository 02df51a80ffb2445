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

from olefile import OleFileIO

from lsi.readers import limits
from lsi.readers.decode import to_text
from lsi.readers.formats.office import doc, docx, embedded, opendocument, ppt, pptx, rtf
from lsi.readers.formats.office.draft import Draft
from lsi.readers.formats.package import Package, parse_xml, properties
from lsi.readers.registry import suffix_of
from lsi.readers.source import Item, Member, Source, Unreadable, too_deep

_ZIP = b"PK"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_RTF = re.compile(rb"\W{0,16}\{\\rt")
_FLAT_OPENDOCUMENT = re.compile(rb"<\?xml.{0,500}<office:document\s", re.DOTALL)
_WEB_ARCHIVE = re.compile(rb"^MIME-Version:", re.IGNORECASE | re.MULTILINE)


def read(source: Source) -> Iterator[Item | Member]:
    draft = Draft()
    add_content(source.data(), draft, may_be_text=suffix_of(source.path) in ("doc", "rtf"))
    if draft.damaged and not draft.text:
        raise Unreadable(f"damaged: {draft.damaged[0]} cannot be read")
    members = list(_embedded(draft))
    if draft.text or not members:
        yield draft.document(draft.title, {"author": draft.author})
    yield from members
    if draft.damaged:
        yield source.bad_part(", ".join(dict.fromkeys(draft.damaged)), "missing or damaged")


def add_content(data: bytes, draft: Draft, may_be_text: bool = True, depth: int = 0) -> None:
    if depth > limits.NESTING:
        raise too_deep()
    if data.startswith(_ZIP):
        _add_package(Package(data), draft, depth)
    elif data.startswith(_COMPOUND_FILE):
        _add_compound_file(data, draft)
    elif _RTF.match(data):
        rtf.add_content(data, draft)
    elif _FLAT_OPENDOCUMENT.match(data):
        opendocument.add_content(parse_xml(data), draft)
    elif not may_be_text:
        raise Unreadable("damaged, or not what its name says")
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
        elif file.exists(ppt.STREAM):
            ppt.add_content(file, draft)
        elif file.exists("EncryptedPackage"):
            raise Unreadable("locked with a password")
        else:
            raise Unreadable("neither a Word document nor a PowerPoint presentation")


def _add_text(text: str, draft: Draft) -> None:
    from lsi.readers.formats import html

    if text.lstrip().startswith("<"):
        html.add_content(html.parse(text), draft)
    else:
        draft.paragraph("\n".join(text.splitlines()))
