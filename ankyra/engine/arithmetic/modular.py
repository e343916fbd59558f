"""Sparse Gaussian elimination modulo a prime, where numbers neither grow nor round.

Rows that are independent modulo a prime are independent over the rationals.
"""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

import numpy as np

from ankyra.engine.arithmetic.sums import Sum
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError

SMALL_PRIME = 2**24 - 3  # 2**15 products of two residues add up within 64 bits.
LARGEST_CORE = 4000  # Of the part that elimination makes dense.


class Pivot(NamedTuple):
    row: int
    column: int
    inverse: int
    rest_of_row: Sum
    rest_of_column: Sum


class Elimination:
    """Takes rows of a lower tier first, and short rows and columns before long ones."""

    def __init__(self, rows: Sequence[Sum], tiers: Sequence[int], prime: int, deadline: Deadline) -> None:
        self.prime, self._tiers, self._deadline = prime, tiers, deadline
        self.pivots: list[Pivot] = []
        self._rows = {index: {v: a % prime for v, a in row.items() if a % prime} for index, row in enumerate(rows)}
        self._columns: dict[int, set[int]] = {}
        for index, row in self._rows.items():
            for column in row:
                self._columns.setdefault(column, set()).add(index)

    def run(self, until_dense: bool = False) -> None:
        rows, columns, tiers, prime = self._rows, self._columns, self._tiers, self.prime
        queue = [(tiers[index], len(row), index) for index, row in rows.items()]
        heapify(queue)
        while queue:
            _, length, index = heappop(queue)
            if not length or len(row := rows.get(index, {})) != length:
                continue
            self._deadline.check()
            column = min(row, key=lambda v: len(columns[v]))
            updates, cells = length * len(columns[column]), len(rows) * len(columns)
            if until_dense and (150 * updates > 10_000 + cells or (updates > 2500 and cells > LARGEST_CORE**2)):
                return
            del rows[index]
            for variable in row:
                columns[variable].remove(index)
            inverse = pow(row.pop(column), -1, prime)
            below = {other: rows[other].pop(column) for other in columns.pop(column)}
            for other, lead in below.items():
                target, factor = rows[other], -lead * inverse % prime
                for variable, coefficient in row.items():
                    if variable not in target:
                        target[variable] = factor * coefficient % prime
                        columns[variable].add(other)
                    elif total := (target[variable] + factor * coefficient) % prime:
                        target[variable] = total
                    else:
                        del target[variable]
                        columns[variable].remove(other)
                heappush(queue, (tiers[other], len(target), other))
            self.pivots.append(Pivot(index, column, inverse, row, below))

    def independent(self) -> dict[int, int]:
        """As many independent rows as there are, each with a column of its own. For the small prime."""
        self.run(until_dense=True)
        chosen = {pivot.row: pivot.column for pivot in self.pivots}
        order = sorted((index for index, row in self._rows.items() if row), key=self._tiers.__getitem__)
        names = [column for column, users in self._columns.items() if users]
        if len(order) * len(names) > LARGEST_CORE**2:
            raise LimitError(f"more than {LARGEST_CORE:,} unknowns all depend on one another")
        place = {column: position for position, column in enumerate(names)}
        dense = np.zeros((len(order), len(names)), np.int64)
        for line, index in zip(dense, order, strict=True):
            line[[place[column] for column in self._rows[index]]] = list(self._rows[index].values())
        for index in order:
            self._deadline.check()
            line, dense = dense[0] % self.prime, dense[1:]
            if line.any():
                position = line.argmax()
                chosen[index] = names[position]
                factors = dense[:, position] % self.prime * pow(int(line[position]), -1, self.prime) % self.prime
                dense -= np.outer(factors, line)
                dense[:, position], names[position] = dense[:, -1], names[dense.shape[1] - 1]
                dense = dense[:, :-1]
        return chosen

    def solve(self, right: list[int], transposed: bool) -> list[int]:
        """For a square matrix with a pivot in every row."""
        steps = [
            (c, r, i, down, across) if transposed else (r, c, i, across, down) for r, c, i, across, down in self.pivots
        ]
        right, solution = right.copy(), [0] * len(right)
        for row, column, inverse, _, down in steps:
            if value := right[row] * inverse % self.prime:
                solution[column] = value
                for other, lead in down.items():
                    right[other] -= lead * value
        for _, column, inverse, across, _ in reversed(steps):
            known = sum([a * solution[v] for v, a in across.items()])
            solution[column] = (solution[column] - inverse * known) % self.prime
        return solution
