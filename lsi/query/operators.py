"""What a query's operators mean in one collection.

Pasted text must find its source, so the collection decides what is an operator: `-xzf` is a word
where the documents spell it so, and `key:value` is a filter only if there is such a field.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from lsi.errors import UsageError
from lsi.linalg.arrays import Array, largest
from lsi.options import Filters
from lsi.query import spelling, syntax
from lsi.query.filters import holding
from lsi.query.lexicon import UNKNOWN, is_stop_word, look_up
from lsi.query.syntax import Kind, Part
from lsi.query.terms import Clause, Literal
from lsi.store.collection import Collection
from lsi.text.words import words

# A text with more operators than this was pasted, and is read as plain: each costs a search.
_MOST_OPERATORS = 32
# The most passages that are read to see how the documents spell a word. More are surer and slower.
_PASSAGES_READ = 1000


@dataclass
class Operators:
    """`text` is what is left to rank by. In it are the `prefixes`, and the groups of
    `alternatives`. `reading` tells people what was made of each operator."""

    text: str
    clauses: list[Clause] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    alternatives: list[list[str]] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)


def resolve(collection: Collection, text: str) -> Operators:
    groups = syntax.parse(text)
    marked = [part for group in groups for part in group if not part.is_plain or len(group) > 1]
    if len(marked) > _MOST_OPERATORS:
        return Operators(text, reading=[f"as text, since it has over {_MOST_OPERATORS} operators"])
    if not marked:
        return Operators(text)
    resolver = _Resolver(collection, text)
    ambiguous = [part for part in marked if part.is_negated or part.kind is Kind.FIELD]
    if ambiguous and len(groups) > 1 and resolver.is_quoted_from_a_document():
        return Operators(text, reading=["as text, since a document has it word for word"])
    kept = [typed for group in groups for typed in resolver.add(group)]
    # The space tells that the last word is finished.
    is_open = groups[-1][-1].is_plain and not text[-1].isspace()
    resolver.found.text = " ".join(kept) + ("" if is_open else " ")
    return resolver.found


class _Resolver:
    def __init__(self, collection: Collection, text: str) -> None:
        self.collection, self.text = collection, text
        self.found = Operators(text)

    def is_quoted_from_a_document(self) -> bool:
        if not words(self.text):
            return False
        passages = holding(self.collection, self.text, exactly=False)[:_PASSAGES_READ]
        wanted = " ".join(self.text.split())
        return any(wanted in " ".join(text.split()) for text in self._texts(passages))

    def add(self, group: list[Part]) -> list[str]:
        """Record what some alternatives ask for, and return the text that they leave."""
        parts, literals = zip(*map(self._resolved, group), strict=True)
        ranked = [part for part in parts if part.kind is not Kind.FIELD and not part.is_negated]
        self.found.prefixes += [p.text for p in ranked if p.kind is Kind.PREFIX]
        if any(literals):
            # Beside a filter, a plain word must be one too, or it could not let a document in.
            pairs = zip(parts, literals, strict=True)
            tests = [
                test or self._holding(part) for part, test in pairs if test or words(part.text)
            ]
            self.found.clauses.append(tuple(tests))
        if len(group) > 1:
            single = [found[0] for part in ranked if len(found := words(part.text)) == 1]
            self.found.alternatives.append(single)
        if any(literals) or len(group) > 1:
            self.found.reading.append(" or ".join(map(_described, parts, literals)))
        return [part.text for part in ranked]

    def _resolved(self, part: Part) -> tuple[Part, Literal | None]:
        """Return a part as it is read, and its filter if it is one."""
        plain = Part.plain(part.typed), None
        if part.kind is Kind.FIELD:
            filters = self._on_field(part)
            return (part, Literal(filters, part.is_negated)) if filters else plain
        if part.is_plain or not words(part.text):
            return plain
        if part.kind is Kind.PHRASE:
            if part.is_negated or len(holding(self.collection, part.text, exactly=True)):
                return part, Literal(Filters(phrase=(part.text,)), part.is_negated)
            self.found.reading.append(f'"{part.text}" as words, since no document has the phrase')
            return Part.plain(part.text), None
        if not part.is_negated:
            return part, None
        if reason := self._why_a_word(part):
            self.found.reading.append(f"{part.typed} as a word, since {reason}")
            return plain
        return part, self._holding(part)._replace(is_negated=False)

    def _holding(self, part: Part) -> Literal:
        """Return the filter that a part's word must occur, as a negated `without`."""
        spellings = [part.text]
        if part.kind is Kind.PREFIX:
            candidates = spelling.completions(
                self.collection, part.text.lower(), spelling.WILDCARD_WORDS
            )
            spellings += [self.collection.snapshot.vocabulary.words[g.word] for g in candidates]
        return Literal(Filters(without=tuple(spellings)), True)

    def _why_a_word(self, part: Part) -> str:
        """Give the reason for which a dash excludes nothing, if there is one."""
        if len(part.text) == 1 and part.text.isascii():
            return "it is one letter"
        if is_stop_word(self.collection, part.text.lower()):
            return "it is too common to leave out"
        passages = holding(self.collection, part.text, exactly=True)
        if len(passages) > _PASSAGES_READ:
            terms = {term for _, term in look_up(self.collection, words(self.text)).values()}
            _, holders, _ = self.collection.snapshot.postings.of(np.array([*terms - {UNKNOWN}]))
            shared = np.bincount(holders, minlength=self.collection.size)[passages]
            passages = passages[largest(shared, _PASSAGES_READ)]
        # After a word or a bracket, as in (x)-axis, a dash is a hyphen.
        dashed = re.compile(rf"""(?<![^\s(\[|`'"“‘]){re.escape(part.typed)}(?!\w)""")
        is_spelt = any(part.typed in text and dashed.search(text) for text in self._texts(passages))
        return "the documents spell it with its dash" if is_spelt else ""

    def _texts(self, passages: Array) -> list[str]:
        snapshot = self.collection.snapshot
        titles = snapshot.documents.titles.at(snapshot.documents.of_passages(passages))
        return [*snapshot.passages.texts.at(passages), *titles]

    def _on_field(self, part: Part) -> Filters | None:
        """Read `a:b`, `a:>1` or `a:1..5`. Where no value is b, those that hold the word b count."""
        from lsi.query.conditions import Condition
        from lsi.query.fields import fields_of

        name, value, fields = part.field, part.text, fields_of(self.collection)
        if name not in fields:
            is_path = name.lower() == "path" and self.collection.snapshot.sources
            return Filters(path=(value,)) if is_path else None
        low, dots, high = value.partition("..")
        if value.startswith(("<", ">")):
            texts = [name + value]
        elif dots and (low or high):
            texts = [f"{name}>={low}"] * bool(low) + [f"{name}<={high}"] * bool(high)
        else:
            texts = [f"{name}=={value}"]
        try:
            conditions = [Condition.parse(self.collection, text) for text in texts]
        except UsageError:
            self.found.reading.append(f"{part.typed} as text, since it is no range")
            return None
        if (equal := conditions[0]).relation == "=":
            has_none = not len(equal.codes(fields[name])) and name.lower() != "id"
            is_loose = has_none and not (fields[name].dates.keys or fields[name].numbers.keys)
            if is_loose or name.lower() == "title":
                conditions = [equal._replace(relation="~=")]
        return Filters(where=tuple(f"{a} {relation} {b}" for a, relation, b in conditions))


def _described(part: Part, literal: Literal | None) -> str:
    if part.kind is Kind.FIELD and literal:
        tests = [*literal.filters.where, *(f"in {path}" for path in literal.filters.path)]
        shown = " and ".join(tests).replace(" ~= ", " has ", 1)
        return f"not {shown}" if part.is_negated else shown
    if part.kind is Kind.PHRASE:
        return f'{"without" if part.is_negated else "with"} the phrase "{part.text}"'
    return f"without {part.typed[1:]}" if part.is_negated else part.typed
