"""Sixteen clients for 30 seconds on 100,000 passages, through an update. Run `serve.py DATA`."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from urllib.parse import quote, urlsplit

from common import (
    LSI,
    build,
    process,
    records,
    row,
    short_queries,
    table,
    wikipedia,
    with_snippets,
    workplace,
)

import lsi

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


if __name__ == "__main__":
    with workplace() as data:
        queries = short_queries(records(wikipedia(data)))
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
