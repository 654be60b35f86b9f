import csv

import numpy as np
import pytest

from factionwatch.streams.results.export_columns import Column
from factionwatch.tools.library.table_csv import write_columns


def read_back(path, cell, separator=","):
    write_columns(
        path / "out.csv",
        {"cell": Column(np.array([str(cell)], object)), "next": Column(np.ones(1))},
    )
    with (path / "out.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))[1]


@pytest.mark.parametrize(
    "cell",
    [
        "did:plc:ann",
        "https://a.example/@ann?b=1",
        "9007199254740993",
        "-0.5",
        -3,
        "a-b",
        "é, \n",
        "",
    ],
)
def test_ordinary_values_are_unchanged(tmp_path, cell):
    assert read_back(tmp_path, cell) == [str(cell), "1.0"]


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"])
def test_a_formula_becomes_text(tmp_path, cell):
    assert read_back(tmp_path, cell)[0].startswith("'")


def test_nor_does_one_appear_where_semicolons_separate(tmp_path):
    assert read_back(tmp_path, "a;=1+1", ";") == ["a", "'=1+1,1.0"]
