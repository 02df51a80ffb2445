"""What the sources hold now."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from lsi.document import Cause, Skipped
from lsi.errors import SourceError
from lsi.readers.ignores import Rules, decide
from lsi.readers.source import File
from lsi.readers.walk import walk
from lsi.store.catalog import Catalog, Source, stamp
from lsi.store.roots import Root
from lsi.store.transactions import files_of
from lsi.sync.plan import Listing, Presence, Scope
from lsi.sync.sources import enclosing_sources, options_of

# SQLite shows a commit only after syncing its log, so a log can change before its rows are visible.
_COMMIT_SECONDS = 1.0


def scan(catalog: Catalog, scope: Scope, index: str) -> list[Listing]:
    """Walk as much of the sources as is in the scope, oldest first."""
    stops = {scope.root.path(name) for name in catalog.sources}
    return [
        _listing(source, catalog, scope, stops, index)
        for source in sorted(catalog.sources.values())
        if scope.reaches(source.path)
    ]


def _listing(
    source: Source, catalog: Catalog, scope: Scope, stops: set[str], index: str
) -> Listing:
    """The walk skips `stops`, the paths of the other sources, which have their own listings."""
    root = scope.root
    top = root.path(source.path)
    real = os.path.realpath(top)  # differs if a link has since taken the source's place
    outer = enclosing_sources(catalog.sources, root, source.path)
    inherited = [
        Rules.parse(root.path(other.path), patterns)
        for other in outer
        if (patterns := options_of(other).exclude)
    ]
    is_whole, own_files = scope.covers(source.path), files_of(index)

    def passes_over(found: str, is_folder: bool) -> bool:
        path = top + found[len(real) :]
        if path in stops or found in own_files:
            return True
        is_in_scope = is_whole or scope.reaches(root.name(path))
        return not is_in_scope or decide(inherited, path, is_folder)

    walked: Iterable[File | Skipped] = ()
    if os.path.exists(top) and real != index:
        try:
            walked = list(walk(top, options_of(source), passes_over))
        except SourceError as error:
            walked = [Skipped(real, str(error).partition(". ")[0], Cause.UNAVAILABLE)]
    files, skips = {}, []
    for item in walked:
        name = root.name(top + item.path[len(real) :])
        if isinstance(item, File):
            files[name] = item
        else:
            skips.append(item._replace(path=name))
    if source.path in files:
        with suppress(OSError):
            files[source.path] = _settled(File(real, *stamp(real)), files[source.path])
    presence = Presence.THERE
    if not os.path.exists(top):
        # Within another source it was deleted. On its own it may be on a drive that is away.
        is_deleted = bool(outer) and os.path.isdir(os.path.dirname(top))
        presence = Presence.THERE if is_deleted else Presence.MISSING
    elif not files and os.path.isdir(top) and _is_vacant(source, catalog, root):
        presence = Presence.EMPTY
    return Listing(source, presence, files, skips)


def _settled(file: File, without_log: File) -> File:
    """If a database's write-ahead log has just changed, wait until that commit can be read."""
    if file != without_log:
        age = time.time() - file.mtime_ns / 1e9
        time.sleep(_COMMIT_SECONDS - age if 0 <= age < _COMMIT_SECONDS else 0)
    return file


def _is_vacant(source: Source, catalog: Catalog, root: Root) -> bool:
    """Whether all the known files are gone, as under a mount point, and not merely ignored."""
    paths = [file.path for file in catalog.files.values() if file.source == source.id]
    return bool(paths) and not any(os.path.lexists(root.path(path)) for path in paths)
