"""git's patterns and settings, with git itself as the reference."""

import os
import random
import subprocess

import pytest

from lsi.readers.ignores import Rules, decide
from tests.readers.test_walk import by_git, listing, plant


@pytest.fixture
def top(tmp_path, monkeypatch):
    """A repository in an empty home folder."""
    for name in "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(tmp_path / "system"))
    top = tmp_path / "work/top"
    subprocess.run(["git", "init", "-q", "-b", "topic/one", top], check=True)
    subprocess.run(["git", "remote", "add", "origin", "ssh://example.org/a/b"], cwd=top, check=True)
    return top


@pytest.mark.parametrize("ignore_case", ["false", "true"])
def test_odd_patterns_select_what_git_selects(top, ignore_case):
    names = "a", "B", "ab", "aab", "7", "-", "]", "[", "^", "!", "a ", "a\t", "\\", "é", "*", "a\nb"
    plant(top, *(f"{folder}/{name}" for folder in (".", "d", "d/d", "d/e/d") for name in names))
    subprocess.run(["git", "config", "core.ignoreCase", ignore_case], cwd=top, check=True)
    pieces = [*"aabBd**??/[]!^- \t\\é", "d/", "/**/", "/**", "[:alpha:]", "\\ ", "\r"]
    members = [*"abBZ7]-[^!/\\é", "a-z", "A-Z", "b-a", "\\]", "[:upper:]", "[:punct:]", "[:no:]"]
    chance = random.Random(0)

    def piece():
        if chance.random() < 0.7:
            return chance.choice(pieces)
        return f"[{chance.choice(['', '!'])}{''.join(chance.choices(members, k=2))}]"

    def rule():
        start = chance.choice(["", "", "", "!", "**/", "d/"])
        return start + "".join(piece() for _ in range(chance.choice([1, 1, 2, 3])))

    for _ in range(int(os.environ.get("LSI_TEST_ROUNDS", 120))):
        rules = [rule() for _ in range(4)]
        (top / ".gitignore").write_text("\n".join(rules))
        assert sorted(listing(top)[0]) == by_git(top), rules


@pytest.mark.parametrize(
    ("pattern", "path"),
    [("*a" * 40 + "*b", "a" * 250), ("**/a/" * 25 + "b/*", "a/" * 60 + "a")],
    ids=["stars", "folders"],
)
def test_many_wildcards_do_not_take_exponential_time(pattern, path):
    rules = [Rules.parse("", [pattern])]
    assert not decide(rules, path, False)
    assert decide(rules, path[:-1] + ("b/a" if "/" in path else "b"), False)


ONE, TWO = "[core]\nexcludesFile = ~/one\n", "[core]\nexcludesFile = ~/two\n"
USER, XDG, LOCAL = ".gitconfig", ".config/git/config", "work/top/.git/config"


def include_if(condition):
    return {USER: f'{TWO}[includeIf "{condition}"]\npath = more', "more": ONE}


@pytest.mark.parametrize(
    ("files", "hidden"),
    [
        ({}, "default"),
        ({"system": ONE}, "one"),
        ({"system": ONE, XDG: TWO}, "two"),
        ({XDG: TWO, USER: ONE}, "one"),
        ({USER: ONE, LOCAL: TWO}, "two"),
        ({USER: ONE + TWO}, "two"),
        ({USER: "[core]\nexcludesFile ="}, None),
        ({USER: "[core]\nexcludesFile = ../../one"}, "one"),
        ({USER: "\ufeff[CORE] ExcludesFILE=~/one ; why\r\n# excludesFile = ~/two\r\n"}, "one"),
        ({USER: '[core]\nexcludesFile = ~/"a #b" # why "'}, "a #b"),
        ({USER: "[core]\nexcludesFile = \\\r\n  ~/o\\\nne"}, "one"),
        ({USER: ONE + '[core "x"]\nexcludesFile = ~/two'}, "one"),
        ({USER: ONE + '[alias]\nx = "!a \\"; \\\n[core] excludesFile = ~/two"'}, "one"),
        *(
            ({USER: f"[core]\nexcludesFile = ~/upper\nignoreCase{value}"}, "one")
            for value in ("", " = Yes", "=on", " = 1", ' = "true"')
        ),
        *(
            ({USER: f"[core]\nexcludesFile = ~/upper\nignoreCase ={value}"}, None)
            for value in ("", "no", "0", "False")
        ),
        ({USER: TWO + "[include]\npath = absent\npath = ~/more", "more": ONE}, "one"),
        ({USER: "[include]\npath = more\n" + TWO, "more": ONE}, "two"),
        ({XDG: "[include]\npath = ../a", ".config/a": "[include]path=b", ".config/b": ONE}, "one"),
        *(
            (include_if(condition), "one")
            for condition in (
                "gitdir:~/work/", "gitdir:./work/", "gitdir:top/.git", "gitdir:/", "gitdir/i:WORK/",
                "onbranch:topic/", "hasconfig:remote.*.url:ssh://example.org/**",
            )
        ),
        *(
            (include_if(condition), "two")
            for condition in (
                "gitdir:~/work", "gitdir:WORK/", "onbranch:main", "unknown:**",
                "hasconfig:remote.*.url:ssh://example.org/*",
            )
        ),
    ],
)  # fmt: skip
def test_settings_are_read_as_git_reads_them(top, tmp_path, monkeypatch, files, hidden):
    names = ["a #b", "default", "one", "two"]
    plant(top, *names)
    lists = {name: name for name in names} | {".config/git/ignore": "default", "upper": "ONE"}
    for name, text in (lists | files).items():
        plant(tmp_path, name)
        (tmp_path / name).write_text(text)
    expected = by_git(top)
    monkeypatch.setenv("PATH", "")
    assert listing(top)[0] == expected == [name for name in names if name != hidden]


def test_the_environment_chooses_the_files_of_settings(top, tmp_path, monkeypatch):
    plant(top, "one", "two")
    for name, text in {"one": "one", "two": "two", "system": ONE, USER: TWO, "other": TWO}.items():
        (tmp_path / name).write_text(text)
    for name, value, expected in [
        ("GIT_CONFIG_GLOBAL", os.devnull, ["two"]),
        ("GIT_CONFIG_NOSYSTEM", "1", ["one", "two"]),
        ("GIT_CONFIG_GLOBAL", str(tmp_path / "other"), ["one"]),
    ]:
        monkeypatch.setenv(name, value)
        assert listing(top)[0] == by_git(top) == expected


def test_a_second_work_tree_shares_settings_and_excludes(top, tmp_path):
    second = tmp_path / "second"
    for command in (
        "-c user.name=a -c user.email=a@example.org commit -q --allow-empty -m a",
        "worktree add -q ../../second",
        "config core.ignoreCase true",
    ):
        subprocess.run(["git", *command.split()], cwd=top, check=True)
    plant(second, "one", "two")
    (top / ".git/info/exclude").write_text("ONE")
    assert listing(second)[0] == by_git(second) == ["two"]


def test_a_broken_line_or_a_loop_of_includes_costs_no_other_setting(top, tmp_path):
    plant(top, "one", "two")
    (tmp_path / "one").write_text("one")
    (tmp_path / USER).write_text('[oops\nx = "\n[include]\n' + "path = .gitconfig\n" * 9 + ONE)
    assert listing(top)[0] == ["two"]
