from dataclasses import replace
from itertools import permutations

import pytest

import ankyra
from ankyra.engine import decide
from ankyra.logic.parser import parse_question, parse_statement
from ankyra.logic.problem import Premise, Problem, Quote, Source
from ankyra.result import Result, Usage

SENTENCES = ["The sky is grey.", "Rex is a dog.", "Dogs bark."]
TEXT = " ".join(SENTENCES)


def read(*formulas, query="barks(rex)", check="words", question_check=None, assume=None, question="Does Rex bark?"):
    """A reading of TEXT, with a formula or None for each sentence."""
    premises = [
        Premise(
            parse_statement(formula), "cited", quote=Quote(at := TEXT.index(words), at + len(words), words), check=check
        )
        for formula, words in zip(formulas, SENTENCES, strict=True)
        if formula
    ]
    premises += [Premise(parse_statement(assume), "hypothesis", label="H1")] if assume else []
    source = Source(TEXT, question, question_check or check)
    return decide(Problem(tuple(premises), parse_question(query), source=source))


GOOD = ("grey(sky)", "dog(rex)", "dog(?x) => barks(?x)")
YES = read(*GOOD)
CONFIRMED = read(*GOOD, check="second_look")
NO = read("grey(sky)", "dog(rex)", "dog(?x) => not barks(?x)", check="second_look")
OPEN = read("grey(sky)", "dog(rex)", "barks(?x) => dog(?x)")
ASSISTED = read("grey(sky)", "dog(rex)", "hound(?x) => barks(?x)", assume="dog(?x) => hound(?x)")
INCONSISTENT = read("not dog(rex)", "dog(rex)", None)
UNREAD = Result.unanswered("unreadable", "it was nonsense")
LIMIT = Result.unanswered("limit", "time ran out")


@pytest.mark.parametrize(
    ("readings", "status", "outcome"),
    [
        ([YES], "proven", "yes"),
        ([YES, YES, OPEN, OPEN, OPEN], "proven", "yes"),
        ([CONFIRMED, OPEN, OPEN], "proven", "yes"),
        ([YES, OPEN], "not_proven", "ambiguous"),
        ([YES, UNREAD], "not_proven", "ambiguous"),
        ([read(*GOOD, check="second_look", question_check="words"), OPEN], "not_proven", "ambiguous"),
        ([read(*GOOD, question_check="second_look"), OPEN], "not_proven", "ambiguous"),
        ([CONFIRMED, CONFIRMED, CONFIRMED, NO], "not_proven", "ambiguous"),
        ([ASSISTED, NO], "not_proven", "ambiguous"),
        ([ASSISTED, OPEN], "not_proven", "ambiguous"),
        ([ASSISTED, ASSISTED, OPEN], "proven_under", "yes"),
        ([ASSISTED, YES], "proven_under", "yes"),
        ([ASSISTED, ASSISTED, CONFIRMED], "proven", "yes"),
        ([OPEN, UNREAD, UNREAD], "not_proven", "independent"),
        ([OPEN, INCONSISTENT], "not_proven", "independent"),
        ([OPEN, INCONSISTENT, INCONSISTENT], "not_proven", "inconsistent"),
        ([LIMIT, LIMIT, UNREAD], "not_proven", "limit"),
    ],
)
def test_the_outcome_in_any_order(readings, status, outcome):
    for order in permutations(readings):
        result = ankyra.reconcile(order)
        assert (result.status, result.answer or result.reason) == (status, outcome)
        if result.answer:
            assert ankyra.check(result.proof).answer == outcome


def test_the_confirmed_proof_is_the_one_shown_and_all_usage_counts():
    result = ankyra.reconcile(replace(each, usage=Usage(2, 10, 5, 0.5)) for each in (YES, CONFIRMED, UNREAD))
    assert (result.to_json(), result.usage) == (CONFIRMED.to_json(), Usage(6, 30, 15, 1.5))


