"""In a folder, what a document is called and how it is laid out decide as much as its words."""

import shutil

import numpy as np
import pytest

import lsi
from lsi.hits.search import read
from lsi.options import Options
from lsi.rank.evidence import Scorer

FILES = {
    "piano-tuning.md": "Ring the man in April.",
    "TaxReturn2023.txt": "Sent by post.",
    "cocktails/sour.md": "Shake the lemon with the rye.",
    "boiler.md": "---\naliases: [Heating Unit]\ntags: [maintenance]\n"
    "description: Yearly descaling notes\n---\nIt rattles when cold.",
    "Workspace.md": "Panes and tabs can be arranged freely.",
    "Layouts.md": "Save a workspace, and load the workspace later. Each workspace has a name.",
    "tickets.csv": "id,text\nT-1005,The door sticks\n4711,The lamp flickers at dusk\n",
    "router.md": "The Wi-Fi drops, so send an e-mail about Vue.js.",
    "phone.md": "No wifi and no email, and vuejs is slow.",
    "settings.md": "# Settings\n\nmax_workers (integer)\n\nSets how many jobs may run at once. "
    "The default suits a small machine, and a larger one can take more of them.",
    "tuning.md": "# Tuning\n\nRaise max_workers if jobs wait, and lower max_workers if they swap.",
}


@pytest.fixture(scope="module")
def folder(articles, tmp_path_factory):
    root = tmp_path_factory.mktemp("folder") / "vault"
    for name, text in (FILES | {f"{d.id}.md": f"# {d.title}\n{d.text}" for d in articles}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    with lsi.Index.build(root, root.with_name("a.db")) as index:
        yield index


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("piano tuning", "piano-tuning.md"),
        ("piano-tuning.md", "piano-tuning.md"),
        ("2023", "TaxReturn2023.txt"),
        ("return2023", "TaxReturn2023.txt"),
        ("cocktails", "sour.md"),
        ("T-1005", "T-1005"),
        ("t-1005", "T-1005"),
        ("4711", "4711"),
        ("heating unit", "boiler.md"),
        ("maintenance descaling", "boiler.md"),
        ("descaling", "boiler.md"),
        ("workspace", "Workspace.md"),
        ("max_workers", "settings.md"),
    ],
)
def test_a_name_or_a_definition_puts_its_document_first(folder, query, expected):
    hits = folder.search(query, explain=True)
    assert hits[0].id.endswith(expected)
    assert not hits.ignored


@pytest.mark.parametrize("query", ["T-1005 piano", "wifi max_workers", "how the engine is cooled"])
def test_a_passages_own_evidence_does_not_depend_on_the_rest_of_the_pool(folder, query):
    with folder.collection() as collection:
        weigh = Scorer(collection, read(collection, query, Options())).weigh
        every = np.arange(collection.size)
        alone = np.array([weigh(every[p : p + 1]).of_words[0] for p in every])
        for first in alone.nonzero()[0][:20]:
            pool = np.roll(every, -first)
            assert weigh(pool).of_words == pytest.approx(alone[pool], abs=1e-5)


def test_a_tag_alone_finds_its_note(folder):
    assert any(hit.id.endswith("boiler.md") for hit in folder.search("maintenance", 3))


def test_a_note_with_no_heading_is_titled_by_its_name(folder):
    [hit] = folder.search("piano", 1)
    assert hit.title == folder.get(hit.id).title == "piano-tuning"


def test_names_are_no_rows_of_the_matrix_and_no_part_of_bm25(folder):
    assert folder.search("cocktails", mode="lexical") == []
    assert folder.search("cocktails", mode="latent") == []


@pytest.mark.parametrize("query", ["Wi-Fi", "wifi", "e-mail", "email", "Vue.js", "vuejs"])
def test_joined_and_hyphenated_spellings_find_and_mark_each_other(folder, query):
    hits = folder.search(query, 2)
    assert {hit.title for hit in hits} == {"router", "phone"}
    assert all(hit.marks for hit in hits)


