"""Which files and folders an index follows, and with which options."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from lsi.errors import SourceError
from lsi.readers.ignores import Rules, decide
from lsi.readers.source import ReadOptions
from lsi.store.catalog import Catalog, Source
from lsi.store.roots import Root, as_on_disk
from lsi.sync.requests import STANDARD_INPUT, Request


@lru_cache(256)
def options_of(source: Source) -> ReadOptions:
    values: dict[str, Any] = json.loads(source.options)
    values = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
    return ReadOptions(**values)


def innermost_source(sources: Mapping[str, Source], root: Root, name: str) -> Source | None:
    """Return the innermost source that is, or holds, a name."""
    return next((sources[above] for above in root.lineage(name) if above in sources), None)


def enclosing_sources(sources: Mapping[str, Source], root: Root, name: str) -> list[Source]:
    """List the other sources that hold a name, from the innermost."""
    return [sources[above] for above in root.lineage(name) if above != name and above in sources]


def source_named(catalog: Catalog, root: Root, typed: str) -> str | None:
    return next((name for name in root.names(typed) if name in catalog.sources), None)


def named_paths(catalog: Catalog, root: Root, request: Request) -> list[str]:
    """Name the paths of a request, but not those that a shell's `*` put there against --exclude."""
    names: dict[str, None] = {}
    for typed in request.paths:
        if typed != STANDARD_INPUT:
            exists = os.path.exists(path := as_on_disk(typed))
            if not (name := root.name(path) if exists else source_named(catalog, root, typed)):
                raise SourceError(f"{typed} does not exist. Check the path.")
            names[name] = None
    unwanted = _excluded(names, root, request)
    return [name for name in names if name not in unwanted] or list(names)


def forget(catalog: Catalog, root: Root, names: Iterable[str]) -> Catalog:
    """Drop sources with their files. The files of a source within one of them stay."""
    if not (names := set(names)):
        return catalog
    sources = {name: source for name, source in catalog.sources.items() if name not in names}
    files = {
        name: file._replace(source=source.id)
        for name, file in catalog.files.items()
        if (source := innermost_source(catalog.sources, root, name)) and source.path not in names
    }
    gone = {catalog.sources[name].id for name in names}
    skipped = frozenset(skip for skip in catalog.skipped if skip.source not in gone)
    return replace(catalog, sources=sources, files=files, skipped=skipped)


def declare(
    catalog: Catalog, root: Root, request: Request, named: list[str], first_id: int
) -> Catalog:
    """Make sources of the named paths, and remember the options given for them, or for all."""
    tops = set(named)
    others = [
        name
        for name in catalog.sources.keys() - tops
        if request.refresh or tops.intersection(root.lineage(name))
    ]
    catalog = forget(catalog, root, _excluded(others, root, request))
    sources, ids = dict(catalog.sources), count(first_id)
    skipped = {skip.path for skip in catalog.skipped}
    for name in catalog.sources if request.refresh else named:
        if name in sources:
            id, options = sources[name].id, options_of(sources[name])
        elif name in catalog.files and name not in skipped and not request.reading:
            continue  # A file that its folder already gives stays a part of that.
        else:
            outer = enclosing_sources(sources, root, name)
            options = options_of(outer[0]) if outer else ReadOptions()
            id, options = next(ids), replace(options, include=(), exclude=())
        options = _with_given(options, request, root, root.path(name))
        sources[name] = Source(id, name, json.dumps(asdict(options)))
    return replace(catalog, sources=sources)


def _with_given(options: ReadOptions, request: Request, root: Root, folder: str) -> ReadOptions:
    """Options that are given replace the remembered ones, but excludes add to theirs."""
    given, starts = dict(request.reading), [os.curdir, root.folder, folder]
    if "include" in given:
        given["include"] = tuple(_patterns(given["include"], folder, starts))
    typed = given.get("exclude")
    exclude: list[str] = []
    if typed is None or (typed and "" not in typed):
        for pattern in options.exclude:
            # Format 1 stored a path from the root as it was typed, so anchor it in the source.
            is_path = "/" in pattern.strip("/") and not pattern.startswith(("/", "!/"))
            exclude += _patterns([pattern], folder, [root.folder] if is_path else [])
    exclude += _patterns(typed or (), folder, starts)
    # The last pattern decides, so one that is given again moves to the end.
    given["exclude"] = tuple(dict.fromkeys(reversed(exclude)))[::-1]
    return replace(options, **given)


def _patterns(typed: Iterable[str], folder: str, starts: list[str]) -> Iterator[str]:
    """Yield each pattern, and what it means within `folder` if read as a path from `starts`."""
    for pattern in filter(None, map(os.fspath, typed)):
        yield pattern
        sign = "!" if pattern[0] == "!" and not os.path.lexists(pattern) else ""
        body = pattern.removeprefix(sign)
        for start in starts:
            path = as_on_disk(os.path.join(start, os.path.expanduser(body)))
            inside = _below(path, folder)
            if os.path.lexists(path):  # `[old] notes` is a name, and no set of letters
                inside = re.sub(r"[][*?\\]| $", r"\\\g<0>", inside)
            if inside and (inside != body.rstrip("/") or inside[0] in "#!"):
                yield f"{sign}/{inside}"


def _below(path: str, folder: str) -> str:
    """Return what a path, which may hold wildcards, has left after a folder, if any."""
    parts, names = Path(path).parts, Path(folder).parts
    pairs = zip(parts, names, strict=False)
    leads_there = all(part == name or fnmatchcase(name, part) for part, name in pairs)
    return "/".join(parts[len(names) :]) if leads_there else ""


def _excluded(names: Iterable[str], root: Root, request: Request) -> set[str]:
    """Find the sources that the excludes of a request name, from here or from the root."""
    if not (typed := request.reading.get("exclude")):
        return set()
    found = set()
    for start in os.path.realpath(os.curdir), root.folder, os.path.abspath(os.sep):
        rules = [Rules.parse(start, _patterns(typed, start, [os.curdir]))]
        prefix = os.path.join(start, "")
        for name in names:
            paths = map(root.path, root.lineage(name))
            # Seen from the top of the disk, a bare word would also match the home folder's name.
            for path in paths if os.path.dirname(start) != start else [root.path(name)]:
                if path.startswith(prefix) and decide(rules, path, os.path.isdir(path)):
                    found.add(name)
    return found - {"."}
