"""What a reader is given, and what it gives back."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, BinaryIO, NamedTuple, Self, cast

from lsi.document import Cause, Document, Skipped
from lsi.errors import SourceError, UsageError
from lsi.readers import limits
from lsi.readers.decode import LOW_CONFIDENCE, NO_CHARSET, Decoder, NotText, codec_for

# The start of a stream that tells its encoding and its format.
HEAD_BYTES = limits.MB
# The path of standard input and of Python objects.
NO_PATH = "-"
# Stands between a container and what it holds, in ids and locations.
PART_MARK = " › "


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
    encoding: str = ""
    ocr: bool = False

    def __post_init__(self) -> None:
        if self.encoding.lower() not in NO_CHARSET and not codec_for(self.encoding):
            raise UsageError(
                f"Cannot use the encoding {self.encoding}. Try utf-8, windows-1252 or auto."
            )


class File(NamedTuple):
    """A file to read, at its absolute, real path."""

    path: str
    size: int
    mtime_ns: int


class Note(NamedTuple):
    """Tells the user how a source was read. Only the first few `routine` notes are shown."""

    text: str
    routine: bool = False


class Member(NamedTuple):
    """A file inside another. A reader yields it, and it is then read as any file is.

    `owner` and `owner_id` name the mail that it belongs to, in a file of many. `charset` is the
    one that it is declared to have, and `fields` go to each of its documents.
    """

    name: str
    size: int
    open: Callable[[], BinaryIO]
    owner: str = ""
    owner_id: str = ""
    charset: str = ""
    fields: Mapping[str, Any] | None = None

    @property
    def place(self) -> str:
        return self.owner + self.name

    @classmethod
    def of(cls, name: str, data: bytes) -> "Member":
        return cls(name, len(data), partial(io.BytesIO, data))


# Draws one page of a file, and gives its digest with the picture.
Render = Callable[["Source", int], tuple[str, Any]]


class Scans(NamedTuple):
    """Pages that need OCR, by their digests. A reader yields this, and is then run again."""

    source: "Source"
    render: Render
    pages: Mapping[str, int]

    @classmethod
    def of(cls, source: "Source", data: bytes, render: Render, pages: Mapping[str, int]) -> "Scans":
        """An open file cannot be sent to a worker, so its `data` takes its place."""
        return cls(replace(source, stream=io.BytesIO(data)), render, pages)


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


class Withheld(Unreadable):
    """A file may be private, and is read only if the user names it."""

    cause = Cause.WITHHELD


class Unavailable(Unreadable):
    """A file cannot be read for a reason outside it, such as a package that is not installed."""

    cause = Cause.UNAVAILABLE


def too_deep() -> Unreadable:
    return Unreadable(f"nested more than {limits.NESTING} levels deep")


def locked() -> Unreadable:
    return Unreadable("locked with a password")


def too_large(what: str) -> Unreadable:
    return Unreadable(f"{what} is larger than the limit of {limits.WHOLE_BYTES // limits.MB} MB")


def cause_of(error: Exception) -> Cause:
    return error.cause if isinstance(error, Unreadable) else Cause.DAMAGED


def describe(error: Exception) -> str:
    """Put a reader's failure in words for the user."""
    if isinstance(error, Unreadable | SourceError | NotText):
        return str(error)
    if isinstance(error, io.UnsupportedOperation):
        return "this format cannot be read from a packed file or a pipe"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"damaged, or not what its name says ({str(error) or type(error).__name__})"


@dataclass
class Budget:
    """The bytes that a file or a member may still unpack to.

    All members of a file, however deep, also draw on one budget that they have in common.
    """

    left: int
    common: "Budget | None" = None
    is_member: bool = False

    @classmethod
    def of_file(cls, size: int) -> Self:
        most = size * limits.PACKING_RATIO
        return cls(max(limits.WHOLE_BYTES, most), cls(max(limits.INNER_BYTES, most)))

    def for_member(self, size: int) -> "Budget":
        return Budget(max(limits.INNER_BYTES, size * limits.PACKING_RATIO), self.common, True)

    def spend(self, size: int) -> None:
        if size > self.left:
            raise Unreadable(f"unpacks to more than {limits.PACKING_RATIO} times its size")
        if self.is_member and self.common:
            self.common.spend(size)
        self.left -= size


