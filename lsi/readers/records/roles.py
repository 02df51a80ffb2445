"""Decide which fields of a set of records are the id, the title and the text."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lsi.errors import SourceError
from lsi.readers.source import Source, Unreadable
from lsi.readers.values import to_text

Columns = Mapping[str, list[Any]]

ID_NAMES = ("_id", "id")
TITLE_NAMES = ("title", "subject", "headline")
# Without a `text` field these serve as a title too. Beside one, they are more often about it.
WEAK_TITLE_NAMES = ("summary", "name")
PROSE_NAMES = ("body", "content", "contents", "description", "abstract", "message", "comment")
# The mean number of words from which a field is prose. Names and labels have fewer.
PROSE_WORDS = 3
# A field is a label, however wordy, if it is this short and each value occurs this many times.
LABEL_WORDS = 6
LABEL_REPEATS = 5

_ID_LIKE = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|key))$|[a-z](?:Id|ID)$"
    r"|(?i:^(?:case|incident|invoice|issue|order|ticket)[ _-]?(?:number|no\.?|nr\.?|#))$"
)
# Two Thai, kana or Han characters count as a word, since these scripts have no spaces.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{2}|(?<!\S)[^\w\s]?[^\W\d_][^\s\u3040-\u9fff]*")
_JUDGED_CHARACTERS = 200


class Roles(NamedTuple):
    """Field names. An empty `id` or `title` means that there is none."""

    id: str
    title: str
    text: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [name for name in (self.id, self.title, *self.text) if name]

    def __str__(self) -> str:
        parts = [f"id from {self.id!r}" if self.id else "ids from the content"]
        if self.title:
            parts.append(f"title from {self.title!r}")
        if self.text:
            parts.append(f"text from {', '.join(map(repr, self.text))}")
        return "; ".join(parts)


def choose_roles(columns: Columns, source: Source) -> Roles:
    """Choose from the options, and else from a sample of each field's values."""
    options = source.options
    id = _require(options.id, "--id", columns, source) if options.id else _guess_id(columns)
    text = tuple(_require(name, "--text", columns, source) for name in options.text)
    if not text and (name := _find(columns, "text")):
        text = (name,)
    if options.title:
        title = _require(options.title, "--title", columns, source)
    else:
        free = {name: values for name, values in columns.items() if name not in text}
        title = _find(free, *TITLE_NAMES)
        if not title and not text:
            title = _find(free, *WEAK_TITLE_NAMES)
    if text:
        return Roles(id, title, text)

    rest = {name: values for name, values in columns.items() if name not in (id, title)}
    text = tuple(name for name, values in rest.items() if _is_prose(name, values))
    if text or (title and _is_prose(title, columns[title])):
        return Roles(id, title, text)
    if not source.named:
        raise Unreadable("data with no prose: name the file to index it")
    text = tuple(name for name, values in rest.items() if _mean_words(values) > 0)
    if not text and not title:
        raise Unreadable(f"no field holds words: choose among {_listing(columns)} with --text")
    return Roles(id, title, text)


def _find(columns: Columns, *wanted: str) -> str:
    """The first of the wanted fields that there is, however it is capitalised."""
    for name in wanted:
        if name in columns:
            return name
        for column in columns:
            if column.strip().casefold() == name.strip().casefold():
                return column
    return ""


def _require(name: str, option: str, columns: Columns, source: Source) -> str:
    if found := _find(columns, name):
        return found
    raise SourceError(
        f"{source.label} has no field {name!r}. Give {option} one of: {_listing(columns)}."
    )


def _listing(columns: Columns) -> str:
    return ", ".join(columns)


def _guess_id(columns: Columns) -> str:
    if name := _find(columns, *ID_NAMES):
        return name
    for name, values in columns.items():
        if _ID_LIKE.search(name):
            ids = list(filter(None, map(to_text, values)))
            # A row of units or of totals has no id.
            if len(set(ids)) == len(ids) > max(len(values) - 3, len(values) / 2):
                return name
    return ""


def _is_prose(name: str, values: list[Any]) -> bool:
    words = _mean_words(values)
    if name.casefold() in PROSE_NAMES:
        return words > 0
    texts = list(filter(None, map(to_text, values)))
    is_label = words < LABEL_WORDS and len(set(texts)) * LABEL_REPEATS <= len(texts)
    return words >= PROSE_WORDS and not is_label


def _mean_words(values: list[Any]) -> float:
    """Count the words in a value's longest line, so that a list of tags is not prose."""
    counts = [
        max(len(_WORD.findall(part, 0, _JUDGED_CHARACTERS)) for part in text.split("\n\n"))
        for text in map(to_text, values)
        if text
    ]
    return sum(counts) / len(counts) if counts else 0
