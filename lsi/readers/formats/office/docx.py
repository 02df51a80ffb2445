"""Word documents, with their tables, text boxes and notes."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lsi.readers.formats.outline import Outline
from lsi.readers.formats.package import Package, attribute, outermost, properties
from lsi.readers.source import Item, Source

_MARKS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Word stores these names in English, whatever language it shows them in.
_HEADING_STYLE = re.compile(r"title|heading ?\d", re.IGNORECASE)
_BODY_LEVEL = "9"


def read(source: Source) -> Iterator[Item]:
    package = Package(source.data())
    main = package.main_part()
    heading_styles = {
        attribute(style, "styleId")
        for name in package.related(main, "styles").values()
        for style in package.xml(name).iter("style")
        if _HEADING_STYLE.fullmatch(attribute(style.find("name"), "val")) or _is_outlined(style)
    }
    outline = Outline()
    notes = [
        *package.related(main, "footnotes").values(),
        *package.related(main, "endnotes").values(),
    ]
    for name in (main, *notes):
        for paragraph in outermost(package.xml(name), "p"):
            style = attribute(paragraph.find("pPr/pStyle"), "val")
            is_heading = style in heading_styles or _is_outlined(paragraph)
            (outline.heading if is_heading else outline.paragraph)(paragraph_text(paragraph))
    yield outline.document(*properties(package.optional_xml("docProps/core.xml")))


def paragraph_text(paragraph: Element) -> str:
    """The text of a Word or PowerPoint paragraph, with tracked changes accepted."""
    pieces = []
    for element in outermost(paragraph, "t", "p", "pPr", "moveFrom", *_MARKS):
        if element.tag == "t":
            pieces.append(element.text or "")
        elif element.tag == "p":  # In a text box.
            pieces.append(f"\n{paragraph_text(element)}\n")
        else:
            pieces.append(_MARKS.get(element.tag, ""))
    return "".join(pieces)


def _is_outlined(element: Element) -> bool:
    return attribute(element.find("pPr/outlineLvl"), "val") not in ("", _BODY_LEVEL)
