import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest

import ankyra
from ankyra.engine import decide
from ankyra.logic.parser import parse_question, parse_statement
from ankyra.logic.problem import Premise, Problem
from ankyra.stored import check_stored
from tests.support.outcomes import outcome


def lines(theory, query):
    return [str(step) for step in ankyra.solve(theory, query).steps]


def test_a_result_is_no_boolean():
    with pytest.raises(ankyra.AnkyraError, match="neither true nor false"):
        bool(ankyra.solve("p.", "p"))


def test_steps_leave_out_what_is_not_used():
    assert lines("big(jo). red(al). red(?x) => hot(?x). big(?x) => calm(?x).", "hot(al)") == [
        "1. al is red (given)",
        "2. for every ?x, if ?x is red, then ?x is hot (given)",
        "3. al is hot (by 2, from 1)",
    ]


def test_steps_of_a_proof_by_contradiction():
    assert lines("red(?x) => hot(?x). not hot(al).", "red(al)") == [
        "1. suppose that al is red (supposed)",
        "2. for every ?x, if ?x is red, then ?x is hot (given)",
        "3. al is hot (by 2, from 1)",
        "4. al is not hot (given)",
        "5. there is a contradiction (3, 4 cannot hold together)",
        "6. al is not red (supposing 1 led to the contradiction at 5)",
    ]


def test_steps_name_absences_and_different_names():
    last = lines("p(a). p(b). ill(c). p(?x) & p(?y) & ?x != ?y & unless ill(?x) => meets(?x, ?y).", "meets(a, b)")[-1]
    assert "nothing shows that a is ill" in last
    assert "a and b are different names" in last


def test_steps_show_the_facts_behind_a_total():
    theory = "v(1). v(2). v(9). v(?n) & ?n < 5 => small(?n). ?t = sum(?n for ?n if small(?n)) => total(?t)."
    steps = ankyra.solve(theory, "total(3)").steps
    (total,) = (step for step in steps if step.kind == "aggregate")
    assert [steps[number - 1].formula for number in total.uses] == ["small(1)", "small(2)"]
    assert total.number in steps[-1].uses


def test_json_keeps_values_exact():
    result = ankyra.solve("v(1, 2.5, 2024-02-29, ann, 9007199254740993).", "v(?a, ?b, ?c, ?d, ?e)")
    assert json.loads(result.to_json())["answer"] == [
        {"a": 1, "b": "5/2", "c": "2024-02-29", "d": "ann", "e": "9007199254740993"}
    ]
    assert check_stored(result.to_json()).answer == result.answer


def test_the_same_theory_gives_the_same_bytes():
    theory = "e(a,b). e(b,c). e(c,a). s(c). e(?x,?y) => r(?x,?y)."
    theory += "r(?x,?y) & (e(?y,?z) | e(?z,?y)) & unless s(?z) => r(?x,?z)."
    program = f"import ankyra; print(ankyra.solve({theory!r}, 'r(?x, ?y)').to_json())"
    runs = [
        subprocess.run(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True, text=True
        )
        for seed in "123"
    ]
    assert {run.stdout.strip() for run in runs} == {ankyra.solve(theory, "r(?x, ?y)").to_json()}


def under(given, hypotheses, query):
    premises = [Premise(parse_statement(text)) for text in given]
    premises += [Premise(parse_statement(text), "hypothesis", label=f"H{n}") for n, text in enumerate(hypotheses, 1)]
    return decide(Problem(tuple(premises), parse_question(query)))


@pytest.mark.parametrize(
    ("given", "hypotheses", "expected", "labels"),
    [
        (["p"], ["p => r", "p => q"], "yes", ["H2"]),
        (["p", "p => r", "r => q"], ["p => q"], "yes", []),
        (["p"], ["p => r"], "independent", []),
        (["p", "not r"], ["p => q", "q => r"], "independent", []),
        (["p", "p & unless r => q"], ["complete r/0"], "yes", ["H1"]),
        (["p", "complete s/0", "unless s => r", "unless r => q"], ["p => s", "p => t"], "yes", ["H1"]),
        (["v(1)", "count(?n for ?n if v(?n)) > 1 => q"], ["v(2)"], "yes", ["H1"]),
    ],
)
def test_only_the_hypotheses_that_are_used_are_listed(given, hypotheses, expected, labels):
    result = under(given, hypotheses, "q")
    assert (outcome(result), [hypothesis.label for hypothesis in result.hypotheses]) == (expected, labels)
    assert (result.status == "proven_under") == bool(labels)


def test_a_result_under_hypotheses_says_what_the_theory_gives_alone():
    result = under(["p"], ["p => q"], "q")
    assert result.without_hypotheses == "independent"
    forged = replace(result.proof, baseline=replace(result.proof.baseline, outcome="inconsistent"))
    with pytest.raises(ankyra.ProofError):
        ankyra.check(forged)


def test_a_contradiction_lists_the_hypothesis_that_it_needs():
    result = under(["unless r => q", "not q"], ["complete r/0"], "q")
    assert (result.reason, [hypothesis.label for hypothesis in result.hypotheses]) == ("inconsistent", ["H1"])


def test_a_hypothesis_that_only_names_a_thing_is_used():
    assert [each.label for each in under(["p(?x)", "p(?x) & ?x != a => q"], ["z(b)"], "q").hypotheses] == ["H1"]


def test_a_stored_result_checks_when_a_sentence_is_repeated():
    text = "Tom is a cat. Tom is a cat."
    inquiry = ankyra.Inquiry(text, "Is Tom a cat?")
    inquiry.propose("cat(tom)", "Tom is a cat")
    for result in (inquiry.solve("cat(tom)"), ankyra.ask(text, "Is Tom a cat?")):
        assert check_stored(result.to_json()).answer == "yes"
