"""Words that are made of others: `Heizkostenabrechnung`, `datacenter`."""

from math import log

import numpy as np

from lsi.linalg.arrays import Array, distinct, largest
from lsi.query.lexicon import UNKNOWN, bucket_for, look_up, main_languages, stems_of
from lsi.query.phrases import with_phrase
from lsi.store.collection import Collection, cached
from lsi.text import languages

# These languages join nouns freely, so most of their compounds are rare or new.
_COMPOUNDING = frozenset(
    {"danish", "dutch", "estonian", "finnish", "german", "hungarian", "norwegian", "swedish"}
)
# What may stand between two parts, as in Arbeit-s-zeit.
_LINKS = "", "s", "e", "n", "en", "es"
_ENDINGS = "", "e", "en"
# The fewest letters of a part. Shorter ones turn up by chance, as "ion" does.
_SHORTEST_PART = 4
# An unknown word this long does not occur inside another by chance, whatever the language.
_UNMISTAKABLE = 8
# The most compounds that a word expands to, commonest first. More reach rarer ones, more slowly.
_MOST_COMPOUNDS = 32


@cached(1)
def has_compounds(collection: Collection) -> bool:
    return not _COMPOUNDING.isdisjoint(main_languages(collection))


@cached(4096)
def is_of_compounding_language(collection: Collection, term: int) -> bool:
    """In a mixed collection, go by the stop words of a passage that holds the term."""
    names = main_languages(collection)
    if names[0] in _COMPOUNDING or not has_compounds(collection):
        return names[0] in _COMPOUNDING
    snapshot = collection.snapshot
    passages = snapshot.postings.of(np.array([term]))[1][:1]
    text = snapshot.vocabulary.words.at(snapshot.passages.tokens.take(passages).values)
    votes = {name: len(languages.stop_words(name).intersection(text)) for name in names}
    return max(votes, key=votes.__getitem__) in _COMPOUNDING


def with_unknown_part(collection: Collection, spelling: str) -> list[int]:
    """List the compounds that hold a word which the index lacks by itself."""
    names = [name for name in main_languages(collection) if name in _COMPOUNDING]
    stems = [stems_of(collection, [spelling], name)[0] for name in names]
    if is_sure := len(spelling) >= _UNMISTAKABLE:
        stems.append(languages.fold(spelling))
    found = dict.fromkeys(term for stem in stems for term in containing(collection, stem))
    return [term for term in found if is_sure or is_of_compounding_language(collection, term)]


@cached(4096)
def containing(collection: Collection, stem: str) -> list[int]:
    """List the commonest terms of which a stem is a part."""
    if len(stem) < _SHORTEST_PART or not stem.isalpha():
        return []
    stems = collection.snapshot.vocabulary.stems
    starts = _occurrences(stems.values.all(), stem.encode())
    terms = distinct(stems.offsets.all().searchsorted(starts, "right") - 1)
    terms = terms[largest(collection.frequencies[terms], 4 * _MOST_COMPOUNDS)]
    return [
        term
        for term, whole in zip(terms.tolist(), stems.at(terms), strict=True)
        if whole.isalpha() and max(map(len, whole.split(stem, 1))) >= _SHORTEST_PART
    ][:_MOST_COMPOUNDS]


def _occurrences(data: Array, part: bytes) -> Array:
    """Find a string of four bytes or more. This is several times as quick as bytes.find."""
    size = max(len(data) - len(part), 0)
    is_start = data[:size] == part[0]
    for step in 1, 2:
        is_start &= data[step : size + step] == part[step]
    starts: Array = is_start.nonzero()[0]
    for step in range(3, len(part)):
        starts = starts[data[starts + step] == part[step]]
    return starts


@cached(4096)
def split(collection: Collection, spelling: str) -> dict[str, int]:
    """Cut a word in two known ones, and return them with their terms, or nothing.

    In any language they may be two words that the collection writes in a row. In one that makes
    compounds, any two will do. The largest product of frequencies wins (Koehn and Knight 2003).
    """
    vocabulary, folded = collection.snapshot.vocabulary, languages.fold(spelling)
    bucket, joins_freely = bucket_for(collection, folded), has_compounds(collection)
    is_stop, best, most = vocabulary.is_stop.all(), {}, 0.0
    for cut in range(1, len(folded) - 1):
        # A first part may have lost its ending, as in Miet-vertrag.
        forms = (folded[:cut] + ending for ending in (_ENDINGS if joins_freely else [""]))
        word = next((word for word in map(bucket.find, forms) if word is not None), None)
        if word is None or is_stop[head := vocabulary.word_terms.all().item(word)]:
            continue
        for link in _LINKS if joins_freely else [""]:
            rest = folded[cut + len(link) :]
            if len(rest) < 2 or not folded.startswith(link, cut):
                continue
            if not joins_freely and vocabulary.words.find(rest) is None:
                continue
            if (tail := look_up(collection, [rest])[rest][1]) == UNKNOWN or is_stop[tail]:
                continue
            terms = np.array([head, tail])
            score = sum(log(count + 2) for count in collection.frequencies[terms].tolist())
            is_compound = joins_freely and min(cut, len(rest)) >= _SHORTEST_PART
            if score > most and (is_compound or (not link and len(with_phrase(collection, terms)))):
                best, most = {vocabulary.words[word]: head, rest: tail}, score
    return best
