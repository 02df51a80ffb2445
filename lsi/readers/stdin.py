"""The format of standard input, which has no name to go by."""

import re

from lsi.readers import registry
from lsi.readers.records.delimited import HEADER_WORDS, REGULAR_SHARE, SAMPLE_LINES, find_separator
from lsi.readers.source import Source

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')


def format_of_stream(source: Source) -> registry.Format:
    options, head = source.options, source.head()
    if options.lines:
        return registry.TEXT
    text = source.head_text()
    lines = text.splitlines(keepends=True)[:SAMPLE_LINES]
    if _JSON_START.match(text):
        return registry.JSON
    if options.id or options.title or options.text or _is_table(lines):
        return registry.CSV
    return registry.format_by_content(head)


def _is_table(lines: list[str]) -> bool:
    separator, share = find_separator(lines)
    if len(lines) < 2 or share < REGULAR_SHARE:
        return False
    header = next(line for line in lines if separator in line)
    is_sentence = ", " in header or header.rstrip().endswith(".")
    names = header.split(separator)
    return not is_sentence and len(" ".join(names).split()) <= HEADER_WORDS * len(names)
