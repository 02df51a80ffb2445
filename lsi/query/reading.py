"""A typed text to the query that is searched."""

import re

from lsi.options import Options
from lsi.query import expansion
from lsi.query.terms import Draft, Query, check_length
from lsi.store.collection import Collection

# Most queries have none of these, and need neither the parser nor the time to import it.
_MAY_HAVE_OPERATORS = re.compile(r"""["“„*:<>]|(?<!\S)(?:-|OR\s)""")


def interpret(collection: Collection, text: str, options: Options, expands: bool) -> Query:
    """Only a ranker that `expands` gets corrections and variants."""
    check_length(text)
    if not (options.operators and _MAY_HAVE_OPERATORS.search(text)):
        draft = Draft(collection, text)
        if expands:
            _expand(draft, options)
        return draft.query()
    from lsi.query.operators import resolve

    found = resolve(collection, text)
    draft = Draft(collection, found.text)
    wild = [
        expansion.add_wildcard(draft, word, expands) for word in dict.fromkeys(found.beginnings)
    ]
    if expands:
        _expand(draft, options)
        for group in found.alternatives:
            draft.merge(group)
    return draft.query()._replace(clauses=tuple(found.clauses), reading=(*found.reading, *wild))


def _expand(draft: Draft, options: Options) -> None:
    if draft.unknown and draft.collection.snapshot.find(draft.text.strip()) is not None:
        draft.unknown.clear()  # a document's id is no misspelling
        return
    expansion.join_spellings(draft)
    expansion.add_compounds(draft)
    if options.prefix and draft.text[-1:].isalnum():
        expansion.complete(draft)
    if options.correct:
        expansion.correct(draft)
