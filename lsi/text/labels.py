"""Labels: the short texts that name or describe a passage, apart from its own words.

They can be found and they count in the ranking, but they are no rows of A and no part of plain
BM25. A passage's labels are one text, in which a control character starts each and gives its kind.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from lsi.document import Document, Section

if TYPE_CHECKING:
    from lsi.text.batches import Batch


class Kind(IntEnum):
    """What a segment of a passage's words is. A line of the text itself is the only non-label."""

    LINE = 0
    NAME = 1  # of the file; also an alias, a record's id or a mail's sender
    FOLDER = 2
    TITLE = 3
    TAG = 4
    DESCRIPTION = 5
    HEADING = 6
    PARENT = 7  # a heading further up
    JOINED = 8  # `wifi`, for a passage that says `Wi-Fi`


# Not `author`: in a PDF or an Office file it is often an account's or a template's name.
_OF_SENDER = "from", "names"
_FIELDS = {
    **dict.fromkeys(["alias", "aliases"], Kind.NAME),
    **dict.fromkeys(["tag", "tags", "keywords", "categories", "labels", "attachments"], Kind.TAG),
    **dict.fromkeys(["description", "summary", "subtitle", "abstract"], Kind.DESCRIPTION),
    **dict.fromkeys(_OF_SENDER, Kind.NAME),
}
_MOST_CHARACTERS, _MOST_VALUES, _MOST_FOLDERS = 500, 50, 4
_WITHOUT_CONTROLS = bytes(max(byte, ord(" ")) for byte in range(256))
_NAME_GAP = re.compile(r"_|\.(?!\d)")
_NUMBER_GAP = re.compile(r"(?<=[^\W\d_]{3})(?=\d\d)|(?<=\d\d)(?=[^\W\d_]{3})")
_SUFFIX = re.compile(r"(?<=.)\.[A-Za-z]\w{0,7}(?:\.(?:gz|bz2|xz))?$")
# Numbers, hashes and Message-IDs would swell the vocabulary. A search looks them up whole.
is_opaque = re.compile(r"[\W\d_]*|[\da-fA-F~-]{12,}|[^/ ]*@[^/ ]*").fullmatch
_heading = attrgetter("heading")

# The longest half of a hyphenated word that is joined, in bytes.
_HALF = 14
_IS_LETTER = np.array([byte > 127 or chr(byte).isalpha() for byte in range(256)])
_IS_ALNUM = _IS_LETTER | np.array([chr(byte).isdigit() for byte in range(256)])
_IS_JOINT = np.array([byte in b"-." for byte in range(256)])


def name_of(path: str) -> str:
    """Return a file's or an attachment's name, without folders or suffix."""
    return _SUFFIX.sub("", path.rpartition("/")[2].rpartition(" › ")[2])


def labels(batch: "Batch") -> list[bytes]:
    """Return the labels of each passage."""
    found, last = _joined(batch.pieces), None
    for row, (document, start) in enumerate(zip(batch.owners, batch.starts, strict=True)):
        if document is not last:
            fields = _labelling(tuple(document.fields))
            if is_opaque(document.id) and not (fields or document.sections or start):
                continue  # most records
            last, shared = document, _encoded(_names(document, fields))
            has_headings = any(map(_heading, document.sections))
            outline = _Outline(document.sections) if has_headings else None
        own = shared + _encoded([(Kind.TITLE, document.title)]) if start else shared
        if outline:
            end = start + len(batch.texts[row].decode())
            own += _encoded(outline.headings(start, end, document.title))
        found[row] += own
    return found


def _encoded(pairs: Iterable[tuple[Kind, str]]) -> bytes:
    encoded = b""
    for kind, text in pairs:
        encoded += b"%c%b" % (kind, text[:_MOST_CHARACTERS].encode().translate(_WITHOUT_CONTROLS))
    return encoded


@lru_cache(256)
def _labelling(fields: tuple[str, ...]) -> list[tuple[str, Kind]]:
    return [(name, _FIELDS[name.lower()]) for name in fields if name.lower() in _FIELDS]


