"""The text of a mail. Only what is surely a quotation in a reply is left out."""

import re
from collections.abc import Iterator
from email.message import Message
from html import unescape
from typing import Any

from lsi.readers.formats import html, menus
from lsi.readers.formats.outline import Outline
from lsi.readers.source import Source
from lsi.readers.values import clean

# Mailers mark a forwarded text as they mark a quoted one. Only the subject tells which it is.
_REPLY = re.compile(
    r"(?:\[[^]]*\]\s*)*(?:re|aw|sv|antw|res|odp|ynt|回复|答复)(?:\[\d+\])? ?[:：]", re.IGNORECASE
)
_FORWARD_MARKS = (
    *("forwarded message", "forwarded by", "weitergeleitete nachricht", "message transféré"),
    *("message réexpédié", "mensaje reenviado"),
)
# Outlook does not mark what it quotes, but puts it all below a line or a block of headers.
_EARLIER_MAIL = re.compile(
    r"^(?:-{3,} ?Original Message ?-{3,}$|(?:_{10,}\s*)?From: .*\s+Sent: .*\s+To: )", re.MULTILINE
)
_ANSWERS_BELOW = re.compile(r"\b(?:below|in-?line|in (?:red|blue|bold))\b", re.IGNORECASE)
_ATTRIBUTION = re.compile(
    r"^(?:On .*\n)?.{0,200}(?:wrote|writes|schrieb.{0,100}|écrit|escribió)\s?:\s*\n(?=>)",
    re.MULTILINE,
)
_QUOTED_LINE = re.compile(r"^>.*\n?", re.MULTILINE)
_HTML_QUOTATION = "blockquote[type=cite], blockquote.gmail_quote, .gmail_attr, .moz-cite-prefix"
_ENCODED_LINES = re.compile(
    r"\n(?:[A-Za-z0-9+/]{60,}={0,2}\n)+(?:[A-Za-z0-9+/]*(?:=+\n|\n(?=-----END)))?"
)
_BLANK_LINES = re.compile(r"\n\n\n+")
_MARKUP = re.compile(r"<(?:style.*?(?:</style>|\Z)|[^<>]*>)", re.DOTALL)
_FILE_LABEL = re.compile(r";\s*(?:attachment\b|(?:file)?name[*=])", re.IGNORECASE)
_WORD = re.compile(r"\w+")


def is_body(part: Message) -> bool:
    kind = part.get_content_type()
    # A multipart whose boundary never comes is shown as text.
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    labels = f"{part.get('content-type')};{part.get('content-disposition')}"
    return is_text and not _FILE_LABEL.search(labels)


def text_of(message: Message, subject: str, source: Source) -> str:
    texts = list(_texts(message, source))
    is_reply = _REPLY.match(subject) and not any(_is_forward(text) for text, _ in texts)
    own = _without_quotations(_shown(texts, quotes=False)).strip() if is_reply else ""
    text = _ENCODED_LINES.sub("\n", f"\n{own or _shown(texts)}\n")
    return _BLANK_LINES.sub("\n\n", text).strip()


def _is_forward(text: str) -> bool:
    return any(map(text.lower().__contains__, _FORWARD_MARKS))


def _texts(part: Any, source: Source) -> Iterator[tuple[str, bool]]:
    """Yield each text of the body, and whether it is HTML."""
    if not part.is_multipart():
        if is_body(part):
            text = source.decode(part.get_payload(decode=True), part.get_content_charset(""))
            kind = part.get("content-type", "").lower().replace('"', "")
            if "format=flowed" in kind:
                text = _unwrapped(text, "delsp=yes" in kind)
            yield clean(text), part.get_content_subtype() == "html"
    elif part.get_content_maintype() == "multipart":
        children = [list(_texts(child, source)) for child in part.get_payload()]
        is_choice = part.get_content_subtype() == "alternative"
        for texts in _fullest(children) if is_choice else children:
            yield from texts


def _fullest(alternatives: list[list[tuple[str, bool]]]) -> list[list[tuple[str, bool]]]:
    """Choose among the parts of a multipart/alternative, any of which may be a mere stub.

    The first is the plainest and the quickest to read. A later one, which a mail program would
    show, replaces it if it adds a word. Both are kept if the earlier has over twice as many words.
    """
    chosen: list[list[tuple[str, bool]]] = []
    seen: set[str] = set()
    for texts in alternatives:
        bare = (unescape(_MARKUP.sub(" ", text)) if is_html else text for text, is_html in texts)
        pieces = set(" ".join(bare).split())
        # Cutting at spaces is quick, and leaves few pieces to part from their punctuation.
        added = " ".join(pieces - seen)
        if _WORD.search(added) and (not seen or _words(added) - _words(" ".join(seen))):
            chosen = [*chosen, texts] if len(seen) > 2 * len(pieces) else [texts]
            seen = pieces
    return chosen


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _unwrapped(text: str, deletes_space: bool) -> str:
    """Join the lines that `format=flowed` broke (RFC 3676): those that end with a space."""
    pieces: list[str] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        line = line[depth:].removeprefix(" ")
        if depth != open_depth:
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        is_flowed = line.endswith(" ") and line != "-- "
        pieces.append(line[:-1] if is_flowed and deletes_space else line)
        open_depth = depth if is_flowed else None
    return "".join(pieces)[1:]


def _shown(texts: list[tuple[str, bool]], quotes: bool = True) -> str:
    return "\n\n".join(_rendered(text, quotes) if is_html else text for text, is_html in texts)


def _rendered(markup: str, quotes: bool) -> str:
    page, outline = html.parse(markup), Outline()
    if not quotes:
        menus.drop(page, _HTML_QUOTATION)
    html.add_content(page, outline)
    return outline.text


def _without_quotations(text: str) -> str:
    earlier = _EARLIER_MAIL.search(text)
    if earlier and not _ANSWERS_BELOW.search(text, 0, earlier.start()):
        text = text[: earlier.start()]
    # Unless a line says who wrote them, lines that start with ">" may be a shell's.
    text, attributions = _ATTRIBUTION.subn("", text) if "\n>" in text else (text, 0)
    return _QUOTED_LINE.sub("", text) if attributions else text
