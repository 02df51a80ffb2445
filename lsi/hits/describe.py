"""Ranked passages to hits that people can read and follow."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from lsi.document import Details, Hit
from lsi.hits.snippets import Chooser, Spellings, snippet
from lsi.linalg.arrays import Array, places_in, run_starts
from lsi.options import Options
from lsi.rank.collector import Scored
from lsi.store.catalog import NO_FILE, KnownFile, stamp
from lsi.store.collection import Collection
from lsi.store.roots import file_id
from lsi.store.snapshot import Snapshot, parse_fields, parse_sections


class Place(NamedTuple):
    page: int = 0
    line: int = 0
    heading: str = ""
    anchor: str = ""
    part: str = ""


_NOWHERE = Place()


class Stored(NamedTuple):
    """A passage, with what the index knows about its place in its document."""

    text: str
    sections: str
    start: int
    line: int

    @classmethod
    def read(cls, snapshot: Snapshot, passages: Array) -> list["Stored"]:
        stored, documents = snapshot.passages, snapshot.documents.of_passages(passages)
        # A book's sections are long, so its passages share one copy.
        starts = run_starts(documents) if snapshot.documents.has_long else slice(None)
        shared = snapshot.documents.sections.at(documents[starts])
        sections = dict(zip(documents[starts].tolist(), shared, strict=True))
        return list(map(
            cls, stored.texts.at(passages), map(sections.__getitem__, documents.tolist()),
            stored.starts[passages].tolist(), stored.lines[passages].tolist(),
        ))  # fmt: skip

    def place(self, anchor: int = 0) -> Place:
        """Say where a character of the passage stands in its file."""
        if not (self.sections and (sections := parse_sections(self.sections))):
            return _NOWHERE
        before = bisect_right(sections, self.start + anchor, key=lambda section: section.start)
        section = sections[max(before - 1, 0)]
        since, line = section.start - self.start, section.line
        if since < 0:
            since, line = 0, self.line
        line = line and line + self.text.count("\n", since, anchor)
        return Place(section.page, line, section.heading, section.anchor, section.part)


class Answer(NamedTuple):
    """A query's best passages in order, their latent cosines, and the terms to mark in them."""

    ranked: Scored
    cosines: Array
    terms: Array
    choose: Chooser | None = None


def hits(collection: Collection, answers: Sequence[Answer]) -> list[list[Hit]]:
    """Describe each answer's passages. The index is read once for them all."""
    if not answers:
        return []
    snapshot, stored = collection.snapshot, collection.snapshot.documents
    sizes = [len(answer.cosines) for answer in answers]
    passages = np.concatenate([answer.ranked.passages for answer in answers])
    documents = stored.of_passages(passages)
    files = stored.files[documents].tolist()
    origins = {file: Provenance.of(snapshot, file) for file in set(files)}
    rows = zip(
        stored.ids.at(documents),
        stored.shown_titles(documents),
        map(origins.__getitem__, files),
        stored.rows[documents].tolist(),
        (passages - stored.first_passages[documents] + 1).tolist(),
        stored.fields.at(documents),
        Stored.read(snapshot, passages),
        matched_spellings(collection, passages, [answer.terms for answer in answers], sizes),
        strict=True,
    )
    return [
        [
            Hit(
                id=id, score=score, cosine=cosine, title=title, path=origin.path, row=row,
                passage=ordinal, text=passage.text, stale=origin.stale, file=origin.absolute,
                _describer=_Describer(passage, title, spellings, origin, row, fields, choose),
            )
            for score, cosine, (id, title, origin, row, ordinal, fields, passage, spellings) in zip(
                ranked.scores.tolist(), cosines.tolist(), rows, strict=False
            )
        ]
        for ranked, cosines, _, choose in answers
    ]  # fmt: skip


def without_copies(
    found: list[Hit], options: Options, ask: Callable[[Options], list[Hit]]
) -> list[Hit]:
    """If so wanted, keep the first hit with each text, and `ask` for more in place of the rest."""
    if not options.distinct:
        return found
    asked = options.n
    while True:
        firsts: dict[object, Hit] = {}
        for hit in found:
            firsts.setdefault(hit.content, hit)
        if len(firsts) >= options.n or len(found) < asked:
            return list(firsts.values())[: options.n]
        asked *= 4
        found = ask(replace(options, n=asked, distinct=False))


