"""Tuples, arrays and frames, in and out."""

import subprocess
import sys
from collections import namedtuple
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ankyra
from tests.support.data import holding, integers, names, numbers, typed, values

GIVEN = {
    "name": ["007", "e\u0301", "", "Лев", "5"],
    "count": [1, -(2**40), 2**30, 0, 7],
    "share": [0.1, 2.0, 1e-7, -1e22, 1 / 3],
    "day": [date(2024, 2, 29), date(1969, 12, 31), date(1700, 1, 1), date(2200, 1, 1), date(2024, 2, 29)],
}
SHARES = [Fraction(1, 10), 2, Fraction(1, 10**7), -(10**22), Fraction("0.3333333333333333")]
EXPECTED = list(zip(["007", "é", "", "Лев", "5"], GIVEN["count"], SHARES, GIVEN["day"], strict=True))
ROWS = list(zip(*GIVEN.values(), strict=True))
FORMS = {
    "tuples": lambda: ROWS,
    "lists": lambda: map(list, ROWS),
    "named tuples": lambda: [namedtuple("Row", GIVEN)(*row) for row in ROWS],
    "objects": lambda: np.array(ROWS, object),
    "records": lambda: np.array(ROWS, list(zip(GIVEN, ["U3", ">i8", ">f8", "M8[D]"], strict=True))),
    "pandas": lambda: pd.DataFrame(GIVEN),
    "pandas, timestamps": lambda: pd.DataFrame(GIVEN).astype({"day": "datetime64[s]", "name": "category"}),
    "pandas, nullable": lambda: pd.DataFrame(GIVEN).astype({"count": "Int64", "share": "Float64", "name": object}),
    "pandas, on Arrow": lambda: pa.table(GIVEN).to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": lambda: pl.DataFrame(GIVEN),
    "Polars, categories": lambda: pl.DataFrame(GIVEN).cast({"name": pl.Categorical, "day": pl.Datetime("ms")}),
    "Arrow": lambda: pa.table(GIVEN),
    "Arrow, in slices": lambda: pa.concat_tables([pa.table(GIVEN).slice(2), pa.table(GIVEN).slice(0, 2)]),
    "Arrow, a batch": lambda: pa.record_batch(GIVEN),
    "Arrow, a stream": lambda: pa.table(GIVEN).to_reader(2),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_values(each_loader, form):
    db = holding(4)
    db.add("p", FORMS[form]())
    assert typed(db.rows("p")) == typed(EXPECTED)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (np.array([0.1, 16777216], np.float32), [Fraction(1, 10), 16777216]),
        (pa.array([0.1], pa.float32()), [Fraction(1, 10)]),
        (np.array([2**64 - 1, 3], np.uint64), [2**64 - 1, 3]),
        (np.array([-128], np.int8), [-128]),
        (pa.array([Decimal("2.50"), Decimal("0.00000001")]), [Fraction(5, 2), Fraction(1, 10**8)]),
        (pd.Series(["a", 1]), ["a", 1]),
        (pl.Series(["a", "b"]), ["a", "b"]),
        ([(StrEnum("Colour", "red").red,), (np.str_("b"),)], ["red", "b"]),
        (pd.Index([4, 5]), [4, 5]),
        (list(np.array([[4], [5]])), [4, 5]),
        (np.array([]), []),
        (pd.DataFrame(), []),
    ],
)
def test_one_column(each_loader, column, expected):
    db = holding(1)
    db.add("p", column)
    assert typed(db.rows("p")) == typed(zip(expected, strict=True))


