from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

import ankyra
from tests.support.outcomes import outcome

PATHS = "path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z)."


@pytest.mark.parametrize("label", [int, lambda node: node * 1_000_003, lambda node: node << 40, "n{}".format])
def test_a_large_closure_agrees_with_scipy(label):
    edges = np.random.default_rng(0).integers(0, 400, (700, 2))
    graph = csr_array((np.ones(len(edges)), edges.T.astype(np.int32)), shape=(400, 400))
    reaches = graph @ np.isfinite(shortest_path(graph)) > 0
    db = ankyra.Reasoner(PATHS)
    db.add("edge", [(label(x), label(y)) for x, y in edges.tolist()])
    assert db.count("path") == reaches.sum() > 50_000
    assert set(db.rows("path")) == {(label(x), label(y)) for x, y in np.argwhere(reaches).tolist()}
    assert outcome(db.solve("path({}, {})".format(*db.rows("path")[-1]))) == "yes"


def test_a_proof_holds_only_the_rows_that_it_needs(each_path):
    db = ankyra.Reasoner(PATHS)
    db.add("edge", np.array([[1, 2], [2, 3], [777, 888]]))
    for query, expected in [("path(1, 3)", "yes"), ("path(2, 1)", "no"), ("path(1, Y)", [{"Y": 2}, {"Y": 3}])]:
        result = db.solve(query)
        assert outcome(result) == expected
        assert "777" not in result.to_json()


def test_a_new_row_can_take_a_conclusion_away(each_path):
    db = ankyra.Reasoner("free(X) :- seat(X), not taken(X). #defined taken/1.")
    db.add("seat", [(1,), (2,)])
    db.add("free", [(2,)])
    assert db.count("free") == 2
    db.add("taken", [(1,), (2,)])
    assert db.rows("free") == [(2,)]


def test_a_value_is_the_same_from_a_row_and_from_the_theory(each_path):
    db = ankyra.Reasoner('known(0.1). known(2). known("é"). known(2024-02-29). v(?x) & known(?x) => hit(?x).', "ank")
    db.add("v", [(0.1,), (Decimal("0.10"),), (2.0,), (np.int8(2),), ("e\u0301",), (date(2024, 2, 29),), ("2",)])
    db.add("v", np.array([[0.1]], np.float32))
    assert db.count("v") == 5
    assert set(db.rows("hit")) == {(Fraction(1, 10),), (2,), ("é",), (date(2024, 2, 29),)}


@pytest.mark.parametrize(
    ("relation", "rows", "words"),
    [
        ("edges", [(1, 2)], "does not mention edges"),
        ("edge", [(1, 2, 3)], "3 values; the theory has 2"),
        ("edge", [(1, 2), (3,)], "row 2 has 1 values"),
        ("edge", [(1, 2), "ab"], "row 2 is 'ab'"),
        ("edge", [(1, 2), (3, None)], "row 2, column 2"),
        ("edge", [(1, 2), (True, 2)], "row 2, column 1"),
        ("edge", [(datetime(2024, 1, 1), 2)], "row 1, column 1"),
        ("edge", np.array([[1, np.nan]]), "row 1, column 2"),
        ("edge", np.array([[1, 2]], "timedelta64[s]"), "row 1, column 1"),
        ("edge", np.array([["2024-01-01", "20000-01-01"]], "datetime64[D]"), "row 1, column 2"),
        ("edge", [(1, Decimal("1e99999999"))], "row 1, column 2"),
        ("edge", np.arange(2), "2 dimensions"),
    ],
)
def test_bad_rows_add_nothing(relation, rows, words):
    db = ankyra.Reasoner(PATHS + "edge(8, 9).")
    with pytest.raises(ankyra.InputError, match=words):
        db.add(relation, rows)
    assert db.rows("path") == [(8, 9)]


def test_a_run_that_was_cut_short_leaves_no_partial_answer():
    db = ankyra.Reasoner("n(0). n(X + 1) :- n(X), not stop(X). #defined stop/1.", timeout=0.05)
    with pytest.raises(ankyra.LimitError):
        db.count("n")
    assert db.solve("n(1)").reason == "limit"
    db.add("stop", [(3,)])
    assert db.rows("n") == [(0,), (1,), (2,), (3,)]


def test_contradictory_facts_are_not_counted():
    db = ankyra.Reasoner("p(1). :- p(1).")
    with pytest.raises(ankyra.InputError, match="contradict"):
        db.count("p")
    assert outcome(db.solve("p(1)")) == "inconsistent"


def test_a_question_leaves_no_supposition_behind(each_path):
    db = ankyra.Reasoner("cat(?x) => pet(?x). cat(?x) => not dog(?x).", "ank")
    db.add("dog", [("rex",)])
    assert [outcome(db.solve(query)) for query in ("cat(tom)", "cat(rex)", "pet(tom)")] == [
        "independent",
        "no",
        "independent",
    ]
    assert db.rows("pet") == []
