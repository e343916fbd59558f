"""Terms and comparisons over one or two cells, as tables of their values. Tables of one shape are worked out once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from operator import or_
from typing import Any, NamedTuple

from ankyra.logic.deadline import Deadline

MAX_ENTRIES = 20_000


class Table(NamedTuple):
    """With two cells, the values of the second run fastest."""

    cells: tuple[int, ...]
    values: Sequence[Any]


class Tables:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        # Keys hold the ids of sequences, which the entries keep alive.
        self._made: dict[tuple[Any, ...], tuple[Any, ...]] = {}
        self._constants: dict[tuple[type, Any], Table] = {}

    def constant(self, value: Any) -> Table:
        if (table := self._constants.get((type(value), value))) is None:
            table = self._constants[type(value), value] = Table((), (value,))
        return table

    def mapped(self, name: Any, change: Callable[[Any], Any], table: Table) -> Table:
        """`name` stands for the function."""
        if (made := self._made.get(key := (name, id(table.values)))) is None:
            made = self._made[key] = [change(value) for value in table.values], table
        return Table(table.cells, made[0])

    def joined(
        self, name: Any, join: Callable[[Any, Any], Any], one: Table, other: Table, most: int = MAX_ENTRIES
    ) -> Table | None:
        """None if there are too many cells or entries, or if a cell is in both, which the kernel could not follow."""
        cells = one.cells + other.cells
        if (len(cells) == 2 and (cells[0] == cells[1] or len(one.values) * len(other.values) > most)) or len(cells) > 2:
            return None
        if (made := self._made.get(key := (name, id(one.values), id(other.values)))) is None:
            self._deadline.check()
            made = self._made[key] = [join(a, b) for a in one.values for b in other.values], one, other
        return Table(cells, made[0])

    def equal_to(self, table: Table, wanted: Any) -> Table:
        if (made := self._made.get(key := ("equal", id(table.values), wanted))) is None:
            made = self._made[key] = [value == wanted for value in table.values], table
        return Table(table.cells, made[0])

    def chosen(self, size: int, mask: int, then: Any, otherwise: Any) -> Sequence[Any]:
        if (made := self._made.get(key := ("chosen", size, mask, then, otherwise))) is None:
            made = self._made[key] = ([then if mask >> bit & 1 else otherwise for bit in range(size)],)
        return made[0]  # type: ignore[no-any-return]

    def masks(self, values: Sequence[Any]) -> dict[Any, int]:
        """For each value, the bits at which it stands."""
        if (made := self._made.get(key := ("masks", id(values)))) is None:
            masks: dict[Any, int] = {}
            for bit, value in enumerate(values):
                masks[value] = masks.get(value, 0) | 1 << bit
            made = self._made[key] = masks, values
        return made[0]  # type: ignore[no-any-return]

    def levels(self, values: Sequence[Any], factor: Any) -> tuple[list[Any], list[int]]:
        """The multiples of the values in order, and for each of them the bits that give no more."""
        if (made := self._made.get(key := ("levels", id(values), factor))) is None:
            ordered = sorted((factor * value, mask) for value, mask in self.masks(values).items())
            made = self._made[key] = [value for value, _ in ordered], list(accumulate((m for _, m in ordered), or_))
        return made

    def supports(self, truths: Sequence[bool], width: int, sign: bool) -> list[tuple[int, int]]:
        """Clauses, as a mask for each of the two cells, which keep just the values that the other cell can go with."""
        if (made := self._made.get(key := ("supports", id(truths), width, sign))) is None:
            self._deadline.check()
            digits = "".join(["1" if truth == sign else "0" for truth in truths])
            rows = [int(digits[start : start + width][::-1], 2) for start in range(0, len(digits), width)]
            columns = [int(digits[start::width][::-1], 2) for start in range(width)]
            clauses = [*_supporting(rows, width), *((other, one) for one, other in _supporting(columns, len(rows)))]
            made = self._made[key] = list(dict.fromkeys(clauses)), truths
        return made[0]  # type: ignore[no-any-return]


def _supporting(partners: list[int], width: int) -> list[tuple[int, int]]:
    """One cell has a value with some partner outside this set, or the other cell has a value in it."""
    sets = [each for each in dict.fromkeys(partners) if each != (1 << width) - 1]
    return [(sum([1 << bit for bit, own in enumerate(partners) if own & ~each]), each) for each in sets]
