"""Copies and near copies: proposed by MinHash (Broder 1997), and confirmed on the words."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lsi.errors import UsageError
from lsi.explore.selection import Selection
from lsi.linalg.arrays import Array, Ragged, distinct, places_in, run_starts
from lsi.store.collection import Collection
from lsi.text.counts import count

# The least Dice coefficient of two copies' word bigrams. A change of 1 word in 20 leaves 0.9.
SIMILARITY = 0.8
# Two forms filled in differently share most bigrams too, but each has rare words of its own. A pair
# counts as copies only if, in at least one of them, the words that the other lacks make up at most
# _OWN_WORDS · (1 − the least similarity) of the tf-idf weight.
_OWN_WORDS = 0.4
# LSH: texts are compared if all hashes of any band agree. At a similarity of 0.8, 99.6% are.
_BANDS, _HASHES_IN_A_BAND = 16, 3
# Candidates whose MinHash estimate of Jaccard's index is no higher are not worth reading.
_LEAST_AGREEMENT = 0.35
# The bits of a bigram's hash that are compared. The others hold its row.
_KEY_BITS = 40


class Group(NamedTuple):
    """`similarity` is that of the weakest link that holds the group together."""

    ids: tuple[str, ...]
    similarity: float
    titles: tuple[str, ...]


def duplicates(selection: Selection, least: float | None) -> list[Group]:
    """Return the groups, the closest copies first."""
    least = SIMILARITY if least is None else least
    if not 0.7 <= least <= 1:
        raise UsageError(f"--min-similarity {least} is out of range. Give 0.7 to 1.")
    signatures = np.concatenate([_signatures(text) for text in selection.texts()])
    pairs = _candidates(signatures)
    texts = selection.take(pairs.ravel()).texts(together=2)
    similarities = np.concatenate([_similarities(selection.collection, t, least) for t in texts])
    pairs, similarities = pairs[similarities >= least], similarities[similarities >= least]
    links = coo_array((similarities, tuple(pairs.T)), (len(signatures),) * 2)
    size, labels = connected_components(links, directed=False)
    weakest = np.ones(size)
    np.minimum.at(weakest, labels[pairs[:, 0]], similarities)
    members = np.unique(pairs)
    members = members[labels[members].argsort(kind="stable")]
    groups = []
    for places in np.split(members, run_starts(labels[members]))[1:]:
        ids, titles = zip(*selection.take(places).named(), strict=True)
        groups.append(Group(ids, float(weakest[labels[places[0]]]), titles))
    return sorted(groups, key=lambda group: (-group.similarity, -len(group.ids), group.ids))


def _bigrams(text: Ragged) -> Array:
    """Return a hash of each term together with the one before it."""
    terms = text.values.astype(np.uint64) + np.uint64(1)
    before = np.roll(terms, 1)
    before[text.offsets[:-1][text.sizes > 0]] = 0
    hashes = (before << np.uint64(32) | terms) * np.uint64(0x9E3779B97F4A7C15)
    mixed: Array = (hashes >> np.uint64(32) ^ hashes) * np.uint64(0xC2B2AE3D27D4EB4F)
    return mixed


def _signatures(text: Ragged) -> Array:
    """Return each row's MinHash signature over its bigrams. An empty row gets zeros."""
    hashes, filled = _bigrams(text).view(np.uint32)[1::2] | np.uint32(1), text.sizes > 0
    mixers = np.random.default_rng(0).integers(2**31, size=_BANDS * _HASHES_IN_A_BAND) * 2 + 1
    signatures = np.zeros((len(filled), len(mixers)), np.uint32)
    starts = text.offsets[:-1][filled]
    least = [np.minimum.reduceat(hashes * mixer, starts) for mixer in mixers.astype(np.uint32)]
    signatures[filled] = np.transpose(least)
    return signatures


def _candidates(signatures: Array) -> Array:
    """Pair each text with the one before it in each bucket, so that a large bucket stays cheap."""
    size, found = len(signatures), []
    mixers = np.random.default_rng(1).integers(2**63, size=signatures.shape[1], dtype=np.uint64)
    bands = (signatures * mixers).reshape(size, _BANDS, -1).sum(axis=2).T
    for keys, next_keys in zip(bands, np.roll(bands, 1, axis=0), strict=True):
        order = np.lexsort((next_keys, keys))
        is_pair = (keys[order[1:]] == keys[order[:-1]]) & (keys[order[1:]] != 0)
        pairs = np.sort([order[:-1][is_pair], order[1:][is_pair]], axis=0)
        agreement = (signatures[pairs[0]] == signatures[pairs[1]]).mean(axis=1)
        pairs = pairs[:, agreement > _LEAST_AGREEMENT]
        found.append(pairs[0] * size + pairs[1])
    return np.transpose(np.divmod(np.unique(np.concatenate(found)), size))


def _similarities(collection: Collection, texts: Ragged, least: float) -> Array:
    """Compare rows 0 and 1, 2 and 3, and so on.

    Return Dice's 2|A ∩ B| / (|A| + |B|) of their bigrams, or 0 if each has too many own words.
    """
    pairs = (_bigrams(texts) >> np.uint64(64 - _KEY_BITS)).view(np.int64)
    pairs = distinct(texts.owners() << _KEY_BITS | pairs)
    couples = pairs >> _KEY_BITS + 1
    dice = np.bincount(couples, _in_partner(pairs)) / np.bincount(couples)

    counts = count(texts)
    is_own = ~_in_partner(counts.rows.owners() << _KEY_BITS | counts.columns)
    weights = counts.values * collection.idf(counts.columns)
    own = counts.rows.sums(weights * is_own) / counts.rows.sums(weights)
    likeness: Array = dice * (own.reshape(-1, 2).min(axis=1) <= _OWN_WORDS * (1 - least))
    return likeness


def _in_partner(keys: Array) -> Array:
    """Given rising keys of a row and a value, say whether the row's partner has that value too."""
    return places_in(keys, keys ^ 1 << _KEY_BITS)[1]
