"""OpenDocument text, as LibreOffice writes it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lsi.readers.formats.outline import Outline
from lsi.readers.formats.package import Package, attribute, outermost, properties
from lsi.readers.source import Item, Source, Unreadable

_MARKS = {"s": " ", "tab": " ", "line-break": "\n", "p": "\n", "h": "\n"}
_UNSEEN = ("tracked-changes", "annotation", "note-citation", "binary-data", "table-of-content")


def read(source: Source) -> Iterator[Item]:
    package = Package(source.data())
    if package.optional_xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise Unreadable("locked with a password")
    outline = Outline()
    for block in outermost(package.xml("content.xml"), "h", "p", *_UNSEEN):
        is_heading = block.tag == "h" or attribute(block, "style-name") == "Title"
        (outline.heading if is_heading else outline.paragraph)(_text(block))
    yield outline.document(*properties(package.optional_xml("meta.xml")))


def _text(element: Element) -> str:
    if element.tag in _UNSEEN:
        return ""
    inner = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    mark = _MARKS.get(element.tag, "")
    return mark + inner + mark if inner else mark
