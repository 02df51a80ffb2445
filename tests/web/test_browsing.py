from collections import Counter
from datetime import date, timedelta

import pytest

import lsi
from lsi.web import browsing
from lsi.web.browsing import browse


def facets(found):
    return {facet["field"]: facet for facet in found["facets"]}


@pytest.mark.parametrize("q", ["", "printer", "laptop batt", "engine", "van -grinding", "flood"])
@pytest.mark.parametrize("where", [[], ["team=IT"], ["site=York", "site=Hull", "cost>300"]])
def test_a_count_is_the_number_of_hits_that_choosing_it_gives(mixed, q, where):
    typed = {"operators": True, "prefix": True}
    found = browse(mixed, q, 5, where=where, **typed)
    assert found["is_exact"]
    assert found["total"] == len(mixed.search(q, 1000, where=where, sort="id", **typed))
    for name in "site", "ext", "dir":
        others = [text for text in where if not text.startswith(name)]
        for value, count in facets(found).get(name, {"counts": []})["counts"]:
            assert count == len(mixed.search(q, 1000, where=[*others, f"{name}={value}"], **typed))


def test_a_large_index_counts_the_holders_of_a_word_and_says_that_it_may_miss_some(
    mixed, tickets, monkeypatch
):
    monkeypatch.setattr(browsing, "_SMALL_INDEX", 0)
    found = browse(mixed, "printer")
    holders = [ticket for ticket in tickets if "printer" in ticket["text"]]
    assert (found["total"], found["is_exact"], found["has_more"]) == (len(holders), False, True)
    assert dict(facets(found)["site"]["counts"]) == Counter(ticket["site"] for ticket in holders)


def test_each_kind_of_field_gets_its_kind_of_facet(build):
    def fields(n):
        return {
            "tags": ["Red", "red", "blue"][: 2 + n % 2] if n else [],
            "due": [str(date.today() - timedelta(3 * n)), "2001-01-01"],
            "price": n * 1.5,
            "stars": n % 5,
            "serial": f"x{n}",
            "same": "everywhere",
            "remark": f"{n % 2} " + "A long remark. " * 9,
            "a=b": n % 2,
        }

    index = build([lsi.Document(str(n), f"Item {n}", fields=fields(n)) for n in range(30)])
    found = facets(browse(index))
    kinds = {"tags": "values", "due": "dates", "price": "numbers", "stars": "values"}
    assert {name: facet["kind"] for name, facet in found.items()} == kinds
    assert [(tag.lower(), n) for tag, n in found["tags"]["counts"]] == [("red", 29), ("blue", 15)]
    assert found["price"]["bounds"] == ["0.0", "43.5"]
    assert dict(found["due"]["counts"])["7d"] == 3
    for period, count in found["due"]["counts"]:
        assert browse(index, where=[f"due>={period}"])["total"] == count


def test_copies_are_folded_however_many_there_are(build):
    texts = {f"copy{n}": "The fox ran." for n in range(50)}
    index = build(texts | {f"other{n}": f"The fox ran past hill{n} and home." for n in range(3)})
    found = browse(index, "fox ran", 2)
    first, second = found["hits"]
    assert ({first["id"], *first["copies"]}, second["copies"]) == (set(texts), [])
    assert (found["total"], found["has_more"]) == (53, True)


def test_an_emptied_index_is_browsed(build):
    index = build([lsi.Document(id, "A fox.", fields={"den": id}) for id in "ab"])
    index.remove(["a", "b"])
    for q in "", "fox":
        found = browse(index, q)
        assert (found["hits"], found["total"], found["facets"]) == ([], 0, [])
