"""Which passages may be ranked at all."""

from fnmatch import fnmatchcase

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array
from lsi.options import Filters
from lsi.query.lexicon import look_up
from lsi.query.phrases import with_phrase
from lsi.store.collection import Collection, cached
from lsi.text.words import words


def allowed_passages(collection: Collection, filters: Filters) -> Array | None:
    """Mark the live passages that pass. None stands for all."""
    return _passing(collection, filters) if any(filters) else collection.live


def allowed_documents(collection: Collection, filters: Filters) -> Array:
    """Return the numbers of the live documents that pass."""
    allowed = allowed_passages(collection, filters)
    if allowed is None:
        return np.arange(len(collection.snapshot.documents))
    return np.unique(collection.snapshot.documents.of_passages(np.flatnonzero(allowed)))


@cached(16)
def _passing(collection: Collection, filters: Filters) -> Array:
    snapshot = collection.snapshot
    documents = snapshot.documents.alive.all().copy()
    if filters.where:
        from lsi.query.conditions import matching

        documents &= matching(collection, filters.where)
    if filters.path:
        files = snapshot.catalog().files.values()
        matches = [f.id for f in files if any(_path_matches(f.path, p) for p in filters.path)]
        documents &= np.isin(snapshot.documents.files.all(), matches)
    for text in filters.without:
        documents[snapshot.documents.of_passages(_holding(collection, text, exactly=False))] = False
    # A document must hold every phrase, and is shown at a passage that holds one.
    passages = np.full(collection.size, not filters.phrase)
    for text in filters.phrase:
        found = _holding(collection, text, exactly=True)
        passages[found] = True
        documents &= (
            np.bincount(snapshot.documents.of_passages(found), minlength=len(documents)) > 0
        )
    passing: Array = passages & collection.spread(documents)
    return passing


def _path_matches(path: str, pattern: str) -> bool:
    """Match the whole path, the file's name, or a folder above it. `*` crosses slashes."""
    pattern = pattern.removeprefix("./").rstrip("/")
    forms = pattern, f"{pattern}/*", f"*/{pattern}", pattern.replace("**/", "")
    return path == pattern or any(fnmatchcase(path, form) for form in forms)


def _holding(collection: Collection, text: str, exactly: bool) -> Array:
    spellings = words(text)
    if not spellings:
        raise UsageError(f"The filter {text!r} holds no word. Give letters or digits.")
    found = look_up(collection, spellings)
    numbers, terms = np.array([found[spelling] for spelling in spellings]).T
    return with_phrase(collection, terms, numbers if exactly else None)
