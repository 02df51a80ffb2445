"""Search your own documents by meaning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lsi.errors import (
    EncoderError,
    IndexFileError,
    LsiError,
    NotFoundError,
    SourceError,
    UsageError,
)

if TYPE_CHECKING:
    from lsi.document import Document, Hit, Section, Term
    from lsi.evaluation.runs import evaluate
    from lsi.hits.results import Hits, Terms
    from lsi.index import Index
    from lsi.progress import Changes, Progress

__version__ = "2.0.0"
__all__ = [
    "Changes", "Document", "EncoderError", "Hit", "Hits", "Index", "IndexFileError", "LsiError",
    "NotFoundError", "Progress", "Section", "SourceError", "Term", "Terms", "UsageError",
    "evaluate",
]  # fmt: skip

# Imported on first use, so that a worker process or `lsi --version` loads nothing.
_HOMES = {
    **dict.fromkeys(["Changes", "Progress"], "progress"),
    **dict.fromkeys(["Document", "Hit", "Section", "Term"], "document"),
    **dict.fromkeys(["Hits", "Terms"], "hits.results"),
    "Index": "index",
    "evaluate": "evaluation.runs",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lsi' has no attribute {name!r}")
    return getattr(import_module(f"lsi.{_HOMES[name]}"), name)
