import json

import pytest

import ankyra

THEORY = "var a, b, c in real. var n in int. a = 6. b = a / 4. c = 1. n = 2. n < a."


def step(formula, premise):
    return {"inference": "substitute", "formula": formula, "premise": premise}


def proof():
    return json.loads(ankyra.solve(THEORY, "b + 1").to_json())["proof"]


def test_the_proof_has_just_the_steps_that_the_answer_needs():
    assert proof()["argument"]["steps"] == [step("a = 6", 4), step("b = 1.5", 5)]


@pytest.mark.parametrize(
    ("forged", "complaint"),
    [
        ({"rows": [["3"]]}, "another value"),
        ({"outcome": "yes"}, "no such outcome"),
        ({"models": []}, "no such outcome"),
        ({"steps": [step("b = 1.5", 5)]}, "known values"),
        ({"steps": [step("a = 6", 4)]}, "known values"),
        ({"steps": [step("a = 6", 4), step("b = 2", 5)]}, "not what its premise gives"),
        ({"steps": [step("a = 6", 4), step("b = 1.5", 6)]}, "no side of its premise"),
        ({"steps": [step("a = 6", 4), step("a = 6", 4)]}, "twice"),
        ({"steps": [step("n = 2", 8)]}, "not an equation"),
        ({"models": [{"values": [["a", "6"], ["b", "1.5"], ["c", "2"], ["n", "2"]]}]}, "fails in the model"),
        ({"models": [{"values": [["a", "6"], ["b", "1.5"], ["c", "1"], ["n", "2.5"]]}]}, "outside its sort"),
        ({"models": [{"values": [["a", "6"], ["b", "1.5"]]}]}, "known values"),
    ],
)
def test_a_forged_argument_is_refused(forged, complaint):
    forgery = proof()
    forgery["argument"] |= forged
    with pytest.raises(ankyra.ProofError, match=complaint):
        ankyra.check(forgery)
