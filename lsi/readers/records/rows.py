"""Records -> documents, for every format that holds rows or objects."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from lsi.document import Document, Skipped
from lsi.readers import limits
from lsi.readers.records.roles import Columns, Roles, choose_roles
from lsi.readers.records.spellings import Converter, converters_for
from lsi.readers.source import Item, Note, Source, Unreadable, too_deep
from lsi.readers.values import content_id, to_json, to_text

Record = dict[str, Any]
# A row's number, with its record of JSON values or the reason why it has none.
Row = tuple[int, Record | Unreadable]

# Records from which the roles of the fields are judged.
SAMPLE_ROWS = 1000


def documents(rows: Iterable[Row], source: Source, *, typed: bool = True) -> Iterator[Item]:
    """Make a document of each record, using the records up.

    Dates are text in some local spelling, and so are numbers in a format that is not `typed`.
    """
    rows = iter(rows)
    head = list(islice(rows, SAMPLE_ROWS))
    if not head:
        return iter(())
    sample = [record for _, record in head if isinstance(record, dict)]
    if not sample:
        raise Unreadable(source.bad_row(*head[0]).reason)
    rows = chain(head, rows)
    if any(isinstance(value, dict) for record in sample for value in record.values()):
        rows = ((row, _flatten(record)) for row, record in rows)
        sample = [flat for flat in map(_flatten, sample) if isinstance(flat, dict)]

    names = dict.fromkeys(chain.from_iterable(sample))
    columns: Columns = {name: [record.get(name) for record in sample] for name in names}
    roles = choose_roles(columns, source)
    kept = {name: columns[name] for name in names if name not in roles.names}
    converters, doubts = converters_for(kept, dates_only=typed)
    notes = [str(roles), *doubts]
    remarks = [Note(f"{source.label}: {note}.") for note in notes]
    return chain(remarks, _convert(rows, roles, converters, source))


def checked(row: int, value: Any) -> Row:
    """Make a row of a mapping that may hold values of any type."""
    try:
        return row, to_json(value)
    except Unreadable as error:
        return row, error


def _convert(
    rows: Iterable[Row], roles: Roles, converters: dict[str, Converter], source: Source
) -> Iterator[Document | Skipped]:
    """The hot loop: a field that is already a clean string costs no call."""
    # No record has the key None, so a role that is unfilled needs no branch.
    id_key: Any = roles.id or None
    title_key: Any = roles.title or None
    used = roles.names
    # Usually one field is the text, and no field has two roles.
    text_key = roles.text[0] if len(roles.text) == 1 and len(set(used)) == len(used) else None
    for row, record in rows:
        if type(record) is not dict:
            yield source.bad_row(row, record)
            continue
        try:
            if text_key:
                id = record.pop(id_key, "")
                title = record.pop(title_key, "")
                text = record.pop(text_key, "")
            else:
                id, title = record.get(id_key), record.get(title_key)
                text = [record.get(key) for key in roles.text]
                record = {key: value for key, value in record.items() if key not in used}
            if type(text) is not str or "\0" in text:
                text = to_text(text)
            if type(title) is not str or "\0" in title:
                title = to_text(title)
            if type(id) is not str or "\0" in id:
                id = to_text(id)
            if not title and (not text or text.isspace()):
                raise Unreadable(f"no text in {', '.join(roles.text or [roles.title])}")
            for value in record.values():
                if type(value) is not str and isinstance(value, list | dict):
                    to_json(value)  # Refuses what is nested too deeply to store.
            for key in converters:
                if type(record.get(key)) is str:
                    record[key] = converters[key](record[key])
            yield Document(id or content_id(title, text, record), text, title, record, (), row)
        except Unreadable as error:
            yield source.bad_row(row, error)


def _flatten(record: Record | Unreadable) -> Record | Unreadable:
    """Lift the members of nested objects: {"user": {"name": x}} becomes {"user.name": x}."""
    if not isinstance(record, dict):
        return record
    for _ in range(limits.NESTING):
        if not any(isinstance(value, dict) for value in record.values()):
            return record
        flat: Record = {}
        for key, value in record.items():
            if isinstance(value, dict):
                flat |= {f"{key}.{name}": member for name, member in value.items()}
            else:
                flat[key] = value
        record = flat
    return too_deep()