@settings(max_examples=50)
@given(floats=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_a_float_is_its_shortest_decimal(each_loader, floats):
    db = holding(1)
    db.add("p", np.array(floats))
    assert set(db.rows("p")) == {(Fraction(repr(number)),) for number in floats}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([(1,)] * 4 + [(None,)], "row 5, column 1: None is a missing value"),
        ([("a",)] * 4 + [("\ud800",)], "row 5, column 1: .* is not valid Unicode"),
        ([(1,)] * 4 + [(True,)], "row 5, column 1: True is not a name"),
        ([(1,)] * 4 + [(10**5000,)], "row 5, column 1: .* more than 4,000 digits"),
        ([(1,)] * 4 + [(1, 2)], "row 5 has 2 values"),
        ([(1,)] * 4 + ["a"], "row 5 is 'a', not a tuple"),
        (np.array([1, 2, 3, 4, np.nan]), "row 5, column 1: .* is a missing value"),
        (np.array([1, np.inf]), "row 2, column 1: .* is not a finite number"),
        (np.ma.array([1, 2], mask=[False, True]), "row 2, column 1: .* is a missing value"),
        (np.array([True]), "row 1, column 1"),
        (pd.DataFrame({"x": ["a", None]}), r"row 2, column 1 \(x\): .* is a missing value"),
        (pd.DataFrame({"x": [1, None]}, dtype="Int64"), "row 2, .* is a missing value"),
        (pd.DataFrame({"x": ["a", None]}, dtype="category"), "row 2, .* is a missing value"),
        (pd.DataFrame({"x": [datetime(2024, 1, 1), None]}), "row 2, .* is a missing value"),
        (pd.DataFrame({"x": [datetime(2024, 1, 1), datetime(2024, 1, 1, 9)]}), "row 2, .* is not a name"),
        (pd.DataFrame({"x": [datetime(2024, 1, 1, tzinfo=UTC)]}), "row 1, .* is not a name"),
        (pd.DataFrame({"x": pd.period_range("2020", periods=2)}), "row 1, .* convert the column"),
        (pl.DataFrame({"x": [1, None]}), "row 2, .* is a missing value"),
        (pl.DataFrame({"x": [1.5, float("nan")]}), "row 2, .* is a missing value"),
        (pa.table({"x": pa.chunked_array([["a"], ["b", None]])}), "row 3, .* is a missing value"),
        (pa.table({"x": [[1]]}), "row 1, .* is not a name"),
        (pa.table({"x": [1], "y": [2]}), "the rows have 2 values; the theory has 1"),
        ({"x": [1]}, "not dict"),
        ("p.csv", "`load` reads a file"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_added(each_loader, rows, words):
    db = holding(1)
    with pytest.raises(ankyra.InputError, match=words):
        db.add("p", rows)
    assert db.count("p") == 0


@pytest.mark.parametrize("export", ["to_numpy", "to_arrow", "to_pandas", "to_polars"])
@settings(max_examples=40)
@given(column=st.one_of(*(st.lists(kind, max_size=4) for kind in (names, integers, numbers, st.dates(), values))))
def test_what_is_exported_adds_the_same_facts(each_loader, export, column):
    rows, db, again = list(enumerate(column)), holding(2), holding(2)
    db.add("p", rows)
    again.add("p", getattr(db, export)("p"))
    assert typed(again.rows("p")) == typed(rows)


def test_exported_columns_have_plain_types():
    db = holding(4)
    db.add("p", ROWS)
    table = db.to_arrow("p", list(GIVEN))
    assert table.schema == pa.schema(
        zip(GIVEN, [pa.large_string(), pa.int64(), pa.float64(), pa.date32()], strict=True)
    )
    assert sorted(db.to_pandas("p", list(GIVEN))["share"]) == sorted(GIVEN["share"])
    assert db.to_polars("p").dtypes == [pl.String, pl.Int64, pl.Float64, pl.Date]
    with pytest.raises(ankyra.InputError, match="4 different names"):
        db.to_arrow("p", ["a", "a", "b", "c"])


def test_an_exported_array_is_the_callers_own():
    db, rows = holding(2), np.arange(4000, dtype=np.int32).reshape(-1, 2)
    db.add("p", rows)
    rows[:] = 0
    db.to_numpy("p")[:] = 0
    assert sorted(db.to_numpy("p").ravel()) == list(range(4000))


def test_small_data_loads_no_heavy_library(tmp_path):
    (tmp_path / "p.csv").write_text("x\nann\n1.5\n")
    program = (
        "import ankyra, sys; db = ankyra.Reasoner('q(X) :- p(X).'); db.load('p', 'p.csv'); db.add('p', [('bob',)]);"
        "print(len(db.rows('q')), {'numpy', 'numba', 'pyarrow', 'pandas'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout == "3 set()\n"
