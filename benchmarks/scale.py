"""Builds within 2 GB, and on a Dask cluster that loses a worker.

Run `scale.py DATA [memory|cluster|time]...`. The cluster's machines are network namespaces, so
`cluster` and `time` need Linux, root and iproute2.
"""

import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from zlib import crc32

from common import (
    LSI,
    build,
    megabytes,
    process,
    records,
    row,
    short_queries,
    table,
    wikipedia,
    workplace,
)

import lsi

DIMS = "--dims", 256
WORKERS = "worker1", "worker2", "worker3"
MACHINES = "scheduler", "client", *WORKERS
SCHEDULER = "tcp://10.0.0.1:8786"
_SEARCH = """import sys, lsi
index = lsi.Index.open("lsi.db")
for query in sys.argv[1:]:
    index.search(query)
"""
_NAME = re.compile(r"\b[A-Z][a-z]{4,}\b")


def grown(source, copies):
    """Repeat the passages, with some of the names respelt in each copy: the vocabulary grows."""
    rows = records(source)
    with open("grown.jsonl", "w") as file:
        for copy in range(copies):

            def respell(name, copy=copy):
                is_chosen = copy and crc32(name[0].encode()) % 10 in (copy, copy + 3, copy + 6)
                return name[0] + "xyz"[copy % 3] * 2 if is_chosen else name[0]

            for r in rows:
                title, text = _NAME.sub(respell, r["title"]), _NAME.sub(respell, r["text"])
                print(
                    json.dumps({"_id": f"{copy}-{r['_id']}", "title": title, "text": text}),
                    file=file,
                )
    return "grown.jsonl"


def memory(data):
    def report(source):
        peak = build(source, *DIMS, "--memory", "2GB", watched=True)
        searching = process(sys.executable, "-c", _SEARCH, *queries, watched=True)
        with lsi.Index.open("lsi.db") as index:
            info = index.info()
            assert "jazz" in index.search("jazz album")[0].text.lower()
        figures = info.documents, info.terms, peak, megabytes("lsi.db"), searching
        row(*(f"{figure:,.0f}" for figure in figures))

    table("One machine", "Passages", "Terms", "Build, peak MB", "File, MB", "Searches, peak MB")
    queries = short_queries(records(wikipedia(data)))
    report("wiki.jsonl")
    report(wikipedia(data, 5))
    report(grown("wiki.jsonl", 4))


def namespace(machine):
    return f"lsi-{os.getpid()}-{machine}"


def on(machine):
    return "ip", "netns", "exec", namespace(machine)


def ip(arguments):
    return subprocess.check_output(["ip", *arguments.split()])


@contextmanager
def network():
    """Join the machines by a switch, and yield their Dask processes. The host is not on it."""
    with ExitStack() as stack:
        for machine in "switch", *MACHINES:
            ip(f"netns add {namespace(machine)}")
            stack.callback(ip, f"netns delete {namespace(machine)}")
        switch = namespace("switch")
        ip(f"-n {switch} link add bridge0 up type bridge")
        for number, machine in enumerate(MACHINES, 1):
            name = namespace(machine)
            ip(f"-n {switch} link add {machine} up master bridge0 type veth peer eth0 netns {name}")
            ip(f"-n {name} address add 10.0.0.{number}/24 dev eth0")
            ip(f"-n {name} link set eth0 up")
            ip(f"-n {name} link set lo up")

        def start(machine, *arguments):
            dask = sys.executable, "-m", "dask", *arguments, "--interface=eth0", "--no-dashboard"
            log = stack.enter_context(open(f"{machine}.log", "w"))
            started = stack.enter_context(subprocess.Popen([*on(machine), *dask], stderr=log))
            stack.callback(started.kill)
            return started

        processes = {"scheduler": start("scheduler", "scheduler")}
        for worker in WORKERS:
            # With no nanny, a worker is one process, and stays dead.
            processes[worker] = start(worker, "worker", SCHEDULER, "--nthreads=1", "--no-nanny")
        wait = f"distributed.Client('{SCHEDULER}').wait_for_workers({len(WORKERS)}, 120)"
        process(*on("client"), sys.executable, "-c", f"import distributed; {wait}")
        yield processes


def traffic(machine):
    """The MB that a machine's interface has received and sent."""
    [link] = json.loads(ip(f"-n {namespace(machine)} -json -stats link show eth0"))
    return [link["stats64"][way]["bytes"] / 1e6 for way in ("rx", "tx")]


def peak_megabytes(running):
    status = Path(f"/proc/{running.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def build_remotely(source, index, watched=False):
    Path(index).unlink(missing_ok=True)
    command = *LSI, "index", source, *DIMS, "--index", index, "--cluster", SCHEDULER
    return process(*on("client"), *command, watched=watched)


def cluster(data):
    table("A cluster", "Passages", "Machine", "Received, MB", "Sent, MB", "Peak MB")
    for parts in 5, 1:
        source = wikipedia(data, parts)
        with network() as processes:
            peaks = {"client": build_remotely(source, "whole.db", watched=True)}
            peaks |= {machine: peak_megabytes(each) for machine, each in processes.items()}
            moved = {machine: traffic(machine) for machine in MACHINES}
        for machine in MACHINES:
            figures = (f"{figure:,.0f}" for figure in (*moved[machine], peaks[machine]))
            row(f"{parts * 100_000:,}", machine, *figures)

    halfway = sum(moved[worker][0] for worker in WORKERS) / 2
    with network() as processes, ThreadPoolExecutor() as threads:
        building = threads.submit(build_remotely, source, "wounded.db")
        while not building.done() and sum(traffic(worker)[0] for worker in WORKERS) < halfway:
            time.sleep(0.1)
        assert not building.done(), building.result()
        processes[max(WORKERS, key=traffic)].kill()
        building.result()
    build(source, *DIMS)
    assert contents("whole.db") == contents("wounded.db") == contents("lsi.db")
    print("\nThe cluster's index equals the local one, also if a worker is killed halfway.")


def contents(index):
    with closing(sqlite3.connect(index)) as db:
        return [set(db.execute(f"SELECT * FROM {name}")) for name in ("meta", "arrays", "chunks")]


def seconds(data):
    source = wikipedia(data, 5)
    here = build(source, *DIMS, "--memory", "2GB")
    with network():
        there = build_remotely(source, "whole.db")
    print(f"\n500,000 passages take {here:.0f} s on one machine and {there:.0f} s on the cluster.")


if __name__ == "__main__":
    parts = {"memory": memory, "cluster": cluster, "time": seconds}
    with workplace() as data:
        for name in sys.argv[2:] or parts:
            parts[name](data)
