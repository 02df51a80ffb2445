"""The true format of an export that is named `.xls` or `.doc` so that Excel or Word opens it."""

import re

from olefile import MAGIC

from lsi.readers.decode import NotText
from lsi.readers.records.delimited import is_table
from lsi.readers.registry import suffix_of
from lsi.readers.source import Source

_WORKBOOK_XML = re.compile(r"<(?:\w+:)?Workbook\s")
_WORD_XML = re.compile(r"<(?:w:wordDocument|pkg:package|office:document)\s")
_MARKUP = re.compile(r"\s*<(?:[!?]|[A-Za-z][\w:]*[\s/>])")
_WEB_ARCHIVE = re.compile(r"^MIME-Version:", re.IGNORECASE | re.MULTILINE)
# A root element or a mail's header is looked for among this many characters.
_START = 1024


def true_name(source: Source) -> str:
    """The file's path, with the suffix of its true format added if it has another."""
    suffix = suffix_of(source.path)
    if suffix not in ("xls", "doc") or source.head().startswith((b"PK\3\4", MAGIC)):
        return source.path
    try:
        text = source.head_text()
    except NotText:
        return source.path
    return source.path + _true_suffix(text, is_workbook=suffix == "xls")


def _true_suffix(text: str, is_workbook: bool) -> str:
    """Return "" for what the Office readers know, or should report as damaged."""
    start = text.lstrip()[:_START]
    is_binary = "\0" in start.partition("\n")[0]  # Further down, NUL may pad a cell.
    if not start or is_binary or start.startswith("{\\rt") or _WORD_XML.search(start):
        return ""
    if _MARKUP.match(start):
        return ".xml" if _WORKBOOK_XML.search(start) else ".html"
    if _WEB_ARCHIVE.search(start):
        return ".mht" if is_workbook else ""
    return ".csv" if is_workbook or is_table(text) else ""
