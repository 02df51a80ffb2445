"""Documents, outside texts and words as unit vectors of the latent space."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lsi.errors import NotFoundError
from lsi.explore.selection import Selection
from lsi.explore.terms import vectors_of
from lsi.hits.excerpts import number_of
from lsi.linalg.arrays import Array, Ragged, offsets_of, unit
from lsi.options import Filters, Passages, Texts, check_scaling, several
from lsi.query.filters import allowed_documents
from lsi.query.lexicon import UNKNOWN, words_of
from lsi.query.spelling import close_spellings
from lsi.query.terms import parse
from lsi.store.collection import Collection
from lsi.text.words import as_texts, joined
from lsi.toolkit.folding import fold_in, terms_of


def ids(collection: Collection, filters: Filters) -> list[str]:
    return list(Selection(collection, allowed_documents(collection, filters)).ids())


def selected(collection: Collection, ids: Texts) -> Selection:
    """Find documents by id or path. None stands for all."""
    if ids is None:
        return Selection(collection, allowed_documents(collection, Filters()))
    numbers = [number_of(collection.snapshot, id) for id in several(ids)]
    return Selection(collection, np.array(numbers, int))


def of_documents(selection: Selection, scaling: float) -> Array:
    check_scaling(scaling)
    return _scaled(selection.collection, selection.vectors(), scaling)


def of_texts(collection: Collection, given: Passages, scaling: float, strict: bool) -> Array:
    """A text with no known word is an error if `strict`, and otherwise a row of zeros."""
    check_scaling(scaling)
    texts, start = as_texts(given), 0
    vectors = np.empty((len(texts), len(collection.snapshot.space.singular_values)), np.float32)
    for block in fold_in(collection, texts):
        # Words that are rare, or came after the fit, have no row of U. A query still places them.
        for place in np.flatnonzero(~block.any(axis=1)).tolist():
            text = texts[start + place]
            query = parse(collection, text, longest=np.inf)
            block[place] = query.vector
            if strict and collection.snapshot.vocabulary.is_stop.all()[query.terms].all():
                raise NotFoundError(
                    f"Text {start + place + 1:,} ({text[:40]!r}) has no word that the index knows, "
                    "stop words aside. Leave it out, or index texts that use its words."
                )
        vectors[start : start + len(block)] = _scaled(collection, block, scaling)
        start += len(block)
    return vectors


def of_words(collection: Collection, given: Texts, scaling: float) -> Array:
    """Return unit rows of UΣᴾ. An entry of several words, such as "ice cream", gets their sum."""
    check_scaling(scaling)
    entries = several(given)
    parts = [words_of(collection, entry) for entry in _as_stored(collection, entries)]
    spellings = [spelling for part in parts for spelling in part]
    terms = Ragged(terms_of(collection, spellings), offsets_of(np.array([*map(len, parts)], int)))
    is_stop = collection.snapshot.vocabulary.is_stop.all()
    is_known = (terms.values != UNKNOWN) & ~is_stop[terms.values]
    if lacking := [entries[place] for place in np.flatnonzero(~terms.sums(is_known, bool))]:
        raise NotFoundError(_no_vector(collection, lacking))
    rows = np.zeros((len(spellings), len(collection.snapshot.space.singular_values)), np.float32)
    rows[is_known] = vectors_of(collection, terms.values[is_known], scaling)
    return unit(terms.sums(rows))


def _as_stored(collection: Collection, entries: Iterable[str]) -> Iterator[str]:
    return (joined([e]) if collection.snapshot.settings.has_tokens else e for e in entries)


def _no_vector(collection: Collection, words: Sequence[str]) -> str:
    close = close_spellings(collection, list(words[:5]))
    names = [f"{w!r} (did you mean {close[w]}?)" if w in close else repr(w) for w in words[:5]]
    more = f" and {len(words) - 5:,} more" if len(words) > 5 else ""
    return f"There is no vector for {', '.join(names)}{more}. Leave out unknown and stop words."


def _scaled(collection: Collection, vectors: Array, scaling: float) -> Array:
    return unit(collection.snapshot.space.rescale(vectors, scaling))
