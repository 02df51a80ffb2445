"""Every command, through each interface, on collections of four shapes. Run `commands.py DATA`."""

import subprocess
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
from common import LSI, build, process, records, row, save, table, timed, wikipedia, workplace

import lsi

QUERY, WORD = "music of the village church", "music"


def shapes(data):
    rows = records(wikipedia(data))
    Path("long").mkdir()
    for start in range(0, len(rows), 10_000):
        text = "\n\n".join(record["text"] for record in rows[start : start + 10_000])
        Path(f"long/{start}.txt").write_text(text)
    words = " ".join(record["text"] for record in rows).split()
    tiny = ({"text": " ".join(words[at : at + 5])} for at in range(0, 5 * 500_000, 5))
    return {
        "10 documents": save("ten.jsonl", rows[:10]),
        "100,000": "wiki.jsonl",
        "10 of 600,000 words": "long",
        "500,000 of 5 words": save("tiny.jsonl", tiny),
    }


def in_terminal(source):
    def seconds(command, *more):
        return process(*LSI, *command.split(), *more, "--index", "lsi.db")

    found = {"index": build(source)}
    with lsi.Index.open("lsi.db") as index:
        id = index.search(QUERY)[0].id
    given = {"search": QUERY, "similar": id, "terms": WORD, "terms --senses": WORD, "get": id}
    found |= {command: seconds(command, word) for command, word in given.items()}
    for command in "info", "check", "topics", "clusters", "duplicates":
        found[command] = seconds(command)
    for command in "plot map", "export":
        found[command] = seconds(command, "--force")
    return found, id


def warm(ask):
    return np.median([timed(ask) for _ in range(15)][10:])


def in_python(id):
    with lsi.Index.open("lsi.db") as index:
        return {
            "search": warm(lambda: index.search(QUERY).to_dict()),
            "similar": warm(lambda: index.similar(id).to_dict()),
            "terms": warm(partial(index.similar_terms, WORD)),
            "get": warm(partial(index.get, id)),
            "info": warm(index.info),
        }


def on_the_web(id):
    def ask(path, **parameters):
        connection.request("GET", f"/api/{path}?{urlencode(parameters)}")
        response = connection.getresponse()
        assert (response.read(), response.status)[1] == 200

    command = [*LSI, "serve", "--port", "0", "--index", "lsi.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            connection = HTTPConnection(urlsplit(server.stdout.readline().split()[1]).netloc)
            given = {"search": {"q": QUERY}, "similar": {"id": id}, "terms": {"q": WORD}}
            given |= {"get": {"id": id}, "info": {}}
            return {path: warm(partial(ask, path, **more)) for path, more in given.items()}
        finally:
            server.terminate()


def measure(source):
    terminal, id = in_terminal(source)
    found = {f"`lsi {name}`, s": f"{seconds:.2f}" for name, seconds in terminal.items()}
    python, web = in_python(id), on_the_web(id)
    for name in python:
        found[f"{name}, Python / web, ms"] = f"{python[name] * 1000:.1f} / {web[name] * 1000:.1f}"
    removal = process(*LSI, "remove", id, "--index", "lsi.db")
    return found | {"`lsi remove`, s": f"{removal:.2f}"}


if __name__ == "__main__":
    with workplace() as data:
        columns = {shape: measure(source) for shape, source in shapes(data).items()}
        table("One run from the terminal; the median of five, warm, otherwise", "", *columns)
        for name in columns["10 documents"]:
            row(name, *(column[name] for column in columns.values()))
