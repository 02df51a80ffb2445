"""The encoder's vectors of passages: stored ones, and others encoded when a search needs them."""

import numpy as np

from lsi.linalg.arrays import Array, largest, unit
from lsi.parallel.threads import usable_cpus
from lsi.rank import latent
from lsi.rank.collector import NOTHING, Collector, Scored
from lsi.store import encoded
from lsi.store.collection import Collection, cached
from lsi.store.encoded import KEYS, VECTORS, Inputs
from lsi.vectors.encoder.model import Encoder
from lsi.vectors.quantization import to_coarse
from lsi.vectors.scan import Scanner

# The passages that each round of `explore` encodes. More find more, and take longer.
_ROUNDS = 64, 32, 32
_LEADS = 3


class Embeddings:
    """A passage has the same vector whether it was stored or is encoded now."""

    def __init__(self, collection: Collection, encoder: Encoder) -> None:
        self.collection, self.encoder = collection, encoder
        self._is_stored = _stored(collection, encoder.made(encoded.remembered(collection.snapshot)))

    def vectors(self, passages: Array) -> Array:
        """Return unit vectors (passages, dimensions), for at least one passage."""
        is_stored = self._is_stored[passages]
        column = self.collection.snapshot.columns[VECTORS]
        if is_stored.all():
            return unit(column.take(passages).astype(np.float32))
        fresh = self._encode(Inputs.read(self.collection.snapshot, passages[~is_stored]))
        rows = np.empty((len(passages), fresh.shape[1]), np.float32)
        rows[~is_stored] = fresh
        if is_stored.any():
            rows[is_stored] = column.take(passages[is_stored])
        return unit(rows)

    def cosines(self, vector: Array, passages: Array) -> Array:
        return latent.cosines(self.collection, vector, passages, read=self.vectors)

    def nearest(self, collector: Collector, vector: Array, count: int) -> Scored:
        """Find the stored vectors that make the best `count` hits, each at its best passage."""
        searchable = self._is_stored & _allowed(collector)
        if not searchable.any():
            return NOTHING
        scanner = _scanner(self.collection)
        estimates = scanner.estimates(vector)
        searchable = searchable[: len(estimates)]
        among = collector._replace(allowed=None if searchable.all() else searchable)
        passages, _ = latent.nearest(among, vector, estimates, count, 8, scanner)
        return collector.ranked(Scored(passages, self.cosines(vector, passages)), count)

    def explore(self, collector: Collector, vector: Array) -> Scored:
        """Look among the passages that have no stored vector, with a bounded amount of encoding.

        The first round samples them evenly. Each later one takes the latent neighbours of the
        best so far: the encoder knows what the query means, and the factors where more of it is.
        """
        collection, found = self.collection, NOTHING
        unseen = ~self._is_stored & _allowed(collector)
        for size in _ROUNDS:
            left = np.flatnonzero(unseen)
            if len(left) > size and len(found.passages):
                leads = found.passages[largest(found.scores, _LEADS)]
                cosines = collection.scanner.cosines(collection.snapshot.vectors.units(leads))
                left = left[largest(cosines.max(axis=0)[left], size)]
            elif len(left) > size:
                left = left[np.arange(size) * len(left) // size]
            unseen[left] = False
            found = found.plus(Scored(left, self.cosines(vector, left)))
        return found

    def _encode(self, inputs: Inputs) -> Array:
        keys, kept = inputs.keys().tolist(), self.encoder.recent
        rows = {key: kept[key] for key in keys if key in kept}
        if new := {key: pair for key, *pair in zip(keys, *inputs, strict=True) if key not in rows}:
            titles, texts = zip(*new.values(), strict=True)
            vectors = to_coarse(self.encoder.passages(titles, texts, usable_cpus()))
            rows.update(zip(new, vectors, strict=True))
            kept.update({key: rows[key].copy() for key in new})
        return np.array([rows[key] for key in keys])


def _allowed(collector: Collector) -> Array | bool:
    return True if collector.allowed is None else collector.allowed


@cached(2)
def _stored(collection: Collection, is_own_model: bool) -> Array:
    """Mark the passages whose stored vectors can be used."""
    marks = np.zeros(collection.size, bool)
    if is_own_model:
        keys = collection.snapshot.columns[KEYS].all()
        marks[: len(keys)] = keys != 0
    return marks


@cached(1)
def _scanner(collection: Collection) -> Scanner:
    return Scanner(collection.snapshot.columns[VECTORS])
