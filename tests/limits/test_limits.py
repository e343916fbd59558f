"""Past each limit of docs/limits.md comes a refusal or `limit`. Most of these would otherwise run for ever."""

import sys

import pytest

import ankyra
from ankyra.logic.parser import parse_theory
from ankyra.logic.printer import show


def nested(opening, core, closing, times):
    return "".join(opening.replace("#", str(level)) for level in range(times)) + core + closing * times


DOUBLING = "".join(f"define d{n + 1}(x) := d{n}(x + x). " for n in range(60))
SQUARING = "n(3). n(?x) & ?y = ?x * ?x => n(?y)."
PIGEONS = """sort p = 1..15. sort h = 1..14. forall i in p exists j in h at(i, j).
forall j in h, a in p, b in p (a < b => not (at(a, j) & at(b, j)))."""
# Each is short, and vast once it is written out.
VAST = {
    "definitions": f"var y in int. define d0(x) := x + x. {DOUBLING} d60(y) = 4. ?- y.",
    "counted quantifiers": nested("exists exactly 30 x# ", "p(x1). ?- q.", "", 8),
    "sets": "sort s = 1..2. " + nested("{x# in s if ", "p", "} = {y in s if q}", 22) + ". ?- q.",
    "conditionals": "var x in real. x = " + nested("(if ", "1/x", " > 1 then 1/x else 2)", 22) + ". ?- x.",
    "extremes": "sort s = 1..3. var x in s. ?- " + nested("least (1/", "x", ")", 25) + ".",
    "members in a rule": "n(1). n(?x) & "
    + nested("(if ", "?x", " in {1, 2, 3} then 1 else 2)", 22)
    + " = 1 => q. ?- q.",
    "columns": "closed p/1000000000. a | b. ?- q.",
}
SLOW = {
    "quotients": "var x in real. " + nested("1/(", "x", " + 1)", 45) + " = 3. ?- could x = 2.",
    "xor beside unless": "p(a). r(a). z(b). " + nested("(", "p(a)", " xor r(a))", 40) + " & unless z(a) => q. ?- q.",
    "grounding": "?- count(i for i in 1..19000000 if i > 2).",
    "search": f"{PIGEONS} ?- q.",
    "no finite model": "forall x exists y p(x, y). forall x not p(x, x). p(?x, ?y) & p(?y, ?z) => p(?x, ?z). ?- q.",
}


@pytest.mark.parametrize(
    ("syntax", "theory", "cause"),
    [
        ("ank", nested("(", "p", ")", 5000), "nested more than 100"),
        ("ank", "not " * 5000 + "p", "nested more than 100"),
        ("ank", " xor ".join(["p"] * 5000), "nested more than 100"),
        ("ank", f"p({'9' * 4001})", "4,000 digits"),
        ("ank", "input a. " + " & ".join(["a"] * 501) + " => p", "500 conditions"),
        ("ank", "input a. " + " xor ".join(["a"] * 60) + " => p", "20,000 parts"),
        ("datalog", nested("p(", "1", ")", 5000), "nested more than 100"),
        ("datalog", "p :- " + ", ".join(["q(1; 2)"] * 60), "100,000 rules"),
        ("tptp", f"fof(a, axiom, {'~' * 5000}p)", "nested more than 100"),
    ],
    ids=lambda value: value[:12],
)
def test_the_parsers_refuse(syntax, theory, cause):
    with pytest.raises(ankyra.TheoryError, match=cause):
        ankyra.solve(f"{theory}.", "p", syntax)


def test_a_text_that_is_too_long_is_refused():
    with pytest.raises(ankyra.InputError, match="1,000,000"):
        ankyra.ask("Ann is nice. " * 80_000, "Is Ann nice?")


@pytest.mark.parametrize(
    ("theory", "cause"),
    [
        ("?- 9 ^ 9 ^ 9 ^ 9.", "4,000 digits"),
        ("?- round(1/3, 1000000000).", "4,000 digits"),
        (f"{SQUARING} ?- n(?x).", "4,000 digits"),
        (f"sort s = 1..{10**30}. forall i in s p(i). ?- p(3).", "20,000,000 cases"),
        (f"sort s = 1..{10**30}. var f(s) in s. ?- solution(f).", "100,000 values"),
        (f"sort s = 1..{10**30}. var x in s. ?- could x = ?y.", "100,000 values"),
        ("exists at least 41 x p(x). ?- q.", "40 things"),
    ],
)
def test_a_size_past_its_limit_is_named(theory, cause):
    result = ankyra.solve(theory, timeout=None)
    assert (result.reason, cause in result.detail) == ("limit", True)


@pytest.mark.parametrize("theory", VAST.values(), ids=VAST)
def test_a_vast_statement_is_stopped_with_no_clock(theory, monkeypatch):
    monkeypatch.setattr("ankyra.logic.core.terms._MAX_PARTS", 5000)
    assert ankyra.solve(theory, timeout=None).detail == "written out in full, a statement has more than 5,000 parts"


@pytest.mark.parametrize("theory", [*SLOW.values(), VAST["sets"]], ids=[*SLOW, "reading"])
def test_the_clock_stops_each_stage(theory):
    assert ankyra.solve(theory, timeout=0.05).detail == "the time limit of 0.05 s ran out"


@pytest.mark.parametrize("theory", [SLOW["grounding"], VAST["sets"]], ids=["grounding", "reading"])
def test_the_clock_stops_a_check(theory):
    parsed = parse_theory(theory)
    premises = [{"statement": show(premise.statement), "origin": "given"} for premise in parsed.premises]
    argument = {"method": "cases", "outcome": "independent", "models": [{}, {}]}
    proof = {"format": 1, "syntax": "ank", "meaning": "classical", "premises": premises, "argument": argument}
    with pytest.raises(ankyra.LimitError, match="time limit"):
        ankyra.check(proof | {"question": show(parsed.questions[0])}, timeout=0.05)


def test_a_caller_with_little_stack_left_gets_a_limit():
    theory = nested("p & (", "p", ")", 40) + "."
    proof = ankyra.solve(theory, "p").to_json().partition('"proof":')[2][:-1]
    assert ankyra.check(proof).answer == "yes"

    def with_room(frames, call):
        depth, frame = 0, sys._getframe()
        while frame := frame.f_back:
            depth += 1
        descend = lambda left: descend(left - 1) if left else call()  # noqa: E731
        return descend(sys.getrecursionlimit() - depth - frames)

    assert with_room(70, lambda: ankyra.solve(theory, "p")).reason == "limit"
    with pytest.raises(ankyra.LimitError):
        with_room(70, lambda: ankyra.check(proof))
