"""What a search can be asked, checked once for every front end."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypedDict

from lsi.errors import UsageError

LONGEST_QUERY = 100_000
# The limit on a text that a client sends to the API or over MCP.
LONGEST_REMOTE_TEXT = 20_000
OPERATORS_HELP = 'Read "a phrase", -word, word*, a OR b and field:value in the query.'

Texts = str | Iterable[str] | None
# Texts to fold in. Each is a string, or a list of tokens.
Passages = str | Iterable[str | list[str]]
Where = Texts | Mapping[str, Any]


class Encodes(Protocol):
    """A sentence encoder of the caller's own, such as a SentenceTransformer."""

    def encode(self, texts: list[str], /) -> Any:
        """Return a row of numbers for each text."""


EncoderChoice = str | os.PathLike[str] | Encodes


class FilterOptions(TypedDict, total=False):
    where: Where
    path: Texts
    exclude: Texts
    phrase: Texts
    without: Texts


FILTERS = tuple(FilterOptions.__annotations__)


class SearchOptions(FilterOptions, total=False):
    """The options of `lsi search` and `lsi similar`."""

    mode: str
    scaling: float
    min_score: float | None
    passages: bool
    distinct: bool
    explain: bool
    encoder: EncoderChoice | None


class QueryOptions(SearchOptions, total=False):
    """Adds the options that only `lsi search` has."""

    correct: bool
    prefix: bool
    operators: bool
    sort: str | None


class Filters(NamedTuple):
    """`allows_nothing` is set if a filter was an empty list, as in `where={"owner": []}`."""

    where: tuple[str, ...] = ()
    path: tuple[str, ...] = ()
    phrase: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    allows_nothing: bool = False

    @classmethod
    def of(
        cls,
        where: Where = None,
        path: Texts = None,
        phrase: Texts = None,
        without: Texts = None,
        exclude: Texts = None,
    ) -> "Filters":
        """Take each as one text or several, and `where` also as a mapping from field to values."""
        paths = several(path)
        is_empty = path is not None and not paths
        if isinstance(where, Mapping):
            choices = {name: several("" if v is None else v) for name, v in where.items()}
            is_empty |= not all(choices.values())
            where = [f"{name} =={value}" for name, values in choices.items() for value in values]
        others = several(phrase), several(without), several(exclude)
        return cls(several(where), paths, *others, is_empty)


def several(texts: Texts) -> tuple[str, ...]:
    """Take one text or several. A path or a number, as ids often are, stands for its text."""
    if texts is None:
        return ()
    is_several = isinstance(texts, Iterable) and not isinstance(texts, str)
    return tuple(map(str, texts)) if is_several else (str(texts),)


@dataclass(frozen=True)
class Options:
    """With `passages`, a document may be listed once for each passage. With `distinct`, a text
    is listed once however many documents hold it. With `prefix`, the last word is unfinished."""

    n: int = 10
    mode: str = "hybrid"
    scaling: float = 1.0
    min_score: float | None = None
    passages: bool = False
    distinct: bool = False
    explain: bool = False
    correct: bool = True
    prefix: bool = False
    encoder: EncoderChoice | None = None
    operators: bool = False
    sort: str | None = None
    filters: Filters = Filters()  # noqa: RUF009 (a tuple)

    @classmethod
    def of(cls, n: int, given: SearchOptions) -> "Options":
        options: dict[str, Any] = dict(given)
        filters = {name: options.pop(name) for name in FILTERS if name in options}
        return cls(n, filters=Filters.of(**filters), **options)

    @property
    def order(self) -> tuple[str, bool]:
        """The field to sort by, and whether its largest value comes first."""
        sort = self.sort or "id"
        name, colon, direction = sort.rpartition(":")
        if colon and direction.lower() in ("asc", "desc"):
            return name, direction.lower() == "desc"
        return sort, False

    def __post_init__(self) -> None:
        check_count(self.n)
        check_scaling(self.scaling)
        if self.min_score is not None and not -1 <= self.min_score <= 1:
            raise UsageError(f"--min-score {self.min_score} is out of range. Give -1 to 1.")


def check_names(given: Iterable[str], options: type) -> None:
    """Refuse a name that the TypedDict `options` lacks."""
    if unknown := sorted(set(given) - options.__annotations__.keys()):
        known = ", ".join(options.__annotations__)
        raise UsageError(f"No option is called {unknown[0]}. The options are: {known}.")


def check_count(n: int) -> None:
    if n < 1:
        raise UsageError(f"-n {n} is out of range. Give 1 or more.")


def check_scaling(scaling: float) -> None:
    if not -2 <= scaling <= 4:
        raise UsageError(f"--scaling {scaling} is out of range. Give -2 to 4; 0 to 1 is usual.")
