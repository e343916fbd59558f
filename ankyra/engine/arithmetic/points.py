"""Turns a feasible basis into numbers that people can read."""

from ankyra.engine.arithmetic.simplex import Simplex
from ankyra.engine.arithmetic.sums import Number, evaluate, ratio, simplest
from ankyra.engine.arithmetic.tableau import Tableau

Point = dict[int, Number]  # A value for every unknown.


def point_of(simplex: Simplex) -> Point:
    unknowns = simplex.constraints.unknowns
    delta = _delta(simplex) if any(slope for _, slope in simplex.resting.values()) else 0
    point = {}
    for unknown in unknowns:
        value, slope = simplex.reading(unknown)
        point[unknown] = ratio(value + slope * delta, 1) if slope else value
    return point


def _delta(simplex: Simplex) -> Number:
    """The first of 1, 0.5, 0.1, 0.05 and so on that is small enough for every bound."""
    limit: Number = 1
    for sign, side in zip((-1, 1), simplex.constraints.sides, strict=True):
        for variable, level in side.items():
            simplex.constraints.deadline.check()
            value, slope = simplex.reading(variable)
            if sign * (slope - level[1]) > 0:
                limit = min(limit, ratio(level[0] - value, slope - level[1]))
    power = 10 ** max(0, (limit.denominator.bit_length() - limit.numerator.bit_length() - 1) * 3 // 10)
    while limit * power * 2 < 1:
        power *= 10
    return ratio(1, power if limit * power >= 1 else 2 * power)


def simplify(tableau: Tableau, point: Point) -> None:
    """Slides real unknowns to shorter decimals, along each edge that moves no whole unknown."""
    constraints = tableau.constraints
    for nonbasic in tableau.resting:
        if constraints.is_fixed(nonbasic):
            continue
        constraints.deadline.check()
        rates = {nonbasic: 1, **{v: ratio(top, bottom) for v, top, bottom in tableau.rates(nonbasic)}}
        moved = [v for v in rates if v in point]
        if not constraints.whole.isdisjoint(moved) or all(point[v].denominator == 1 for v in moved):
            continue
        lead = max(moved, key=lambda v: point[v].denominator)
        ends: tuple[list[Number], list[Number]] = ([], [])  # Of the interval that `lead` may move in.
        for variable, rate in rates.items():
            for upper in (False, True):
                if level := constraints.sides[upper].get(variable):
                    room = level[0] - evaluate(constraints.terms(variable), point)
                    step = ratio(room * 99, 100) if level[1] else room
                    ends[upper == (rate * rates[lead] > 0)].append(point[lead] + ratio(step * rates[lead], rate))
        if (target := simplest(max(ends[0], default=None), min(ends[1], default=None))) is not None:
            step = ratio(target - point[lead], rates[lead])
            better = {v: ratio(point[v] + step * rates[v], 1) for v in moved}
            if sum(better[v].denominator - point[v].denominator for v in moved) < 0:
                point.update(better)
