"""What the forms beyond rules mean, one case at a time. Each proof goes through JSON."""

import os
import subprocess
import sys
from datetime import date
from fractions import Fraction

import pytest

import ankyra
from ankyra import TheoryError, TheoryWarning
from ankyra.engine import decide
from ankyra.logic.parser import parse_question, parse_statement, parse_theory
from ankyra.logic.problem import Premise, Problem
from tests.support.outcomes import solved

ROW = "sort c = {a, b, d}. sort s = 1..3. var pos(c) in s. distinct(pos(x) for x in c). rule r: pos(a) < pos(b)."
AGES = "age(?x, ?a) & ?a >= 18 => adult(?x). p | q."
BIRDS = "bird(t). bird(p). penguin(p). bird(?x) & unless penguin(?x) => flies(?x) | glides(?x). not glides(t)."


def rows(name, *values):
    return [{name: value} for value in values]


@pytest.mark.parametrize(
    ("theory", "query", "expected"),
    [
        # Things.
        ("define superman := clark. flies(superman).", "flies(clark)", "yes"),
        ("var m in thing. guilty(m). not guilty(ann).", "m = ann", "no"),
        ("var m in thing. guilty(m).", "m = ann", "independent"),
        ("exists exactly 1 x cat(x). cat(tom).", "cat(rex)", "no"),
        ("father(ann) = bob. tall(father(ann)).", "tall(bob)", "yes"),
        ("father(ann) = bob.", "father(ann)", "bob"),
        ("on(ann, floor(house)). floor(house) = ground.", "on(ann, ground)", "yes"),
        ("height(a) > height(b). height(b) > height(c).", "height(a) > height(c)", "yes"),
        ("height(ann) = 170. height(bob) = height(ann) + 5.", "height(bob)", 175),
        ("q(b) | s. u(a).", "p(?who) | exists x u(x)", rows("who", "a", "b")),
        ("sort s = {a, b}. forall x (x in s). k(a) xor k(b).", "exists exactly 1 x in s k(x)", "yes"),
        ("rule r: n(?x) => ?x > 3. exists x q(x). q(?x) & r => s(?x).", "exists x s(x)", "yes"),
        ("define likes_all(x) := forall y likes(x, y). forall y likes_all(y).", "likes(a, b)", "yes"),
        # Things and numbers.
        (AGES, "forall y, n (age(y, n) & n >= 21 => adult(y))", "yes"),
        ("age(ann, 20) | age(ann, 30).", "exists x, a (age(x, a) & a > 18)", "yes"),
        ("sort s = 1..3. var f(s) in s. forall x p(x). p(?x) & ?x in s => f(?x) = 2.", "f(1 + 2)", 2),
        ("man(?x) | woman(?x). var x in int. x = 2 + 1. not man(x).", "woman(3)", "yes"),
        ("p | q.", "forall x in real (x > 1 => x > 0)", "yes"),
        ("exists x p(x). forall x (p(x) => x > 3 & q(x)).", "exists x q(x)", "unsupported"),
        ("n(1). n(?x) & ?x < 4 & ?y = ?x + 1 => n(?y).", "must n(?v)", "unsupported"),
        ("forall i in 4..6 p(i).", "must p(?v)", rows("v", 4, 5, 6)),
        # Puzzles.
        (ROW, "solutions(pos)", 3),
        (ROW, "solutions(pos) without r", 6),
        (ROW, "solutions(pos) given pos(b) > 5", 0),
        (ROW, "determined(pos) given pos(b) = 2", "yes"),
        (ROW, "solution(pos)", "independent"),
        (
            ROW,
            "solution(pos(a), pos(d)) given pos(b) = 2",
            [{"unknown": "pos(a)", "value": 1}, {"unknown": "pos(d)", "value": 3}],
        ),
        (ROW, "greatest pos(a)", 2),
        (ROW, "could pos(?x) = 1", rows("x", "a", "d")),
        (ROW, "{x in c if could pos(x) = 3} = {b, d}", "yes"),
        (ROW, "count(k for k in s if could pos(a) = k)", 2),
        (ROW, "must (r <=> not pos(b) < pos(a)) without r", "yes"),
        (ROW, "pos(a) = 1 given pos(b) = 3", "independent"),
        (ROW, "could pos(a) = 1 given pos(b) = 1", "no"),
        (ROW, "choose {A: could pos(a) = 3, B: could pos(b) = 1}", "ambiguous"),
        ("rule r: p. rule s: not p.", "could p without s", "yes"),
        ("sort c = {a, b, d}. chosen(a).", "solutions(chosen)", 4),
        ("sort up = {a, b}. sort down = {b, a}. var x, y in down. x < y.", "x", "b"),
        ("sort level = 1..3. var floor(level) in level. floor(1) = 3.", "floor(1)", 3),
        ("sort day = {2024-02-28, 2024-03-01}. var x, y in day. x < y.", "x + 1", date(2024, 2, 29)),
        ("determined(ann). sort s = 1..2. var x in s.", "determined(x)", "independent"),
        ("p <=> q. q <=> not p.", "p", "inconsistent"),
        # Numbers.
        ("var x in real. x = round(-2.5) + round(1.005, 2) + 2 ^ -2 + min(3, 1, 2).", "x", Fraction(-74, 100)),
        ("var x in real. x >= 0.", "x mod 2", "independent"),
        ("var x in int. x * x = 49. x > 0. x < 100.", "x", 7),
        ("var x in real. x * x = 2.", "x", "unsupported"),
        ("var x, y in int. x = 2 * y. x mod 2 = 1.", "x", "inconsistent"),
        ("var x, y in real. y = 0 | y = 2. x = 4.", "x / y", "independent"),
        ("var x in real. var y in int. x = (if member then 5 * y else x).", "3 * x", "independent"),
        ("sort s = 1..1000000. var x, y in s. x < y. y < x.", "x", "inconsistent"),
        ("sort big = 1..5000. var k in big. k <= max(k, 0).", "least k", 1),
        ("var x, y in real. y = (if x < y then y else 3). 2 = x.", "y", "independent"),
        ("forall y t(f(y), y, a).", "forall v (forall y t(f(y), y, a) | not r(a, a))", "yes"),
        ("var x, y in real. 2 * y = x. y = 3.", "x + y", 9),
        ("var x, y in real. y = 2 * x. x = 3. y < 5.", "x", "inconsistent"),
        ("var x, y in int. x = 3. y = x / 2.", "x", "inconsistent"),
        ("var x, y in real. x = 3. y = 1 / (x - 3).", "x", "inconsistent"),
        ("var x, y in real. x = 3. y > x. y < x.", "x", "inconsistent"),
        ("var x in real. x > 2.", "least x", "unsupported"),
        ("sort d = {2024-01-01, 2024-01-05}. var x in d.", "max(y for y in d if y <= x) = x", "yes"),
        ("sort s = {a, b}. var w in s. q(if p then w else 1). not q(1).", "p", "yes"),
        ("var i in int. i = 2 + 3. forall x p(x). q(a).", "p(?x) & q(?x)", rows("x", "a")),
        ("var i in int. i = 2 + 3. forall x (x in {a, 2, 3}).", "i", 5),
        ("var z in real. q(z). forall v in int (q(v) => r).", "r", "independent"),
        ("age(ann, years(ann)). age(?x, ?a) & ?a >= 18 => adult(?x).", "adult(ann)", "independent"),
        ("forall x exists a age(x, a). age(?x, ?a) & ?a >= 18 => adult(?x). age(bob, 40).", "adult(bob)", "yes"),
        ("forall x exists a age(x, a). age(?x, ?a) & ?a + 1 >= 18 => adult(?x). p(ann).", "adult(ann)", "independent"),
        ("exists x p(x). forall x (p(x) => x > 3). forall x (p(x) => x < 2).", "q", "unsupported"),
        ("sort s = 1..3. var x in s. rule r: x = 1.", "(could x = 2 without r) given must x = 1", "yes"),
        ("var x, y, z in real. x = 0. y = 0.5. z = x - y. y mod z != x.", "x", "inconsistent"),
        # Closed strata beside the rest.
        ("v(a, 1). v(b, 2). big(a).", "sum((if big(?k) then ?n else 10) for ?k, ?n if v(?k, ?n))", 11),
        ("complete p/0. r(a). r(b). unless r(if p then a else b) => s.", "s", "independent"),
        ("n(0). e(2). n(?x) & unless e(0) & ?x not in 1..2 => not p(?x). define z := true.", "p(0)", "no"),
        (BIRDS, "flies(t)", "yes"),
        ("n(2). e(1). n(?x) & unless e(0) => not p(if ?x in 1..2 then ?x else 3).", "p(2)", "no"),
        ("n(1). p(0). p(1). e(1). n(?x) & unless e(2) => not p(if q(?x) then 0 else ?x).", "n(1)", "inconsistent"),
        (BIRDS, "flies(p)", "independent"),
        ("closed e/1. e(a). e(?x) => f(?x) | g(?x).", "exists x (e(x) & x != a)", "no"),
        ("sort s = {a, b}. closed e/1. e(a). count(y for y in s if p(y)) = 1. e(?x) => p(?x).", "p(b)", "no"),
        ("paid(a, 1, 5). paid(a, 2, 5). var t in int. t = 2 * sum(?n for ?i, ?n if paid(a, ?i, ?n)).", "t", 20),
        ("p(a) | p(b). e(c). p(?x) & unless e(?x) => q(?x).", "q(a) | q(b)", "yes"),
        ("p(a) | p(b). e(c). p(?x) & unless e(?x) => q(?x). not q(a).", "p(a)", "unsupported"),
        ("closed p/1. p(a) | p(b).", "p(a)", "unsupported"),
        ("rule r: paid(a, 5). paid(b, 6).", "sum(?n for ?p, ?n if paid(?p, ?n)) without r", "unsupported"),
    ],
)
def test_meaning(theory, query, expected):
    assert solved(theory, query) == expected


