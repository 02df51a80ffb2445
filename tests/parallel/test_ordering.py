from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import pytest

from lsi.parallel.ordering import in_order


@pytest.mark.parametrize("ahead", [0, 1, 7])
@pytest.mark.parametrize("run_here", [None, str])
def test_results_come_in_order_and_input_is_read_only_so_far_ahead(ahead, run_here):
    read = []
    with ThreadPoolExecutor(3) as pool:
        items = (read.append(number) or number for number in range(50))
        results = in_order(partial(pool.submit, str), items, ahead, run_here=run_here)
        for number, result in enumerate(results):
            assert (result, len(read)) == (str(number), min(number + 1 + ahead, 50))
    assert number == 49


def test_the_caller_runs_what_no_worker_starts():
    assert list(in_order(lambda _: Future(), range(3), 2, run_here=str)) == ["0", "1", "2"]
