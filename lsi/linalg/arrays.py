"""Small operations on dense, ragged and sparse arrays that need nothing but NumPy."""

from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[tuple[Any, ...], np.dtype[Any]]

# Below this many entries, importing SciPy would take longer than its product saves.
_SCIPY_ENTRIES = 20_000
# Odd, so that multiplying by it keeps different keys different.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def lengths_of(rows: Array) -> Array:
    """Return the Euclidean length of each row."""
    lengths: Array = np.sqrt(np.einsum("...i,...i->...", rows, rows))
    return lengths


def reciprocal(values: Array) -> Array:
    """Return 1 / x, and 0 for 0: a zero vector has cosine 0 with everything."""
    is_zero = values == 0
    inverse: Array = ~is_zero / (values + is_zero)
    return inverse


def unit(rows: Array) -> Array:
    """Scale each row to length 1. Zero rows stay zero."""
    scaled: Array = rows * (1 / np.maximum(lengths_of(rows), 1e-30))[..., None]
    return scaled


def offsets_of(sizes: Array) -> Array:
    """Return where each of some adjacent runs starts, and where the last one ends."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, 0, np.int64, offsets[1:])
    return offsets


def ranges(starts: Array, sizes: Array) -> Array:
    """Concatenate `arange(start, start + size)` for each pair."""
    return Ragged.of_ranges(starts, sizes).values


def run_starts(values: Array) -> Array:
    """Return where each run of equal values starts."""
    changes = np.empty(len(values), bool)
    changes[:1] = True
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes.nonzero()[0]


def distinct(values: Array) -> Array:
    """Like `np.unique`, which takes 15 ms to load what it needs."""
    ordered = np.sort(values)
    found: Array = ordered[run_starts(ordered)]
    return found


def first_equal(keys: Array) -> Array:
    """For each of some 64-bit keys, return the first place that holds the same one.

    This is a hash table, filled all at once. Keys that lose their slot to another try again.
    """
    bits, mixed = len(keys).bit_length(), keys * _MIXER
    slots = (mixed >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(2**bits, np.int32)
    table[slots[::-1]] = np.arange(len(keys) - 1, -1, -1, dtype=np.int32)  # the last write stays
    firsts = table.take(slots).astype(np.intp)
    lost = (mixed.take(firsts) != mixed).nonzero()[0]
    if len(lost):
        firsts[lost] = lost.take(first_equal(mixed.take(lost)))
    return firsts


def numbered(firsts: Array) -> tuple[Array, Array]:
    """Number the keys from their `first_equal` places. Also return where each number first is."""
    examples = (firsts == np.arange(len(firsts))).nonzero()[0]
    numbers = np.empty(len(firsts), np.int32)
    numbers[examples] = np.arange(len(examples))
    return numbers.take(firsts), examples


def totals_by(keys: Array, values: Array, combine: np.ufunc = np.add) -> tuple[Array, Array]:
    """Return the distinct keys in rising order, and the sum (or the like) of each one's values."""
    order = keys.argsort(kind="stable")
    starts = run_starts(keys[order])
    return keys[order[starts]], combine.reduceat(values[order], starts)


def places_in(ordered: Array, values: Array) -> tuple[Array, Array]:
    """Return a place in a rising, non-empty array for each value, and whether it stands there."""
    places = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return places, ordered.take(places) == values


def kth_largest(values: Array, k: int) -> Any:
    """Return the k-th largest value. This spares a small array the checks of `np.partition`."""
    values = values.copy()
    values.partition(-k)
    return values[-k]


def largest(values: Array, count: int) -> Array:
    """Return the places of the `count` largest values, largest first, earliest first in a tie."""
    if count >= len(values):
        return (-values).argsort(kind="stable")
    places = (values >= kth_largest(values, count)).nonzero()[0]
    order: Array = places[(-values[places]).argsort(kind="stable")[:count]]
    return order


