"""What goes into an index, and what comes out of a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Section(NamedTuple):
    """A place in a document's text, from character `start` to the next section.

    `page` and `line` count from 1, and are 0 where the format has none. A section with a `line`
    keeps its file's line breaks, so that later lines can be counted from it.
    """

    start: int
    heading: str = ""
    page: int = 0
    line: int = 0


# Not frozen: a frozen dataclass takes four times as long to make, and a build makes millions.
@dataclass(slots=True)
class Document:
    """A text to index.

    The title is searched with the text, unless it is also the heading of the first section.
    `fields` hold JSON values, for filters. A record's `row` is its place in its file, from 1.
    """

    id: str
    text: str
    title: str = ""
    fields: Mapping[str, Any] = field(default_factory=dict)
    sections: tuple[Section, ...] = ()
    row: int = 0


class Skipped(NamedTuple):
    """A file or row that was left out, and why."""

    path: str
    reason: str
