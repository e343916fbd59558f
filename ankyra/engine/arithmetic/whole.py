"""Whole values for whole unknowns: a point that has them, or a sum to split on.

Splitting on single unknowns is tried first, but need not end. After that only sums that are bounded over the region are
split, so there are finitely many cases. Once all those are whole, the region is endless in every direction that is
left, and rounding a point that lies deep enough inside it gives a solution.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ankyra.engine.arithmetic.lattice import Axis, Strip, axes_of, without_reals
from ankyra.engine.arithmetic.points import Point, point_of
from ankyra.engine.arithmetic.rational import Relaxation
from ankyra.engine.arithmetic.sums import Number, Sum, evaluate

PLAIN_SPLITS = 6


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
            if self._splits <= PLAIN_SPLITS:
                return {unknown: 1}
            shape = self._shape(unknown)
            for axis in shape.bounded:
                if evaluate(axis.coordinate, point).denominator != 1:
                    return axis.coordinate
            if shape.sides == self._part(unknown)[1]:
                self._round_inside(shape, point)
            else:
                del self._shapes[unknown]  # A newer bound may have closed an endless direction.
        return None

    @contextmanager
    def _supposing(self) -> Iterator[None]:
        mark = len(self._constraints.trail)
        try:
            yield
        finally:
            self._constraints.undo(mark)

    def _shape(self, unknown: int) -> Shape:
        constraints = self._constraints
        shape = self._shapes.get(unknown)
        if shape and all(variable in constraints.sides[upper] for variable, upper in shape.sides):
            return shape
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
        terms = self._constraints.terms(variable)
        width: Number = 0
        for sign, side in zip((-1, 1), self._constraints.sides, strict=True):
            if variable in side:
                width += sign * side[variable][0]
            elif least := self._relaxation.minimise({v: -sign * a for v, a in terms.items()}):
                width -= least[0]
            else:
                return None
        return width

    def _round_inside(self, shape: Shape, point: Point) -> None:
        constraints = self._constraints
        inside, depth = point, 1
        while True:
            rounded = dict.fromkeys(shape.unknowns & constraints.whole, 0)
            for axis in (*shape.endless, *shape.bounded):
                times = round(evaluate(axis.coordinate, inside))
                for unknown, step in axis.step.items():
                    rounded[unknown] += times * step
            if self._adopt(rounded, point):
                return
            with self._supposing():
                for variable, upper in shape.sides:
                    terms = constraints.terms(variable)
                    if variable in shape.open_ended:
                        margin = depth * max(map(abs, terms.values())) * (-1 if upper else 1)
                        constraints.tighten(variable, upper, (constraints.sides[upper][variable][0] + margin, 0))
                    else:
                        constraints.fix(variable, evaluate(terms, point))
                self._relaxation.check()
                inside, depth = point_of(self._relaxation.simplex), depth * 2

    def _adopt(self, values: dict[int, int], point: Point) -> bool:
        """Moves the point to these values, if the real unknowns can follow. The other whole ones stay."""
        with self._supposing():
            wanted = {v: point[v] for v in self._constraints.whole} | values
            if not all(self._constraints.fix(v, value) for v, value in wanted.items()) or self._relaxation.check():
                return False
            point.update(point_of(self._relaxation.simplex))
            return True
