"""Markdown, with YAML or TOML front matter as fields."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from lsi.document import Section
from lsi.readers import limits
from lsi.readers.formats.plain import lined_document
from lsi.readers.source import Item, Note, Source, Unreadable, too_deep
from lsi.readers.values import to_json, to_text

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
# Only headings matter here, so one scan for them and for what hides them replaces a parser.
_BLOCK = re.compile(
    r"""
    ^[ ]{0,3}(?:
        (?P<fence>`{3,}+(?!.*`)|~{3,}+) (?s:.*?) (?:^[ ]{0,3}(?P=fence)[`~]*[ \t]*$|\Z)
      | <!-- (?s:.*?) (?:-->|\Z)
      | (?P<hashes>\#{1,6})[ \t]+(?P<hashed>.+)
      | (?<![^\n]\n)(?P<underlined>[^\s>|<*-].*+)\n[ ]{0,3}(?P<rule>=+|-{2,})[ \t]*$
    )""",
    re.MULTILINE | re.VERBOSE,
)
_DECORATION = re.compile(
    r"\[?!\[[^][]*\]\([^()]*\)(?:\]\([^()]*\))?|\[([^][]*)\]\([^()]*\)|\*\*|\s#+\s*$|\{#[\w-]+\}"
)
_ANCHOR = re.compile(r"\{#([\w-]+)\}")
_EMBEDDED_DATA = re.compile(r";base64,[A-Za-z0-9+/=]+")


def read(source: Source) -> Iterator[Item]:
    text = without_embedded_data(source.text())
    fields: dict[str, Any] = {}
    first_line = 1
    if match := _FRONT_MATTER.match(text):
        try:
            fields = _front_matter(match[1], match[2] or "")
        except Unreadable as error:
            yield Note(f"{source.label}: the front matter is read as text, since it is {error}.")
        else:
            text, first_line = text[match.end() :], match[0].count("\n") + 1
    title = next((to_text(fields.pop(key)) for key in fields if key.lower() == "title"), "")
    # A blank note in a folder is found by its name. A blank source may be one not yet written.
    may_be_blank = not source.named
    yield lined_document(text, list(headings(text)), title, fields, first_line, may_be_blank)


def headings(text: str) -> Iterator[Section]:
    """Find each heading, and strip it to its words."""
    for match in _BLOCK.finditer(text):
        if heading := match["hashed"] or match["underlined"]:
            level = len(match["hashes"]) if match["hashed"] else 1 if "=" in match["rule"] else 2
            words = " ".join(_DECORATION.sub(r"\1", heading.replace("`", "")).split())
            anchor = _ANCHOR.search(heading)
            yield Section(match.start(), words, level=level, anchor=anchor[1] if anchor else "")


def without_embedded_data(text: str) -> str:
    return _EMBEDDED_DATA.sub("", text)


def _front_matter(fence: str, text: str) -> dict[str, Any]:
    try:
        fields = _toml(text) if fence == "+++" else _yaml(text)
    except RecursionError:
        raise too_deep() from None
    if not isinstance(fields, dict | None):
        raise Unreadable("not a list of names and values")
    values: list[Any] = [fields]
    for value in values:  # Grows as it is read.
        if isinstance(value, dict | list | tuple):
            values += value.values() if isinstance(value, dict) else value
        if len(values) > limits.FRONT_MATTER_VALUES:
            raise Unreadable(f"more than {limits.FRONT_MATTER_VALUES:,} values long")
    return dict(to_json(fields or {}))


def _toml(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        raise Unreadable("not valid TOML") from None


def _yaml(text: str) -> Any:
    import yaml

    try:
        # The loader in C is faster, but deep nesting overflows its stack and ends the process.
        return yaml.load(text, _yaml_loader())
    except (yaml.YAMLError, ValueError):
        raise Unreadable("not valid YAML") from None


@cache
def _yaml_loader() -> Any:
    """A loader that keeps values as typed: YAML 1.1 reads `no` as false and `12:30` as 750."""
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    def as_typed(loader: Any, node: Any) -> Any:
        if node.value.lower() in ("true", "false"):
            return node.value.lower() == "true"
        with suppress(ValueError):
            number = float(node.value) if "." in node.value else int(node.value)
            if str(number) == node.value:
                return number
        return node.value

    for kind in ("bool", "int", "float", "value"):
        Loader.add_constructor(f"tag:yaml.org,2002:{kind}", as_typed)
    return Loader
