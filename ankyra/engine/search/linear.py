"""Joins linear arithmetic to the search: each comparison that the solver decides becomes a bound."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import Any, NamedTuple

from ankyra.engine.arithmetic.system import System
from ankyra.engine.search.clauses import IS_FALSE, IS_TRUE, Clause
from ankyra.engine.search.solver import Propagator, Solver
from ankyra.kernel.cases.knowledge import Form
from ankyra.kernel.cases.nodes import WHOLE, Node, Number
from ankyra.logic.deadline import Deadline
from ankyra.logic.values import exact


class _Bound(NamedTuple):
    variable: int
    upper: bool
    value: Number
    strict: bool
    # The cell, the values that would lift the bound, and what one of the bound counts for in the comparison.
    reason: tuple[int, int, Number] | None


class Linear(Propagator):
    def __init__(self, deadline: Deadline) -> None:
        self.system = System(deadline)
        self.variables: dict[Node, int] = {}
        self._forms: dict[tuple[tuple[int, int], ...], int] = {}
        self._comparisons: dict[int, dict[int, list[_Bound]]] = {}
        self._tables: dict[int, list[tuple[int, Sequence[Number]]]] = {}
        self._ranges: list[_Bound] = []
        self._marks: list[tuple[int, int]] = []

    def add_variable(self, part: Node) -> int:
        variable = self.variables[part] = self.system.variable(part.kind is WHOLE)
        return variable

    def add_range(self, part: Node, members: range) -> None:
        self._ranges += (_Bound(self.variables[part], upper, members[-upper], False, None) for upper in (False, True))

    def add_table(self, part: Node, cell: int, values: Sequence[Number]) -> None:
        self._tables.setdefault(cell, []).append((self.variables[part], values))

    def add_comparison(
        self, cell: int, if_true: Sequence[tuple[Form, bool]], if_false: Sequence[tuple[Form, bool]]
    ) -> None:
        """Each form is at most 0, or less. They differ only in sign and constant, and the first is the kernel's own."""
        variable, first, scale = self._variable_for(if_true[0][0])
        bounds: dict[int, list[_Bound]] = {IS_TRUE: [], IS_FALSE: []}
        for domain, forms in ((IS_TRUE, if_true), (IS_FALSE, if_false)):
            for at, (form, strict) in enumerate(forms):
                factor = scale if form.parts[first] == if_true[0][0].parts[first] else -scale
                value, share = (
                    exact(Fraction(-form.constant) / factor),
                    Fraction(-1 if at else 1) / max(factor, -factor),
                )
                bounds[domain].append(_Bound(variable, factor > 0, value, strict, (cell, domain ^ 3, share)))
        self._comparisons[cell] = bounds

    def _variable_for(self, form: Form) -> tuple[int, Node, Number]:
        """The form's parts sum to a multiple of one variable. Returns that, the first part, and the multiple."""
        parts = sorted(form.parts, key=self.variables.__getitem__)
        factors = [form.parts[part] for part in parts]
        if not parts[1:]:
            return self.variables[parts[0]], parts[0], factors[0]
        scale = exact(Fraction(gcd(*(k.numerator for k in factors)), lcm(*(k.denominator for k in factors))))
        scale = scale if factors[0] > 0 else -scale
        key = tuple((self.variables[part], factor // scale) for part, factor in zip(parts, factors, strict=True))
        if key not in self._forms:
            self._forms[key] = self.system.form(dict(key))
        return self._forms[key], parts[0], scale

    def propagate(self, solver: Solver, changed: list[int] | None) -> Clause | None:
        self._marks.append((len(solver.trail), self.system.mark()))
        bounds = list(self._ranges) if changed is None else []
        for cell in (*self._comparisons, *self._tables) if changed is None else dict.fromkeys(changed):
            domain = solver.domains[cell]
            if cell in self._comparisons:
                bounds += self._comparisons[cell].get(domain, ())
            for variable, values in self._tables.get(cell, ()):
                left = [value for bit, value in enumerate(values) if domain >> bit & 1]
                for upper, end in ((False, min(left)), (True, max(left))):
                    beyond = sum(
                        1 << bit for bit, value in enumerate(values) if (value > end if upper else value < end)
                    )
                    bounds.append(_Bound(variable, upper, end, False, (cell, beyond, 0)))
        for bound in bounds:
            if conflict := self.system.bound(*bound):
                return self._clause(conflict)
        return self._clause(self.system.check(False))

    def conclude(self) -> Clause | None:
        return self._clause(self.system.check(True))

    def undo(self, changes_left: int) -> None:
        while self._marks and self._marks[-1][0] > changes_left:
            self.system.undo(self._marks.pop()[1])

    def _clause(self, conflict: Sequence[tuple[Any, Number]] | None) -> Clause | None:
        if conflict is None:
            return None
        literals: dict[int, int] = {}
        multipliers: dict[int, Number] = {}
        for (cell, values, share), multiplier in (each for each in conflict if each[0]):
            literals[cell] = literals.get(cell, 0) | values
            multipliers[cell] = multipliers.get(cell, 0) + share * multiplier
        clause = Clause([literal for literal in literals.items() if literal[1]])
        # Whole multipliers are quicker to check, and easier to read.
        scale = Fraction(
            lcm(*(k.denominator for k in multipliers.values())), gcd(*(k.numerator for k in multipliers.values())) or 1
        )
        clause.multipliers = {cell: exact(k * scale) for cell, k in multipliers.items()}
        return clause
