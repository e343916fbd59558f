"""The two constraints that are too long to write as clauses. Each holds when its guard, a literal, does."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import lcm
from typing import Any

from ankyra.engine.search.clauses import IS_FALSE, IS_TRUE, Clause, Literal
from ankyra.engine.search.solver import Propagator, Solver


class AllDifferent(Propagator):
    def __init__(self, guard: int, members: Sequence[tuple[int, Sequence[Any], dict[Any, int]]]) -> None:
        """Each member is a cell, its value at each bit, and the bits that give each value."""
        self._guard = guard
        self._values = {cell: values for cell, values, _ in members}
        self._full = {cell: (1 << len(values)) - 1 for cell, values, _ in members}
        self._takers: dict[Any, list[Literal]] = {}
        for cell, _, masks in members:
            for value, mask in masks.items():
                self._takers.setdefault(value, []).append((cell, mask))
        self._masks = {cell: masks for cell, _, masks in members}

    def covering(self) -> list[list[Literal]]:
        """With no more values than members, each value is taken; with fewer, that is not enough."""
        if len(self._takers) < len(self._values):
            return [[(self._guard, IS_FALSE)]]
        exact = len(self._takers) == len(self._values)
        return [[*takers, (self._guard, IS_FALSE)] for takers in self._takers.values() if exact]

    def propagate(self, solver: Solver, changed: list[int] | None) -> Clause | None:
        domains = solver.domains
        if domains[self._guard] != IS_TRUE:
            return None
        for cell in self._values if changed is None or self._guard in changed else dict.fromkeys(changed):
            domain = domains[cell]
            value = self._values[cell][domain.bit_length() - 1]
            own = self._masks[cell][value]
            if domain & own == domain:
                for other, mask in self._takers[value]:
                    if domains[other] & mask and other != cell:  # noqa: SIM102
                        if conflict := solver.imply(other, ~mask, (self._explain, cell, own, other, mask)):
                            return conflict
        return None

    def _explain(self, cell: int, own: int, other: int, mask: int) -> list[Literal]:
        literals = (self._guard, IS_FALSE), (cell, self._full[cell] ^ own), (other, self._full[other] ^ mask)
        return [literal for literal in literals if literal[1]]


class AtMost(Propagator):
    """A sum of numbers, each given by one cell's value, is at most a bound, or less."""

    def __init__(
        self, guard: Literal | None, terms: Sequence[tuple[int, list[Any], list[int]]], bound: Any, strict: bool
    ) -> None:
        """Each term is a cell and its `Tables.levels`."""
        scale = lcm(bound.denominator, *{value.denominator for _, values, _ in terms for value in values})
        if scale > 1:
            terms = [(cell, [int(value * scale) for value in values], masks) for cell, values, masks in terms]
        self._guard, self._terms, self._bound = guard, terms, int(bound * scale) - strict
        self._widest = max([values[-1] - values[0] for _, values, _ in terms], default=0)

    def propagate(self, solver: Solver, changed: list[int] | None) -> Clause | None:
        domains, guard = solver.domains, self._guard
        if guard and not domains[guard[0]] & guard[1]:
            return None
        slack, lows = self._bound, []
        for cell, values, masks in self._terms:
            domain, low = domains[cell], 0
            if not masks[0] & domain:
                low = 1 if masks[1] & domain else bisect_left(masks, 1, key=domain.__and__)
            lows.append(low)
            slack -= values[low]
        if slack < 0:
            reason = self._explain, lows, -1, 0, slack
            return solver.imply(guard[0], guard[1] ^ 3, reason) if guard else solver.imply(self._terms[0][0], 0, reason)
        if slack >= self._widest or (guard and domains[guard[0]] != guard[1]):
            return None
        for at, (cell, values, masks) in enumerate(self._terms):
            if values[-1] > (most := values[lows[at]] + slack):
                mask = masks[(top := bisect_right(values, most)) - 1]
                if domains[cell] & ~mask and (
                    conflict := solver.imply(cell, mask, (self._explain, lows, at, mask, most - values[top]))
                ):
                    return conflict
        return None

    def _explain(self, lows: list[int], narrowed: int, mask: int, slack: int) -> list[Literal]:
        """The sum is over its bound by `-slack`, so terms that add less than that are left out."""
        literals = {self._guard[0]: self._guard[1] ^ 3} if self._guard else {}
        for at, (cell, values, masks) in enumerate(self._terms):
            if at == narrowed:
                literals[cell] = literals.get(cell, 0) | mask
            elif (gain := values[lows[at]] - values[0]) + slack < 0:
                slack += gain
            else:
                literals[cell] = literals.get(cell, 0) | masks[lows[at] - 1]
        return list(literals.items())
