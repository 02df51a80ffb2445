import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lsi.linalg import dense
from lsi.pca import analyse


def with_spectrum(rows, columns, values):
    """A centred matrix with just these singular values, and its right vectors."""
    random = np.random.default_rng(0)
    left = random.standard_normal((rows, len(values)))
    left, _ = np.linalg.qr(left - left.mean(axis=0))
    right, _ = np.linalg.qr(random.standard_normal((columns, len(values))))
    return left * values @ right.T, right


@pytest.fixture
def lanczos_only(monkeypatch):
    """Let Lanczos take a matrix small enough for a test, with no QR to fall back on."""
    monkeypatch.setattr(dense, "_SIDE_PER_BASIS", 1.5)
    monkeypatch.delattr(dense, "_by_qr")


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 40))
def test_any_shape_agrees_with_numpy(rows, columns, rank):
    matrix = np.random.default_rng(rank).standard_normal((rows, columns))
    found = dense.dense_svd(matrix, rank)
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    assert found.values == pytest.approx(values[:rank])
    best = left[:, :rank] * values[:rank] @ right[:rank]
    assert found.scores @ found.vectors.T == pytest.approx(best)
    assert (found.vectors.max(axis=0) >= np.abs(found.vectors).max(axis=0) * 0.999).all()


@pytest.mark.parametrize("shape", [(500, 40), (40, 500)])
@pytest.mark.parametrize("components", [10, 1.0])
def test_values_that_a_covariance_matrix_would_lose_are_kept(shape, components):
    values = np.logspace(0, -11, 12)
    matrix, right = with_spectrum(*shape, values)
    squares = np.linalg.eigvalsh(matrix.T @ matrix)[::-1]
    assert np.sqrt(abs(squares[9])) != pytest.approx(values[9], rel=0.5, abs=0)
    model = analyse(matrix, components).model
    assert model.components == (10 if components == 10 else 12)
    assert model.singular_values == pytest.approx(values[: model.components], rel=1e-5, abs=0)
    assert np.abs(model.loadings[:, :10].T @ right[:, :10]) == pytest.approx(np.eye(10), abs=1e-5)


@pytest.mark.parametrize("shape", [(700, 600), (600, 700)])
@pytest.mark.parametrize(
    "values",
    [np.logspace(0, -11, 12), np.r_[1, 1e-9 / np.arange(1, 400)]],
    ids=["steady fall", "one giant"],
)
def test_the_truncated_path_keeps_them_too(lanczos_only, shape, values):
    matrix, right = with_spectrum(*shape, values)
    model = analyse(matrix, 10).model
    assert model.singular_values == pytest.approx(values[:10], rel=1e-6, abs=0)
    assert np.abs(model.loadings.T @ right[:, :10]) == pytest.approx(np.eye(10), abs=1e-4)


@pytest.mark.parametrize("level", [0, 7])
def test_the_truncated_path_stops_at_the_rank(lanczos_only, level):
    found = dense.dense_svd(np.full((600, 600), float(level)), 10)
    assert found.values == pytest.approx([600 * level] * bool(level))


def test_an_unconverged_iteration_is_not_accepted(monkeypatch):
    monkeypatch.setattr(dense, "_SIDE_PER_BASIS", 1.5)
    values = np.linspace(1, 0.99, 600)
    matrix, _ = with_spectrum(700, 600, values)
    assert dense.dense_svd(matrix, 10).values == pytest.approx(values[:10], rel=1e-12)
