"""Run the right reader on each file, so that a bad file costs only itself."""

import errno
import os
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from importlib import import_module
from itertools import chain
from typing import BinaryIO

from lsi.document import Cause, Document, Skipped
from lsi.errors import SourceError
from lsi.parallel.threads import Processors
from lsi.readers import registry, secrets
from lsi.readers.packing import open_unpacked, rewindable
from lsi.readers.source import NO_PATH, Empty, File, Item, LeftOut, ReadOptions, Source, Unreadable
from lsi.readers.values import content_id


def read_files(
    files: Sequence[File], options: ReadOptions, processors: Processors, *, named: bool
) -> Iterator[tuple[File, Iterable[Item]]]:
    """Pair each file, in order, with what it holds."""
    isolated = list(map(registry.is_isolated, files))
    tasks = [
        (file.path, options, named) for file, apart in zip(files, isolated, strict=True) if apart
    ]
    with closing(_read_in_workers(tasks, processors)) as results:
        for file, apart in zip(files, isolated, strict=True):
            yield file, next(results) if apart else read_file(file.path, options, named)


def read_file(path: str, options: ReadOptions, named: bool) -> Iterator[Item]:
    """Read one file in this process."""
    try:
        with open_unpacked(path) as stream:
            source = Source(path, stream, options, named)
            head = source.head()
            if not named and (secret := secrets.recognise(path, head)):
                raise LeftOut(f"{secret}: name it to index it")
            items = _read(source, registry.format_by_name(path) or registry.format_by_content(head))
            yield from items if named else _without_secrets(items, source)
    except Exception as error:  # Parsers raise all kinds of things at damaged files.
        yield _failure(path, error, named)


def read_stream(stream: BinaryIO, options: ReadOptions) -> Iterator[Item]:
    """Read JSON Lines, JSON, CSV or plain text from a stream. Every document gets an id."""
    from lsi.readers.sniffing import format_of_stream

    source = Source(NO_PATH, rewindable(stream), options, named=True)
    try:
        for item in _read(source, format_of_stream(source)):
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
        items = [
            item
            for _, found in read_files([file], ReadOptions(), Processors(), named=True)
            for item in found
        ]
    parts = []
    for item in items:
        if isinstance(item, Document):
            parts += [item.text] if item.title in item.text else [item.title, item.text]
    if not parts:
        reason = next(item.reason for item in items if isinstance(item, Skipped))
        raise SourceError(f"Cannot read {file.path}: {reason}.")
    return "\n\n".join(filter(None, parts))


def describe(error: Exception) -> str:
    """Put a reader's failure in words for the user."""
    if isinstance(error, Unreadable | SourceError):
        return str(error)
    if isinstance(error, UnicodeDecodeError):
        return "binary data, or text in mixed encodings: save it as UTF-8"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"damaged, or not what its name says ({str(error) or type(error).__name__})"


def _failure(path: str, error: Exception, named: bool) -> Skipped:
    """Options that do not fit stop the run only if they were meant for this very file."""
    if named and isinstance(error, SourceError):
        raise error
    cause = error.cause if isinstance(error, Unreadable) else Cause.DAMAGED
    # Libraries also raise OSError for damaged data, but with no number from the system.
    if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
        cause = Cause.UNAVAILABLE
    return Skipped(path, describe(error), cause)


def _without_secrets(items: Iterable[Item], source: Source) -> Iterator[Item]:
    for item in items:
        if not isinstance(item, Document) or not (secret := secrets.in_document(item)):
            yield item
        elif item.row:
            yield source.bad_row(item.row, f"{secret}: name the file to index it")
        else:
            raise LeftOut(f"{secret}: name it to index it")


def _read(source: Source, found: registry.Format) -> Iterator[Item]:
    items: Iterator[Item] = import_module(f"lsi.readers.{found.module}").read(source)
    first = next(items, None)
    if first is None:
        raise Empty("empty")
    return chain([first], items)


def _read_whole(path: str, options: ReadOptions, named: bool) -> list[Item]:
    return list(read_file(path, options, named))


def _read_in_workers(
    tasks: list[tuple[str, ReadOptions, bool]], processors: Processors
) -> Generator[list[Item], None, None]:
    from lsi.readers.workers import map_isolated

    with closing(map_isolated(_read_whole, tasks, processors)) as results:
        for (path, _, _), result in zip(tasks, results, strict=True):
            yield (
                [Skipped(path, str(result), result.cause)]
                if isinstance(result, Unreadable)
                else result
            )
