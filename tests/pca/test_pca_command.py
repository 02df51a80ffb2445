import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA

POINTS = "x,y\n-1,-2\n-1,0\n0,0\n2,1\n0,1\n"


@pytest.fixture
def iris(run):
    found = load_iris()
    frame = pd.DataFrame(found.data, columns=list("abcd"))
    frame["species"] = found.target_names[found.target]
    frame.to_csv("iris.csv", index=False)
    return frame


def test_every_format_gives_the_same_result(run, iris):
    iris.to_csv("iris.tsv", sep="\t", index=False)
    iris.to_csv("german.csv", sep=";", decimal=",", index=False)
    iris.to_excel("iris.xlsx", index=False)
    for name in "iris.csv", "iris.tsv", "german.csv", "iris.xlsx":
        found = run("pca", name, "--components", 4, "--json").json
        assert found["explained"] == pytest.approx([0.9246, 0.0531, 0.0171, 0.0052], abs=5e-5)
        assert found["center"] == pytest.approx(iris.iloc[:, :4].mean().tolist())
        assert found["labels"] == ["species"]


def test_a_table_may_come_on_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(POINTS.encode())))
    assert run("pca", "-", "--json").json["singular_values"] == pytest.approx([10**0.5, 2**0.5])


@pytest.mark.parametrize(
    ("cell", "message"),
    [("", "missing"), ("NA", "missing"), ("1.2.3", "'1.2.3'"), ("inf", "'inf'")],
)
def test_a_bad_number_is_reported_by_row_and_column(run, cell, message):
    Path("t.csv").write_text(POINTS.replace("2,1", f"2,{cell}"))
    error = run("pca", "t.csv", status=1).err
    assert "Row 5, column 'y'" in error
    assert message in error


def test_an_ambiguous_comma_is_not_guessed(run):
    Path("t.csv").write_text("x;y\n1,250;1\n2,750;5\n")
    assert "--decimal-comma" in run("pca", "t.csv", status=1).err
    assert run("pca", "t.csv", "--decimal-comma", "--json").json["center"] == [2, 3]


def test_an_id_column_is_pointed_out_and_can_be_ignored(run, iris):
    iris.to_csv("ids.csv", index_label="id")
    assert "'id' only counts the rows" in run("pca", "ids.csv").err
    assert run("pca", "ids.csv", "--ignore", "id", "--json").json["columns"] == list("abcd")
    assert "id, a, b" in run("pca", "ids.csv", "--ignore", "ID", status=2).err


def test_a_saved_model_projects_and_reconstructs_new_rows(run, iris):
    iris[::2].to_csv("old.csv", index=False)
    iris.iloc[1::2, ::-1].to_csv("new.csv", index=False)
    run("pca", "old.csv", "--components", 2, "--save-model", "m.db")
    run("pca", "new.csv", "--model", "m.db", "--scores", "s.csv", "--reconstruction", "r.csv")
    peer = PCA(2).fit(iris.iloc[::2, :4])
    expected = peer.transform(iris.iloc[1::2, :4])
    assert pd.read_csv("s.csv")[["PC1", "PC2"]].to_numpy() == pytest.approx(expected)
    rebuilt = pd.read_csv("r.csv", index_col="species").to_numpy()
    assert rebuilt == pytest.approx(np.asarray(peer.inverse_transform(expected)))


def test_the_target_is_not_among_the_columns_and_its_curve_is_shown(run, iris):
    options = "pca", "iris.csv", "--components", "opc", "--target"
    found = run(*options, "d", "--json").json
    assert (found["columns"], found["opc"]["measure"]) == (list("abc"), "rmsd")
    assert "kappa" in run(*options, "d", "--categories").out
    assert "(kept)" in run(*options, "species", "--plot-opc", "opc.svg").out
    assert "Kappa" in Path("opc.svg").read_text()


def test_labels_stay_text_in_plots_and_spreadsheets(run, iris):
    names = {"setosa": "$x^$", "versicolor": "=1+1", "virginica": "_東京"}
    iris.replace(names).rename(columns={"a": "$a^$"}).to_csv("odd.csv", index=False)
    plots = "--plot-2d 2.svg --plot-3d 3.svg --plot-loadings l.svg --plot-scree s.pdf"
    run("pca", "odd.csv", "--label", "species", "--scores", "s.csv", *plots.split())
    for plot in "2.svg", "3.svg":
        assert all(f">{name}<" in Path(plot).read_text("utf-8") for name in names.values())
    assert "$a^$" in Path("l.svg").read_text("utf-8")
    assert Path("s.pdf").read_bytes().startswith(b"%PDF")
    assert "'=1+1" in set(pd.read_csv("s.csv")["species"])


