"""The table of columns. Reading, writing, erasing, checking and migrating all follow from it.

To store something new, write a function from a `Batch` to its rows, and name it in a line of
`COLUMNS`. Older files read as if the column held zeros, until a writer refits them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Unit(Enum):
    """What a column has a row for. The value names an array with that many rows."""

    DOCUMENT = "alive"
    PASSAGE = "starts"
    WORD = "word_terms"
    TERM = "is_stop"
    ROW = "row_weights"  # of U


class Kind(NamedTuple):
    """The NumPy type of a column's values, and whether rows hold any number of them."""

    dtype: str
    is_ragged: bool = False


# UTF-8, each string ended by a NUL.
STRINGS = Kind("|u1", is_ragged=True)
# Word numbers. The function that makes such a column gives texts, which the build tokenizes.
WORDS = Kind("<i4", is_ragged=True)
# Where the lines of the column of words called NAME start. Kept if there is a NAME.breaks.
BREAKS = Kind("<u4", is_ragged=True)
# Rows whose type and width are those of the first that are written.
MATRIX = Kind("")
BOOL, UINT8, UINT16, INT32, UINT32, UINT64, FLOAT32 = map(
    Kind, ["?", "u1", "<u2", "<i4", "<u4", "<u8", "<f4"]
)


@dataclass(frozen=True)
class Spec:
    """How a column is stored.

    made_by:  "module:function" from a `Batch` to its rows. Without one, the indexer writes it.
    postings: the name of an inverted index to keep of a column of WORDS.
    packed:   whether it is compressed. That costs about a millisecond for each megabyte read.
    blank:    what erasing a row leaves in it. None keeps the row, which must then reveal nothing.
    optional: whether the last rows, or all of them, may be missing.
    """

    unit: Unit
    kind: Kind
    made_by: str = ""
    postings: str = ""
    packed: bool = True
    blank: int | None = 0
    optional: bool = False


DOCUMENT, PASSAGE, WORD, TERM, ROW = Unit

COLUMNS = {
    "ids": Spec(DOCUMENT, STRINGS, packed=False),
    "ids.keys": Spec(DOCUMENT, UINT64, packed=False),
    "titles": Spec(DOCUMENT, STRINGS),
    "fields": Spec(DOCUMENT, STRINGS),
    "sections": Spec(DOCUMENT, STRINGS),
    "files": Spec(DOCUMENT, INT32),
    "rows": Spec(DOCUMENT, INT32),
    "alive": Spec(DOCUMENT, BOOL),
    "texts": Spec(PASSAGE, STRINGS),
    "starts": Spec(PASSAGE, INT32),
    "lines": Spec(PASSAGE, INT32),
    "tokens": Spec(PASSAGE, WORDS, postings="postings"),
    "tokens.breaks": Spec(PASSAGE, BREAKS),
    "labels": Spec(PASSAGE, WORDS, "lsi.text.labels:labels", postings="label_postings"),
    "labels.breaks": Spec(PASSAGE, BREAKS),
    "title_lengths": Spec(PASSAGE, UINT8),
    "lengths": Spec(PASSAGE, UINT16, packed=False),
    "vectors.coarse": Spec(PASSAGE, MATRIX, packed=False),
    "vectors.fine": Spec(PASSAGE, MATRIX, packed=False),
    "vector_lengths": Spec(PASSAGE, FLOAT32, packed=False),
    "norms": Spec(PASSAGE, FLOAT32, packed=False),
    "encoder.keys": Spec(PASSAGE, UINT64, packed=False, optional=True),
    "encoder.vectors": Spec(PASSAGE, MATRIX, packed=False, optional=True),
    "words": Spec(WORD, STRINGS, packed=False),
    "words.keys": Spec(WORD, UINT64, packed=False),
    "word_terms": Spec(WORD, INT32, packed=False, blank=None),
    "word_uses": Spec(WORD, UINT32),
    "stems": Spec(TERM, STRINGS, packed=False),
    "stems.keys": Spec(TERM, UINT64, packed=False),
    "is_stop": Spec(TERM, BOOL, blank=None),
    "term_rows": Spec(TERM, INT32, packed=False, blank=-1),
    "term_vectors": Spec(ROW, MATRIX),
    "row_weights": Spec(ROW, FLOAT32, packed=False, blank=None),
}


class Layout(NamedTuple):
    """One array of the file. If it `divides` another, it holds the offsets of runs in that one.

    An array with a `unit` has a row for each, and an array of offsets one more. One that
    `is_scattered` has small chunks, because a query or an edit touches it in many places.
    """

    dtype: str
    packed: bool
    unit: Unit | None = None
    divides: str = ""
    is_scattered: bool = False


def postings_levels() -> dict[str, tuple[str, str]]:
    """For each column with postings, name those of the fitted passages and of the added ones."""
    return {name: (s.postings, f"added_{s.postings}") for name, s in COLUMNS.items() if s.postings}


def layouts() -> Iterator[tuple[str, Layout]]:
    """Yield every array that the columns are stored in, by name."""
    yield "first_passages", Layout("<i4", True, DOCUMENT, divides=PASSAGE.value)
    for name, spec in COLUMNS.items():
        if spec.kind.is_ragged:
            yield name, Layout(spec.kind.dtype, spec.packed)
            yield f"{name}.offsets", Layout("<i8", True, spec.unit, divides=name)
        else:
            yield name, Layout(spec.kind.dtype, spec.packed, None if spec.optional else spec.unit)
        for level in postings_levels().get(name, ()):
            yield f"{level}.offsets", Layout("<i8", True, divides=f"{level}.passages")
            # Not packed, so that erasing an entry rewrites one page.
            yield f"{level}.passages", Layout("<i4", False, is_scattered=True)
            yield f"{level}.counts", Layout("u1", True)
            yield f"{level}.erased", Layout("<i4", True)
