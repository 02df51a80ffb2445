"""PowerPoint presentations. A slide is a page, and includes its speaker's notes."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lsi.readers.formats.office.docx import paragraph_text
from lsi.readers.formats.outline import Outline
from lsi.readers.formats.package import Package, attribute, outermost, properties
from lsi.readers.source import Item, Source

_TITLES = ("title", "ctrTitle")
_ON_EVERY_SLIDE = ("sldNum", "dt", "ftr", "hdr")


def read(source: Source) -> Iterator[Item]:
    package = Package(source.data())
    main = package.main_part()
    slides = package.related(main, "slide")
    outline = Outline()
    for number, entry in enumerate(package.xml(main).iterfind("sldIdLst/sldId"), 1):
        slide = slides[attribute(entry, "id")]
        outline.page(number)
        for name in (slide, *package.related(slide, "notesSlide").values()):
            shapes = outermost(package.xml(name), "sp", "graphicFrame")
            for shape in sorted(shapes, key=lambda shape: _role(shape) not in _TITLES):
                paragraphs = map(paragraph_text, outermost(shape, "p"))
                if _role(shape) in _TITLES:
                    outline.heading(" ".join(paragraphs))
                elif _role(shape) not in _ON_EVERY_SLIDE:
                    outline.paragraph("\n".join(filter(None, paragraphs)))
    yield outline.document(*properties(package.optional_xml("docProps/core.xml")))


def _role(shape: Element) -> str:
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "")
