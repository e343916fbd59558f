"""Random sequences of calls. `Checked` verifies each conflict and solution, and z3 the rest."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ankyra.engine.arithmetic import finding, guided, rational, simplex, splitting
from tests.arithmetic.checked import Checked, at

NUMBERS = {
    "small": lambda random: random.randint(-4, 4),
    "larger": lambda random: random.randint(-60, 60),
    "decimal": lambda random: Fraction(random.randint(-300, 300), random.choice([1, 3, 10, 100])),
    "close": lambda random: random.choice([1, -1]) * (2**60 + random.randint(-2, 2)),
    "scaled": lambda random: random.randint(-9, 9) * Fraction(10) ** random.choice([0, 0, 9, -9, 20, -20, 400, -400]),
}


def random_sum(random, number, unknowns, earlier):
    """Often an earlier sum, or a combination of two, so that systems are singular."""
    if earlier and random.random() < 0.35:
        first, second, factor = random.choice(earlier), random.choice(earlier), random.randint(-2, 2)
        return {v: first.get(v, 0) + factor * second.get(v, 0) for v in first | second}
    if random.random() < 0.2:
        return {random.choice(unknowns): 1}
    return {v: number(random) for v in random.sample(unknowns, random.randint(1, min(4, len(unknowns))))}


def assert_least(checked, terms):
    least = checked.minimise(terms)
    if least is None:
        assert checked.oracle((terms, "<", -(10**4000))) is not False
    else:
        assert not checked.oracle((terms, "<" if least[1] else "<=", least[0]))
        assert checked.oracle((terms, "<", least[0] + Fraction(1, 10**30))) is not False


def play(random, kind, share_whole):
    checked = Checked(random.random() < share_whole for _ in range(random.randint(1, 6)))
    unknowns, number, sums, marks = list(checked.terms), NUMBERS[kind], [], [checked.mark()]
    planted = {v: random.randint(-5, 5) for v in unknowns}
    for _ in range(random.randint(3, 25)):
        action = random.random()
        terms = random_sum(random, number, unknowns, sums)
        if action < 0.6:
            marks.append(checked.mark())
            sums.append(terms)
            value = at(terms, planted) * (random.random() < 0.8) + number(random) * (random.random() < 0.5)
            checked.add(terms, random.choice(["=", "<=", ">=", "<", ">"]), value)
        elif action < 0.63:
            unknowns.append(checked.variable(random.random() < share_whole))
            planted[unknowns[-1]] = 0
        elif action < 0.7 or not checked.check(final=action > 0.75):
            del marks[max(1, len(marks) - random.randint(0, 3)) :]
            checked.undo(marks[-1])
        elif action > 0.92:
            assert_least(checked, terms)
        elif action > 0.75 and checked.search() is None:
            assert not checked.oracle(whole=True)


PATHS = {
    "tableau": [],
    "descending": [(simplex, "PATIENCE", -1000)],
    "lattice": [(splitting, "PLAIN_SPLITS", -1000)],
    "searching": [(finding, "FEWEST_TO_LOOK", 0)],
    "guided": [(rational, "FEWEST_TO_GUIDE", 0), (rational, "BUDGET", 0), (guided, "FEW", 0)],
    "unguided": [(rational, "FEWEST_TO_GUIDE", 0), (rational, "BUDGET", 0), (guided, "ROUNDS", 0)],
    "switching": [(rational, "FEWEST_TO_GUIDE", 0), (rational, "BUDGET", 60)],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", PATHS)
@settings(max_examples=settings().max_examples // 2)
@given(
    random=st.randoms(use_true_random=True),
    kind=st.sampled_from(list(NUMBERS)),
    share_whole=st.sampled_from([0, 0.6, 1]),
)
def test_random_calls(path, random, kind, share_whole):
    with pytest.MonkeyPatch.context() as patch:
        for setting in PATHS[path]:
            patch.setattr(*setting)
        play(random, kind, share_whole)
