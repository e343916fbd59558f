import re
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from tests.support.outcomes import solved
from tests.support.questions import UndecidedError
from tests.support.z3_peer import Integers, ask_z3

_, *_PARAGRAPHS = Path(__file__).with_name("pelletier.ank").read_text().split("\n\n")
PELLETIER = [pytest.param(*text.split("?-"), id=re.match("# (.*)", text)[1]) for text in _PARAGRAPHS]


def test_none_of_the_problems_is_missing():
    assert {int(re.match("[0-9]+", problem.id)[0]) for problem in PELLETIER} == set(range(1, 48))


@pytest.mark.parametrize(("theory", "query"), PELLETIER)
def test_z3_confirms_that_the_problem_is_a_theorem(theory, query):
    denied = f"{theory} not ({query.rstrip().removesuffix('.')})."
    # z3 settles 37 and 38 at once or not at all, by the luck of its seed.
    for seed in range(100):
        with suppress(UndecidedError):
            assert ask_z3(denied, "true", partial(Integers, seed=seed), seconds=0.3) == "inconsistent"
            return
    pytest.fail("z3 gave no answer")


@pytest.mark.parametrize(("theory", "query"), PELLETIER)
def test_the_problem_is_proved(theory, query):
    assert solved(theory, query) == "yes"
