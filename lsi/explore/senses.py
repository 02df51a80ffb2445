"""The meanings of a word, found by clustering the passages that use it."""

from typing import NamedTuple

import numpy as np

from lsi.document import Hit
from lsi.errors import NotFoundError, UsageError
from lsi.explore.clusters import partition
from lsi.explore.labels import distinctiveness, strongest_words
from lsi.explore.selection import sample
from lsi.hits.describe import Answer, hits
from lsi.linalg.arrays import Array, Ragged, unit
from lsi.options import Filters, check_count
from lsi.query.filters import allowed_passages
from lsi.query.terms import parse
from lsi.rank.collector import Scored
from lsi.store.collection import Collection
from lsi.text.counts import count

# The numbers of senses that are tried.
_COUNTS = 2, 3, 4, 5, 6
# The sample of the word's passages that is clustered. A larger one finds rarer senses, more slowly.
_PASSAGES_READ = 3000
# The context window: the terms on each side of the word, stop words aside.
_CONTEXT = 30


class Sense(NamedTuple):
    """`share` of the word's passages have this sense, and `words` stand near it there."""

    share: float
    passages: int
    words: tuple[str, ...]
    example: Hit


def senses(collection: Collection, word: str, most: int, filters: Filters) -> list[Sense]:
    """Return the senses, commonest first, each with up to `most` neighbours."""
    check_count(most)
    snapshot, query = collection.snapshot, parse(collection, word)
    if len(query.terms) > 1 and len(word.split()) > 1:
        raise UsageError("--senses takes one word. Ask for each in turn.")
    _, passages, _ = snapshot.postings.of(query.terms)
    passages = np.flatnonzero(np.bincount(passages) == len(query.terms))
    if (allowed := allowed_passages(collection, filters)) is not None:
        passages = passages[allowed[passages]]
    if not len(passages):
        raise NotFoundError(f"No passage uses {word}. Check the spelling, and any filter.")
    total, passages = len(passages), passages[sample(len(passages), _PASSAGES_READ)]
    text = collection.without_stop_words(snapshot.passages.terms(passages))
    contexts = _contexts(text, query.terms)
    vectors = unit(snapshot.space.fold_in(count(contexts)).vectors)
    found = []
    for group in partition(vectors, None, _COUNTS):
        strengths = distinctiveness(collection, contexts.take(group))
        cosine = vectors[group[:1]] @ unit(vectors[group].sum(axis=0))
        answer = Answer(Scored(passages[group[:1]], cosine), cosine, query.terms)
        [[example]] = hits(collection, [answer])
        share = len(group) / len(passages)
        words = strongest_words(collection, strengths, most)
        found.append(Sense(share, round(share * total), words, example))
    return found


def _contexts(text: Ragged, terms: Array) -> Ragged:
    """Keep the terms around each row's first use of a word, but not the word."""
    is_word, owners = np.isin(text.values, terms), text.owners()
    first = text.offsets[:-1].copy()
    rows, places = np.unique(owners[is_word], return_index=True)
    first[rows] = np.flatnonzero(is_word)[places]
    kept = np.flatnonzero(~is_word & (abs(np.arange(len(owners)) - first[owners]) <= _CONTEXT))
    return Ragged(text.values[kept], kept.searchsorted(text.offsets))
