import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import svds

from lsi.linalg import svd
from lsi.linalg.rank import rank_at_energy, rank_at_gap, rank_for_size
from lsi.parallel.threads import threads


def solve(matrix, rank, jobs=2):
    with threads(jobs) as pool:
        return svd.truncated_svd(svd.split(matrix, pool), rank, pool)


def zipf_matrix(passages, terms, seed=0):
    """Rows of 25 words from one of 40 topics, each topic with its own Zipf law."""
    random = np.random.default_rng(seed)
    ranks = random.zipf(1.2, (passages, 25))
    columns = (ranks + random.integers(40, size=(passages, 1)) * 97) % terms
    rows = np.arange(passages).repeat(25)
    counts = sparse.csr_array((np.ones(rows.size), (rows, columns.ravel())), (passages, terms))
    return counts.log1p().astype(np.float32)


@given(
    st.integers(1, 30), st.integers(1, 30), st.integers(1, 40), st.booleans(), st.integers(0, 99)
)
def test_small_matrices_agree_with_lapack(height, width, rank, as_sparse, seed):
    matrix = np.random.default_rng(seed).standard_normal((height, width))
    factors = solve(sparse.csr_array(matrix) if as_sparse else matrix, rank)
    _, values, right = np.linalg.svd(matrix, full_matrices=False)
    assert factors.values == pytest.approx(values[:rank])
    assert np.abs(right[:rank] @ factors.vectors) == pytest.approx(
        np.eye(len(values[:rank])), abs=1e-6
    )


@pytest.mark.parametrize("shape", [(4000, 1500), (1500, 4000)])
def test_lanczos_is_within_two_percent_of_arpack(shape):
    matrix = zipf_matrix(*shape)
    factors = solve(matrix, 100)
    exact = svds(matrix.astype(float), 100, return_singular_vectors=False, random_state=0)[::-1]
    assert factors.values == pytest.approx(exact, rel=0.02)
    assert factors.vectors.dtype == np.float32
    assert factors.vectors.T @ factors.vectors == pytest.approx(np.eye(100), abs=1e-4)


def test_iterating_on_heavy_rows_loses_little(monkeypatch):
    monkeypatch.setattr(svd, "_FEW_COLUMNS", 0)
    monkeypatch.setattr(svd._Solver, "by_rows", None)
    matrix = zipf_matrix(8000, 9000)
    exact = svds(matrix.astype(float), 30, return_singular_vectors=False, random_state=0)[::-1]
    assert solve(matrix, 30).values == pytest.approx(exact, rel=0.02)


def test_a_strong_direction_made_of_light_rows_is_not_missed(monkeypatch):
    monkeypatch.setattr(svd, "_FEW_COLUMNS", 0)
    matrix = sparse.block_diag([sparse.eye_array(2500) * 2, np.ones((1, 100))], "csr", np.float32)
    assert solve(matrix, 3).values == pytest.approx([10, 2, 2], rel=1e-4)


@pytest.mark.parametrize("rank", [1, 7, 40])
@pytest.mark.parametrize("shape", [(60, 90), (3000, 1300), (1300, 3000)])
def test_a_matrix_of_low_rank_gets_that_rank(rank, shape):
    random = np.random.default_rng(rank)
    patterns = sparse.random(rank, shape[1], 0.3, "csr", np.float32, random_state=rank)
    matrix = patterns[random.permutation(shape[0]) % rank]
    assert len(solve(matrix, 64).values) == rank


def test_a_value_repeated_more_often_than_a_block_is_wide_is_found_every_time():
    matrix = sparse.block_diag([sparse.csr_array(np.ones((40, 35), np.float32))] * 40, "csr")
    assert solve(matrix, 64).values == pytest.approx([np.sqrt(40 * 35)] * 40)


def test_values_below_the_noise_of_float32_lanczos_are_still_right():
    values = np.r_[1000, 500, 0.2, 0.1, np.zeros(1296)].astype(np.float32)
    assert solve(sparse.diags(values).tocsr(), 16).values == pytest.approx(values[:4], rel=1e-4)


def test_one_thread_and_two_give_the_same_bits():
    matrix = zipf_matrix(3000, 1500)
    assert np.array_equal(solve(matrix, 20, jobs=1).vectors, solve(matrix, 20, jobs=2).vectors)


def test_a_zero_matrix_has_no_singular_values():
    assert solve(np.zeros((5, 3)), 2).vectors.shape == (3, 0)


def test_the_gap_rule_stops_at_the_first_large_drop():
    assert rank_at_gap(np.array([9, 3, 0.002, 0]), 3) == 2
    assert rank_at_gap(np.array([9, 3, 0.004]), 3) is None


def test_the_energy_rule_counts_squares():
    values = np.array([3.0, 2, 1])
    assert [rank_at_energy(values, 20, share) for share in (0.45, 0.5, 0.9)] == [1, 2, None]


def test_the_automatic_rank_is_a_sixth_within_bounds():
    assert [rank_for_size(size) for size in (9, 600, 5000, 10**6)] == [16, 100, 384, 256]
