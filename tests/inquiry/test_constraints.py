"""The gate on puzzles, equations and what a question supposes. Model-written lines: `sentence ¦ formula`."""

from fractions import Fraction

import pytest

from ankyra.inquiry import Inquiry
from ankyra.inquiry.query import query_objections
from ankyra.inquiry.question import Asked
from ankyra.inquiry.source import split_question
from ankyra.inquiry.units import conversion, is_conversion
from ankyra.logic.errors import InputError
from ankyra.logic.parser import parse_question, parse_statement

SET_UP = "Five boats, A, B, C, D and E, moor at five berths, one boat to a berth."
DECLARATIONS = (
    "sort boat = {a, b, c, d, e}",
    "sort berth = 1..5",
    "var at(boat) in berth",
    "distinct(at(x) for x in boat)",
    "define beside(x, y) := abs(at(x) - at(y)) = 1",
)

HONEST_CONSTRAINTS = """
A moors somewhere before B. ¦ at(a) < at(b)
A moors somewhere before B. ¦ rule r1: at(a) < at(b)
A is not last. ¦ at(a) != 5
A is painted; B is not. ¦ painted(a) & not painted(b)
C is next to D. ¦ beside(c, d)
C is not next to D. ¦ not beside(c, d)
B is in one of the first two berths. ¦ at(b) in {1, 2}
B is second or fourth. ¦ at(b) = 2 | at(b) = 4
B is no later than C. ¦ at(b) <= at(c)
Exactly two boats lie between A and E. ¦ abs(at(a) - at(e)) - 1 = 2
If A is first, D is third. ¦ at(a) = 1 => at(d) = 3
A is painted only if B is. ¦ painted(a) => painted(b)
A is not painted unless B is painted. ¦ painted(a) => painted(b)
Neither A nor B is painted. ¦ not painted(a) & not painted(b)
A and B cannot both be painted. ¦ not (painted(a) & painted(b))
At most three boats are painted. ¦ count(x for x in boat if painted(x)) <= 3
No two painted boats are neighbours. ¦ forall x, y in boat (painted(x) & painted(y) => not beside(x, y))
The rules are these: If A is painted, E is painted. ¦ painted(a) => painted(e)
"""

MISREAD_CONSTRAINTS = """
A is not last. ¦ at(a) = 5 ¦ denial
A is last. ¦ at(a) != 5 ¦ denies something
A is third. ¦ at(a) = 4 ¦ has 4 where
A is third. ¦ at(b) = 3 ¦ speaks of a
A is third. ¦ at(a) = 30 ¦ does not state 30
At most three boats are painted. ¦ count(x for x in boat if painted(x)) <= 4 ¦ has 4 where
B is second or fourth. ¦ at(b) = 2 ¦ alternatives
If A is first, D is third. ¦ at(d) = 3 ¦ conditional
If A is first, D is third. ¦ at(d) = 3 => at(a) = 1 ¦ backwards
A is painted only if B is. ¦ painted(b) => painted(a) ¦ backwards
If C is painted, neither A nor B is. ¦ not painted(a) & not painted(b) => painted(c) ¦ backwards
The rules are these: If A is painted, E is painted. ¦ painted(e) => painted(a) ¦ backwards
Neither A nor B is painted. ¦ not painted(a) & painted(b) ¦ denies both
A is just after B. ¦ at(a) = at(b) + 2 ¦ does not state 2
A and B are in different berths. ¦ at(a) = at(b) ¦ differ
Is A third? ¦ at(a) = 3 ¦ question
"""

HONEST_EQUATIONS = """
The rent is $1,200. ¦ rent = 1200
A stamp costs $.50. ¦ stamp = 0.5
The deposit is twice the rent. ¦ deposit = 2 * rent
The deposit is half the rent. ¦ deposit = rent / 2
She spends two thirds of her pay. ¦ spent = pay * 2 / 3
She spends three-quarters of her pay. ¦ spent = pay * 3 / 4
She spends ¾ of her pay. ¦ spent = pay * 3 / 4
The walk is 2½ miles. ¦ walk = 2.5
She saves an eighth of her pay. ¦ saved = pay / 8
Members pay 15% less. ¦ member_price = price * (1 - 15 / 100)
He buys 3 dozen eggs. ¦ eggs = 3 * items_in_one_dozen
He buys 3 dozen eggs. ¦ eggs = 36
The budget is $32 million. ¦ budget_in_millions = 32
The trip takes 3 hours. ¦ trip_minutes = 3 * minutes_in_one_hour
Ann, Bob and Cy share 12 pears. ¦ each = 12 / 3
The mark is the average of the tests. ¦ mark = (first + second + third) / 3
When she came home, she had 4 left. ¦ left = 4
Of those who do not drive, half walk. ¦ walkers = (staff - drivers) / 2
Orders over $50 get 10% off. ¦ discount = (if order > 50 then order * 10 / 100 else 0)
Маша купила втрое больше яблок, чем Петя. ¦ маша = 3 * петя
"""