def test_rules_have_the_same_operations():
    fees = "m(a, 5). m(b, 1). m(?x, ?n) => fee(?x, if ?n in {5, 6} then round(?n * 1.25, 1) else max(?n, 2) ^ 2)."
    total = "?t = sum(if ?f in 1..4 then floor(?f / 3) else ?f for ?x, ?f if fee(?x, ?f)) => total(?t)."
    result = ankyra.solve(fees + total, "total(?t)")
    assert (result.answer, result.logic) == (rows("t", Fraction(73, 10)), "L1")


@pytest.mark.parametrize(
    ("theory", "logic"),
    [("p | q.", "L2"), ("sort s = 1..2. var x in s.", "csp"), ("var x in int.", "arithmetic"), ("p. q => p.", "L0")],
)
def test_the_theory_alone_picks_the_logic(theory, logic):
    assert ankyra.solve(theory, "p").logic == logic


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("var x in slot.", "there is no sort slot"),
        ("pos(a, b) = 1.", "pos takes 1 argument, and has 2 here"),
        ("pos(a) + b = 2.", "`+` has no meaning for b, which is a name"),
        ("pos(a) = tow.", "`=` has no meaning for tow"),
        ("pos(a).", "pos is a value"),
        ("define f(x) := f(x) + 1. f(1) = 2.", "f is defined in terms of itself"),
        ("sort sub in c = {a, z}.", "not in the sort c"),
        ("var a in s.", "a is already a member of a sort"),
        ("(pos(a), pos(b)) = (1, 2, 3).", "the same length"),
    ],
)
def test_an_error_names_its_line_and_cause(statement, message):
    with pytest.raises(TheoryError) as raised:
        ankyra.solve(f"{ROW}\n{statement}", "true")
    assert raised.value.line == 2
    assert message in raised.value.message


