"""One mail: what its sender wrote, without quoted replies, signature or attachments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any

from lsi.document import Document
from lsi.readers.formats import html
from lsi.readers.formats.outline import Outline, one_line
from lsi.readers.registry import is_in_maildir
from lsi.readers.source import Item, Source, Unreadable, encoding_of
from lsi.readers.values import clean, content_id

_SIGNATURE = re.compile(r"^-- $", re.MULTILINE)
# Outlook does not mark what it quotes, but puts it all below a line or a block of headers.
_EARLIER_MAIL = re.compile(
    r"^(?:-{3,} ?Original Message ?-{3,}|(?:_{10,}\s*)?From: .*\s+(?:Sent|Date): )", re.MULTILINE
)
_ATTRIBUTION = r"(?:On .*\n)?.{0,200}(?:wrote|writes|schrieb.{0,100}|écrit|escribió) ?:"
_QUOTATION = re.compile(rf"^(?:{_ATTRIBUTION}\s*\n)?>.*\n?", re.MULTILINE)
_ENCODED_LINES = re.compile(
    r"(?:^[A-Za-z0-9+/]{60,}={0,2}\n)+(?:^[A-Za-z0-9+/]*=+$)?", re.MULTILINE
)
_HTML_QUOTATION = "blockquote[type=cite], .gmail_quote, .gmail_signature, .moz-cite-prefix"
_FORWARD = re.compile(r"fwd?:", re.IGNORECASE)


def read(source: Source) -> Iterator[Item]:
    document = parse(source.data(), row=1)
    # A message in a Maildir keeps its Message-ID, since its file is renamed when it is read.
    if not is_in_maildir(source.path):
        document.id, document.row = "", 0
    yield document


def parse(data: bytes, row: int) -> Document:
    # The modern policy parses every header in full, which takes most of the time. Few need it.
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    headers = {name.lower(): value for name, value in message.raw_items()}
    if not headers:
        raise Unreadable("not a mail: it has no headers")
    subject = _decoded(headers.get("subject", ""))
    text = _own_words(message, is_forward=bool(_FORWARD.match(subject)))
    if not (subject or text):
        raise Unreadable("a mail with no subject and no text")

    fields: dict[str, Any] = {}
    for name in ("from", "to", "cc"):
        people = getaddresses([headers.get(name, "")])
        if addresses := [clean(address).lower() for _, address in people if address]:
            fields[name] = addresses[0] if name == "from" else addresses
        if name == "from" and people and people[0][0]:
            fields["author"] = _decoded(people[0][0])
    with suppress(ValueError, OverflowError):
        fields["date"] = parsedate_to_datetime(headers.get("date", "")).isoformat()
    if names := [_decoded(file) for part in message.walk() if (file := part.get_filename())]:
        fields["attachments"] = names
    id = one_line(headers.get("message-id", "")).strip("<>") or content_id(subject, text, fields)
    return Document(id, text, subject, fields, row=row)


def _decoded(header: str) -> str:
    if "=?" in header or not header.isascii():
        header = str(policy.default.header_fetch_parse("subject", header))
    return one_line(header)


def _own_words(message: Message, is_forward: bool) -> str:
    """In a forwarded mail, what is quoted is the point."""
    text = "\n\n".join(_bodies(message, is_forward))
    if not is_forward:
        text = _SIGNATURE.split(_EARLIER_MAIL.split(text, 1)[0], 1)[0]
        text = _QUOTATION.sub("", text)
    return re.sub(r"\n{3,}", "\n\n", _ENCODED_LINES.sub("", text + "\n")).strip()


def _bodies(part: Any, is_forward: bool) -> list[str]:
    if part.is_multipart():
        children = (_bodies(child, is_forward) for child in part.get_payload())
        if part.get_content_subtype() == "alternative":
            return next(filter(None, children), [])
        return [body for bodies in children for body in bodies]
    kind = part.get_content_type()
    if kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        return []
    data = part.get_payload(decode=True)
    text = clean(data.decode(part.get_content_charset() or encoding_of(data), errors="replace"))
    if kind == "text/html":
        page, outline = html.parse(text), Outline()
        if not is_forward:
            html.remove(page, _HTML_QUOTATION)
        html.add_content(page, outline)
        text = outline.text
    return ["\n".join(text.splitlines())] if text.strip() else []