MISREAD_EQUATIONS = """
The rent is $1,200. ¦ rent = 1300 ¦ does not state 1300
He buys 3 bags of 4 pears. ¦ pears = 12 ¦ does not state 12
Members pay 15% less. ¦ member_price = price * 0.85 ¦ does not state 0.85
The trip takes 3 hours. ¦ trip_minutes = 3 * 60 ¦ minutes_in_one_hour
The budget is $32 million. ¦ budget = 32 ¦ does not state 32
She has 2 dogs and 4 cats. ¦ cats = 3 ¦ does not state 3
The deposit is half the rent. ¦ deposit = rent / 1 ¦ does not state 1
Ann does not have 5 pears. ¦ pears = 5 ¦ denial
If it rains, the fee is 5 dollars. ¦ fee = 5 ¦ conditional
"""


def cases(block):
    return [line.split(" ¦ ") for line in block.strip().splitlines()]


def harbour(sentence="", question="Which boat is first?"):
    inquiry = Inquiry(f"{SET_UP} {sentence}", question)
    assert [inquiry.propose(declaration, SET_UP).reason for declaration in DECLARATIONS] == [None] * 5
    return inquiry


@pytest.mark.parametrize(("sentence", "formula"), cases(HONEST_CONSTRAINTS))
def test_an_honest_constraint_reads_its_sentence(sentence, formula):
    inquiry = harbour(sentence)
    assert inquiry.propose(formula, sentence).reason is None
    assert (inquiry.unread(), inquiry.premises[-1].check) == ([], "unchecked")


@pytest.mark.parametrize(("sentence", "formula", "reason"), cases(MISREAD_CONSTRAINTS))
def test_a_misread_constraint_is_rejected(sentence, formula, reason):
    assert reason in harbour(sentence).propose(formula, sentence).reason


@pytest.mark.parametrize(("sentence", "formula"), cases(HONEST_EQUATIONS))
def test_an_honest_equation_is_cited(sentence, formula):
    assert Inquiry(sentence, "How much is it?").propose(formula, sentence).reason is None


@pytest.mark.parametrize(("sentence", "formula", "reason"), cases(MISREAD_EQUATIONS))
def test_a_misread_equation_is_rejected(sentence, formula, reason):
    assert reason in Inquiry(sentence, "How much is it?").propose(formula, sentence).reason


@pytest.mark.parametrize(
    ("query", "objection"),
    [
        ("choose {A: could at(a) = 1, B: could at(b) = 2, C: could at(c) = 3, D: could at(d) = 4}", None),
        ("choose {A: could at(a) = 1, B: could at(b) = 2, C: could at(c) = 3}", "give each of them"),
        ("choose {A: could at(a) = 1, B: could at(b) = 3, C: could at(c) = 3, D: could at(d) = 4}", "in option B"),
        ("choose {A: could at(a) = 1, B: could at(b) = 2, C: must at(c) = 3, D: could at(d) = 4}", "option C alone"),
    ],
)
def test_each_option_is_held_against_its_words(query, objection):
    question = "Which could be true?\nA) A is first.\nB) B is second.\nC) C is third.\nD) D is fourth."
    gate = harbour(question=question).gate
    found = list(query_objections(parse_question(query), gate.asked, gate.vocabulary))
    assert [objection in each for each in found] == ([True] if objection else [])


@pytest.mark.parametrize(
    ("question", "given"),
    [
        ("If A is third, which boat is first?", "A is third"),
        ("If A, which is red, is third, then which boat is first?", "A, which is red, is third"),
        ("If A is third, and if B is last, who is first?", "A is third, and B is last"),
        ("Suppose that A is third. Is B first?", "A is third."),
        ("If it rains, is the ground wet?", "it rains"),
        ("How much is left if she spends 5?", "she spends 5"),
        ("If A is third, each of these could be true EXCEPT:\nA) B is first\nB) C is first", "A is third"),
        ("Если идёт дождь, земля мокрая?", "идёт дождь"),
        ("The order is settled if which one of these is true?\nA) B is first\nB) C is first", ""),
        ("Can you tell if Tom is black?", ""),
        ("Is it true that if it rains, the ground is wet?", ""),
        ("If it rains, then the ground is wet.", ""),
        ("If it rains, then the ground is wet?", ""),
        ("Tom is a cat. Tom is black.", ""),
        ("When is the lease signed?", ""),
    ],
)
def test_only_what_a_question_supposes_is_given(question, given):
    assert " ".join(Asked(question).givens.text.split()) == given


