"""Find the records that were removed from a format 1 index, where their ids have since changed.

Format 1 knows a removal only by the digest of an id, and an id made from a record's content changes
when the record is read better. What is left to go by is the gap among the stored rows.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from lsi.document import Document


def in_gaps(
    read: Sequence[Document], stored: Sequence[Document], removals: int, is_edited: bool
) -> Iterator[Document]:
    """Yield the records of a file whose rows the index lacked, given the number of `removals`."""
    rows = {document.row for document in stored}
    if not is_edited:
        yield from (document for document in read if document.row not in rows)
        return
    # Rows may have moved, so each is placed by the last one before it that can be recognised.
    by_id = {document.id: document.row for document in stored}
    lines = [max(f"{d.title}\n{d.text}".split("\n"), key=len) for d in stored]
    counts = Counter(lines)
    by_line = {line: d.row for line, d in zip(lines, stored, strict=True) if counts[line] == 1}
    # Removals that left no gap were at the end. Whatever follows those is new.
    first = min((document.row for document in read), default=0)
    last = max(first + len(rows) + removals - 1, *rows, 0)
    shift = 0
    for document in read:
        own_lines = f"{document.title}\n{document.text}".split("\n")
        if row := by_id.get(document.id) or next(filter(None, map(by_line.get, own_lines)), 0):
            shift = row - document.row
        elif (row := document.row + shift) not in rows and row <= last:
            yield document
