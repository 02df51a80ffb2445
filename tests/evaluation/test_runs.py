import json
import shutil
from pathlib import Path

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

import lsi
from lsi.evaluation.measures import measure

NAMES = {
    "ndcg@10": "ndcg_cut_10",
    "map": "map",
    "mrr": "recip_rank",
    "p@10": "P_10",
    "recall@100": "recall_100",
}
ids = st.integers(0, 150).map(str)


@given(
    st.dictionaries(ids, st.integers(0, 9).map(float), min_size=1),
    st.dictionaries(ids, st.integers(0, 3)).filter(lambda grades: any(grades.values())),
)
def test_the_measures_are_those_of_trec_eval(scores, grades):
    judge = pytrec_eval.RelevanceEvaluator({"q": grades}, set(NAMES.values()))
    expected = judge.evaluate({"q": scores})["q"]
    expected = {ours: expected[theirs] for ours, theirs in NAMES.items()}
    expected["mrr@10"] = expected["mrr"] * (expected["mrr"] > 0.095)
    assert measure(scores, grades) == pytest.approx(expected)


def test_a_run_file_scores_the_same_in_trec_eval(run, project):
    result = run("eval", project / "corpora", "--run", "run.txt", "--sweep", "--json").json
    grades = {}
    for line in (project / "corpora/qrels/test.tsv").read_text().splitlines()[1:]:
        query, id, grade = line.split("\t")
        grades.setdefault(query, {})[id] = int(grade)
    ranking = pytrec_eval.parse_run(Path("run.txt").read_text().splitlines())
    each = pytrec_eval.RelevanceEvaluator(grades, {"map"}).evaluate(ranking)
    assert result["map"] == pytest.approx(sum(q["map"] for q in each.values()) / result["queries"])
    assert result["map"] > result["modes"]["lexical"]["map"]
    eight = lsi.evaluate(project / "corpora", dims=8, mode="latent").modes["latent"]
    assert result["sweep"][2]["modes"]["latent"] == pytest.approx(eight, abs=1e-3)


def test_trec_qrels_and_a_batch_of_queries(run, write):
    write({"c/corpus.jsonl": '{"_id": "a", "text": "red fox"}\n{"_id": "b", "text": "grey wolf"}'})
    write({"c/queries.tsv": "1\tfox\n2\twolf\n", "c/qrels.txt": "1 0 a 1\n2 0 a 1\n"})
    assert run("eval", "c", "--mode", "lexical", "--json").json["mrr"] == 0.5
    run("index", "c/corpus.jsonl")
    lines = run("search", "--queries", "c/queries.tsv", "--json").out.splitlines()
    assert [(a["query"], a["hits"][0]["id"]) for a in map(json.loads, lines)] == [
        ("1", "a"),
        ("2", "b"),
    ]


@pytest.mark.parametrize(
    ("name", "hybrid", "latent"), [("med", 0.738, 0.764), ("cisi", 0.428, 0.407)]
)
def test_quality_has_not_dropped(public_data, name, hybrid, latent):
    modes = lsi.evaluate(public_data / "judged" / name).modes
    assert modes["hybrid"]["ndcg@10"] >= hybrid
    assert modes["latent"]["ndcg@10"] >= latent


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_of_files_is_judged_by_the_paths_of_its_answers(run, write, packed):
    queries = [
        {"text": "zebra", "answers": ["zoo/a.md"], "kind": "word"},
        {"text": "zebra", "answers": ["b.md", "missing.md"], "kind": "word"},
        {"text": "what is a kiln", "answers": ["zoo/a.md"], "kind": "question"},
    ]
    write(
        {
            "mine/files/zoo/a.md": "zebra zebra",
            "mine/files/b.md": "a zebra beside a kiln, some pots and glaze",
            "mine/queries.jsonl": "\n".join(map(json.dumps, queries)),
        }
    )
    if packed:
        shutil.make_archive("mine/files", "xztar", "mine", "files")
        shutil.rmtree("mine/files")
    result = run("eval", "mine", "--mode", "lexical", "--json").json
    assert result["mrr@10"] == (1 + 1 / 2 + 0) / 3
    assert {kind: by["lexical"]["mrr@10"] for kind, by in result["kinds"].items()} == {
        "word": 0.75,
        "question": 0,
    }
