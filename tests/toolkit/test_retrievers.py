import subprocess
import sys
import warnings

import numpy as np
import pytest
from langchain_core.documents import Document
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnablePassthrough

import lsi
from lsi.langchain import LsiRetriever

# The tests of chat models, which come along, have marks for plugins that we leave off.
with warnings.catch_warnings(action="ignore", category=pytest.PytestUnknownMarkWarning):
    from langchain_tests import integration_tests


class TestLangChainsStandard(integration_tests.RetrieversIntegrationTests):
    retriever_constructor = LsiRetriever
    retriever_query_example = "engine"

    @pytest.fixture(autouse=True)
    def _index(self, sample):
        self.index = sample

    @property
    def retriever_constructor_params(self):
        return {"index": self.index}


class Letters:
    """An encoder that counts its calls."""

    calls = 0

    def encode(self, texts):
        self.calls += 1
        return np.array([[text.count(c) + 1.0 for c in "etaoinsh"] for text in texts])


async def test_a_langchain_chain_answers_from_filtered_passages(sample):
    retriever = LsiRetriever(index=sample, k=2, where={"subject": "earth"})
    prompt = ChatPromptTemplate.from_template("{context}\n{question}")
    context = retriever | (lambda found: "".join(each.page_content for each in found))
    chain = {"context": context, "question": RunnablePassthrough()} | prompt
    answer = (chain | ParrotFakeChatModel() | StrOutputParser()).invoke("bank")
    assert sample.get("earth/bank-erosion").text in answer
    assert "deposit insurance" not in answer.lower()
    [found] = await retriever.ainvoke("bank", k=1, where="subject=money")
    assert found.metadata["subject"] == found.metadata["fields"]["subject"] == "money"
    with pytest.raises(ValueError, match="filter"):
        LsiRetriever(index=sample, filter={"subject": "earth"})


def test_passages_have_their_places_and_the_encoder_is_used(write, tmp_path, articles, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"book.md": "".join(f"## {each.title}\n{each.text}\n" for each in articles[:17])})
    index, encoder = lsi.Index.build("book.md", ":memory:"), Letters()
    found = LsiRetriever(index=index, k=3, encoder=encoder).invoke("planet")
    assert encoder.calls
    assert len({each.id for each in found}) == 3
    for each in found:
        assert each.page_content == index.get("book.md", passages=each.metadata["passage"]).text
        assert each.metadata["location"].startswith(f"book.md:{each.metadata['line']}")


def test_langchains_documents_are_sources():
    metadata = {"source": "cars.pdf", "page": 3, "title": "Brakes"}
    index = lsi.Index.build([Document("Pads squeal.", id="a", metadata=metadata)])
    index.add(Document("Roses need soil."))
    [found] = LsiRetriever(index=index, k=1, where={"page": 3}).invoke("brakes")
    assert (found.page_content, found.metadata["id"], len(index)) == ("Pads squeal.", "a", 2)
    assert found.metadata.items() >= metadata.items()


async def test_a_llamaindex_query_engine_answers_from_its_own_documents(articles, monkeypatch):
    from llama_index.core import Document, Settings
    from llama_index.core.llms import MockLLM
    from llama_index.core.query_engine import RetrieverQueryEngine

    from lsi.llamaindex import LsiRetriever

    monkeypatch.setattr(Settings, "tokenizer", str.split, raising=False)
    index = lsi.Index.build(Document(text=d.text, id_=d.id, metadata=d.fields) for d in articles)
    retriever = LsiRetriever(index=index, k=2, where={"subject": "earth"}, encoder=Letters())
    answer = RetrieverQueryEngine.from_args(retriever, llm=MockLLM()).query("river bank erosion")
    best, other = answer.source_nodes
    assert best.node.ref_doc_id == "earth/bank-erosion"
    assert best.score >= other.score > 0
    assert f"location: earth/bank-erosion\n\n{best.text}" in str(answer)
    assert retriever.options["encoder"].calls
    assert len(await LsiRetriever(index, similarity_top_k=3).aretrieve("bank")) == 3
    with pytest.raises(lsi.UsageError, match="No option is called filters"):
        LsiRetriever(index, filters={"subject": "earth"})


def test_lsi_itself_loads_neither_framework():
    script = "import lsi, sys; lsi.Index.build(['a fox', 'a dog']).vectors(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "lsi.toolkit" in loaded
    assert "langchain" not in loaded
    assert "llama" not in loaded
