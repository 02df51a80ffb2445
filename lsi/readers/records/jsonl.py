"""JSON Lines: one record to a line."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import orjson

from lsi.readers import limits
from lsi.readers.decode import NotText, to_text
from lsi.readers.records.rows import Record, Row
from lsi.readers.source import Source, Unreadable, too_deep, too_large
from lsi.readers.values import to_json

# Small enough for its records to stay in the cache until they are used.
BLOCK_BYTES = 1 << 15


def rows(source: Source, is_utf8: bool) -> Iterator[Row]:
    """Parse each line. UTF-8 with line feeds needs no decoding first."""
    if is_utf8 and b"\n" in source.head():
        return chain.from_iterable(_batches(source))
    lines = enumerate(source.lines(), 1)
    return ((row, _record(line.encode())) for row, line in lines if line.strip())


def parse(data: bytes) -> Any:
    """Parse JSON, with what Python and JavaScript write beyond it: NaN, and half an emoji."""
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        try:
            return to_json(json.loads(to_text(data), strict=False))
        except RecursionError:
            raise too_deep() from None
        except NotText as error:
            raise Unreadable(str(error)) from None
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, " if b"\n" in data.strip() else ""
            raise Unreadable(f"not JSON at {place}column {error.colno}: {error.msg}") from None


def as_record(value: Any) -> Record | Unreadable:
    if isinstance(value, str):
        return {"text": value}
    return value if isinstance(value, dict) else Unreadable("not a JSON object or string")


def _batches(source: Source) -> Iterator[Iterable[Row]]:
    """Parse a block of lines in one call, and line by line only if something in it is amiss."""
    stream = source.stream
    row = 1
    while block := stream.read(BLOCK_BYTES):
        rest = stream.readline(limits.WHOLE_BYTES)
        if len(rest) == limits.WHOLE_BYTES:
            raise too_large("a line")
        block = (block + rest).removesuffix(b"\n")
        joined = block.replace(b"\n", b",\n")
        lines = len(joined) - len(block) + 1
        try:
            records = orjson.loads(b"[%b]" % joined)
        except orjson.JSONDecodeError:
            records = []
        if len(records) == lines and set(map(type, records)) == {dict}:
            yield enumerate(records, row)
        else:
            numbered = enumerate(block.split(b"\n"), row)
            yield ((number, _record(line)) for number, line in numbered if line.strip())
        row += lines


def _record(line: bytes) -> Record | Unreadable:
    try:
        return as_record(parse(line.rstrip()))
    except Unreadable as error:
        return error
