"""Tell a site's navigation from a page's content. Whatever is in doubt is content."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

# These say that they are navigation.
_NAVIGATION = """nav, [role=navigation], [role=search], .navheader, .navfooter, .navbar,
    .breadcrumb, .breadcrumbs, .cookie-banner, .skip-link"""
# These are navigation if they are mostly links with short labels: a café's #menu is not.
_FOOTERS = ":is(footer, [role=contentinfo], #footer, .footer):not(:is(article, blockquote) *)"
_POSSIBLE_MENUS = f"""{_FOOTERS}, :is(header, aside):not(:is(main, article, section) *),
    [role=banner], #header, #sidebar, #menu, #nav, #navigation, .sidebar, .menu, .nav,
    .navigation"""
_TABLES_OF_CONTENTS = "#toc, .toc, [class$=_toc], [class$=-toc]"
# With more words than this outside its links, an element is content whatever it is called.
PROSE_WORDS = 50
# A menu without a name has at least this many links.
MENU_LINKS = 3
# Links with more words than this, on average, are titles of things to read.
LABEL_WORDS = 2.5

_WORD = re.compile(r"\w+")
_SMALL_PRINT = re.compile(r"©|\b(?:copyright|rights reserved|legal|powered by)\b", re.IGNORECASE)
_STEP = re.compile(r"\W*(?:prev|previous|next|up|home|top|back|contents|index)\W*", re.IGNORECASE)


def remove(page: LexborHTMLParser) -> None:
    """Drop a page's menus, small print and controls."""
    if page.body is None:
        return
    drop(page, _NAVIGATION, _is_brief)
    drop(page, _FOOTERS, lambda node: _is_brief(node) and _SMALL_PRINT.search(node.text()))
    drop(page, _TABLES_OF_CONTENTS, _is_mostly_links)
    drop(page, _POSSIBLE_MENUS, lambda n: _is_mostly_links(n) and _are_labels(n.css("a[href]")))
    drop(page, "noscript", lambda node: _is_brief(node) and "javascript" in node.text().lower())
    drop(page, "button:not(:is(h2, h3, h4, dt) *)", lambda node: _words(node) <= LABEL_WORDS)
    _remove_unnamed_menus(page, page.body)


def drop(
    page: LexborHTMLParser, selector: str, test: Callable[[LexborNode], object] = lambda _: True
) -> None:
    """Drop what matches and passes a test, but never the whole page, which a script may show."""
    for node in reversed(page.css(selector)):
        if node.tag not in ("html", "body", "main") and test(node):
            node.decompose(recursive=False)


def _remove_unnamed_menus(page: LexborHTMLParser, body: LexborNode) -> None:
    """Drop the short links that open a page, and bars such as "Prev | Up | Next"."""
    opening: dict[int, LexborNode] = {}
    for node in body.traverse(include_text=True):
        if node.tag == "-text" and _WORD.search(node.text_content or ""):
            if (link := _link_around(node)) is None:
                break
            opening[link.mem_id] = link
    else:
        return
    links = list(opening.values())
    if len(links) >= MENU_LINKS and _are_labels(links):
        for link in links:
            _remove_with_separators(link)
    steps = [link for link in page.css("a[href]") if _STEP.fullmatch(link.text())]
    for link in [link for link in steps if link.parent and _is_bar_of_steps(link.parent)]:
        _remove_with_separators(link)


def _link_around(node: LexborNode) -> LexborNode | None:
    """The link that holds a text, unless that link is a heading."""
    link = None
    for _ in range(4):
        if (parent := node.parent) is None or parent.tag in ("h1", "h2", "h3"):
            return None
        node = parent
        if node.tag == "body":
            break
        if node.tag == "a" and "href" in node.attrs:
            link = node
    return link


def _is_bar_of_steps(node: LexborNode) -> bool:
    words = _WORD.findall(node.text(separator=" ")[:100])
    return len(words) > 1 and all(map(_STEP.fullmatch, words))


def _remove_with_separators(link: LexborNode) -> None:
    after = link.next
    if after is not None and after.tag == "-text" and not _WORD.search(after.text_content or ""):
        after.decompose(recursive=False)
    link.decompose(recursive=False)


def _is_brief(node: LexborNode) -> bool:
    return not node.css_first("main, article") and _words(node) - _linked(node) <= PROSE_WORDS


def _is_mostly_links(node: LexborNode) -> bool:
    has_title = node.css_first("h1:not(:has(a:not([href^='#'])))")
    return not has_title and _is_brief(node) and 2 * _linked(node) >= _words(node) > 0


def _are_labels(links: list[LexborNode]) -> bool:
    return sum(map(_words, links)) <= LABEL_WORDS * len(links)


def _linked(node: LexborNode) -> int:
    return sum(map(_words, node.css("a[href]")))


def _words(node: LexborNode) -> int:
    return len(_WORD.findall(node.text(separator=" ")))
