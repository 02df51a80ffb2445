"""A slip, half a word or another spelling still finds the note, and the user is told."""

import gzip
import random

import pytest
from rapidfuzz.distance import OSA

import lsi

NOTES = {
    "kubernetes": "Kubernetes restarts a pod when its probe fails.",
    "kubectl": "Run kubectl to list the nodes.",
    "vacuum": "SQLite gives free pages back when you run VACUUM.",
    "electron": "An Electron app needs notarytool before macOS opens it.",
    "notary": "The notary signed the deed. A notary keeps copies. Pay the notary.",
    "soup": "Serve the soup hot, with fluffy rice.",
    "ticket": "The outage ALPHA-2041 hit port 48213 in release v2.3.1 for QXKTRP.",
    "limits": "Raise max_connections and sqlite3_busy_timeout on the server.",
    "horse": "The horse stood in the stable.",
    "house": "The house has a roof. The house is old. We sold the house.",
    "heroku": "Heroku sleeps at night, said her friend.",
    "résumé": "Send your résumé to the Привет company.",
    "wi-fi": "The Wi-Fi drops upstairs.",
    "wifi": "Guests get the wifi password.",
    "e-mail": "Send an e-mail to the landlord.",
    "email": "My email bounced.",
    "vue.js": "The shop is written in Vue.js now.",
    "vuejs": "We hired a vuejs developer.",
    "data center": "The data center lost power.",
    "backup": "The backup ran overnight.",
    "node.js": "Install nodejs first.",
    "u.s.a": "Made in the U.S.A. by hand.",
    "to-do": "Buy stamps, says my to-do list.",
    "todo": "A todo is left in the code.",
    "usa": "We flew to the USA in May.",
}
GERMAN = {
    "compound": "Die Heizkostenabrechnung für das letzte Jahr ist heute mit der Post gekommen.",
    "parts": "Der Vertrag über die Miete liegt noch immer bei uns in der Küche auf dem Tisch.",
    "other": "Wir fahren im Sommer mit den Kindern an die See und bleiben dort zwei Wochen.",
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    documents = [lsi.Document(f"#{n}", text, "", {"n": n}) for n, text in enumerate(NOTES.values())]
    with lsi.Index.build(documents, tmp_path_factory.mktemp("notes") / "a.db") as index:
        yield index


def names(hits):
    return [list(NOTES)[hit.fields["n"]] for hit in hits]


@pytest.mark.parametrize(
    ("query", "first", "corrected"),
    [
        ("kuberentes", "kubernetes", {"kuberentes": "kubernetes"}),
        ("kubrenetse", "kubernetes", {"kubrenetse": "kubernetes"}),
        ("sqlite vaccum", "vacuum", {"vaccum": "vacuum"}),
        ("electron notar", "electron", {"notar": "notarytool"}),
        ("kube pod", "kubernetes", {"kube": "kubernetes"}),
        ("vac", "vacuum", {"vac": "vacuum"}),
        ("sleeeping", "heroku", {"sleeeping": "sleeps"}),
        ("hoase", "house", {"hoase": "house"}),
        ("hoase stable", "horse", {"hoase": "horse"}),
        ("max_conections", "limits", {"max_conections": "max_connections"}),
        ("sqlite3_busy_timout", "limits", {"sqlite3_busy_timout": "sqlite3_busy_timeout"}),
        ("rezume", "résumé", {"rezume": "résumé"}),
        ("Привте", "résumé", {"привте": "привет"}),
        ("datacenter", "data center", {"datacenter": "data center"}),
        ("node.js", "node.js", {"node.js": "nodejs"}),
    ],
)
def test_an_unknown_word_is_read_as_the_likeliest_known_one(index, query, first, corrected):
    hits = index.search(query)
    assert (names(hits)[0], hits.corrected, hits.ignored) == (first, corrected, [])
    assert hits[0].marks
    assert hits.to_dict()["corrected"] == corrected


@pytest.mark.parametrize(
    "query",
    [
        *("flu shot", "shot", "soap", "va", "wacuum", "vakuun", "kubrenetsse", "xyzzy hoase"),
        *("48214", "4821", "v4.5.6", "ALPHO-9999", "kubernete5", "QXKTRB"),
    ],
)
def test_what_is_too_far_off_and_numbers_and_codes_find_nothing(index, query):
    hits = index.search(query)
    assert (hits, hits.corrected) == ([], {})


@pytest.mark.parametrize("options", [{"correct": False}, {"mode": "latent"}, {"mode": "lexical"}])
def test_only_the_default_corrects(index, options):
    hits = index.search("kuberentes", **options)
    assert (hits, hits.corrected, hits.suggestions) == ([], {}, {"kuberentes": "kubernetes"})


def test_a_corrected_word_counts_for_less(index):
    assert index.search("kuberentes")[0].score < index.search("kubernetes")[0].score


def test_a_beginning_finds_all_its_completions(index):
    assert set(names(index.search("kube", 2))) == {"kubernetes", "kubectl"}


@pytest.mark.parametrize(
    ("query", "found"),
    [("k", "kubectl"), ("sqlite v", "vacuum"), ("her", "heroku"), ("back", "backup")],
)
def test_with_prefix_the_last_word_is_unfinished(index, query, found):
    assert found in names(index.search(query, prefix=True, correct=False))


def test_an_unfinished_identifier_is_completed_whole(index):
    hits = index.search("max_conn", prefix=True)
    assert (hits.corrected, hits.ignored) == ({"max_conn": "max_connections"}, [])
    hits = index.search("max_conn*", operators=True)
    assert (names(hits)[0], hits.reading) == ("limits", ["max_conn* as max_connections"])


def test_a_space_finishes_a_word(index):
    assert index.search("ku ", prefix=True) == []


@pytest.mark.parametrize(
    "pair",
    [
        ("wi-fi", "wifi"),
        ("e-mail", "email"),
        ("vue.js", "vuejs"),
        ("u.s.a", "usa"),
        ("to-do", "todo"),
    ],
)
def test_joined_hyphenated_and_dotted_spellings_meet(index, pair):
    for query in pair:
        assert set(names(index.search(query))[:2]) == set(pair)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Abrechnung", "compound"),
        ("Heizkosten", "compound"),
        ("Kosten", "compound"),
        ("Mietvertrag", "parts"),
        ("Küchentisch", "parts"),
    ],
)
def test_compounds_and_their_parts_find_each_other(build, query, first):
    assert build(GERMAN).search(query)[0].id == first


