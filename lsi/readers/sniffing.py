"""The format of standard input, which has no name to go by."""

import re

from lsi.readers import registry
from lsi.readers.records.delimited import SAMPLE_LINES, find_separator
from lsi.readers.source import Source

# Text is a table if this share of its rows have equally many cells, under a header of short names.
REGULAR_SHARE = 0.8
HEADER_WORDS = 3

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')


def format_of_stream(source: Source) -> registry.Format:
    options, head = source.options, source.head()
    if options.lines:
        return registry.TEXT
    text = source.head_text()
    lines = text.splitlines(keepends=True)[:SAMPLE_LINES]
    if _JSON_START.match(text):
        # An object that opens and closes on the first line is a record, even if it is broken.
        is_record = text.lstrip().startswith("{") and lines[0].rstrip().endswith("}")
        return registry.JSON_LINES if is_record and len(lines) > 1 else registry.JSON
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
