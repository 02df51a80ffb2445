"""Words that are made of others: `Heizkostenabrechnung`, `datacenter`."""

import re
from math import log

import numpy as np

from lsi.linalg.arrays import largest
from lsi.query.lexicon import UNKNOWN, look_up, main_languages, shelf_for, stem_of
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
# A stem this long is no chance, whatever the language and the rest of the word.
_UNMISTAKABLE = 7
# The commonest compounds that stand for a word. More reach rarer ones, and take longer.
_MOST_COMPOUNDS = 32


@cached(1)
def has_compounds(collection: Collection) -> bool:
    return not _COMPOUNDING.isdisjoint(main_languages(collection))


@cached(4096)
def containing(collection: Collection, stem: str) -> list[int]:
    """List the commonest terms of which a stem is a part."""
    if len(stem) < _SHORTEST_PART or not stem.isalpha():
        return []
    stems = collection.snapshot.vocabulary.stems
    hits = re.finditer(re.escape(stem.encode()), stems.values.all().data)
    starts = np.array([hit.start() for hit in hits], int)
    terms = stems.offsets.all().searchsorted(starts, "right") - 1
    terms = terms[largest(collection.frequencies[terms], 4 * _MOST_COMPOUNDS)]
    is_sure = len(stem) >= _UNMISTAKABLE or main_languages(collection)[0] in _COMPOUNDING
    found = []
    for term, whole in zip(terms.tolist(), stems.at(terms), strict=True):
        rests = [rest for rest in whole.split(stem, 1) if rest]
        is_compound = whole.isalpha() and any(len(rest) >= _SHORTEST_PART for rest in rests)
        if is_compound and (is_sure or all(_is_part(collection, rest) for rest in rests)):
            found.append(term)
    return found[:_MOST_COMPOUNDS]


def stems_of(collection: Collection, spelling: str) -> list[str]:
    """Return an unknown word's stem in each language that makes compounds, or else the word."""
    spoken = [name for name in main_languages(collection) if name in _COMPOUNDING]
    found = [stem_of(collection, spelling, language) for language in spoken]
    return found or [languages.fold(spelling)] * (len(spelling) >= _UNMISTAKABLE)


def _is_part(collection: Collection, rest: str) -> bool:
    forms = {form for link in _LINKS for form in (rest.removeprefix(link), rest.removesuffix(link))}
    return any(
        len(form) >= _SHORTEST_PART and shelf_for(collection, form).find(form) is not None
        for form in forms
    )


@cached(4096)
def split(collection: Collection, spelling: str) -> dict[str, int]:
    """Cut a word in two known ones, and return them with their terms, or nothing.

    In any language they may be two words that the collection writes in a row. In one that makes
    compounds, any two will do. The commonest pair wins (Koehn and Knight 2003).
    """
    vocabulary, folded = collection.snapshot.vocabulary, languages.fold(spelling)
    shelf, is_free = shelf_for(collection, folded), has_compounds(collection)
    is_stop, best, most = vocabulary.is_stop.all(), {}, 0.0
    for cut in range(1, len(folded) - 1):
        # A first part may have lost its ending, as in Miet-vertrag.
        forms = (folded[:cut] + ending for ending in (_ENDINGS if is_free else [""]))
        word = next((word for word in map(shelf.find, forms) if word is not None), None)
        if word is None or is_stop[head := vocabulary.word_terms.all().item(word)]:
            continue
        for link in _LINKS if is_free else [""]:
            rest = folded[cut + len(link) :]
            if len(rest) < 2 or not folded.startswith(link, cut):
                continue
            if (tail := look_up(collection, [rest])[rest][1]) == UNKNOWN or is_stop[tail]:
                continue
            terms = np.array([head, tail])
            score = sum(log(count + 2) for count in collection.frequencies[terms].tolist())
            is_compound = is_free and min(cut, len(rest)) >= _SHORTEST_PART
            if score > most and (is_compound or (not link and len(with_phrase(collection, terms)))):
                best, most = {vocabulary.words[word]: head, rest: tail}, score
    return best
