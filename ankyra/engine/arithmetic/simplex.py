"""The simplex method in Dutertre and de Moura's general form, apart from how its basis is stored.

Each nonbasic variable rests at a level within its bounds, and together they fix the basic ones.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from ankyra.engine.arithmetic.constraints import Clash, Constraints, Level
from ankyra.engine.arithmetic.sums import Number, Sum, evaluate, ratio

PATIENCE = 20


class Simplex(ABC):
    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.resting: dict[int, Level] = {}
        self._stalled = 0  # Steps in a row that went nowhere.

    @abstractmethod
    def broken(self) -> dict[int, bool]:
        """The basic variables outside their bounds, and whether each is too high."""

    @abstractmethod
    def first_to_repair(self, broken: dict[int, bool]) -> int: ...

    @abstractmethod
    def express(self, terms: Sum) -> tuple[Sum, int]:
        """A sum of variables as a sum of nonbasic ones, and a positive divisor."""

    @abstractmethod
    def rates(self, nonbasic: int) -> Iterable[tuple[int, int, int]]:
        """The basic variables that move with this one, each with the numerator and denominator of its rate."""

    @abstractmethod
    def scaled(self, variable: int, part: int = 0) -> tuple[int, int]:
        """A variable's value (part 0) or multiple of δ (part 1), as a fraction that is not reduced."""

    @abstractmethod
    def move(self, nonbasic: int, level: Level) -> None: ...

    @abstractmethod
    def pivot(self, basic: int, nonbasic: int, level: Level) -> None:
        """Swaps the two, and rests the first at the level."""

    def row(self, basic: int) -> tuple[Sum, int]:
        return self.express({basic: 1})

    def reading(self, variable: int) -> tuple[Number, Number]:
        self.constraints.deadline.check()
        return self.resting.get(variable) or (ratio(*self.scaled(variable)), ratio(*self.scaled(variable, 1)))

    def movable(self, row: Sum, down: bool) -> list[int]:
        sides, resting = self.constraints.sides, self.resting
        return [v for v, a in row.items() if sides[(a > 0) != down].get(v) != resting[v]]

    def check(self) -> Clash | None:
        """Repairs one variable at a time, which gives small conflicts but may wander. If it does, `descend` ends it."""
        if not (broken := self.broken()):
            return None
        for _ in range(PATIENCE + len(self.constraints.unknowns) + len(broken)):
            if (clash := self.repair(broken)) or not (broken := self.broken()):
                return clash
        return self.descend()

    def repair(self, broken: dict[int, bool], may_pivot: bool = True) -> Clash | None:
        """Brings a basic variable to the bound that it breaks, or finds the bounds that keep it away."""
        basic = self.first_to_repair(broken)
        upper, (row, divisor) = broken[basic], self.row(basic)
        if not (candidates := self.movable(row, upper)):
            return [(basic, upper, divisor), *[(v, (a > 0) != upper, abs(a)) for v, a in row.items()]]
        if may_pivot:
            # An unbounded variable is best: once it is basic, it never needs repair.
            sides = self.constraints.sides
            entering = min(candidates, key=lambda v: (v in sides[0]) + (v in sides[1]))
            self.pivot(basic, entering, sides[upper][basic])
        return None

    def descend(self) -> Clash | None:
        """Lowers the sum of all violations."""
        while broken := self.broken():
            row, divisor = self.express({v: 1 if upper else -1 for v, upper in broken.items()})
            if not (candidates := self.movable(row, True)):
                together = [(v, upper, divisor) for v, upper in broken.items()]
                return self.repair(broken, may_pivot=False) or together + [(v, a < 0, abs(a)) for v, a in row.items()]
            self._step(row, candidates, broken)
        return None

    def minimise(self, objective: Sum) -> tuple[Number, bool] | None:
        """From a feasible point: the infimum, and whether it is attained. None if there is none."""
        row, divisor = self.express(objective)
        while candidates := self.movable(row, True):
            if not self._step(row, candidates, {}):
                return None
            row, divisor = self.express(objective)
        total = evaluate(row, {v: self.resting[v][0] for v in row}, divisor)
        return total, not sum(a * self.resting[v][1] for v, a in row.items())

    def _step(self, row: Sum, candidates: list[int], broken: dict[int, bool]) -> bool:
        """Lowers the row's value until some variable meets a bound. False if none ever does."""
        # Bland's rule, the least variable to enter and to leave, cannot cycle.
        entering = min(candidates) if self._stalled > PATIENCE else max(candidates, key=lambda v: abs(row[v]))
        stops = {}
        for variable, top, bottom in [(entering, 1, 1), *self.rates(entering)]:
            rate = top if row[entering] < 0 else -top
            side = self.constraints.sides[broken.get(variable, rate > 0)]
            if variable in side and broken.get(variable) != (rate > 0):
                stops[variable] = side[variable], rate, bottom
        if not stops:
            return False
        self._stalled += 1
        for part in (0, 1):
            stops = self._nearest(stops, part)
        if (leaving := min(stops)) == entering:
            self.move(entering, stops[entering][0])
        else:
            self.pivot(leaving, entering, stops[leaving][0])
        return True

    def _nearest(self, stops: dict[int, tuple[Level, int, int]], part: int) -> dict[int, tuple[Level, int, int]]:
        """Of variables that near their levels at these rates, those that arrive first."""
        nearest: dict[int, tuple[Level, int, int]] = {}
        least, over = 1, 0
        for variable, (level, rate, per) in stops.items():
            self.constraints.deadline.check()
            goal, (top, bottom) = level[part], self.scaled(variable, part)
            gap = (goal.numerator * bottom - top * goal.denominator) * (per if rate > 0 else -per)
            divisor = goal.denominator * bottom * abs(rate)
            if (later := gap * over - least * divisor) < 0:
                nearest, least, over = {}, gap, divisor
            if later <= 0:
                nearest[variable] = stops[variable]
        if least:
            self._stalled = 0
        return nearest
