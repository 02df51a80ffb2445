import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn import decomposition
from sklearn.datasets import load_diabetes, load_iris, load_wine
from sklearn.metrics import cohen_kappa_score, root_mean_squared_error

from lsi.errors import LsiError
from lsi.pca import analyse

IRIS = load_iris().data


def test_the_five_points_of_the_textbook():
    model = analyse([(-1, -2), (-1, 0), (0, 0), (2, 1), (0, 1)], 2).model
    assert model.singular_values**2 == pytest.approx([10, 2])
    assert model.loadings[:, 0] == pytest.approx([0.5**0.5] * 2)


def test_iris_explains_its_published_shares():
    assert analyse(IRIS, 4).model.explained.round(4).tolist() == [0.9246, 0.0531, 0.0171, 0.0052]


def test_the_deviation_divides_by_one_row_fewer():
    column = np.resize([1, -1], (334, 1)) * 36.87405917 / 334**0.5
    assert analyse(column).model.sdv == pytest.approx([2.020686], abs=5e-7)


@given(st.integers(3, 40), st.integers(1, 40), st.integers(1, 40), st.booleans())
def test_random_tables_agree_with_scikit_learn(rows, columns, count, scale):
    table = np.random.default_rng(count).normal(5, np.arange(1, columns + 1), (rows, columns))
    count = min(count, rows - 1, columns)
    unit = table.std(axis=0, ddof=1) if scale else 1
    peer = decomposition.PCA(count, svd_solver="full")
    scores = peer.fit_transform(table / unit)
    found = analyse(table, count, scale=scale)
    assert np.abs(found.scores) == pytest.approx(np.abs(scores), abs=1e-9)
    assert found.model.explained == pytest.approx(peer.explained_variance_ratio_)
    assert found.model.sdv**2 == pytest.approx(peer.explained_variance_)
    assert found.model.project(table) == pytest.approx(found.scores, abs=1e-9)
    rebuilt = peer.inverse_transform(scores) * unit
    assert found.model.reconstruct(found.scores) == pytest.approx(rebuilt)


@pytest.mark.parametrize(
    ("asked", "kept"), [(0.9, 1), ("0.95", 2), (1, 1), (1.0, 4), ("3", 3), (99, 4), ("gap", 4)]
)
def test_components_are_a_count_a_share_or_a_rule(asked, kept):
    assert analyse(IRIS, asked).scores.shape == (150, kept)


def test_gap_stops_before_the_noise():
    random = np.random.default_rng(0)
    table = IRIS @ random.standard_normal((4, 9)) + random.normal(0, 1e-6, (150, 9))
    assert analyse(table, "gap").model.components == 4


def test_a_constant_column_is_not_scaled_into_noise():
    model = analyse(np.c_[IRIS, np.full(150, 0.1)], 9, scale=True).model
    assert model.sdv**2 == pytest.approx(np.linalg.eigvalsh(np.corrcoef(IRIS.T))[::-1])


@pytest.mark.parametrize(
    ("load", "kind", "measure", "best"),
    [
        (load_diabetes, float, root_mean_squared_error, np.argmin),
        (load_wine, str, cohen_kappa_score, np.argmax),
    ],
)
def test_opc_agrees_with_a_search_of_all_pairs(load, kind, measure, best):
    table, target = load(return_X_y=True)
    target = target.astype(kind)
    scores = decomposition.PCA(whiten=True, svd_solver="full").fit_transform(table)
    expected = []
    for count in range(1, table.shape[1] + 1):
        distances = cdist(scores[:, :count], scores[:, :count])
        np.fill_diagonal(distances, np.inf)
        expected.append(measure(target, target[distances.argmin(axis=1)]))
    found = analyse(table, "opc", target=target)
    assert found.curve.values == pytest.approx(expected)
    assert found.model.components == best(expected) + 1


def test_opc_tries_forty_counts_at_most():
    table = np.random.default_rng(0).standard_normal((60, 50))
    assert len(analyse(table, "opc", target=table[:, 0]).curve.values) == 40


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ([[1, 2]], {}, "two rows"),
        ([[1, 2], [3, np.nan]], {}, r"\[1, 1\] is nan"),
        ([[1, "a"], [3, 4]], {}, "numbers only"),
        ([[1e200], [0]], {}, "too large"),
        ([[1e200, 1], [0, 2]], {"scale": True}, "too large"),
        (IRIS, {"components": 0}, "a count, a share"),
        (IRIS, {"components": 1.5}, "a count, a share"),
        (IRIS, {"components": "opc"}, "--target"),
        (IRIS, {"components": "opc", "target": [1, 2]}, "150 rows"),
        (IRIS, {"components": "opc", "target": [1] * 150}, "same in every row"),
    ],
)
def test_bad_input_is_explained(table, options, message):
    with pytest.raises(LsiError, match=message):
        analyse(table, **options)
