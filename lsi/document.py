"""What goes into an index, and what comes out of a search."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol


class Section(NamedTuple):
    """A place in a document's text, from character `start` to the next section.

    `page` and `line` count from 1, and are 0 where the format has none. A section with a `line`
    keeps its file's line breaks, so that later lines can be counted from it. `level` is the
    heading's depth, from 1 for the outermost. `anchor` is its id in a web page, and `part` names
    the attachment or archive member that it is in, as in `quotes.zip › roof.pdf`.
    """

    start: int
    heading: str = ""
    page: int = 0
    line: int = 0
    level: int = 0
    anchor: str = ""
    part: str = ""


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


class Cause(StrEnum):
    """The kinds of reason for a skip. They decide what becomes of a file's stored documents."""

    # One row, page, sheet or attachment gave no text. The rest of the file counts as read.
    PART = auto()
    # The same, for a part that may be private, and is read only if the user names it.
    WITHHELD_PART = auto()
    # The file holds no text, is not wanted, or may be private. Its documents go.
    EMPTY = auto()
    LEFT_OUT = auto()
    WITHHELD = auto()
    # The file could not be read to its end, because of its content or because of the system. Its
    # documents stay. An unavailable file is tried again even if it has not changed.
    DAMAGED = auto()
    UNAVAILABLE = auto()


PART_CAUSES = Cause.PART, Cause.WITHHELD_PART


class Skipped(NamedTuple):
    """A file, or a part of one, that is not indexed, and why."""

    path: str
    reason: str
    cause: Cause = Cause.DAMAGED


class Share(NamedTuple):
    """A word, and the part of a hit's score that it brought."""

    word: str
    share: float


class Explanation(NamedTuple):
    """Query words that a hit holds, and words of its own that carried it. Shares add up to 1."""

    matched: tuple[Share, ...]
    related: tuple[Share, ...]


class Details(NamedTuple):
    """The parts of a hit that take longer to work out than the hit took to find."""

    snippet: str
    marks: tuple[tuple[int, int], ...]
    location: str
    page: int
    line: int
    heading: str
    anchor: str
    part: str


class Describer(Protocol):
    """Works out a hit's details and its fields, each when it is first read."""

    def details(self) -> Details: ...
    def fields(self) -> Mapping[str, Any]: ...


class _Described(NamedTuple):
    known_details: Details
    known_fields: Mapping[str, Any]

    def details(self) -> Details:
        return self.known_details

    def fields(self) -> Mapping[str, Any]:
        return self.known_fields


_SHOWN = (
    "id", "score", "cosine", "title", "snippet", "marks", "location", "fields", "page", "line",
    "heading", "anchor", "part", "path", "row", "passage", "stale",
)  # fmt: skip


@dataclass(kw_only=True, eq=False)
class Hit:
    """A document at its best passage.

    `cosine` is the latent one, whatever the mode. `passage` counts from 1 within the document, and
    `text` is all of it. A hit is `stale` if its file has changed or gone since it was indexed.
    `file` is that file's absolute path, whereas `path` starts from the index's root.
    The details are worked out when first read, and need no open index.
    """

    id: str
    score: float
    cosine: float
    title: str
    path: str
    row: int
    passage: int
    text: str
    stale: bool
    file: str
    _describer: Describer = field(repr=False)
    explanation: Explanation | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and self.to_dict(True) == other.to_dict(True)

    def __getstate__(self) -> dict[str, Any]:
        """Work out the details first, since that may take a model, which cannot be pickled."""
        return vars(self) | {"_describer": _Described(self._details, self.fields)}

    def __hash__(self) -> int:
        return hash((self.id, self.passage))

    @cached_property
    def _details(self) -> Details:
        return self._describer.details()

    @property
    def snippet(self) -> str:
        return self._details.snippet

    @property
    def marks(self) -> tuple[tuple[int, int], ...]:
        """The spans of `snippet` that matched."""
        return self._details.marks

    @property
    def location(self) -> str:
        """For people. Its parts are `path`, `part`, `page`, `line`, `row`, `heading`, `anchor`."""
        return self._details.location

    @cached_property
    def fields(self) -> Mapping[str, Any]:
        return self._describer.fields()

    @property
    def page(self) -> int:
        return self._details.page

    @property
    def line(self) -> int:
        return self._details.line

    @property
    def heading(self) -> str:
        return self._details.heading

    @property
    def anchor(self) -> str:
        """The id of the place in a web page, for a link's fragment."""
        return self._details.anchor

    @property
    def part(self) -> str:
        """The attachment or archive member that the passage is in."""
        return self._details.part

    @property
    def content(self) -> tuple[str, str, float]:
        """What copies have in common. The cosine tells apart documents that share one passage."""
        # Copies of a file have other names, but a blank note has nothing but its name.
        is_file_with_text = self.id == self.path and self.text.strip()
        return "" if is_file_with_text else self.title, self.text, round(self.cosine, 3)

    def pieces(self) -> list[tuple[str, bool]]:
        """Cut the snippet at its marks, and say of each piece whether it matched."""
        cuts = [0, *(edge for mark in self.marks for edge in mark), len(self.snippet)]
        return [(self.snippet[a:b], bool(i % 2)) for i, (a, b) in enumerate(pairwise(cuts))]

    def to_dict(self, whole_text: bool = False) -> dict[str, Any]:
        """Return the hit as `--json` shows it."""
        shown = {name: getattr(self, name) for name in _SHOWN}
        if whole_text:
            shown["text"] = self.text
        if self.explanation:
            shown["explanation"] = {
                kind: [share._asdict() for share in shares]
                for kind, shares in self.explanation._asdict().items()
            }
        return shown


class Term(NamedTuple):
    """A similar term in its commonest spelling, and how many documents use it."""

    term: str
    cosine: float
    documents: int
