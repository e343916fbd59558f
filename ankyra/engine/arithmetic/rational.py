"""Decides the constraints over the rationals: with a tableau for as long as that is cheap, and then with a guide."""

from collections.abc import Mapping
from math import inf
from typing import TYPE_CHECKING

from ankyra.engine.arithmetic.constraints import ZERO, Clash, Constraints
from ankyra.engine.arithmetic.points import Point, point_of
from ankyra.engine.arithmetic.simplex import Simplex
from ankyra.engine.arithmetic.sums import Number, Sum
from ankyra.engine.arithmetic.tableau import OverBudget, Tableau

if TYPE_CHECKING:
    from ankyra.engine.arithmetic.guided import Guided

FEWEST_TO_GUIDE = 16  # Unknowns.
BUDGET = 1_500_000  # The tableau's work in one call: about the time that scipy takes to load.


class Relaxation:
    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.tableau = Tableau(constraints)
        self.simplex: Simplex = self.tableau
        self._guided: Guided | None = None
        self._is_feasible = True

    def add_unknown(self, variable: int) -> None:
        self.constraints.unknowns.append(variable)
        self.tableau.resting[variable] = ZERO
        if self._guided:
            self._guided.resting[variable] = ZERO

    def check(self, final: bool = True) -> Clash | None:
        if self._is_feasible and not self.constraints.is_changed:
            return None
        self._is_feasible = self.constraints.is_changed = False
        try:
            if self.simplex is self.tableau:
                self._allow(BUDGET)
            else:
                # One that was only slow to start may catch up, and is then the quicker by far.
                self._allow(BUDGET // 16 if self.tableau.last_pivot_work < BUDGET // 200 else 0)
            clash, self.simplex = self.tableau.check(), self.tableau
        except OverBudget:
            self.simplex = self._guide()
            if not final:
                return None
            self.tableau.work += BUDGET // 8
            clash = self.simplex.check()
        self._is_feasible = not clash
        return clash

    def minimise(self, objective: Sum) -> tuple[Number, bool] | None:
        self.check()
        try:
            self._allow(BUDGET)
            return self.simplex.minimise(objective)
        except OverBudget:
            self.simplex = guided = self._guide()
            guided.rebase({v: (0, level) for v, level in self.tableau.resting.items()})
            guided.check()
            return guided.minimise(objective)

    def point(self) -> Point:
        return point_of(self.simplex)

    def adopt(self, values: Mapping[int, Number], point: Point) -> bool:
        """Moves the point to these values of some unknowns, if the others can follow."""
        with self.constraints.supposing():
            if not all(self.constraints.fix(v, value) for v, value in values.items()) or self.check():
                return False
            point.update(self.point())
            return True

    def _allow(self, budget: int) -> None:
        self.tableau.limit = self.tableau.work + budget if len(self.constraints.unknowns) >= FEWEST_TO_GUIDE else inf

    def _guide(self) -> "Guided":
        from ankyra.engine.arithmetic.guided import Guided

        self._guided = self._guided or Guided(self.constraints)
        return self._guided
