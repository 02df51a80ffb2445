"""An index as it would be with fewer dimensions. The first k of a fit are the fit of rank k."""

from collections.abc import Iterator
from copy import copy

from lsi.linalg.arrays import Array, lengths_of, unit
from lsi.model.quantization import to_planes
from lsi.model.space import Space
from lsi.store.columns import Column, Shape
from lsi.store.snapshot import Snapshot


class _Held(Column):
    """A column that is in memory only."""

    def __init__(self, rows: Array) -> None:
        self.shape = Shape(rows.dtype.str, rows.shape[1] if rows.ndim > 1 else None, len(rows))
        self._loaded = rows

    def chunks(self) -> Iterator[Array]:
        yield self.all()


def truncated(snapshot: Snapshot, dims: int) -> Snapshot:
    space, rows = snapshot.space, snapshot.unit_vectors(slice(None))[:, :dims]
    cut = copy(snapshot)
    cut.space = Space(
        space.weigher, space.term_vectors.all()[:, :dims], space.singular_values[:dims]
    )
    cut.vector_lengths = _Held(snapshot.vector_lengths.all() * lengths_of(rows))
    cut.fine = _Held(unit(rows))
    cut.coarse = _Held(to_planes(cut.fine.all())[0])
    return cut
