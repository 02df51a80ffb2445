"""Mailboxes in one file, streamed a mail at a time."""

import re
from collections.abc import Iterator
from functools import partial

from lsi.readers import limits
from lsi.readers.files import describe
from lsi.readers.formats import mail
from lsi.readers.registry import MAILBOX_SEPARATOR
from lsi.readers.source import Item, Source, Unreadable, too_large

_ESCAPED_FROM = re.compile(rb"^>(>*From )", re.MULTILINE)


def read(source: Source) -> Iterator[Item]:
    for row, data in enumerate(_mails(source), 1):
        try:
            yield mail.parse(_ESCAPED_FROM.sub(rb"\1", data), row)
        except Exception as error:
            yield source.bad_row(row, describe(error))


def _mails(source: Source) -> Iterator[bytearray]:
    # The standard library's `mailbox` wants a plain file, and opens it for writing if it can.
    data: bytearray | None = None
    for line in iter(partial(source.stream.readline, limits.WHOLE_BYTES), b""):
        if MAILBOX_SEPARATOR.match(line):
            if data:
                yield data
            data = bytearray()
        elif data is not None:
            data += line
            if len(data) > limits.WHOLE_BYTES:
                raise too_large("a mail")
        elif line.strip():
            raise Unreadable("not a mailbox: it does not start with a From line")
    if data:
        yield data
