"""The documents most like some examples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lsi.document import Hit
from lsi.hits.describe import hits, without_copies
from lsi.hits.excerpts import number_of
from lsi.hits.search import cut
from lsi.linalg.arrays import Array, Sparse, run_starts, totals_by
from lsi.options import Options
from lsi.query.filters import allowed_passages
from lsi.query.terms import parse
from lsi.rank import bm25, latent, likeness, rerank
from lsi.rank.collector import Scope, Scored
from lsi.rank.examples import Example, combine
from lsi.store.collection import Collection

_LEXICAL_WORDS = 200
# The last of a pool seldom become hits, so a sketch need list only so many passages for each.
_LISTED_FOR_EACH = 8


def similar(
    collection: Collection,
    ids: Sequence[str],
    texts: Sequence[str],
    unlike: Sequence[str],
    options: Options,
) -> tuple[list[Hit], list[str]]:
    """Return the hits, among which no example is, and the texts' words that the index lacks."""
    snapshot = collection.snapshot
    liked, disliked = (
        np.array([number_of(snapshot, id) for id in group], int) for group in (ids, unlike)
    )
    queries = [parse(collection, text, longest=np.inf) for text in texts]
    example = combine(collection, liked, queries, disliked)
    allowed = allowed_passages(collection, options.filters)
    allowed = np.ones(collection.size, bool) if allowed is None else allowed.copy()
    allowed[collection.passages_of(np.append(liked, disliked))[0]] = False
    scope = Scope(collection, allowed, options.passages)

    ask = partial(_hits, scope, example)
    ignored = [word for query in queries for word in query.ignored]
    return without_copies(ask(options), options, ask), ignored


def _hits(scope: Scope, example: Example, options: Options) -> list[Hit]:
    collection, snapshot = scope.collection, scope.collection.snapshot
    ranked = cut(scope, _score(scope, example, options), options)
    cosines = ranked.scores
    if options.mode != "latent":
        cosines = np.minimum(_vectors(scope, ranked.passages) @ example.vector, 1)
    if _is_whole(scope):
        ranked = ranked._replace(passages=_nearest_passages(scope, example, ranked.passages))
    found = hits(snapshot, ranked, cosines, example.terms[example.heaviest(likeness.TELLING_WORDS)])
    if options.explain:
        explained = zip(found, ranked.passages.tolist(), strict=True)
        found = [_explained(collection, example, *pair, options.mode) for pair in explained]
    return found


def _is_whole(scope: Scope) -> bool:
    """Say whether a hit stands for more than one passage."""
    return scope.collection.has_long_documents and not scope.by_passage


def _vectors(scope: Scope, passages: Array) -> Array:
    if _is_whole(scope):
        return likeness.document_vectors(scope.collection, scope.groups(passages))
    return scope.collection.snapshot.vectors.units(passages)


def _score(scope: Scope, example: Example, options: Options) -> Scored:
    collection, rescore = scope.collection, partial(_rescore, scope, example, options.mode)
    if options.mode == "lexical":
        places = example.heaviest(_LEXICAL_WORDS)
        rough = bm25.scores(collection, example.terms[places], example.weights[places])
        return rerank.rerank(scope, partial(scope.contenders, rough, 0), rescore, options.n)
    [estimates] = collection.scanner.estimates(example.vector[None])
    nearest = partial(_nearest, scope, example.vector, estimates)
    if options.mode == "latent":
        read = partial(_vectors, scope)
        return latent.rank(scope, example.vector, nearest, options.n, options.scaling, read)
    by_words = _sharing_telling_words(scope, example)

    def contenders(count: int) -> Scored:
        near = nearest(count, spare=_LISTED_FOR_EACH)
        return by_words.plus(near.take((near.passages != by_words.passages[:, None]).all(axis=0)))

    return rerank.rerank(scope, contenders, rescore, options.n)


def _nearest(scope: Scope, vector: Array, estimates: Array, count: int, **options: int) -> Scored:
    """Like `latent.nearest`, but a long document's first passage stands for the whole."""
    if not _is_whole(scope):
        return latent.nearest(scope, vector, estimates, count, **options)
    assert scope.allowed is not None
    long, short = likeness.long_documents(scope.collection), scope.allowed.copy()
    short[long.passages.values] = False
    firsts = long.passages.values[long.passages.offsets[:-1]]
    is_allowed = long.passages.sums(scope.allowed[long.passages.values], bool)
    whole = Scored(firsts, long.vectors @ vector).take(is_allowed)
    near = latent.nearest(scope._replace(allowed=short), vector, estimates, count, **options)
    return near.plus(whole.take(whole.scores >= scope.least_of_best(whole, count)))


def _sharing_telling_words(scope: Scope, example: Example) -> Scored:
    """Find passages that the space may miss, as it hardly sees rare words. They score over 1."""
    assert scope.allowed is not None
    is_telling = scope.collection.frequencies[example.terms] <= likeness.MOST_PASSAGES
    telling = example.heaviest(likeness.TELLING_WORDS, is_telling)
    places, passages, _ = scope.collection.snapshot.postings.of(example.terms[telling])
    passages, shares = totals_by(passages, example.weights[telling][places])
    return scope.best(Scored(passages, shares + 2).take(scope.allowed[passages]), likeness.BY_WORDS)


def _rescore(scope: Scope, example: Example, mode: str, passages: Array) -> Scored:
    passages = np.sort(passages)
    passages = passages[run_starts(scope.groups(passages))]
    scores = np.minimum(_word_cosines(scope, example, passages), 1)
    if mode == "hybrid":
        vectors = _vectors(scope, passages)[None]
        [scores] = likeness.blend(
            example.vector[None], vectors, scores[None], vectors @ example.vector
        )
    return Scored(passages, scores).take(scores > 0)


def _word_cosines(scope: Scope, example: Example, passages: Array) -> Array:
    collection, groups = scope.collection, scope.groups(passages)

    def cosines(words: Sparse) -> Array:
        return words.rows.sums(example.shares(words))

    if not _is_whole(scope):
        return cosines(
            likeness.word_vectors(collection, collection.snapshot.passages.terms(passages))
        )
    found = np.empty(len(groups), np.float32)
    for places, words in likeness.document_words(collection, groups):
        found[places] = cosines(words)
    return found


def _nearest_passages(scope: Scope, example: Example, passages: Array) -> Array:
    """Choose the passage at which to show each document."""
    assert scope.allowed is not None
    documents = scope.groups(passages)
    every, _ = scope.collection.passages_of(documents)
    if len(every) == len(passages):
        return passages
    every = every[scope.allowed[every]]
    cosines = latent.cosines(scope.collection, example.vector, every)
    best = scope.best_of_each(Scored(every, cosines)).passages
    return best[scope.groups(best).searchsorted(documents)]


def _explained(collection: Collection, example: Example, hit: Hit, passage: int, mode: str) -> Hit:
    from lsi.rank.explain import shares

    counts = collection.snapshot.passages.counts(np.array([passage]))
    is_content = ~collection.snapshot.vocabulary.is_stop[counts.columns]
    direct = np.zeros(len(is_content))
    direct[is_content] = example.shares(collection.tfidf(counts.where(is_content))).clip(0)
    direct *= mode != "latent"
    latent_part = 0 if mode == "lexical" else abs(hit.score - direct.sum())
    terms, vector = example.terms[example.weights > 0], example.vector
    explanation = shares(collection, terms, vector, counts, direct, latent_part)
    return replace(hit, explanation=explanation)