def test_a_known_part_and_a_known_compound_find_each_other(build):
    index = build(GERMAN | {"part": "Die Abrechnung der Heizkosten ist leider wieder falsch."})
    for query, first in ("Abrechnung", "part"), ("Heizkostenabrechnung", "compound"):
        hits = [hit.id for hit in index.search(query)]
        assert (hits[0], set(hits)) == (first, {"part", "compound"})


@pytest.mark.parametrize("others", [{}, {"de": GERMAN["compound"]}])
def test_an_english_word_is_not_found_inside_another(build, others):
    english = {"a": "The report is important. " * 9, "b": "The ship left the port at dawn."}
    index = build(english | others)
    assert [hit.id for hit in index.search("Kosten")] == list(others)
    assert [hit.id for hit in index.search("port")] == ["b"]


def test_leaving_a_word_out_takes_its_hyphenated_spelling_too(index):
    assert names(index.search("wifi", without="wifi")) == []


def test_a_removed_documents_words_are_never_offered(build, articles):
    index = build([*articles, lsi.Document("secret", "The passphrase is zanzibarite.")])
    assert index.search("zanzib").corrected == {"zanzib": "zanzibarite"}
    index.remove("secret")
    for query in "zanzib", "zanzbarite", "zanz*":
        assert "zanzibar" not in str(index.search(query, operators=True).to_dict())


def test_any_one_slip_after_the_first_letter_is_mended(sample, articles):
    choose = random.Random(0)
    long = sorted({w for d in articles for w in d.text.split() if len(w) > 6 and w.isalpha()})
    for word in choose.sample([word for word in long if word.islower()], 150):
        at = choose.randrange(1, len(word) - 2)
        middle = choose.choice(
            [word[at + 1], word[at] + word[at : at + 2], word[at + 1] + word[at]]
        )
        typed = word[:at] + middle + word[at + 2 :]
        hits = sample.search(typed)
        meant = hits.corrected.get(typed, typed)
        assert not hits.ignored
        assert OSA.distance(meant, typed) <= 1 or meant.startswith(typed), (word, typed)


def test_the_terminal_always_shows_a_correction(run, write):
    write({"notes/a.md": NOTES["kubernetes"], "notes/b.md": NOTES["soup"]})
    run("index", "notes")
    for format in [], ["--ids"], ["--json"]:
        printed = run("search", "kuberentes", *format)
        assert "notes/a.md" in printed.out
        assert "kuberentes as kubernetes" in printed.err
    assert run("search", "kuberentes", "--no-correct").out == ""
    assert run("search", "ku", "--prefix", "--ids").out == "notes/a.md\n"


def test_a_format_1_index_is_corrected_too(project, tmp_path):
    packed = (project / "tests/fixtures/format-1/int8.db.gz").read_bytes()
    (tmp_path / "old.db").write_bytes(gzip.decompress(packed))
    with lsi.Index.open(tmp_path / "old.db") as old:
        with old.collection() as collection:
            word = max(filter(str.isalpha, collection.snapshot.vocabulary.words.all()), key=len)
        hits = old.search(word[:2] + word[3:])
        assert list(hits.corrected.values()) == [word]
        assert hits[0].id == old.search(word)[0].id


@pytest.mark.parametrize(
    "typed", ["cars/radaitor.md", "Cars/Radiator.md", "radiator", "cars/radiator", "x/radiator.md"]
)
def test_get_suggests_the_id_that_was_meant(build, typed):
    index = build({"cars/radiator.md": "a coolant", "cars/radio.md": "a song"})
    with pytest.raises(lsi.NotFoundError, match=r"Did you mean cars/radiator\.md\?"):
        index.get(typed)
    with pytest.raises(lsi.NotFoundError, match="lsi search --ids"):
        index.get("boats/sail.md")
