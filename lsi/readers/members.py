"""Read what a container holds, such as attachments, with the readers and rules for files."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from importlib import import_module

from lsi.document import PART_CAUSES, Cause, Document, Section, Skipped
from lsi.readers import limits, registry, secrets
from lsi.readers.compression import unpacked
from lsi.readers.ignores import Rules
from lsi.readers.source import (
    PART_MARK,
    Budget,
    Empty,
    Item,
    LeftOut,
    Member,
    Note,
    ReadOptions,
    Scans,
    Source,
    Unreadable,
    Withheld,
    cause_of,
    describe,
)

# How many members, and how many bytes of them, may be with the workers at once.
READ_AHEAD, READ_AHEAD_BYTES = 16, 64 * limits.MB

Found = Iterable[Item | Member | Scans]
# Starts a function in a worker process, and returns a way to await what it found.
Start = Callable[..., Callable[[], Found]]


def read_source(source: Source, format: registry.Format | None = None) -> Found:
    """Run the reader of a file or a member. Unless the user named it, secrets stay out."""
    head, name = source.head(), source.path
    format = format or registry.format_by_name(name)
    if format in (registry.OFFICE, registry.SPREADSHEET):
        from lsi.readers.misnamed import true_name

        format = registry.format_by_name(name := true_name(source))
    format = format or registry.format_by_content(head)
    own_bytes = b"" if format.is_container else head
    if not source.named and (secret := secrets.recognise(name, own_bytes)):
        raise Withheld(f"{secret}: name it to index it")
    if format == registry.SQLITE and not os.path.isfile(source.path):
        raise LeftOut("a database: save it as a file to index a table")
    if format.is_text and source.options.lines:
        format = registry.LINES
    is_empty = True
    for item in _reader(format.module)(source):
        is_empty = False
        if source.named or type(item) is not Document or not (secret := secrets.in_document(item)):
            yield item
        elif item.row:
            skipped = source.bad_row(item.row, f"{secret}: name the file to index it")
            yield skipped._replace(cause=Cause.WITHHELD_PART)
        else:
            raise Withheld(f"{secret}: name it to index it")
    if is_empty:
        raise Empty("empty")
    yield from source.remarks()


@cache
def _reader(module: str) -> Callable[[Source], Found]:
    read: Callable[[Source], Found] = import_module(f"lsi.readers.{module}").read
    return read


@dataclass(slots=True)
class Container:
    """A file or a member, as the place where further members may turn up."""

    path: str
    options: ReadOptions
    budget: Budget
    start: Start
    recognise: Callable[[Scans, Start], Mapping[str, str | None]]
    depth: int = 0

    def expand(self, found: Found) -> Iterator[Item]:
        """Replace each member with what it holds. Those read by a worker come a little later."""
        waiting: deque[tuple[int, Iterator[Item]]] = deque()
        for item in found:
            if isinstance(item, Scans):
                yield from self.expand(self._with_ocr(item))
            elif not isinstance(item, Member):
                yield item
            elif self.options.exclude and _rules(self.options.exclude).select(item.name):
                continue
            elif registry.is_isolated(item.name):
                waiting.append((item.size, self._open(item)))
                while len(waiting) > READ_AHEAD or sum(n for n, _ in waiting) > READ_AHEAD_BYTES:
                    yield from waiting.popleft()[1]
            else:
                yield from self._open(item)
        for _, items in waiting:
            yield from items

    def _with_ocr(self, scans: Scans) -> Found:
        try:
            texts = {**scans.source.recognised, **self.recognise(scans, self.start)}
        except Unreadable as error:
            return [Skipped(self.path, str(error), error.cause)]
        source = replace(scans.source, recognised=texts)
        return self.start(partial(_read_whole, read_source), source)()

    def _open(self, member: Member) -> Iterator[Item]:
        """Start reading a member now, and finish when the result is iterated."""
        # A virtual path, never opened. Readers use it for the name and the extension.
        path = "/".join([self.path, *(part for part in member.name.split("/") if part != "..")])
        budget = self.budget.for_member(member.size)
        inner = replace(self, path=path, budget=budget, depth=self.depth + 1)
        try:
            if self.depth >= limits.CONTAINER_NESTING:
                raise Unreadable(f"inside more than {limits.CONTAINER_NESTING} mails or archives")
            if reason := registry.why_unread(member.name, self.options):
                raise Withheld(reason) if secrets.recognise(path, b"") else LeftOut(reason)
            source = Source(path, member.open(), self.options, False, member.charset, budget)
            if registry.is_isolated(path):
                whole = replace(source, stream=io.BytesIO(source.data()))
                result = self.start(partial(_read_whole, _read_member), whole)
                return self._labelled(member, inner, result)
            return self._labelled(member, inner, lambda: _read_member(source))
        except Exception as error:
            return iter([self._failure(member, describe(error), cause_of(error))])

    def _labelled(
        self, member: Member, inner: "Container", read: Callable[[], Found]
    ) -> Iterator[Item]:
        try:
            for item in inner.expand(read()):
                if isinstance(item, Document):
                    yield _as_part(item, member)
                elif isinstance(item, Note):
                    yield item
                else:
                    yield self._failure(member, item.reason, item.cause)
        except Exception as error:
            yield self._failure(member, describe(error), cause_of(error))

    def _failure(self, member: Member, reason: str, cause: Cause) -> Skipped:
        as_part = Cause.WITHHELD_PART if cause == Cause.WITHHELD else Cause.PART
        if cause in PART_CAUSES:  # The reason starts with the name of a part of the member.
            return Skipped(self.path, f"{member.place}{PART_MARK}{reason}", cause)
        reason = reason.replace("name it to", "save it as a file and name it to")
        return Skipped(self.path, f"{member.place}: {reason}", as_part)


def full_id(id: str, file_id: str) -> str:
    """Complete an id that a reader gave. Only the index knows the id of a file."""
    return file_id + id if not id or id.startswith(PART_MARK) else id


@lru_cache(1)
def _rules(patterns: tuple[str, ...]) -> Rules:
    return Rules.parse("", patterns)


def _read_member(source: Source) -> Found:
    with unpacked(source.path, source.stream, source.budget) as stream:
        yield from read_source(replace(source, stream=stream))


def _read_whole(read: Callable[[Source], Found], source: Source) -> Found:
    try:
        return list(read(source))
    except Exception as error:  # A parser's own exception may not survive pickling.
        return [Skipped(source.path, describe(error), cause_of(error))]


def _as_part(document: Document, member: Member) -> Document:
    """Put a member's name before the id and the places of a document that came from it."""
    own_id = f"{member.owner_id}{PART_MARK}{member.name}"
    is_whole = not document.id
    document.id = own_id + (PART_MARK + document.id.removeprefix(PART_MARK) if document.id else "")
    document.sections = tuple(
        section._replace(part=PART_MARK.join(filter(None, (member.place, section.part))))
        for section in document.sections or (Section(0),)
    )
    if is_whole and not document.title:
        document.title = member.name.rpartition("/")[2]
    if member.fields:
        # A forwarded mail must not be put down to the person who forwarded it.
        passed_over = ("author", "names") if "from" in document.fields else ()
        inherited = {key: value for key, value in member.fields.items() if key not in passed_over}
        document.fields = {**inherited, **document.fields}
    return document
