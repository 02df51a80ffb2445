"""`--where`: conditions on documents' fields."""

import json
import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array
from lsi.store.collection import Collection, cached

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d.*)?)?", re.ASCII)
_MOST_FACETS = 50
_RANGES: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Condition(NamedTuple):
    field: str
    relation: str
    value: str

    @classmethod
    def parse(cls, text: str) -> "Condition":
        match = _CONDITION.fullmatch(text)
        if not match:
            raise UsageError(f"--where {text} lacks a field or a value. Write it as FIELD=VALUE.")
        condition = cls(match[1].strip(), match[2].replace("==", "="), match[3].strip())
        is_ordered = _NUMBER.fullmatch(condition.value) or _DATE.fullmatch(condition.value)
        if condition.relation in _RANGES and not is_ordered:
            raise UsageError(f"--where {text} needs a number, or a date written as 2026-01-31.")
        return condition

    def holds(self, stored: str) -> bool:
        """Test one value. For `!=` this is still equality: the caller inverts it."""
        compare: Callable[[Any, Any], bool] = _RANGES.get(self.relation, operator.eq)
        wanted = self.value
        if _DATE.fullmatch(stored) and (_DATE.fullmatch(wanted) or re.fullmatch(r"\d{4}", wanted)):
            # To the precision asked for, so that a day includes all its hours.
            return bool(compare(stored[: len(wanted)].replace(" ", "T"), wanted.replace(" ", "T")))
        # Zeros in front make a code, which is equal only to itself but can still be ordered.
        number = stored if compare is operator.eq else re.sub(r"^0+(?=\d)", "", stored)
        if _NUMBER.fullmatch(number) and _NUMBER.fullmatch(wanted):
            return bool(compare(_number(number), _number(wanted)))
        return compare is operator.eq and stored.casefold() == wanted.casefold()


def _number(text: str) -> float:
    """Keep long integers exact."""
    return int(text) if text.isdigit() and len(text) < 100 else float(text)


@cached(1)
def field_values(collection: Collection) -> dict[str, dict[str, list[int]]]:
    """For each field, and each of its values as text, list the documents that have it."""
    import orjson

    fields: dict[str, dict[str, list[int]]] = {}
    for number, stored in enumerate(collection.snapshot.documents.fields.all()):
        if stored[:1] == "{":
            for name, value in orjson.loads(stored).items():
                _note(fields, name, value, number)
    return fields


def _note(fields: dict[str, dict[str, list[int]]], name: str, value: Any, number: int) -> None:
    if isinstance(value, dict):
        for key, member in value.items():
            _note(fields, f"{name}.{key}", member, number)
    elif isinstance(value, list):
        fields.setdefault(name, {})
        for member in value:
            _note(fields, name, member, number)
    else:
        text = (
            value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)
        )
        fields.setdefault(name, {}).setdefault(text, []).append(number)


def facets(collection: Collection) -> dict[str, dict[str, int]]:
    """Count the values of the fields that sort the documents into a few groups."""
    found = {}
    for name, values in field_values(collection).items():
        if 1 < len(values) <= _MOST_FACETS and max(map(len, values.values())) > 1:
            found[name] = {value: len(values[value]) for value in sorted(values) if value}
    return found


def values_of(collection: Collection, field: str) -> list[tuple[str, list[int]]]:
    """Pair a field's values with their documents. Letter case is free, and id and title count."""
    fields, wanted = field_values(collection), field.casefold()
    if names := [name for name in fields if name.casefold() == wanted]:
        return [pair for name in names for pair in fields[name].items()]
    own = {"id": collection.snapshot.documents.ids, "title": collection.snapshot.documents.titles}
    if wanted not in own:
        known = ", ".join([*own, *sorted(fields)][:50])
        raise UsageError(f"No document has a field called {field}. The fields are: {known}.")
    return [(value, [number]) for number, value in enumerate(own[wanted].all())]


def matching(collection: Collection, texts: tuple[str, ...]) -> Array:
    """Mark the documents that meet every condition. Equalities on one field are alternatives."""
    size = len(collection.snapshot.documents)
    allowed = np.ones(size, bool)
    alternatives: dict[str, Array] = {}
    for condition in map(Condition.parse, texts):
        holds = np.zeros(size, bool)
        pairs = values_of(collection, condition.field)
        holds[
            [number for value, numbers in pairs if condition.holds(value) for number in numbers]
        ] = True
        if condition.relation == "=":
            holds |= alternatives.get(condition.field.casefold(), False)
            alternatives[condition.field.casefold()] = holds
        else:
            allowed &= ~holds if condition.relation == "!=" else holds
    for holds in alternatives.values():
        allowed &= holds
    return allowed
