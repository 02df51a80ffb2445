"""What a build is given: the documents that arrive, and what becomes of those already stored."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from lsi.document import Document
from lsi.linalg.arrays import Array
from lsi.store.catalog import Catalog


class Origin(NamedTuple):
    """The number of a document's file, and its row in that file."""

    file: int
    row: int


@dataclass(frozen=True)
class Outcome:
    """The part of a change set that is known only when every source has been read.

    `gone` lists the stored documents that are removed or replaced, by number, in rising order.
    `moved` has those that stay as they are but for their origin. `root` is in its stored form.
    """

    gone: Array
    moved: Mapping[int, Origin]
    catalog: Catalog
    root: Any


@dataclass(frozen=True)
class ChangeSet:
    """`arriving` yields each new or changed document with the number of its file.

    It is read once, and `outcome` is called once, after that. `source_bytes` estimates how much
    there is to read, so that a large build can start its workers early.
    """

    arriving: Iterable[tuple[Document, int]]
    outcome: Callable[[], Outcome]
    source_bytes: int = 0
