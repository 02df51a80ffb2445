"""Every document's nearest neighbours, a block at a time."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.explore.selection import Selection
from lsi.linalg.arrays import Array, Sparse, unit
from lsi.options import Options
from lsi.parallel.threads import threads
from lsi.query.fields import fields_of
from lsi.rank import ranker_for
from lsi.rank.collector import POOL, POOL_HITS
from lsi.rank.items import LoadedItems, word_vectors
from lsi.rank.similar import Examples, pool
from lsi.store.collection import Collection
from lsi.vectors.encoder import NONE

# Examples in a block, and a bound on its cosines. Larger blocks multiply faster, in more memory.
_BLOCK, _PAIRS_AT_ONCE = 128, 3 * 2**21
# The blocks that are worked out before any is handed on. More keep the threads busier.
_BLOCKS_AHEAD = 24
_DRAFT_MARKS = {"draft": ("true", "yes"), "published": ("false", "no")}


class Neighbour(NamedTuple):
    id: str
    score: float
    cosine: float
    title: str


class Related(NamedTuple):
    id: str
    hits: list[Neighbour]

    def to_dict(self) -> dict[str, Any]:
        """Return a line of `lsi similar --all`."""
        hits = [{"id": a, "score": b, "cosine": c, "title": d} for a, b, c, d in self.hits]
        return {"id": self.id, "hits": hits}


def related(collection: Collection, options: Options) -> Iterator[Related]:
    """Read all that is needed now, so that a slow consumer never keeps a writer waiting."""
    if options.passages or options.explain or options.distinct:
        raise UsageError(
            "--all lists every whole document. Leave out --passages, --explain and --distinct."
        )
    if options.encoder not in (None, NONE):
        raise UsageError("--all ranks by LSI alone. Leave out --encoder.")
    selection = Selection.of(collection, options.filters)
    selection = selection.take(~np.isin(selection.documents, _drafts(collection)))
    return iter(_Neighbours(selection, options)) if len(selection.documents) else iter(())


def _drafts(collection: Collection) -> list[int]:
    fields = fields_of(collection)
    return [
        number
        for name, marks in _DRAFT_MARKS.items()
        if name in fields
        for code in map(fields[name].code, marks)
        if code is not None
        for number in fields[name].holders([code]).tolist()
    ]


class _Neighbours:
    def __init__(self, selection: Selection, options: Options) -> None:
        collection, vectors = selection.collection, selection.vectors()
        self._ranker, self._options, self._ids = ranker_for(options), options, selection.ids()
        self._titles = collection.snapshot.documents.shown_titles(selection.documents)
        self._id_order = np.argsort(sorted(range(len(self._ids)), key=self._ids.__getitem__))
        if options.scaling != 1:
            vectors = unit(collection.snapshot.space.rescale(vectors, options.scaling))
        words = Sparse.stack([word_vectors(collection, terms) for terms in selection.texts()])
        self._items = LoadedItems(collection, selection.documents, vectors, words)

    def __iter__(self) -> Iterator[Related]:
        numbers = self._items.numbers
        step = min(_PAIRS_AT_ONCE // max(len(numbers), self._options.n * 2048) + 1, _BLOCK)
        blocks = np.split(numbers, range(step, len(numbers), step))
        for start in range(0, len(blocks), _BLOCKS_AHEAD):
            with threads() as workers:  # this limits BLAS, so it must not span a yield
                found = list(workers.map(self._block, blocks[start : start + _BLOCKS_AHEAD]))
            yield from chain.from_iterable(found)

    def _block(self, numbers: Array) -> list[Related]:
        items, options, ids = self._items, self._options, self._ids
        examples = Examples(items.vectors(numbers), items.words(numbers), numbers)
        size = POOL if options.n <= POOL_HITS else 4 * max(options.n, POOL)
        pairs = pool(items, examples, self._ranker, size)
        rows, scores = items.rows(pairs.candidates), self._ranker.similarity(pairs)
        order = np.lexsort((self._id_order[rows], -scores))[:, : options.n]
        best = (np.take_along_axis(x, order, 1).tolist() for x in (rows, scores, pairs.cosines))
        least = -np.inf if options.min_score is None else options.min_score
        found = []
        for own, *columns in zip(items.rows(numbers).tolist(), *best, strict=True):
            hits = [
                Neighbour(ids[row], score, cosine, self._titles[row])
                for row, score, cosine in zip(*columns, strict=True)
                if score >= least
            ]
            found.append(Related(ids[own], hits))
        return found
