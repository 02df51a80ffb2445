"""`--where`: conditions on documents' fields."""

import re
from bisect import bisect_left, bisect_right
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array
from lsi.query.fields import DATE, NUMBER, Field, Ordered, comparable, fields_of, number
from lsi.store.collection import Collection

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|~=|==?|<|>)(.*)", re.DOTALL)
_RANGES = "<", "<=", ">", ">="
_YEAR = re.compile(r"\d{4}", re.ASCII)
# Zeros in front make a code, which is equal only to itself but can still be ordered.
_CODE = re.compile(r"[+-]?0\d")
_AGE = re.compile(r"(\d{1,4})([hdwmy])", re.ASCII)
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 365.25 / 12, "y": 365.25}
_DAYS_AGO = {"today": 0, "yesterday": 1}


class Condition(NamedTuple):
    field: str
    relation: str
    value: str

    @classmethod
    def parse(cls, collection: Collection, text: str) -> "Condition":
        """Read a condition, with an age such as 7d as the date so long ago."""
        match = _CONDITION.fullmatch(text)
        if not match:
            raise UsageError(f"--where {text} lacks a field or a value. Write it as FIELD=VALUE.")
        name, relation, value = match[1].strip(), match[2].replace("==", "="), match[3].strip()
        field = fields_of(collection).named(name)
        if (date := _date_at(value)) and relation != "~=" and field.dates.keys:
            if _AGE.fullmatch(value):  # within the last seven days, or not
                relation = {"=": ">=", "!=": "<"}.get(relation, relation)
            value = date
        if relation in _RANGES and not (NUMBER.fullmatch(value) or DATE.fullmatch(value)):
            raise UsageError(
                f"--where {text} needs a number or, for a field of dates, 2026-01-31 or 7d."
            )
        return cls(name, relation, value)

    def codes(self, field: Field) -> list[int] | Array:
        """Find the values that meet it. For `!=` those are the equal ones: the caller inverts."""
        wanted = self.value
        if self.relation == "~=":
            return _containing(field, comparable(wanted))
        found = [np.zeros(0, int)]
        if DATE.fullmatch(wanted) or _YEAR.fullmatch(wanted):
            # To the precision asked for, so that a day includes all its hours.
            date = wanted.replace(" ", "T")
            found.append(self._within(field.dates, date, date + "\U0010ffff"))
        if self.relation in _RANGES:
            if NUMBER.fullmatch(wanted):
                found.append(self._within(field.numbers, number(wanted), number(wanted)))
            return np.concatenate(found)
        equal = [] if (code := field.code(wanted)) is None else [code]
        if NUMBER.fullmatch(wanted) and not _CODE.match(wanted):
            same = self._within(field.numbers, number(wanted), number(wanted)).tolist()
            equal += [code for code in same if not _CODE.match(field.values[code])]
        return [*equal, *np.concatenate(found).tolist()]

    def _within(self, ordered: Ordered, first: Any, last: Any) -> Array:
        """All from `first` to `last` count as equal to the value."""
        start, stop = bisect_left(ordered.keys, first), bisect_right(ordered.keys, last)
        parts = {"<": (0, start), "<=": (0, stop), ">": (stop, None), ">=": (start, None)}
        return ordered.codes[slice(*parts.get(self.relation, (start, stop)))]


def _date_at(age: str) -> str:
    """Return the local date of `today` or `yesterday`, the minute of `7d`, or else ""."""
    now = datetime.now()
    if age.lower() in _DAYS_AGO:
        return (now - timedelta(_DAYS_AGO[age.lower()])).date().isoformat()
    if match := _AGE.fullmatch(age):
        span = min(timedelta(int(match[1]) * _DAYS[match[2]]), now - datetime.min)
        return (now - span).isoformat(timespec="minutes")
    return ""


def _containing(field: Field, wanted: str) -> list[int]:
    """Find the values that hold some whole words. With a `*`, the last may go on."""
    text = wanted.removesuffix("*")
    # Chinese and the like put no spaces around a word.
    before = r"(?<![^\W_])" if text[:1].isalnum() and text[0] < "\u0e00" else ""
    after = r"(?![^\W_])" if wanted[-1:].isalnum() and wanted[-1] < "\u0e00" else ""
    search = re.compile(before + re.escape(text) + after).search
    return [code for code, key in enumerate(field.keys) if key and text in key and search(key)]


def matching(collection: Collection, texts: tuple[str, ...]) -> Array:
    """Mark the documents that meet every condition. Equalities on one field are alternatives."""
    size = len(collection.snapshot.documents)
    allowed = np.ones(size, bool)
    alternatives: dict[str, Array] = {}
    for text in texts:
        condition = Condition.parse(collection, text)
        field, holds = fields_of(collection)[condition.field], np.zeros(size, bool)
        holds[field.holders(condition.codes(field))] = True
        if condition.relation == "=":
            name = comparable(condition.field)
            alternatives[name] = holds | alternatives.get(name, False)
        else:
            allowed &= ~holds if condition.relation == "!=" else holds
    for holds in alternatives.values():
        allowed &= holds
    return allowed
