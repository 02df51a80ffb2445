"""What a reader is given, and what it gives back."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import BinaryIO, NamedTuple

from lsi.document import Cause, Document, Skipped
from lsi.readers import limits

# The start of a stream that tells its encoding and its format.
HEAD_BYTES = limits.MB
# The path of standard input and of Python objects.
NO_PATH = "-"


@dataclass(frozen=True)
class ReadOptions:
    """How to read one source. An index remembers these for each of its sources."""

    id: str = ""
    title: str = ""
    text: tuple[str, ...] = ()
    lines: bool = False
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    table: str = ""
    query: str = ""


class File(NamedTuple):
    """A file to read, at its absolute, real path."""

    path: str
    size: int
    mtime_ns: int


class Note(NamedTuple):
    """A remark for the user on how a source was read. Of `routine` ones only a few are shown."""

    text: str
    routine: bool = False


Item = Document | Skipped | Note


class Unreadable(Exception):
    """A file or record cannot be read. The message is the reason that the user sees."""

    cause = Cause.DAMAGED


class Empty(Unreadable):
    """A file was read to its end, and holds no text."""

    cause = Cause.EMPTY


class LeftOut(Unreadable):
    """A file is not wanted, at least unless the user names it."""

    cause = Cause.LEFT_OUT


class Unavailable(Unreadable):
    """A file cannot be read for a reason outside it, such as a package that is not installed."""

    cause = Cause.UNAVAILABLE


def too_deep() -> Unreadable:
    return Unreadable(f"nested more than {limits.NESTING} levels deep")


def too_large(what: str) -> Unreadable:
    return Unreadable(f"{what} is larger than the limit of {limits.WHOLE_BYTES // limits.MB} MB")


@dataclass(frozen=True, slots=True)
class Source:
    """An open, unpacked file. It is `named` if the user asked for it, and not for its folder."""

    path: str
    stream: BinaryIO
    options: ReadOptions
    named: bool

    @property
    def label(self) -> str:
        """What messages call this file."""
        return "The input" if self.path == NO_PATH else os.path.basename(self.path)

    def head(self) -> bytes:
        """Look at the first bytes without using them up."""
        head = self.stream.read(HEAD_BYTES)
        self.stream.seek(0)
        return head

    def head_text(self) -> str:
        """Look at the first characters without using them up."""
        head = self.head()
        return head.decode(encoding_of(head), errors="ignore")

    def data(self) -> bytes:
        """Read the whole file."""
        blocks = []
        while block := self.stream.read(limits.MB // 16):
            blocks.append(block)
            if self.stream.tell() > limits.WHOLE_BYTES:
                raise too_large("the file")
        return b"".join(blocks)

    def text(self) -> str:
        """Read the whole file as text, with any kind of line end as a line feed."""
        data = self.data()
        return data.decode(encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> Iterator[str]:
        """Stream the file's lines as text, with any kind of line end as a line feed."""
        with io.TextIOWrapper(self.stream, encoding_of(self.head())) as text:
            for line in iter(partial(text.readline, limits.WHOLE_BYTES), ""):
                if len(line) == limits.WHOLE_BYTES:
                    raise too_large("a line")
                yield line

    def bad_part(self, part: str, reason: object) -> Skipped:
        """Report a part that gives no text, such as `pages 2-5`, in a file that is read on."""
        return Skipped(self.path, f"{part}: {reason}", Cause.PART)

    def bad_row(self, row: int, reason: object) -> Skipped:
        return self.bad_part(f"row {row}", reason)


def encoding_of(data: bytes) -> str:
    """Name the encoding of a text that starts with `data`."""
    if _is_plain_utf8(data):
        return "utf-8"  # Nearly every file, which is spared the cost of loading the detector.
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    if encoding is None:
        raise Unreadable("binary data, not text")
    return encoding


def _is_plain_utf8(data: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        if not data.isascii():
            codecs.utf_8_decode(data)  # Unlike `decode`, lets a head end within a character.
        return b"\0" not in data and not data.startswith(codecs.BOM_UTF8)
    return False
