import csv
import json
import random
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import io, sparse
from sklearn.metrics import normalized_mutual_info_score

import lsi
from lsi.explore.topics import varimax


def subject(id):
    return id.split("/")[0]


def test_clusters_find_the_subjects_and_their_number(sample):
    clusters = sample.clusters()
    pairs = [(subject(id), cluster.label) for cluster in clusters for id in cluster.ids]
    assert len(clusters) == 6
    assert normalized_mutual_info_score(*zip(*pairs, strict=True)) > 0.9
    assert "engine" in next(c for c in clusters if subject(c.central[0].id) == "cars").label
    assert sum(cluster.size for cluster in sample.clusters(2, where="subject=cars")) == 17


def test_topics_carry_their_energy_and_rotate_into_subjects(sample):
    shares = np.square(sample.info().singular_values[:6]) / len(sample)
    plain, turned = sample.topics(6), sample.topics(6, rotate=True)
    assert [topic.energy for topic in plain] == pytest.approx(shares)
    assert sum(topic.energy for topic in turned) == pytest.approx(shares.sum())
    assert plain[1].opposite_words
    assert len({subject(topic.documents[0].id) for topic in turned}) == 6
    assert subject(sample.topics(1, where="subject=cars")[0].documents[0].id) == "cars"


def test_varimax_undoes_a_rotation_of_simple_structure():
    simple = np.kron(np.eye(3), np.ones((5, 1)))
    turned = simple @ np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    assert np.sort(np.abs(turned @ varimax(turned))) == pytest.approx(np.sort(simple), abs=1e-3)


def test_copies_are_grouped_and_filled_in_forms_are_not(build, articles):
    def copy(document):
        words = document.text.split()
        for place in random.Random(0).sample(range(len(words)), len(words) // 20):
            words[place] = f"typo{place}"
        return replace(document, id=f"copy of {document.id}", text=" ".join(words))

    form = (
        "{0} is a village in the district of Lublin, in the east of Poland, near the river. "
        "It lies to the north of the regional capital, and {0} has a church."
    )
    forms = [lsi.Document(name, form.format(name), name) for name in ("Bielany", "Burwin")]
    exact = replace(articles[50], id="exact")
    groups = build([*articles, *map(copy, articles[:20]), *forms, exact]).duplicates()
    assert groups[0][:2] == ((articles[50].id, "exact"), 1)
    assert {group.ids for group in groups[1:]} == {(d.id, f"copy of {d.id}") for d in articles[:20]}


@pytest.mark.parametrize("mode", ["hybrid", "latent", "lexical"])
def test_all_neighbours_are_those_of_similar(sample, mode):
    for id, hits in sample.similar_all(5, mode=mode, where="subject!=money"):
        expected = sample.similar(id, 5, mode=mode, where="subject!=money")
        assert subject(id) != "money"
        assert [hit.id for hit in hits] == [hit.id for hit in expected]
        assert [hit.score for hit in hits] == pytest.approx([h.score for h in expected], abs=1e-4)


def test_all_neighbours_of_a_larger_collection_are_the_nearest(build, prose):
    index = build(prose(2000), dims=30)
    for id, hits in list(index.similar_all(3, mode="latent"))[::100]:
        expected = [hit.cosine for hit in index.similar(id, 3, mode="latent")]
        assert [hit.cosine for hit in hits] == pytest.approx(expected, abs=2e-3)


def test_drafts_are_on_neither_side(run, write):
    write(
        {
            "p/a.md": "red fox",
            "p/b.md": "---\ndraft: false\n---\nfox",
            "p/c.md": "+++\ndraft = true\n+++\nred fox",
        }
    )
    run("index", "p")
    lines = map(json.loads, run("similar", "--all").out.splitlines())
    assert {a["id"]: [hit["id"] for hit in a["hits"]] for a in lines} == {
        "p/a.md": ["p/b.md"],
        "p/b.md": ["p/a.md"],
    }


def test_a_bank_has_two_senses(run, sample):
    senses = run("terms", "bank", "--senses", "--json", "--index", sample.path).json["senses"]
    assert [subject(sense["example"]["id"]) for sense in senses] == ["money", "earth"]
    assert "loan" in senses[0]["words"]


READERS = {
    "npy": lambda path: (
        sparse.load_npz(path.with_suffix(".npz")) if path.stem == "A" else np.load(path)
    ),
    "mtx": lambda path: io.mmread(path, spmatrix=False),
    "csv": lambda path: np.loadtxt(path, delimiter=",", skiprows=int(path.stem == "A")),
}


@pytest.mark.parametrize("format", READERS)
def test_exported_factors_are_the_svd_of_the_exported_matrix(sample, tmp_path, format):
    sample.export(tmp_path, format=format)
    left, values, right, matrix = (
        READERS[format](tmp_path / f"{name}.{format}") for name in "USVA"
    )
    if format == "csv":
        matrix = sparse.coo_array((matrix[:, 2], tuple(matrix[:, :2].T.astype(int))))
    assert np.linalg.svd(matrix.toarray())[1][:17] == pytest.approx(values.ravel(), rel=1e-5)
    assert matrix.T @ left == pytest.approx(right * values.ravel(), abs=1e-5)
    terms, passages = (
        [row[0] for row in csv.reader((tmp_path / name).read_text("utf-8").splitlines())][1:]
        for name in ("terms.csv", "passages.csv")
    )
    assert passages[matrix.toarray()[terms.index("sourdough")].argmax()] == "cooking/sourdough"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("spectrum", "chosen from the collection's size"),
        ("map --color subject --compare-qr", "QR"),
        ("map --dims 3 --query telescope", "telescope"),
        ("map --terms --query engine", "sun, astronomers"),
        ("map --terms", "bank"),
    ],
)
def test_plots_are_labelled(run, sample, arguments, expected):
    run("plot", *arguments.split(), "-o", "a.svg", "--index", sample.path)
    assert expected in " ".join(ElementTree.parse("a.svg").getroot().itertext())


def test_a_title_stays_text_in_a_plot(build, tmp_path):
    index = build([lsi.Document(f"{n}", f"w{n} w{n + 1}", "$x^$ <b>東京") for n in range(4)])
    for name in "a.png", "a.pdf", "a.svg":
        index.plot_map(tmp_path / name)
    assert "$x^$ <b>東京" in list(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("clusters --count 3", 2, "3 clusters of 2 documents"),
        ("plot map", 1, "this index has 1"),
        ("topics --where id=none", 1, "No document passes"),
        ("plot spectrum -o a.txt/b.png", 1, "Cannot write"),
        ("plot spectrum -o mine.png", 1, "--force"),
        ("export -o .", 1, "--force"),
    ],
)
def test_bad_input_is_explained_and_replaces_nothing(run, write, arguments, status, message):
    write({"a.txt": "fox", "b.txt": "fox fox", "mine.png": "mine", "terms.csv": "mine"})
    run("index", "a.txt", "b.txt")
    assert message in run(*arguments.split(), status=status).err
    assert Path("mine.png").read_text() == Path("terms.csv").read_text() == "mine"
    assert not Path("U.npy").exists()
