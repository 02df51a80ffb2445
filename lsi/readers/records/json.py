"""JSON Lines, and JSON: a list of records, bare or in an envelope, or a single object."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from lsi.document import Document, Skipped
from lsi.readers import limits
from lsi.readers.records.roles import ID_NAMES
from lsi.readers.records.rows import Record, Row, documents
from lsi.readers.registry import suffix_of
from lsi.readers.source import Empty, Item, Source, Unreadable, Withheld, too_large
from lsi.readers.values import parse_json, parse_plain_json, to_text

# An object is an envelope if one of its members holds records, and this share of its text.
ENVELOPE_SHARE = 0.5
# Lines parsed in one call: few enough for their records to stay in the cache until they are used.
BLOCK_BYTES = 1 << 15

_LIST_OF_RECORDS = re.compile(r"\s*\[\s*[{\]]")


def read(source: Source) -> Iterator[Item]:
    """Read JSON or JSON Lines, since either is often saved under the other's name."""
    # JSON is UTF-8 by its specification, and then the parser takes the bytes as they are.
    head = source.head().decode(errors="replace")
    is_utf8 = not (source.options.encoding or any(c in head[:-1] for c in "\0\ufeff\ufffd"))
    head = head if is_utf8 else source.head_text()
    first, _, rest = head.strip().partition("\n")
    is_named_so = suffix_of(source.path) in ("jsonl", "ndjson")
    # An object that opens and closes on the first line is a record, even if it is broken.
    is_object = first.startswith("{") and first.rstrip().endswith("}")
    is_record = is_object and rest.lstrip()[:1] not in ",]}"
    if is_record or (is_named_so and not _LIST_OF_RECORDS.match(head)):
        if is_utf8 and "\n" in head:
            return documents(chain.from_iterable(_line_blocks(source)), source)
        lines = ((row, line) for row, line in enumerate(source.lines(), 1) if line.strip())
        return documents(((row, _line_record(line.encode())) for row, line in lines), source)
    data = source.data() if is_utf8 else source.text().encode()
    value = parse_json(data) if data.strip() else []
    if (records := _records_in(value)) is None:
        return _lone_record(_as_record(value), source)
    if records and not source.named and not any(isinstance(record, dict) for record in records):
        raise Withheld("a list of values: name the file to index it")
    return documents(enumerate(map(_as_record, records), 1), source)


def _lone_record(record: Record | Unreadable, source: Source) -> Iterator[Item]:
    """A file of one object has its path as id. Its own id counts with --id, or in a named file."""
    if isinstance(record, Unreadable):
        raise record
    if not record:
        raise Empty("empty")
    ids = {key: record[key] for key in ID_NAMES if key in record}
    items = documents([(1, record)], source)
    if source.options.id or (ids and source.named):
        yield from items
        return
    for item in items:
        if isinstance(item, Document):
            yield replace(item, id="", row=0, fields={**ids, **item.fields})
        elif isinstance(item, Skipped):
            yield item


def _records_in(value: Any) -> list[Any] | None:
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or "text" in value:
        return None
    members = list(value.values())
    if len(members) > 1 and all(
        isinstance(member, dict) and member.keys() == members[0].keys() for member in members
    ):
        return [{"id": key} | member for key, member in value.items()]
    least = ENVELOPE_SHARE * len(to_text(value))
    for member in members:
        if isinstance(member, list | dict) and len(to_text(member)) > least:
            records = _records_in(member)
            if records and any(isinstance(record, dict) for record in records):
                return records
    return None


def _as_record(value: Any) -> Record | Unreadable:
    if isinstance(value, str):
        return {"text": value}
    return value if isinstance(value, dict) else Unreadable("not a JSON object or string")


def _line_blocks(source: Source) -> Iterator[Iterable[Row]]:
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
        records = parse_plain_json(b"[%b]" % joined) or []
        if len(records) == lines and set(map(type, records)) == {dict}:
            yield enumerate(records, row)
        else:
            numbered = enumerate(block.split(b"\n"), row)
            yield ((number, _line_record(line)) for number, line in numbered if line.strip())
        row += lines


def _line_record(line: bytes) -> Record | Unreadable:
    try:
        return _as_record(parse_json(line.rstrip()))
    except Unreadable as error:
        return error
