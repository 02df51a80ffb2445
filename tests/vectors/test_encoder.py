import json
import os
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest

import lsi
from lsi.vectors.encoder import hub
from lsi.vectors.encoder.model import load

FILLER = "The committee met on Tuesday and approved the minutes of the last meeting. " * 20


@pytest.fixture
def folder_with(minilm, tmp_path, monkeypatch):
    """Make a folder of MiniLM's weights with other settings."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))

    def folder_with(name, settings):
        folder, real = tmp_path / name, hub.folder_of("minilm", named=False)
        (folder / "1_Pooling").mkdir(parents=True)
        (folder / "model.onnx").write_bytes((real / "onnx/model_quantized.onnx").read_bytes())
        (folder / "tokenizer.json").write_bytes((real / "tokenizer.json").read_bytes())
        for file, content in settings.items():
            (folder / file).write_text(json.dumps(content))
        return folder

    return folder_with


def test_the_vectors_are_those_of_sentence_transformers_but_for_8_bit_rounding(minilm, project):
    reference = json.loads((project / "tests/fixtures/minilm.json").read_text())["vectors"]
    texts, expected = list(reference), np.array(list(reference.values()))
    for ours in minilm.queries(texts), minilm.passages([""] * len(texts), texts):
        assert (ours * expected).sum(axis=1).min() > 0.98


def test_a_vector_depends_neither_on_its_batch_nor_on_the_threads(minilm):
    alone = minilm.passages(["Tides"], ["The moon pulls the sea."])
    together = minilm.passages(["", "Tides"], [FILLER, "The moon pulls the sea."], jobs=2)
    assert np.array_equal(alone[0], together[1])


def test_the_end_of_a_long_passage_counts(minilm):
    endings = "Vaccines protect against influenza and measles. ", "Granite is an igneous rock. "
    vectors = minilm.passages(["", ""], [FILLER + ending * 5 for ending in endings])
    on_vaccines, on_rock = (minilm.queries(["flu shot", "geology"]) @ vectors.T).tolist()
    assert on_vaccines[0] > on_vaccines[1] + 0.1
    assert on_rock[1] > on_rock[0] + 0.1


def test_any_text_has_a_unit_vector(minilm):
    titles, texts = ["", "", "word " * 400], ["", "\0\udcff 🙂", ""]
    assert np.linalg.norm(minilm.passages(titles, texts), axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "prompts"), [("own", {"query": "query: ", "document": "passage: "}), ("e5-small", {})]
)
def test_a_models_prefixes_are_followed(minilm, folder_with, name, prompts):
    model = load(folder_with(name, {"config_sentence_transformers.json": {"prompts": prompts}}))
    assert np.array_equal(model.queries(["tides"]), minilm.queries(["query: tides"]))
    assert model.passages([""], ["tides"]) == pytest.approx(minilm.queries(["passage: tides"]))
    assert model.identity.fingerprint != minilm.identity.fingerprint


@pytest.mark.parametrize("pooling", [{"pooling_mode": "cls"}, {"pooling_mode_cls_token": True}])
def test_a_models_pooling_is_followed(folder_with, pooling):
    from lsi.linalg.onnx import import_onnxruntime

    folder = folder_with("cls", {"1_Pooling/config.json": pooling})
    ids = np.array([[101, 7592, 102]])  # [CLS] hello [SEP]
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    first = import_onnxruntime().InferenceSession(folder / "model.onnx").run(None, inputs)[0][0, 0]
    assert load(folder).queries(["hello"])[0] @ first == pytest.approx(np.linalg.norm(first), 1e-4)


def test_a_folder_runs_only_once_the_user_has_named_it(minilm, folder_with):
    folder = str(folder_with("copy", {}))
    with pytest.raises(lsi.EncoderError, match="has not been used on this computer"):
        load(folder, named=False)
    assert load(folder).identity.fingerprint == minilm.identity.fingerprint
    assert load(folder, named=False).identity.name == folder


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.onnx", "cut off", "does not run"),
        ("tokenizer.json", "{", "does not run"),
        ("modules.json", '[{"type": "sentence_transformers.models.Dense"}]', "last layer"),
        ("1_Pooling/config.json", '{"pooling_mode": "weightedmean"}', "weightedmean pooling"),
    ],
)
def test_a_model_that_cannot_be_followed_is_refused(folder_with, file, content, message):
    folder = folder_with("broken", {})
    (folder / file).write_text(content)
    with pytest.raises(lsi.EncoderError, match=message):
        load(folder)


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    for choice, message in [
        ("minilm", "Cannot download Xenova/all-MiniLM-L6-v2"),
        ("minlm", "No encoder is called minlm"),
        (tmp_path, "has no ONNX model"),
        (42, "an object with encode"),
    ]:
        with pytest.raises(lsi.LsiError, match=message):
            load(choice)
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.delitem(sys.modules, hub.__name__)
    monkeypatch.delattr("lsi.vectors.encoder.hub")
    with pytest.raises(lsi.EncoderError, match=r"pip install 'lsi-search\[encoder\]'"):
        load("minilm")


def test_an_object_reads_a_long_passage_in_parts():
    class Letters:
        def encode(self, texts):
            return [[text[:1000].count(letter) for letter in "az"] for text in texts]

    [vector] = load(Letters()).passages([""], ["a " * 450 + "z " * 450])
    assert vector == pytest.approx([0.5**0.5] * 2)


def test_onnx_runtime_keeps_no_telemetry_and_the_environment_stays(tmp_path):
    code = (
        "import os; from lsi.linalg.onnx import import_onnxruntime as load;"
        "load().SessionOptions(); assert 'ORT_DISABLE_TELEMETRY' not in os.environ"
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ORT", "XDG"))}
    subprocess.run([sys.executable, "-c", code], env=env | {"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())


def test_a_folder_loads_in_a_new_process(folder_with, tmp_path):
    code = "import sys; from lsi.vectors.encoder.model import load; load(sys.argv[1])"
    env = os.environ | {"HF_ASSETS_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code, folder_with("own", {})], env=env, check=True)
