"""What goes into an index, and what comes out of a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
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


class Share(NamedTuple):
    """A word, and the part of a hit's score that it brought."""

    word: str
    share: float


class Explanation(NamedTuple):
    """Query words that a hit holds, and words of its own that carried it. Shares add up to 1."""

    matched: tuple[Share, ...]
    related: tuple[Share, ...]


class Hit(NamedTuple):
    """A document at its best passage.

    `cosine` is the latent one, whatever the mode. `marks` are the spans of `snippet` that matched.
    `location` is for people; `path`, `page`, `line`, `row` and `heading` are its parts, empty or 0
    where there is none. `passage` counts from 1 within the document, and `text` is all of it.
    A hit is `stale` if its file has changed or gone since it was indexed. `file` is that file's
    absolute path, whereas `path` starts from the index's root.
    """

    id: str
    score: float
    cosine: float
    title: str
    snippet: str
    marks: tuple[tuple[int, int], ...]
    location: str
    fields: Mapping[str, Any]
    path: str
    page: int
    line: int
    row: int
    heading: str
    passage: int
    text: str
    stale: bool
    file: str
    explanation: Explanation | None = None

    def pieces(self) -> list[tuple[str, bool]]:
        """Cut the snippet at its marks, and say of each piece whether it matched."""
        cuts = [0, *(edge for mark in self.marks for edge in mark), len(self.snippet)]
        return [(self.snippet[a:b], bool(i % 2)) for i, (a, b) in enumerate(pairwise(cuts))]

    def to_dict(self, whole_text: bool = False) -> dict[str, Any]:
        """Return the hit as `--json` shows it."""
        shown = self._asdict()
        del shown["file"]
        if not whole_text:
            del shown["text"]
        if explanation := shown.pop("explanation"):
            shown["explanation"] = {
                kind: [share._asdict() for share in shares]
                for kind, shares in explanation._asdict().items()
            }
        return shown


class Term(NamedTuple):
    """A similar term in its commonest spelling, and how many documents use it."""

    term: str
    cosine: float
    documents: int
