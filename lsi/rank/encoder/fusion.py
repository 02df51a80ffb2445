"""The default ranker with a sentence encoder. docs/encoder.md gives the reasons and the gains.

The default's score is tanh of its evidence. The encoder's similarity, from 0 to 1, is more of it:

    score = tanh((evidence + weight · similarity) / 1.5)
"""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lsi.linalg.arrays import Array
from lsi.options import Options
from lsi.query.terms import Query
from lsi.rank.collector import POOL_HITS, Collector, Scored
from lsi.rank.encoder.embeddings import Embeddings
from lsi.rank.ranker import Ranker
from lsi.store.collection import Collection
from lsi.vectors.encoder.model import Encoder
from lsi.vectors.encoder.sentences import closest_sentence

# The default's best hits that are rescored, and the nearest stored vectors that join them.
_RESCORED, _NEAREST = 50, 50
# The similarity's weight, as a multiple of the best hit's evidence, which runs lower for some
# queries than for others. Higher suits reworded questions, and lower technical terms.
_WEIGHT = 1.3
# That evidence counts within these bounds, so a chance word weighs little and an exact name much.
_BEST_EVIDENCE = 0.15, 0.45
# It counts for this much more in a query whose words the index all lacks.
_UNKNOWN_EVIDENCE = 0.5
# If a passage is this many times as similar as any of the default's first hits, a short query has
# matched those by chance, as `flat tire` does "tired". The similarity then has this weight.
_MARGIN, _CHANCE_MATCH_WEIGHT = 1.5, 1.2
# A question that a person types has at most about this many terms.
_QUESTION_TERMS = 8
# Brings a typical hit's score back to about what the default gives it.
_SCALE = 1 / 1.5
# A passage that the default passed over has this share of its document's evidence.
_INHERITED = 0.95
# Without any, a passage needs this similarity, and this share of the best one's.
_LEAST_SIMILARITY, _LEAST_SHARE = 0.3, 0.6
# The best similarity by chance grows by this much with every tenfold of passages past a thousand.
_CHANCE = 0.03
# Gibberish breaks into tokens of about two bytes, and words into longer ones. Between these sizes
# the similarity that a query of unknown words needs falls from this to the usual one.
_TOKEN_BYTES, _GIBBERISH_SIMILARITY = (2.5, 3.25), 0.8
_FEW_HITS, _FEW_TERMS, _POOR_EVIDENCE = 10, 3, 0.3


class Fused(NamedTuple):
    """Passages with the two parts of their evidence."""

    passages: Array
    of_default: Array
    of_encoder: Array

    def scored(self) -> Scored:
        scores = np.tanh(_SCALE * (self.of_default + self.of_encoder))
        return Scored(self.passages, scores.round(6).astype(np.float32))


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
        pool = pool._replace(scores=np.arctanh(np.minimum(pool.scores, 1 - 1e-6, dtype=float)))
        best = collector.ranked(pool, _RESCORED)
        others = embeddings.nearest(collector, vector, _NEAREST)
        least = _least_similarity(collector.collection, encoder, query)
        of_best = encoder.similarities(embeddings.cosines(vector, best.passages))
        if least < _GIBBERISH_SIMILARITY and _looks_missed(query, best.scores, of_best >= least):
            others = others.plus(embeddings.explore(collector, vector))
        others = others.take(~np.isin(others.passages, best.passages))

        passages = np.append(best.passages, others.passages)
        evidence = np.append(best.scores, _evidence_in(pool, others.passages, collector))
        similarities = np.append(of_best, encoder.similarities(others.scores))
        closest = similarities.max(initial=0)
        is_hit = (evidence > 0) | (similarities >= max(least, _LEAST_SHARE * closest))
        weight = _weight(query, best.scores.max(initial=0), of_best[:_FEW_HITS], closest)
        weight /= _dilution(collector, query, best.passages[:_FEW_HITS])
        return Fused(passages[is_hit], evidence[is_hit], weight * similarities[is_hit])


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


def _looks_missed(query: Query, evidence: Array, is_similar: Array) -> bool:
    """Say whether the default's hits leave reason to encode passages that it did not find."""
    if query.ignored and len(evidence) < _FEW_HITS:
        return True
    is_doubtful = query.ignored or query.corrected or evidence.max(initial=0) < _POOR_EVIDENCE
    return bool(is_doubtful and not is_similar.any())


def _evidence_in(pool: Scored, passages: Array, collector: Collector) -> Array:
    own = dict(zip(pool.passages.tolist(), pool.scores.tolist(), strict=True))
    best = collector.best_of_each(pool)
    inherited = _INHERITED * best.scores
    of_group = dict(zip(collector.groups(best.passages).tolist(), inherited.tolist(), strict=True))
    pairs = zip(passages.tolist(), collector.groups(passages).tolist(), strict=True)
    return np.array([max(own.get(passage, 0), of_group.get(group, 0)) for passage, group in pairs])


def _weight(query: Query, best: float, leading: Array, closest: float) -> float:
    """`best` is the most evidence. `leading` are the first hits' similarities, `closest` any's."""
    least, most = _BEST_EVIDENCE
    unknown = len(query.ignored) / (len(query.ignored) + len(query.terms))
    weight = _WEIGHT * max(min(best, most), least + _UNKNOWN_EVIDENCE * unknown)
    is_weak = len(query.terms) <= _FEW_TERMS and 0 < best < _POOR_EVIDENCE
    if is_weak and closest > _MARGIN * leading.max():
        weight = max(weight, _CHANCE_MATCH_WEIGHT)
    return float(weight)


def _dilution(collector: Collector, query: Query, leading: Array) -> float:
    """Return over how many passages of a hit the query's subject may be spread.

    The encoder sees one of them, while the default weighs the whole document. So for a paragraph
    that is sought among long documents, the encoder counts for that much less.
    """
    if not (collector.is_grouping and len(leading)):
        return 1
    sizes = collector.collection.snapshot.documents.sizes[collector.groups(leading)]
    return max(min(float(np.median(sizes)), (len(query.terms) / _QUESTION_TERMS) ** 2), 1)


def _least_similarity(collection: Collection, encoder: Encoder, query: Query) -> float:
    """Return what a passage needs to be a hit by the encoder alone."""
    decades = math.log10(max(collection.live_passages / 1000, 1))
    usual = _LEAST_SIMILARITY + _CHANCE * decades
    if len(query.terms) > len(query.corrected):
        return usual
    unknown = [*query.ignored, *query.corrected]
    tokens = encoder.count_tokens(" ".join(unknown))
    if tokens is None or tokens <= len(unknown):
        return usual
    size = len("".join(unknown).encode()) / tokens
    return float(np.interp(size, _TOKEN_BYTES, (_GIBBERISH_SIMILARITY, usual)))
