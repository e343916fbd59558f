"""Systems for the guided path. `Checked` verifies each solution and each conflict."""

from fractions import Fraction
from random import Random

import pytest

from ankyra.engine.arithmetic import modular, rational
from ankyra.engine.arithmetic.equations import Equations
from ankyra.engine.arithmetic.factored import Factored
from ankyra.engine.arithmetic.modular import SMALL_PRIME
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError
from tests.arithmetic.checked import Checked, at

SIZE = 60
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def pivots(monkeypatch):
    """Skips the tableau, and lists the exact pivots that the guide did not spare."""
    monkeypatch.setattr(rational, "BUDGET", 0)
    made, pivot = [], Factored.pivot
    monkeypatch.setattr(Factored, "pivot", lambda *arguments: (made.append(arguments), pivot(*arguments)))
    return made


def decimal(random):
    return Fraction(random.choice([-1, 1]) * random.randint(1, 999), 100)


def sparse_rows(random, count, size=SIZE):
    return [{v: decimal(random) for v in {row % size, *random.sample(range(size), 4)}} for row in range(count)]


def nearly_singular(random):
    rows = sparse_rows(random, SIZE - 1)
    return [*rows, {v: rows[0].get(v, 0) + rows[1].get(v, 0) + Fraction(v == 9, 10**30) for v in range(SIZE)}]


SQUARE = {
    "sparse": lambda random: sparse_rows(random, SIZE),
    "banded": lambda random: [{v: decimal(random) for v in range(SIZE) if abs(v - row) < 3} for row in range(SIZE)],
    "nearly singular": nearly_singular,
    "past floats": lambda random: [
        {v: a * 10 ** (400 * (v % 20 == 0)) for v, a in row.items()} for row in sparse_rows(random, SIZE)
    ],
    "singular modulo the prime": lambda random: [
        {v: a * (SMALL_PRIME if v == 3 else 1) for v, a in row.items()} for row in sparse_rows(random, SIZE)
    ],
}


def equations(random, rows, size=SIZE, seconds=20):
    checked = Checked([False] * size, seconds)
    for row in rows:
        checked.add(row, "=", decimal(random))
    return checked


@pytest.mark.parametrize("kind", SQUARE)
def test_a_square_system_fixes_every_sum(kind):
    random = Random(1)
    checked = equations(random, SQUARE[kind](random))
    assert checked.check()
    values, mark = checked.values(), checked.mark()
    for terms in ({7: 1}, {v: decimal(random) for v in range(SIZE)}):
        for relation in "<>":
            checked.add(terms, relation, at(terms, values))
            assert not checked.check()
            checked.undo(mark)
        assert checked.check()
        assert checked.minimise(terms) == (at(terms, values), True)


def test_too_few_equations_leave_room_and_too_many_clash():
    random = Random(2)
    rows = sparse_rows(random, SIZE + 5)
    assert not equations(random, rows).check()
    checked = equations(random, rows[:50])
    assert checked.check()
    assert checked.minimise({7: 1}) is None
    checked.add({7: 1}, ">", checked.values()[7])
    assert checked.check()


@pytest.mark.parametrize("error", [0, Fraction(1, 10**40)])
def test_a_redundant_equation_must_agree_exactly(error):
    random = Random(3)
    rows = sparse_rows(random, SIZE)
    checked = equations(random, rows)
    total = checked.bounds[0][2] + checked.bounds[2][2]
    checked.add({v: rows[0].get(v, 0) + rows[1].get(v, 0) for v in rows[0] | rows[1]}, "=", total + error)
    assert len(checked.system.check(True) or ()) == (3 if error else 0)


def inequalities(random, relation="<=", offset=0, room=1, spread=0):
    checked = Checked([False] * SIZE)
    scales = [Fraction(10) ** random.randint(-spread, spread) for _ in range(SIZE)]
    planted = [(decimal(random) + offset) / scale for scale in scales]
    for v, scale in enumerate(scales):
        checked.add({v: 1}, ">=", planted[v] - 5 / scale)
        checked.add({v: 1}, "<=", planted[v] + 5 / scale)
    for row in sparse_rows(random, 2 * SIZE):
        terms = {v: a * scales[v] for v, a in row.items()}
        checked.add(terms, relation, at(terms, planted) + room * abs(decimal(random)))
    return checked, {v: decimal(random) * scale for v, scale in enumerate(scales)}


@pytest.mark.parametrize(
    "options",
    [{}, {"relation": "<"}, {"offset": 2**70}, {"room": 0}, {"room": Fraction(1, 10**25)}, {"spread": 200}],
    ids=str,
)
def test_the_guide_leads_to_the_exact_least_value(options, pivots):
    checked, objective = inequalities(Random(4), **options)
    assert checked.check()
    least, is_attained = checked.minimise(objective)
    assert is_attained == ("relation" not in options)
    checked.add(objective, "<" if is_attained else "<=", least)
    assert not checked.check()
    assert len(pivots) < 10


@pytest.mark.parametrize(
    "options", [{"room": -1}, {"room": Fraction(-1, 10**25)}, {"room": 0, "relation": "<"}], ids=str
)
def test_the_guide_leads_to_a_small_conflict(options, pivots):
    checked, _ = inequalities(Random(5), **options)
    conflict = checked.system.check(True)
    checked.verify(conflict)
    assert len(conflict) <= SIZE + 1
    assert len(pivots) < 10


def test_the_same_calls_give_the_same_values():
    first, second = (inequalities(Random(6), "<")[0] for _ in range(2))
    assert first.check()
    assert second.check()
    assert first.values() == second.values()


def test_a_solution_close_to_a_simple_one_is_not_mistaken_for_it():
    (first, second), denominator = Equations([{0: 10**90, 1: 1}, {1: 1}], Deadline()).solve([10**90 + 2, 1])
    assert (Fraction(first, denominator), second) == (1 + Fraction(1, 10**90), denominator)


def test_too_large_a_dense_core_is_refused(monkeypatch):
    monkeypatch.setattr(modular, "LARGEST_CORE", 10)
    random = Random(7)
    with pytest.raises(LimitError, match="depend on one another"):
        equations(random, sparse_rows(random, 200, 200), 200).check()


def test_the_time_limit_ends_a_check():
    random = Random(7)
    checked = equations(random, sparse_rows(random, 1500, 1500), 1500, seconds=0.01)
    with pytest.raises(LimitError):
        checked.check()
