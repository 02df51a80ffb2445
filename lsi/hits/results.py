"""The lists that searches return."""

from collections.abc import Callable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

from lsi.document import Hit, Term

T = TypeVar("T")
Suggest = Callable[[list[str]], dict[str, str]]

_COLUMNS = [
    "id", "score", "cosine", "title", "snippet", "location", "fields", "path", "page", "line",
    "row", "heading", "passage", "text", "stale", "file",
]  # fmt: skip


class _Results(list[T]):
    """A list that also names the words that were `ignored`, since the index lacks them."""

    def __init__(
        self, items: Iterable[T] = (), ignored: Iterable[str] = (), suggest: Suggest | None = None
    ) -> None:
        super().__init__(items)
        self.ignored = list(ignored)
        self._suggest = suggest if self.ignored else None

    @cached_property
    def suggestions(self) -> dict[str, str]:
        """A close spelling for each ignored word that has one. Looked for only when asked."""
        return self._suggest(self.ignored) if self._suggest else {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"suggestions": self.suggestions, "_suggest": None}


class Hits(_Results[Hit]):
    """Hits, and how their query was read.

    `corrected` maps each typed word that was not searched as it stands to what was, and `reading`
    says in words what each operator did. A sorted list, or one without a query, has a `total` of
    all that match. Without a query the hits are not ranked, and score 0. `encoder` names the
    sentence encoder that took part, and `notes` are for the user to read.
    """

    def __init__(
        self, items: Iterable[Hit] = (), ignored: Iterable[str] = (), suggest: Suggest | None = None
    ) -> None:
        super().__init__(items, ignored, suggest)
        self.corrected: dict[str, str] = {}
        self.reading: list[str] = []
        self.total: int | None = None
        self.is_ranked = True
        self.encoder: str | None = None
        self.notes: list[str] = []

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with a row for each hit."""
        from pandas import DataFrame

        return DataFrame(map(attrgetter(*_COLUMNS), self), columns=_COLUMNS)

    def _repr_html_(self) -> str:
        """Show a table in a notebook. The class keeps MathJax from reading dollar signs."""
        from html import escape

        rows = ["<th>score<th>id<th>title<th>snippet"]
        for hit in self:
            snippet = "".join(
                f"<mark>{escape(text)}</mark>" if is_marked else escape(text)
                for text, is_marked in hit.pieces()
            )
            rows.append(
                f"<td>{hit.score:.3f}<td>{escape(hit.id)}<td>{escape(hit.title)}<td>{snippet}"
            )
        return f'<table class="tex2jax_ignore mathjax_ignore"><tr>{"<tr>".join(rows)}</table>'

    def to_dict(self, whole_text: bool = False) -> dict[str, Any]:
        """Return what `--json` shows."""
        names = "ignored", "suggestions", "corrected", "reading", "total", "encoder", "notes"
        shown = {name: getattr(self, name) for name in names}
        if self.total is None:
            del shown["total"]
        return {"hits": [hit.to_dict(whole_text) for hit in self], **shown}


class Terms(_Results[Term]):
    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` shows."""
        terms = [term._asdict() for term in self]
        return {"terms": terms, "ignored": self.ignored, "suggestions": self.suggestions}
