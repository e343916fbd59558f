import subprocess
import sys
from fractions import Fraction
from random import Random

import pytest

from ankyra.engine.arithmetic import rational
from tests.arithmetic.checked import Checked, at

BIG = 10**20


def system(wholes, *statements):
    """Each statement is the coefficients of the unknowns in order, a relation and a value."""
    checked = Checked(wholes)
    for coefficients, relation, value in statements:
        assert checked.add({v: a for v, a in enumerate(coefficients) if a}, relation, value)
    return checked


def natural(count):
    return [([0] * v + [1], ">=", 0) for v in range(count)]


@pytest.mark.parametrize(
    ("wholes", "statements", "is_solvable"),
    [
        ([True] * 3, [([1, -2], "=", 0), ([1, 0, -2], "=", 1)], False),
        ([True] * 3, [([6, 9, 15], "=", 100)], False),
        ([True] * 3, [([6, 9, 20], "=", 43), *natural(3)], False),
        ([True] * 3, [([6, 9, 20], "=", 44), *natural(3)], True),
        ([True] * 2, [([BIG + 1, -BIG], "=", 7), ([1], ">=", 8)], True),
        ([True] * 2, [([3, -3], ">=", 1), ([3, -3], "<=", 2)], False),
        ([True] * 3, [([3, -3], ">=", 1), ([0, 3, -3], ">=", 1), ([3, 0, -3], "<=", 5)], False),
        ([True] * 2, [([BIG, -BIG - 1], ">=", 1), ([-BIG - 1, BIG + 2], ">=", 1)], True),
        ([True] * 5, [([12223, 12224, 36674, 61119, 85569], "=", 89643481), *natural(5)], False),
        ([True, True, False], [([1, -1, 1], "=", 0), ([0, 0, 1], ">", 0), ([0, 0, 1], "<", 1)], False),
        ([True, True, False], [([1009, -997, 1], "=", 0), ([0, 0, 1], ">", 0), ([0, 0, 1], "<=", 1)], True),
    ],
)
def test_whole_number_problems_end_in_few_splits(wholes, statements, is_solvable):
    checked = system(wholes, *statements)
    assert (checked.search() is not None) == is_solvable
    assert checked.splits < 40


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ([([1], ">", 0)], [1]),
        ([([1], ">", 0), ([1], "<", 1)], [Fraction(1, 2)]),
        ([([3], ">=", 1)], [1]),
        ([([3], ">", 1), ([7], "<", 3)], [Fraction(2, 5)]),
        ([([1, 1], "=", 10), ([3], ">", 1)], [1, 9]),
    ],
)
def test_values_are_easy_to_read(statements, expected):
    checked = system([False] * len(expected), *statements)
    assert checked.check()
    assert checked.values()[: len(expected)] == expected


def test_a_very_narrow_cone_is_entered_quickly():
    huge = 10**3000
    checked = system(
        [True] * 3, ([huge, -huge - 1, 3], ">=", 1), ([-huge - 1, huge + 2, -3], ">=", 1), ([1, 1, -7], "=", 3)
    )
    assert checked.search()


def test_a_conflict_leaves_out_what_is_not_needed():
    checked = system([False] * 3, ([1, 1], "<=", 1), ([0, 1, 1], "=", 5), ([1], ">", 1), ([0, 1], ">=", 0))
    assert {reason[2] for reason, _ in checked.system.check(True)} == {0, 1}


def test_a_knapsack_agrees_with_dynamic_programming():
    random, room = Random(1), 600
    weights, prices = ({v: random.randint(10, 99) for v in range(25)} for _ in range(2))
    best = [0] * (room + 1)
    for item, weight in weights.items():
        best = [max(price, best[w - weight] + prices[item]) if w >= weight else price for w, price in enumerate(best)]
    checked = system([True] * 25, (weights.values(), "<=", room), *natural(25))
    for item in weights:
        checked.add({item: 1}, "<=", 1)
    while solution := checked.search():
        checked.add(prices, ">=", (found := at(prices, solution)) + 1)
    assert found == best[room]


def test_highs_finds_whole_values_and_prints_nothing(monkeypatch, capfd):
    monkeypatch.setattr(rational, "BUDGET", 0)
    random, checked = Random(2), Checked([True] * 12 + [False] * 3)
    planted = [random.randint(-20, 20) for _ in range(15)]
    for _ in range(40):
        terms = {v: random.randint(1, 20) * random.choice([1, -1]) for v in random.sample(range(15), 5)}
        checked.add(terms, "<=", at(terms, planted) + random.randint(0, 30))
    assert checked.search()
    assert checked.splits == 0
    assert capfd.readouterr() == ("", "")


def test_a_small_system_loads_no_numerical_library():
    program = """
import sys
from ankyra.engine.arithmetic.system import System
from ankyra.logic.deadline import Deadline
system = System(Deadline())
system.bound(system.form({system.variable(True): 2, system.variable(True): 4}), False, 1, False, None)
assert not system.check(True) and system.split()
assert not {"numpy", "scipy"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)
