"""Worker processes, spilled shards and a cluster all build the same index."""

import gc
import logging
import os
import signal
import socket
import sys
import tracemalloc

import numpy as np
import pytest
from distributed import Client, LocalCluster

import lsi
from lsi.build.memory import Budget, parse_size
from lsi.parallel import cluster, shards
from lsi.parallel.threads import Threads
from lsi.text.batches import analyse, batches
from lsi.text.vocabulary import Vocabulary

QUERIES = ["c1 t3w2", "t7w5 t7w9 c30", "c8"]


@pytest.fixture
def texts(prose, monkeypatch):
    monkeypatch.setattr("lsi.text.batches._BATCH_CHARACTERS", 100_000)
    return prose(4000, topics=8)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        Client(local) as client,
    ):
        yield client


def test_jobs_and_spilling_change_nothing(build, texts, monkeypatch):
    alone, spills = build(texts, dims=30, jobs=1), []
    monkeypatch.setattr(Budget, "quarter", 50_000)
    monkeypatch.setattr(Budget, "processes", 1)
    original = shards.tempfile.TemporaryFile
    monkeypatch.setattr(
        shards.tempfile, "TemporaryFile", lambda **k: spills.append(1) or original(**k)
    )
    shared = build(texts, dims=30, jobs=2)
    assert spills
    assert shared.info().singular_values == alone.info().singular_values
    assert shared.search_many(QUERIES) == alone.search_many(QUERIES)
    assert os.listdir(os.path.dirname(shared.path)) == ["lsi.db"]


def test_a_job_that_cannot_fit_is_refused_with_what_to_change(build, texts):
    assert [parse_size(size) for size in ("2GB", "1.5 gib", 7)] == [2 * 10**9, 3 * 2**29, 7]
    with pytest.raises(lsi.LsiError, match=r"at least 260MB.*Raise --memory"):
        build(texts, memory="100MB")
    with pytest.raises(lsi.LsiError, match="lower --dims"):
        build(texts, memory="300MB", dims=2000)


def test_a_lost_worker_costs_time_and_not_the_build(build, texts, client):
    class Killer(lsi.Progress):
        steps = 0

        def phase(self, name, total=None):
            self.is_solving = "SVD" in name

        def advance(self, steps=1):
            self.steps += self.is_solving
            if self.steps == 3 and self.is_solving:
                held = client.has_what()
                os.kill(
                    client.run(os.getpid)[max(held, key=lambda w: len(held[w]))], signal.SIGTERM
                )

    before, killer = set(client.run(os.getpid).values()), Killer()
    remote, local = build(texts, dims=30, cluster=client, progress=killer), build(texts, dims=30)
    assert killer.steps > 3
    assert before - set(client.run(os.getpid).values())
    assert remote.info().singular_values == local.info().singular_values
    assert remote.search_many(QUERIES) == local.search_many(QUERIES)
    assert remote.check() == []


@pytest.mark.parametrize("count", [1, 8, 9, 20, 70])
def test_a_cluster_rounds_a_sum_as_this_machine_does(client, count):
    parts = np.random.default_rng(0).random((count, 1000), np.float32)
    here = shards.LocalShards(parts, Threads()).total(np.copy)
    there = cluster.ClusterWorkers(client).hold(parts).total(np.copy)
    assert there.tolist() == here.tolist() == pytest.approx(parts.sum(0, float), rel=1e-6)


def test_a_cluster_that_will_not_do_leaves_the_old_index(build, client, monkeypatch):
    index = build({"a": "red fox"})
    monkeypatch.setattr(lsi, "__version__", "0.0")
    with pytest.raises(lsi.LsiError, match="Install the same on every worker"):
        index.refresh(rebuild=True, cluster=client.scheduler.address)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(lsi.LsiError, match="Cannot reach a Dask scheduler"):
            index.refresh(rebuild=True, cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
    assert index.get("a").text == "red fox"


def test_a_client_that_closes_during_a_build_leaves_the_old_index(build, client):
    """Dask closes a client that has lost its scheduler."""

    class Closer(lsi.Progress):
        def phase(self, name, total=None):
            if "SVD" in name:
                doomed.close()

    index = build({"a": "red fox", "b": "grey wolf"})
    with (
        Client(client.scheduler.address, set_as_default=False) as doomed,
        pytest.raises(lsi.LsiError, match="The cluster failed"),
    ):
        index.refresh(rebuild=True, cluster=doomed, progress=Closer())
    assert index.get("a").text == "red fox"


def test_a_build_leaves_the_interpreters_settings_alone_even_while_it_runs(build, texts):
    seen = {(gc.get_threshold(), sys.getswitchinterval())}

    class Watcher(lsi.Progress):
        def advance(self, steps=1):
            seen.add((gc.get_threshold(), sys.getswitchinterval()))

    build(texts, dims=5, jobs=2, progress=Watcher())
    assert len(seen) == 1


def test_a_document_that_spans_batches_is_indexed_as_if_it_did_not(build, prose, monkeypatch):
    texts = {"first": "a fox", "log": "\n".join(prose(3000).values()), "last": "a hen"}
    whole = build(texts, dims=10)
    monkeypatch.setattr("lsi.text.batches._BATCH_CHARACTERS", 50_000)
    cut = build(texts, dims=10, jobs=1)
    sizes = [sum(map(len, b.texts)) for b in batches([(lsi.Document("log", texts["log"]), 0)])]
    assert max(sizes) < 53_000 < sum(sizes) / 5
    for query in QUERIES:
        [ours], [theirs] = (index.search(query, mode="lexical") for index in (cut, whole))
        assert (ours.location, ours.text, ours.score) == (
            theirs.location,
            theirs.text,
            theirs.score,
        )
        assert ours.cosine == pytest.approx(theirs.cosine, abs=1e-3)
    cut.refresh(rebuild=True)
    assert ({id: cut.get(id).text for id in texts}, cut.check()) == (texts, [])


def test_words_that_occur_once_take_no_more_memory_than_the_budget_allows_them():
    ids = [f"{number * 0x9E3779B97F4A7C15 % 2**64:016x}".encode() for number in range(60_000)]
    analyses = [analyse([b"", b" ".join(ids[n::12])], "english") for n in range(12)]
    tracemalloc.start()
    vocabulary = Vocabulary()
    for analysis in analyses:
        vocabulary.add(analysis)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(vocabulary) >= len(ids)
    assert held / len(vocabulary) < 50
