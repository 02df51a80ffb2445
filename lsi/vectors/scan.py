"""The one scan: a query against the coarse plane of every passage.

A query's energy lies mostly in an eighth of its dimensions. A large plane is read only there, which
gives a sketch of the cosines that is good enough to shortlist the best.
"""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise
from typing import Literal, Protocol

import numpy as np

from lsi.linalg.arrays import Array, Ragged, offsets_of
from lsi.vectors.quantization import COARSE_STEPS

# A scanned cosine is off by 0.003 or so (one standard deviation). This covers a pair of errors.
MARGIN = 0.016
# With fewer passages than this, reading every dimension is as quick as a sketch and its shortlist.
SKETCHED_PASSAGES = 16_000
# A sketch reads the heaviest dimension, which may be one that all passages share, and then this
# share of the remaining energy, in no fewer dimensions than this.
_SKETCH_ENERGY, _FEWEST_DIMS = 0.5, 16
# This share is enough where the sketch only helps BM25 to choose candidates.
_ROUGH_ENERGY = 0.35
# Dimensions of about equal weight are added up before they are weighed, which is three times as
# quick. With a quarter of the steps, no sum of twelve entries of a unit vector outgrows int8.
_GROUP_STARTS, _GROUP, _SKETCH_STEPS = (0, 1, 3, 7), 12, COARSE_STEPS / 4
# The weights are integers in these steps, which keeps a whole cosine well within int16.
_WEIGHT_STEPS = 512
_STEPS = _SKETCH_STEPS * _WEIGHT_STEPS
# Transposing the plane into memory takes as long as this many sketches from the file.
_SKETCHES_BEFORE_LOADING = 3
# The products in one tile of a batch: four megabytes.
_TILE_PRODUCTS = 2**20
# The rows that are turned into floats at once, and are multiplied while still in the cache.
_TILE_ROWS = 512


class Plane(Protocol):
    """An int8 matrix (passages, dimensions), which may be on disk."""

    def __len__(self) -> int: ...
    def all(self) -> Array: ...
    def take(self, rows: Array) -> Array: ...
    def chunks(self) -> Iterable[Array]: ...
    def converted(self, convert: Callable[[Array], Array], order: Literal["F"]) -> Array: ...
    def keeps(self, convert: Callable[[Array], Array]) -> bool: ...


