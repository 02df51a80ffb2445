"""Web pages: their headings and paragraphs, as a browser lays them out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lsi.readers.formats import menus
from lsi.readers.formats.outline import Outline
from lsi.readers.source import Item, Source

_UNSEEN = """script, style, template, iframe, select, datalist, rt, rp, annotation, svg title,
    svg desc, .headerlink, .mw-editsection, [hidden]:not([hidden=until-found i], aside)"""
# A heading in one of these names the box, and the section around it goes on afterwards.
_BOX_HEADINGS = """:is(aside, [role=note], .admonition, .alert, .callout, .caution, .hint,
    .important, .note, .tip, .warning) :is(h2, h3, h4, h5, h6)"""
_BOX_NAMES = {"note", "tip", "hint", "caution", "warning", "important"}
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend"),
    *("li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tr", "ul", *_LEVELS),
}
_GAPS = {"br": "\n", "td": "\n", "th": "\n"} | dict.fromkeys(
    ("img", "button", "input", "label", "textarea", "text"), " "
)
# Inline tags that can do more than style their text.
_MARKS = {"a", "sup", *_GAPS}
# The id of one of these is worth linking to even where there is no heading.
_TARGETS = {"article", "dt", "section"}
# A heading that is longer than this was left unclosed, or is used for its looks.
HEADING_LENGTH = 300

# A page whose declaration can be read as ASCII is not in UTF-16, whatever it says.
_DECLARATION = re.compile(
    rb"""<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*["']?(?!utf-16)([\w:.-]+)""",
    re.IGNORECASE,
)
DECLARATION_BYTES = 4096
_NOTE_MARK = re.compile(r"[\d,–-]+")
# XHTML may write <h1/> or <script/>, which an HTML parser would leave open to the end.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*+)(?<=/)>")


def read(source: Source) -> Iterator[Item]:
    data = source.data()
    markup = source.decode(data, declared_charset(data))
    page = parse(markup)
    title = page.css_first("head > title")
    fields = {
        name: meta.attributes.get("content")
        for name in ("author", "description", "keywords")
        if (meta := page.css_first(f"meta[name={name} i]"))
    }
    menus.remove(page)
    outline = Outline()
    add_content(page, outline)
    if not outline.text:  # The menus are all that there is to see.
        add_content(parse(markup), outline)
    yield outline.document(title.text() if title else "", fields)


def parse(markup: str) -> LexborHTMLParser:
    """Parse a page, and drop what a browser does not show."""
    page = LexborHTMLParser(_SELF_CLOSED.sub(r"<\1\2></\1>", markup))
    menus.drop(page, _UNSEEN)
    for link in page.css(":is(h1, h2, h3, h4, h5, h6, dt) a[href^='#']"):
        if link.text(strip=True) in ("#", "¶", "§"):
            link.inner_html = ""
    return page


def declared_charset(data: bytes) -> str:
    match = _DECLARATION.search(data, 0, DECLARATION_BYTES)
    return match[1].decode() if match else ""


def add_content(page: LexborHTMLParser, outline: Outline) -> None:
    """Add all of a page's headings and paragraphs to an outline."""
    layout = _Layout(outline, {node.mem_id for node in page.css(_BOX_HEADINGS)})
    # Pages can nest beyond Python's recursion limit. A (tag, id) on the stack marks a block's end.
    stack: list[LexborNode | tuple[str, str | None]] = [("body", None), *filter(None, [page.body])]
    while stack:
        node = stack.pop()
        if isinstance(node, tuple):
            layout.end(*node)
        elif (tag := node.tag or "") == "-text":
            layout.write(node.text_content or "")
        else:
            if tag in _BLOCKS:
                layout.start(tag, node)
                stack.append((tag, node.id))
            elif tag in _MARKS or layout.level:
                layout.inline(tag, node)
            child = node.last_child
            while child is not None:
                stack.append(child)
                child = child.prev


@dataclass
class _Layout:
    """Gathers inline text until a block ends, and then hands it to the outline."""

    outline: Outline
    box_headings: set[int]
    pieces: list[str] = field(default_factory=list)
    level: int = 0
    preformatted: int = 0
    # The best id met since the last text, and whether it counts without a heading.
    anchor: str = ""
    is_target: bool = False

    def start(self, tag: str, node: LexborNode) -> None:
        self._flush()
        if id := node.id:
            self.anchor, self.is_target = id, tag in _TARGETS
        if tag in _LEVELS and node.mem_id not in self.box_headings:
            self.level = _LEVELS[tag]
        self.preformatted += tag == "pre"

    def end(self, tag: str, id: str | None) -> None:
        self._flush()
        if id == self.anchor:  # It held no text.
            self.anchor, self.is_target = "", False
        self.preformatted -= tag == "pre"
        if tag in _LEVELS:
            self.level = 0

    def write(self, text: str) -> None:
        if self.preformatted:
            self.pieces.append(text)
        elif self.pieces or not text.isspace():
            self.pieces.append(text.replace("\n", " "))

    def inline(self, tag: str, node: LexborNode) -> None:
        if tag == "a" and not self.pieces and (name := node.attrs.get("name")):
            self.anchor, self.is_target = name, True
        elif not self.anchor and (self.level or (tag == "a" and not self.pieces)):
            self.anchor = node.id or node.attrs.get("name") or ""
        if not self.pieces:
            return
        if tag in _GAPS:
            self.pieces.append(_GAPS[tag])
        elif tag in ("a", "sup") and self._stands_apart(node):
            self.pieces.append(" ")

    def _stands_apart(self, node: LexborNode) -> bool:
        """Whether this is a footnote's mark after a word, or a link right after another."""
        if self.preformatted or not self.pieces[-1][-3:].isalpha():
            return False
        if node.prev is not None and node.prev.tag == node.tag == "a":
            return True
        return len(self.pieces[-1]) > 2 and bool(_NOTE_MARK.fullmatch(node.text()))

    def _flush(self) -> None:
        if not self.pieces:
            return
        text = "".join(self.pieces)
        self.pieces.clear()
        if not self.preformatted:
            text = "\n".join(filter(None, map(" ".join, map(str.split, text.split("\n")))))
        if not text:
            return
        is_box = self.level > 2 and text.lower().rstrip(":!") in _BOX_NAMES
        if self.level and not is_box and len(text) <= HEADING_LENGTH:
            self.outline.heading(text, self.level, self.anchor)
        else:
            if self.is_target:
                self.outline.anchor(self.anchor)
            self.outline.paragraph(text)
        self.level, self.anchor, self.is_target = 0, "", False
