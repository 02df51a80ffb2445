"""Shards of counts to a latent space."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, Sparse, largest
from lsi.linalg.rank import MOST_FOR_ENERGY, rank_at_energy, rank_at_gap, rank_for_size
from lsi.linalg.svd import Factors, Matrix, truncated_svd
from lsi.parallel.shards import Shards
from lsi.parallel.threads import Threads
from lsi.settings import Settings
from lsi.text.counts import sum_by_term
from lsi.text.strings import StringList, unpack
from lsi.text.words import is_noise
from lsi.vectors.space import Space, Weigher
from lsi.vectors.weightings import WEIGHTINGS, Usage

# A and U have at most this many rows, which bounds the solver's memory and the file's size.
MOST_ROWS = 2**16
# The ranks to try, in turn, for a share of the energy.
_SHARE_RANKS = 128, 384, MOST_FOR_ENERGY


class Terms(NamedTuple):
    """Every term's stem, whether it is a stop word, and how many passages hold it."""

    stems: StringList
    is_stop: Array
    frequencies: Array


@dataclass(frozen=True)
class Fit:
    """A space, the rule that chose its rank, and the energy ‖A‖² of the whole matrix."""

    space: Space
    rule: str
    energy: float


def fit(
    counts: Shards[Sparse],
    passages: int,
    terms: Terms,
    settings: Settings,
    threads: Threads,
    step: Callable[[], object] = lambda: None,
) -> Fit:
    """Weigh the counts, take the SVD, and cut it by the rank rules."""
    kept, size = _choose_rows(terms, settings), len(terms.stems)
    term_rows = np.full(size, -1, np.int32)
    term_rows[kept] = np.arange(len(kept))
    if not len(kept):
        weigher = Weigher(settings, term_rows, np.zeros(0, np.float32))
        return Fit(Space(weigher, np.zeros((0, 0), np.float32), np.zeros(0)), "size", 0)
    usage = Usage(passages, terms.frequencies, lambda g: counts.total(sum_by_term, size, g))
    weights = WEIGHTINGS[settings.weighting].for_terms(usage)[kept].astype(np.float32)
    weigher = Weigher(settings, term_rows, weights)
    matrix = counts.derive(_weigh, weigher)
    energy = matrix.total(_energy)

    factors, rank, rule = _solve(
        lambda rank: truncated_svd(matrix, rank, threads, step=step), settings, passages, energy
    )
    vectors = np.ascontiguousarray(factors.vectors[:, :rank])
    return Fit(Space(weigher, vectors, factors.values[:rank]), rule, energy)


def _choose_rows(terms: Terms, settings: Settings) -> Array:
    """Keep the commonest terms that carry meaning, or whatever there is if none does."""
    frequencies = terms.frequencies
    least = np.partition(frequencies, -MOST_ROWS)[-MOST_ROWS] if len(frequencies) > MOST_ROWS else 0
    common = np.flatnonzero(frequencies > least)
    stems = unpack(terms.stems.rows.take(common))
    is_word = np.array([stem.isalpha() or not is_noise(stem) for stem in stems], bool)
    useful = common[(is_word | settings.has_tokens) & ~terms.is_stop[common]]
    if not len(useful):
        useful = np.flatnonzero(frequencies)
    # Commonest first: the rows that products touch most then share the cache.
    rows: Array = useful[largest(frequencies[useful], MOST_ROWS)]
    return rows


def _solve(
    svd: Callable[[int], Factors], settings: Settings, passages: int, energy: float
) -> tuple[Factors, int, str]:
    """Return enough factors, how many of them to keep, and the rule that says so."""
    dims = settings.dims
    if isinstance(dims, float):
        for most in _SHARE_RANKS:
            factors = svd(most)
            reached = rank_at_energy(factors.values, energy, dims)
            if reached or len(factors.values) < most:
                break
        rank, rule = reached or most, "energy"
    else:
        rank, rule = (dims, "fixed") if isinstance(dims, int) else (rank_for_size(passages), "size")
        factors = svd(rank)
    values = factors.values[:rank]
    if at_gap := rank_at_gap(values, settings.gap):
        return factors, at_gap, "gap"
    # The values that are missing are zeros, unless a small collection simply has no more.
    ran_out = len(values) < rank and (rule != "size" or len(values) < passages)
    return factors, len(values), "gap" if ran_out else rule


def _weigh(counts: Sparse, weigher: Weigher) -> Matrix:
    return weigher(counts)[0].to_scipy(len(weigher.row_weights))


def _energy(shard: Matrix) -> float:
    return float(np.square(shard.data).sum(dtype=np.float64))
