"""Hits as the passages that retrieval frameworks pass on to a language model."""

from typing import Any, NamedTuple, Self

from lsi.document import Hit

# The attributes that locate a passage. An empty one does not replace a field of the same name.
_PLACE = "title", "location", "path", "page", "line", "row", "heading", "anchor", "part"


class Retrieved(NamedTuple):
    """`id` is the passage's. The metadata have its document's `id`, its place and its fields.

    Each field is at the top level, where prompts and filters expect it. All are repeated under
    `fields`, since a key such as `score` replaces a field of the same name.
    """

    id: str
    text: str
    metadata: dict[str, Any]

    @classmethod
    def of(cls, hit: Hit) -> Self:
        place = {name: value for name in _PLACE if (value := getattr(hit, name))}
        metadata = {
            "source": hit.path or hit.id, "title": "", "location": hit.id, **hit.fields, **place,
            "id": hit.id, "passage": hit.passage, "score": hit.score, "stale": hit.stale,
            "fields": dict(hit.fields),
        }  # fmt: skip
        return cls(f"{hit.id}#{hit.passage}", hit.text or hit.title, metadata)
