"""Every document's nearest neighbours, a block at a time."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numkong
import numpy as np
from scipy import sparse

from lsi.errors import UsageError
from lsi.explore.selection import Selection
from lsi.linalg.arrays import Array, unit
from lsi.options import Options
from lsi.parallel.threads import Threads, usable_cpus
from lsi.query.conditions import field_values
from lsi.rank import likeness, rerank
from lsi.store.collection import Collection
from lsi.vectors.quantization import to_planes

_BLOCK, _PAIRS_AT_ONCE = 128, 3 * 2**21
# The best of each so many cosines stands for them all in a first selection.
_BUNDLE = 16
_DRAFT_MARKS = {"draft": ("true", "yes"), "published": ("false", "no")}
_NEVER, _ALWAYS = -(2**30), 2**30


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
    selection = Selection.of(collection, options.filters)
    selection = selection.take(~np.isin(selection.documents, _drafts(collection)))
    return iter(_Neighbours(selection, options)) if len(selection.documents) else iter(())


def _drafts(collection: Collection) -> list[int]:
    return [
        number
        for name, values in field_values(collection).items()
        for value, numbers in values.items()
        if value.lower() in _DRAFT_MARKS.get(name.lower(), ())
        for number in numbers
    ]


class _Neighbours:
    """Chooses and scores candidates as `lsi similar` does, with matrix products."""

    def __init__(self, selection: Selection, options: Options) -> None:
        collection = selection.collection
        self._options, self._ids = options, selection.ids()
        titles = collection.snapshot.documents.titles.all()
        self._titles = [titles[number] for number in selection.documents.tolist()]
        self._id_order = np.argsort(sorted(range(len(self._ids)), key=self._ids.__getitem__))
        self._vectors = selection.vectors()
        if options.scaling != 1:
            self._vectors = unit(collection.snapshot.space.rescale(self._vectors, options.scaling))
        padding = (0, -len(self._ids) % _BUNDLE), (0, not self._vectors.size)
        self._coarse = np.pad(to_planes(self._vectors)[0], padding)
        self._packed = numkong.dots_pack(self._coarse, dtype="int8")
        terms = len(collection.frequencies)
        parts = [likeness.word_vectors(collection, t).to_scipy(terms) for t in selection.texts()]
        self._words = sparse.vstack(parts, format="csr")
        self._is_telling = collection.frequencies <= likeness.MOST_PASSAGES
        self._holders = self._words.sign().T.tocsr()
        pool = rerank.POOL if options.n <= rerank.HITS else 2 * max(options.n, rerank.POOL)
        self._pool = min(pool, len(self._ids) - 1)

    def __iter__(self) -> Iterator[Related]:
        size, threads = len(self._ids), Threads(usable_cpus())
        step = min(_PAIRS_AT_ONCE // max(size, self._pool * 256) + 1, _BLOCK)
        blocks = (np.arange(start, min(start + step, size)) for start in range(0, size, step))
        try:
            for block in threads.map(self._block, blocks):
                yield from block
        finally:
            threads.close()

    def _block(self, rows: Array) -> list[Related]:
        if not self._pool:
            return [Related(self._ids[0], [])]
        options, candidates = self._options, self._candidates(rows)
        vectors = self._vectors.take(candidates, axis=0)
        scores = cosines = np.matmul(vectors, self._vectors[rows, :, None])[..., 0].clip(max=1)
        least = -1 if options.min_score is None else options.min_score
        if options.mode != "latent":
            scores, least = self._word_cosines(rows, candidates), max(least, 1e-9)
        if options.mode == "hybrid":
            scores = likeness.blend(self._vectors[rows], vectors, scores, cosines)
        order = np.lexsort((self._id_order[candidates], -scores))[:, : options.n]
        best = (np.take_along_axis(x, order, 1).tolist() for x in (candidates, scores, cosines))
        ids, titles = self._ids, self._titles
        return [
            Related(
                ids[row],
                [
                    Neighbour(ids[d], s, c, titles[d])
                    for d, s, c in zip(*hits, strict=True)
                    if s >= least
                ],
            )
            for row, *hits in zip(rows.tolist(), *best, strict=True)
        ]

    def _candidates(self, rows: Array) -> Array:
        dots = np.asarray(numkong.dots_packed(self._coarse[rows], self._packed))
        if self._options.mode != "latent":
            telling = self._words[rows]
            telling.data *= self._is_telling[telling.indices]
            shared = _heaviest(telling, likeness.TELLING_WORDS) @ self._holders
            dots[_heaviest(shared, likeness.BY_WORDS + 1).nonzero()] = _ALWAYS
        dots[np.arange(len(rows)), rows] = dots[:, len(self._ids) :] = _NEVER
        bundles = dots.shape[1] // _BUNDLE
        if bundles <= self._pool:
            return _top(dots, self._pool)
        best = _top(dots.reshape(len(rows), _BUNDLE, bundles).max(axis=1), self._pool)
        places = (best[:, None] + bundles * np.arange(_BUNDLE)[:, None]).reshape(len(rows), -1)
        finalists = dots.take(places + dots.shape[1] * np.arange(len(rows))[:, None])
        return np.take_along_axis(places, _top(finalists, self._pool), 1)

    def _word_cosines(self, rows: Array, candidates: Array) -> Array:
        """Return the tf-idf cosine of each row with each of its candidates."""
        own, theirs = self._words[rows], self._words[candidates.ravel()]
        terms, places = np.unique(own.indices, return_inverse=True)
        columns, width = np.zeros(own.shape[1], np.int32), len(terms) + 1
        columns[terms] = np.arange(1, width)
        table = sparse.csr_array((own.data, places + 1, own.indptr), (len(rows), width)).toarray()
        # Each row's candidates look their terms up in that row's part of the table.
        starts = np.arange(0, table.size, width, dtype=np.int32)
        lookups = columns.take(theirs.indices) + starts.repeat(
            np.diff(theirs.indptr[:: self._pool])
        )
        looked_up = sparse.csr_array(
            (theirs.data, lookups, theirs.indptr), (candidates.size, table.size)
        )
        cosines: Array = (looked_up @ table.ravel()).reshape(candidates.shape).clip(max=1)
        return cosines


def _top(values: Array, count: int) -> Array:
    return np.argpartition(values, -count)[:, -count:]


def _heaviest(matrix: Any, count: int) -> Any:
    """Keep the `count` largest entries of each row, in place. None may be negative."""
    sizes = np.diff(matrix.indptr)
    # The bits of a float that is not negative sort as it does.
    keys = np.arange(len(sizes)).repeat(sizes) << 55 | np.arange(len(matrix.data))
    keys |= (2**31 - 1 - matrix.data.view(np.int32)).astype(np.int64) << 24
    keys.sort()
    is_light = np.arange(len(keys)) - matrix.indptr[:-1].repeat(sizes) >= count
    matrix.data[keys[is_light] & 2**24 - 1] = 0
    matrix.eliminate_zeros()
    return matrix
