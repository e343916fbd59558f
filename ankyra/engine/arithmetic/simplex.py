"""The simplex method in Dutertre and de Moura's general form, apart from how its basis is stored.

Each nonbasic variable rests at a level within its bounds, and together they fix the basic ones.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from ankyra.engine.arithmetic.constraints import Clash, Constraints, Level
from ankyra.engine.arithmetic.sums import Number, Sum, ratio

# A value and its multiple of δ, which for a basic variable may be a fraction.
Reading = tuple[Number, Number]


class Simplex(ABC):
    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.resting: dict[int, Level] = {}

    @abstractmethod
    def broken(self, least: bool) -> tuple[int, bool] | None:
        """A basic variable outside its bounds (the least one, if asked), and whether it is too high."""

    @abstractmethod
    def express(self, terms: Sum) -> tuple[Sum, int]:
        """A sum of variables as a sum of nonbasic ones, and a positive divisor."""

    @abstractmethod
    def rates(self, nonbasic: int) -> Iterable[tuple[int, int, int]]:
        """The basic variables that move with this one, each with the numerator and denominator of its rate."""

    @abstractmethod
    def reading(self, variable: int) -> Reading: ...

    @abstractmethod
    def move(self, nonbasic: int, level: Level) -> None: ...

    @abstractmethod
    def pivot(self, basic: int, nonbasic: int, level: Level) -> None:
        """Swaps the two, and rests the first at the level."""

    def row(self, basic: int) -> tuple[Sum, int]:
        return self.express({basic: 1})

    def entering(self, candidates: list[int]) -> int:
        """An unbounded variable is best: once it is basic, it never needs repair."""
        lower, upper = self.constraints.sides
        return min(candidates, key=lambda variable: (variable in lower) + (variable in upper))

    def check(self) -> Clash | None:
        patience = 20 + 2 * self.constraints.size  # After that, Bland's rule, which cannot cycle.
        while found := self.broken(patience < 0):
            if clash := self.repair(*found, patience < 0):
                return clash
            patience -= 1
        return None

    def repair(self, basic: int, upper: bool, least: bool) -> Clash | None:
        """Brings a basic variable to the bound that it breaks, or finds the bounds that keep it away."""
        self.constraints.deadline.check()
        row, divisor = self.row(basic)
        if candidates := self.movable(row, upper):
            entering = min(candidates) if least else self.entering(candidates)
            self.pivot(basic, entering, self.constraints.sides[upper][basic])
            return None
        return [(basic, upper, divisor), *[(v, (a > 0) != upper, abs(a)) for v, a in row.items()]]

    def movable(self, row: Sum, down: bool) -> list[int]:
        sides, resting = self.constraints.sides, self.resting
        return [v for v, a in row.items() if sides[(a > 0) != down].get(v) != resting[v]]

    def minimise(self, objective: Sum) -> tuple[Number, bool] | None:
        """From a feasible point: the infimum, and whether it is attained. None if there is none."""
        stalled = 0
        while True:
            self.constraints.deadline.check()
            row, divisor = self.express(objective)
            if not (candidates := self.movable(row, True)):
                break
            entering = min(candidates) if stalled > 20 else max((abs(row[v]), v) for v in candidates)[1]
            if (stop := self._first_stop(entering, row[entering] < 0)) is None:
                return None
            distance, variable, level = stop
            stalled = stalled + 1 if distance == (0, 0) else 0
            if variable == entering:
                self.move(entering, level)
            else:
                self.pivot(variable, entering, level)
        total = sum(a * self.resting[v][0] for v, a in row.items())
        return ratio(total, divisor), not sum(a * self.resting[v][1] for v, a in row.items())

    def _first_stop(self, nonbasic: int, up: bool) -> tuple[Reading, int, Level] | None:
        """How far a variable can move, and the variable and the bound that stop it."""
        stops = []
        for variable, top, bottom in [(nonbasic, 1, 1), *self.rates(nonbasic)]:
            rate = top if up else -top
            if level := self.constraints.sides[rate > 0].get(variable):
                value, slope = self.reading(variable)
                distance = ratio((level[0] - value) * bottom, rate), ratio((level[1] - slope) * bottom, rate)
                stops.append((distance, variable, level))
        return min(stops, default=None)
