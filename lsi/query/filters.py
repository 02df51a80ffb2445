"""Which passages may be ranked at all."""

import re
import time
import unicodedata
from fnmatch import translate
from typing import NamedTuple

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array
from lsi.options import Filters
from lsi.query.lexicon import UNKNOWN, look_up, words_of
from lsi.query.phrases import with_phrase
from lsi.query.terms import Clause, Query
from lsi.store.collection import Collection, cached
from lsi.text.words import words


class _Masks(NamedTuple):
    """A mask of the documents that pass and, given a phrase, of the passages that hold it."""

    documents: Array
    passages: Array | None = None


def allowed_passages(
    collection: Collection, filters: Filters, clauses: tuple[Clause, ...] = ()
) -> Array | None:
    """Mark the live passages that pass the filters and a query's operators. None stands for all."""
    if not (any(filters) or clauses):
        return collection.live
    return _allowed(collection, filters, clauses, int(time.time()) // 60)


def allowed_documents(collection: Collection, filters: Filters) -> Array:
    """Return the numbers of the live documents that pass."""
    return np.flatnonzero(passing(collection, filters))


def passing(collection: Collection, filters: Filters) -> Array:
    """Mark the live documents that pass the filters."""
    allowed = allowed_passages(collection, filters)
    if allowed is None:
        return np.ones(len(collection.snapshot.documents), bool)
    return documents_of(collection, allowed)


def holding_a_word(collection: Collection, query: Query) -> Array:
    """Mark the passages whose text or labels have a word of a query: all, if it is blank."""
    marks = np.full(collection.size, query.is_blank)
    for postings in collection.snapshot.postings, collection.snapshot.label_postings:
        marks[postings.of(query.marked)[1]] = True
    return marks


def documents_of(collection: Collection, passages: Array) -> Array:
    """Turn marks on passages into marks on their documents."""
    documents = collection.snapshot.documents
    if not documents.has_long:
        return passages
    marks = np.zeros(len(documents), bool)
    marks[documents.of_passages(np.flatnonzero(passages))] = True
    return marks


@cached(16)
def _allowed(
    collection: Collection, filters: Filters, clauses: tuple[Clause, ...], minute: int
) -> Array:
    """The `minute` expires what is cached, since an age such as 7d moves with the clock."""
    parts = [_masks(collection, filters), *(_any_of(collection, clause) for clause in clauses)]
    documents, passages = _all_of(parts)
    allowed = collection.spread(documents & collection.snapshot.documents.alive.all())
    return allowed if passages is None else allowed & passages


def _all_of(parts: list[_Masks]) -> _Masks:
    """A document must hold every phrase, and is shown at a passage that holds one."""
    shown = [part.passages for part in parts if part.passages is not None]
    documents = np.all([part.documents for part in parts], axis=0)
    return _Masks(documents, np.any(shown, axis=0) if shown else None)


def _any_of(collection: Collection, clause: Clause) -> _Masks:
    parts = []
    for filters, is_negated in clause:
        part = _masks(collection, filters)
        parts.append(_Masks(~part.documents) if is_negated else part)
    documents = np.any([part.documents for part in parts], axis=0)
    if all(part.passages is None for part in parts):
        return _Masks(documents)
    shown = [collection.spread(p.documents) if p.passages is None else p.passages for p in parts]
    return _Masks(documents, np.any(shown, axis=0))


def _masks(collection: Collection, filters: Filters) -> _Masks:
    of_passages = collection.snapshot.documents.of_passages
    documents = np.full(len(collection.snapshot.documents), not filters.allows_nothing)
    if filters.where:
        from lsi.query.conditions import matching

        documents &= matching(collection, filters.where)
    if filters.path:
        documents &= _in_files(collection, filters.path)
    if filters.exclude:
        documents &= ~_in_files(collection, filters.exclude)
    for text in filters.without:
        documents[of_passages(holding(collection, text, exactly=False))] = False
        documents[of_passages(_labelled(collection, text))] = False
    parts = [_Masks(documents)]
    for text in filters.phrase:
        found = holding(collection, text, exactly=True)
        holders, passages = np.zeros_like(documents), np.zeros(collection.size, bool)
        holders[of_passages(found)] = passages[found] = True
        parts.append(_Masks(holders, passages))
    return _all_of(parts)


@cached(8)
def _in_files(collection: Collection, patterns: tuple[str, ...]) -> Array:
    """Mark the documents of the files that match a glob, or lie in a folder that does.

    A glob may start at any depth, and its `*` crosses slashes. A path is also taken as it stands,
    brackets and all, and from the working folder. An empty one matches nothing.
    """
    snapshot, forms = collection.snapshot, ["(?!)"]
    for pattern in filter(None, patterns):
        typed, *resolved = map(_composed, snapshot.root.names(pattern))
        typed = typed.removeprefix("./").rstrip("/")
        for glob in {typed, typed.replace("**/", "")}:
            forms += map(translate, [glob, f"{glob}/*", f"*/{glob}", f"*/{glob}/*"])
        forms.append(rf"(?s:.*/)?{re.escape(typed)}(?:/|\Z)")
        forms += ["(?!/)" if name == "." else rf"{re.escape(name)}(?:/|\Z)" for name in resolved]
    match = re.compile("|".join(forms)).match
    numbers = [number for number, path in _paths(collection) if match(path)]
    return np.isin(snapshot.documents.files.all(), numbers)


@cached(1)
def _paths(collection: Collection) -> list[tuple[int, str]]:
    return [
        (file.id, _composed(path)) for path, file in collection.snapshot.catalog().files.items()
    ]


def _composed(path: str) -> str:
    """macOS writes é as two characters, and a keyboard as one."""
    return unicodedata.normalize("NFC", path)


def _labelled(collection: Collection, text: str) -> Array:
    """Find the passages that have one word in a name, a tag or a hyphenated spelling."""
    terms = np.array([term for _, term in look_up(collection, words(text)).values()])
    is_one_word = len(terms) == 1 and terms[0] != UNKNOWN
    return collection.snapshot.label_postings.of(terms if is_one_word else terms[:0])[1]


@cached(64)
def holding(collection: Collection, text: str, exactly: bool) -> Array:
    """Find the passages that hold a text's words in a row, `exactly` as spelt or in any form."""
    spellings = words_of(collection, text)
    if not spellings:
        raise UsageError(f"The filter {text!r} holds no word. Give letters or digits.")
    found = look_up(collection, spellings)
    numbers, terms = np.array([found[spelling] for spelling in spellings]).T
    return with_phrase(collection, terms, numbers if exactly else None)
