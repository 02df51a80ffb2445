import os
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images

from lsi.pca import Eigenfaces, Gallery, Picture
from lsi.pca.portraits import portrait

TRAIN = "faces", "train", "people", "--model", "m.db"


def drawn_face(person, shot):
    """A bright oval whose shading belongs to a person, with the noise of one photograph."""
    y, x = np.ogrid[-1:1:112j, -1:1:92j]
    shading = Image.fromarray(np.random.default_rng(person).normal(0, 25, (6, 5)).astype("f"))
    face = np.where(x**2 + y**2 < 0.8, 170, 50) + np.asarray(shading.resize((92, 112)))
    face += np.random.default_rng([person, shot]).normal(0, 8, face.shape)
    return Image.fromarray(face.clip(0, 255).astype(np.uint8))


@pytest.fixture
def people(run):
    for person, shot in np.ndindex(6, 2):
        Path(f"people/p{person}").mkdir(parents=True, exist_ok=True)
        drawn_face(person, shot).save(f"people/p{person}/{shot}.png")


def identify(run, *arguments):
    results = run("faces", "identify", *arguments, "--model", "m.db", "--json").json["results"]
    return [(result["verdict"], result["person"]) for result in results]


@pytest.fixture(scope="module")
def orl(public_data):
    def photographs(people, shots):
        folder = public_data / "faces" / "orl"
        return [(f"s{p}", folder / f"s{p}" / f"{shot}.pgm") for p in people for shot in shots]

    return photographs


def train_on(photographs):
    people, paths = zip(*photographs, strict=True)
    return Eigenfaces.train(Gallery(np.array(list(map(portrait, paths))), list(people)))


def test_orl_is_recognised(orl):
    model = train_on(orl(range(1, 41), range(1, 6)))
    tests = orl(range(1, 41), range(6, 11))
    right = [model.identify(path, reject=False).person == name for name, path in tests]
    assert np.mean(right) >= 0.91


def test_orl_strangers_and_other_things_are_refused(orl):
    model = train_on(orl(range(1, 31), range(1, 6)))
    known, strangers = orl(range(1, 31), range(6, 11)), orl(range(31, 41), range(6, 11))
    assert np.mean([model.identify(path).person == name for name, path in known]) >= 0.75
    assert np.mean([model.identify(path).person is None for _, path in strangers]) >= 0.75
    noise = np.random.default_rng(0).integers(256, size=(112, 92, 1), dtype=np.uint8)
    blanks = [np.full_like(noise, level) for level in (0, 110, 255)]
    for colours in noise, *blanks, *load_sample_images().images:
        assert model.identify(Picture(colours)).verdict == "not-a-face"


@pytest.mark.parametrize("metric", ["l1", "l2"])
@pytest.mark.parametrize("match", ["nearest", "mean"])
def test_any_size_and_format_is_matched(run, people, metric, match):
    run(*TRAIN)
    drawn_face(3, 9).resize((300, 400)).convert("RGB").save("a.jpg")
    Image.fromarray(np.asarray(drawn_face(4, 9), np.uint16) * 257).save("b.png")
    found = identify(run, "a.jpg", "b.png", "--metric", metric, "--match", match)
    assert found == [("match", "p3"), ("match", "p4")]


def test_the_limits_can_be_overridden_or_switched_off(run, people):
    run(*TRAIN)
    drawn_face(3, 9).save("a.png")
    assert identify(run, "a.png", "--max-distance", 0) == [("unknown", None)]
    assert identify(run, "a.png", "--max-face-distance", 0) == [("not-a-face", None)]
    assert identify(run, "a.png", "--max-distance", 0, "--no-reject") == [("match", "p3")]


def test_a_bad_file_costs_only_itself(run, people):
    Path("people/p0/notes.txt").write_text("not a picture")
    assert "notes.txt" in run(*TRAIN).err
    printed = run("faces", "identify", "gone.png", "people/p1/0.png", "--model", "m.db", status=1)
    assert "gone.png" in printed.err
    assert "match" in printed.out


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_the_model_is_private_and_replaces_only_a_face_model(run, people):
    run(*TRAIN)
    run(*TRAIN, "--components", 2)
    assert Path("m.db").stat().st_mode & 0o777 == 0o600
    assert len(Eigenfaces.load("m.db").eigenfaces) == 2
    Path("m.db").write_text("a thesis")
    assert "not an lsi face model" in run(*TRAIN, status=1).err
    assert Path("m.db").read_text() == "a thesis"


def test_training_needs_less_memory_than_pixels_by_pixels(people):
    gallery = Gallery.read("people")
    tracemalloc.start()
    model = Eigenfaces.train(gallery)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < model.mean_face.size**2


def test_the_plot_shows_the_faces_and_the_accuracy(run, people):
    run(*TRAIN)
    run("faces", "plot", "--model", "m.db", "-o", "faces.svg")
    assert all(text in Path("faces.svg").read_text() for text in ("Mean face", "Named rightly"))


def test_a_photograph_is_never_matched_against_itself():
    portraits = np.random.default_rng(0).uniform(0, 255, (3, 56, 46))
    twins = Gallery(np.concatenate([portraits, portraits]), list("abcbca"))
    assert Eigenfaces.train(twins, 5).accuracy()[5] == 0


def test_a_folder_without_two_people_is_explained(run):
    assert "not a folder" in run(*TRAIN, status=1).err
    Path("people/ada").mkdir(parents=True)
    assert "no subfolder with photographs" in run(*TRAIN, status=1).err
    drawn_face(0, 0).save("people/ada/1.png")
    assert "second person" in run(*TRAIN, status=1).err
    assert not Path("m.db").exists()
