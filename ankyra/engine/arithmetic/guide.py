"""Asks HiGHS which bounds to rest on. What it says only sets where the exact simplex starts."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ankyra.engine.arithmetic.constraints import Constraints, Level
from ankyra.engine.arithmetic.sums import Sum, ratio

TOLERANCE = 1e-7
FAR = 50  # A bound that is more than 2**FAR units away is left out.
# Tiers of wishes: bounds with a multiplier, equations, bounds that are met, and strict ones kept at a distance.
BINDING, EQUATION, TIGHT, NEAR, UNMOVED = range(5)


class Advice(NamedTuple):
    wishes: dict[int, tuple[int, Level]]
    unmoved: list[int]  # Unknowns that stay at the origin.
    suspect: int | None  # Expected to break its bound, with the others to blame.


def _float(top: int, bottom: int, exponent: int) -> float:
    """top / bottom · 2**exponent, for numbers of any length."""
    return (top << exponent) / bottom if exponent > 0 else top / (bottom << -exponent)


class Guide:
    """The constraints in floating point, seen from an exact origin and scaled by powers of two.

    The unit is set by the worst violation, so asking again from the last answer gains accuracy.
    """

    def __init__(self, constraints: Constraints, origin: Callable[[int], tuple[int, int]]) -> None:
        self._constraints = constraints
        variables = [v for v in constraints.bounded() if constraints.terms(v)]
        self._column = {v: position for position, v in enumerate(constraints.unknowns)}
        matrix, powers = self._balanced([constraints.terms(v) for v in variables])
        rooms = []
        for row, variable in enumerate(variables):
            constraints.deadline.check()
            top, bottom = origin(variable)
            for upper in (False, True):
                if level := constraints.sides[upper].get(variable):
                    room = (level[0].numerator * bottom - top * level[0].denominator) * (1 if upper else -1)
                    divisor = bottom * level[0].denominator
                    rooms.append((row, upper, room, divisor, room.bit_length() - divisor.bit_length() + powers[row]))
        sizes = [size for _, _, room, _, size in rooms if room] or [0]
        zoom = 6 - max((size for _, _, room, _, size in rooms if room < 0), default=int(np.median(sizes)))
        rooms = [entry for entry in rooms if not entry[2] or entry[4] + zoom < FAR]
        self._bounds = [(variables[row], upper) for row, upper, *_ in rooms]
        self._powers = [powers[row] + zoom for row, *_ in rooms]
        self._room = np.array([_float(room, divisor, powers[row] + zoom) for row, _, room, divisor, _ in rooms])
        signs = np.array([1 if upper else -1 for _, upper in self._bounds])
        self._matrix = matrix[np.array([row for row, *_ in rooms], int)].multiply(signs[:, None]).tocsr()
        self._strict = np.array([constraints.sides[upper][v][1] != 0 for v, upper in self._bounds], bool)
        self._fixed = np.array([constraints.is_fixed(v) for v, _ in self._bounds], bool)
        self._upper = signs > 0

    def _balanced(self, rows: list[Sum]) -> tuple[Any, list[int]]:
        """The rows with entries near 1, and the power of two that each was scaled by."""
        across = np.repeat(np.arange(len(rows)), [len(terms) for terms in rows])
        down = np.array([self._column[v] for terms in rows for v in terms], int)
        entries = [a for terms in rows for a in terms.values()]
        bits = np.array([a.bit_length() for a in entries], float)
        by_column = np.zeros(len(self._column))
        for _ in range(20):
            by_row = -np.bincount(across, bits + by_column[down]) / np.bincount(across)
            uses = np.bincount(down, minlength=len(by_column)).clip(1)
            by_column = -np.bincount(down, bits + by_row[across], len(by_column)) / uses
        self._column_powers = by_column.round().astype(int)
        largest = np.full(len(rows), -np.inf)
        np.maximum.at(largest, across, bits + self._column_powers[down])
        powers = 2 - largest.astype(int)
        exponents = (powers[across] + self._column_powers[down]).tolist()
        scaled = [_float(a, 1, exponent) for a, exponent in zip(entries, exponents, strict=True)]
        return csr_array((scaled, (across, down)), shape=(len(rows), len(by_column))), powers.tolist()

    def feasible(self) -> Advice | None:
        """Towards a point that keeps clear of the strict bounds, or else towards a conflict."""
        costs = np.append(np.zeros(len(self._column)), 1)
        return self._solve(costs, self._strict) or self._solve(costs, np.ones_like(self._strict))

    def least(self, objective: Sum) -> Advice | None:
        powers = {v: int(self._column_powers[self._column[v]]) for v in objective}
        largest = max(a.bit_length() + powers[v] for v, a in objective.items())
        costs = np.zeros(len(self._column) + 1)
        for variable, coefficient in objective.items():
            costs[self._column[variable]] = _float(coefficient, 1, powers[variable] + 6 - largest)
        return self._solve(costs, np.zeros_like(self._strict))

    def _solve(self, costs: Any, elastic: Any) -> Advice | None:
        """The last column is how far the elastic bounds give way. If it is negative, they have room to spare."""
        from scipy.optimize import linprog  # Slow to load, and equations alone never need it.

        matrix = hstack([self._matrix, csr_array(-elastic[:, None].astype(float))], "csr")
        equal, unequal = self._fixed & ~elastic & self._upper, ~self._fixed | elastic
        limits = [(None, None)] * len(self._column) + [(-1, None)]
        options = {"time_limit": self._constraints.deadline.remaining()}
        answer = linprog(
            costs, matrix[unequal], self._room[unequal], matrix[equal], self._room[equal], limits, options=options
        )
        self._constraints.deadline.check()
        if answer.status:
            return None
        multipliers = np.zeros(len(self._room))
        multipliers[equal], multipliers[unequal] = abs(answer.eqlin.marginals), abs(answer.ineqlin.marginals)
        met = self._room - matrix @ answer.x <= TOLERANCE + 1e-12 * abs(self._room)
        return self._advice(answer.x, multipliers, met, elastic)

    def _advice(self, point: Any, multipliers: Any, met: Any, elastic: Any) -> Advice:
        margin = -point[-1]
        wishes: dict[int, tuple[int, Level]] = {}
        for index in np.flatnonzero(met | self._fixed | (multipliers > 0)):
            variable, upper = self._bounds[index]
            level = self._constraints.sides[upper][variable]
            wish: tuple[int, Level]
            if elastic[index] and margin > TOLERANCE:
                distance = Fraction(margin) / Fraction(2) ** self._powers[index]
                wish = NEAR, (ratio(level[0] - distance if upper else level[0] + distance, 1), 0)
            else:
                wish = BINDING if multipliers[index] > 1e-13 else EQUATION if self._fixed[index] else TIGHT, level
            wishes[variable] = min(wish, wishes.get(variable, wish))
        suspect = None
        if elastic.any() and margin <= TOLERANCE:
            suspect = self._bounds[(multipliers * elastic).argmax()][0]
            wishes.pop(suspect, None)
        return Advice(wishes, [v for v, column in self._column.items() if not point[column]], suspect)
