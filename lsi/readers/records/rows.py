"""Records -> documents, for every format that holds rows or objects.

The fields' roles and spellings are inferred from the whole file, so the order of rows does not
matter. Records stream through until one depends on that inference. The rest are spooled for a
second pass.
"""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, groupby, islice, repeat
from operator import contains
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar, cast

from lsi.document import Document, Skipped
from lsi.readers import limits
from lsi.readers.records.roles import Roles, RoleSurvey, roles_by_name
from lsi.readers.records.spellings import Converter, SpellingSurvey
from lsi.readers.source import Item, Note, Source, Unreadable, too_deep
from lsi.readers.values import content_id, to_json, to_text

Record = dict[str, Any]
# A row's number, with its record of JSON values, the reason why it has none, or its finished item.
Row = tuple[int, Record | Unreadable | Document | Skipped]
# The names of a record's fields, in order.
Shape = tuple[str, ...]
T = TypeVar("T")

# Rows handled at once: enough to spread the cost of a call, and few enough to stay in the cache.
CHUNK_ROWS = 256
# A larger spool moves from memory to a temporary file.
SPOOL_BYTES = 8 * limits.MB


class Spool(SpooledTemporaryFile[bytes], Generic[T]):
    """Keeps chunks for a second pass: on disk once there are many, if it `may_spill`."""

    def __init__(self, may_spill: bool = True) -> None:
        super().__init__(SPOOL_BYTES if may_spill else 0)

    def add(self, chunk: T) -> None:
        pickle.dump(chunk, self, pickle.HIGHEST_PROTOCOL)

    def chunks(self) -> Iterator[T]:
        self.seek(0)
        with suppress(EOFError):
            while True:
                yield pickle.load(self)


def documents(
    rows: Iterable[Row], source: Source, *, typed: bool = True, may_spill: bool = True
) -> Iterator[Item]:
    """Make a document of each record. The records are modified, and become the documents' fields.

    Dates are text in some local spelling, and so are numbers in a format that is not `typed`.
    """
    return chain.from_iterable(_Reader(source, typed).read(iter(rows), may_spill))


def checked(row: int, value: Any) -> Row:
    """Make a row of a mapping that may hold values of any type."""
    try:
        return row, to_json(value)
    except Unreadable as error:
        return row, error


