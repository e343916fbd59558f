"""A basis kept as a square system and solved on demand, for when a tableau would fill with long numbers."""

from collections.abc import Iterable, Mapping

from ankyra.engine.arithmetic.constraints import ZERO, Constraints, Level
from ankyra.engine.arithmetic.equations import Equations
from ankyra.engine.arithmetic.modular import SMALL_PRIME, Elimination
from ankyra.engine.arithmetic.simplex import Simplex
from ankyra.engine.arithmetic.sums import Number, Sum, add_multiple, cleared, dot

Scaled = tuple[Sum, int]  # Numerators by unknown, and their denominator.


class Basis:
    """The nonbasic forms, as equations in the basic unknowns."""

    def __init__(self, constraints: Constraints, nonbasic: Mapping[int, Level]) -> None:
        self._forms = {v: constraints.forms[v] for v in nonbasic if v in constraints.forms}
        self._basic = [v for v in constraints.unknowns if v not in nonbasic]
        self._column = column = {v: position for position, v in enumerate(self._basic)}
        rows = [{column[v]: a for v, a in terms.items() if v in column} for terms in self._forms.values()]
        self._equations = Equations(rows, constraints.deadline)
        self._last: tuple[Sum, Scaled] = ({}, ({}, 1))

    def solve(self, values: Mapping[int, Number]) -> Scaled:
        """The unknowns, when the nonbasic variables have these values or else zero."""
        given, scale = cleared(values)
        right = [given.get(form, 0) - dot(terms, given) for form, terms in self._forms.items()]
        numerators, divisor = self._equations.solve(right)
        solution = {v: a * divisor for v, a in given.items() if v not in self._forms}
        return solution | dict(zip(self._basic, numerators, strict=True)), scale * divisor

    def express(self, terms: Sum) -> Scaled:
        """A sum of unknowns as a sum of nonbasic variables."""
        if terms != self._last[0]:
            multipliers, divisor = self._equations.solve([terms.get(v, 0) for v in self._basic], transposed=True)
            row = {v: a * divisor for v, a in terms.items() if v not in self._column}
            for (form, parts), multiplier in zip(self._forms.items(), multipliers, strict=True):
                if multiplier:
                    add_multiple(
                        row, multiplier, {form: 1} | {v: -a for v, a in parts.items() if v not in self._column}
                    )
            self._last = terms, (row, divisor)
        return self._last[1]


class Factored(Simplex):
    def __init__(self, constraints: Constraints) -> None:
        super().__init__(constraints)
        self.suspect: int | None = None  # Repaired first, if it is broken.
        self.resting = dict.fromkeys(constraints.unknowns, ZERO)
        self._basis: Basis | None = None
        self._solutions: dict[int, Scaled] = {}  # The values, and the multiples of δ.

    def clamp(self) -> None:
        for variable, level in self.resting.items():
            self.move(variable, self.constraints.clamped(variable, level))

    def rebase(self, wishes: Mapping[int, tuple[int, Level]]) -> None:
        """Rests as many variables as it can at the levels wished for, lower tiers first, and then some unknowns."""
        constraints, variables = self.constraints, list(wishes)
        rows, tiers = [constraints.terms(v) for v in variables], [tier for tier, _ in wishes.values()]
        chosen = Elimination(rows, tiers, SMALL_PRIME, constraints.deadline).independent()
        settled = set(chosen.values())
        self.resting = {v: ZERO for v in constraints.unknowns if v not in settled}
        self.resting.update((variables[row], wishes[variables[row]][1]) for row in sorted(chosen))
        self._basis, self._solutions = None, {}
        self.clamp()

    @property
    def basis(self) -> Basis:
        self._basis = self._basis or Basis(self.constraints, self.resting)
        return self._basis

    def scaled(self, variable: int, part: int = 0) -> tuple[int, int]:
        if part not in self._solutions:
            self._solutions[part] = self.basis.solve({v: level[part] for v, level in self.resting.items()})
        numerators, divisor = self._solutions[part]
        return dot(self.constraints.terms(variable), numerators), divisor

    def broken(self) -> dict[int, bool]:
        broken = {}
        for variable in self.constraints.bounded():
            if variable not in self.resting:
                self.constraints.deadline.check()
                side = self.constraints.broken_side(variable, *self.scaled(variable), *self.scaled(variable, 1))
                if side is not None:
                    broken[variable] = side
        return broken

    def first_to_repair(self, broken: dict[int, bool]) -> int:
        return min(broken, key=lambda v: (v != self.suspect, not self.constraints.is_fixed(v)))

    def express(self, terms: Sum) -> tuple[Sum, int]:
        unknowns: Sum = {}
        for variable, coefficient in terms.items():
            add_multiple(unknowns, coefficient, self.constraints.terms(variable))
        return self.basis.express(unknowns)

    def rates(self, nonbasic: int) -> Iterable[tuple[int, int, int]]:
        numerators, divisor = self.basis.solve({nonbasic: 1})
        for variable in self.constraints.bounded():
            if variable not in self.resting and (rate := dot(self.constraints.terms(variable), numerators)):
                yield variable, rate, divisor

    def move(self, nonbasic: int, level: Level) -> None:
        for part in (0, 1):
            if level[part] != self.resting[nonbasic][part]:
                self._solutions.pop(part, None)
        self.resting[nonbasic] = level

    def pivot(self, basic: int, nonbasic: int, level: Level) -> None:
        del self.resting[nonbasic]
        self.resting[basic] = level
        self._basis, self._solutions = None, {}
