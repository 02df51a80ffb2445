"""Any value -> text or JSON that an index can store."""

import datetime
import json
import math
import numbers
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import orjson
import xxhash

from lsi.readers import decode, limits
from lsi.readers.source import Unreadable, too_deep

# Shorter texts are re-encoded outright, which is faster than a search for surrogates. Longer ones
# are searched first, to spare the copy.
_SHORT_TEXT = 2**20
_SURROGATE = re.compile("[\ud800-\udfff]")
# The integers that orjson reads and writes. Any other is kept as a string of its digits.
_LOWEST, _HIGHEST = -(2**63), 2**64 - 1
_INTEGER_LENGTH = len(str(_HIGHEST))
# Turns what an integer is made of into 0, and what may come before one in JSON into a space.
_INTEGER_SHAPE = bytes.maketrans(b"-123456789:,[\t\r\n", b"0" * 10 + b" " * 6)


def clean(text: str) -> str:
    """Replace NUL and lone surrogates, which SQLite cannot hold."""
    if not text.isascii() and (len(text) < _SHORT_TEXT or _SURROGATE.search(text)):
        text = text.encode(errors="replace").decode()
    return text.replace("\0", " ")


def to_json(value: Any, depth: int = 0) -> Any:
    """Convert a value to JSON's types. Dates become ISO strings; what is missing becomes None."""
    if isinstance(value, str):
        return clean(str(value))
    if value is None or isinstance(value, bool):
        return value
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, numbers.Integral):
        return int(value) if _LOWEST <= int(value) <= _HIGHEST else str(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {clean(str(key)): to_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [to_json(item, depth + 1) for item in value]
    if isinstance(value, bytes) or type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        return to_json(value.tolist(), depth + 1)
    return clean(str(value))


def to_text(value: Any, depth: int = 0) -> str:
    """The words in a JSON value, with a paragraph for each member of a list or object."""
    if isinstance(value, str):
        return value.replace("\0", " ")
    if depth > limits.NESTING:
        raise too_deep()
    if isinstance(value, list | dict):
        members = value.values() if isinstance(value, dict) else value
        return "\n\n".join(filter(None, (to_text(member, depth + 1) for member in members)))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))  # Spreadsheets and data frames turn 7 into 7.0.
    return "" if value is None else str(value)


def parse_json(data: bytes) -> Any:
    """Parse JSON, with the NaN and lone surrogates that Python and JavaScript also write."""
    if (value := parse_plain_json(data)) is not None:
        return value
    try:
        return to_json(json.loads(decode.to_text(data), strict=False, parse_int=_integer))
    except RecursionError:
        raise too_deep() from None
    except decode.NotText as error:
        raise Unreadable(str(error)) from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, " if b"\n" in data.strip() else ""
        raise Unreadable(f"not JSON at {place}column {error.colno}: {error.msg}") from None


def parse_plain_json(data: bytes) -> Any:
    """Parse with orjson. Return None if it fails, or might round a long integer to a float."""
    if b" " + b"0" * _INTEGER_LENGTH in data.translate(_INTEGER_SHAPE):
        return None
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        return None


def _integer(digits: str) -> int | str:
    """`int` refuses more than 4,300 digits."""
    return int(digits) if len(digits) <= _INTEGER_LENGTH else digits


def content_id(title: str, text: str, fields: Mapping[str, Any] | None = None) -> str:
    """A short id that stays the same when rows or columns are moved or renamed."""
    values = sorted(filter(None, map(to_text, (fields or {}).values())))
    return xxhash.xxh3_64_hexdigest(orjson.dumps([title, text, values]))[:12]