class _Reader:
    """Surveys one file's records a chunk at a time, and converts each as soon as that is safe."""

    def __init__(self, source: Source, typed: bool) -> None:
        self._source = source
        self._roles = RoleSurvey(source)
        self._spellings = SpellingSurvey(numbers=not typed)
        self._by_name = lru_cache(1024)(partial(roles_by_name, options=source.options))
        self._roles_of: Callable[[Shape], Roles] = lru_cache(1024)(self._roles.roles)
        self._first_fault = ""
        self._is_announced = False

    def read(self, rows: Iterator[Row], may_spill: bool) -> Iterator[Sequence[Item]]:
        failure: Exception | None = None
        with Spool[tuple[list[Row], Shape | None]](may_spill) as spool:
            while not failure:
                chunk: list[Row] = []
                try:
                    chunk.extend(islice(rows, CHUNK_ROWS))
                except Exception as error:  # A file that is cut short still gives its first rows.
                    failure = error
                if not chunk:
                    break
                shape = self._survey(chunk)
                if spool.tell() or not self._is_settled():
                    spool.add((chunk, shape))
                else:
                    yield self._announce()
                    yield self._convert(chunk, shape, {})
            if self._first_fault and not self._roles.names:
                raise failure or Unreadable(self._first_fault)
            if spool.tell():
                try:
                    yield self._announce()
                except Unreadable as error:  # A file that was cut short is damaged, not empty.
                    raise failure or error from None
                in_roles = self._roles.overall().names
                converters, notes = self._spellings.converters(but=in_roles)
                yield [Note(f"{self._source.label}: {note}.") for note in notes]
                for chunk, shape in spool.chunks():
                    yield self._convert(chunk, shape, converters)
        if failure:
            raise failure

    def _is_settled(self) -> bool:
        is_all_faults = self._first_fault and not self._roles.names
        return self._roles.is_settled and self._spellings.is_settled and not is_all_faults

    def _announce(self) -> list[Note]:
        """Report the chosen roles, once. Raises if the file has nothing to search."""
        if self._is_announced or not self._roles.names:
            return []
        self._is_announced = True
        return [Note(f"{self._source.label}: {self._roles.overall()}.", routine=True)]

    def _survey(self, chunk: list[Row]) -> Shape | None:
        """Flatten and survey a chunk's records. Return the shape, if all rows have one."""
        records = [record for _, record in chunk if type(record) is dict]
        if columns := _plain_columns(records, len(chunk)):
            self._add(columns, len(records), self._by_name(tuple(columns)))
            return tuple(columns)
        chunk[:] = map(_flatten, chunk)
        records = [record for _, record in chunk if type(record) is dict]
        if len(records) < len(chunk) and not self._first_fault:
            faults = (f"row {row}: {why}" for row, why in chunk if isinstance(why, Unreadable))
            self._first_fault = next(faults, "")
        groups = defaultdict(list)
        for record in records:
            groups[self._by_name(tuple(record))].append(record)
        for named, group in groups.items():
            sparse = defaultdict(list)
            for name, value in chain.from_iterable(map(dict.items, group)):
                sparse[name].append(value)
            self._add(sparse, len(group), named)
        return None

    def _add(self, columns: Mapping[str, Sequence[Any]], records: int, named: Roles) -> None:
        self._roles.add(columns, records, named)
        for name in columns.keys() - named.names:
            self._spellings.add(name, columns[name])

    def _convert(
        self, chunk: list[Row], shared: Shape | None, converters: dict[str, Converter]
    ) -> list[Item]:
        items: list[Item] = []
        for shape, run in [(shared, iter(chunk))] if shared else groupby(chunk, _shape):
            if shape is not None:
                items += self._documents(list(run), shape, converters)
                continue
            for row, item in run:
                is_finished = isinstance(item, Document | Skipped)
                items.append(cast(Item, item) if is_finished else self._source.bad_row(row, item))
        return items

    def _documents(
        self, rows: list[Row], shape: Shape, converters: dict[str, Converter]
    ) -> list[Item]:
        """Convert records of one shape a column at a time, which keeps the loops in C."""
        numbers, records = zip(*cast(list[tuple[int, Record]], rows), strict=True)
        roles, blank = self._roles_of(shape), [""] * len(rows)
        taken = {
            name: _texts(list(map(dict.pop, records, repeat(name)))) for name in set(roles.names)
        }
        ids, titles = taken.get(roles.id, blank), taken.get(roles.title, blank)
        texts, *more = [taken.get(name, blank) for name in roles.text] or [blank]
        if more:
            texts = ["\n\n".join(filter(None, parts)) for parts in zip(texts, *more, strict=True)]
        for name in converters.keys() & records[0].keys():
            for record in records:
                if isinstance(record[name], str):
                    record[name] = converters[name](record[name])
        if not all(ids):
            parts = zip(ids, titles, texts, records, strict=True)
            ids = [id or content_id(title, text, fields) for id, title, text, fields in parts]
        items: list[Item] = list(map(Document, ids, texts, titles, records, repeat(()), numbers))
        if not all(titles):
            reason = f"no text in {', '.join(roles.text) or roles.title or 'any field'}"
            for place, (title, text) in enumerate(zip(titles, texts, strict=True)):
                if not title and (not text or text.isspace()):
                    items[place] = self._source.bad_row(numbers[place], reason)
        return items


def _shape(row: Row) -> Shape | None:
    return tuple(row[1]) if type(row[1]) is dict else None


def _plain_columns(records: list[Record], rows: int) -> dict[str, Sequence[Any]]:
    """The usual case: every row is a flat record with the same fields in the same order."""
    if len(records) < rows or list(chain.from_iterable(records)) != list(records[0]) * rows:
        return {}
    values = list(chain.from_iterable(map(dict.values, records)))
    if not {dict, list}.isdisjoint(map(type, values)):
        return {}
    return {name: values[place :: len(records[0])] for place, name in enumerate(records[0])}


def _texts(values: list[Any]) -> list[str]:
    is_clean = set(map(type, values)) == {str} and not any(map(contains, values, repeat("\0")))
    return values if is_clean else list(map(to_text, values))


def _flatten(row: Row) -> Row:
    """Lift the members of nested objects: {"user": {"name": x}} becomes {"user.name": x}."""
    number, record = row
    if not isinstance(record, dict) or {dict, list}.isdisjoint(map(type, record.values())):
        return row
    try:
        return number, dict(_members(record, "", 0))
    except Unreadable as error:
        return number, error


def _members(record: Record, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    if depth >= limits.NESTING:
        raise too_deep()
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _members(value, f"{prefix}{key}.", depth + 1)
        else:
            if isinstance(value, list):
                to_json(value)  # Refuses what is nested too deeply to store.
            yield prefix + key, value
