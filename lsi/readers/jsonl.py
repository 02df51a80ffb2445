"""JSON Lines: one record to a line."""

import codecs
import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson

from lsi.readers import limits
from lsi.readers.records import Row, documents
from lsi.readers.source import Item, Source, Unreadable, too_deep, too_large
from lsi.readers.values import to_json


def read(source: Source) -> Iterator[Item]:
    return documents(_rows(source), source)


def parse(data: bytes) -> Any:
    """Parse JSON, with what Python and JavaScript write beyond it: NaN, and half an emoji."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        try:
            return to_json(json.loads(data, strict=False))
        except RecursionError:
            raise too_deep() from None
        except UnicodeDecodeError:
            raise Unreadable("not UTF-8, as JSON must be") from None
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, " if b"\n" in data.strip() else ""
            raise Unreadable(f"not JSON at {place}column {error.colno}: {error.msg}") from None


def as_record(value: Any) -> dict[str, Any] | Unreadable:
    if isinstance(value, str):
        return {"text": value}
    return value if isinstance(value, dict) else Unreadable("not a JSON object or string")


def _rows(source: Source) -> Iterator[Row]:
    if source.head().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Unreadable("UTF-16 text: save it as UTF-8, as JSON Lines must be")
    most = limits.WHOLE_BYTES
    for row, line in enumerate(iter(partial(source.stream.readline, most), b""), 1):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            if len(line) == most:
                raise too_large(f"row {row}") from None
            if line.isspace():
                continue
            try:
                record = parse(line.rstrip())
            except Unreadable as error:
                yield row, error
                continue
        yield row, record if type(record) is dict else as_record(record)
