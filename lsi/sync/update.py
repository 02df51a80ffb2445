"""One run of the writer, from taking the lock to the commit."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from lsi.build.apply import Target
from lsi.build.changes import ChangeSet, Outcome
from lsi.build.memory import parse_size
from lsi.document import Document
from lsi.errors import SourceError, UsageError
from lsi.parallel.threads import Processors, usable_cpus
from lsi.progress import Changes, Progress
from lsi.readers.ocr.recogniser import Recogniser, require_engine
from lsi.readers.source import ReadOptions
from lsi.settings import TOKENS, Settings
from lsi.store import transactions
from lsi.store.caches.extracts import Extracts
from lsi.store.caches.recognised import Recognised
from lsi.store.catalog import NO_FILE, Catalog
from lsi.store.memory import Memory
from lsi.store.reader import Reader, real_path
from lsi.store.roots import Root
from lsi.store.snapshot import Snapshot
from lsi.sync import checks
from lsi.sync.identity import Identities
from lsi.sync.intake import Intake, read_tasks, read_without_file
from lsi.sync.plan import plan, settle
from lsi.sync.removals import Removed
from lsi.sync.requests import STANDARD_INPUT, Request
from lsi.sync.resolve import resolve
from lsi.sync.scan import scan
from lsi.vectors.weightings import checked


def update(path: Path | Memory, request: Request, progress: Progress) -> Changes:
    """Create or change the index at `path`. If anything fails, it stays as it was."""
    if request.jobs is not None and request.jobs < 1:
        raise UsageError(f"--jobs {request.jobs} is out of range. Give 1 or more.")
    _settings(None, request)
    parse_size(request.memory or 0)
    if request.reading.get("ocr"):
        require_engine()
    index = real_path(path)
    may_create = bool(request.paths) or request.objects is not None
    with ExitStack() as stack:
        reader = stack.enter_context(closing(Reader(path)))
        if _exists(index) or not may_create:
            with reader.snapshot():  # refuse a foreign file before putting anything beside it
                pass
        stack.enter_context(transactions.folder_for(path))
        stack.enter_context(transactions.writer_lock(index, progress.note))
        extracts = stack.enter_context(closing(Extracts(index)))
        old = None
        if _exists(index):
            with reader.snapshot() as old:  # as the only writer, we can rely on it afterwards too
                pass
        transactions.clear_journal(index)
        root = _root(old, request, progress)
        recognised = stack.enter_context(closing(Recognised(index, root.name)))
        changes = _sync(index, old, root, request, extracts, recognised, progress)
        extracts.discard()
        if recognised.exists():
            with reader.snapshot() as new:
                recognised.prune(new)
    return changes


def _exists(index: str) -> bool:
    if isinstance(index, Memory):
        return bool(index.state)
    return os.path.exists(index) and (os.path.getsize(index) > 0 or not os.path.isfile(index))


def _settings(old: Snapshot | None, request: Request) -> Settings:
    usual = Settings(language=TOKENS) if request.has_tokens else Settings()
    settings = checked(replace(old.settings if old else usual, **request.settings))
    if request.has_tokens and settings.language == "auto" and "language" not in request.settings:
        raise UsageError(
            "This index analyses its texts itself, and would not leave tokens as they are. "
            "Join each list into a string, or build another index from the lists."
        )
    return settings


def _root(old: Snapshot | None, request: Request, progress: Progress) -> Root:
    if request.root is not None and not os.path.isdir(request.root):
        raise SourceError(f"--root {request.root} is not a folder. Check the path.")
    if request.root is not None or not old:
        return Root(os.path.realpath(request.root or os.curdir))
    if not old.root.sure and (request.refresh or set(request.paths) - {STANDARD_INPUT}):
        problem = (
            f"{old.path} was moved or copied, and is not sure where its files are. They were in "
            f"{old.meta['root']['path']}. Name that folder as it is now: lsi index --root FOLDER"
        )
        if request.paths or not (request.rebuild or request.settings):
            raise SourceError(problem)
        progress.note(f"No source was read. {problem}")
    return old.root


def _sync(
    index: str,
    old: Snapshot | None,
    root: Root,
    request: Request,
    extracts: Extracts,
    recognised: Recognised,
    progress: Progress,
) -> Changes:
    """Plan, and hand the build a change set that reads the files as it is consumed."""
    before = old.catalog() if old else Catalog()
    resolved = resolve(old, before, root, request)
    listings = scan(resolved.catalog, resolved.scope, index)
    checks.refuse_empty_sources(before, listings, root)
    planned = plan(before, resolved, listings)

    lost = {f.id for f in before.files.values()} - {f.id for f in planned.catalog.files.values()}
    if STANDARD_INPUT in request.remove_sources:
        lost.add(NO_FILE)
    ids = Identities(old, lost, [task.entry.id for task in planned.tasks])
    removed = Removed(planned, () if request.remove_sources else resolved.named)
    intake = Intake(before, ids, removed, progress)
    processors = Processors(request.jobs or usable_cpus())

    def arriving() -> Iterator[tuple[Document, int]]:
        progress.phase("Reading", len(planned.tasks) if len(planned.tasks) > 1 else None)
        has_input = STANDARD_INPUT in request.paths
        options, may_spill = ReadOptions(**request.reading), not isinstance(index, Memory)
        others = read_without_file(options, has_input, request.objects, may_spill)
        recogniser = Recogniser(recognised, progress, processors.count)
        files = read_tasks(planned.tasks, extracts, processors, recogniser)
        yield from intake.documents(chain(files, others))

    @cache
    def outcome() -> Outcome:
        """Called once everything is read. An error here still writes nothing."""
        unread = [result.task.entry.id for result in intake.results if result.is_unreadable]
        holders = ids.holders(unread + [file.id for _, file in planned.unseen])
        catalog = settle(planned.catalog, intake.results, removed.all, holders)
        if request.remove_sources and not request.refresh and (resolved.named or intake.results):
            checks.refuse_unreadable_replacement(request, listings, intake.results)
        if not request.keep_both:
            checks.refuse_second_export(before, catalog, intake.results, ids.clashes)
        if request.strict:
            checks.refuse_skips(catalog)
        for note in chain(
            checks.notes_on_unread(planned, intake.results, holders),
            checks.notes_on_clashes(ids.clashes, ids.first_clash),
            checks.notes_on_excludes(request, catalog, root),
        ):
            progress.note(note)
        place = root.stored(index) if root.sure or not old else old.meta["root"]
        return Outcome(ids.gone(resolved.records), ids.moved, catalog, place)

    changes = ChangeSet(arriving(), outcome, sum(task.file.size for task in planned.tasks))
    settings = _settings(old, request)
    target = Target(index, old, settings, processors, progress, request.memory, request.cluster)
    refitted, written = target.apply(changes, request.rebuild)
    updated, skipped = len(ids.replaced), len(outcome().catalog.skipped)
    return Changes(ids.added, updated, len(outcome().gone) - updated, skipped, refitted, written)
