"""A stored document, or some of its pages or passages."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lsi.errors import NotFoundError, UsageError
from lsi.hits.describe import Provenance, Stored, location
from lsi.outputs import escaped_line
from lsi.store.snapshot import Snapshot
from lsi.text.edits import within_edits
from lsi.text.languages import fold

Span = int | str | range | None


class Passage(NamedTuple):
    """`number` counts from 1 within the document."""

    number: int
    location: str
    page: int
    text: str


class Excerpt(NamedTuple):
    """`passages` are those asked for, out of the document's `passage_count`.

    A document is `stale` if its file has changed or gone since it was indexed.
    """

    id: str
    title: str
    text: str
    fields: Mapping[str, Any]
    location: str
    passage_count: int
    passages: tuple[Passage, ...]
    stale: bool

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` shows."""
        return self._asdict() | {"passages": [passage._asdict() for passage in self.passages]}


def number_of(snapshot: Snapshot, id: str) -> int:
    """Find a document by its id, or by any path to its file."""
    number = snapshot.find(id)
    if number is not None:
        return number
    ids = snapshot.documents.ids.at(np.flatnonzero(snapshot.documents.alive.all()))
    if "\\" in id and (printed := [known for known in ids if escaped_line(known) == id]):
        return number_of(snapshot, printed[0])
    likely = " or ".join(map(escaped_line, _likely_ids(ids, id)))
    advice = f"Did you mean {likely}?" if likely else "lsi search --ids shows the ids of hits."
    raise NotFoundError(f"No document has the id {id}. {advice}")


def _likely_ids(ids: list[str], typed: str) -> list[str]:
    """Find the ids nearest to one typed in another case, with a typo, or without its folder or
    its extension."""
    wanted, wholes = fold(typed), list(map(fold, ids))
    names = [id.rpartition("/")[2] for id in wholes]
    stems = [[id.rpartition(".")[0] or id for id in group] for group in (wholes, names)]
    name = wanted.rpartition("/")[2]
    distances: dict[int, float] = {}
    edits = min(len(name) // 4, 2)
    # Leaving out the extension costs a tenth of an edit, and the folder more than a whole one.
    texts, costs = (wanted, wanted, name, name), (0, 0.1, 1.2, 1.3)
    for text, forms, cost in zip(texts, (wholes, stems[0], names, stems[1]), costs, strict=True):
        for distance, place in within_edits(text, forms, edits):
            distances[place] = min(distance + cost, distances.get(place, np.inf))
    least = min(distances.values(), default=0)
    return sorted(ids[place] for place, distance in distances.items() if distance == least)[:3]


def excerpt(snapshot: Snapshot, id: str, pages: Span = None, passages: Span = None) -> Excerpt:
    number = number_of(snapshot, id)
    document, file = snapshot.document(number), int(snapshot.documents.files[number])
    origin = Provenance.of(snapshot, file)
    every = []
    numbers = np.array(snapshot.documents.passages_of(number))
    for ordinal, stored in enumerate(Stored.read(snapshot, numbers), 1):
        place = stored.place()
        where = location(origin.path, document.row, place)
        every.append(Passage(ordinal, where, place.page, stored.text))
    wanted_pages, wanted_passages = _numbers(pages, "--pages"), _numbers(passages, "--passages")
    chosen = tuple(p for p in every if p.page in wanted_pages and p.number in wanted_passages)
    if not chosen:
        raise NotFoundError(
            f"{document.id} has no text there. Its last passage is {len(every)}, and "
            + (f"its last page {every[-1].page}." if every[-1].page else "it has no pages.")
        )
    text = "".join(passage.text for passage in chosen)
    fields, where = origin.fields(document.fields), chosen[0].location
    [title] = snapshot.documents.shown_titles(np.array([number]))
    return Excerpt(document.id, title, text, fields, where, len(every), chosen, origin.stale)


def _numbers(span: Span, option: str) -> range:
    if span is None or isinstance(span, range):
        return range(2**31) if span is None else span
    match = re.fullmatch(r"(\d{1,9})(-(\d{1,9})?)?", str(span).strip())
    if not match:
        raise UsageError(f"{option} {span} is not a range. Write it as 3, 3-5 or 3-.")
    last = int(match[3] or 2**31) if match[2] else int(match[1])
    return range(max(int(match[1]), 1), last + 1)
