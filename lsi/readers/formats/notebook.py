"""Jupyter notebooks: their prose and code, without outputs."""

from collections.abc import Iterator

from lsi.readers.formats import markdown
from lsi.readers.formats.outline import Outline
from lsi.readers.records import jsonl
from lsi.readers.source import Item, Source, Unreadable
from lsi.readers.values import to_text


def read(source: Source) -> Iterator[Item]:
    notebook = jsonl.parse(source.data())
    if not isinstance(notebook, dict) or "cells" not in notebook:
        raise Unreadable("not a notebook of format 4: save it again with Jupyter")
    outline = Outline()
    for cell in notebook["cells"]:
        text = markdown.without_embedded_data("".join(cell.get("source", "")))
        start = 0
        for found in markdown.headings(text) if cell["cell_type"] == "markdown" else ():
            outline.paragraph(text[start : found.start])
            outline.heading(found.heading, found.level, found.anchor)
            start = found.start + len(text[found.start :].partition("\n")[0])
        outline.paragraph(text[start:])
    yield outline.document(to_text(notebook.get("metadata", {}).get("title")))
