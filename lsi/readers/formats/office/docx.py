"""Word documents. A note, comment or text box follows the paragraph that it belongs to."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from lsi.readers.formats.office.ooxml import Notes, Part, is_superscript
from lsi.readers.formats.office.outline import BODY_LEVEL, OfficeOutline, style_level
from lsi.readers.formats.package import Package, attribute, outermost


def add_content(
    package: Package, outline: OfficeOutline, add_chunk: Callable[[bytes], None]
) -> None:
    """`add_chunk` reads a file of another format that Word shows as part of the document."""
    main = package.main_part()
    styles: dict[str, Element] = {}
    for name in package.related(main, "styles").values():
        with outline.part(name):
            styles = {attribute(s, "styleId"): s for s in package.xml(name).iterfind("style")}
    raised = {id for id, style in styles.items() if any(map(is_superscript, style.findall("rPr")))}

    notes: Notes = {}
    for kind in ("comment", "footnote", "endnote"):
        for name in package.related(main, f"{kind}s").values():
            with outline.part(name):
                part = Part(package, name, outline, notes, raised)
                for note in part.root:
                    notes[f"{kind}Reference", attribute(note, "id")] = part.lines(note)

    body = Part(package, main, outline, notes, raised)
    for block in outermost(body.root, "p", "altChunk"):
        if block.tag == "p":
            outline.block(*body.texts(block), level=_level(block, styles))
        else:
            with outline.part("an imported file"):
                add_chunk(package.read(body.target(block)))

    outline.page(0)  # What follows is under no heading.
    for lines in notes.values():
        outline.block("\n".join(lines))
    for kind in ("header", "footer"):
        for name in package.related(main, kind).values():
            with outline.part(name):
                part = Part(package, name, outline, notes, raised)
                for line in part.lines(part.root):
                    outline.margin(line)


def _level(paragraph: Element, styles: dict[str, Element]) -> int:
    """A heading's level, which it may inherit from its style or from that style's ancestors."""
    if (properties := paragraph.find("pPr")) is None:
        return 0
    element, parent = paragraph, attribute(properties.find("pStyle"), "val")
    for _ in range(len(styles) + 1):  # Styles can be based on each other in a circle.
        if level := attribute(element.find("pPr/outlineLvl"), "val"):
            return int(level) + 1 if int(level) < BODY_LEVEL else 0
        if named := style_level(attribute(element.find("name"), "val")):
            return named
        if parent not in styles:
            break
        element = styles[parent]
        parent = attribute(element.find("basedOn"), "val")
    return 0
