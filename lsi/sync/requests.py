"""What a user can ask of a run that writes."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import chain, islice
from typing import Any, TypedDict

from lsi.options import EncoderChoice, check_names
from lsi.progress import Progress
from lsi.readers.source import ReadOptions
from lsi.settings import Settings
from lsi.text.words import is_token_list

STANDARD_INPUT = "-"
_LIKE_A_PATH = re.compile(r"[^\s:]*[/\\]\S*|\S+\.[A-Za-z]\w{0,7}|-")
_LISTS = "stop_words", "text", "include", "exclude", "replace"

Paths = str | os.PathLike[str] | Iterable[Any]


class BuildOptions(TypedDict, total=False):
    """The options of `lsi index`. Those left out, or None, stay as the index has them."""

    weighting: str | None
    dims: int | float | str | None
    gap: float | None
    language: str | None
    normalize: bool | None
    stop_words: Iterable[str] | None
    id: str | None
    title: str | None
    text: str | Sequence[str] | None
    lines: bool | None
    include: str | Sequence[str] | None
    exclude: str | Sequence[str] | None
    table: str | None
    query: str | None
    encoding: str | None
    ocr: bool | None
    replace: str | Sequence[str] | None
    root: str | os.PathLike[str] | None
    rebuild: bool
    keep_both: bool
    strict: bool
    jobs: int | None
    memory: int | str | None
    cluster: Any
    encoder: EncoderChoice | None
    progress: Progress | None


@dataclass(frozen=True)
class Request:
    """`settings` and `reading` hold only the options that were given: the rest stay as stored."""

    paths: Sequence[str] = ()
    objects: Iterable[Any] | None = None
    # Whether the objects are lists of tokens.
    has_tokens: bool = False
    refresh: bool = False
    remove: Sequence[str] = ()
    remove_sources: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    rebuild: bool = False
    keep_both: bool = False
    strict: bool = False
    jobs: int | None = None
    memory: int | str | None = None
    cluster: Any = None
    encoder: EncoderChoice | None = None
    root: str | os.PathLike[str] | None = None
    # A refresh looks only at these absolute paths, and at what is below them.
    within: Sequence[str] | None = None

    @classmethod
    def of(cls, sources: Paths, documents: Iterable[Any] | None, given: BuildOptions) -> "Request":
        """With neither sources nor documents, ask for a refresh."""
        check_names(given, BuildOptions)
        options: dict[str, Any] = {k: v for k, v in given.items() if v is not None}
        options.pop("progress", None)
        for name in options.keys() & _LISTS:
            value = options[name]
            options[name] = (value,) if isinstance(value, str | os.PathLike) else tuple(value)
        settings, reading = (
            {part.name: options.pop(part.name) for part in fields(kind) if part.name in options}
            for kind in (Settings, ReadOptions)
        )
        paths, objects = _paths_and_objects(sources)
        if documents is not None:
            objects = documents if objects is None else chain(objects, documents)
        first = []
        if objects is not None and not hasattr(objects, "columns"):
            first = list(islice(objects := iter(objects), 1))
            objects = chain(first, objects)
        return cls(
            paths,
            objects,
            has_tokens=any(map(is_token_list, first)),
            refresh=not paths and objects is None,
            remove_sources=[os.fspath(source) for source in options.pop("replace", ())],
            settings=settings,
            reading=reading,
            **options,
        )


def _paths_and_objects(sources: Any) -> tuple[list[str], Iterable[Any] | None]:
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)], None
    if hasattr(sources, "columns"):
        return [], sources
    is_one = isinstance(sources, Mapping) or any(hasattr(sources, n) for n in ("text", "metadata"))
    items = iter([sources] if is_one else sources)
    head = list(islice(items, 100))
    names = [item for item in head if isinstance(item, str | os.PathLike)]
    if not head:
        return [], None
    if not _are_paths(names):
        return [], chain(head, items)
    paths, objects = [], []
    for item in chain(head, items):
        if isinstance(item, str | os.PathLike):
            paths.append(os.fspath(item))
        else:
            objects.append(item)
    return paths, objects or None


def _are_paths(names: list[Any]) -> bool:
    """Tell paths, even mistyped ones, from texts. One text that names a folder is still a text."""
    sure = [
        not isinstance(name, str) or os.path.lexists(name) or bool(_LIKE_A_PATH.fullmatch(name))
        for name in names
    ]
    rest = [name for name, is_sure in zip(names, sure, strict=True) if not is_sure]
    return (any(sure) or len(names) == 1) and all(len(name.split()) == 1 for name in rest)
