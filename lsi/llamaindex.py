"""A retriever for LlamaIndex."""

import asyncio
from typing import Unpack

from lsi.index import Index
from lsi.options import QueryOptions, check_names
from lsi.toolkit.passages import Retrieved

try:
    from llama_index.core.callbacks import CallbackManager
    from llama_index.core.retrievers import BaseRetriever
    from llama_index.core.schema import (
        NodeRelationship,
        NodeWithScore,
        QueryBundle,
        RelatedNodeInfo,
        TextNode,
    )
except ImportError as error:
    raise ImportError("This needs LlamaIndex: pip install 'lsi-search[llamaindex]'") from error

# The metadata that a language model reads along with a passage, so that it can cite it.
_FOR_THE_MODEL = "title", "location"


class LsiRetriever(BaseRetriever):  # type: ignore[misc]
    """Finds the `k` best passages. `similarity_top_k` is LlamaIndex's name for that number.

    The other options are those of `Index.search`.
    """

    def __init__(
        self,
        index: Index,
        k: int = 4,
        *,
        similarity_top_k: int | None = None,
        callback_manager: CallbackManager | None = None,
        **options: Unpack[QueryOptions],
    ) -> None:
        check_names(options, QueryOptions)
        super().__init__(callback_manager)
        self.index, self.k = index, k if similarity_top_k is None else similarity_top_k
        self.options: QueryOptions = {"passages": True, "distinct": True, **options}

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        hits = self.index.search(query_bundle.query_str, self.k, **self.options)
        return [NodeWithScore(node=_node(Retrieved.of(hit)), score=hit.score) for hit in hits]

    async def _aretrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return await asyncio.to_thread(self._retrieve, query_bundle)


def _node(passage: Retrieved) -> TextNode:
    # The node has a score of its own. One in the metadata would change its hash with each query.
    metadata = {name: value for name, value in passage.metadata.items() if name != "score"}
    hidden = [name for name, value in metadata.items() if not (name in _FOR_THE_MODEL and value)]
    return TextNode(
        id_=passage.id,
        text=passage.text,
        metadata=metadata,
        excluded_llm_metadata_keys=hidden,
        excluded_embed_metadata_keys=hidden,
        relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=metadata["id"])},
    )
