"""The operators that a person may type. Any text parses: what is no operator is plain text.

query := (part | part "OR" part ...)...
part  := ["-"] ('"' words '"' | word "*" | field ":" value) | "-" word | text
"""

import re
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    TEXT = auto()
    PHRASE = auto()
    PREFIX = auto()
    FIELD = auto()


class Part(NamedTuple):
    """`typed` is all of it, and `text` what is left without the operators' marks."""

    kind: Kind
    typed: str
    text: str
    is_negated: bool = False
    field: str = ""

    @classmethod
    def plain(cls, typed: str) -> "Part":
        return cls(Kind.TEXT, typed, typed)

    @property
    def is_plain(self) -> bool:
        return self.kind is Kind.TEXT and not self.is_negated


# Phones and word processors curl the quotes.
_QUOTED = r"""["“„][^"“”„]*+["”“]"""
_PART = re.compile(
    rf"""(?P<minus>-?)(?:
        (?P<phrase>{_QUOTED})[.,;:!?]*+
      | (?P<field>[^\W\d][\w.-]*+)(?::|(?=[<>]))(?P<value>{_QUOTED}|\S++)
      | (?P<prefix>\w[\w.-]*+)\*
      | (?P<word>[^\W\d_][\w.'’-]*(?<![.'’-])(?:\+\+|\#)?)
    )(?!\S) | \S+""",
    re.VERBOSE,
)


def parse(text: str) -> list[list[Part]]:
    """Return the parts of a query, in groups of alternatives."""
    parts = [_part(match) for match in _PART.finditer(text)]
    groups: list[list[Part]] = []
    is_alternative = False
    for place, part in enumerate(parts):
        if is_alternative:
            groups[-1].append(part)
            is_alternative = False
        elif part.typed == "OR" and 0 < place < len(parts) - 1:
            is_alternative = True
        else:
            groups.append([part])
    return groups


def _part(match: re.Match[str]) -> Part:
    typed, is_negated = match[0], bool(match["minus"])
    if match["phrase"]:
        return Part(Kind.PHRASE, typed, match["phrase"][1:-1], is_negated)
    if value := match["value"]:
        value = value[1:-1] if re.fullmatch(_QUOTED, value) else value
        return Part(Kind.FIELD, typed, value, is_negated, match["field"])
    if match["prefix"]:
        return Part(Kind.PREFIX, typed, match["prefix"], is_negated)
    if match["word"] and is_negated:
        return Part(Kind.TEXT, typed, match["word"], is_negated)
    return Part.plain(typed)
