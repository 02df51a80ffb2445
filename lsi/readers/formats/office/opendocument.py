"""OpenDocument texts, presentations and drawings, zipped or as one XML file."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from lsi.readers.formats.office.outline import OfficeOutline, superscript
from lsi.readers.formats.package import (
    Package,
    attribute,
    outermost,
    parse_xml,
    properties,
    resolve,
)
from lsi.readers.source import locked

_MARKS = {"s": " ", "tab": " ", "line-break": "\n"}
# Tracked deletions, pictures and their descriptions, and numbers that a program fills in.
_UNSEEN = {"tracked-changes", "binary-data", "desc", "note-citation", "number", "page-number"}
# Elements that hold paragraphs of their own, or a picture.
_ASIDES = {"annotation", "frame", "custom-shape", "g", "rect", "ellipse", "line", "caption"}
_MARGINS = {"header", "footer", "date-time", "page-number"}
_WHITE_SPACE = re.compile(r"[ \t\r\n]+")


def add_package(package: Package, outline: OfficeOutline) -> None:
    if package.is_encrypted:
        raise locked()
    document = package.xml("content.xml")
    for embedded in document.iter("object-ole"):
        with outline.part(name := resolve("", attribute(embedded, "href"))):
            outline.embed(package.read(name), name)
    with outline.part("meta.xml"):
        document.extend(package.optional_xml("meta.xml"))
    with outline.part("styles.xml"):
        styles = package.read("styles.xml") if "styles.xml" in package else b""
        # They take longer to parse than most texts, and matter only for margins and superscripts.
        if b"<text:p" in styles or b"text-position" in styles:
            document.extend(parse_xml(styles))
    add_content(document, outline, package)


def add_content(document: Element, outline: OfficeOutline, package: Package | None = None) -> None:
    for metadata in document.iterfind("meta"):
        outline.title, author = properties(metadata)
        outline.author = author or metadata.findtext("initial-creator", "")
    reader = _Reader(document, outline, package)
    masters = {attribute(m, "name"): m for m in document.iterfind("master-styles/master-page")}
    if slides := document.findall("body/*/page"):
        declared = {attribute(e, "name"): e.text or "" for e in document.iterfind("body/*/*")}
        for number, slide in enumerate(slides, 1):
            outline.page(number)
            reader.add_slide(slide)
            for page in (slide, *slide.iterfind("notes")):
                for margin in ("header", "footer", "date-time"):
                    if name := attribute(page, f"use-{margin}-name"):
                        outline.margin(declared.get(name, ""))
            master = masters.pop(attribute(slide, "master-page-name"), ())
            reader.add_margins(s for s in master if s.tag != "notes" and _role(s) in ("", "footer"))
    else:
        for body in document.iterfind("body"):
            reader.add_blocks(body)
        outline.page(0)  # What follows is under no heading.
        reader.add_margins(masters.values())


class _Reader:
    def __init__(self, document: Element, outline: OfficeOutline, package: Package | None) -> None:
        self._outline, self._package = outline, package
        self._titles, self._raised = {"Title"}, set()
        for style in document.iterfind("*/style"):
            if "Title" in style.attrib.values():  # As the name of its parent.
                self._titles.add(attribute(style, "name"))
            if re.match("super|[1-9]", attribute(style.find("text-properties"), "text-position")):
                self._raised.add(attribute(style, "name"))

    def add_blocks(self, element: Element) -> None:
        for block in outermost(element, "h", "p", "object", "form", *_UNSEEN):
            if block.tag == "h":
                level = int(attribute(block, "outline-level") or 1)
            else:
                level = int(attribute(block, "style-name") in self._titles)
            self._outline.block(*self._texts(block), level=level)

    def add_slide(self, slide: Element) -> None:
        for shape in sorted(slide, key=lambda shape: _role(shape) != "title"):
            if shape.tag == "notes":
                self.add_slide(shape)
            elif _role(shape) in _MARGINS:
                self.add_margins([shape])
            else:
                text = "\n".join(self._lines(shape))
                self._outline.block(text, level=int(_role(shape) == "title"))

    def add_margins(self, elements: Iterable[Element]) -> None:
        for element in elements:
            for line in self._lines(element):
                self._outline.margin(line)

    def _lines(self, element: Element) -> list[str]:
        """All the text in an element that holds paragraphs."""
        blocks = outermost(element, "h", "p", "object", "form", *_UNSEEN)
        return [text for block in blocks for text in self._texts(block) if text.strip()]

    def _texts(self, block: Element) -> list[str]:
        """The text in a block's line, and then that of its ruby, notes, comments and frames."""
        if block.tag == "object":
            return ["\n".join(self._object_lines(block))]
        if block.tag == "form":
            return [attribute(control, "current-value") for control in block.iter()]
        asides: list[str] = []
        return [self._inline(block, asides), *asides]

    def _inline(self, element: Element, asides: list[str]) -> str:
        tag = element.tag
        if tag in _MARKS or tag in _UNSEEN:
            return _MARKS.get(tag, "")
        if tag == "ruby-text":
            asides.append(element.text or "")
            return ""
        if tag == "note" or tag in _ASIDES or element.find("p") is not None:
            asides += self._lines(element)
            return "" if tag == "annotation" else superscript("")
        text = _collapsed(element.text) + "".join(
            self._inline(child, asides) + _collapsed(child.tail) for child in element
        )
        is_raised = tag == "span" and attribute(element, "style-name") in self._raised
        return superscript(text) if is_raised else text

    def _object_lines(self, element: Element) -> list[str]:
        """The text of a chart or table that is a document of its own."""
        name = resolve("", f"{attribute(element, 'href')}/content.xml")
        if self._package is None or name not in self._package:
            return [line for body in element.iterfind("*/body") for line in self._lines(body)]
        with self._outline.part(name):
            return _Reader(root := self._package.xml(name), self._outline, None)._lines(root)
        return []


def _role(shape: Element) -> str:
    return attribute(shape, "class")


def _collapsed(text: str | None) -> str:
    """Line ends in the XML are white space, as in HTML."""
    return _WHITE_SPACE.sub(" ", text) if text and "\n" in text else text or ""
