"""A text file with a document on each line."""

from collections.abc import Iterator

from lsi.document import Document, Section
from lsi.readers.formats.plain import without_terminal_codes
from lsi.readers.source import Source
from lsi.readers.values import clean, content_id


def read(source: Source) -> Iterator[Document]:
    for row, line in enumerate(source.lines(), 1):
        if text := clean(without_terminal_codes(line)).strip():
            yield Document(content_id("", text), text, sections=(Section(0, line=row),), row=row)
