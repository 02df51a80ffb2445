"""Mailboxes in one file, streamed a mail at a time."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise

from lsi.readers import limits
from lsi.readers.formats.mail import message
from lsi.readers.registry import MAILBOX_SEPARATOR
from lsi.readers.source import Item, Member, Source, Unreadable, describe, too_large

_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)
# Thunderbird marks a mail as deleted, and removes it only when the folder is compacted.
_DELETED = re.compile(r"[\da-f]{3}[89a-f]", re.IGNORECASE)


def read(source: Source) -> Iterator[Item | Member]:
    for row, data in enumerate(_mails(source), 1):
        try:
            if len(data) > limits.WHOLE_BYTES:
                raise too_large("the mail")
            mail = message.parse(_ESCAPED_FROM.sub(rb"\1", data) if b">From " in data else data)
            if not _DELETED.match(mail.get("x-mozilla-status", "")):
                yield from message.contents(mail, source, row)
        except Exception as error:
            yield source.bad_row(row, describe(error))
        yield from source.remarks(f"row {row}")


def _mails(source: Source) -> Iterator[bytes]:
    """Yield each mail, cut off a little above the limit on its size."""
    # The standard library's `mailbox` wants a plain file, and opens it for writing if it can.
    lines = iter(partial(source.stream.readline, limits.WHOLE_BYTES), b"")
    first = next(lines, b"").removeprefix(b"\xef\xbb\xbf")
    data: bytearray | None = None
    for line, following in pairwise(chain([first], lines, [b""])):
        if line.startswith(b"From") and MAILBOX_SEPARATOR.match(line + following):
            if data:
                yield bytes(data)
            data = bytearray()
        elif data is None:
            if line.strip():
                raise Unreadable("not a mailbox: it does not start with a From line")
        elif len(data) <= limits.WHOLE_BYTES:
            data += line
    if data:
        yield bytes(data)
