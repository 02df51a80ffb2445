"""The model, against the paper's example and dense NumPy."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lsi.vectors.quantization import from_planes, rounded, to_planes
from lsi.vectors.scan import dots

DEERWESTER = {
    "c1": "human interface computer",
    "c2": "computer user system response time survey",
    "c3": "interface user system eps",
    "c4": "human system system eps",
    "c5": "user response time",
    "m1": "trees",
    "m2": "trees graph",
    "m3": "trees graph minors",
    "m4": "survey graph minors",
}
SIGMA = [3.3409, 2.5417, 2.3539, 1.6445, 1.5048, 1.3064, 0.8459, 0.5601, 0.3637]
COSINES = {
    1: [0.9981, 0.9375, 0.9984, 0.9866, 0.9076, -0.1242, -0.1064, -0.0988, 0.0500],
    0: [0.9969, 0.8945, 0.9974, 0.9786, 0.8464, -0.1760, -0.1626, -0.1569, -0.0433],
}


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


@pytest.mark.parametrize("scaling", COSINES)
def test_the_example_of_deerwester_et_al_comes_out(run, write, scaling):
    write({"a.jsonl": "\n".join(json.dumps({"id": i, "text": t}) for i, t in DEERWESTER.items())})
    run("index", "a.jsonl", "--weighting", "frequency", "--no-normalize", "--language", "none")
    assert run("info", "--json").json["singular_values"] == pytest.approx(SIGMA, abs=1e-4)
    run("index", "--dims", 2)
    hits = run("search", "human computer", "--mode", "latent", "--scaling", scaling, "--json").json
    cosines = {hit["id"]: hit["cosine"] for hit in hits["hits"]}
    assert [cosines[id] for id in DEERWESTER] == pytest.approx(COSINES[scaling], abs=1e-4)


def weigh(name, counts, corpus):
    """The table of weightings, on dense rows of counts."""
    size, held = len(corpus), counts > 0
    shares = corpus / corpus.sum(axis=0)
    entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=0)
    return {
        "binary": held * 1.0,
        "frequency": counts * 1.0,
        "inverse-frequency": held / np.maximum(counts, 1),
        "tfidf": np.log1p(counts) * np.log((size + 1) / ((corpus > 0).sum(axis=0) + 0.5)),
        "log-entropy": np.log1p(counts) * (1 - entropy / np.log(size + 1)),
    }[name]


@pytest.mark.parametrize(
    "name", ["binary", "frequency", "inverse-frequency", "tfidf", "log-entropy"]
)
@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 999), st.booleans(), st.sampled_from([0, 0.5, 1]))
def test_each_weighting_agrees_with_a_dense_svd(build, name, seed, normalize, scaling):
    counts = np.random.default_rng(seed).poisson(0.9, (26, 30))
    texts = [" ".join(f"w{term} " * n for term, n in enumerate(row)) for row in counts]
    documents = {str(number): text for number, text in enumerate(texts[1:])}
    index = build(documents, weighting=name, normalize=normalize, dims=5)

    rows = weigh(name, counts, counts[1:])
    rows = unit(rows) if normalize else rows
    left, values, right = np.linalg.svd(rows[1:].T)
    left, values, right = left[:, :5], values[:5], right[:5].T
    assert index.info().singular_values == pytest.approx(values, rel=1e-5)
    vectors = unit(right * values**scaling)
    expected = vectors @ unit(rows[0] @ left / values * values**scaling)
    hits = index.search(texts[0], 25, mode="latent", scaling=scaling)
    assert [hit.cosine for hit in hits] == pytest.approx(sorted(expected)[::-1], abs=1e-4)
    for hit in index.similar("0", 24, mode="latent", scaling=scaling):
        assert hit.score == pytest.approx(vectors[0] @ vectors[int(hit.id)], abs=1e-4)
    terms = unit(left * values**scaling)
    for term in index.similar_terms("w0", 5, scaling=scaling):
        assert term.cosine == pytest.approx(terms[0] @ terms[int(term.term[1:])], abs=1e-4)
    assert index.search(texts[1], 1)[0].id == "0"


@pytest.mark.parametrize(("rank", "copies", "length"), [(3, 4, 5), (40, 60, 40)])
def test_a_collection_of_low_rank_is_cut_at_its_gap(build, rank, copies, length):
    texts = [" ".join(f"t{topic}w{word}" for word in range(length)) for topic in range(rank)]
    info = build({str(n): text for n, text in enumerate(texts * copies)}, dims=64).info()
    assert (info.dims, info.dims_rule) == (rank, "gap")


def test_each_rank_rule_says_that_it_decided(build, articles, sample):
    assert (sample.info().dims, sample.info().dims_rule) == (102 // 6, "size")
    assert build(articles, dims=5).info().dims_rule == "fixed"
    assert build(articles, gap=0.05).info()[6:8] == (1, "gap")
    info = build(articles, dims=0.3).info()
    shares = np.cumsum(np.square(info.singular_values)) / len(articles)
    assert info.dims_rule == "energy"
    assert shares[-2] < 0.3 <= shares[-1]


def test_a_document_has_cosine_one_with_its_own_text(sample, articles):
    for document in articles[::10]:
        [hit] = sample.search(f"{document.title} {document.text}", 1, mode="latent")
        assert (hit.id, hit.cosine) == (document.id, pytest.approx(1, abs=1e-5))


@given(st.integers(0, 999), st.integers(1, 300))
def test_two_planes_hold_twelve_bits(seed, dims):
    rows = unit(
        np.vstack([np.random.default_rng(seed).normal(size=(5, dims)), np.eye(dims), -np.eye(dims)])
    )
    restored = from_planes(*to_planes(rows.astype(np.float32)))
    assert np.abs(restored - rows).max() < 2**-11
    assert (restored * rows).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_rounded_entries_are_the_nearest_with_seven_bits():
    random = np.random.default_rng(0)
    entries = (random.uniform(-1, 1, 20_000) * 10 ** random.uniform(-7, 0, 20_000)).astype("f4")
    # float16 has no smaller exponent than that of 2⁻¹⁴.
    steps = 2.0 ** (np.maximum(np.frexp(entries)[1], -13) - 7)
    halves = rounded(entries.reshape(-1, 50)).ravel()
    assert halves.dtype == np.float16
    assert not (halves % steps).any()
    assert (np.abs(halves - entries) <= steps * 0.55).all()


def test_int8_products_are_exact():
    queries, rows = (
        np.random.default_rng(n).integers(-127, 128, (n, 256), np.int8) for n in (3, 1300)
    )
    assert np.array_equal(dots(queries, rows), queries.astype(int) @ rows.astype(int).T)


def test_hits_can_be_pickled_and_framed(sample):
    hits = sample.search("engine enginee", correct=False)
    assert pickle.loads(pickle.dumps(hits)).suggestions == {"enginee": "engine"}
    assert hits.to_frame()["id"].tolist() == [hit.id for hit in hits]
