"""A basis stored as sparse rows of whole numbers: quick to change, while the rows and the numbers stay short."""

from collections.abc import Iterable
from math import gcd, lcm

from ankyra.engine.arithmetic.constraints import ZERO, Clash, Constraints, Level
from ankyra.engine.arithmetic.simplex import Reading, Simplex
from ankyra.engine.arithmetic.sums import Number, Sum, add_multiple, ratio


class Row:
    """divisor · basic variable = the terms, which now come to total + slope·δ."""

    __slots__ = ("divisor", "slope", "terms", "total")

    def __init__(self, terms: Sum, divisor: int, total: Number, slope: int) -> None:
        self.terms, self.divisor, self.total, self.slope = terms, divisor, total, slope


class Tableau(Simplex):
    """A form has a row only while it has a bound, so that forms out of use cost nothing."""

    def __init__(self, constraints: Constraints) -> None:
        super().__init__(constraints)
        self.rows: dict[int, Row] = {}
        self._suspects: set[int] = set()
        self._broken: dict[int, bool] = {}

    def check(self) -> Clash | None:
        constraints, resting = self.constraints, self.resting
        for variable in constraints.tightened:
            if variable in resting:
                if (level := constraints.clamped(variable, resting[variable])) != resting[variable]:
                    self.move(variable, level)
                continue
            if variable not in self.rows:
                self._add_row(variable)
            self._suspects.add(variable)
        constraints.tightened.clear()
        self._suspects.update(self._broken)  # Their bounds may have been undone.
        return super().check()

    def _add_row(self, form: int) -> None:
        terms, divisor = self.express(self.constraints.forms[form])
        total: Number = 0
        slope = 0
        for variable, coefficient in terms.items():
            if (level := self.resting[variable]) is not ZERO:
                total, slope = total + coefficient * level[0], slope + coefficient * level[1]
        self.rows[form] = Row(terms, divisor, total, slope)

    def broken(self, least: bool) -> tuple[int, bool] | None:
        rows, broken = self.rows, self._broken
        for variable in self._suspects:
            row = rows.get(variable)
            side = self.constraints.broken_side(variable, row.total, row.slope, row.divisor) if row else None
            if side is None:
                broken.pop(variable, None)
            else:
                broken[variable] = side
        self._suspects.clear()
        if not broken:
            return None
        variable = min(broken) if least or len(broken) == 1 else min(broken, key=lambda v: len(rows[v].terms))
        return variable, broken[variable]

    def express(self, terms: Sum) -> tuple[Sum, int]:
        rows = self.rows
        divisor = lcm(*[rows[v].divisor for v in terms if v in rows])
        result: Sum = {}
        for variable, coefficient in terms.items():
            if row := rows.get(variable):
                add_multiple(result, coefficient * (divisor // row.divisor), row.terms)
            else:
                add_multiple(result, coefficient, {variable: divisor})
        return result, divisor

    def rates(self, nonbasic: int) -> Iterable[tuple[int, int, int]]:
        return [(v, row.terms[nonbasic], row.divisor) for v, row in self.rows.items() if nonbasic in row.terms]

    def reading(self, variable: int) -> Reading:
        if row := self.rows.get(variable):
            return ratio(row.total, row.divisor), row.slope and ratio(row.slope, row.divisor)
        return self.resting[variable]

    def move(self, nonbasic: int, level: Level) -> None:
        value, slope = self.resting[nonbasic]
        value, slope = level[0] - value, level[1] - slope
        self.resting[nonbasic] = level
        for variable, row in self.rows.items():
            if nonbasic in row.terms:
                row.total += row.terms[nonbasic] * value
                row.slope += row.terms[nonbasic] * slope
                self._suspects.add(variable)

    def pivot(self, basic: int, nonbasic: int, level: Level) -> None:
        rows, forms, (lower, upper) = self.rows, self.constraints.forms, self.constraints.sides
        old = rows.pop(basic)
        value, slope = self.resting.pop(nonbasic)
        self.resting[basic] = level
        lead = old.terms.pop(nonbasic)
        sign = 1 if lead > 0 else -1
        terms = {v: -a for v, a in old.terms.items()} if lead > 0 else old.terms
        terms[basic] = sign * old.divisor
        # How far the entering variable moves, times its divisor.
        shift, tilt = sign * (old.divisor * level[0] - old.total), sign * (old.divisor * level[1] - old.slope)
        lead *= sign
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
            add_multiple(row.terms, factor, terms)
            row.total, row.slope = scale * row.total + factor * shift, scale * row.slope + factor * tilt
            if row.divisor != 1 and (common := gcd(row.divisor, *row.terms.values())) != 1:
                row.terms = {v: a // common for v, a in row.terms.items()}
                row.divisor, row.total, row.slope = row.divisor // common, ratio(row.total, common), row.slope // common
        rows[nonbasic] = Row(terms, lead, lead * value + shift, lead * slope + tilt)
        self._suspects.update((basic, nonbasic))
