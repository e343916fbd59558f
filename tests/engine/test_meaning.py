"""What theories mean, one example for each promise in docs/notation.md."""

from datetime import date
from fractions import Fraction

import pytest

import ankyra
from tests.support.outcomes import solved

BIRDS = "bird(a). bird(b). penguin(b). bird(?x) & unless penguin(?x) => flies(?x). "
PAID = "person(ann). person(bo). paid(ann, 1, 50). paid(ann, 2, 50). paid(ann, 3, 0.5). "


def folded(function):
    return PAID + f"person(?p) & ?t = {function}(?a for ?i, ?a if paid(?p, ?i, ?a)) => total(?p, ?t)."


@pytest.mark.parametrize(
    ("theory", "query", "expected"),
    [
        ("", "p", "independent"),
        ("p => q. not q.", "p", "no"),
        ("p => q. p => not q.", "p", "no"),
        ("p => q. q => r.", "p => r", "yes"),
        ("not (p & q). p.", "q", "no"),
        ("p <=> q & r. q. r.", "p", "yes"),
        ("p. not p.", "q", "inconsistent"),
        ("p(a). p(a, b).", "P(a)", "independent"),
        ("black(?x).", "black(anything)", "yes"),
        ("holiday. holiday => free(?x). tired(ann).", "free(?who)", [{"who": "ann"}]),
        ("forall x (a(x) => forall x b(x)). a(k).", "b(m)", "yes"),
        ("winner(?x) => ?x = ann.", "winner(bob)", "no"),
        ("p(a). p(b). p(?x) & p(?y) & distinct(?x, ?y) => two.", "two", "yes"),
        ("p(a). p(?x) & p(?y) & not distinct(?x, ?y) => same(?x, ?y).", "same(a, a)", "yes"),
        ("cat(tom).", "exists x cat(x)", "yes"),
        ("cat(tom). cat(?x) => not dog(?x).", "exists x dog(x)", "independent"),
        ("dog(rex). cat(?x) => not dog(?x). big(tom).", "not cat(?x)", [{"x": "rex"}]),
        ("cat(tom).", "dog(?x)", "independent"),
        ("not member(kim). not member(?x) => pays(?x).", "pays(kim)", "yes"),
        ("r(tim). r(?x) & not felon(?x) => eligible(?x).", "eligible(tim)", "independent"),
        ("p => q. not p => q. not q.", "r", "inconsistent"),
        ("age(a, 10).", "exists n (age(a, n) & n > 18)", "independent"),
        ("dose(?p, ?d) & ?d > 5 => high(?p).", "exists d dose(ann, d)", "independent"),
        ("e(?x) => f(?x). not f(2).", "e(1 + 1)", "no"),
        ("age(a, 20). age(?x, ?n) & ?n >= 18 => adult(?x). rain => wet(?x).", "adult(a)", "yes"),
        # Absences
        ("p(a). q(?x). p(?x) & unless q(?x) => r(?x).", "r(a)", "independent"),
        ("closed p/0. p. not p.", "q", "inconsistent"),
        ("closed e/1. e(ann). fired(?x) => not e(?x).", "fired(ann)", "no"),
        (BIRDS, "flies(?x)", [{"x": "a"}]),
        (BIRDS, "flies(b)", "independent"),
        (BIRDS, "penguin(a)", "independent"),
        (BIRDS, "unless penguin(a)", "yes"),
        (BIRDS + "not flies(c).", "bird(c)", "independent"),
        (BIRDS + "not flies(a).", "bird(a)", "inconsistent"),
        (BIRDS + "flies(?x) => light(?x). closed flies/1.", "flies(b)", "no"),
        ("complete ill/1. p(a). p(?x) & unless ill(?x) => well(?x).", "well(a)", "yes"),
        ("closed staff/1. boss(?x) => staff(?x).", "boss(bo)", "no"),
        ("closed staff/1. p(bo). p(?x) & not staff(?x) => guest(?x).", "guest(bo)", "yes"),
        ("closed staff/1. p(?x) & not staff(?x) => guest(?x). not guest(bo).", "p(bo)", "no"),
        ("closed staff/1.", "staff(?x)", []),
        (
            "closed kid/2, adult/1. p(a). kid(a, b). p(?x) & forall y (kid(?x, y) => adult(y)) => free(?x).",
            "free(?x)",
            "independent",
        ),
        ("b(a). b(c). q(c). q(?x) => not f(?x). b(?x) & unless not f(?x) => f(?x).", "f(?x)", [{"x": "a"}]),
        # Numbers, dates and aggregates
        ("v(7). v(?n) => half(?n / 2).", "half(?h)", [{"h": Fraction(7, 2)}]),
        ("v(-7). v(?n) => m(?n mod 3, ?n mod -3, abs(?n)).", "m(?a, ?b, ?c)", [{"a": 2, "b": -1, "c": 7}]),
        ("v(9007199254740993). v(?n) => w(?n * 3).", "w(?n)", [{"n": 27021597764222979}]),
        ("d(2024-02-28). d(?d) => due(?d + 2).", "due(?d)", [{"d": date(2024, 3, 1)}]),
        ("v(0). v(4). v(?n) & 8 / ?n = 2 & ?n != 0 => ok(?n).", "ok(?n)", [{"n": 4}]),
        ("v(0). v(?n) & (?n = 0 | 8 / ?n = 2) => ok(?n).", "ok(0)", "yes"),
        ("v(a, x). v(b, 5). numeric(b). v(?k, ?n) & ?n > 3 & numeric(?k) => big(?k).", "big(?k)", [{"k": "b"}]),
        (folded("sum"), "total(?p, ?t)", [{"p": "ann", "t": Fraction(201, 2)}, {"p": "bo", "t": 0}]),
        (folded("count"), "total(?p, ?t)", [{"p": "ann", "t": 3}, {"p": "bo", "t": 0}]),
        (folded("min"), "total(?p, ?t)", [{"p": "ann", "t": Fraction(1, 2)}]),
        (PAID, "sum(?a for ?a if exists i paid(ann, i, ?a))", Fraction(101, 2)),
        (PAID, "max(count(?i for ?i, ?a if paid(?p, ?i, ?a)) for ?p if person(?p))", 3),
        ("", "0.1 + 0.2 = 0.3", "yes"),
        (f"v(1 / {2**5000}).", "v(?x)", [{"x": Fraction(1, 2**5000)}]),
        # More than rules
        ("p | q. p => r. q => r.", "r", "yes"),
        ("p(?x) => ?x = a.", "forall x p(x)", "independent"),
        ("rain. rain => wet(?x).", "wet(?y)", "independent"),
        ("p(?x). p(?x) & ?x > 3 => q.", "q", "unsupported"),
        ("closed q/0. p(?x). p(?x) & ?x != a => q.", "q", "unsupported"),
        ("closed r/2. r(?x, ?y).", "exists x, y (r(x, y) & x != y)", "unsupported"),
        ("c(?x) => not d(?x). d(r). b(t). not c(?x) & unless b(?x) => ok(?x).", "ok(r)", "yes"),
        ("p => s. not p => s. complete z/0. s & unless z => r.", "r", "yes"),
        ("v(a, 5). v(?p, ?c) & 100 / ?c < 30 => low(?p).", "v(b, 0)", "independent"),
        ("older(father(ann), ann).", "p", "independent"),
        ("sort s = 1..3. var x in s.", "could x = 1", "yes"),
        ("a(?x) => b(?x).", "forall x (a(x) => b(x))", "yes"),
        ("?x > 3 => big(?x).", "exists x big(x)", "unsupported"),
        ("t(r). not c(z). c(?x) => a(?x). not a(r). t(?x) & unless not c(?x) => maybe(?x).", "maybe(r)", "unsupported"),
    ],
)
def test_classical_meaning(each_path, theory, query, expected):
    assert solved(theory, query) == expected


