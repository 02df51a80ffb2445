"""Many outside texts to counts and vectors, as the index would have stored them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import pairwise, repeat

import numpy as np

from lsi.document import Document
from lsi.linalg.arrays import Array, Ragged, Sparse, offsets_of
from lsi.parallel.threads import Threads, usable_cpus
from lsi.query.lexicon import UNKNOWN, look_up, main_languages
from lsi.store.collection import Collection, cached
from lsi.text import languages
from lsi.text.counts import count
from lsi.text.passages import SHORT, passage_starts
from lsi.text.tokens import Tokens, split_tokens, tokenize
from lsi.vectors.space import Space

# Larger batches repeat less work on common words; smaller ones stay in the cache.
_BATCH_CHARACTERS = 2_000_000
# Fewer words than this are looked up one by one, which needs no table of the whole vocabulary.
_MANY_WORDS = 1000


def passage_counts(
    collection: Collection, texts: Sequence[str], pool: Threads
) -> Iterator[tuple[Sparse, Array]]:
    """Yield, batch by batch, the passages' counts of known terms and each text's first passage."""
    split = split_tokens if collection.snapshot.settings.has_tokens else tokenize

    def read(batch: Sequence[str]) -> tuple[Tokens, Array]:
        if max(map(len, batch)) > SHORT:
            cut = list(map(_passages, batch))
            batch, sizes = [each for row in cut for each in row], np.array([*map(len, cut)])
        else:
            sizes = np.ones(len(batch), int)
        return split([text.encode(errors="replace") for text in batch]), offsets_of(sizes)

    for (words, rows, _), firsts in pool.map(read, _batches(texts)):
        terms = terms_of(collection, words).take(rows.values)
        yield count(Ragged(terms, rows.offsets).where(terms != UNKNOWN)), firsts


def fold_in(collection: Collection, texts: Sequence[str]) -> Iterator[Array]:
    """Yield blocks with a row for each text: the sum of its passages' rows of VΣ."""
    space, jobs = collection.snapshot.space, 1
    if sum(map(len, texts)) > _BATCH_CHARACTERS:
        space, jobs = _loaded_space(collection), usable_cpus()

    def fold(batch: tuple[Sparse, Array]) -> Array:
        vectors, firsts = space.fold_in(batch[0]).vectors, batch[1]
        return vectors if len(vectors) < len(firsts) else np.add.reduceat(vectors, firsts[:-1])

    with closing(Threads(jobs)) as pool:
        yield from pool.map(fold, passage_counts(collection, texts, pool))


def terms_of(collection: Collection, spellings: list[str]) -> Array:
    """Give the terms that `look_up` gives, but take each of its steps for all the words at once."""
    if len(spellings) < _MANY_WORDS:
        found = look_up(collection, spellings)
        return np.array([found[spelling][1] for spelling in spellings], np.int32)
    snapshot, (exact, by_stem, without_accents) = collection.snapshot, _tables(collection)
    terms = _get(exact, spellings)
    lacking = np.flatnonzero(terms == UNKNOWN)
    for language in main_languages(collection):
        stems = languages.stems(
            [spellings[place] for place in lacking.tolist()],
            language, snapshot.settings.stop_words, snapshot.meta["analyser"],
        )  # fmt: skip
        terms[lacking] = _get(by_stem, stems)
        # A stop word is tried in no further language.
        is_stop = np.array([stem[0] == languages.STOP_MARK for stem in stems], bool)
        lacking = lacking[(terms[lacking] == UNKNOWN) & ~is_stop]
    lacking = np.flatnonzero(terms == UNKNOWN)
    unknown = map(spellings.__getitem__, lacking.tolist())
    terms[lacking] = _get(without_accents, map(languages.fold, unknown))
    return terms


@cached(1)
def _loaded_space(collection: Collection) -> Space:
    """Decode U once for all batches. Threads then have nothing to read from the index."""
    space = collection.snapshot.space
    return replace(space, term_vectors=np.asarray(space.term_vectors[:], np.float32))


@cached(1)
def _tables(collection: Collection) -> tuple[dict[str, int], ...]:
    """Map to terms from spellings, from stems, and from accented words without their accents."""
    vocabulary = collection.snapshot.vocabulary
    exact = dict(zip(vocabulary.words.all(), vocabulary.word_terms.all().tolist(), strict=True))
    by_stem = {stem: term for term, stem in enumerate(vocabulary.stems.all())}
    bare = {languages.fold(word): exact[word] for word in reversed(exact) if not word.isascii()}
    return exact, by_stem, bare | exact


def _get(table: dict[str, int], keys: Iterable[str]) -> Array:
    return np.fromiter(map(table.get, keys, repeat(UNKNOWN)), np.int32)


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum() // _BATCH_CHARACTERS
    cuts = [0, *np.flatnonzero(np.diff(ends)) + 1, len(texts)]
    return (texts[start:stop] for start, stop in pairwise(cuts) if start < stop)


def _passages(text: str) -> list[str]:
    return [text[a:b] for a, b in pairwise([*passage_starts(Document("", text)), len(text)])]
