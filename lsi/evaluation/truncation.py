"""An index as it would be with fewer dimensions. The first k of a fit are the fit of rank k."""

from collections.abc import Iterator
from copy import copy

from lsi.linalg.arrays import Array, lengths_of, unit
from lsi.store.columns import Column, Shape
from lsi.store.snapshot import Snapshot
from lsi.vectors.quantization import to_planes
from lsi.vectors.space import Space


class _Held(Column):
    """A column that is in memory only."""

    def __init__(self, rows: Array) -> None:
        self.shape = Shape(rows.dtype.str, rows.shape[1] if rows.ndim > 1 else None, len(rows))
        self._loaded = rows

    def chunks(self) -> Iterator[Array]:
        yield self.all()


def truncated(snapshot: Snapshot, dims: int) -> Snapshot:
    space, rows = snapshot.space, snapshot.vectors.units(slice(None))[:, :dims]
    cut = copy(snapshot)
    cut.space = Space(
        space.weigher, space.term_vectors.all()[:, :dims], space.singular_values[:dims]
    )
    units, lengths = unit(rows), snapshot.vectors.lengths.all() * lengths_of(rows)
    cut.vectors = snapshot.vectors._replace(
        coarse=_Held(to_planes(units)[0]), fine=_Held(units), lengths=_Held(lengths)
    )
    return cut
