"""One mail in MIME format: its headers, its text, and its attachments as members."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import parsedate_to_datetime
from typing import Any

from lsi.document import Document
from lsi.readers.decode import NotText, to_text
from lsi.readers.formats.mail import bodies
from lsi.readers.formats.outline import one_line
from lsi.readers.registry import is_in_maildir, suffix_of
from lsi.readers.source import PART_MARK, Empty, Item, Member, Source, Unreadable
from lsi.readers.values import content_id

_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+", re.IGNORECASE)
# Quoted names and comments are matched so that nothing in them is taken for an address.
_ADDRESS = re.compile(
    r'"(?:[^"\\]|\\.)*+"|\([^()]*\)|<([^<>\s]*)>'
    r'|(?<![^\s,;:")])([^\s<>,;:"()@]++@[^\s<>,;"()]+)'
)
_COMMENT = re.compile(r"\s*\(([^()]*)\)")
_ADDRESS_HEADERS = "from", "to", "cc", "bcc"
# Apple Mail writes the length of the message above it, and its own notes below.
_APPLE_LENGTH = re.compile(rb"(\d+) *\n")
_SIGNATURES = "pgp-signature", "pkcs7-signature"
_ENCRYPTED = "pgp-encrypted", "pkcs7-mime"


class _RawHeaders(Compat32):
    """Leaves headers as they came. Parsing each in full would take most of the time."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value


POLICY = _RawHeaders(max_line_length=None)


def read(source: Source) -> Iterator[Item | Member]:
    data = source.data()
    if length := _APPLE_LENGTH.match(data):
        data = data[length.end() :][: int(length[1])]
    # A message in a Maildir goes by its Message-ID, since its file is renamed when it is read.
    return contents(parse(data), source, row=int(is_in_maildir(source.path)))


def parse(data: bytes) -> Message:
    message = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=POLICY)
    if not message.keys():
        raise Unreadable("not a mail: it has no headers")
    return message


def contents(message: Message, source: Source, row: int = 0) -> Iterator[Item | Member]:
    """Yield a mail and then its attachments. With no `row`, the mail is the whole file."""
    charset = next(filter(None, (part.get_content_charset() for part in message.walk())), "")
    subject = _decoded(message.get("subject", ""), charset)
    attached = list(_attachments(message))
    names = [_file_name(part, charset) for part in attached]
    text = "\n\n".join(filter(None, (bodies.text_of(message, subject, source), "\n".join(names))))
    if not (subject or text):
        raise Empty("a mail with no subject and no text")
    envelope = _envelope(message, charset)
    fields = envelope | {"attachments": names} if names else envelope
    id = one_line(message.get("message-id", "")).strip("<>") or content_id(subject, text, fields)
    own_id = id if row else ""
    # The names are no part of an id made from the content, so that older indexes keep their ids.
    people = _people(message, charset)
    yield Document(own_id, text, subject, fields | people, row=row)

    owner = f"{subject or f'row {row}'}{PART_MARK}" if row else ""
    for part, name in zip(attached, names, strict=True):
        if part.get_content_subtype().endswith(_ENCRYPTED):
            yield source.bad_part(owner + name, "encrypted, or sealed with S/MIME")
        elif data := _payload(part):
            yield Member.of(name, data)._replace(
                owner=owner,
                owner_id=own_id,
                charset=part.get_content_charset(""),
                fields=envelope | people,
            )


def _envelope(message: Message, charset: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in _ADDRESS_HEADERS:
        found = _ADDRESS.findall(_address_list(message, name, charset))
        if addresses := [one_line(address).lower() for address in map("".join, found) if address]:
            fields[name] = addresses[0] if name == "from" else addresses
    # A name stands before the address, or after it in brackets.
    sender = _decoded(message.get("from", ""), charset)
    before, bracket, _ = sender.rpartition("<")
    author = before if bracket else sender.partition("(")[2] if "@" in sender else sender
    if author := author.strip("\") '").replace("\\", ""):
        fields["author"] = author
    with suppress(ValueError, OverflowError):
        fields["date"] = parsedate_to_datetime(message.get("date", "")).isoformat()
    return fields


def _people(message: Message, charset: str) -> dict[str, Any]:
    """The field `names`: for each header of addresses, what its people are called."""
    names = {
        header: found
        for header in _ADDRESS_HEADERS
        if (found := list(_names(_address_list(message, header, charset))))
    }
    return {"names": names} if names else {}


def _names(addresses: str) -> Iterator[str]:
    # `email.utils.getaddresses` gives up on a list with a bare comma or an `@` in a name.
    start = 0
    for match in _ADDRESS.finditer(addresses):
        if match.lastindex and match.start() >= start:
            comment = _COMMENT.match(addresses, match.end())
            name = addresses[start : match.start()].strip(",; \t\r\n")
            start = comment.end() if comment else match.end()
            name = name or (comment[1] if comment else "")
            name = one_line(_ENCODED_WORDS.sub(_decoded_words, name))
            name = name.strip("\"' ").replace("\\", "")
            if name and name.lower() != match[match.lastindex].lower():
                yield name


def _address_list(message: Message, header: str, charset: str) -> str:
    return _raw_text(", ".join(message.get_all(header, ())), charset)


def _raw_text(header: str, charset: str) -> str:
    """Decode a header's bare 8-bit bytes, which mailers write in the charset of the body."""
    if header.isascii():
        return header
    with suppress(NotText):
        return to_text(header.encode(errors="surrogateescape"), charset)
    return header


def _decoded(header: str, charset: str) -> str:
    return one_line(_ENCODED_WORDS.sub(_decoded_words, _raw_text(header, charset)))


def _decoded_words(words: re.Match[str]) -> str:
    # Neighbouring words are decoded together, since mailers cut a character between them.
    with suppress(HeaderParseError, NotText):
        return "".join(
            data if isinstance(data, str) else to_text(data, (label or "").partition("*")[0])
            for data, label in decode_header(one_line(words[0]))
        )
    return words[0]


def _attachments(part: Any) -> Iterator[Message]:
    """All that is not the mail's text, but for signatures and pictures within that text."""
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        for child in part.get_payload():
            yield from _attachments(child)
    elif not bodies.is_body(part) and not part.get_content_subtype().endswith(_SIGNATURES):
        is_picture = part.get_content_maintype() == "image" and "content-id" in part
        # A web page saved as MHTML gives the address of each style sheet and picture.
        is_placed = is_picture or "content-location" in part
        if not is_placed or part.get_content_disposition() == "attachment":
            yield part


def _file_name(part: Any, charset: str) -> str:
    """An attachment's name, with an extension that tells its format."""
    kind = part.get_content_type()
    name = re.split(r"[/\\]", _decoded(part.get_filename(""), charset))[-1]
    if kind == "message/rfc822":
        name = name or _decoded(part.get_payload(0).get("subject", ""), charset).replace("/", " ")
        return f"{name.removesuffix('.eml') or 'message'}.eml"
    if suffix_of(name) or kind == "application/octet-stream":
        return name or "attachment"
    return (name or "attachment") + (mimetypes.guess_extension(kind) or "")


def _payload(part: Any) -> bytes:
    if part.is_multipart():  # A mail within the mail, or a report on a delivery.
        return b"".join(inner.as_bytes() for inner in part.get_payload())
    return bytes(part.get_payload(decode=True))
