"""Outlook's .msg files (MS-OXMSG), turned into the MIME mail that they stand for."""

import base64
import io
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.message import Message
from email.utils import format_datetime

from compressed_rtf import decompress
from olefile import MAGIC, OleFileIO

from lsi.readers import limits
from lsi.readers.decode import to_text
from lsi.readers.formats.mail import message
from lsi.readers.formats.office import rtf
from lsi.readers.formats.office.embedded import stream_of
from lsi.readers.formats.office.outline import OfficeOutline, code_page
from lsi.readers.formats.outline import one_line
from lsi.readers.source import Item, Member, Source, too_deep

# Ids of properties. Where there are several, the first that has a value counts.
SUBJECT, MESSAGE_ID, SENT = 0x0037, 0x1035, (0x0039, 0x0E06)
BODY, RTF_BODY, HTML_BODY = 0x1000, 0x1009, 0x1013
CODE_PAGE, HTML_CODE_PAGE = 0x3FFD, 0x3FDE
SENDER_NAME, SENDER_ADDRESS = (0x0042, 0x0C1A), (0x5D02, 0x5D01, 0x0065, 0x0C1F)
RECIPIENT_KIND, RECIPIENT_NAME, RECIPIENT_ADDRESS = 0x0C15, 0x3001, (0x39FE, 0x3003)
FILE_NAME, FILE_DATA, FILE_TYPE, CONTENT_ID = (0x3707, 0x3704, 0x3001), 0x3701, 0x370E, 0x3712

_RECIPIENT_HEADERS = {1: "To", 2: "Cc", 3: "Bcc"}
_EMBEDDED_MAIL = "__substg1.0_3701000D"
_EPOCH = datetime(1601, 1, 1, tzinfo=UTC)


def read(source: Source) -> Iterator[Item | Member]:
    if not source.head().startswith(MAGIC):  # Other mailers give a MIME mail this extension.
        return message.read(source)
    with OleFileIO(io.BytesIO(source.data())) as file:
        return message.contents(_mail(_Properties(file, [], header_bytes=32)), source)


class _Properties:
    """One storage: a mail, a recipient or an attachment."""

    def __init__(
        self, file: OleFileIO, path: list[str], header_bytes: int = 8, charset: str = ""
    ) -> None:
        self.file, self.path = file, path
        # Numbers lie in one table, and each longer value in a stream of its own.
        table = self._stream("__properties_version1.0")[header_bytes:]
        entries = struct.iter_unpack("<HH4xQ", table[: len(table) // 16 * 16])
        self.numbers = {id: n & 0xFFFFFFFF if kind == 3 else n for kind, id, n in entries}
        self.charset = code_page(self.numbers.get(CODE_PAGE, 0)) or charset

    def data(self, id: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{id:04X}{kind}")

    def text(self, *ids: int) -> str:
        for id in ids:
            if wide := self.data(id, "001F"):
                return wide.decode("utf-16-le", "replace").rstrip("\0")
            if narrow := self.data(id, "001E").rstrip(b"\0"):
                return to_text(narrow, self.charset)
        return ""

    def address(self, *ids: int) -> str:
        """The first SMTP address among these properties. Exchange also stores X.500 names."""
        return next((found for found in map(self.text, ids) if "@" in found), "")

    def children(self, prefix: str) -> Iterator["_Properties"]:
        for path in self.file.listdir(streams=False, storages=True):
            if path[:-1] == self.path and path[-1].startswith(prefix):
                yield _Properties(self.file, path, charset=self.charset)

    def _stream(self, name: str) -> bytes:
        return stream_of(self.file, [*self.path, name])


def _mail(stored: _Properties) -> Message:
    if len(stored.path) > limits.NESTING:
        raise too_deep()
    mail = _part("multipart/mixed")
    _set(mail, "Subject", stored.text(SUBJECT))
    _set(mail, "Message-ID", stored.text(MESSAGE_ID))
    _set(mail, "From", _person(stored.text(*SENDER_NAME), stored.address(*SENDER_ADDRESS)))
    if ticks := next(filter(None, map(stored.numbers.get, SENT)), 0):
        with suppress(OverflowError):
            _set(mail, "Date", format_datetime(_EPOCH + timedelta(microseconds=ticks // 10)))
    for recipient in stored.children("__recip_"):
        header = _RECIPIENT_HEADERS.get(recipient.numbers.get(RECIPIENT_KIND, 1) & 3, "To")
        address = recipient.address(*RECIPIENT_ADDRESS)
        _set(mail, header, _person(recipient.text(RECIPIENT_NAME), address))
    mail.set_payload([_body(stored), *map(_attachment, stored.children("__attach_"))])
    return mail


def _person(name: str, address: str) -> str:
    return '"{}" <{}>'.format(name.replace('"', "").rstrip("\\"), address)


def _body(stored: _Properties) -> Message:
    text, markup = stored.text(BODY), stored.text(HTML_BODY)
    if data := stored.data(HTML_BODY):
        markup = to_text(data, code_page(stored.numbers.get(HTML_CODE_PAGE, 0)))
    if not (text.strip() or markup) and (packed := stored.data(RTF_BODY)):
        rtf.add_content(decompress(packed), outline := OfficeOutline())
        text = outline.text
    body = _part("multipart/alternative")
    body.attach(_part("text/plain; charset=utf-8", text.encode()))
    body.attach(_part("text/html; charset=utf-8", markup.encode()))
    return body


def _attachment(stored: _Properties) -> Message:
    inner = [*stored.path, _EMBEDDED_MAIL]
    if stored.file.exists([*inner, "__properties_version1.0"]):
        part = _part("message/rfc822")
        part.attach(_mail(_Properties(stored.file, inner, 24, stored.charset)))
        return part
    is_picture = stored.text(FILE_TYPE).startswith("image/")
    kind = "image/unknown" if is_picture else "application/octet-stream"
    part = _part(kind, stored.data(FILE_DATA))
    _set(part, "Content-ID", stored.text(CONTENT_ID))
    part.set_param("name", one_line(stored.text(*FILE_NAME)), charset="utf-8")
    return part


def _part(kind: str, data: bytes | None = None) -> Message:
    part = Message(message.POLICY)
    part["Content-Type"] = kind
    if data is not None:
        part["Content-Transfer-Encoding"] = "base64"
        part.set_payload(base64.b64encode(data).decode())
    return part


def _set(part: Message, header: str, text: str) -> None:
    """Add a header as the MIME parser would leave it, with its UTF-8 bytes as surrogates."""
    if text:
        part[header] = one_line(text).encode().decode("ascii", "surrogateescape")
