"""Web pages: their content, without menus or scripts."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from lsi.readers.formats.outline import Outline, one_line
from lsi.readers.source import Item, Source, encoding_of

_MAIN = "main, [role=main]"
_UNSEEN = """script, style, template, svg, iframe, select, rt, .headerlink,
    [hidden]:not([hidden=until-found i]), button:not(:is(h2, h3, h4, dt) *)"""
_FURNITURE = """nav, body > header:has(a):not(:has(h1 ~ p)), body > footer, [role=navigation],
    body > header:has(h1 a:not([href^='#']), nav), [role=banner], [role=search],
    [role=contentinfo], .navbar, .breadcrumb, .breadcrumbs, .cookie-banner"""
# Without a <main> to say where the content is, these are furniture too.
_LIKELY_FURNITURE = """footer, aside:not(article *), noscript, #header, #footer, #sidebar, #menu,
    #nav, #navigation, .footer, .sidebar, .menu, .nav, .navigation"""
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "li"),
    *("main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"),
}
_GAPS = {"br", "td", "th", "img"}
# This many links in a row, with no words between them, are a menu.
MENU_LINKS = 3

_LETTER = re.compile(r"\w")
# XHTML may write <title/> or <script/>, which an HTML parser would leave open to the end.
_SELF_CLOSED = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]*/>")


class _Block(NamedTuple):
    text: str
    is_heading: bool
    # The number of links, if there are no words outside them.
    bare_links: int


def read(source: Source) -> Iterator[Item]:
    page = parse(source.data())
    title = page.css_first("head > title")
    fields = {
        name: meta.attributes.get("content")
        for name in ("author", "description", "keywords")
        if (meta := page.css_first(f"meta[name={name} i]"))
    }
    outline = Outline()
    add_content(page, outline)
    yield outline.document(title.text() if title else "", fields)


def parse(markup: bytes | str) -> LexborHTMLParser:
    text = markup if isinstance(markup, str) else markup.decode(encoding_of(markup))
    return LexborHTMLParser(_SELF_CLOSED.sub("", text))


def add_content(page: LexborHTMLParser, outline: Outline) -> None:
    """Add a page's headings and paragraphs to an outline."""
    remove(page, _UNSEEN)
    main = next((node for node in page.css(_MAIN) if node.text(strip=True)), None)
    remove(page, _FURNITURE if main else f"{_FURNITURE}, {_LIKELY_FURNITURE}")
    blocks = list(_blocks(main or page.body))
    if not main and not all(block.bare_links or block.is_heading for block in blocks):
        blocks = list(_without_menus(blocks))
    for block in blocks:
        (outline.heading if block.is_heading else outline.paragraph)(block.text)


def remove(page: LexborHTMLParser, selector: str) -> None:
    """Drop what matches, unless it wraps the content, as `<body class="sidebar">` does."""
    for node in reversed(page.css(selector)):
        wraps = node.tag == "div" and node.css_first(f"{_MAIN}, article")
        if not wraps and node.tag not in ("html", "body", "main"):
            node.decompose(recursive=False)


def _without_menus(blocks: list[_Block]) -> Iterator[_Block]:
    for _, group in groupby(blocks, key=lambda block: block.bare_links > 0):
        run = list(group)
        if sum(block.bare_links for block in run) < MENU_LINKS:
            yield from run


def _blocks(root: LexborNode | None) -> Iterator[_Block]:
    """Cut the text below a node wherever a browser would start a new line."""
    pieces: list[str] = []
    links = 0
    has_words = False
    # A node to visit and whether it lies in a link. None ends a block.
    stack: list[tuple[LexborNode | None, bool]] = [(None, False), (root, False)]
    while stack:
        node, in_link = stack.pop()
        tag = "" if node is None else node.tag
        if node is None or tag in _BLOCKS:
            if pieces and (text := one_line("".join(pieces))):
                yield _Block(text, False, 0 if has_words else links)
            pieces, links, has_words = [], 0, False
        if node is None:
            continue
        if tag == "-text":
            pieces.append(text := node.text_content or "")
            has_words = has_words or (not in_link and bool(_LETTER.search(text)))
        elif tag in _HEADINGS or tag == "pre":
            for line_break in node.css("br"):
                line_break.replace_with("\n")
            for anchor in node.css("a[href^='#']"):
                if anchor.text(strip=True) in ("#", "¶", "§"):
                    anchor.decompose(recursive=False)
            yield _Block(node.text(), tag != "pre", 0)
        else:
            if tag in _BLOCKS:
                stack.append((None, False))
            elif tag in _GAPS:
                pieces.append(" ")
            elif tag == "a" and "href" in node.attrs:
                links, in_link = links + 1, True
            stack += [(child, in_link) for child in node.iter(include_text=True)][::-1]
