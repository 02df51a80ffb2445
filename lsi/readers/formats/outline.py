"""Assemble a document from paragraphs, headings and pages."""

import re
from collections.abc import Mapping
from typing import Any

from lsi.document import Document, Section
from lsi.readers.source import Empty
from lsi.readers.values import clean

# What programs put in a file's properties when its author gave no title.
_JUNK_TITLE = re.compile(
    r"""\W*(?:untitled|unknown|unnamed|unspecified|none|no\ title|title|document|slide|layout|print
             |presentation|powerpoint\ presentation|word\ document|untitled\ document)?[\W\d_]*
      | .*\btemplate\ -\ word
      | microsoft\ (?:word|powerpoint|excel)\ -\ .*
      | .*\.(?:docx?|pptx?|xlsx?|od[tp]|pdf|rtf|tex|dvi|e?ps|indd|qxd|txt|html?|png|jpe?g|tiff?)
      | (?:[a-z]:\\|/)\S+ | [\da-f-]{16,}""",
    re.IGNORECASE | re.VERBOSE,
)


class Outline:
    """A document in the making."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._sections: list[Section] = []
        self._length = 0
        self._section = Section(0)
        self._opens_section = False

    def page(self, number: int, heading: str = "", level: int = 0) -> None:
        """Turn to a page, which falls under a heading that need not be printed on it."""
        self._open(Section(0, one_line(heading), number, level=level))

    def heading(self, text: str, level: int = 1, anchor: str = "") -> None:
        """Start a section. Level 1 is the outermost, and `anchor` is its id in a web page."""
        if text := one_line(text):
            self._open(Section(0, text, self._section.page, level=level, anchor=one_line(anchor)))
            self.paragraph(text)

    def anchor(self, anchor: str) -> None:
        """Mark a place under the current heading that a link can point at."""
        self._open(self._section._replace(anchor=one_line(anchor)))

    def _open(self, section: Section) -> None:
        """The section starts with the next paragraph, so an empty one leaves no trace."""
        self._section, self._opens_section = section, True

    def paragraph(self, text: str) -> None:
        # A soft hyphen only shows where a word may break.
        if text := clean(text).replace("\xad", "").strip():
            if self._opens_section or not self._sections:
                self._sections.append(self._section._replace(start=self._length))
                self._opens_section = False
            self._paragraphs.append(text)
            self._length += len(text) + 2

    @property
    def text(self) -> str:
        return "\n\n".join(self._paragraphs)

    def document(self, title: str = "", fields: Mapping[str, Any] | None = None) -> Document:
        """Finish. Unless `title` is a real one, a heading at the very start is the title."""
        if not self._paragraphs:
            raise Empty("no text")
        title = one_line(title)
        if is_junk_title(title):
            opening = self._sections[0].heading
            title = opening if opening == self._paragraphs[0] else ""
        filled = {name: one_line(value) for name, value in (fields or {}).items() if value}
        return Document("", self.text, title, filled, tuple(self._sections))


def is_junk_title(title: str) -> bool:
    return bool(_JUNK_TITLE.fullmatch(title))


def one_line(text: str) -> str:
    return " ".join(clean(text).replace("\xad", "").split())
