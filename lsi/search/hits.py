"""Ranked passages to hits that people can read and follow."""

import os
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from lsi.document import Hit
from lsi.linalg.arrays import Array, places_in
from lsi.search.ranking import Scored
from lsi.search.snippets import snippet
from lsi.store.roots import file_id
from lsi.store.snapshot import Snapshot, parse_fields, parse_sections


class Place(NamedTuple):
    page: int = 0
    line: int = 0
    heading: str = ""


def hits(snapshot: Snapshot, ranked: Scored, cosines: Array, terms: Array) -> list[Hit]:
    """Describe each passage, with the words of `terms`, in rising order, marked in it."""
    passages = ranked.passages
    documents = snapshot.documents_of(passages)
    files = snapshot.files[documents].tolist()
    paths = {file: _whereabouts(snapshot, file) for file in set(files)}
    found = []
    for passage, document, score, cosine, spellings, file, row, first in zip(
        passages.tolist(),
        documents.tolist(),
        ranked.scores.tolist(),
        cosines.tolist(),
        _matched_spellings(snapshot, passages, terms),
        files,
        snapshot.rows[documents].tolist(),
        snapshot.first_passages[documents].tolist(),
        strict=True,
    ):
        text, title = snapshot.texts[passage], snapshot.titles[document]
        shown = snippet(
            text or title, spellings, _title_line(text, title) if passage == first else 0
        )
        page, line, heading = place = place_in(snapshot, document, passage, text, shown.anchor)
        path, absolute, is_stale = paths[file]
        where = location(path, row, place._replace(heading="") if heading == title else place)
        fields = parse_fields(snapshot.fields[document])
        found.append(
            Hit(
                snapshot.ids[document], score, cosine, title, shown.text, shown.marks, where,
                fields, path, page, line, row, heading, passage - first + 1, text, is_stale,
                absolute,
            )
        )  # fmt: skip
    return found


def place_in(snapshot: Snapshot, document: int, passage: int, text: str, anchor: int = 0) -> Place:
    """Say where a character of a passage stands in its file."""
    sections = parse_sections(snapshot.sections[document])
    if not sections:
        return Place()
    start = int(snapshot.starts[passage])
    section = sections[max(bisect_right(sections, start + anchor, key=lambda s: s.start) - 1, 0)]
    since, line = section.start - start, section.line
    if since < 0:
        since, line = 0, int(snapshot.lines[passage])
    return Place(section.page, line and line + text.count("\n", since, anchor), section.heading)


def location(path: str, row: int, place: Place) -> str:
    """Write a place as `notes.md:120`, `report.pdf page 41` or `tickets.csv row 7`."""
    page, line, heading = place
    where = f"{path}:{line}" if path and line else f"{path} row {row}" if row else path
    return f"{where}{f' page {page}' if page else ''}{f' § {heading}' if heading else ''}".strip()


def _title_line(text: str, title: str) -> int:
    """Measure a first line that only repeats the title, if anything follows it."""
    line, _, rest = text.partition("\n")
    return len(line) if rest.strip() and line.strip("#= ") == title else 0


def _matched_spellings(snapshot: Snapshot, passages: Array, terms: Array) -> list[set[str]]:
    found: list[set[str]] = [set() for _ in passages]
    if len(terms):
        words, offsets = snapshot.tokens.take(passages)
        held = snapshot.word_terms.all().take(words)
        places = np.flatnonzero(places_in(terms, held)[1])
        matched = words[places].tolist()
        spellings = {word: snapshot.words[word] for word in set(matched)}
        for owner, word in zip(
            offsets.searchsorted(places, "right").tolist(), matched, strict=True
        ):
            found[owner - 1].add(spellings[word])
    return found


def _whereabouts(snapshot: Snapshot, number: int) -> tuple[str, str, bool]:
    """Return a file's name, its absolute path, and whether it has changed."""
    if not number:
        return "", "", False
    file = snapshot.file(number)
    path = snapshot.root.path(file.path)
    try:
        status = os.stat(path)
    except OSError:
        return file_id(file.path), path, True
    return (
        file_id(file.path),
        path,
        (status.st_size, status.st_mtime_ns) != (file.size, file.mtime_ns),
    )