@pytest.mark.parametrize(
    ("theory", "query", "expected"),
    [
        ("red(?x) => big(?x). not big(bob).", "red(bob)", "independent"),
        ("not big(?x) => small(?x). not big(bob).", "small(bob)", "yes"),
        ("not big(?x) => small(?x). red(bob).", "small(bob)", "independent"),
        ("p => q. not p => q. not q.", "q", "no"),
        ("p. p => not q. q.", "r", "inconsistent"),
    ],
)
def test_one_way_meaning(theory, query, expected):
    assert solved(theory, query, logic="L1") == expected


@pytest.mark.parametrize(
    ("theory", "logic"), [("p. p => q.", "L0"), ("p. p => q & not r.", "L1"), (BIRDS + "q.", "L1")]
)
def test_the_result_names_its_logic(theory, logic):
    assert ankyra.solve(theory, "q").logic == logic


@pytest.mark.parametrize(
    ("theory", "words"),
    [("n(0). n(?x) => n(?x + 1).", "time limit"), ("n(2). n(?x) => n(?x * ?x).", "digits")],
)
def test_a_runaway_rule_is_a_limit(theory, words):
    result = ankyra.solve(theory, "n(-1)", timeout=0.2)
    assert (result.status, result.answer, result.reason) == ("not_proven", None, "limit")
    assert words in result.detail


def test_too_many_facts_is_a_limit(monkeypatch):
    monkeypatch.setattr("ankyra.engine.datalog.compiled.store.MAX_FACTS", 500)
    assert "n/1 is still growing" in ankyra.solve("n(0). n(?x) => n(?x + 1).", "n(-1)").detail


def test_a_long_chain_does_not_overflow_the_stack():
    theory = "at(0). at(?n) & ?n < 5000 => at(?n + 1)."
    result = ankyra.solve(theory, "at(5000)")
    assert (result.answer, len(result.steps)) == ("yes", 5002)


def test_many_disjunctions_are_not_multiplied_out():
    facts = "".join(f"c{n}(a). d{n}(a). " for n in range(60))
    rule = " & ".join(f"(c{n}(?x) | d{n}(?x))" for n in range(60)) + " => all(?x)."
    assert solved(facts + rule, "all(?x)") == [{"x": "a"}]


def test_the_question_may_stand_in_the_theory():
    assert ankyra.solve("p. ?- p.").answer == "yes"


@pytest.mark.parametrize(
    "call",
    [
        lambda: ankyra.solve("p."),
        lambda: ankyra.solve(None, "p"),
        lambda: ankyra.solve("p.", ""),
        lambda: ankyra.solve("p.", "p", syntax="prolog"),
        lambda: ankyra.solve("p.", "p", logic="L9"),
        lambda: ankyra.solve("p.", "p", timeout=0),
        lambda: ankyra.solve("p.", "1 / 0 > 2"),
        lambda: ankyra.solve("p.", "unless q"),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(ankyra.InputError):
        call()
