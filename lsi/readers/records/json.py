"""JSON: a list of records, bare or in an envelope, or one object that is one document."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lsi.document import Document, Skipped
from lsi.readers.records import jsonl
from lsi.readers.records.roles import ID_NAMES
from lsi.readers.records.rows import Record, documents
from lsi.readers.registry import suffix_of
from lsi.readers.source import Empty, Item, LeftOut, Source, Unreadable
from lsi.readers.values import to_text

# An object is an envelope if one of its members holds records, and this share of its text.
ENVELOPE_SHARE = 0.5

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
    is_record = (
        first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip()[:1] not in ",]}"
    )
    if is_record or (is_named_so and not _LIST_OF_RECORDS.match(head)):
        return documents(jsonl.rows(source, is_utf8), source)
    data = source.data() if is_utf8 else source.text().encode()
    value = jsonl.parse(data) if data.strip() else []
    if (records := _records_in(value)) is None:
        return _lone_record(jsonl.as_record(value), source)
    if records and not source.named and not any(isinstance(record, dict) for record in records):
        raise LeftOut("a list of values: name the file to index it")
    return documents(enumerate(map(jsonl.as_record, records), 1), source)


def _lone_record(record: Record | Unreadable, source: Source) -> Iterator[Item]:
    """One object is known by its file's path, as any other file is, unless its id is asked for."""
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
