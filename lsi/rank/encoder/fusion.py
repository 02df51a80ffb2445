"""The default ranker with a sentence encoder. docs/encoder.md gives the reasons and the gains.

score = (1 - w) · the default's score + w · the encoder's similarity, both from 0 to 1.
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array, places_in
from lsi.options import Options
from lsi.query.terms import Query
from lsi.rank.collector import POOL_HITS, Collector, Scored
from lsi.rank.encoder.embeddings import Embeddings
from lsi.rank.ranker import Ranker
from lsi.store.collection import Collection
from lsi.vectors.encoder.model import Encoder
from lsi.vectors.encoder.sentences import closest_sentence


class Recipe(NamedTuple):
    # The default's best hits that are rescored, and the nearest stored vectors that join them.
    rescored: int = 50
    nearest: int = 50
    # The similarity's weight beside 1 for the default's best hit, for a query of one word and for
    # a long one. Higher suits reworded questions, and lower names and technical terms.
    short_weight: float = 2.5
    long_weight: float = 2.5
    long_words: int = 5
    # A best hit that scores less than this is weighed as if it had scored this.
    least_top: float = 0.15
    # A passage that the default did not find needs this similarity, and this share of the best.
    least_similarity: float = 0.3
    least_share: float = 0.6
    # The share of its document's default score that such a passage inherits.
    inherited: float = 0.8


RECIPE = Recipe()

# The best similarity by chance grows by this much with every tenfold of passages past a thousand.
_CHANCE = 0.03
# Gibberish breaks into tokens of about two bytes, and words into longer ones. Between these sizes
# the similarity that a query of unknown words needs falls from this to the usual one.
_TOKEN_BYTES, _GIBBERISH_SIMILARITY = (2.5, 3.25), 0.8


class Fused(NamedTuple):
    """Passages with the two parts of their scores."""

    passages: Array
    of_default: Array
    of_encoder: Array

    def scored(self) -> Scored:
        return Scored(self.passages, (self.of_default + self.of_encoder).round(6).astype("f4"))


class Fusion(Ranker):
    """Reorders a fixed number of hits, whatever `n` is. The default's other hits follow them."""

    def __init__(self, default: Ranker, collection: Collection, encoder: Encoder) -> None:
        self._default, self._encoder = default, encoder
        self._embeddings = Embeddings(collection, encoder)
        self.expands, self.shares = default.expands, default.shares
        self._fused: dict[str, Fused] = {}  # by query

    def split(self, collection: Collection, query: Query, passage: int) -> tuple[float, float]:
        return self._default.split(collection, query, passage)

    def search(self, collector: Collector, query: Query, options: Options) -> Scored:
        if not _has_meaning(collector.collection, query):
            return self._default.search(collector, query, options)
        pool = self._default.search(collector, query, replace(options, n=POOL_HITS))
        fused = self._fused[query.text] = self._fuse(collector, query, pool)
        head = collector.ranked(fused.scored(), options.n)
        if len(head.passages) in (0, options.n):
            return head
        rest = self._default.search(collector, query, replace(options, n=2 * options.n))
        return head.plus(collector.below(head, collector.ranked(rest, 2 * options.n)))

    def encoder_share(self, query: Query, passage: int) -> float:
        fused = self._fused.get(query.text)
        if fused is None or passage not in fused.passages:
            return 0
        [place] = np.flatnonzero(fused.passages == passage)
        of_default, of_encoder = fused.of_default[place], fused.of_encoder[place]
        return float(of_encoder / (of_default + of_encoder or 1))

    def chooser(self, query: Query) -> Callable[[str, int], int]:
        return partial(closest_sentence, self._encoder, _wording(self._encoder, query))

    def _fuse(self, collector: Collector, query: Query, pool: Scored) -> Fused:
        embeddings, encoder = self._embeddings, self._encoder
        [vector] = encoder.queries([_wording(encoder, query)])
        best = collector.ranked(pool, RECIPE.rescored)
        others = embeddings.nearest(collector, vector, RECIPE.nearest)
        least = _least_similarity(collector.collection, encoder, query)
        if least < _GIBBERISH_SIMILARITY and _is_mostly_unknown(query, len(best.passages)):
            others = others.plus(embeddings.explore(collector, vector))
        others = others.take(~np.isin(others.passages, best.passages))

        passages = np.append(best.passages, others.passages)
        scores = np.append(best.scores, _scores_in(pool, others.passages, collector))
        cosines = np.append(embeddings.cosines(vector, best.passages), others.scores)
        similarities = encoder.similarities(cosines)
        least = max(least, RECIPE.least_share * similarities.max(initial=0))
        is_hit = (scores > 0) | (similarities >= least)
        weight = _weight(query, float(best.scores.max(initial=0)))
        return Fused(passages[is_hit], (1 - weight) * scores[is_hit], weight * similarities[is_hit])


def _wording(encoder: Encoder, query: Query) -> str:
    """Take over the corrections of typos, but not those of words that the model knows."""

    def better(match: re.Match[str]) -> str:
        typed, searched = match[0], query.corrected.get(match[0].lower())
        pieces = encoder.count_tokens
        return searched if searched and (pieces(searched) or 0) < (pieces(typed) or 0) else typed

    return re.sub(r"\w+", better, query.text) if query.corrected else query.text


def _has_meaning(collection: Collection, query: Query) -> bool:
    """A query of stop words alone, such as "The Who", means nothing but its wording."""
    is_stop = collection.snapshot.vocabulary.is_stop.all()
    return bool(query.ignored) or not is_stop[query.terms].all()


def _is_mostly_unknown(query: Query, hits: int) -> bool:
    unknown = len(query.ignored) + len(query.corrected)
    return unknown > 0 and (hits < 10 or unknown >= len(query.terms) + len(query.ignored))


def _scores_in(pool: Scored, passages: Array, collector: Collector) -> Array:
    """Look up the default's scores. A passage that it passed over has part of its document's."""

    def found(keys: Array, values: Array, wanted: Array) -> Array:
        order = keys.argsort()
        places, is_found = places_in(keys[order], wanted)
        scores: Array = values[order][places] * is_found
        return scores

    if not len(pool.passages):
        return np.zeros(len(passages))
    best = collector.best_of_each(pool)
    inherited = found(collector.groups(best.passages), best.scores, collector.groups(passages))
    scores: Array = np.maximum(found(*pool, passages), RECIPE.inherited * inherited)
    return scores


def _weight(query: Query, top: float) -> float:
    """Return w. The default's scores run lower for some queries than for others, and w follows."""
    ends = RECIPE.short_weight, RECIPE.long_weight
    odds = np.interp(len(query.sequence), (1, RECIPE.long_words), ends) * max(top, RECIPE.least_top)
    return float(odds / (1 + odds))


def _least_similarity(collection: Collection, encoder: Encoder, query: Query) -> float:
    """Return what a passage needs to be a hit by the encoder alone."""
    decades = math.log10(max(collection.live_passages / 1000, 1))
    usual = RECIPE.least_similarity + _CHANCE * decades
    if len(query.terms) > len(query.corrected):
        return usual
    unknown = [*query.ignored, *query.corrected]
    tokens = encoder.count_tokens(" ".join(unknown))
    if tokens is None or tokens <= len(unknown):
        return usual
    size = len("".join(unknown).encode()) / tokens
    return float(np.interp(size, _TOKEN_BYTES, (_GIBBERISH_SIMILARITY, usual)))
