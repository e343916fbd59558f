import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from tests.support.outcomes import solved
from tests.support.z3_peer import ask_z3_with_luck

_, *_PARAGRAPHS = Path(__file__).with_name("pelletier.ank").read_text().split("\n\n")
PELLETIER = [pytest.param(*text.split("?-"), id=re.match("# (.*)", text)[1]) for text in _PARAGRAPHS]


def test_none_of_the_problems_is_missing():
    assert {int(re.match("[0-9]+", problem.id)[0]) for problem in PELLETIER} == set(range(1, 48))


def test_z3_confirms_that_each_problem_is_a_theorem():
    denied = [
        f"{theory} not ({query.rstrip().removesuffix('.')})." for theory, query in (each.values for each in PELLETIER)
    ]
    # What z3 finds depends on all that its process has seen before.
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        assert list(fresh.map(ask_z3_with_luck, denied)) == ["inconsistent"] * len(denied)


@pytest.mark.parametrize(("theory", "query"), PELLETIER)
def test_the_problem_is_proved(theory, query):
    assert solved(theory, query) == "yes"
