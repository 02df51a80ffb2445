"""The server on 100,000 passages. Run `serve.py DATA`, or `serve.py DATA keys` for the first alone.

A keystroke's answer beside a plain search, and then sixteen clients through an update.
"""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from urllib.parse import quote, urlsplit

import orjson
from common import (
    LSI,
    build,
    in_turns,
    process,
    records,
    row,
    save,
    short_queries,
    table,
    timed,
    wikipedia,
    with_snippets,
    workplace,
)

import lsi
from lsi.web.browsing import browse

CLIENTS, SECONDS = 16, 30


def rate(ask, queries, seconds):
    deadline = time.perf_counter() + seconds
    for count, query in enumerate(cycle(queries)):
        if time.perf_counter() > deadline:
            return count / seconds
        ask(query)
    return 0


def asker(address):
    connection = HTTPConnection(address)

    def ask(query):
        connection.request("GET", f"/api/search?q={quote(query)}")
        response = connection.getresponse()
        body = response.read()
        assert response.status == 200, body
        return body

    return ask


def with_fields(rows):
    """Give each record what a ticket has: fields of 3, 12 and 500 values, and a date."""
    for n, record in enumerate(rows):
        fields = {"status": f"s{n % 3}", "team": f"t{n % 12}", "owner": f"o{n * 7 % 500}"}
        yield record | fields | {"opened": str(date.today() - timedelta(n % 3000))}


def keystrokes(rows, queries):
    """Type some queries a key at a time. The page gets 20 hits, and a plain search 10."""
    build(save("fields.jsonl", with_fields(rows)), "--dims", 256, index="fields.db")
    keys = [query[:end] for query in queries[::10] for end in range(1, len(query) + 1)]
    with lsi.Index.open("fields.db") as index:

        def each(ask, texts):
            return lambda: 1000 * timed(lambda: list(map(ask, texts))) / len(texts)

        def page(**filters):
            return lambda q: orjson.dumps(browse(index, q, operators=True, prefix=True, **filters))

        plain, *typed = in_turns(
            each(with_snippets(index.search), queries),
            each(page(), keys),
            each(page(where=["status=s1", "opened>=365d"]), keys),
        )
    table("A keystroke, with its facet counts", "filters", "keystroke", "plain search", "ratio")
    for name, time_taken in zip(("none", "two"), typed, strict=True):
        row(name, f"{time_taken:.1f} ms", f"{plain:.1f} ms", f"{time_taken / plain:.1f}")


if __name__ == "__main__":
    with workplace() as data:
        rows = records(wikipedia(data))
        queries = short_queries(rows)
        keystrokes(rows, queries)
        del rows
        if "keys" in sys.argv[2:]:
            sys.exit()
        build("wiki.jsonl", "--dims", 256)
        index = lsi.Index.open("lsi.db")
        before = rate(with_snippets(index.search), queries, SECONDS / 2)
        command = [*LSI, "serve", "--port", "0", "--index", "lsi.db"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = urlsplit(server.stdout.readline().split()[1]).netloc
                with ThreadPoolExecutor(CLIENTS) as pool:
                    clients = [
                        pool.submit(rate, asker(address), queries, SECONDS) for _ in range(CLIENTS)
                    ]
                    time.sleep(SECONDS / 2)
                    Path("new.txt").write_text("zzquokka")
                    process(*LSI, "index", "new.txt", "--index", "lsi.db")
                served = sum(client.result() for client in clients)
                assert b"new.txt" in asker(address)("zzquokka")
            finally:
                server.terminate()
        direct = (before + rate(with_snippets(index.search), queries, SECONDS / 2)) / 2
        table("Default queries a second, with no error", "library", "server", "share")
        row(f"{direct:.0f}", f"{served:.0f}", f"{served / direct:.0%}")
