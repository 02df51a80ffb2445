"""A typed text to the query that is searched."""

from lsi.options import Options
from lsi.query import expansion
from lsi.query.terms import Draft, Query, check_length
from lsi.store.collection import Collection


def interpret(collection: Collection, text: str, options: Options, expands: bool) -> Query:
    """Only a ranker that `expands` gets corrections and variants."""
    check_length(text)
    draft = Draft(collection, text)
    if expands:
        expansion.join_spellings(draft)
        expansion.add_compounds(draft)
        if options.prefix and draft.spellings and not text[-1].isspace():
            expansion.complete(draft, draft.spellings[-1], every=False)
        if options.correct:
            expansion.correct(draft)
    return draft.query()
