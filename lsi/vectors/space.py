"""The latent space, and the one fold-in that passages, later additions and queries share."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Sparse, lengths_of
from lsi.settings import Settings
from lsi.vectors.weightings import WEIGHTINGS


@dataclass(frozen=True)
class Weigher:
    """Turns counts into columns of A, with the weights that were frozen at the fit.

    `term_rows` gives each term's row of A, or -1. `row_weights` has an entry for each row.
    """

    settings: Settings
    term_rows: Array
    row_weights: Array

    def __call__(self, counts: Sparse) -> tuple[Sparse, Array]:
        """Return the columns, as rows, and what each was divided by."""
        rows = self.term_rows.take(counts.columns)
        values, rows, offsets = Sparse(counts.values, rows, counts.offsets).where(rows >= 0)
        values = WEIGHTINGS[self.settings.weighting].local(values.astype(np.float32))
        weighted = Sparse(values * self.row_weights.take(rows), rows, offsets)
        if self.settings.normalize:
            return weighted.normalized()
        return weighted, np.ones(len(counts.offsets) - 1, np.float32)


class Folded(NamedTuple):
    """Rows of VΣ = AᵀU, their lengths, and what their columns of A were divided by."""

    vectors: Array
    lengths: Array
    norms: Array


@dataclass(frozen=True)
class Space:
    """A ≈ UΣVᵀ. `term_vectors` is U, or anything that hands out its rows."""

    weigher: Weigher
    term_vectors: Any
    singular_values: Array

    def fold_in(self, counts: Sparse) -> Folded:
        """Return q̂Σ for each row q of counts, where q̂ = qᵀUΣ⁻¹."""
        weighted, norms = self.weigher(counts)
        vectors = weighted.times(self.term_vectors)
        lengths = lengths_of(vectors)
        # What is orthogonal to the space lands on rounding noise, whose direction means nothing.
        is_outside = lengths < 1e-5
        vectors[is_outside] = lengths[is_outside] = 0
        return Folded(vectors, lengths, norms)

    def with_terms(self, count: int) -> "Space":
        """Make room for terms that came after the fit, and have no row of U."""
        term_rows = np.pad(self.weigher.term_rows, (0, count), constant_values=-1)
        return replace(self, weigher=replace(self.weigher, term_rows=term_rows))

    def rescale(self, vectors: Array, scaling: float) -> Array:
        """Turn rows x̂Σ into x̂Σᴾ, up to a common factor."""
        if scaling == 1 or not len(self.singular_values):
            return vectors
        relative = self.singular_values / self.singular_values[0]
        scaled: Array = vectors * (relative ** (scaling - 1)).astype(np.float32)
        return scaled
