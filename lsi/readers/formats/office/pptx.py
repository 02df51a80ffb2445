"""PowerPoint presentations. A slide is a page, and includes its speaker's notes and comments."""

import re
from xml.etree.ElementTree import Element

from lsi.readers.formats.office.draft import Draft
from lsi.readers.formats.office.ooxml import Part
from lsi.readers.formats.package import Package, attribute, outermost

_SHAPES = ("sp", "graphicFrame")
_TITLES = ("title", "ctrTitle")
_MARGINS = ("dt", "ftr", "hdr", "sldNum")
_SHAPE_OR_PLACEHOLDER = re.compile(rb"<(?:p:)?(sp|graphicFrame|ph)\b")


def add_content(package: Package, draft: Draft) -> None:
    main = package.main_part()
    slides = package.related(main, "slide")
    templates: set[str] = set()
    for number, entry in enumerate(package.xml(main).iterfind("sldIdLst/sldId"), 1):
        draft.page(number)
        with draft.part(f"slide {number}"):
            slide = slides[attribute(entry, "id")]
            for name in (slide, *package.related(slide, "notesSlide").values()):
                _add_shapes(Part(package, name, draft), draft)
            for name in package.related(slide, "comments").values():
                part = Part(package, name, draft)
                # Comments are plain text, or since 2018 paragraphs.
                plain = [comment.text or "" for comment in part.root.iter("text")]
                draft.block("\n".join(plain + part.lines(part.root)))
            for layout in package.related(slide, "slideLayout").values():
                for name in (layout, *package.related(layout, "slideMaster").values()):
                    if name not in templates:
                        templates.add(name)
                        _add_template(package, name, draft)


def _add_shapes(slide: Part, draft: Draft) -> None:
    shapes = [(_role(shape), shape) for shape in outermost(slide.root, *_SHAPES)]
    for role, shape in sorted(shapes, key=lambda found: found[0] not in _TITLES):
        text = "\n".join(slide.lines(shape))
        if role in _MARGINS:
            draft.margin(text)
        else:
            draft.block(text, level=int(role in _TITLES))


def _add_template(package: Package, name: str, draft: Draft) -> None:
    """Add what a layout or master shows on its slides, which its placeholders are not."""
    tags = _SHAPE_OR_PLACEHOLDER.findall(package.read(name))
    if 2 * tags.count(b"ph") == len(tags):
        return  # Most have nothing else, and take longer to parse than their slides.
    template = Part(package, name, draft)
    for shape in outermost(template.root, *_SHAPES):
        if not _role(shape):
            draft.margin("\n".join(template.lines(shape)))


def _role(shape: Element) -> str:
    placeholder = next(shape.iter("ph"), None)
    return "" if placeholder is None else placeholder.get("type", "obj")