def test_the_folder_that_holds_everything_lifts_nothing(folder):
    with_name, without = folder.search("vault brakes", 5), folder.search("brakes", 5)
    assert [hit.id for hit in with_name][:1] == [hit.id for hit in without][:1]


def test_a_passage_is_found_by_the_headings_above_it(run, write, articles):
    body = "\n\n".join(document.text for document in articles[:4])
    write({"n/a.md": f"# Manual\n\n## Zebras\n\n{body}\n\n### Feeding\n\n{body} Give hay."})
    write({"n/b.md": f"# Manual\n\n## Goats\n\n{body}\n\n### Feeding\n\n{body} Give hay."})
    run("index", "n")
    for animal, id in ("zebras", "n/a.md"), ("goats", "n/b.md"):
        hits = run("search", animal, "hay", "--passages", "--json").json["hits"]
        first = next(hit for hit in hits if "hay" in hit["text"])
        assert first["id"] == id
        assert animal not in first["text"].lower()


def test_a_paper_outranks_the_reference_lists_that_cite_it(run, write, articles):
    title = "Sparse Zebra Networks for Stripe Recognition"
    for number in range(6):
        body = "\n\n".join(document.text for document in articles[5 * number : 5 * number + 5])
        cited = f"\n\n## References\n\nA. Ng.\n\n{title}.\n\n{'In the Proceedings. ' * 3}"
        write(
            {
                f"p/{number}.md": f"# Study {number}\n\n{body}{cited}"
                if number
                else f"# {title}\n\n{body}"
            }
        )
    run("index", "p")
    assert run("search", title, "--ids").out.split()[0] == "p/0.md"


def test_several_good_passages_count_for_more_than_one(build, articles):
    def book(*mentions):
        parts = [f"{d.text} {'A zebra.' * (n in mentions)}" for n, d in enumerate(articles[:20])]
        return "\n\n".join(parts)

    hits = build({"a": book(3), "b": book(3, 9, 15), "c": book()}).search("zebra")
    assert [hit.id for hit in hits][:2] == ["b", "a"]


def test_question_words_in_a_title_count(build, articles):
    text = "Measles is an infection that spreads through the air, mostly among young children."
    asked = [lsi.Document(w, text, f"{w} does measles spread?") for w in ("How", "When", "Why")]
    index = build(articles + asked)
    for word in "How", "When", "Why":
        assert index.search(f"{word.lower()} can measles spread")[0].id == word


@pytest.mark.parametrize("mode", ["hybrid", "lexical"])
def test_unknown_words_lower_a_score(build, articles, mode):
    recipes = build([d for d in articles if d.fields["subject"] == "cooking"])
    hits = recipes.search("mortgage lenders in a hot stockmarket", mode=mode, correct=False)
    assert len(hits.ignored) == 3
    assert 0 < hits[0].score < 0.15 < recipes.search("hot", mode=mode)[0].score


def test_all_the_words_once_and_together_earn_the_documented_score(build, prose):
    texts = prose(500)
    texts["d0-1"] = " ".join([*texts["d0-1"].split()[:28], "zebra", "kiln"])
    assert build(texts).search("zebra kiln")[0].score == pytest.approx(0.45, abs=0.1)


@pytest.mark.parametrize(
    ("collection", "least"),
    [("folders/vault", 0.97), ("everyday/covid-faq-en", 0.69), ("everyday/covid-faq-de", 0.41)],
)
def test_quality_on_folders_and_questions_has_not_dropped(public_data, collection, least):
    measures = lsi.evaluate(public_data / collection, mode="hybrid").modes["hybrid"]
    assert measures["mrr@10" if "folders" in collection else "ndcg@10"] >= least


def test_in_a_real_manual_a_definition_is_first_and_an_explanation_is_near(public_data, tmp_path):
    shutil.unpack_archive(public_data / "folders/postgres/files.tar.xz", tmp_path, filter="data")
    with lsi.Index.build(tmp_path / "files", tmp_path / "lsi.db") as index:
        assert index.search("max_connections")[0].id.endswith("runtime-config-connection.html")
        hits = index.search("two transactions waiting on each other forever", n=4)
        assert any(hit.id.endswith("explicit-locking.html") for hit in hits)
