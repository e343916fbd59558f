"""A basis stored as sparse rows of whole numbers: quick to change, while the rows and the numbers stay short."""

from collections.abc import Iterable
from math import gcd, inf, lcm

from ankyra.engine.arithmetic.constraints import Clash, Constraints, Level
from ankyra.engine.arithmetic.simplex import Simplex
from ankyra.engine.arithmetic.sums import Number, Sum, add_multiple


class OverBudget(Exception):
    """Raised between pivots, so that the tableau can go on later."""


class Row:
    """divisor · basic variable = the terms, which now come to total / the tableau's unit + slope·δ."""

    __slots__ = ("divisor", "slope", "terms", "total")

    def __init__(self, terms: Sum, divisor: int, total: int, slope: int) -> None:
        self.terms, self.divisor, self.total, self.slope = terms, divisor, total, slope


class Tableau(Simplex):
    """A form has a row only while it has a bound, so that forms out of use cost nothing."""

    def __init__(self, constraints: Constraints) -> None:
        super().__init__(constraints)
        # Work is counted in short entries rewritten, not in seconds, so that the same calls give the same results.
        self.work = self.last_pivot_work = 0
        self.limit = inf
        self._rows: dict[int, Row] = {}
        self._unit = 1  # A common denominator of the resting values.
        self._suspects: set[int] = set()
        self._broken: dict[int, bool] = {}

    def check(self) -> Clash | None:
        constraints, resting = self.constraints, self.resting
        while constraints.tightened:
            self._pause()
            variable = constraints.tightened.pop()
            if variable in resting:
                if (level := constraints.clamped(variable, resting[variable])) != resting[variable]:
                    self.move(variable, level)
                continue
            if variable not in self._rows:
                self._add_row(variable)
            self._suspects.add(variable)
        self._suspects.update(self._broken)  # Their bounds may have been undone.
        return super().check()

    def _pause(self) -> None:
        if self.work >= self.limit:
            raise OverBudget
        self.constraints.deadline.check()

    def _add_row(self, form: int) -> None:
        terms, divisor = self.express(self.constraints.forms[form])
        total = slope = 0
        for variable, coefficient in terms.items():
            value, tilt = self.resting[variable]
            total += coefficient * value.numerator * (self._unit // value.denominator)
            slope += coefficient * tilt
        self._rows[form] = Row(terms, divisor, total, slope)

    def _in_units(self, value: Number) -> int:
        """Changes the unit, if the value needs that."""
        if (old := self._unit) % value.denominator:
            needed = [old] if old < 2**64 else [level[0].denominator for level in self.resting.values()]
            self._unit = lcm(value.denominator, *needed)
            for row in self._rows.values():
                row.total = row.total * self._unit // old
        return value.numerator * (self._unit // value.denominator)

    def broken(self) -> dict[int, bool]:
        rows, broken, broken_side = self._rows, self._broken, self.constraints.broken_side
        for variable in self._suspects:
            row = rows.get(variable)
            side = broken_side(variable, row.total, row.divisor * self._unit, row.slope, row.divisor) if row else None
            if side is None:
                broken.pop(variable, None)
            else:
                broken[variable] = side
        self._suspects.clear()
        return broken

    def first_to_repair(self, broken: dict[int, bool]) -> int:
        return min(broken, key=lambda v: len(self._rows[v].terms))

    def express(self, terms: Sum) -> tuple[Sum, int]:
        rows = self._rows
        if rows.keys().isdisjoint(terms):
            return terms.copy(), 1
        divisor = lcm(*[rows[v].divisor for v in terms if v in rows])
        result: Sum = {}
        for variable, coefficient in terms.items():
            if row := rows.get(variable):
                self.work += len(row.terms) * _weight(divisor)
                add_multiple(result, coefficient * (divisor // row.divisor), row.terms)
            else:
                add_multiple(result, coefficient, {variable: divisor})
        return result, divisor

    def row(self, basic: int) -> tuple[Sum, int]:
        return self._rows[basic].terms, self._rows[basic].divisor

    def rates(self, nonbasic: int) -> Iterable[tuple[int, int, int]]:
        return [(v, row.terms[nonbasic], row.divisor) for v, row in self._rows.items() if nonbasic in row.terms]

    def scaled(self, variable: int, part: int = 0) -> tuple[int, int]:
        if row := self._rows.get(variable):
            return (row.slope, row.divisor) if part else (row.total, row.divisor * self._unit)
        return self.resting[variable][part].as_integer_ratio()

    def move(self, nonbasic: int, level: Level) -> None:
        value, slope = self.resting[nonbasic]
        shift, tilt = self._in_units(level[0]) - self._in_units(value), level[1] - slope
        self.resting[nonbasic] = level
        self.work += len(self._rows) // 4
        for variable, row in self._rows.items():
            if nonbasic in row.terms:
                row.total += row.terms[nonbasic] * shift
                row.slope += row.terms[nonbasic] * tilt
                self._suspects.add(variable)

    def pivot(self, basic: int, nonbasic: int, level: Level) -> None:
        self._pause()
        rows, forms, (lower, upper) = self._rows, self.constraints.forms, self.constraints.sides
        target = self._in_units(level[0])
        old, (value, slope) = rows.pop(basic), self.resting.pop(nonbasic)
        self.resting[basic] = level
        lead = old.terms.pop(nonbasic)
        sign = 1 if lead > 0 else -1
        terms = {v: -a for v, a in old.terms.items()} if lead > 0 else old.terms
        terms[basic], lead = sign * old.divisor, sign * lead
        # How far the entering variable moves, times its divisor.
        shift, tilt = sign * (old.divisor * target - old.total), sign * (old.divisor * level[1] - old.slope)
        work = len(rows) // 4 + len(self._broken)
        for variable in [v for v, row in rows.items() if nonbasic in row.terms]:
            self._suspects.add(variable)
            if variable in forms and variable not in lower and variable not in upper:
                del rows[variable]
                continue
            row = rows[variable]
            factor = row.terms.pop(nonbasic)
            common = gcd(lead, factor)
            scale, factor = lead // common, factor // common
            if scale != 1:
                self.constraints.deadline.check()
                row.terms = {v: a * scale for v, a in row.terms.items()}
                row.divisor *= scale
                work += (10 + len(row.terms)) * _weight(row.divisor)
            work += 10 + len(terms)
            add_multiple(row.terms, factor, terms)
            row.total, row.slope = scale * row.total + factor * shift, scale * row.slope + factor * tilt
            if row.divisor != 1 and (common := gcd(row.divisor, *row.terms.values())) != 1:
                row.terms = {v: a // common for v, a in row.terms.items()}
                row.divisor, row.total, row.slope = row.divisor // common, row.total // common, row.slope // common
        rows[nonbasic] = Row(terms, lead, lead * self._in_units(value) + shift, lead * slope + tilt)
        self._suspects.update((basic, nonbasic))
        self.work, self.last_pivot_work = self.work + work, work


def _weight(number: int) -> int:
    """The work on an entry of about this length."""
    return (1 + number.bit_length() // 128) ** 2
