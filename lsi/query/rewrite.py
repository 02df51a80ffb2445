"""Query rewriting: a typed text, with its operators and misspellings, to a Query."""

import re

from lsi.options import Options
from lsi.query import expansion
from lsi.query.terms import Query, QueryBuilder, check_length
from lsi.store.collection import Collection

# Most queries have none of these, and need neither the parser nor the time to import it.
_MAY_HAVE_OPERATORS = re.compile(r"""["“„*:<>]|(?<!\S)(?:-|OR\s)""")


def interpret(collection: Collection, text: str, options: Options, expands: bool) -> Query:
    """Only a ranker that `expands` gets corrections and variants."""
    check_length(text)
    if not (options.operators and _MAY_HAVE_OPERATORS.search(text)):
        builder = QueryBuilder(collection, text)
        if expands:
            _expand(builder, options)
        return builder.query()
    from lsi.query.operators import resolve

    found = resolve(collection, text)
    builder = QueryBuilder(collection, found.text)
    prefixes = dict.fromkeys(found.prefixes)
    wild = [expansion.add_wildcard(builder, word, expands) for word in prefixes]
    if expands:
        _expand(builder, options)
        for group in found.alternatives:
            builder.merge(group)
    return builder.query()._replace(clauses=tuple(found.clauses), reading=(*found.reading, *wild))


def _expand(builder: QueryBuilder, options: Options) -> None:
    if builder.unknown and builder.collection.snapshot.find(builder.text.strip()) is not None:
        builder.unknown.clear()  # a document's id is no misspelling
        return
    expansion.join_spellings(builder)
    expansion.add_compounds(builder)
    if options.prefix and builder.text[-1:].isalnum():
        expansion.complete(builder)
    if options.correct:
        expansion.correct(builder)
