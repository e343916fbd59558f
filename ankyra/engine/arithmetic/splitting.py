"""Whole values for whole unknowns: a point that has them, or a sum to split on.

Splitting on single unknowns is tried first, but need not end. After that only sums that are bounded over the region are
split, so there are finitely many cases. Once all those are whole, the region is endless in every direction that is
left, and rounding a point that lies deep enough inside it gives a solution.
"""

from math import isqrt
from typing import NamedTuple

from ankyra.engine.arithmetic.lattice import Axis, Strip, axes_of, without_reals
from ankyra.engine.arithmetic.points import Point
from ankyra.engine.arithmetic.rational import Relaxation
from ankyra.engine.arithmetic.sums import Number, Sum, evaluate

PLAIN_SPLITS = 4
NARROW = 16


class Shape(NamedTuple):
    """A part of the region that shares no unknown with the rest."""

    unknowns: set[int]
    sides: list[tuple[int, bool]]  # The bounds that there were.
    endless: list[Axis]
    bounded: list[Axis]
    open_ended: set[int]  # The variables with a bound on one side, and no limit on the other.


class Splitter:
    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._constraints = relaxation, relaxation.constraints
        self._splits = 0
        self._shapes: dict[int, Shape] = {}

    def split(self, point: Point) -> Sum | None:
        """A sum that is not whole at the point. None if the point, perhaps moved, is a solution."""
        while fractional := [v for v in self._constraints.whole if point[v].denominator != 1]:
            self._splits += 1
            if self._splits.bit_count() == 1:
                self._shapes.clear()  # The region has narrowed since, and other directions may be thinner.
            unknown = min(fractional)
            if self._splits <= self._plain_splits(unknown):
                return {unknown: 1}
            shape = self._shapes.get(unknown) or self._survey(unknown)
            terms = next((a.coordinate for a in shape.bounded if evaluate(a.coordinate, point).denominator != 1), None)
            if terms and self._is_still_bounded(terms, shape):
                return terms
            if shape.sides == self._part(unknown)[1]:
                self._round_inside(shape, point)
            else:
                self._survey(unknown)
        return None

    def _plain_splits(self, unknown: int) -> int:
        """As many as cost about the same as a survey, or far more if they are sure to end."""
        lower, upper = self._constraints.sides
        if unknown in lower and unknown in upper and upper[unknown][0] - lower[unknown][0] < NARROW:
            return PLAIN_SPLITS + len(self._constraints.unknowns) ** 2 // 2
        return PLAIN_SPLITS + len(lower.keys() ^ upper.keys())

    def _is_still_bounded(self, terms: Sum, shape: Shape) -> bool:
        sides = self._constraints.sides
        return (
            all(variable in sides[upper] for variable, upper in shape.sides)
            or all(unknown in side for unknown in terms for side in sides)
            or all(self._reach(terms, sign) is not None for sign in (-1, 1))
        )

    def _reach(self, terms: Sum, sign: int) -> Number | None:
        """The supremum of the sum times the sign."""
        least = self._relaxation.minimise({v: -sign * a for v, a in terms.items()})
        return least and -least[0]

    def _survey(self, unknown: int) -> Shape:
        constraints = self._constraints
        unknowns, sides = self._part(unknown)
        widths = {variable: self._width(variable) for variable, _ in sides}
        strips = [Strip(constraints.terms(v), width) for v, width in widths.items() if width is not None]
        strips = without_reals(strips, sorted(unknowns - constraints.whole), constraints.deadline)
        endless, bounded = axes_of(strips, sorted(unknowns & constraints.whole), constraints.deadline)
        shape = Shape(unknowns, sides, endless, bounded, {v for v, width in widths.items() if width is None})
        self._shapes.update(dict.fromkeys(unknowns, shape))
        return shape

    def _part(self, unknown: int) -> tuple[set[int], list[tuple[int, bool]]]:
        """The unknowns that bounds tie to this one, and those bounds."""
        uses: dict[int, list[int]] = {}
        for variable in self._constraints.bounded():
            for used in self._constraints.terms(variable):
                uses.setdefault(used, []).append(variable)
        unknowns, waiting, variables = {unknown}, [unknown], set[int]()
        while waiting:
            for variable in set(uses.get(waiting.pop(), ())) - variables:
                variables.add(variable)
                waiting += self._constraints.terms(variable).keys() - unknowns
                unknowns.update(self._constraints.terms(variable))
        sides = self._constraints.sides
        return unknowns, [(v, upper) for v in sorted(variables) for upper in (False, True) if v in sides[upper]]

    def _width(self, variable: int) -> Number | None:
        width: Number = 0
        for sign, side in zip((-1, 1), self._constraints.sides, strict=True):
            reach = (
                sign * side[variable][0] if variable in side else self._reach(self._constraints.terms(variable), sign)
            )
            if reach is None:
                return None
            width += reach
        return width

    def _round_inside(self, shape: Shape, point: Point) -> None:
        constraints = self._constraints
        if self._round(
            shape, shape.bounded, point, point
        ):  # With no step along the endless axes, the values are short.
            return
        inside, depth = point, 1
        while not self._round(shape, [*shape.endless, *shape.bounded], inside, point):
            with constraints.supposing():
                for variable, upper in shape.sides:
                    terms = constraints.terms(variable)
                    if variable in shape.open_ended:
                        margin = depth * max(map(abs, terms.values())) * (-1 if upper else 1)
                        constraints.tighten(variable, upper, (constraints.sides[upper][variable][0] + margin, 0))
                    else:
                        constraints.fix(variable, evaluate(terms, point))
                self._relaxation.check()
                inside, depth = self._relaxation.point(), depth * max(2, isqrt(depth))

    def _round(self, shape: Shape, axes: list[Axis], near: Point, point: Point) -> bool:
        values = {v: 0 if v in shape.unknowns else point[v] for v in self._constraints.whole}
        for axis in axes:
            times = round(evaluate(axis.coordinate, near))
            for unknown, step in axis.step.items():
                values[unknown] += times * step
        return self._relaxation.adopt(values, point)
