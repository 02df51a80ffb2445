"""What a user can ask of the builder."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

STANDARD_INPUT = "-"


@dataclass(frozen=True)
class Request:
    """`settings` and `reading` hold only the options that were given: the rest stay as stored."""

    paths: Sequence[str] = ()
    objects: Iterable[Any] | None = None
    refresh: bool = False
    remove: Sequence[str] = ()
    remove_sources: Sequence[str] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    rebuild: bool = False
    keep_both: bool = False
    strict: bool = False
    jobs: int | None = None
