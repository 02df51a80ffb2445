"""Many outside texts to counts and vectors, as the index would have stored them."""

from collections.abc import Iterable, Iterator

import numpy as np

from lsi.document import Document
from lsi.linalg.arrays import Array, Ragged, Sparse, offsets_of
from lsi.query.lexicon import UNKNOWN, bucket_for, main_languages
from lsi.store.collection import Collection
from lsi.text import languages
from lsi.text.batches import analyse, batches
from lsi.text.counts import count
from lsi.text.numbering import Numbering


def passage_counts(collection: Collection, texts: Iterable[str]) -> Iterator[tuple[Sparse, Array]]:
    """Yield, batch by batch, the passages' counts of known terms and each text's first passage."""
    documents = ((Document("", text.encode(errors="replace").decode()), 0) for text in texts)
    seen, word_terms = Numbering(), np.zeros(0, np.int32)
    for batch in batches(documents, whole=True):
        analysis = analyse(batch.pieces, main_languages(collection)[0])
        numbers = seen(analysis.words, analysis.keys)
        word_terms = np.append(word_terms, terms_of(collection, seen.new[len(word_terms) :]))
        terms = word_terms.take(numbers).take(analysis.tokens.values)
        known = np.flatnonzero(terms != UNKNOWN)
        rows = Ragged(terms.take(known), known.searchsorted(analysis.tokens.offsets))
        yield count(rows), offsets_of(np.array(batch.sizes))


def fold_in(collection: Collection, texts: Iterable[str]) -> Iterator[Array]:
    """Yield blocks with a row for each text: the sum of its passages' rows of VΣ."""
    for counts, firsts in passage_counts(collection, texts):
        vectors = collection.snapshot.space.fold_in(counts).vectors
        yield vectors if len(vectors) < len(firsts) else np.add.reduceat(vectors, firsts[:-1])


def terms_of(collection: Collection, spellings: list[str]) -> Array:
    """Give the terms that `lexicon.look_up` gives, but stem all the new spellings at once."""
    snapshot, vocabulary = collection.snapshot, collection.snapshot.vocabulary
    word_terms = np.append(vocabulary.word_terms.all(), UNKNOWN).astype(np.int32)
    terms = word_terms.take(_numbers(map(vocabulary.words.find, spellings)))
    lacking = np.flatnonzero(terms == UNKNOWN)
    for language in main_languages(collection):
        stems = languages.stems(
            [spellings[place] for place in lacking.tolist()],
            language, snapshot.settings.stop_words, snapshot.meta["analyser"],
        )  # fmt: skip
        terms[lacking] = _numbers(map(vocabulary.stems.find, stems))
        # A stop word is tried in no further language.
        is_stop = np.array([stem[0] == languages.STOP_MARK for stem in stems], bool)
        lacking = lacking[(terms[lacking] == UNKNOWN) & ~is_stop]
    lacking = np.flatnonzero(terms == UNKNOWN)
    folded = (languages.fold(spellings[place]) for place in lacking.tolist())
    terms[lacking] = word_terms.take(_numbers(bucket_for(collection, f).find(f) for f in folded))
    return terms


def _numbers(found: Iterable[int | None]) -> Array:
    return np.array([UNKNOWN if number is None else number for number in found], np.int32)
