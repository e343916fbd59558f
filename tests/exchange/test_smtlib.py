"""Exported scripts are run by z3 and cvc5, and read as their own comments say."""

from fractions import Fraction
from functools import partial

import pytest
from click.testing import CliRunner
from hypothesis import assume, given, settings

import ankyra
from ankyra.cli import main
from ankyra.exchange import read_problem
from ankyra.exchange.smtlib import write_smtlib
from tests.support.brute_force import by_brute_force
from tests.support.questions import UndecidedError, comparable
from tests.support.random_formulas import FirstOrder
from tests.support.random_puzzles import Puzzle
from tests.support.random_systems import Piecewise, Products
from tests.support.smtlib import outcome_of, run_cvc5, run_z3
from tests.support.writers import problems
from tests.support.z3_peer import ask_z3

SEATS = "sort kid = {ann, bob}. sort seat = 1..3. var at(kid) in seat. rule order: at(ann) < at(bob)."
DAYS = "sort day = {mon, tue, wed}. sort back = {wed, sun, mon}. var a, b in day. var c in back."


@pytest.mark.parametrize("run", [run_z3, run_cvc5])
@pytest.mark.parametrize(
    ("theory", "query", "outcome"),
    [
        ("p | q. p => r. q => r.", "r", "yes"),
        ("p. not p.", "q", "inconsistent"),
        ("forall x (winner(x) => x = ann).", "winner(bob)", "no"),
        ("forall x (x = ann).", "exists at least 2 x true", "no"),
        ("p(1). p(ann). p(2024-01-01). forall x (p(x) => q(x)).", "q(1) & 1 != ann & q(2024-01-01)", "yes"),
        ("var cook in thing. tall(cook). not tall(ann).", "cook = bob", "independent"),
        ("var n in int. n = 2. p(n + 1). p(ann).", "p(3)", "yes"),
        ("height(ann) > height(bob). height(bob) > 1.5.", "height(ann) > 1", "yes"),
        ("true.", "2024-03-01 - 2024-02-28", 2),
        ("var x in real. x = -7 / 2.", "round(x) + ceil(x) * floor(x) + x mod -3 + 2 ^ -1", Fraction(8)),
        ("var x in real. x = 2.345.", "round(x, 2)", Fraction("2.35")),
        ("var x, y in real. x + y = 10.", "x", "independent"),
        ("var x, y in real. y = 0. x = 1 / y.", "x", "inconsistent"),
        ("var x in real. x = 0.", "1 / x", "no value"),
        ("sort s = 1..5000. var f(s) in int. var k in s.", "must k <= 5000", "yes"),
        (f"{DAYS} a < b. b < wed.", "b", "tue"),
        (f"{DAYS} c < sun.", "must c = wed", "yes"),
        (SEATS, "choose {A: could at(ann) = 3, B: could at(ann) = 3 without order}", "B"),
        (SEATS, "determined(at) given at(ann) = 2", "yes"),
        (SEATS, "count(s for s in seat if could at(ann) = s)", 2),
        (SEATS, "least at(bob)", 2),
        (f"{SEATS} at(ann) = 3.", "could at(bob) = 1 without order", "yes"),
        (SEATS, "solutions(at) = 3", "yes"),
        (SEATS, "solution(at) given at(bob) = 2", (1, 2)),
        (SEATS, "must min(at(k) for k in kid if k != ann) > 1", "yes"),
    ],
)
def test_another_solver_gives_the_outcome(theory, query, outcome, run):
    assert outcome_of(ankyra.export(theory, query), run) == outcome


def test_a_variable_that_is_computed_with_ranges_over_numbers_or_dates():
    ages = "age(ann, 40). age(bob, 17). age(?x, ?a) & ?a >= 17.5 => adult(?x)."
    assert outcome_of(ankyra.export(ages, "adult(?who)"), run_z3) == [{"?who": "ann"}]
    births = "born(ann, 1999-12-01). born(bob, 1999-12-02). born(?p, ?d) & ?d + 30 < 2000-01-01 => old(?p)."
    assert outcome_of(ankyra.export(births, "old(?who)"), run_z3) == [{"?who": "ann"}]