# Not frozen: a frozen dataclass takes four times as long to create.
@dataclass(slots=True)
class Source:
    """An open, unpacked file. It is `named` if the user asked for it, and not for its folder."""

    path: str
    stream: BinaryIO
    options: ReadOptions
    named: bool
    charset: str = ""
    budget: Budget = field(default_factory=lambda: Budget.of_file(0))
    # What OCR has read of its pages, by their digests. None stands for a page where it failed.
    recognised: Mapping[str, str | None] = field(default_factory=dict)
    _decoders: list[Decoder] = field(default_factory=list, init=False)

    @property
    def label(self) -> str:
        """What messages call this file."""
        return "The input" if self.path == NO_PATH else os.path.basename(self.path)

    def head(self) -> bytes:
        """Look at the first bytes without using them up."""
        if not self.stream.seekable():
            return cast(io.BufferedReader, self.stream).peek(HEAD_BYTES)
        head = self.stream.read(HEAD_BYTES)
        self.stream.seek(0)
        return head

    def head_text(self) -> str:
        """Look at the first characters without using them up."""
        return Decoder(self.charset, self.options.encoding).decode(self.head(), final=False)

    def data(self) -> bytes:
        """Read the whole file."""
        blocks = []
        while block := self.stream.read(limits.MB // 16):
            blocks.append(block)
            if self.stream.tell() > limits.WHOLE_BYTES:
                raise too_large("the file")
        return b"".join(blocks)

    def text(self) -> str:
        """Read the whole file as text."""
        return self.decode(self.data())

    def decode(self, data: bytes, declared: str = "") -> str:
        """Turn bytes of this file into text, with any kind of line end as a line feed."""
        text = self._decoder(declared).decode(data)
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def lines(self) -> Iterator[str]:
        """Stream the file's lines as text, with any kind of line end as a line feed."""
        decoder, line_ends = self._decoder(), io.IncrementalNewlineDecoder(None, translate=True)
        unfinished: list[str] = []
        while block := self.stream.read(HEAD_BYTES):
            whole, end, rest = line_ends.decode(decoder.decode(block, final=False)).rpartition("\n")
            if end:
                yield from io.StringIO("".join([*unfinished, whole, end]))
                unfinished = []
            unfinished.append(rest)
            if sum(map(len, unfinished)) > limits.WHOLE_BYTES:
                raise too_large("a line")
        unfinished.append(line_ends.decode(decoder.decode(b""), final=True))
        yield from io.StringIO("".join(unfinished))

    def _decoder(self, declared: str = "") -> Decoder:
        self._decoders.append(Decoder(self.charset or declared, self.options.encoding))
        return self._decoders[-1]

    def remarks(self, part: str = "the text") -> Iterator[Item]:
        """Report, once, what is uncertain about the text that has been decoded."""
        for decoder in self._decoders:
            encoding, advice = decoder.encoding, "name its encoding with --encoding"
            if count := decoder.bad_bytes:
                yield self.bad_part(
                    part, f"{count:,} of its characters are not {encoding}: {advice}"
                )
            elif decoder.confidence is not None and decoder.confidence < LOW_CONFIDENCE:
                yield self.bad_part(part, f"doubtful, and read as {encoding}: {advice}")
            elif decoder.confidence is not None:
                guess = f"{self.label} seems to be in {encoding}. If not, give --encoding."
                yield Note(guess, routine=True)
        self._decoders.clear()

    def bad_part(self, part: str, reason: object) -> Skipped:
        """Report a part that gives no text, such as `pages 2-5`, in a file that is read on."""
        return Skipped(self.path, f"{part}: {reason}", Cause.PART)

    def bad_row(self, row: int, reason: object) -> Skipped:
        return self.bad_part(f"row {row}", reason)