class Scanner:
    """Estimates cosines with unit vectors. Whether the plane is loaded never changes a result."""

    def __init__(self, coarse: Plane) -> None:
        self._coarse = coarse
        self._sketches = 0
        self.sketches = len(coarse) >= SKETCHED_PASSAGES

    def estimates(self, query: Array) -> Array:
        """Give a query's cosine with every passage: a sketch, if the plane is large."""
        if not self.sketches:
            return self.cosines(query[None]).ravel()
        return self._sketch(query, _SKETCH_ENERGY) * np.float32(1 / _STEPS)

    def add_estimates(self, scores: Array, query: Array, weight: float, least: float) -> None:
        """Add to each passage's score a rougher estimate times `weight`, if it reaches `least`."""
        if self.sketches:
            found, steps = self._sketch(query, _ROUGH_ENERGY), _STEPS
        else:
            found, steps = self.cosines(query[None])[0], 1
        found *= found >= found.dtype.type(least * steps)
        scores += found * np.float32(weight / steps)

    def contenders(self, queries: Array, sample: Array, count: int) -> tuple[Ragged, Array]:
        """For each of a batch, list the passages that may be its best `count`, and their cosines.

        A query's `count`-th best cosine in the sample is a floor for that among all passages. The
        products are made tile by tile, and compared with the floors while still in the cache.
        """
        from lsi.parallel.threads import threads

        (rounded, steps), plane = quantized(queries), self._coarse.all()
        columns, scales = rounded.T.astype(np.float32, order="C"), steps[:, 0] / COARSE_STEPS
        sampled, height = plane.take(sample, axis=0), _TILE_PRODUCTS // len(queries) + 1

        def floors_of(some: Array) -> Array:
            products = dots(some, sampled)
            products.partition(-count)
            return products[:, -count].copy()

        def tile(start: int) -> tuple[Array, Array]:
            products = plane[start : start + height].astype(np.float32) @ columns
            cells = (products >= floors).ravel().nonzero()[0]
            return cells + start * len(queries), products.take(cells)

        with threads() as pool:
            groups = np.array_split(rounded, len(queries) * len(sample) // _TILE_PRODUCTS + 1)
            floors = np.concatenate(list(pool.map(floors_of, groups))) - MARGIN / scales
            floors[~queries.any(axis=1)] = np.inf
            tiles = pool.map(tile, range(0, len(plane), height))
            cells, products = map(np.concatenate, zip(*tiles, strict=True))
        passages, owners = np.divmod(cells, len(queries))
        order = owners.astype(np.uint16).argsort(kind="stable")
        offsets = offsets_of(np.bincount(owners, minlength=len(queries)))
        found = np.multiply(products, scales[owners], dtype=np.float32)
        return Ragged(passages[order], offsets), found[order]

    def cosines(self, queries: Array, passages: Array | None = None) -> Array:
        """Return the cosines (queries, passages) over all dimensions, to within MARGIN."""
        return cosines(
            queries, self._coarse.all() if passages is None else self._coarse.take(passages)
        )

    def _sketch(self, query: Array, energy: float) -> Array:
        """Return the cosines with the query's heaviest dimensions alone, in _STEPS."""
        total = np.zeros(len(self._coarse), np.int16)
        if query.any():
            dims = (-np.abs(query)).argsort(kind="stable")
            energies = np.square(query[dims]).cumsum()
            enough = energies[0] + energy * (1 - energies[0])
            dims = dims[: max(int(energies.searchsorted(enough)) + 1, _FEWEST_DIMS)]
            scale = _WEIGHT_STEPS / energies[len(dims) - 1] ** 0.5
            weights, columns = (query[dims] * scale).tolist(), self._columns(dims)
            starts = [*_GROUP_STARTS, *range(_GROUP_STARTS[-1] + _GROUP, len(dims), _GROUP)]
            for start, stop in pairwise([*(s for s in starts if s < len(dims)), len(dims)]):
                _add_group(total, columns[start:stop], weights[start:stop])
        return total

    def _columns(self, dims: Array) -> list[Array]:
        """Return some dimensions of every passage, each as a row, in _SKETCH_STEPS."""
        self._sketches += 1
        if self._sketches > _SKETCHES_BEFORE_LOADING or self._coarse.keeps(_in_sketch_steps):
            return [self._by_dimension[dim] for dim in dims.tolist()]
        return list(_in_sketch_steps(np.hstack([rows.T[dims] for rows in self._coarse.chunks()])))

    @cached_property
    def _by_dimension(self) -> Array:
        return self._coarse.converted(_in_sketch_steps, "F").T


def _in_sketch_steps(coarse: Array) -> Array:
    """Divide by four and round, without leaving int8."""
    steps = coarse >> 1
    steps += 1
    steps >>= 1
    return steps


def quantized(queries: Array) -> tuple[Array, Array]:
    """Return vectors in int8, and the size of one step of each."""
    steps = np.abs(queries).max(axis=1, keepdims=True, initial=1e-9) / COARSE_STEPS
    return np.rint(queries / steps).astype(np.int8), steps


def cosines(queries: Array, rows: Array) -> Array:
    """Return the cosines (queries, rows) of unit vectors with rows of a coarse plane."""
    if not (queries.any() and len(rows)):
        return np.zeros((len(queries), len(rows)), np.float32)
    rounded, steps = quantized(queries)
    found = dots(rounded, rows)
    found *= steps / COARSE_STEPS
    return found


def _add_group(total: Array, columns: list[Array], weights: list[float]) -> None:
    """Add some columns to a total, each with its weight's sign and the mean size of them all."""
    group, out = columns[0], np.empty_like(columns[0])
    for column, weight in zip(columns[1:], weights[1:], strict=True):
        group = (np.add if weight * weights[0] > 0 else np.subtract)(group, column, out)
    mean = math.copysign(sum(map(abs, weights)) / len(weights), weights[0])
    total += group * np.int16(round(mean))


def dots(queries: Array, rows: Array) -> Array:
    """Multiply int8 vectors: (queries, rows). No sum for unit vectors is inexact in float32."""
    floats, found = queries.astype(np.float32), np.empty((len(queries), len(rows)), np.float32)
    for start in range(0, len(rows), _TILE_ROWS):
        tile = slice(start, start + _TILE_ROWS)
        np.matmul(floats, rows[tile].astype(np.float32).T, out=found[:, tile])
    return found
