"""Linear constraints that come and go, as the search core needs them."""

from collections.abc import Mapping

from ankyra.engine.arithmetic.constraints import Constraints
from ankyra.engine.arithmetic.finding import Finder
from ankyra.engine.arithmetic.points import Point, simplify
from ankyra.engine.arithmetic.rational import Relaxation
from ankyra.engine.arithmetic.sums import Number, Sum, cleared, evaluate, ratio
from ankyra.logic.deadline import Deadline

# Reasons of bounds, with positive multipliers. Add up multiplier · (variable - value) for the upper bounds and
# multiplier · (value - variable) for the lower ones: a positive constant is left, or zero if one of them is strict.
Conflict = list[tuple[object, Number]]


class System:
    """`values`, `split` and `minimise` need a final check that passed under the present bounds."""

    def __init__(self, deadline: Deadline) -> None:
        self._constraints = Constraints(deadline)
        self._relaxation = Relaxation(self._constraints)
        self._finder: Finder | None = None
        self._objective: Sum = {}
        self._scales: list[int] = []  # A form is stored times this, so that its coefficients are whole.
        self._point: Point | None = None

    def variable(self, whole: bool) -> int:
        variable = self._new(1)
        self._relaxation.add_unknown(variable)
        if whole:
            self._constraints.whole.add(variable)
        if self._point is not None:
            self._point[variable] = 0
        return variable

    def form(self, coefficients: Mapping[int, Number]) -> int:
        """A variable that equals this sum of variables made by `variable`. It is never undone."""
        terms, scale = cleared(coefficients)
        variable = self._new(scale)
        self._constraints.forms[variable] = terms
        return variable

    def _new(self, scale: int) -> int:
        self._scales.append(scale)
        self._constraints.size += 1
        return self._constraints.size - 1

    def bound(self, variable: int, upper: bool, value: Number, strict: bool, reason: object) -> Conflict | None:
        """A bound that is weaker than the present one is ignored, and so is one that conflicts with the opposite."""
        scale = self._scales[variable]
        value = value * scale if type(value) is int else ratio(value.numerator * scale, value.denominator)
        if self._constraints.tighten(variable, upper, (value, (-1 if upper else 1) if strict else 0), reason):
            return None
        return [(reason, 1), (self._constraints.reasons[variable, not upper], 1)]

    def mark(self) -> int:
        return len(self._constraints.trail)

    def undo(self, mark: int) -> None:
        self._constraints.undo(mark)

    def check(self, final: bool) -> Conflict | None:
        """Feasibility over the rationals. Unless the check is final, a large system may pass unexamined."""
        if self._constraints.is_changed:
            self._point = None
        if clash := self._relaxation.check(final):
            reasons = self._constraints.reasons
            return [(reasons[v, upper], multiplier * self._scales[v]) for v, upper, multiplier in clash]
        return None

    def _solution(self) -> Point:
        if self._point is None:
            self._point = self._relaxation.point()
            if self._relaxation.simplex is self._relaxation.tableau:
                simplify(self._relaxation.tableau, self._point)
        return self._point

    def values(self) -> list[Number]:
        """A solution, with a value for each variable and form."""
        point, constraints = self._solution(), self._constraints
        values = []
        for variable, scale in enumerate(self._scales):
            if variable in point:
                values.append(point[variable])
            elif constraints.is_fixed(variable):
                values.append(ratio(constraints.sides[0][variable][0], scale))
            else:
                constraints.deadline.check()
                values.append(evaluate(constraints.forms[variable], point, scale))
        return values

    def split(self) -> tuple[dict[int, int], int] | None:
        """A sum of whole variables, and k, with k < sum < k + 1 at `values()`. None if those are now all whole."""
        if not self._constraints.whole:
            return None
        self._finder = self._finder or Finder(self._relaxation)
        point = self._solution()
        terms = self._finder.split(point, self._objective)
        self._relaxation.check()  # Trials may have left it outside the bounds.
        return None if terms is None else (dict(terms), evaluate(terms, point) // 1)

    def minimise(self, coefficients: Mapping[int, Number]) -> tuple[Number, bool] | None:
        """The infimum of a sum over the rationals, and whether `values()` now attains it. None if there is none."""
        self._objective, scale = cleared(coefficients)
        least = self._relaxation.minimise(self._objective)
        self._point = self._relaxation.point()
        return least and (ratio(least[0], scale), least[1])
