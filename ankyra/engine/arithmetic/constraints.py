"""The variables, forms and bounds that every method works on."""

from collections.abc import Iterator
from contextlib import contextmanager

from ankyra.engine.arithmetic.sums import Number, Sum
from ankyra.logic.deadline import Deadline

# (a, b) stands for a + b·δ, where δ is positive and as small as need be: x < 3 is x <= (3, -1).
Level = tuple[Number, int]
ZERO: Level = (0, 0)
# Bounds that cannot all hold: the variable, whether it is the upper bound, and a multiplier.
Clash = list[tuple[int, bool, int]]


class Constraints:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.size = 0
        self.unknowns: list[int] = []
        self.whole: set[int] = set()
        self.forms: dict[int, Sum] = {}
        self.sides: tuple[dict[int, Level], dict[int, Level]] = ({}, {})  # Lower bounds, then upper ones.
        self.reasons: dict[tuple[int, bool], object] = {}
        self.trail: list[tuple[int, bool, Level | None, object]] = []
        self.tightened: set[int] = set()  # Since the tableau last looked.
        self.is_changed = False  # Whether a bound has come since the last check.

    def tighten(self, variable: int, upper: bool, level: Level, reason: object = None) -> bool:
        """False, with nothing changed, if the bound crosses the opposite one."""
        present, opposite = self.sides[upper].get(variable), self.sides[not upper].get(variable)
        if present is not None and (present <= level if upper else present >= level):
            return True
        if opposite is not None and (level < opposite if upper else level > opposite):
            return False
        key = (variable, upper)
        self.trail.append((variable, upper, present, self.reasons.get(key)))
        self.sides[upper][variable], self.reasons[key] = level, reason
        self.tightened.add(variable)
        self.is_changed = True
        return True

    def fix(self, variable: int, value: Number) -> bool:
        return self.tighten(variable, False, (value, 0)) and self.tighten(variable, True, (value, 0))

    def undo(self, mark: int) -> None:
        while len(self.trail) > mark:
            variable, upper, level, self.reasons[variable, upper] = self.trail.pop()
            if level is None:
                del self.sides[upper][variable]
            else:
                self.sides[upper][variable] = level

    @contextmanager
    def supposing(self) -> Iterator[None]:
        mark = len(self.trail)
        try:
            yield
        finally:
            self.undo(mark)

    def terms(self, variable: int) -> Sum:
        return self.forms.get(variable, {variable: 1})

    def bounded(self) -> list[int]:
        return sorted(self.sides[0].keys() | self.sides[1].keys())

    def is_fixed(self, variable: int) -> bool:
        return variable in self.sides[0] and self.sides[0][variable] == self.sides[1].get(variable)

    def clamped(self, variable: int, level: Level) -> Level:
        level = max(level, self.sides[0].get(variable, level))
        return min(level, self.sides[1].get(variable, level))

    def broken_side(self, variable: int, top: int, bottom: int, slope_top: int, slope_bottom: int) -> bool | None:
        """Whether it is the upper bound that a value and its multiple of δ break. None if they break neither."""
        for upper in (False, True):
            if level := self.sides[upper].get(variable):
                excess = top * level[0].denominator - bottom * level[0].numerator or slope_top - slope_bottom * level[1]
                if excess and (excess > 0) == upper:
                    return upper
        return None
