"""Small random problems, on which every set of edits can be tried."""

from functools import cache
from itertools import combinations, product

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import ankyra
from tests.support import random_policies
from tests.support.oracles import clingo_facts
from tests.support.programs import SMALL, as_notation
from tests.support.programs import programs as programs_with_numbers
from tests.support.random_formulas import FirstOrder
from tests.support.random_mixtures import Mixture
from tests.support.random_puzzles import Puzzle
from tests.support.writers import problems

ALL = {"most": 1000, "steps": 10**7, "timeout": None}
MORE = settings(max_examples=settings.default.max_examples // 5)
SOME = settings(max_examples=settings.default.max_examples // 14)


def subsets(items):
    return [frozenset(part) for size in range(len(items) + 1) for part in combinations(items, size)]


def minimal(sets):
    return {each for each in sets if not any(other < each for other in sets)}


def reported(found, outcome):
    return {frozenset(fact.formula for fact in way.facts) for way in found.ways if way.outcome == outcome}


BASIC = ["a(x)", "a(y)", "b(x)", "b(y)", "e(x, y)", "e(y, x)", "e(x, x)", "e(y, y)"]


@st.composite
def programs(draw):
    rules, lower = (
        ["#defined a/1. #defined b/1. #defined e/2. d(x) :- 1 = 1. d(y) :- 1 = 1. u :- e(X, Y), d(X), d(Y)."],
        ["a", "b"],
    )
    for head in "pqg":
        for _ in range(draw(st.integers(1, 2))):
            forms = [form.format(name) for name in lower for form in ("{}(X)", "not {}(X)", "e(X, Y), {}(Y)")]
            forms += [f"e(Y, X), {head}(Y)", "not e(X, _)", f"#count {{ Z : {lower[-1]}(Z), d(Z) }} = 1"]
            rules.append(
                f"{head}(X) :- {', '.join(draw(st.lists(st.sampled_from(forms), min_size=1, max_size=3)))}, d(X)."
            )
        lower.append(head)
    rules += draw(st.sampled_from([[], [], [":- a(y), not b(y)."], [":- p(x), b(x)."]]))
    return " ".join(rules), draw(st.frozensets(st.sampled_from(BASIC), max_size=4))


@SOME
@given(programs())
def test_datalog_gives_every_minimal_change_that_clingo_does(program):
    rules, stated = program

    def written(facts):
        return rules + "".join(f" {fact}." for fact in sorted(facts))

    @cache
    def holds(flipped):
        return ("x",) in (clingo_facts(written(stated ^ flipped)) or {}).get(("g", 1), ())

    result = ankyra.solve(written(stated), "g(x)", syntax="datalog")
    assume(result.answer == "no")
    found = ankyra.why_not(result, **{**ALL, "steps": 12_000})
    ways = {each for each in reported(found, "yes") if each <= set(BASIC)}
    expected = minimal([each for each in subsets(BASIC) if holds(each)])
    assert ways <= expected if found.cut_short else ways == expected
    assert all((fact.action == "remove") == (fact.formula in stated) for way in found.ways for fact in way.facts)


ATOMS = "gabcd"
_LITERALS = st.builds(lambda atom, holds: (atom, holds), st.sampled_from(ATOMS), st.booleans())
_CLAUSES = st.lists(st.lists(_LITERALS, min_size=2, max_size=3, unique_by=lambda each: each[0]), min_size=1, max_size=5)


def spelt(literal):
    return literal[0] if literal[1] else f"not {literal[0]}"


@MORE
@given(_CLAUSES)
def test_classical_clauses_give_every_minimal_addition_that_a_truth_table_does(clauses):
    worlds = [set(zip(ATOMS, values, strict=True)) for values in product([True, False], repeat=len(ATOMS))]
    worlds = [world for world in worlds if all(world.intersection(clause) for clause in clauses)]
    result = ankyra.solve("".join(" | ".join(map(spelt, clause)) + ". " for clause in clauses), "g")
    assume(result.reason == "independent")
    found = ankyra.why_not(result, **ALL)
    assert not found.cut_short
    for outcome in ("yes", "no"):
        settling = [
            frozenset(map(spelt, added))
            for added in subsets(list(product(ATOMS[1:], [True, False])))
            if {("g", True) in world for world in worlds if added <= world} == {outcome == "yes"}
        ]
        assert reported(found, outcome) == minimal(settling)


INPUTS = {"a": ["a", "not a"], "b": ["b", "not b"], "c": ["c", "not c"], "n": ["n = 0", "n = 1", "n = 2"]}
_TESTS = ["a", "not a", "b", "not b", "c", "n > 0", "n = 1", "n < 2", "(a | c)", "(b | n = 2)"]


@st.composite
def small_policies(draw):
    lines, tests = ["input a, b, c. input n in 0..2. output g."], list(_TESTS)
    for head in "pg":
        for at in range(draw(st.integers(1, 3))):
            body = " & ".join(draw(st.lists(st.sampled_from(tests), min_size=1, max_size=2)))
            overrides = f" overrides {head}{at - 1}" if at and draw(st.booleans()) else ""
            lines.append(f"rule {head}{at}{overrides}: {body} => {'not ' * (at and draw(st.booleans()))}{head}.")
        tests += ["p", "not p"] * 2
    lines += draw(st.sampled_from([[], [], ["a & c => false."], ["n = 2 & not b => false."]]))
    case = {name: draw(st.sampled_from([None, *facts])) for name, facts in INPUTS.items()}
    return ankyra.Policy("\n".join(lines)), case


def with_alternatives(way):
    """Each set that the way stands for."""
    choices = [[fact.formula, *(f"n = {value}" for value in fact.alternatives)] for fact in way.facts]
    return set(map(frozenset, product(*choices)))


@MORE
@given(small_policies())
def test_a_policy_gives_every_minimal_change_to_its_inputs(drawn):
    policy, case = drawn

    def solved(changes):
        facts = {name: next((each for each in INPUTS[name] if each in changes), case[name]) for name in INPUTS}
        return policy.solve("".join(f"{fact}. " for fact in facts.values() if fact))

    result = solved(())
    assume(result.answer == "no" or result.reason in ("incomplete", "ambiguous"))
    names = [name for name in INPUTS if result.reason != "incomplete" or not case[name]]
    options = product(*([None, *(each for each in INPUTS[name] if each != case[name])] for name in names))
    answers = {changes: solved(changes).answer for changes in (frozenset(filter(None, each)) for each in options)}
    found = ankyra.why_not(result, **ALL)
    assert not found.cut_short
    for outcome in {"yes", "no"} - {result.answer}:
        ways = set().union(*(with_alternatives(way) for way in found.ways if way.outcome == outcome))
        assert ways == minimal([changes for changes, answer in answers.items() if answer == outcome])


@SOME
@given(random_policies.policies(), random_policies.cases(), st.sampled_from(random_policies.QUESTIONS))
def test_under_any_policy_each_way_works_and_no_part_of_it_does(drawn, case, question):
    policy, stated = ankyra.Policy(drawn.text), random_policies.as_facts(case).split(". ")[:-1]

    def outcome(facts):
        gone = {fact.replaces or fact.formula for fact in facts if fact.action != "add"}
        now = [each for each in stated if each not in gone] + [f.formula for f in facts if f.action != "remove"]
        answer = policy.solve("".join(f"{each}. " for each in now), question).answer
        return (
            answer
            if answer in (None, "yes", "no")
            else ["no", "yes"][bool(answer)]
            if type(answer) is list
            else "value"
        )

    found = ankyra.why_not(policy.solve(random_policies.as_facts(case), question), steps=3000, timeout=None)
    for way in found.ways:
        assert [part for part in subsets(way.facts) if outcome(part) == way.outcome] == [frozenset(way.facts)]


_ANY_PROBLEM = st.one_of(
    *(problems(*writer) for writer in ([FirstOrder, True], [Mixture], [Puzzle])),
    st.tuples(
        programs_with_numbers(SMALL, ["+", "-"]).map(as_notation),
        st.sampled_from(["s", "q(1)", "p(0, ?k)", "r(1, 2) & not q(0)", "unless q(2)"]),
    ),
)


@MORE
@given(_ANY_PROBLEM)
def test_in_any_theory_the_facts_as_written_give_the_answer_and_no_part_of_them_does(problem):
    theory, query = problem

    def answer(facts):
        return ankyra.solve(theory + "".join(f"\n{fact.formula}." for fact in facts), query, timeout=2).answer

    try:
        result = ankyra.solve(theory, query, timeout=2)
    except ankyra.TheoryError:
        assume(False)
    found = ankyra.why_not(result, steps=5000, timeout=2)
    for obstacle in found.obstacles if result.proof else ():
        assert ankyra.solve(theory, obstacle.condition, timeout=2).answer != "yes"
    for way in found.ways:
        if all(fact.action == "add" for fact in way.facts):
            whole = answer(way.facts)
            assert whole == way.answer if way.answer in ("yes", "no") else whole is not None
            assert [part for part in subsets(way.facts) if answer(part) == whole] == [frozenset(way.facts)]
