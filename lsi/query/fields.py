"""Documents' fields as columns, for filters, sorting and facets.

The file holds a JSON object for each document. They are parsed once for each state of the index,
and a field is dictionary-encoded when it is first asked for.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress, count
from typing import Any, NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array, Ragged, distinct, offsets_of
from lsi.readers.registry import is_in_maildir
from lsi.readers.source import PART_MARK
from lsi.store.catalog import KnownFile
from lsi.store.collection import Collection, cached
from lsi.store.roots import file_id
from lsi.store.snapshot import Snapshot, parse_sections
from lsi.text.languages import fold

NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
DATE = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[T ]\d\d.*)?)?", re.ASCII)

# A mail's fields of addresses, each with the field that holds those people's names.
_NAMES = {header: f"names.{header}" for header in ("from", "to", "cc", "bcc")}

# Each value with the number of its document.
_Entries = tuple[list[int], list[Any]]


class Ordered(NamedTuple):
    """Those of a field's values that are of one type, in rising order, with the code of each."""

    keys: list[Any]
    codes: Array


class Field:
    """Entry i says that `documents[i]` has `values[codes[i]]`. A list gives several entries.

    Values that differ only in case are one, in its commonest spelling. A missing value is "".
    `keys` are the values' comparable forms, and after them those of the `names` that go with a
    field of addresses. A search for words finds a name too, but it is not sorted or counted.
    """

    def __init__(
        self, documents: Sequence[int] | Array, texts: list[str], names: "Field | None" = None
    ) -> None:
        spellings, by_spelling = _encode(list(map(str.strip, texts)))
        is_ascii = all(map(str.isascii, spellings))
        keys = list(map(str.lower if is_ascii else comparable, spellings))
        self.keys, by_key = (keys, np.arange(len(keys))) if keys == spellings else _encode(keys)
        commonest = np.empty(len(self.keys), int)
        order = np.bincount(by_spelling).argsort(kind="stable")
        commonest[by_key[order]] = order
        self.values = list(map(spellings.__getitem__, commonest.tolist()))
        self.documents, self.codes = np.array(documents, int), by_key[by_spelling]
        self._names = names
        if names:
            self.keys += names.keys

    def code(self, value: str) -> int | None:
        return self._codes.get(comparable(value))

    def holders(self, codes: Array | list[int]) -> Array:
        """Return the documents that have any of some values, one perhaps more than once."""
        is_wanted = np.zeros(len(self.keys), bool)
        is_wanted[codes] = True
        found: Array = self.documents[is_wanted.take(self.codes)]
        if self._names:
            named = self._names.holders(np.flatnonzero(is_wanted[len(self.values) :]))
            return np.append(found, named)
        return found

    @cached_property
    def numbers(self) -> Ordered:
        return self._ordered(NUMBER, number)

    @cached_property
    def dates(self) -> Ordered:
        return self._ordered(DATE, lambda value: value.replace(" ", "T"))

    @cached_property
    def ranks(self) -> Array:
        """Each value's place in a sort: numbers by size, then the rest as text. "" gets -1."""
        texts = [key if key.isascii() else fold(key) for key in self.keys[: len(self.values)]]
        for code, date in zip(self.dates.codes.tolist(), self.dates.keys, strict=True):
            texts[code] = date
        by_text = np.array(sorted(range(len(texts)), key=texts.__getitem__), int)
        ranks = np.empty(len(by_text), int)
        ranks[by_text] = np.arange(len(ranks)) + len(ranks)
        ranks[self.numbers.codes] = np.arange(len(self.numbers.codes))
        if (blank := self.code("")) is not None:
            ranks[blank] = -1
        return ranks

    @cached_property
    def _codes(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self.values)), strict=False))

    def _ordered(self, pattern: re.Pattern[str], parse: Callable[[str], Any]) -> Ordered:
        codes = np.flatnonzero(np.fromiter(map(pattern.fullmatch, self.values), bool))
        keys = [parse(self.values[code]) for code in codes.tolist()]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return Ordered([keys[place] for place in order], codes[order])


def comparable(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().casefold())


def number(text: str) -> float:
    """Keep long integers exact."""
    return int(text) if text.isdigit() and len(text) < 100 else float(text)


def _encode(texts: list[str]) -> tuple[list[str], Array]:
    """Return the distinct texts, and each text's place among them."""
    places = dict(zip(dict.fromkeys(texts), count()))
    return list(places), np.fromiter(map(places.__getitem__, texts), int, len(texts))


def _extension(path: str) -> str:
    if is_in_maildir(f"/{path}"):  # What follows its last dot is a host's name and some flags.
        return "eml"
    stem, _, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if stem else ""


def _members(snapshot: Snapshot, documents: Array) -> dict[int, str]:
    """Name the attachment or archive member that each document is from, if it is from one."""
    ids = snapshot.documents.ids.all()
    marked = [number for number in documents.tolist() if PART_MARK in ids[number]]
    stored = snapshot.documents.sections.at(np.array(marked, int))
    return {
        number: sections[0].part.rpartition(PART_MARK)[2]
        for number, sections in zip(marked, map(parse_sections, stored), strict=True)
        if sections and sections[0].part
    }


