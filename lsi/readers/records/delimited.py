"""CSV and TSV, with any of the usual separators."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice

from lsi.readers import limits
from lsi.readers.records.tables import Line, table_documents
from lsi.readers.source import Item, Source, Unreadable

# On a tie the earlier wins: a comma is the likeliest to occur by chance.
SEPARATORS = "\t;|,"
SAMPLE_LINES = 200

_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')


def read(source: Source) -> Iterator[Item]:
    return table_documents(grid(source), source)


def grid(source: Source) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.WHOLE_BYTES))
    lines = source.lines()
    head = list(islice(lines, SAMPLE_LINES))
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        separator, head = hint[1], head[1:]
    else:
        separator, _ = find_separator(head)
    return _parse(chain(head, lines), separator)


def find_separator(lines: list[str]) -> tuple[str, float]:
    """The separator that cuts the most rows into equally many cells, and the share of them."""

    def regularity(separator: str) -> tuple[float, int]:
        rows = [cells for _, cells in _parse(lines, separator) if cells]
        widths = Counter(len(cells) for cells in rows if isinstance(cells, list) and len(cells) > 1)
        return max(((n / len(rows), width) for width, n in widths.items()), default=(0, 0))

    scores = {separator: regularity(separator) for separator in SEPARATORS}
    best = max(scores, key=lambda separator: scores[separator][0])
    share = scores[best][0]
    return best if share else ",", share


def _parse(lines: Iterable[str], separator: str) -> Iterator[Line]:
    """Split lines into rows. A stray quote costs at most its own row, and not those after it."""
    unread = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(unread, ""):
            taken.append(line)
            yield line

    def start() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)

    rows = start()
    for row in count(1):
        taken.clear()
        try:
            yield row, next(rows)
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            yield row, _parse_loosely(taken[0], separator)
            rows = start()


def _parse_loosely(line: str, separator: str) -> list[str] | Unreadable:
    if separator == "\t":
        return line.split(separator)  # Many writers of TSV give a quote no meaning.
    if line.count('"') % 2:
        return Unreadable("a quote is never closed")
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
