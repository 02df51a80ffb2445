"""Which fields of a record are its id, its title and its text.

The fields' names decide where they can. Otherwise their values in the whole file do.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from lsi.errors import SourceError
from lsi.readers.secrets import is_password_column
from lsi.readers.source import Empty, ReadOptions, Source, Withheld
from lsi.readers.values import to_text

ID_NAMES = ("_id", "id")
TITLE_NAMES = ("title", "subject", "headline")
# These are a title only if there is no `text` field. Beside one, they are usually metadata.
WEAK_TITLE_NAMES = ("summary", "name")
PROSE_NAMES = ("body", "content", "contents", "description", "abstract", "message", "comment")
# A field is prose if its values have this many words on average, or if a tenth are sentences.
PROSE_WORDS = 3
SENTENCE_WORDS = 8
# Yet it is a label, such as a status, if it is shorter than this and its values repeat this often.
LABEL_WORDS = 6
LABEL_REPEATS = 5
# The share of a large table's rows in which an id may be missing or repeated.
ID_FAULTS = 0.01
# Distinct values kept of each field. More would judge it more surely, and more slowly.
SAMPLE_SIZE = 512

_ID_LIKE = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|key))$|[a-z](?:Id|ID)$"
    r"|(?i:^(?:case|incident|invoice|issue|order|ticket)[ _-]?(?:number|no\.?|nr\.?|#))$"
)
# Two Thai, kana or Han characters count as a word, since these scripts have no spaces.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]{2}|(?<!\S)[^\w\s]?[^\W\d_][^\s\u3040-\u9fff]*")
_COUNTED_CHARACTERS = 200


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


class Sample:
    """A field's distinct values with the lowest hashes, which are the same in any order of rows."""

    def __init__(self) -> None:
        self.filled = 0
        self._uses: Counter[int] = Counter()
        self._words: dict[int, int] = {}
        self._highest = 2**64

    def add(self, values: Sequence[Any]) -> None:
        texts = Counter(values if set(map(type, values)) == {str} else map(to_text, values))
        self.filled += len(values) - texts.pop("", 0)
        for text, uses in texts.items():
            if (key := xxh3_64_intdigest(text.encode())) <= self._highest:
                self._uses[key] += uses
                self._words[key] = self._words.get(key) or count_words(text)
        if len(self._uses) > SAMPLE_SIZE:
            keys = sorted(self._uses)
            self._highest = keys[SAMPLE_SIZE - 1]
            for key in keys[SAMPLE_SIZE:]:
                del self._uses[key], self._words[key]

    @property
    def repeats(self) -> float:
        return self._uses.total() / max(len(self._uses), 1)

    @property
    def has_words(self) -> bool:
        return any(self._words.values())

    @property
    def is_prose(self) -> bool:
        counts = self._words.values()
        mean = sum(counts) / max(len(counts), 1)
        if 10 * sum(count >= SENTENCE_WORDS for count in counts) >= len(counts) > 0:
            return True
        return mean >= (LABEL_WORDS if self.repeats >= LABEL_REPEATS else PROSE_WORDS)


class RoleSurvey:
    """Samples the fields whose roles their names leave open."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._samples: dict[str, Sample] = defaultdict(Sample)
        self._records = 0
        self._prose: dict[str, bool] = {}
        self.names: dict[str, None] = {}

    def add(self, columns: Mapping[str, Sequence[Any]], records: int, named: Roles) -> None:
        """Take in the columns of some records whose names give them the same roles."""
        self._records += records
        self.names |= dict.fromkeys(columns)
        lacks_id = not (named.id or self._source.options.id)
        lacks_text = not (named.text or self._source.options.text)
        for name, values in columns.items():
            if lacks_text or (lacks_id and _ID_LIKE.search(name)):
                self._samples[name].add(values)

    @property
    def is_settled(self) -> bool:
        """Whether no later record can change the roles of those so far."""
        return not self._samples and not (self.names and self._unknown_option())

    def roles(self, names: Collection[str]) -> Roles:
        """Choose for a record with these fields."""
        options = self._source.options
        id, title, text = roles_by_name(names, options)
        if not (id or options.id):
            id = next((name for name in names if self._is_id(name)), "")
        if not (text or options.text):
            rest = [name for name in names if name not in (id, title)]
            text = tuple(filter(self._is_prose, rest))
            if self._source.named and not (text or (title and self._has_prose)):
                text = tuple(name for name in rest if self._samples[name].has_words)
        return Roles(id, title, text)

    def overall(self) -> Roles:
        """Choose for a record with every field. Refuse a file that has nothing to search."""
        listing = ", ".join(self.names)
        if unknown := self._unknown_option():
            option, name = unknown
            raise SourceError(
                f"{self._source.label} has no field {name!r}. Give {option} one of: {listing}."
            )
        roles = self.roles(self.names)
        if not (self._source.named or roles.text or self._is_prose(roles.title)):
            raise Withheld("data with no prose: name the file to index it")
        if not (roles.text or roles.title):
            raise Empty(f"no field holds words: choose among {listing} with --text")
        return roles

    @cached_property
    def _has_prose(self) -> bool:
        return bool(_find(self.names, "text")) or any(map(self._is_prose, self.names))

    def _unknown_option(self) -> tuple[str, str] | None:
        options = self._source.options
        asked = [("--id", options.id), ("--title", options.title)]
        asked += [("--text", name) for name in options.text]
        return next(((o, name) for o, name in asked if name and not _find(self.names, name)), None)

    def _is_id(self, name: str) -> bool:
        if name not in self._samples or not _ID_LIKE.search(name):
            return False
        sample, rows = self._samples[name], self._records
        # A row of units and one of totals have no id.
        is_filled = rows - sample.filled <= max(2, ID_FAULTS * rows) and 2 * sample.filled > rows
        return is_filled and sample.repeats <= 1 + ID_FAULTS

    def _is_prose(self, name: str) -> bool:
        if not self._source.named and is_password_column(name):
            return False  # A passphrase looks like prose, and is withheld only if it stays a field.
        if name not in self._prose:
            sample = self._samples[name]
            is_named = name.casefold() in PROSE_NAMES
            self._prose[name] = sample.has_words if is_named else sample.is_prose
        return self._prose[name]


def roles_by_name(names: Collection[str], options: ReadOptions) -> Roles:
    """The roles that the options and the usual names give."""
    id = _find(names, options.id) if options.id else _find(names, *ID_NAMES)
    text = tuple(filter(None, (_find(names, name) for name in options.text or ["text"])))
    if options.title:
        return Roles(id, _find(names, options.title), text)
    titles = TITLE_NAMES if text or options.text else TITLE_NAMES + WEAK_TITLE_NAMES
    return Roles(id, _find([name for name in names if name not in text], *titles), text)


def is_usual_name(name: str) -> bool:
    usual = "text", *ID_NAMES, *TITLE_NAMES, *WEAK_TITLE_NAMES, *PROSE_NAMES
    return name.casefold() in usual or bool(_ID_LIKE.search(name) and count_words(name) < 4)


def count_words(text: str) -> int:
    """Count the words of the longest paragraph, so that a list of tags is not prose."""
    return max(len(_WORD.findall(part, 0, _COUNTED_CHARACTERS)) for part in text.split("\n\n"))


def _find(names: Collection[str], *wanted: str) -> str:
    """The first of the wanted fields that there is, however it is capitalised."""
    folded = {name.strip().casefold(): name for name in reversed(list(names))}
    found = (name if name in names else folded.get(name.strip().casefold()) for name in wanted)
    return next(filter(None, found), "")