def test_no_file_is_replaced_unasked_and_some_never(run, iris):
    Path("thesis").write_text("mine")
    before = Path("iris.csv").read_bytes()
    assert "--force" in run("pca", "iris.csv", "--scores", "thesis", status=1).err
    run("pca", "iris.csv", "--save-model", "thesis", "--force", status=1)
    run("pca", "iris.csv", "--scores", "./iris.csv", "--force", status=1)
    assert (Path("thesis").read_text(), Path("iris.csv").read_bytes()) == ("mine", before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PRAGMA application_id = 1", "is not an lsi PCA model"),
        ("PRAGMA user_version = 99", "newer lsi"),
        ("DELETE FROM fields WHERE name = 'axes'", "damaged"),
    ],
)
def test_an_unfit_model_is_refused(run, iris, change, message):
    run("pca", "iris.csv", "--save-model", "m.db")
    with closing(sqlite3.connect("m.db", isolation_level=None)) as database:
        database.execute(change)
    assert message in run("pca", "iris.csv", "--model", "m.db", status=1).err


def test_listing_the_commands_loads_no_numerical_library():
    code = "import sys, lsi.cli.commands.faces, lsi.cli.commands.compress; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "scipy", "matplotlib", "PIL"} & set(loaded)


SHOPS = ["A,10,100,10", "B,20,160,8", "C,15,180,12", "D,5,70,14", "E,12,108,9"]


def test_a_row_of_totals_is_left_out(run, write):
    write({"a.csv": "name,x,y\na,-1,-2\nb,-1,0\nc,0,0\nd,2,1\ne,0,1\nTotal,0,0\n"})
    assert run("pca", "a.csv", "--json").json["rows"] == 5


@pytest.mark.parametrize("place", [0, 3, 5])
@pytest.mark.parametrize(
    ("row", "rows"),
    [("Total,62,618,9.97", 5), ("Summe,62,618,", 5), ("Average,12.4,123.6,10.6", 5),
     (",62,618,53", 5), ("Total,9,90,10", 6), ("Summer,62,618,10", 6)],
)  # fmt: skip
def test_totals_are_known_by_name_and_figures_wherever_they_stand(run, write, place, row, rows):
    write({"a.csv": "\n".join(["shop,units,revenue,price", *SHOPS[:place], row, *SHOPS[place:]])})
    printed = run("pca", "a.csv", "--json")
    assert printed.json["rows"] == rows
    assert (f"row {place + 2}." in printed.err) == (rows == 5)


def test_subtotals_are_left_out(run, write):
    lines = *SHOPS[:2], "Subtotal,30,260,9", *SHOPS[2:], "Subtotal,32,358,11", "Total,62,618,10"
    write({"a.csv": "\n".join(["shop,units,revenue,price", *lines])})
    assert run("pca", "a.csv", "--json").json["center"] == pytest.approx([12.4, 123.6, 10.6])


def test_with_a_decimal_comma_a_point_groups_thousands(run, write):
    write({"a.csv": "x;y\n950;1\n1.200;2\n2.500;6\n"})
    assert run("pca", "a.csv", "--decimal-comma", "--json").json["center"] == [1550, 3]
    assert "1.200 may be 1.200 or 1200" in run("pca", "a.csv").err


def test_a_column_that_fills_late_is_not_taken_for_labels(run, write):
    write({"a.csv": "x,y\n" + "1,\n" * 1100 + "2,3\n"})
    assert "Row 2, column 'y': the number is missing" in run("pca", "a.csv", status=1).err


def test_a_table_on_a_later_sheet_is_pointed_to(run, iris):
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"About": ["Flowers"]}).to_excel(book, sheet_name="Cover", index=False)
        iris.to_excel(book, sheet_name="Data", index=False)
    assert "--sheet: Data" in run("pca", "a.xlsx", status=1).err
    assert run("pca", "a.xlsx", "--sheet", "Data", "--json").json["rows"] == 150
