"""What release 2.0 wrote must open, whole, in every later version. Never rewrite these files.

Each has fitted passages, one with added postings, one with none yet, and an erased one.
"""

import gzip

import pytest

import lsi


@pytest.mark.parametrize("name", ["float32.db", "int8.db"])
def test_an_index_is_searched_updated_and_refitted(project, tmp_path, name):
    packed = project / f"tests/fixtures/format-2/{name}.gz"
    (tmp_path / name).write_bytes(gzip.decompress(packed.read_bytes()))
    with lsi.Index.open(tmp_path / name) as index:
        for step in "as stored", "updated", "refitted":
            assert index.check() == [], step
            [hit] = index.search("foxes", mode="lexical", where="kind=wild")
            assert (hit.id, hit.title, hit.location) == ("notes/fox.md", "Fox", "notes/fox.md:8")
            assert index.search("word0 word5", mode="latent")[0].id == "d0"
            found = index.search("numbat quokka badger", mode="lexical")
            assert {hit.id for hit in found} == {"added", "later"}
            assert index.info().skipped == [("notes/empty.txt", "empty")]
            index.add([lsi.Document("new", "a wombat")], rebuild=step == "updated")
