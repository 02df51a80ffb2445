"""The format of standard input, which has no name to go by."""

import re

from lsi.readers import registry
from lsi.readers.records.delimited import is_table
from lsi.readers.source import Source

_JSON_START = re.compile(r'\s*(?:\{\s*"|\[\s*[{"])')


def format_of_stream(source: Source) -> registry.Format:
    options, head = source.options, source.head()
    if options.lines:
        return registry.TEXT
    text = source.head_text()
    if _JSON_START.match(text):
        return registry.JSON
    if options.id or options.title or options.text or is_table(text):
        return registry.CSV
    return registry.format_by_content(head)
