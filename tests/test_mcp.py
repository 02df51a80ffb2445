import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client, StdioServerParameters

import lsi
from lsi.mcp import ANSWER_CHARACTERS, server

CALLS = [
    ("search", {"query": "brake pads", "where": ["subject=cars"]}),
    ("similar", {"id": "cars/brakes", "n": 25}),
    ("terms", {"words": "renal"}),
    ("get", {"id": "book"}),
    ("summary", {"id": "cars/brakes", "n": 2}),
    ("get", {"id": "book", "next": 20}),
    ("search", {"where": ["subject=earth"], "sort": "id:desc", "n": 2}),
    ("get", {"id": "nobody"}),
    ("search", {"query": "car", "n": 9999}),
]


def test_the_sdks_client_uses_each_tool(build, articles):
    index = build([*articles, lsi.Document("book", "Filler words. " * 9000)])
    arguments = ["-m", "lsi", "mcp", "--index", index.path]

    async def talk():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            return await client.list_tools(), [await client.call_tool(*call) for call in CALLS]

    with ThreadPoolExecutor() as pool:  # the browser tests may hold this thread's event loop
        listed, results = pool.submit(asyncio.run, talk()).result()
    assert [tool.name for tool in listed.tools] == ["search", "similar", "terms", "summary", "get"]
    search, similar, terms, book, summary, rest, listed = (
        result.structured_content for result in results[:7]
    )
    assert [each["text"] for each in summary["sentences"]] == index.summary("cars/brakes", 2)
    assert rest["passages"][0]["number"] == 20
    assert [hit["id"] for hit in listed["hits"]] == ["earth/waterfalls", "earth/volcanoes"]
    assert search["hits"][0]["text"] == index.get("cars/brakes").text
    assert similar["hits"][0]["id"] == index.similar("cars/brakes")[0].id
    assert "kidney" in [term["term"] for term in terms["terms"]]
    assert len(json.dumps(book)) < 1.1 * ANSWER_CHARACTERS
    assert book["next"] == book["passages"][-1]["number"] + 1
    assert [result.is_error for result in results[7:]] == [True, True]
    assert "No document has the id nobody" in results[7].content[0].text


def test_a_missing_extra_names_its_install_command(run, write, monkeypatch):
    for name in "mcp", "distributed":
        monkeypatch.setitem(sys.modules, name, None)
    write({"a.txt": "fox"})
    assert "lsi-search[mcp]" in run("mcp", status=1).err
    assert "lsi-search[cluster]" in run("index", "a.txt", "--cluster", "local", status=1).err


def call(index, name, **arguments):
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(asyncio.run, server(index).call_tool(name, arguments)).result()
    return answer.structured_content


@pytest.mark.parametrize("parameter", ["next", "passages"])
def test_get_reads_a_whole_book_by_the_next_that_it_returns(build, parameter):
    text = "".join(f"Sentence {number} is here. " for number in range(4000))
    index, read, place = build({"book": text}), "", 1
    while place:
        answer = call(index, "get", id="book", **{parameter: place})
        read += "".join(passage["text"] for passage in answer["passages"])
        place = answer["next"]
    assert read == text


def test_a_search_filters_sorts_and_reports_corrections(sample):
    cars = call(sample, "search", where=["subject=cars"], sort="title:desc", n=2)
    assert ([hit["id"] for hit in cars["hits"]], cars["total"]) == (
        ["cars/tyres", "cars/turbocharger"],
        17,
    )
    assert call(sample, "search", query="raditor")["corrected"] == {"raditor": "radiator"}
    for operators in False, True:
        hits = call(sample, "search", query="engine -radiator", operators=operators)["hits"]
        assert ("cars/radiator" in [hit["id"] for hit in hits]) != operators


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "bc"),
        ({"path": "b.*"}, "b"),
        ({"exclude": "b.*"}, "c"),
        ({"phrase": "fox sleeps"}, "b"),
        ({"without": ["sleeps"]}, "c"),
    ],
)
def test_similar_takes_the_filters_of_search(run, write, filters, expected):
    files = {"a.txt": "red fox", "b.txt": "red fox sleeps", "c.txt": "red fox runs", "d.txt": "owl"}
    write(files)
    with lsi.Index.build(list(files), "a.db") as index:
        hits = call(index, "similar", id="a.txt", **filters)["hits"]
    assert {hit["id"] for hit in hits} == {f"{name}.txt" for name in expected}
