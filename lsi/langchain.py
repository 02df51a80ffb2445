"""A retriever for LangChain."""

import asyncio
from typing import Any

from lsi.index import Index
from lsi.options import QueryOptions
from lsi.toolkit.passages import Retrieved

try:
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
except ImportError as error:
    raise ImportError("This needs LangChain: pip install 'lsi-search[langchain]'") from error


class LsiRetriever(BaseRetriever):  # type: ignore[misc]
    """Finds the `k` best passages. The other parameters are options of `Index.search`.

    `invoke` takes them too, for one call.
    """

    # A mistyped filter must raise, and not be ignored.
    model_config = {"extra": "forbid"}  # noqa: RUF012

    index: Index
    k: int = 4
    where: Any = None
    path: Any = None
    exclude: Any = None
    phrase: Any = None
    without: Any = None
    encoder: Any = None
    mode: str = "hybrid"
    scaling: float = 1.0
    min_score: float | None = None
    distinct: bool = True
    correct: bool = True
    operators: bool = False

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any, k: int | None = None, **given: Any
    ) -> list[Document]:
        given.pop("verbose", None)  # LangChain's own
        own = {name: value for name, value in self if name in QueryOptions.__annotations__}
        options: Any = {"passages": True, **own, **given}
        hits = self.index.search(query, self.k if k is None else k, **options)
        found = map(Retrieved.of, hits)
        return [Document(text, id=id, metadata=metadata) for id, text, metadata in found]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **given: Any
    ) -> list[Document]:
        find = self._get_relevant_documents
        return await asyncio.to_thread(find, query, run_manager=run_manager, **given)