def _names(document: Document, fields: list[tuple[str, Kind]]) -> Iterator[tuple[Kind, str]]:
    """Yield the labels that all of a document's passages share."""
    if not is_opaque(document.id):
        *folders, file = document.id.replace(" › ", "/").split("/")
        for folder in folders[-_MOST_FOLDERS:]:
            yield Kind.FOLDER, folder
        spaced = _NAME_GAP.sub(" ", name_of(file))
        # `Taxes2023` is two words in a file's name. In a record's id it is a code.
        parted = spaced if document.row else _NUMBER_GAP.sub(" ", spaced)
        for name in dict.fromkeys([spaced, parted, file]):
            yield Kind.NAME, name
    for field, kind in fields:
        values = document.fields[field]
        if field.lower() in _OF_SENDER:
            values = _sender(field, values)
        if isinstance(values, str):
            values = [values] if kind is Kind.DESCRIPTION else values.split(",")
        if isinstance(values, list):
            yield from ((kind, str(value)) for value in values[:_MOST_VALUES] if value)


def _sender(field: str, value: object) -> object:
    """Pick a mail's sender from a field. A record's `from` may as well be a date or a place."""
    if field == "names":
        return value.get("from") if isinstance(value, dict) else None
    return value if isinstance(value, str) and "@" in value else None


class _Outline:
    """The chain of headings above each section of a document."""

    def __init__(self, sections: tuple[Section, ...]) -> None:
        self._starts = [section.start for section in sections]
        self._chains: list[tuple[Section, ...]] = []
        chain: tuple[Section, ...] = ()
        for section in sections:
            chain = (*(above for above in chain if above.level < section.level), section)
            self._chains.append(chain)

    def headings(self, start: int, end: int, title: str) -> list[tuple[Kind, str]]:
        """List the headings that a stretch of the text is under, and those above them."""
        first = max(bisect_right(self._starts, start) - 1, 0)
        chains = self._chains[first : bisect_left(self._starts, end)][:_MOST_VALUES]
        kinds = {above.heading: Kind.PARENT for chain in chains for above in chain}
        kinds |= {chain[-1].heading: Kind.HEADING for chain in chains}
        return [(kind, text) for text, kind in kinds.items() if text not in ("", title)]


def _joined(pieces: list[bytes]) -> list[bytes]:
    """For each title and body, write its two-part words (`Wi-Fi`, `Vue.js`) as one, in a label."""
    margin = b" " * (_HALF + 2)
    data = np.frombuffer(text := b" ".join([margin, *pieces, margin]), np.uint8)
    joints = (data - np.uint8(ord("-")) < 2).nonzero()[0]
    joints = joints[_IS_LETTER[data[joints - 1]] & _IS_ALNUM[data[joints + 1]]]
    edges, is_two_parts = [], np.ones(len(joints), bool)
    for step in -1, 1:
        length = _IS_ALNUM[data[joints[:, None] + step * np.arange(1, _HALF + 2)]].argmin(axis=1)
        edge = joints + step * (length + 1)
        is_two_parts &= (length > 0) & ~(_IS_JOINT[data[edge]] & _IS_ALNUM[data[edge + step]])
        is_two_parts &= (data[edge] != ord("_")) & (data[edge] != ord("/"))
        edges.append(edge)
    ends = np.fromiter(map(len, pieces), int, len(pieces)).cumsum() + np.arange(len(pieces))
    passages = (ends[1::2] + len(margin) + 1).searchsorted(joints)
    found, mark = [b""] * (len(pieces) // 2), bytes([Kind.JOINED])
    columns = (array[is_two_parts].tolist() for array in (passages, edges[0] + 1, joints, edges[1]))
    for passage, start, joint, stop in zip(*columns, strict=True):
        found[passage] += mark + (text[start:joint] + text[joint + 1 : stop]).lower()
    return found
