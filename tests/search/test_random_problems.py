"""Random problems through `solve` and `check`, against z3 and against brute force."""

from functools import partial

import pytest
from hypothesis import assume, given, settings

import ankyra
from tests.support.brute_force import by_brute_force
from tests.support.outcomes import solved
from tests.support.questions import UndecidedError, comparable
from tests.support.random_formulas import FirstOrder
from tests.support.random_mixtures import Mixture
from tests.support.random_puzzles import Puzzle
from tests.support.random_systems import Piecewise, Products, System
from tests.support.smtlib import outcome_of, run_z3
from tests.support.writers import problems
from tests.support.z3_peer import ask_z3

z3 = partial(ask_z3, seconds=1)


def z3_on_the_export(theory, query):
    """The export shares Ankyra's reading of the theory, and neither its solvers nor its kernel."""
    return outcome_of(ankyra.export(theory, query), partial(run_z3, seconds=1))


@pytest.mark.parametrize(
    ("strategy", "oracle", "excuses", "share"),
    [
        pytest.param(problems(FirstOrder, True), z3, (), 0, id="monadic"),
        pytest.param(problems(FirstOrder, False), z3, ("limit",), 0.02, id="first-order"),
        pytest.param(problems(Mixture), z3_on_the_export, ("limit", "unsupported"), 0.02, id="mixtures"),
        pytest.param(problems(Puzzle), by_brute_force, (), 0, id="puzzles"),
        pytest.param(problems(System), z3, (), 0, id="systems"),
        pytest.param(problems(Piecewise), z3, (), 0, id="piecewise"),
        pytest.param(problems(Products), z3, ("unsupported",), 0.05, id="products"),
    ],
)
def test_the_outcome_is_the_oracles(strategy, oracle, excuses, share):
    """Only where the logic is undecidable or not linear may a small share have an excuse for no answer."""
    tried, excused = [], []

    @settings(max_examples=settings().max_examples // 3)
    @given(strategy)
    def agrees(problem):
        try:
            expected = oracle(*problem)
        except UndecidedError:
            assume(False)
        found = solved(*problem, timeout=2 if excuses else 10)
        tried.append(problem)
        if expected is None:
            # A term with no least value, or a value under a condition that cannot hold.
            assert found in ("independent", "unsupported")
        elif found in excuses:
            excused.append(problem)
        else:
            assert comparable(found) == comparable(expected)

    agrees()
    assert len(excused) <= share * len(tried), excused
