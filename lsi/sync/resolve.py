"""A request, entered in the catalog: what is removed, replaced, added and brought back."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from lsi.errors import NotFoundError
from lsi.readers.source import PART_MARK
from lsi.store.catalog import NO_FILE, Catalog, Removal, digest
from lsi.store.roots import Root, file_id
from lsi.store.snapshot import Snapshot
from lsi.sync.plan import Resolved, Scope
from lsi.sync.removals import SUFFIX, fingerprint
from lsi.sync.requests import STANDARD_INPUT, Request
from lsi.sync.sources import declare, enclosing_sources, forget, named_paths, source_named


def resolve(old: Snapshot | None, before: Catalog, root: Root, request: Request) -> Resolved:
    named = named_paths(before, root, request)
    catalog, records = before, set[int]()
    if old and request.remove:
        catalog, records = _remove(old, before, root, request.remove)

    dropped = [_source(before, root, n) for n in request.remove_sources if n != STANDARD_INPUT]
    catalog = forget(catalog, root, catalog.sources.keys() & dropped)
    # A source within another would come back with that one.
    kept_out = {
        Removal(digest(name)) for name in dropped if enclosing_sources(catalog.sources, root, name)
    }
    # Naming a file or a folder takes back what was removed of it.
    places = {digest(name): name for name in named} if catalog.removed or kept_out else {}
    lifted = {removal for removal in catalog.removed | kept_out if removal.place in places}
    carried = frozenset(_carried_over(before, root, dropped, named))
    removed = (catalog.removed | kept_out) - lifted | carried
    forced = named if request.remove_sources else [places[removal.place] for removal in lifted]

    first_id = max((source.id for source in before.sources.values()), default=0) + 1
    catalog = declare(replace(catalog, removed=removed), root, request, named, first_id)
    scope = Scope(root, named)
    if request.refresh and root.sure:
        scope = Scope(root, None if request.within is None else map(root.name, request.within))
    return Resolved(catalog, scope, Scope(root, forced), frozenset(named), frozenset(records))


def _source(catalog: Catalog, root: Root, typed: str) -> str:
    if (name := source_named(catalog, root, typed)) is None:
        raise NotFoundError(f"{typed} is not a source of this index. lsi info lists them.")
    return name


def _carried_over(
    before: Catalog, root: Root, old: Collection[str], new: Collection[str]
) -> Iterator[Removal]:
    """Apply what was removed from the files of the sources `old` to those that replace them."""
    successors = {
        digest(name): [digest(successor + name.removeprefix(source)) for successor in new]
        for name in (before.files if before.removed and old else ())
        for source in set(old).intersection(root.lineage(name))
    }
    for removal in before.removed:
        for successor in successors.get(removal.place, ()):
            yield removal._replace(place=successor)


def _remove(
    old: Snapshot, catalog: Catalog, root: Root, typed: Sequence[str]
) -> tuple[Catalog, set[int]]:
    """Enter the removal of ids, files and folders. Also return the single records' numbers."""
    records, paths, sources, known = set[int](), set[str](), set[str](), set[str]()
    for name in typed:
        if (number := old.find(name)) is not None:
            file = int(old.documents.files[number])
            if file != NO_FILE and old.documents.ids[number] == file_id(old.file(file).path):
                paths.add(old.file(file).path)
            else:
                records.add(number)
        elif source := source_named(catalog, root, name):
            (paths if enclosing_sources(catalog.sources, root, source) else sources).add(source)
        else:
            known = known or {above for file in catalog.files for above in root.lineage(file)}
            if name and (path := next(filter(known.__contains__, root.names(name)), None)):
                paths.add(path)
            elif not any(Removal(digest(path)) in catalog.removed for path in root.names(name)):
                raise NotFoundError(f"No document or source is called {name}. Nothing was removed.")
    records |= _attachments(old, records)
    removed = {*_record_removals(old, records), *_path_removals(old, catalog, Scope(root, paths))}
    gone = Scope(root, paths | sources)
    within = [name for name in catalog.sources if gone.covers(name)]
    return forget(replace(catalog, removed=catalog.removed | removed), root, within), records


def _attachments(old: Snapshot, numbers: Collection[int]) -> set[int]:
    """Find the attachments of some messages, whose ids start with their message's id."""
    if not numbers:
        return set()
    documents, chosen = old.documents, np.array(sorted(numbers))
    files, owners = documents.files.all(), set(documents.ids.at(chosen))
    near = np.flatnonzero(np.isin(files, files[chosen]) & documents.alive.all())
    ids = zip(near.tolist(), documents.ids.at(near), strict=True)
    return {n for n, id in ids if PART_MARK in id and id.partition(PART_MARK)[0] in owners}


def _record_removals(old: Snapshot, numbers: Collection[int]) -> Iterator[Removal]:
    for number in numbers:
        if (id := int(old.documents.files[number])) != NO_FILE:
            file, document = old.file(id), old.document(number)
            own_id = _id_within_file(old, document.id, id)
            text = fingerprint(document, file.path)
            yield Removal(digest(file.path), digest(own_id), text, file.source)


def _id_within_file(old: Snapshot, id: str, file: int) -> str:
    """Take off a suffix that an id has only because other files have it too."""
    if not (suffix := SUFFIX.search(id)):
        return id
    base = id[: suffix.start()]
    for copy in range(1, int(suffix[1])):
        number = old.documents.ids.find(f"{base}~{copy}" if copy > 1 else base)
        if number is None or old.documents.files[number] == file:
            return id
    return base


def _path_removals(old: Snapshot, catalog: Catalog, paths: Scope) -> Iterator[Removal]:
    """Each file is also remembered by its first document, in case it is renamed."""
    if not paths.tops:
        return
    yield from (Removal(digest(path)) for path in paths.tops)
    alive = np.flatnonzero(old.documents.alive.all())
    alive = alive[old.documents.rows.all()[alive].argsort(kind="stable")]
    files, starts = np.unique(old.documents.files.all()[alive], return_index=True)
    firsts = dict(zip(files.tolist(), alive[starts].tolist(), strict=True))
    for name, file in catalog.files.items():
        if file.id in firsts and paths.covers(name):
            text = fingerprint(old.document(firsts[file.id]), name)
            for path in paths.tops.intersection(paths.root.lineage(name)):
                yield Removal(digest(path), "", text, file.source)