@pytest.mark.parametrize(("query", "doubt"), [("could pos(dd) = 1", "did you mean d"), ("c(a)", "c is a sort")])
def test_a_likely_slip_draws_a_warning(query, doubt):
    with pytest.warns(TheoryWarning, match=doubt):
        ankyra.solve(ROW, query)


@pytest.mark.parametrize(
    ("theory", "hypotheses", "query", "used"),
    [
        ("p | q.", ["p => r", "s", "q => r"], "r", ["H1", "H3"]),
        ("p(a) | r(a).", ["q(7)"], "exists x (x != a)", ["H1"]),
        ("var x, y in real. y = 2 * x.", ["z(a)", "x = 4"], "y", ["H2"]),
    ],
)
def test_just_the_hypotheses_that_are_needed_are_listed(theory, hypotheses, query, used):
    guessed = (Premise(parse_statement(each), "hypothesis", label=f"H{n}") for n, each in enumerate(hypotheses, 1))
    result = decide(Problem((*parse_theory(theory).premises, *guessed), parse_question(query)))
    assert (result.status, [hypothesis.label for hypothesis in result.hypotheses]) == ("proven_under", used)


def test_long_chains_and_many_bindings_need_no_round_each():
    links = " ".join(f"e(n{i}, n{i + 1})." for i in range(400))
    rules = "r(n0) | s(n0). r(?x) & e(?x, ?y) => r(?y). s(?x) & e(?x, ?y) => s(?y)."
    assert ankyra.solve(links + rules, "r(n400) | s(n400)").answer == "yes"
    rules = "e(?x, ?y) => m(?x) | w(?x). m(?x) | w(?x) => h(?x)."
    assert len(ankyra.solve(links + rules, "h(?x)").answer) == 400


def test_a_shortage_is_found_by_counting():
    rota = """sort nurse = 1..5. sort day = 1..14. sort shift = {off, early, late}. var works(nurse, day) in shift.
        forall d in day (count(n for n in nurse if works(n, d) = off) = 2).
        forall n in nurse (count(d for d in day if works(n, d) = off) >= 6)."""
    assert solved(rota, "could true") == "inconsistent"


@pytest.mark.parametrize(
    "theory",
    [
        "forall x exists y less(x, y). less(?x, ?y) & less(?y, ?z) => less(?x, ?z). not less(?x, ?x).",
        "sort s = 1..200. forall a, b, c in s (p(a, b) | p(b, c) | p(c, a)).",
    ],
)
def test_the_time_limit_covers_search_and_grounding(theory):
    assert ankyra.solve(theory, "q", timeout=0.2).reason == "limit"


def test_the_bytes_do_not_depend_on_the_hash_seed():
    problems = [(ROW, "choose {A: could pos(a) = 3, B: must pos(b) > 1}"), (BIRDS, "flies(?x)"), (AGES, "adult(ann)")]
    problems += [("var x, y in real. x + y = 10. x >= 2. y > 3.", "x"), ("f(a) = f(b). f(b) = c. p(c).", "p(f(a))")]
    script = f"import ankyra\nfor problem in {problems!r}: print(ankyra.solve(*problem).to_json())"
    runs = (
        subprocess.run(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}, capture_output=True, check=True
        )
        for seed in ("1", "2", "3")
    )
    assert len({run.stdout for run in runs}) == 1
