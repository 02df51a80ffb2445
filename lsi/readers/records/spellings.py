"""Columns of numbers and dates in a local spelling -> what range filters can compare.

One cell rarely shows what 03/04/2024 or 1,234 means, but its column usually does. Every spelling
is tried on the column, and it is converted if those that fit best agree.
"""

import datetime
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

Converter = Callable[[str], str]
Spelling = Callable[[str], str | None]

# The share of a column's filled cells that a spelling must fit. The rest may be "n/a" and the like.
FIT = 0.6
# As in POSIX, the two-digit years from this one on are in the 1900s.
CENTURY_PIVOT = 69

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_DATE = re.compile(
    r"(?:[a-z]{3,9},? (?=\w+ \w+,? \d{4}))?"
    r"(\d{1,4}|[a-z]{3,9})([-/. ]) ?(\d{1,2}|[a-z]{3,9})(?:\2|,) ?(\d{4}|\d{1,2})"
    r"(?:,?[ t](\d{1,2}):(\d\d)(?::(\d\d))?(\.\d+)?\s?([ap]m)? ?(z|utc|[+-]\d\d:?\d\d)?)?"
)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CURRENCY = r"(?:[$€£¥₹]|USD|EUR|GBP|CHF)?"
_AMOUNT = re.compile(rf"([-−+(]?){_CURRENCY}\s?([-−]?)([\d.,'’\s]*\d)\s?{_CURRENCY}%?([-)]?)")
_DIGITS = {
    point: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:(?:,\d\d)*[{group}'’\s]\d{{3}})+)(?:[{point}](\d+))?"
    )
    for point, group in (".,", ",.")
}
_PLAIN_NUMBER = re.compile(r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?", re.ASCII)


def converters_for(
    columns: Mapping[str, list[Any]], dates_only: bool = False
) -> tuple[dict[str, Converter], list[str]]:
    """Find a converter for each column that needs one, and describe the ambiguous columns."""
    converters: dict[str, Converter] = {}
    doubts = []
    for name, column in columns.items():
        cells = [cell for cell in column if cell and isinstance(cell, str)]
        if all(map(_PLAIN_NUMBER.fullmatch, cells)) or (dates_only and not _has_local_dates(cells)):
            continue
        readings = {spelling: list(map(spelling, cells)) for spelling in _SPELLINGS}
        misses = {spelling: values.count(None) for spelling, values in readings.items()}
        fewest = min(misses.values())
        if fewest > (1 - FIT) * len(cells):
            continue
        best, *rivals = (spelling for spelling in _SPELLINGS if misses[spelling] == fewest)
        disputes = (
            f"{name!r} is kept as typed, since {cell} may be {ours} or {theirs}"
            for rival in rivals
            for cell, ours, theirs in zip(cells, readings[best], readings[rival], strict=True)
            if ours != theirs
        )
        if doubt := next(disputes, ""):
            doubts.append(f"{doubt}. To filter it by range, write it in one of those forms")
        else:
            converters[name] = partial(_respell, best)
    return converters, doubts


def _has_local_dates(cells: list[str]) -> bool:
    return any(_DATE.fullmatch(cell.lower()) and not _ISO_DATE.match(cell) for cell in cells[:20])


def is_number(cell: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(cell) or _number(".", cell) or _number(",", cell))


def _respell(spelling: Spelling, cell: str) -> str:
    return spelling(cell) or cell


def _number(point: str, cell: str) -> str | None:
    amount = _AMOUNT.fullmatch(unicodedata.normalize("NFKC", cell))
    digits = amount and _DIGITS[point].fullmatch(amount[3])
    if not amount or not digits or (amount[1] == "(") != (amount[4] == ")"):
        return None
    if amount[1] == "+":
        return cell  # Perhaps a telephone number, and a float as it stands.
    sign = "-" if amount[1] or amount[2] or amount[4] else ""
    whole = re.sub(r"\D", "", digits[1]) or "0"
    return f"{sign}{whole}.{digits[2]}" if digits[2] else sign + whole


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


_SPELLINGS: tuple[Spelling, ...] = (
    partial(_number, "."),
    partial(_number, ","),
    partial(_date, True),
    partial(_date, False),
)
