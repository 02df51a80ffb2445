"""Reading what the plan names, down to the documents that are really new."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import astuple

from lsi import readers
from lsi.document import Document, Skipped
from lsi.errors import SourceError
from lsi.parallel.threads import Processors
from lsi.progress import Progress
from lsi.readers import File, Note
from lsi.store.catalog import Catalog, KnownFile, Skip
from lsi.store.extracts import Extracts
from lsi.store.roots import Root, file_id
from lsi.sync.ledger import NO_FILE, Ledger
from lsi.sync.planning import Job, read_options
from lsi.sync.requests import STANDARD_INPUT, Request

Item = Document | Skipped | Note
# In place of a file's size: read it again next time, changed or not.
_RETRY = -1
_MOST_REMARKS = 5


class Intake:
    def __init__(
        self,
        request: Request,
        catalog: Catalog,
        ledger: Ledger,
        root: Root,
        extracts: Extracts,
        progress: Progress,
    ) -> None:
        self._request, self._catalog, self._ledger = request, catalog, ledger
        self._root, self._extracts, self._progress = root, extracts, progress
        self._remarks: set[str] = set()
        self._read = 0

    def documents(self, jobs: list[Job], processors: Processors) -> Iterator[tuple[Document, int]]:
        """Yield each new or changed document with the number of its file."""
        request, catalog = self._request, self._catalog
        again = {known.id for job in jobs for known in job.files.values()}
        catalog.skipped = {skip for skip in catalog.skipped if skip.file not in again}
        self._progress.phase("Reading", len(again) if len(again) > 1 else None)
        for job in jobs:
            self._read = 0
            for file, items in self._items(job, processors):
                yield from self._sift(items, job.files[file])
                self._progress.advance()
            if job.is_new and not request.keep_both:
                self._refuse_second_export(job)

        options, loose = read_options("{}", request), KnownFile(NO_FILE, 0, STANDARD_INPUT, 0, 0, 0)
        streams = (
            [readers.read_stream(sys.stdin.buffer, options)]
            if STANDARD_INPUT in request.paths
            else []
        )
        if request.objects is not None:
            streams.append(readers.read_objects(request.objects, options))
        for items in streams:
            catalog.skipped = {skip for skip in catalog.skipped if skip.source}
            yield from self._sift(items, loose)

        if clashes := self._ledger.clashes.total():
            id = self._ledger.first_clash
            self._progress.note(f"{clashes:,} repeated ids were given a suffix, as in {id}~2.")
        if request.strict and catalog.skipped:
            first = min(catalog.skipped)
            raise SourceError(
                f"{len(catalog.skipped):,} skipped, such as {first.path}: {first.reason}. "
                "Nothing was written. Mend or exclude them, or leave out --strict."
            )

    def _items(self, job: Job, processors: Processors) -> Iterator[tuple[File, Iterable[Item]]]:
        """Read a job's files, but not those that an interrupted run has already extracted."""
        options = astuple(job.options)
        keys = {
            f: json.dumps([f, options, readers.VERSION]) for f in job.files if readers.is_slow(f)
        }
        ready = {file for file, key in keys.items() if self._extracts.has(key)}
        unread = [file for file in job.files if file not in ready]
        named = [known.path for known in job.files.values()] == [job.source.path]
        results = readers.read_files(unread, job.options, processors, named=named)
        for file in job.files:
            items: Iterable[Item] = (
                self._extracts.get(keys[file]) if file in ready else next(results)[1]
            )
            if file in keys and file not in ready:
                items = list(items)
                documents = [item for item in items if isinstance(item, Document)]
                if len(documents) == len(items):
                    self._extracts.put(keys[file], documents)
            yield file, items

    def _sift(self, items: Iterable[Item], file: KnownFile) -> Iterator[tuple[Document, int]]:
        admit, found, failure, is_cut_short = self._ledger.admit, 0, "", False
        for item in items:
            if isinstance(item, Document):
                found += 1
                item.id = readers.full_id(item.id, file_id(file.path))
                if admit(item, file.id):
                    yield item, file.id
            elif isinstance(item, Skipped):
                self._catalog.skipped.add(Skip(file.source, file.id, file.path, item.reason))
                failure = item.reason
                is_cut_short |= not failure.startswith("row ")
            elif item.text not in self._remarks and len(self._remarks) < _MOST_REMARKS:
                self._remarks.add(item.text)
                self._progress.note(item.text)
        self._read += found
        if file.id != NO_FILE and failure and (is_cut_short or not found):
            self._keep_unreadable(file, failure)

    def _keep_unreadable(self, file: KnownFile, reason: str) -> None:
        is_emptied = reason == "empty" and file.path not in self._catalog.sources
        keeps = not is_emptied and self._ledger.holds_any([file.id])
        if keeps:
            self._ledger.released.discard(file.id)
            self._progress.note(
                f"{file.path} cannot be read this time ({reason}), so its documents stay. "
                f"To drop them: lsi remove {file.path}"
            )
        if keeps or not os.access(self._root.path(file.path), os.R_OK):
            self._catalog.files[file.path] = file._replace(size=_RETRY)

    def _refuse_second_export(self, job: Job) -> None:
        """Stop if most of a new source's ids are another source's."""
        if not self._ledger.clashes:
            return
        owners = {file.id: file.source for file in self._catalog.files.values()}
        for other in self._catalog.sources.values():
            shared = sum(
                clashes
                for (file, holder), clashes in self._ledger.clashes.items()
                if owners.get(file) == job.source.id != other.id == owners.get(holder)
            )
            if 2 * shared > self._read:
                raise SourceError(
                    f"Most ids of {job.source.path} belong to {other.path}. If it is a newer "
                    f"export, add --replace {other.path}; to index both, add --keep-both."
                )
