"""PowerPoint presentations. A slide is a page, and includes its speaker's notes and comments."""

import re
from xml.etree.ElementTree import Element

from lsi.readers.formats.office.ooxml import Part
from lsi.readers.formats.office.outline import OfficeOutline
from lsi.readers.formats.package import Package, attribute, outermost

_SHAPES = ("sp", "graphicFrame")
_TITLES = ("title", "ctrTitle")
_MARGINS = ("dt", "ftr", "hdr", "sldNum")
_SHAPE_OR_PLACEHOLDER = re.compile(rb"<(?:p:)?(sp|graphicFrame|ph)\b")


def add_content(package: Package, outline: OfficeOutline) -> None:
    main = package.main_part()
    slides = package.related(main, "slide")
    templates: set[str] = set()
    for number, entry in enumerate(package.xml(main).iterfind("sldIdLst/sldId"), 1):
        outline.page(number)
        with outline.part(f"slide {number}"):
            slide = slides[attribute(entry, "id")]
            for name in (slide, *package.related(slide, "notesSlide").values()):
                _add_shapes(Part(package, name, outline), outline)
            for name in package.related(slide, "comments").values():
                part = Part(package, name, outline)
                # Comments are plain text, or since 2018 paragraphs.
                plain = [comment.text or "" for comment in part.root.iter("text")]
                outline.block("\n".join(plain + part.lines(part.root)))
            for layout in package.related(slide, "slideLayout").values():
                for name in (layout, *package.related(layout, "slideMaster").values()):
                    if name not in templates:
                        templates.add(name)
                        _add_template(package, name, outline)


def _add_shapes(slide: Part, outline: OfficeOutline) -> None:
    shapes = [(_role(shape), shape) for shape in outermost(slide.root, *_SHAPES)]
    for role, shape in sorted(shapes, key=lambda found: found[0] not in _TITLES):
        text = "\n".join(slide.lines(shape))
        if role in _MARGINS:
            outline.margin(text)
        else:
            outline.block(text, level=int(role in _TITLES))


def _add_template(package: Package, name: str, outline: OfficeOutline) -> None:
    """Add what a layout or master shows on its slides, but not its placeholders."""
    tags = _SHAPE_OR_PLACEHOLDER.findall(package.read(name))
    if 2 * tags.count(b"ph") == len(tags):
        return  # Only placeholders, as in most. Parsing them takes longer than the slides.
    template = Part(package, name, outline)
    for shape in outermost(template.root, *_SHAPES):
        if not _role(shape):
            outline.margin("\n".join(template.lines(shape)))


def _role(shape: Element) -> str:
    placeholder = next(shape.iter("ph"), None)
    return "" if placeholder is None else placeholder.get("type", "obj")