@pytest.mark.parametrize(
    ("other", "place"),
    [
        (NO, "Dogs bark."),
        (OPEN, "Dogs bark."),
        (read("grey(sky)", None, GOOD[2]), "Rex is a dog."),
        (read(*GOOD, query="not barks(rex)"), "Does Rex bark?"),
        # Other names and spellings are no difference, and nor is a sentence that the proof does not use.
        (read("not blue(sky)", "Dog(Rex)", "forall y (Dog(y) => Barks(y))", query="Barks(Max)"), "Does Rex bark?"),
        (read(None, "Dog(Rex)", "forall y (Dogs(y) => Barks(y))", query="Barks(Rex)"), "Dogs bark."),
    ],
)
def test_it_names_the_sentence_at_which_the_readings_part(other, place):
    assert f"they part at “{place}”" in ankyra.reconcile([YES, other]).detail


def test_theories_with_no_text_part_at_a_statement():
    results = [ankyra.solve(f"age(ann, {age}). age(?p, ?a) & ?a > 17 => adult(?p).", "adult(ann)") for age in (18, 17)]
    assert ankyra.reconcile(results).detail == (
        "only 1 of 2 readings proves yes, and no second look confirmed it; "
        "they part at statement 1, read as `age(ann, 18)` and as `age(ann, 17)`"
    )


def test_answers_are_compared_by_value():
    def outcome(*problems):
        result = ankyra.reconcile([ankyra.solve(*problem) for problem in problems])
        return result.reason or result.answer

    assert outcome(("kind(motor_car).", "kind(?k)"), ("Is(MotorCar).", "Is(?c)")) == [{"k": "motor_car"}]
    assert outcome(("p(a). p(b).", "p(?x)"), ("p(a).", "p(?x)")) == "ambiguous"
    assert outcome(("p.", "1 - 1"), ("p.", "0.0")) == 0


@pytest.mark.parametrize(
    ("theory", "query", "agrees"),
    [
        ("owns(ann, rex). dog(rex).", "owns(?x, ?y) & dog(?y)", True),
        ("owns(rex, ann). dog(ann).", "owns(?x, ?y) & dog(?y)", False),
        ("Owns(Ann, Rex). Dog(Rex).", "Dog(?a) & Owns(?b, ?a)", True),
        ("owns(ann, rex). dog(rex).", "owns(?what, ?who) & dog(?who)", True),
        ("owns(rex, ann). dog(ann).", "owns(?what, ?who) & dog(?who)", False),
        ("belongs_to(rex, ann).", "belongs_to(?what, ?who)", True),
        ("belongs_to(ann, rex).", "belongs_to(?what, ?who)", False),
        ("has(ann, rex).", "has(?x, ?y)", True),
        ("has(rex, ann).", "has(?x, ?y)", False),
        ("has(ann, rex).", "has(?x, rex)", False),
    ],
)
def test_bindings_are_lined_up_by_the_part_that_each_variable_plays(theory, query, agrees):
    readings = [
        ankyra.solve("owns(ann, rex). dog(rex).", "owns(?who, ?what) & dog(?what)"),
        ankyra.solve(theory, query),
    ]
    for order in permutations(readings):
        assert ankyra.reconcile(order).reason == (None if agrees else "ambiguous")


@pytest.mark.parametrize("results", [[], YES, ["yes"], None, [YES, read(*GOOD, question="Is Rex loud?")]])
def test_anything_but_readings_of_one_problem_is_refused(results):
    with pytest.raises(ankyra.InputError):
        ankyra.reconcile(results)


def calculation(equation, check):
    """A reading that uses a standard conversion, and quotes the question."""
    inquiry = ankyra.Inquiry("The film lasts 2 hours.", "How many minutes is half of it?")
    inquiry.solve("minutes")
    for formula, quote in (("hours = 2", "The film lasts 2 hours."), equation):
        assert inquiry.propose(formula, quote).kind == "cited"
    problem = inquiry.solve("minutes").proof.problem
    premises = tuple(replace(premise, check=premise.check and check) for premise in problem.premises)
    return decide(replace(problem, premises=premises, source=replace(problem.source, question_check=check)))


def test_conversions_need_no_second_look_and_readings_may_quote_the_question_or_not():
    halved = ("minutes = hours * minutes_in_one_hour / 2", "How many minutes is half of it?")
    assert ankyra.reconcile([calculation(halved, "second_look"), UNREAD]).answer == 60
    whole = calculation(("minutes = hours * minutes_in_one_hour", "The film lasts 2 hours."), "words")
    detail = ankyra.reconcile([calculation(halved, "words"), whole]).detail
    assert "(1 for 60, 1 for 120); they part at “The film lasts 2 hours.”" in detail