class Ragged(NamedTuple):
    """Rows of unequal length: row i is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @classmethod
    def of_ranges(cls, starts: Array, sizes: Array) -> "Ragged":
        """Make a row of `arange(start, start + size)` for each pair."""
        offsets = offsets_of(sizes)
        places = (starts - offsets[:-1]).repeat(sizes)
        places += np.arange(len(places))
        return cls(places, offsets)

    @property
    def sizes(self) -> Array:
        sizes: Array = self.offsets[1:] - self.offsets[:-1]
        return sizes

    def owners(self) -> Array:
        """Return the row of each value."""
        return np.arange(len(self.offsets) - 1).repeat(self.sizes)

    def sums(self, values: Array, dtype: type = np.float32) -> Array:
        """Add up `values`, one for each of ours, row by row."""
        totals: Array = np.zeros((len(self.offsets) - 1, *values.shape[1:]), dtype)
        filled = self.sizes.nonzero()[0]  # reduceat gives an empty row its neighbour's first value
        totals[filled] = np.add.reduceat(values, self.offsets[filled], dtype=dtype)
        return totals

    def places_of(self, rows: Array) -> "Ragged":
        """Say where the values of some rows lie."""
        starts = self.offsets.take(rows)
        return self.of_ranges(starts, self.offsets[1:].take(rows) - starts)

    def take(self, rows: Array) -> "Ragged":
        places, offsets = self.places_of(rows)
        return Ragged(self.values.take(places), offsets)

    def where(self, keep: Array) -> "Ragged":
        """Drop the values that `keep` does not mark."""
        kept = keep.nonzero()[0]
        return Ragged(self.values.take(kept), kept.searchsorted(self.offsets))


class Sparse(NamedTuple):
    """A matrix in compressed rows, for the paths that cannot afford to import SciPy."""

    values: Array
    columns: Array
    offsets: Array

    @property
    def rows(self) -> Ragged:
        return Ragged(self.columns, self.offsets)

    def where(self, keep: Array) -> "Sparse":
        """Drop the entries that `keep` does not mark."""
        kept = keep.nonzero()[0]
        return self if len(kept) == len(keep) else self.take(kept)

    def take(self, kept: Array) -> "Sparse":
        """Keep the entries at some places, given in rising order."""
        return Sparse(self.values[kept], self.columns[kept], kept.searchsorted(self.offsets))

    def take_rows(self, rows: Array) -> "Sparse":
        places, offsets = self.rows.places_of(rows)
        return Sparse(self.values.take(places), self.columns.take(places), offsets)

    @classmethod
    def stack(cls, parts: list["Sparse"]) -> "Sparse":
        values, columns, _ = map(np.concatenate, zip(*parts, strict=True))
        return cls(values, columns, offsets_of(np.concatenate([p.rows.sizes for p in parts])))

    def heaviest(self, count: int) -> "Sparse":
        """Keep the `count` largest entries of each row. They must be positive float32."""
        if len(self.offsets) == 2:
            return self.take(np.sort(largest(self.values, count)))
        # The bits of a positive float sort as it does.
        owners = self.rows.owners()
        order = ((owners << 32) - self.values.view(np.int32)).argsort(kind="stable")
        return self.take(np.sort(order[np.arange(len(order)) - self.offsets[owners] < count]))

    def normalized(self) -> tuple["Sparse", Array]:
        """Scale the rows to length 1, and also return the lengths that they had."""
        if len(self.offsets) == 2:  # a query, for which the general way takes five times as long
            length = np.sqrt(self.values @ self.values)
            return Sparse(self.values / (length or 1), self.columns, self.offsets), length[None]
        lengths = np.sqrt(self.rows.sums(self.values * self.values))
        values = self.values * reciprocal(lengths).repeat(self.rows.sizes)
        return self._replace(values=values), lengths

    def to_scipy(self, width: int) -> Any:
        from scipy.sparse import csr_array

        parts = self.values, self.columns, self.offsets.astype(np.int32)
        return csr_array(parts, shape=(len(self.offsets) - 1, width))

    def times(self, dense: Any) -> Array:
        """Multiply by a matrix, which need only know its length and hand out rows."""
        if len(self.values) > _SCIPY_ENTRIES:
            product: Array = self.to_scipy(len(dense)) @ np.asarray(dense[:], np.float32)
            return product
        rows = dense[self.columns].astype(np.float32, copy=False)
        if len(self.offsets) == 2:  # a query, for which reduceat would take ten times as long
            return np.einsum("i,ij->j", self.values, rows)[None]  # type: ignore[no-any-return]
        return self.rows.sums(rows * self.values[:, None])
