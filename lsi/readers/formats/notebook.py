"""Jupyter notebooks: their prose, their code and the text that it printed."""

from collections.abc import Iterator
from typing import Any

from lsi.readers.formats import html, markdown
from lsi.readers.formats.outline import Outline
from lsi.readers.formats.plain import without_terminal_codes
from lsi.readers.source import Item, Source, Unreadable
from lsi.readers.values import parse_json, to_text


def read(source: Source) -> Iterator[Item]:
    notebook = parse_json(source.data())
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
        for output in cell.get("outputs", ()):
            _add_output(output, outline)
    yield outline.document(to_text(notebook.get("metadata", {}).get("title")))


def _add_output(output: dict[str, Any], outline: Outline) -> None:
    """Of an output's forms, take the one that Jupyter shows, unless that is a picture."""
    forms = output.get("data", {})
    if "text/html" in forms:
        html.add_content(html.parse("".join(forms["text/html"])), outline)
    elif not any(kind.startswith("image/") for kind in forms):
        shown = forms.get("text/markdown") or forms.get("text/plain") or output.get("text")
        outline.paragraph(without_terminal_codes("".join(shown or output.get("evalue", ""))))
