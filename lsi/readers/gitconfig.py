"""A repository's settings, read as git-config(1) describes. git need not be installed.

`configparser` does not know git's quoting, subsections and includes.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from lsi.readers import wildcards

# A variable's full name, and its value. One without `=` has None.
Setting = tuple[str, str | None]

_INCLUDE_DEPTH = 10  # git's limit
_QUOTED = r'"(?:\\.|[^"\\\n])*"'
_ENTRY = re.compile(
    rf"\[(?P<section>[\w.-]+)(?:[ \t]+(?P<subsection>{_QUOTED}))?\]"
    rf'|(?P<name>[\w-]+)[ \t]*(?:=[ \t]*(?P<value>(?:{_QUOTED}|\\.|[^"\\#;\n])*))?'
    r"|\S[^\n]*",  # a comment, or a line that cannot be read
    re.DOTALL,
)
_ESCAPES = {'"': "", "\\\n": "", '\\"': '"', "\\\\": "\\", "\\n": "\n", "\\t": "\t", "\\b": "\b"}


class Excludes(NamedTuple):
    """The user's and the repository's lists of excludes, and core.ignoreCase."""

    files: tuple[Path, Path]
    ignore_case: bool


def excludes(work_tree: str) -> Excludes:
    git_dir = Path(work_tree, ".git")
    if git_dir.is_file():  # a submodule or a second work tree
        git_dir = Path(work_tree, _text(git_dir).removeprefix("gitdir:").strip())
    common = git_dir / _text(git_dir / "commondir").strip()
    files = [*_system_files(), *_user_files(), common / "config", git_dir / "config.worktree"]
    # An include may depend on a remote that is only set further on.
    urls = [
        value
        for key, value in _Reader(git_dir).settings(files)
        if value and key.startswith("remote.") and key.endswith(".url")
    ]
    settings = dict(_Reader(git_dir, urls).settings(files))
    users = settings.get("core.excludesfile")
    users_file = _xdg_file("ignore") if users is None else os.path.expanduser(users)
    ignore_case = _is_true(settings.get("core.ignorecase", ""))
    return Excludes((Path(work_tree, users_file), common / "info/exclude"), ignore_case)


def _system_files() -> list[Path]:
    if _is_true(os.environ.get("GIT_CONFIG_NOSYSTEM", "")):
        return []
    if (named := os.environ.get("GIT_CONFIG_SYSTEM")) is not None:
        return [Path(named)]
    installations = [Path("/")]
    if sys.platform == "win32":
        if program := shutil.which("git"):  # in cmd, bin or mingw64/bin
            installations = list(Path(program).parents[1:3])
        else:
            usual = "%ProgramFiles%/Git", "%LocalAppData%/Programs/Git"
            installations = [Path(os.path.expandvars(folder)) for folder in usual]
    return [folder / "etc/gitconfig" for folder in installations]


def _user_files() -> list[Path]:
    if (named := os.environ.get("GIT_CONFIG_GLOBAL")) is not None:
        return [Path(named)]
    return [_xdg_file("config"), Path(os.path.expanduser("~/.gitconfig"))]


def _xdg_file(name: str) -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git", name)


def _is_true(value: str | None) -> bool:
    return value is None or bool(re.fullmatch(r"true|yes|on|[-+]?0*[1-9]\d*", value.lower()))


def _text(file: Path) -> str:
    """A file that is missing or cannot be read sets nothing."""
    try:
        data = file.read_bytes() if file.is_file() else b""
    except OSError:
        return ""
    return os.fsdecode(data).removeprefix("\ufeff").replace("\r\n", "\n")


def _parse(text: str) -> Iterator[Setting]:
    """Sections and names are lowered. Subsections keep their case."""
    section = ""
    for entry in _ENTRY.finditer(text):
        if entry["section"]:
            section = entry["section"].lower()
            if entry["subsection"]:
                section += "." + re.sub(r"\\(.)", r"\1", entry["subsection"][1:-1])
        elif entry["name"]:
            yield f"{section}.{entry['name'].lower()}", entry["value"] and _unquote(entry["value"])


def _unquote(value: str) -> str:
    value = re.sub(r"\A(?:\\\n|[ \t])+", "", value).rstrip(" \t")
    return re.sub(r'(?s)"|\\.', lambda found: _ESCAPES.get(found[0], found[0]), value)


class _Reader(NamedTuple):
    """Follows includes. Its fields are what their conditions ask about."""

    git_dir: Path
    remote_urls: Sequence[str] = ()

    def settings(self, files: Sequence[Path], within: Sequence[str] = ()) -> Iterator[Setting]:
        for file in files:
            real = os.path.realpath(file)
            if real in within or len(within) > _INCLUDE_DEPTH:
                continue
            for key, value in _parse(_text(file)):
                if value and "\0" not in value and self._includes(key, os.path.dirname(real)):
                    included = file.parent / os.path.expanduser(value)
                    yield from self.settings([included], [*within, real])
                else:
                    yield key, value

    def _includes(self, key: str, folder: str) -> bool:
        if not (found := re.fullmatch(r"includeif\.(hasconfig:[^:]*|[^:]*):(.*)\.path", key)):
            return key == "include.path"
        kind, pattern = found.groups()
        if kind == "hasconfig:remote.*.url":
            return _any_match(pattern, self.remote_urls)
        if pattern.endswith("/"):
            pattern += "**"
        if kind == "onbranch":
            branches = re.findall(r"^ref: refs/heads/(.+)", _text(self.git_dir / "HEAD"))
            return _any_match(pattern, branches)
        if kind not in ("gitdir", "gitdir/i"):
            return False
        start, slash, rest = pattern.partition("/")
        if start == "." or start.startswith("~"):
            base = Path(folder, os.path.expanduser(start))
            pattern = re.sub(r"[*?[]", r"\\\g<0>", _real(base).rstrip("/")) + slash + rest
        elif start and not os.path.isabs(pattern):
            pattern = "**/" + pattern
        return _any_match(pattern, [self.git_dir.as_posix(), _real(self.git_dir)], kind != "gitdir")


def _real(path: Path) -> str:
    return os.path.realpath(path).replace(os.sep, "/")


def _any_match(pattern: str, texts: Sequence[str], ignore_case: bool = False) -> bool:
    regex, _ = wildcards.translate(os.fsencode(pattern), ignore_case)
    matches = wildcards.compile_regex(regex, ignore_case).fullmatch
    return any(matches(os.fsencode(text)) for text in texts)
