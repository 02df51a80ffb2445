"""Ranked passages to hits that people can read and follow."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from lsi.document import Details, Hit
from lsi.hits.snippets import Chooser, snippet
from lsi.linalg.arrays import Array, places_in
from lsi.options import Options
from lsi.rank.collector import Scored
from lsi.store.catalog import NO_FILE, KnownFile, stamp
from lsi.store.roots import file_id
from lsi.store.snapshot import Snapshot, parse_fields, parse_sections


class Place(NamedTuple):
    page: int = 0
    line: int = 0
    heading: str = ""
    anchor: str = ""
    part: str = ""


class Stored(NamedTuple):
    """A passage, with what the index knows about its place in its document."""

    text: str
    sections: str
    start: int
    line: int

    @classmethod
    def read(cls, snapshot: Snapshot, passages: Array) -> list["Stored"]:
        # A book's sections are long, so its passages share one copy.
        documents = snapshot.documents.of_passages(passages).tolist()
        by_document = {number: snapshot.documents.sections[number] for number in set(documents)}
        texts, sections = (
            snapshot.passages.texts.at(passages),
            map(by_document.__getitem__, documents),
        )
        starts, lines = (
            snapshot.passages.starts[passages].tolist(),
            snapshot.passages.lines[passages].tolist(),
        )
        return list(map(cls, texts, sections, starts, lines))

    def place(self, anchor: int = 0) -> Place:
        """Say where a character of the passage stands in its file."""
        sections = parse_sections(self.sections)
        if not sections:
            return Place()
        before = bisect_right(sections, self.start + anchor, key=lambda section: section.start)
        section = sections[max(before - 1, 0)]
        since, line = section.start - self.start, section.line
        if since < 0:
            since, line = 0, self.line
        line = line and line + self.text.count("\n", since, anchor)
        return Place(section.page, line, section.heading, section.anchor, section.part)


def hits(
    snapshot: Snapshot, ranked: Scored, cosines: Array, terms: Array, choose: Chooser | None = None
) -> list[Hit]:
    """Describe each passage, with the words of `terms`, in rising order, marked in it."""
    passages = ranked.passages
    documents = snapshot.documents.of_passages(passages)
    files = snapshot.documents.files[documents].tolist()
    whereabouts = {file: Whereabouts.of(snapshot, file) for file in set(files)}
    found = []
    for id, score, cosine, title, file, row, ordinal, stored, spellings, fields in zip(
        snapshot.documents.ids.at(documents),
        ranked.scores.tolist(),
        cosines.tolist(),
        snapshot.documents.shown_titles(documents),
        files,
        snapshot.documents.rows[documents].tolist(),
        (passages - snapshot.documents.first_passages[documents] + 1).tolist(),
        Stored.read(snapshot, passages),
        _matched_spellings(snapshot, passages, terms),
        snapshot.documents.fields.at(documents),
        strict=True,
    ):
        path, absolute, stale, _ = origin = whereabouts[file]
        describe = partial(_details, stored, title, spellings, origin, row, fields, choose)
        found.append(
            Hit(
                id=id, score=score, cosine=cosine, title=title, path=path, row=row, passage=ordinal,
                text=stored.text, stale=stale, file=absolute, _describe=describe,
            )
        )  # fmt: skip
    return found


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


def _details(
    stored: Stored,
    title: str,
    spellings: set[str],
    origin: "Whereabouts",
    row: int,
    fields: str,
    choose: Chooser | None,
) -> Details:
    skip = 0 if stored.start else _title_line(stored.text, title)
    shown = snippet(stored.text or title, spellings, skip, choose)
    place = stored.place(shown.anchor)
    where = location(
        origin.path, row, place._replace(heading="") if place.heading == title else place
    )
    return Details(shown.text, shown.marks, where, origin.fields(parse_fields(fields)), *place)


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
    elif row:
        where += f" row {row}"
    if page:
        where += f"{gap}page {page}"
    if heading:
        where += f" § {heading}"
    if anchor and not line:
        where += f" #{anchor}"
    return where.strip()


def _title_line(text: str, title: str) -> int:
    """Measure a first line that only repeats the title, if anything follows it."""
    line, _, rest = text.partition("\n")
    return len(line) if rest.strip() and line.strip("#= ") == title else 0


def _matched_spellings(snapshot: Snapshot, passages: Array, terms: Array) -> list[set[str]]:
    found: list[set[str]] = [set() for _ in passages]
    if len(terms):
        words, offsets = snapshot.passages.tokens.take(passages)
        held = snapshot.vocabulary.word_terms.all().take(words)
        places = np.flatnonzero(places_in(terms, held)[1])
        owners = offsets.searchsorted(places, "right").tolist()
        for owner, spelling in zip(
            owners, snapshot.vocabulary.words.at(words[places]), strict=True
        ):
            found[owner - 1].add(spelling)
    return found


class Whereabouts(NamedTuple):
    """A file's name, its absolute path, whether it has changed, and its entry in the catalog."""

    path: str = ""
    absolute: str = ""
    stale: bool = False
    file: KnownFile | None = None

    @classmethod
    def of(cls, snapshot: Snapshot, number: int) -> "Whereabouts":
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
