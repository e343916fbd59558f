"""What fuzzing has found, and a few seeded rounds of each target, so that the harness stays in working order."""

import random

import pytest

import ankyra
from ankyra.stored import check_stored
from tests.fuzz.mutations import Mutator
from tests.fuzz.targets import TARGETS

pytestmark = pytest.mark.filterwarnings("ignore::ankyra.TheoryWarning")


@pytest.mark.parametrize("name", TARGETS)
def test_altered_inputs_are_refused_or_give_results_that_check(name):
    target, first_inputs = TARGETS[name]
    mutator, chance = Mutator(seeds := first_inputs()), random.Random(1)
    for _ in range(30):
        target(mutator(chance.choice(seeds), chance))


def test_steps_can_be_read_after_the_timeout_has_passed(monkeypatch):
    result = ankyra.solve("var n in int. p(a). z(b). p(?x) & unless z(?x) => q(?x).", "q(a)")
    monkeypatch.setattr("ankyra.logic.deadline.monotonic", lambda: 1e15)
    assert check_stored(result.to_json()).answer == "yes"
