"""Which module reads which file. Each has `read(source: Source) -> Iterator[Item]`."""

import re
from typing import NamedTuple, TypeVar

from lsi.readers.compression import PACKERS
from lsi.readers.source import File, ReadOptions

T = TypeVar("T")


class Format(NamedTuple):
    module: str
    # A parser that might crash or hang runs in a worker process.
    isolated: bool = False
    # What a slow parser extracts is cached, so that an interrupted build can resume.
    slow: bool = False
    # A secret in such a file costs only the message or member that it is in.
    is_container: bool = False
    # With --lines, each line of such a file is a document, whatever its markup.
    is_text: bool = False


TEXT = Format("formats.plain", is_text=True)
MARKDOWN = Format("formats.markdown", is_text=True)
LINES = Format("records.lines")
MAIL = Format("formats.mail.message", isolated=True, is_container=True)
MAILBOX = Format("formats.mail.mbox", is_container=True)
OFFICE = Format("formats.office.detect", isolated=True, slow=True)
SPREADSHEET = Format("records.spreadsheet", isolated=True, slow=True)
PICTURE = Format("formats.pictures", isolated=True)
JSON = Format("records.json")
CSV = Format("records.delimited")
SQLITE = Format("records.sqlite")


def _by_suffix(table: dict[str, T]) -> dict[str, T]:
    return {suffix: value for suffixes, value in table.items() for suffix in suffixes.split()}


FORMATS = _by_suffix(
    {
        "txt text log": TEXT,
        "md markdown mdx mdown qmd rmd": MARKDOWN,
        "rst rest": Format("formats.rst", is_text=True),
        "html htm xhtml": Format("formats.html", isolated=True),
        "pdf": Format("formats.pdf", isolated=True, slow=True),
        "docx docm dotx dotm doc rtf odt ott fodt": OFFICE,
        "pptx pptm ppsx ppsm potx ppt pps odp otp fodp odg fodg": OFFICE,
        "png jpg jpeg gif bmp tif tiff webp avif": PICTURE,
        "epub": Format("formats.epub", isolated=True, slow=True),
        "xlsx xlsm xls ods": SPREADSHEET,
        "ipynb": Format("formats.notebook"),
        "eml emlx mht mhtml": MAIL,
        "zip tar tgz tbz2 txz": Format("formats.archives", is_container=True),
        "msg": Format("formats.mail.msg", isolated=True, is_container=True),
        "tex ltx": Format("formats.latex", is_text=True),
        "srt vtt": Format("formats.subtitles"),
        "mbox mbx": MAILBOX,
        "csv tsv tab psv": CSV,
        "json jsonl ndjson": JSON,
        "parquet": Format("records.parquet"),
        "sqlite sqlite3 db": SQLITE,
    }
)

# Files that are left unopened in a folder, and why.
UNREAD = _by_suffix(
    {
        "ico icns heic svg psd eps pgm xpm": "an image",
        "mp3 wav flac ogg m4a aac mp4 mov avi mkv webm": "sound or video",
        "pst ost": "an Outlook store: export it as mbox or .msg files",
        "7z rar zst jar whl deb rpm dmg iso": "an archive: unpack it first",
        "exe dll so dylib a o lib obj class pyc pyd wasm bin mo": "a binary file",
        "npy npz pkl pickle h5 hdf5 mat pt onnx safetensors": "binary data",
        "ttf otf woff woff2 eot pfb afm": "a font",
        "pages ps": "a format that is not read: save it as DOCX, PPTX or PDF",
        "msf map lock min.js min.css": "a generated file",
        "pem key p12 pfx kdbx env": "may hold secrets: name it to index it",
        "sqlite sqlite3 db": "a database: name it to index a table",
    }
)

_MAILDIR_MESSAGE = re.compile(r"[/\\](?:cur|new)[/\\]\d{9,}[._][^/\\]+$")
# A line with a sender and a time, or Thunderbird's bare one, and then the mail's first header.
MAILBOX_SEPARATOR = re.compile(
    rb"From(?: [^\n]*\d\d:\d\d[^\n]*| \S*@\S*[^\n]*| -|) *\r?\n>?(?:[!-9;-~]+:|From )"
)


def suffix_of(name: str) -> str:
    """The extension that tells a file's format: `csv` for `Tickets.CSV.gz`."""
    stem, dot, suffix = name.lower().rpartition(".")
    if dot + suffix in PACKERS:
        stem, dot, suffix = stem.rpartition(".")
    if stem.endswith(".min") and suffix in ("js", "css"):
        return f"min.{suffix}"
    return suffix if dot else ""


def is_in_maildir(path: str) -> bool:
    return bool(_MAILDIR_MESSAGE.search(path))


def format_by_name(path: str) -> Format | None:
    return MAIL if is_in_maildir(path) else FORMATS.get(suffix_of(path))


def format_by_content(head: bytes) -> Format:
    """The format of a file whose name says nothing."""
    if head.startswith(b"SQLite format 3\0"):
        return SQLITE
    return MAILBOX if MAILBOX_SEPARATOR.match(head) else TEXT


def why_unread(name: str, options: ReadOptions) -> str:
    """Say why a file that nobody named is left unopened, if it is."""
    suffix = suffix_of(name)
    if FORMATS.get(suffix) is PICTURE and not options.ocr:
        return "an image: index with --ocr to read its text"
    return UNREAD.get(suffix, "")


def is_isolated(path: str) -> bool:
    """Whether this file is parsed in a worker process."""
    return (format_by_name(path) or TEXT).isolated


def may_hold_files(path: str) -> bool:
    """Whether this can be a mail or an archive. A mailbox often has no extension."""
    format = format_by_name(path)
    return format.is_container if format else not suffix_of(path)


def is_slow(file: File) -> bool:
    """Whether what is extracted from this file is worth keeping when a build is interrupted."""
    return (format_by_name(file.path) or TEXT).slow
