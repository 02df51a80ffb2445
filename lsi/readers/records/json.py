"""JSON: a list of records, bare or in an envelope, or one object that is one document."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lsi.document import Document, Skipped
from lsi.readers.records import jsonl
from lsi.readers.records.roles import ID_NAMES
from lsi.readers.records.rows import Record, documents
from lsi.readers.source import Item, Source, Unreadable
from lsi.readers.values import to_text

# An object is an envelope if one of its members holds records, and this share of its text.
ENVELOPE_SHARE = 0.5


def read(source: Source) -> Iterator[Item]:
    if is_json_lines(source.head_text().encode()):
        yield from jsonl.read(source)
    elif (data := source.data()).strip():
        value = jsonl.parse(data)
        if (records := _records_in(value)) is not None:
            if not source.named and not any(isinstance(record, dict) for record in records):
                raise Unreadable("a list of values: name the file to index it")
            yield from documents(enumerate(map(jsonl.as_record, records), 1), source)
        else:
            yield from _lone_record(jsonl.as_record(value), source)


def _lone_record(record: Record | Unreadable, source: Source) -> Iterator[Item]:
    """One object is known by its file's path, as any other file is, unless its id is asked for."""
    if isinstance(record, Unreadable):
        raise record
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


def is_json_lines(head: bytes) -> bool:
    """Whether a whole object fills the first line, and more lines follow."""
    first, _, rest = head.strip().partition(b"\n")
    try:
        return bool(rest) and isinstance(jsonl.parse(first), dict)
    except Unreadable:
        return False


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
            if records and isinstance(records[0], dict):
                return records
    return None
