"""A document's most telling sentences, and how well each sentence follows from the last."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from lsi.document import Document
from lsi.errors import UsageError
from lsi.hits.describe import Provenance, Stored, location
from lsi.hits.excerpts import number_of
from lsi.linalg.arrays import Array, Sparse, lengths_of, unit
from lsi.linalg.svd import split, truncated_svd
from lsi.options import check_count
from lsi.parallel.threads import Threads
from lsi.store.collection import Collection
from lsi.toolkit.folding import passage_counts
from lsi.toolkit.sentences import Span, sentences

# A summary has a topic for each of its sentences, up to this many.
_MOST_TOPICS = 64
_SENTENCES_AT_ONCE = 8192
# A sentence with fewer terms than this, stop words aside, says little by itself.
_FEWEST_TERMS = 6
# Slides and lists have few whole sentences. Below this share of the text, fragments count too.
_PROSE = 0.2


class Sentence(str):
    """A sentence as it stands in its document's text, from character `start`."""

    start: int
    passage: int
    location: str
    page: int
    line: int

    @classmethod
    def of(cls, text: str, **place: Any) -> Self:
        sentence = cls(text)
        vars(sentence).update(place)
        return sentence


class Summary(list[Sentence]):
    """Sentences in their order. `coherence` is the whole document's, or None if it has none."""

    def __init__(
        self, chosen: Iterable[Sentence], id: str, title: str, coherence: float | None, stale: bool
    ) -> None:
        super().__init__(chosen)
        self.id, self.title, self.coherence, self.stale = id, title, coherence, stale

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` shows."""
        return vars(self) | {"sentences": [{"text": str(each), **vars(each)} for each in self]}


def summary(collection: Collection, id: str, n: int) -> Summary:
    check_count(n)
    snapshot = collection.snapshot
    number = number_of(snapshot, id)
    document = snapshot.document(number)
    spans, counts = _read(collection, document)
    weighted = _weighted(collection, counts)
    candidates = _candidates(document.text, spans, weighted.rows.sizes, n)
    chosen = candidates[most_telling(weighted.take_rows(candidates), n)]

    origin = Provenance.of(snapshot, int(snapshot.documents.files[number]))
    passages = np.array(snapshot.documents.passages_of(number))
    starts = snapshot.passages.starts[passages]
    [title] = snapshot.documents.shown_titles(np.array([number]))

    def located(start: int, stop: int, _: bool) -> Sentence:
        ordinal = int(starts.searchsorted(start, "right"))
        [stored] = Stored.read(snapshot, passages[ordinal - 1 : ordinal])
        place = stored.place(start - stored.start)
        shown = place._replace(heading="") if place.heading == title else place
        return Sentence.of(
            document.text[start:stop], start=start, passage=ordinal,
            location=location(origin.path, document.row, shown), page=place.page, line=place.line,
        )  # fmt: skip

    found = [located(*spans[place]) for place in np.sort(chosen).tolist()]
    return Summary(found, document.id, title, _coherence(collection, spans, counts), origin.stale)


def coherence(collection: Collection, id: str | None, text: str | None) -> float:
    """Return the mean cosine of adjacent sentences (Foltz, Kintsch and Landauer 1998)."""
    if (id is None) == (text is None):
        raise UsageError("Give an id, or a text.")
    snapshot = collection.snapshot
    document = (
        Document("", text or "") if id is None else snapshot.document(number_of(snapshot, id))
    )
    if (found := _coherence(collection, *_read(collection, document))) is None:
        raise UsageError(
            f"{id or 'The text'} has fewer than two sentences with a word that the index knows. "
            "Give a longer text."
        )
    return found


def most_telling(sentences: Sparse, n: int) -> Array:
    """Choose `n` rows of a sentence-by-term matrix, by its SVD.

    Gong and Liu (2001) take each singular vector for a topic. Steinberger and Ježek (2004) score a
    sentence by its length in VΣ. Here the longest is taken, and then its direction is taken out of
    the others, as in QR with pivoting, so that the next sentence says something else.
    """
    size = len(sentences.offsets) - 1
    if n >= size or not len(sentences.values):
        return np.arange(min(n, size))
    terms, columns = np.unique(sentences.columns, return_inverse=True)
    matrix, pool = sentences._replace(columns=columns).to_scipy(len(terms)), Threads()
    rows = matrix @ truncated_svd(split(matrix, pool), min(n, _MOST_TOPICS), pool).vectors
    rest, is_chosen, noise = rows, np.zeros(size, bool), 1e-4 * lengths_of(rows).max()
    for _ in range(n):
        if lengths_of(rest).max() < noise:  # every topic has had a sentence
            rest = rows * ~is_chosen[:, None]
        best = np.where(is_chosen, -1, lengths_of(rest)).argmax()
        is_chosen[best], direction = True, unit(rest[best])
        rest = rest - np.outer(rest @ direction, direction)
    return np.flatnonzero(is_chosen)


def _read(collection: Collection, document: Document) -> tuple[list[Span], Sparse]:
    """Return the sentences, and a row of counts for each."""
    spans = sentences(document)
    texts = [document.text[start:stop] for start, stop, _ in spans] or [""]
    return spans, Sparse.stack(
        [counts for counts, _ in passage_counts(collection, texts, Threads())]
    )


def _candidates(text: str, spans: list[Span], terms: Array, n: int) -> Array:
    """List the sentences worth choosing from, without repeats. `terms` counts each one's."""
    firsts: dict[str, int] = {}
    for place, (start, stop, _) in enumerate(spans):
        firsts.setdefault(" ".join(text[start:stop].split()), place)
    places = _mostly_prose(spans, list(firsts.values()))
    full = places[terms[places] >= _FEWEST_TERMS]
    return full if len(full) >= n else places


def _mostly_prose(spans: list[Span], places: list[int]) -> Array:
    prose = [place for place in places if spans[place].is_prose]
    sizes = np.array([stop - start for start, stop, _ in spans], int)
    return np.array(prose if sizes[prose].sum() >= _PROSE * sizes[places].sum() else places, int)


def _weighted(collection: Collection, counts: Sparse) -> Sparse:
    """Give each term its idf, however often it occurs, so that no sentence wins by its length."""
    counts = counts.where(~collection.snapshot.vocabulary.is_stop.all()[counts.columns])
    return collection.tfidf(counts._replace(values=np.ones_like(counts.values)))


def _coherence(collection: Collection, spans: list[Span], counts: Sparse) -> float | None:
    """A sentence with no known word has no direction, and is passed over."""
    places = _mostly_prose(spans, list(range(len(spans))))
    space, cosines = collection.snapshot.space, list[float]()
    last = np.zeros((0, len(space.singular_values)), np.float32)
    for start in range(0, len(places), _SENTENCES_AT_ONCE):
        folded = space.fold_in(counts.take_rows(places[start : start + _SENTENCES_AT_ONCE]))
        vectors = np.concatenate([last, unit(folded.vectors[folded.lengths > 0])])
        cosines += np.einsum("ij,ij->i", vectors[:-1], vectors[1:]).tolist()
        last = vectors[-1:]
    return float(np.clip(np.mean(cosines), -1, 1)) if cosines else None
