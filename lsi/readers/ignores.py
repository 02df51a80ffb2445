"""Ignore files, and the `--include` and `--exclude` patterns, all in git's syntax.

As in git, a pattern decides only the entry that it matches. What lies in an ignored folder stays
out because the walk does not enter it.
"""

import codecs
import os
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self
from unicodedata import normalize

from lsi.readers import gitconfig, wildcards

GITIGNORE, LSIIGNORE, REPOSITORY = ".gitignore", ".lsiignore", ".git"
RULE_FILES = frozenset([GITIGNORE, LSIIGNORE, REPOSITORY])


class Pattern(NamedTuple):
    """One line of an ignore file."""

    # For the path below the file's folder. Without one, the name alone counts, at any depth.
    path: re.Pattern[bytes] | None
    name: re.Pattern[bytes]
    is_exclude: bool
    only_folders: bool

    @classmethod
    def parse(cls, line: bytes, ignore_case: bool) -> Self:
        text = line.rstrip(b" ")
        if (len(text) - len(text.rstrip(b"\\"))) % 2:  # The first trailing space is escaped.
            text = line[: len(text) + 1]
        body = text.removeprefix(b"!").removesuffix(b"/")
        path, name = wildcards.translate(body.removeprefix(b"/"), ignore_case)
        return cls(
            wildcards.compile_regex(path, ignore_case) if b"/" in body else None,
            wildcards.compile_regex(name, ignore_case),
            is_exclude=not text.startswith(b"!"),
            only_folders=text.endswith(b"/"),
        )


class Rules(NamedTuple):
    """Patterns that apply below one folder. The last one that matches decides."""

    prefix_length: int
    patterns: Sequence[Pattern]
    # The patterns' last components as one regex. A name that fails it can match no pattern.
    prefilter: re.Pattern[bytes]

    @classmethod
    def parse(cls, folder: str, lines: Iterable[str], ignore_case: bool = False) -> Self:
        patterns = [
            Pattern.parse(line, ignore_case)
            for line in re.split(rb"\r?\n", _comparable("\n".join(lines)) + b"\n")
            if line and not line.startswith(b"#")
        ]
        prefilter = wildcards.compile_regex(
            b"|".join(p.name.pattern for p in patterns), ignore_case
        )
        return cls(len(os.path.join(folder, "")), patterns, prefilter)

    def deciding(self, path: str, is_folder: bool) -> Pattern | None:
        relative = _comparable(path[self.prefix_length :].replace(os.sep, "/"))
        name = relative.rpartition(b"/")[2]
        if self.prefilter.fullmatch(name):
            for pattern in reversed(self.patterns):
                if (is_folder or not pattern.only_folders) and (
                    pattern.path.fullmatch(relative)
                    if pattern.path
                    else pattern.name.fullmatch(name)
                ):
                    return pattern
        return None

    def select(self, path: str) -> bool:
        """Whether a file, or a folder above it, is selected. For paths that no walk has reached."""
        ends = (found.start() for found in re.finditer(r"[/\\]", path))
        folders = (path[:end] for end in ends if end > self.prefix_length)
        is_within = any(decide([self], folder, True) for folder in folders)
        return is_within or decide([self], path, False)


def _comparable(text: str) -> bytes:
    """Normalise to NFC, since macOS may store a name decomposed while a pattern is typed whole."""
    return os.fsencode(normalize("NFC", text))


def decide(rules: Sequence[Rules], path: str, is_folder: bool, default: bool = False) -> bool:
    """Whether the rules select a path. Later ones overrule earlier ones."""
    for group in reversed(rules):
        if pattern := group.deciding(path, is_folder):
            return pattern.is_exclude
    return default


class Ignores(NamedTuple):
    """The rules in force in a folder, from the outermost file to the innermost."""

    git: tuple[Rules, ...] = ()
    own: tuple[Rules, ...] = ()
    ignore_case: bool = False

    @classmethod
    def above(cls, folder: str) -> "Ignores":
        """Read every .lsiignore above a folder, and git's files up to the top of the repository."""
        ignores, in_repository = cls(), False
        steps = [str(step) for step in (*reversed(Path(folder).parents), folder)]
        for parent, child in pairwise(steps):
            in_repository |= os.path.exists(os.path.join(parent, REPOSITORY))
            ignores = ignores.within(parent, in_repository)._unhiding(child)
        return ignores

    def within(self, folder: str, with_git: bool = True) -> "Ignores":
        """Add a folder's ignore files. A nested repository inherits no git rules."""
        git, own, ignore_case = self
        if os.path.exists(os.path.join(folder, REPOSITORY)):
            files, ignore_case = gitconfig.excludes(folder)
            git = tuple(rules for file in files for rules in _read(folder, file, ignore_case))
        if with_git:
            git += _read(folder, Path(folder, GITIGNORE), ignore_case)
        return Ignores(git, own + _read(folder, Path(folder, LSIIGNORE)), ignore_case)

    def hide(self, path: str, is_folder: bool, default: bool = False) -> bool:
        return decide(self.git + self.own, path, is_folder, default)

    def _unhiding(self, folder: str) -> "Ignores":
        """Whoever names an ignored folder wants what is in it: drop the patterns that hide it."""
        ignores = self
        while ignores.hide(folder, is_folder=True):
            git, own = (
                tuple(_without(rules.deciding(folder, True), rules) for rules in kind)
                for kind in (ignores.git, ignores.own)
            )
            ignores = ignores._replace(git=git, own=own)
        return ignores


def _without(pattern: Pattern | None, rules: Rules) -> Rules:
    return rules._replace(patterns=[other for other in rules.patterns if other is not pattern])


def _read(folder: str, file: Path, ignore_case: bool = False) -> tuple[Rules, ...]:
    if not os.path.isfile(file):
        return ()
    data = file.read_bytes()
    # Windows PowerShell's > writes UTF-16.
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16", "replace") if is_wide else os.fsdecode(data)
    return (Rules.parse(folder, [text.removeprefix("\ufeff")], ignore_case),)
