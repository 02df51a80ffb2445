"""What a run tells the user, and the outcomes that it refuses to write."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from lsi.document import Cause
from lsi.errors import SourceError
from lsi.store.catalog import Catalog
from lsi.store.roots import Root, as_on_disk
from lsi.sync.plan import Listing, Plan, Presence, Result
from lsi.sync.requests import Request

Clashes = Counter[tuple[int, int]]


def refuse_empty_sources(before: Catalog, listings: Sequence[Listing], root: Root) -> None:
    filled = [listing.source.path for listing in listings if listing.files or listing.skips]
    filled_within = {above for name in filled for above in root.lineage(name)}
    for source, *_ in listings:
        if source.path not in before.sources and source.path not in filled_within:
            raise SourceError(
                f"{source.path} holds nothing to index. Check the path and the filters."
            )


def refuse_unreadable_replacement(
    request: Request, listings: Sequence[Listing], results: Sequence[Result]
) -> None:
    """An export replaces another only if all of it could be read."""
    unseen = [skip for listing in listings for skip in listing.skips]
    failures = [skip for skip in unseen if skip.cause is Cause.UNAVAILABLE]
    is_empty = not any(result.documents for result in results)
    for result in results:
        if result.skips and (result.is_unreadable or is_empty):
            failures.append(result.skips[-1]._replace(path=result.task.entry.path))
    if failures or is_empty:
        cause = f"{failures[0].path}: {failures[0].reason}" if failures else "it holds no documents"
        raise SourceError(
            f"The new export cannot be read ({cause}), so {request.remove_sources[0]} stays. "
            "Nothing was written."
        )


def refuse_second_export(
    before: Catalog, catalog: Catalog, results: Sequence[Result], clashes: Clashes
) -> None:
    """Stop if most of a new source's ids are another source's."""
    if not clashes:
        return
    names = {source.id: name for name, source in catalog.sources.items()}
    owners = {file.id: names[file.source] for file in catalog.files.values()}
    read: Counter[str | None] = Counter()
    for result in results:
        read[owners.get(result.task.entry.id)] += result.documents
    shared: Counter[tuple[str | None, str | None]] = Counter()
    known = {file.id for file in before.files.values()}
    for (file, holder), count in clashes.items():
        if file not in known:
            shared[owners.get(file), owners.get(holder)] += count
    for (new, other), count in shared.items():
        if new and other and new != other and new not in before.sources and 2 * count > read[new]:
            raise SourceError(
                f"Most ids of {new} belong to {other}. If it is a newer export, add "
                f"--replace {other}; to index both, add --keep-both."
            )


def refuse_skips(catalog: Catalog) -> None:
    if first := min(catalog.skipped, default=None):
        raise SourceError(
            f"{len(catalog.skipped):,} skipped, such as {first.path}: {first.reason}. "
            "Nothing was written. Mend or exclude them, or leave out --strict."
        )


def notes_on_unread(
    plan: Plan, results: Sequence[Result], holders: Collection[int]
) -> Iterator[str]:
    away = {item.source.path: item.presence for item, file in plan.unseen if file.id in holders}
    for name, presence in sorted(away.items()):
        if presence is Presence.THERE:
            yield f"Part of {name} cannot be read this time, so its documents stay."
        else:
            advice = f"To drop them: lsi remove --source {name}"
            yield f"{name} is {presence}, so its documents stay. {advice}"
    for result in results:
        file = result.task.entry
        if result.is_unreadable and result.task.former and file.id in holders:
            yield (
                f"{file.path} cannot be read this time ({result.skips[-1].reason}), so its "
                f"documents stay. To drop them: lsi remove {file.path}"
            )


def notes_on_clashes(clashes: Clashes, example: str) -> Iterator[str]:
    if clashes:
        yield f"{clashes.total():,} repeated ids were given a suffix, as in {example}~2."


def notes_on_excludes(request: Request, catalog: Catalog, root: Root) -> Iterator[str]:
    """A mistyped path would let in just what it was meant to keep out."""
    starts = [os.curdir, root.folder, *map(root.path, catalog.sources)]
    for pattern in map(os.fspath, request.reading.get("exclude", ())):
        if "/" in pattern.strip("/") and not re.search(r"[*?[!]", pattern):
            forms = os.path.expanduser(pattern), pattern.lstrip("/")
            paths = (as_on_disk(os.path.join(start, form)) for start in starts for form in forms)
            if not any(map(os.path.lexists, paths)):
                yield f"--exclude {pattern} names nothing that exists. Check the path."