class _Describer(NamedTuple):
    stored: Stored
    title: str
    spellings: Spellings
    origin: "Provenance"
    row: int
    stored_fields: str
    choose: Chooser | None

    def details(self) -> Details:
        stored, title, spellings, origin, row, _, choose = self
        skip = 0 if stored.start else _title_line(stored.text, title)
        shown = snippet(stored.text or title, spellings, skip, choose)
        place = stored.place(shown.anchor)
        is_titled = place.heading and place.heading == title
        where = location(origin.path, row, place._replace(heading="") if is_titled else place)
        return Details(shown.text, shown.marks, where, *place)

    def fields(self) -> Mapping[str, Any]:
        return self.origin.fields(parse_fields(self.stored_fields))


def location(path: str, row: int, place: Place) -> str:
    """Write a place for people.

    For example `notes.md:120`, `report.pdf page 41`, `tickets.csv row 7`,
    `guide.html § Roofs #roofs` or `inbox.mbox › Roof › quote.pdf, page 2`.
    """
    page, line, heading, anchor, part = place
    where = f"{path} › {part}" if path and part else path or part
    gap = ", " if part else " "
    if where and line:
        where += f":{line}"
    elif row and not (row == 1 and _is_one_mail(part or path)):
        where += f" row {row}"
    if page:
        where += f"{gap}page {page}"
    if heading:
        where += f" § {heading}"
    if anchor and not line:
        where += f" #{anchor}"
    return where.strip()


def _is_one_mail(name: str) -> bool:
    """A Maildir's file holds one message, which has a row only so that it keeps its own id."""
    from lsi.readers.registry import is_in_maildir
    from lsi.readers.source import PART_MARK

    return is_in_maildir(f"/{name.rpartition(PART_MARK)[2]}")


def _title_line(text: str, title: str) -> int:
    """Measure a first line that only repeats the title, if anything follows it."""
    line, _, rest = text.partition("\n")
    return len(line) if rest.strip() and line.strip("#= ") == title else 0


def matched_spellings(
    collection: Collection, passages: Array, terms: Sequence[Array], sizes: Sequence[int]
) -> list[Spellings]:
    """Say how each passage spells its query's terms. Query i has `sizes[i]` passages in a row."""
    snapshot, vocabulary = collection.snapshot, collection.snapshot.vocabulary
    found: list[Any] = [{} for _ in range(len(passages))]
    wanted = np.concatenate(terms)
    if not (len(wanted) and len(passages)):
        return found
    is_wanted = np.zeros(len(collection.frequencies), bool)
    is_wanted[wanted] = True
    columns = [snapshot.passages.tokens]
    if collection.label_frequencies.take(wanted).any():  # perhaps as a joined spelling
        columns.append(snapshot.passages.labels)
    for column in columns:
        words, offsets = column.take(passages)
        held = vocabulary.word_terms.all().take(words)
        places = is_wanted.take(held).nonzero()[0]
        rows = offsets.searchsorted(places, "right") - 1
        if len(terms) > 1:  # a passage may also hold the terms of other queries
            queries = np.arange(len(terms)) << 32
            own = queries.repeat(list(map(len, terms))) | wanted
            is_own = places_in(own, queries.repeat(sizes)[rows] | held[places])[1]
            rows, places = rows[is_own], places[is_own]
        held = held.take(places)
        weights = zip(collection.idf(held).tolist(), held.tolist(), strict=True)
        spellings = vocabulary.words.at(words.take(places))
        for row, spelling, weight in zip(rows.tolist(), spellings, weights, strict=True):
            found[row][spelling] = weight
    return found


class Provenance(NamedTuple):
    """A file's name, its absolute path, whether it has changed, and its catalog entry."""

    path: str = ""
    absolute: str = ""
    stale: bool = False
    file: KnownFile | None = None

    @classmethod
    def of(cls, snapshot: Snapshot, number: int) -> "Provenance":
        if number == NO_FILE:
            return cls()
        file = snapshot.file(number)
        path = snapshot.root.path(file.path)
        try:
            stale = stamp(path) != (file.size, file.mtime_ns)
        except OSError:
            stale = True
        return cls(file_id(file.path), path, stale, file)

    def fields(self, own: Mapping[str, Any]) -> Mapping[str, Any]:
        """Give a document its file's time. It is not stored, so a touch re-indexes nothing."""
        if not self.file or "modified" in map(str.casefold, own):
            return own
        return {**own, "modified": self.file.modified}
