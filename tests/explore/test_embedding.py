import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

import lsi
from lsi.explore import embedding
from lsi.explore.selection import Selection
from lsi.options import Filters


def neighbours(points):
    return NearestNeighbors(n_neighbors=10).fit(points).kneighbors()[1]


def spots(found):
    return {point["id"]: (point["x"], point["y"]) for point in found["points"]}


def test_the_map_keeps_more_true_neighbours_than_a_projection(sample):
    with sample.collection() as collection:
        everything = Selection.of(collection, Filters())
        ids, vectors = everything.ids(), everything.vectors()
    placed, true = spots(sample.map_points()), neighbours(vectors)

    def kept(points):
        return np.mean([len({*a} & {*b}) for a, b in zip(true, neighbours(points), strict=True)])

    assert kept([placed[id] for id in ids]) > max(kept(PCA(2).fit_transform(vectors)) + 1, 6)


def test_groups_lie_apart_and_are_the_clusters(sample):
    found = sample.map_points()
    groups = np.array([point["group"] for point in found["points"]])
    assert (groups[neighbours(list(spots(found).values()))] == groups[:, None]).mean() > 0.95
    for group, cluster in enumerate(sample.clusters()):
        assert tuple(spots(sample.map_points(group=group))) == cluster.ids
        assert cluster.label.startswith(found["groups"][group])
        assert found["sizes"][group] == cluster.size


def test_near_copies_get_room_and_hide_no_subject(build, articles):
    things = "printer", "modem", "kettle", "lift", "badge"
    tickets = [lsi.Document(f"t{n}", f"The {things[n % 5]} broke again") for n in range(200)]
    found = build([*articles, *tickets]).map_points()
    gaps = NearestNeighbors(n_neighbors=1).fit(list(spots(found).values())).kneighbors()[0]
    assert gaps.min() > 0.008  # six pixels, on a map of 750
    groups = {point["id"]: point["group"] for point in found["points"]}
    assert len({groups[id] for id in ("cars/brakes", "cooking/rice", "astronomy/mars")}) == 3


def test_a_document_that_is_no_landmark_lies_among_its_kind(build, prose, monkeypatch):
    monkeypatch.setattr(embedding, "LANDMARKS", 100)
    placed = spots(build(prose(400, topics=5)).map_points())
    topics = np.array([int(id.partition("-")[2]) % 5 for id in placed])
    assert len(set(placed.values())) == 400
    assert (topics[neighbours(list(placed.values()))] == topics[:, None]).mean() > 0.95


def test_the_map_is_laid_out_once_for_each_state(build, articles, monkeypatch):
    from sklearn.manifold import TSNE

    fits, fit = [], TSNE.fit_transform
    monkeypatch.setattr(TSNE, "fit_transform", lambda *given: fits.append(1) or fit(*given))
    index = build(articles[:40])
    whole, cars = spots(index.map_points()), spots(index.map_points(where="subject=cars"))
    assert cars == {id: spot for id, spot in whole.items() if id.startswith("cars/")}
    assert spots(index.map_points(ids="cars/brakes")) == {"cars/brakes": whole["cars/brakes"]}
    assert len(fits) == 1
    index.add([lsi.Document("new", "engine oil")])
    assert "new" in spots(index.map_points())
    assert len(fits) == 2


@pytest.mark.parametrize("texts", [["fox"], ["fox", "owl"], ["red fox"] * 4, ["the", "a", "fox"]])
def test_the_smallest_collections_have_a_map(build, texts):
    placed = spots(build({str(n): text for n, text in enumerate(texts)}).map_points())
    assert len(set(placed.values())) == len(texts)
    assert all(-0.01 <= value <= 1.01 for spot in placed.values() for value in spot)