def _folders(file: KnownFile) -> list[str]:
    names = file_id(file.path).split("/")[:-1]
    return list(filter(None, accumulate(names, "{}/{}".format)))


# What a file gives those of its documents that have no field of that name.
OF_FILES: dict[str, Callable[[KnownFile], list[str]]] = {
    "modified": lambda file: [file.modified],
    "ext": lambda file: [suffix] if (suffix := _extension(file_id(file.path))) else [],
    "dir": _folders,
}


class Fields(Mapping[str, Field]):
    """Every field by name, in any case. `id`, `title` and mail's names are not listed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._built: dict[str, Field] = {}
        self._entries: dict[str, _Entries] = {}
        # The names that documents brought, by their comparable form.
        self.stored: dict[str, str] = {}
        self._gather("", *_records(snapshot))
        of_files = {name: name for name in OF_FILES} if snapshot.sources else {}
        self._names = of_files | self.stored

    def __iter__(self) -> Iterator[str]:
        return (name for key, name in self._names.items() if key not in _NAMES.values())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return comparable(str(name)) in self._names or comparable(str(name)) in ("id", "title")

    def __getitem__(self, name: str) -> Field:
        if name not in self:
            raise KeyError(name)
        if (key := comparable(name)) not in self._built:
            self._built[key] = self._build(key)
        return self._built[key]

    def named(self, name: str) -> Field:
        """Like indexing, with an error for people."""
        if name not in self:
            known = ", ".join(["id", "title", *sorted(self)][:50])
            raise UsageError(f"No document has a field called {name}. The fields are: {known}.")
        return self[name]

    def _gather(self, prefix: str, documents: list[int], records: list[Any]) -> None:
        """Transpose the records that have the same keys together, which needs no loop per value."""
        alike = defaultdict(list)
        for place, keys in enumerate(map(tuple, records)):
            alike[keys].append(place)
        for keys, places in alike.items():
            owners = [documents[place] for place in places]
            columns = zip(*(records[place].values() for place in places), strict=True)
            for key, values in zip(keys, columns, strict=True):
                self._add(prefix + key, owners, values)

    def _add(self, name: str, documents: list[int], values: Sequence[Any]) -> None:
        kinds = set(map(type, values))
        if kinds != {dict}:
            self.stored.setdefault(comparable(name), name)
        if kinds.isdisjoint((dict, list)):
            owners, held = self._entries.setdefault(comparable(name), ([], []))
            owners += documents
            held += values
            return
        if dict in kinds:
            is_object = [type(value) is dict for value in values]
            self._gather(f"{name}.", *_chosen(documents, values, is_object))
        rows = [v if type(v) is list else () if type(v) is dict else (v,) for v in values]
        if members := list(chain.from_iterable(rows)):
            self._add(name, np.repeat(documents, list(map(len, rows))).tolist(), members)

    def _build(self, key: str) -> Field:
        documents = self._snapshot.documents
        if key not in self._names:
            alive = np.flatnonzero(documents.alive.all())
            return Field(alive, (documents.ids if key == "id" else documents.titles).at(alive))
        owners, values = self._entries.get(key, ([], []))
        texts = [value if type(value) is str else _text(value) for value in values]
        if key not in OF_FILES:
            return Field(owners, texts, self.get(_NAMES[key]) if key in _NAMES else None)
        lacks = documents.alive.all() & (documents.files.all() > 0)
        lacks[[owner for owner, text in zip(owners, texts, strict=True) if text]] = False
        if key == "ext":
            members = _members(self._snapshot, np.flatnonzero(lacks))
            lacks[list(members)] = False
            owners, texts = [*owners, *members], [*texts, *map(_extension, members.values())]
        others = np.flatnonzero(lacks)
        numbers = distinct(documents.files.all()[others])
        files = {file.id: file for file in self._snapshot.catalog().files.values()}
        rows = [OF_FILES[key](files[number]) for number in numbers.tolist()]
        given = np.array([value for row in rows for value in row], object)
        by_file = Ragged(given, offsets_of(np.array(list(map(len, rows)), int)))
        by_document = by_file.take(numbers.searchsorted(documents.files.all()[others]))
        every = np.append(owners, others.repeat(by_document.sizes))
        return Field(every, texts + by_document.values.tolist())


@cached(1)
def fields_of(collection: Collection) -> Fields:
    return Fields(collection.snapshot)


def _records(snapshot: Snapshot) -> _Entries:
    import orjson

    stored = snapshot.documents.fields.all()
    documents, texts = _chosen(range(len(stored)), stored, [text[:1] == "{" for text in stored])
    return documents, orjson.loads(f"[{','.join(texts)}]")


def _chosen(documents: Iterable[int], values: Iterable[Any], marks: list[bool]) -> _Entries:
    return list(compress(documents, marks)), list(compress(values, marks))


def _text(value: Any) -> str:
    return "" if value is None else str(value).lower()
