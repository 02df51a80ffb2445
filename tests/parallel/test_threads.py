import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from lsi.parallel import threads


@pytest.mark.parametrize(
    ("contents", "limit"),
    [
        (["50000 100000"], 1),
        (["100000\n", "100000\n"], 1),
        (["max 100000"], 64),
        (["-1", "100"], 64),
    ],
)
def test_a_containers_quota_limits_the_processors(tmp_path, monkeypatch, contents, limit):
    paths = [tmp_path / str(number) for number in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_text(content)
    monkeypatch.setattr(threads, "_CPU_QUOTAS", [[tmp_path / "missing"], paths])
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert threads.usable_cpus() == limit


def test_pools_that_overlap_leave_blas_as_they_found_it():
    first, second = threads.threads(), threads.threads()
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        for pool in first, second:
            pool.__enter__()
        for pool in first, second:
            pool.__exit__(None, None, None)
        assert threadpool_info() == before
