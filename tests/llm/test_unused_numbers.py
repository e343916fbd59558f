"""A number that no formula uses is a finding, and no answer stands until the model has replied to it."""

import pytest

import ankyra
from ankyra.inquiry.unused import unused_numbers
from ankyra.logic.parser import parse_question
from tests.llm.scripted import look, reading, wave

SHELVES = "Six shelves hold 30 jars each. Ann puts 5 more on each of the eight shelves. How many jars are there?"
FIRST, SECOND, ASKED = (f"{words}." for words in SHELVES[:-1].split(". "))
JARS = ("each = 30", FIRST), ("added = 5. shelves = 8", SECOND), ("jars = shelves * (each + added)", ASKED)
AGED = "Ann, who is 34, buys 3 pens at $2 each. How much does she pay?"
PENS = reading("paid", ("paid = 3 * 2", "buys 3 pens at $2 each"))


def test_no_answer_stands_while_the_model_ignores_the_finding(run, server):
    result = run(SHELVES, reading("jars", *JARS), wave())
    assert result.reason == "unreadable"
    assert '"Six", which no formula uses' in result.detail
    assert [(found["about"], found["may_insist"]) for found in server.shown(1)["findings"]] == [(1, True)]


def test_translating_the_number_shows_the_clash(run):
    assert run(SHELVES, reading("jars", *JARS), wave(("shelves = 6", FIRST)), wave()).reason == "inconsistent"


def test_the_second_look_is_told_what_the_model_insisted_on(run, server):
    assert run(AGED, PENS, wave(insist=[1]), look()).answer == 6
    assert '"34"' in server.shown(2)["statements"][0]["doubt"]


def test_the_model_may_insist_with_no_second_look(run, server):
    assert run(AGED, PENS, wave(insist=[1]), second_look=False).answer == 6
    assert server.shown(1)["findings"][0]["may_insist"] is True


@pytest.mark.parametrize(
    ("text", "formula", "unused"),
    [
        ("A $40 coat is 15% off.", "price = 40", ["15%"]),
        ("A $40 coat is 15% off.", "price = 40 * (1 - 0.15)", []),
        ("Ann eats a third of 12 pies.", "eaten = 12", ["third"]),
        ("Ann eats half of 12 pies.", "eaten = 12 / 2", []),
        ("On the third day, and the 5th, both boys ate 4 pies.", "eaten = 4", []),
        ("Ann buys 2 dozen eggs.", "eggs = 2 * items_in_one_dozen", []),
        ("Ann drives 60 miles in 2 hours.", "minutes = 2 * minutes_in_one_hour", ["60"]),
        ("Room 101 has 4 beds.", "beds_in_room_101 = 4", []),
        ("The fee is 20, and 5 for each child.", "fee(20)", ["5"]),
        ("Ann was born on 17 May 1990.", "born(ann, 1990-05-17)", []),
        ("Ann moved to Paris in 2019.", "moved(ann, paris)", []),
        ("У Ани 5 коробок по двенадцать яблок.", "коробки = 5", ["двенадцать"]),
    ],
)
def test_which_numbers_count_as_unused(text, formula, unused):
    inquiry = ankyra.Inquiry(text, "What follows?")
    assert inquiry.propose(formula, text).kind == "cited"
    assert [found.words.strip('"') for found in unused_numbers(inquiry.problem(parse_question("p")))] == unused
