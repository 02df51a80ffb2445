"""Columns of numbers and dates in a local spelling -> what range filters can compare.

One cell rarely shows what 03/04/2024 or 1,234 means. Another cell of its column usually does, such
as 13/04/2024 or 2,5, and failing that another column.
"""

import datetime
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import filterfalse
from typing import Any

Converter = Callable[[str], str]
Spelling = Callable[[str], str | None]
# The two rival spellings of numbers, or of dates.
Kind = tuple[Spelling, Spelling]

# The share of a column's filled cells that must be numbers, or dates, for it to be converted.
FIT = 0.6
# If cells show both spellings, one must be this many times as common. The others are then typos.
MAJORITY = 10
# As in POSIX, the two-digit years from this one on are in the 1900s.
CENTURY_PIVOT = 69
MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "."})

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_DATE = re.compile(
    r"(?:[a-z]{3,9},? (?=\w+ \w+,? \d{4}))?"
    r"(\d{1,4}|[a-z]{3,9})([-/. ]) ?(\d{1,2}|[a-z]{3,9})(?:\2|,) ?(\d{4}|\d{1,2})"
    r"(?:,?[ t](\d{1,2}):(\d\d)(?::(\d\d))?(\.\d+)?\s?([ap]m)? ?(z|utc|[+-]\d\d:?\d\d)?)?"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CURRENCY = r"(?:[$€£¥₹]|USD|EUR|GBP|CHF)?"
_AMOUNT = re.compile(
    rf"([-−+(]?){_CURRENCY}\s?([-−]?)([\d.,'’\s]*\d)([eE][-+]?\d+)?\s?{_CURRENCY}%?([-)]?)"
)
_DIGITS = {
    point: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:(?:,\d\d)*[{group}'’\s]\d{{3}})+)(?:[{point}](\d+))?"
    )
    for point, group in (".,", ",.")
}
_INTEGER = re.compile(r"-?[0-9]+")
# A point that may group thousands, as in 1.200, and one that cannot.
_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_DECIMAL = re.compile(rf"(?!{_GROUPED.pattern}$)-?[0-9]+\.[0-9]+(?:[eE][-+]?[0-9]+)?")
# Quick tests that spare most text the parsers.
_MAY_BE_NUMBER = re.compile(r"\D{0,6}\d[\d.,．，'’\s]{0,60}(?:[eE][-+]?\d+)?\D{0,5}")
_MAY_BE_DATE = re.compile(
    r"((?:[A-Za-z]{3,9},? )?\w{1,9}[-/. －／．] ?\w{1,9}\W{1,2}\d{1,4})(,?[ Tt]\d.{3,30})?"
)


class Exact(str):
    """The text of a workbook's numeric cell. Its point is always a decimal point."""

    __slots__ = ()


@dataclass
class Tally:
    """How many cells of a column are of one kind, and which spelling they show."""

    cells: int = 0
    # The cells that only the first spelling can read, and only the second.
    proofs: list[int] = field(default_factory=lambda: [0, 0])
    # A cell that the two read differently. The smallest is kept, so row order does not matter.
    ambiguous: str = ""
    # Whether each spelling would rewrite some cell.
    rewrites: list[bool] = field(default_factory=lambda: [False, False])

    def add(self, kind: Kind, cell: str, uses: int) -> None:
        first, second = kind[0](cell), kind[1](cell)
        if first or second:
            self.cells += uses
            self.rewrites[0] |= (first or second) != cell
            self.rewrites[1] |= (second or first) != cell
        if first and second and first != second:
            self.ambiguous = min(self.ambiguous or cell, cell)
        elif first != second:
            self.proofs[first is None] += uses

    @property
    def spelling(self) -> int | None:
        """The spelling that the cells prove, if they do."""
        winners = (n for n in (0, 1) if self.proofs[n] > MAJORITY * self.proofs[1 - n])
        return next(winners, None)


@dataclass
class Column:
    filled: int = 0
    integers: int = 0
    exact: int = 0
    numbers: Tally = field(default_factory=Tally)
    dates: Tally = field(default_factory=Tally)

    def tally(self, kind: Kind) -> Tally:
        return self.numbers if kind is NUMBERS else self.dates


class SpellingSurvey:
    """Counts, column by column, the cells that each spelling can read.

    `numbers` is false for a typed format, such as JSON, in which only dates are text.
    """

    def __init__(self, numbers: bool = True) -> None:
        self._has_numbers = numbers
        self.columns: dict[str, Column] = defaultdict(Column)
        # Whether no cell so far needs converting, whatever later rows show.
        self.is_settled = True

    def add(self, name: str, values: Sequence[Any]) -> None:
        column = self.columns[name]
        cells = [value for value in values if type(value) is str]
        column.filled += len(cells)
        # Plain numbers are set aside in bulk, since a table may hold millions.
        are_digits = all(cells) and "".join(cells).encode().isdigit()
        rest = [] if are_digits else list(filterfalse(_INTEGER.fullmatch, cells))
        column.integers += len(cells) - len(rest)
        if self._has_numbers:
            column.exact += len(values) - len(cells)
            column.filled += len(values) - len(cells)
            others = list(filterfalse(_DECIMAL.fullmatch, rest))
            column.numbers.cells += len(values) - len(others)
            column.numbers.proofs[0] += len(rest) - len(others)
            rest = list(filterfalse(_GROUPED.fullmatch, others))
            if grouped := len(others) - len(rest):
                column.numbers.add(NUMBERS, min(filter(_GROUPED.fullmatch, others)), grouped)
        days: Counter[str] = Counter()
        has_times = False
        for cell, uses in Counter(rest).items():
            if len(cell) < 5 and cell.lower() in MISSING:
                column.filled -= uses
            elif not self._has_numbers and _ISO_DATE.match(cell):
                column.dates.cells += uses
            elif date := _MAY_BE_DATE.fullmatch(cell):
                days[date[1]] += uses
                has_times = has_times or bool(date[2] and any(read(cell) for read in DATES))
            if self._has_numbers and _MAY_BE_NUMBER.fullmatch(cell):
                column.numbers.add(NUMBERS, cell, uses)
        for day, uses in days.items():
            column.dates.add(DATES, day, uses)
        if has_times:
            column.dates.rewrites = [True, True]
        if any(column.numbers.rewrites) or any(column.dates.rewrites) or column.exact:
            self.is_settled = False

    def converters(
        self, but: Collection[str] = (), decimal_comma: bool = False, fit: float = FIT
    ) -> tuple[dict[str, Converter], list[str]]:
        """Find a converter for each column that needs one, and note the ambiguous columns."""
        columns = {name: self.columns[name] for name in sorted(self.columns.keys() - but)}
        converters: dict[str, Converter] = {n: str for n in columns if columns[n].exact}
        notes = []
        for kind in NUMBERS, DATES:
            tallies = {
                name: column.tally(kind)
                for name, column in columns.items()
                if column.tally(kind).cells >= fit * column.filled
            }
            shown = {tally.spelling: name for name, tally in tallies.items() if any(tally.proofs)}
            usual, evidence = shown.popitem() if len(shown) == 1 else (None, "")
            for name, tally in tallies.items():
                spelling, cell = tally.spelling, tally.ambiguous
                if spelling is None and (not cell or (kind is NUMBERS and decimal_comma)):
                    spelling = int(decimal_comma)
                elif usual is not None and not any(tally.proofs):
                    spelling = usual
                    if (reading := kind[usual](cell)) != cell:
                        notes.append(f"{cell} in {name!r} is {reading}, to judge by {evidence!r}")
                if spelling is not None:
                    if tally.rewrites[spelling]:
                        converters[name] = lru_cache(256, True)(partial(_respell, kind, spelling))
                # A column of 1.234 and 5.678 is plain decimals. One of 950 and 1.200 may not be.
                elif tally.rewrites[0] or any(tally.proofs) or columns[name].integers:
                    notes.append(
                        f"{name!r} is kept as typed, since {cell} may be {kind[0](cell)} or "
                        f"{kind[1](cell)}. To settle it, write the column in one of those forms"
                    )
        return converters, notes


def is_number(cell: str) -> bool:
    return any(spelling(cell) for spelling in NUMBERS)


def _respell(kind: Kind, spelling: int, cell: str) -> str:
    if type(cell) is Exact:
        return str(cell)
    return kind[spelling](cell) or kind[1 - spelling](cell) or cell


def _number(point: str, cell: str) -> str | None:
    amount = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", cell))
    digits = amount and _DIGITS[point].fullmatch(amount[3])
    if not amount or not digits or (amount[1] == "(") != (amount[5] == ")"):
        return None
    if amount[1] == "+" and not digits[2]:
        return cell  # Perhaps a telephone number.
    sign = "+" if amount[1] == "+" else "-" * bool(amount[1] or amount[2] or amount[5])
    whole = re.sub(r"\D", "", digits[1]) or "0"
    return sign + whole + (f".{digits[2]}" if digits[2] else "") + (amount[4] or "")


def _date(day_first: bool, cell: str) -> str | None:
    match = _DATE.fullmatch(unicodedata.normalize("NFKC", cell).lower())
    if not match:
        return None
    first, separator, second, year, hour, minute, seconds, fraction, half, zone = match.groups()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, year
    elif len(year) < (4 if separator == "." else 2):
        return None  # A version, such as 1.2.10.
    elif first.isdigit() and (day_first or separator == "." or second.isalpha()):
        day, month = first, second
    else:
        month, day = first, second
    if len(year) == 2:
        year = ("19" if int(year) >= CENTURY_PIVOT else "20") + year
    try:
        number = int(month) if month.isdigit() else _MONTHS.split().index(month[:3]) + 1
        date = datetime.date(int(year), number, int(day)).isoformat()
    except ValueError:
        return None
    if not hour:
        return date
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    offset = "Z" if zone in ("z", "utc") else zone or ""
    return f"{date}T{hours:02}:{minute}:{seconds or '00'}{fraction or ''}{offset}"


NUMBERS: Kind = partial(_number, "."), partial(_number, ",")
DATES: Kind = partial(_date, True), partial(_date, False)