def test_a_supposition_is_cited_at_its_place_and_an_option_is_not():
    inquiry = harbour(question="If A is third, which must be true?\nA) B is first.\nB) C is first.")
    assert inquiry.propose("at(a) = 3", "If A is third").kind == "cited"
    assert "no evidence" in inquiry.propose("at(b) = 1", "B is first").reason
    problem = inquiry.problem(parse_question("at(b) = 1"))
    quote = problem.premises[-1].quote
    assert problem.source.text[quote.start : quote.end] == quote.text == "A is third"


@pytest.mark.parametrize(
    ("question", "kind"), [("What do 3 tickets cost in all?", "cited"), ("Do 3 tickets cost that in all?", "rejected")]
)
def test_only_a_question_for_an_amount_gives_its_equation(question, kind):
    assert Inquiry("A ticket costs $4.", question).propose("total = 3 * ticket", question).kind == kind


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("A is red. Which is red?\nA) A\nB) B", ("A is red.", "Which is red?\nA) A\nB) B")),
        ("A is red. Which is red? (a) A (b) B", ("A is red.", "Which is red? (a) A (b) B")),
        ("A is red. All are red EXCEPT:\nA. A\nB. B\n", ("A is red.", "All are red EXCEPT:\nA. A\nB. B")),
        (
            "A is red. Which?\r\nOptions:\r\nA) A\r\nB) B, if\r\n  red",
            ("A is red.", "Which?\r\nOptions:\r\nA) A\r\nB) B, if\r\n  red"),
        ),
        ("Is A red?\n1. A is red\n2. B is red", ("1. A is red\n2. B is red", "Is A red?")),
        ("A pen costs $2. Calculate the cost of 3.", ("A pen costs $2.", "Calculate the cost of 3.")),
        ("Facts:\na) A is red\nb) B is red\nIs A red?", ("Facts:\na) A is red\nb) B is red", "Is A red?")),
        ("If a pen costs $2, what do 3 cost?", ("", "If a pen costs $2, what do 3 cost?")),
    ],
)
def test_options_and_tasks_belong_to_the_question(text, parts):
    assert split_question(text) == parts


def test_a_question_may_bring_its_own_facts():
    assert Inquiry("", "If a pen costs $2, what do 3 cost?").propose("pen = 2", "a pen costs $2").kind == "cited"
    with pytest.raises(InputError, match="only a question"):
        Inquiry("", "Is it wet?")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("minutes_in_one_hour", 60),
        ("inches_in_one_foot", 12),
        ("hours_in_one_minute", Fraction(1, 60)),
        ("centimeters_in_one_inch", Fraction(254, 100)),
        ("months_in_one_year", 12),
        ("years_in_one_decade", 10),
        ("pennies_in_one_quarter", 25),
        ("items_in_one_dozen", 12),
        ("days_in_one_month", None),
        ("weeks_in_one_year", None),
        ("miles_in_one_hour", None),
        ("fahrenheit_in_one_celsius", None),
        ("pears_in_one_box", None),
        ("pages_in_one_day", None),
        ("items_in_one_case", None),
        ("nan_in_one_inf", None),
    ],
)
def test_only_an_exact_conversion_comes_from_the_library(name, value):
    assert [statement.right for statement in conversion(name)[1:]] == ([] if value is None else [value])


def test_a_conversion_is_shown_as_such_and_cannot_be_forged():
    inquiry = Inquiry("The trip takes 3 hours.", "How many minutes is that?")
    inquiry.propose("trip = 3 * minutes_in_one_hour", "The trip takes 3 hours")
    supplied = [premise.statement for premise in inquiry.premises if premise.origin == "units"]
    assert supplied[-1] == parse_statement("minutes_in_one_hour = 60")
    assert all(map(is_conversion, supplied))
    assert not is_conversion(parse_statement("minutes_in_one_hour = 100"))


def test_a_name_becomes_a_number_whenever_an_equal_one_does():
    text = "There are as many cats as dogs. There are 4 dogs."
    inquiry = Inquiry(text, "How many cats are there?")
    inquiry.propose("cats = dogs", "There are as many cats as dogs")
    inquiry.propose("dogs = 4", "There are 4 dogs")
    assert parse_statement("var cats in real") in [premise.statement for premise in inquiry.premises]


def test_a_definition_cannot_give_the_question_its_answer():
    inquiry = Inquiry("Tom is a cat.", "Is Tom black?")
    assert "does not define" in inquiry.propose("define black(x) := cat(x)", "Tom is a cat").reason
    assert "no evidence" in inquiry.propose("define black(x) := cat(x)", "Tom black").reason
