"""Run the right reader on each file, so that a bad file costs only itself."""

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import BinaryIO

from lsi.document import Cause, Document, Skipped
from lsi.errors import SourceError
from lsi.parallel.threads import Processors
from lsi.readers import registry
from lsi.readers.compression import one_way, open_unpacked
from lsi.readers.members import Container, Found, read_source
from lsi.readers.ocr.recogniser import Recogniser
from lsi.readers.source import (
    NO_PATH,
    Budget,
    File,
    Item,
    ReadOptions,
    Source,
    Unreadable,
    cause_of,
    describe,
)
from lsi.readers.values import content_id
from lsi.readers.workers import Parsers

_UNCACHED = Recogniser()
# Small text files go to the workers in batches, if there are enough to pay for starting them.
_SMALL_BYTES, _MANY_FILES, _BATCH_FILES = 2**13, 10_000, 128


def read_files(
    files: Sequence[File],
    options: ReadOptions,
    processors: Processors,
    *,
    named: bool,
    recogniser: Recogniser = _UNCACHED,
) -> Iterator[tuple[File, Iterable[Item]]]:
    """Pair each file, in order, with what it holds."""
    isolated = [registry.is_isolated(file.path) for file in files]
    may_share = processors.count > 1 and not named
    shared = _worth_sharing(files, isolated) if may_share else [False] * len(files)
    with Parsers(processors) as parsers:
        small = _read_in_batches(list(compress(files, shared)), options, parsers)
        results = parsers.map(_read_whole, [(f, options, named) for f in compress(files, isolated)])
        start = partial(_start, parsers)
        for file, apart, is_shared in zip(files, isolated, shared, strict=True):
            budget = Budget.of_file(file.size)
            if apart:
                found = _skip_if_lost(file.path, next(results))
            elif is_shared:
                found = next(small)
            else:
                found = _read_path(file.path, options, named, budget)
            recognise = partial(recogniser.texts, file.path)
            yield file, Container(file.path, options, budget, start, recognise).expand(found)


def read_stream(stream: BinaryIO, options: ReadOptions) -> Iterator[Item]:
    """Read JSON Lines, JSON, CSV, a mailbox or text from a stream. Every document gets an id."""
    from lsi.readers.stdin import format_of_stream

    source = Source(NO_PATH, one_way(stream), options, named=True)
    try:
        with Parsers(Processors()) as parsers:
            found = read_source(source, format_of_stream(source))
            start, recognise = partial(_start, parsers), partial(_UNCACHED.texts, NO_PATH)
            for item in Container(NO_PATH, options, source.budget, start, recognise).expand(found):
                if isinstance(item, Document) and not item.id:
                    item.id = content_id(item.title, item.text)
                yield item
    except Exception as error:
        yield _failure(source.path, error, named=True)


def read_text(path: str | os.PathLike[str]) -> str:
    """All the text of one file of any format, with the titles that the text lacks."""
    file = File(os.fspath(path), 0, 0)
    if file.path == NO_PATH:
        items = list(read_stream(sys.stdin.buffer, ReadOptions()))
    else:
        results = read_files([file], ReadOptions(), Processors(), named=True)
        items = [item for _, found in results for item in found]
    parts = []
    for item in items:
        if isinstance(item, Document):
            parts += [item.text] if item.title in item.text else [item.title, item.text]
    if not parts:
        reason = next(item.reason for item in items if isinstance(item, Skipped))
        raise SourceError(f"Cannot read {file.path}: {reason}.")
    return "\n\n".join(filter(None, parts))


def _failure(path: str, error: Exception, named: bool) -> Skipped:
    """Turn an error into a skip. A wrong option, such as --table, is fatal for a named file."""
    if named and isinstance(error, SourceError):
        raise error
    cause = cause_of(error)
    # Libraries also raise OSError for damaged data, but with no number from the system.
    if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
        cause = Cause.UNAVAILABLE
    return Skipped(path, describe(error), cause)


def _read_path(path: str, options: ReadOptions, named: bool, budget: Budget) -> Found:
    may_be_empty = registry.FORMATS.get(registry.suffix_of(path)) is registry.MARKDOWN
    try:
        with open_unpacked(path, budget, may_be_empty) as stream:
            yield from read_source(Source(path, stream, options, named, budget=budget))
    except Exception as error:  # Parsers raise all kinds of things at damaged files.
        yield _failure(path, error, named)


def _read_whole(file: File, options: ReadOptions, named: bool) -> Found:
    return list(_read_path(file.path, options, named, Budget.of_file(file.size)))


def _worth_sharing(files: Sequence[File], isolated: list[bool]) -> list[bool]:
    """Mark the small text files, if there are many. A compressed one may be large unpacked."""
    texts = tuple(f".{suffix}" for suffix, format in registry.FORMATS.items() if format.is_text)
    is_small = [
        file.size <= _SMALL_BYTES and file.path.endswith(texts) and not apart
        for file, apart in zip(files, isolated, strict=True)
    ]
    return is_small if sum(is_small) >= _MANY_FILES else [False] * len(files)


def _read_in_batches(files: list[File], options: ReadOptions, parsers: Parsers) -> Iterator[Found]:
    """If a worker is lost, its batch is read in this process, which is safe for text files."""
    batches = [
        (files[at : at + _BATCH_FILES], options) for at in range(0, len(files), _BATCH_FILES)
    ]
    for batch, found in zip(batches, parsers.map(_read_batch, batches), strict=True):
        yield from _read_batch(*batch) if isinstance(found, Unreadable) else found


def _read_batch(files: list[File], options: ReadOptions) -> list[Found]:
    return [_read_whole(file, options, named=False) for file in files]


def _start(
    parsers: Parsers, read: Callable[[Source], Found], source: Source
) -> Callable[[], Found]:
    path, result = source.path, parsers.start(read, source)
    return lambda: _skip_if_lost(path, result())


def _skip_if_lost(path: str, result: Found | Unreadable) -> Found:
    return [Skipped(path, str(result), result.cause)] if isinstance(result, Unreadable) else result
