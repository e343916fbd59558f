import pytest

from ankyra.inquiry import Inquiry
from ankyra.inquiry.gaps import find_gaps
from ankyra.inquiry.lint import lint
from ankyra.logic.parser import parse_question, parse_theory
from ankyra.logic.problem import Premise, Problem, Quote


def problem(theory):
    """Each statement is its own quote."""
    parsed = parse_theory(theory)
    quotes = [Quote(number, number + 1, line.strip()) for number, line in enumerate(theory.split(". "))]
    premises = (
        Premise(premise.statement, quote=quote) for premise, quote in zip(parsed.premises, quotes, strict=False)
    )
    return Problem(tuple(premises), parsed.questions[0])


@pytest.mark.parametrize(
    ("theory", "slip"),
    [
        ("Team(a). team(?x) => plays(?x). ?- plays(a).", "`Team` and `team`"),
        ("teams(a). team(?x) => plays(?x). ?- plays(a).", "`teams` and `team`"),
        ("is_red(a). red(?x) => hot(?x). ?- hot(a).", "`is_red` and `red`"),
        ("big(new_york). ?- big(newyork).", "`new_york` and `newyork`"),
        ("owns(a). owns(?x, ?y) => rich(?x). ?- rich(a).", "`owns` is used with 1 and with 2"),
        ("cat(tom). cat(x) => pet(x). ?- pet(tom).", "a variable is ?x"),
        ("cat(tom). ?- feline(tom).", "no statement speaks of the query's `feline`"),
        ("employer(a). employee(plan_a). employee(plan). ?- employer(plan).", None),
        ("engine(x). engine(?x) => car(?x). ?- car(x).", None),
        ("sort s = {x, y}. p(x) => p(y). ?- p(y).", None),
    ],
)
def test_lint_finds_just_the_slip(theory, slip):
    assert [slip in found for found in lint(problem(theory))] == ([True] if slip else [])


def test_the_gaps_are_those_that_would_settle_the_goal():
    theory = "dog(rex). tall(ann). pet(?x) & fed(?x) => happy(?x). fed(rex). wild(?x) => not happy(?x). ?- happy(rex)."
    gaps = find_gaps(problem(theory), 10)
    assert gaps.facts == ["pet(rex)", "wild(rex)"]
    assert "dog(?x) => pet(?x)" in gaps.links
    assert not any("tall" in link for link in gaps.links)
    assert gaps.unused_sentences == ["dog(rex)", "tall(ann)"]


@pytest.mark.parametrize(("formula", "slips"), [("pets = 5 + 4 + 2", 0), ("pets = 5 + 4", 0), ("pets = 5 + 5 + 2", 1)])
def test_a_number_used_twice_beside_one_unused_is_a_slip(formula, slips):
    text = "Ann has five cats, four dogs and two mice."
    inquiry = Inquiry(text, "How many pets has she?")
    assert inquiry.propose(formula, text).kind == "cited"
    assert ['leave out "four"' in slip for slip in lint(inquiry.problem(parse_question("pets")))] == [True] * slips
