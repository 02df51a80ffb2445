"""Ignore files, and the `--include` and `--exclude` patterns, all in git's syntax.

The path of a folder ends with a separator here, so that a pattern such as `build/` can tell.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# Later files win.
IGNORE_FILES = (".gitignore", ".lsiignore")


class Rules(NamedTuple):
    """Patterns that apply below one folder."""

    prefix_length: int
    patterns: "GitIgnoreSpec"
    # Whether any pattern matches. Most paths match none, and learn so in one call.
    screen: re.Pattern[str]

    @classmethod
    def parse(cls, folder: str, lines: Iterable[str]) -> Self:
        from pathspec import GitIgnoreSpec

        spec = GitIgnoreSpec([])
        for line in lines:
            with suppress(ValueError, re.error):  # As in git, a malformed pattern matches nothing.
                spec += GitIgnoreSpec.from_lines([line])
        expressions = [pattern.regex.pattern for pattern in spec.patterns if pattern.regex]
        screen = re.sub(r"\(\?P<\w+>", "(?:", "|".join(expressions))
        return cls(len(os.path.join(folder, "")), spec, re.compile(screen))


def decide(rules: list[Rules], path: str, default: bool = False) -> bool:
    """Whether the rules select a path. The innermost that mention it decide."""
    for prefix_length, patterns, screen in reversed(rules):
        relative = path[prefix_length:].replace(os.sep, "/")
        if screen.search(relative):
            verdict = patterns.check_file(relative).include
            if verdict is not None:
                return verdict
    return default


def rules_in(folder: str) -> list[Rules]:
    """Read a folder's own ignore files."""
    return [
        Rules.parse(folder, os.fsdecode(file.read_bytes()).lstrip("\ufeff").splitlines())
        for name in IGNORE_FILES
        if (file := Path(folder, name)).is_file()
    ]


def inherited_rules(folder: str) -> list[Rules]:
    """Read the ignore files above a folder, as far as the top of its git repository."""
    above: list[str] = []
    top = folder
    while not os.path.exists(os.path.join(top, ".git")):
        if top == os.path.dirname(top):
            return []
        top = os.path.dirname(top)
        above.insert(0, top)
    rules = [found for parent in above for found in rules_in(parent)]
    # Whoever names an ignored folder wants what is in it.
    return [] if decide(rules, os.path.join(folder, "")) else rules
