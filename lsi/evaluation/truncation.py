"""An index as it would be with fewer dimensions. The first k of a fit are the fit of rank k."""

from copy import copy

from lsi.linalg.arrays import lengths_of, unit
from lsi.store.columns import MemoryColumn
from lsi.store.snapshot import Snapshot
from lsi.vectors.quantization import to_planes
from lsi.vectors.space import Space


def truncated(snapshot: Snapshot, dims: int) -> Snapshot:
    space, rows = snapshot.space, snapshot.vectors.units(slice(None))[:, :dims]
    cut = copy(snapshot)
    cut.space = Space(
        space.weigher, space.term_vectors.all()[:, :dims], space.singular_values[:dims]
    )
    units, lengths = unit(rows), snapshot.vectors.lengths.all() * lengths_of(rows)
    cut.vectors = snapshot.vectors._replace(
        coarse=MemoryColumn(to_planes(units)[0]),
        fine=MemoryColumn(units),
        lengths=MemoryColumn(lengths),
    )
    return cut
