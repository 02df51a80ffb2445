"""Word 97-2003 documents, from the tree of elements that office-oxide makes of them."""

from collections.abc import Iterator
from typing import Any

import office_oxide

from lsi.readers.formats.office.outline import OfficeOutline, superscript
from lsi.readers.source import locked

_NOTES = ("footnote", "endnote")


def add_content(data: bytes, outline: OfficeOutline) -> None:
    try:
        tree = office_oxide.Document.from_bytes(data, "doc").to_ir()
    except office_oxide.OfficeOxideError as error:
        if "encrypted" in str(error).lower():
            raise locked() from None
        raise
    outline.title, outline.author = (tree["metadata"].get(key) or "" for key in ("title", "author"))
    for section in tree["sections"]:
        for element in section.get("elements", ()):
            if element["type"] in _NOTES:
                outline.page(0)  # Notes and comments come last, and are under no heading.
            for text, level in _blocks(element):
                outline.block(text, level=level)
    outline.page(0)
    for section in tree["sections"]:
        margins = [value for key, value in section.items() if key.endswith(("header", "footer"))]
        for text, _ in _blocks(margins):
            outline.margin(text)


def _blocks(node: Any) -> Iterator[tuple[str, int]]:
    """The paragraphs and headings below a node, with their levels."""
    if isinstance(node, dict) and node.get("type") in ("paragraph", "heading"):
        yield "".join(map(_inline, node.get("content", ()))), node.get("level") or 0
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _blocks(child)


def _inline(node: dict[str, Any]) -> str:
    if node["type"] != "text":
        return "\n" if node["type"] == "line_break" else superscript("")
    text: str = node["text"]
    return superscript(text) if str(node.get("vertical_align")).lower() == "superscript" else text