@pytest.mark.parametrize(
    ("strategy", "oracle"),
    [
        pytest.param(problems(FirstOrder, False), partial(ask_z3, seconds=1), id="first-order"),
        pytest.param(problems(Puzzle), by_brute_force, id="puzzles"),
        pytest.param(problems(Piecewise), partial(ask_z3, seconds=1), id="piecewise"),
        pytest.param(problems(Products), partial(ask_z3, seconds=1), id="products"),
    ],
)
def test_a_random_problem_keeps_its_meaning(strategy, oracle):
    @settings(max_examples=settings().max_examples // 10)
    @given(strategy)
    def agrees(problem):
        try:
            assume((expected := oracle(*problem)) is not None)
            found = outcome_of(ankyra.export(*problem), run_z3)
        except (UndecidedError, ankyra.LimitError):
            assume(False)
        except ankyra.UnsupportedError as error:
            # An inconsistent theory has no least value to be tested.
            found = "inconsistent" if "finds none" in str(error) else error
        assert comparable(found) == comparable(expected)

    agrees()


@pytest.mark.parametrize("query", ["least at(bob)", "greatest at(ann) = 2", "solutions(at)"])
@pytest.mark.parametrize("wrong", [1, 4])
def test_a_value_that_ankyra_supplies_is_tested_and_not_trusted(query, wrong):
    script = write_smtlib(read_problem(SEATS, query, "ank"), lambda _: wrong)
    assert outcome_of(script, run_z3) == "Ankyra's own value is wrong"


@pytest.mark.parametrize("run", [run_z3, run_cvc5])
def test_what_a_user_wrote_stays_text(run):
    names = [
        "a|b",
        "a_b",
        "a\\\\b",
        "x) (assert false",
        "x\\n(assert false)",
        "and",
        "Int",
        "дождь",
        "2x",
        ".a",
        "",
        " ",
    ]
    facts = " ".join(f'"{name}"("{name}"). not "{name}"(z). not "{name}".' for name in names)
    different = ", ".join(f'"{name}"' for name in names)
    assert outcome_of(ankyra.export(facts, f"distinct({different}) & not select(z)"), run) == "independent"


@pytest.mark.parametrize(
    ("theory", "query", "syntax", "why"),
    [
        (
            "bird(t). penguin(p). bird(?x) & unless penguin(?x) => flies(?x).",
            "flies(t)",
            "ank",
            "no meaning in SMT-LIB",
        ),
        ("p(1).", "p(1)", "datalog", "not classical"),
        ("var x, n in int. x = 2 ^ n.", "x", "ank", "only with a whole number"),
        ("var x in real. x > 0.", "least x", "ank", "finds none"),
    ],
)
def test_what_smtlib_cannot_say_is_refused(theory, query, syntax, why):
    with pytest.raises(ankyra.UnsupportedError, match=why):
        ankyra.export(theory, query, syntax)


def test_the_command_writes_a_script(tmp_path):
    (problem := tmp_path / "a\nb.p").write_text("fof(a, axiom, p(a)). fof(c, conjecture, ? [X] : p(X)).")
    assert CliRunner().invoke(main, ["export", str(problem), "-o", str(tmp_path / "out.smt2")]).exit_code == 0
    assert outcome_of((tmp_path / "out.smt2").read_text(), run_z3) == "yes"
    printed = CliRunner().invoke(main, ["export", "-", "--query", "q"], input="p. ?- p. ?- not p.")
    assert outcome_of(printed.stdout, run_z3) == "independent"


@pytest.mark.parametrize(
    ("theory", "output", "why"),
    [
        ("p.", "out.smt2", "asks no questions"),
        ("closed p/0. ?- p.", "out.smt2", "cannot export"),
        ("p. ?- p.", "theory.ank", "is the theory itself"),
        ("p. ?- p.", "missing/out.smt2", "cannot write"),
    ],
)
def test_the_command_refuses_and_leaves_files_alone(tmp_path, theory, output, why):
    (file := tmp_path / "theory.ank").write_text(theory)
    ran = CliRunner().invoke(main, ["export", str(file), "-o", str(tmp_path / output)])
    assert (ran.exit_code, [path.read_text() for path in tmp_path.iterdir()]) == (2, [theory])
    assert why in ran.stderr
