"""Joins in which a column must lie between two bounds, by way of the table's rows sorted on that column.

A band only narrows the candidates. The comparisons still run, so it may round, and may ignore what it cannot order.
"""

from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import numpy as np

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.memory import Array, zeroed
from ankyra.engine.datalog.compiled.store import Store, Table
from ankyra.engine.datalog.exact import evaluate
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import Condition, Lookup, Test
from ankyra.logic.syntax import Arithmetic, Compare, Syntax, Term, Unary, Variable
from ankyra.logic.values import UndefinedError
from ankyra.logic.walk import free_names

# A smaller table is simply scanned.
LEAST_ROWS = 200
_ROUNDING = 1e-12


class Bounds(NamedTuple):
    column: int
    low: Term
    high: Term


def bounds_on(lookup: Lookup, body: Iterable[Condition], bound: Set[str]) -> Bounds | None:
    """A column that the body's comparisons hold between two terms of the variables that are bound."""
    orders = [part.formula for part in body if type(part) is Test and type(part.formula) is Compare]
    pairs = [(c.left, c.right) if c.operator[0] == "<" else (c.right, c.left) for c in orders if c.operator[0] in "<>"]
    for column, variable in enumerate(lookup.terms if pairs else ()):
        found = {
            is_upper: term
            for pair in (pairs if type(variable) is Variable else ())
            for is_upper, term in _isolated(variable, *pair)
            if free_names(term) <= bound
        }
        if len(found) == 2:
            return Bounds(column, found[False], found[True])
    return None


def _isolated(variable: Term, lesser: Term, greater: Term) -> Iterator[tuple[bool, Term]]:
    """Bounds on the variable that follow from one term being at most another, each with whether it is an upper one."""
    if type(lesser) is Unary and lesser.operator == "abs" and type(inner := lesser.operand) is Arithmetic:
        if inner.operators == ("-",):
            for operands in (inner.operands, inner.operands[::-1]):
                yield from _isolated(variable, Arithmetic(("-",), operands), greater)
        return
    for side, other, is_upper in ((lesser, greater, True), (greater, lesser, False)):
        if side == variable:
            yield is_upper, other
        elif type(side) is Arithmetic and side.operators in (("+",), ("-",)):
            (left, right), adds = side.operands, side.operators == ("+",)
            if left == variable:
                yield is_upper, Arithmetic(("-",), (other, right)) if adds else Arithmetic(("+",), (right, other))
            elif right == variable:
                yield is_upper == adds, Arithmetic(("-",), (other, left) if adds else (left, other))


class Band:
    """To the machine, it is an index from places in the sorted order to rows, with no links.

    After the sorted rows come those that are always candidates: values with no order here, and rows added since.
    """

    def __init__(self, store: Store, table: Table, bounds: Bounds, symbols: Symbols, syntax: Syntax) -> None:
        self._store, self._table, self._bounds, self._symbols, self._syntax = store, table, bounds, symbols, syntax
        self.index = store.memory.emit([table.address, L.DIRECT, 0, 0, 0, 0, L.MAX_ROWS, 0, 0, 0, 1, 0, 0, 0])
        self._keys: Array = np.zeros(0)
        self._size = self._room = 0
        self._has_dates = False

    def _sort(self) -> None:
        memory, codes = self._store.memory, self._store.rows(self._table)[:, self._bounds.column].astype(np.int64)
        self._has_dates = bool(2 * np.count_nonzero(codes < -INTERNED) > len(codes))
        keys = self._as_keys(codes)
        order = keys.argsort(kind="stable")
        self._keys = keys[order[: np.count_nonzero(~np.isnan(keys))]]
        self._size = self._table.unchanged[self.index] = len(keys)
        self._room = len(keys) + int(len(keys) ** 0.5)
        slots = np.concatenate([order + 1, np.arange(len(keys), self._room) + 1, [0]])
        memory.attach(self.index + L.SLOTS, slots.astype(np.int32))
        memory.attach(self.index + L.LINKS, zeroed(self._room + 1, 0))
        memory.code[self.index + L.LENGTH] = memory.code[self.index + L.KEYS + L.SPAN] = self._room

    def _as_keys(self, words: Array) -> Array:
        """NaN for a value that is not of the column's kind."""
        is_wide, keys = np.abs(words) >= L.WIDE, words.astype(float)
        is_date, is_interned = ~is_wide & (words < -INTERNED), ~is_wide & (words >= INTERNED)
        keys[is_wide] -= np.sign(keys[is_wide]) * L.WIDE
        if is_interned.any():
            above, below = self._symbols.table().ratios(words[is_interned])
            keys[is_interned] = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
        keys[(is_date != self._has_dates) | (words == L.UNKNOWN)] = np.nan
        return keys

    def _bound(self, term: Term, vector: int, count: int, variables: dict[str, int]) -> Array:
        memory = self._store.memory
        keys = self._as_keys(words := memory.vector(vector, count))
        places = {name: place for place, name in enumerate(free_names(term))}
        for lane in np.flatnonzero(words == L.UNKNOWN).tolist():
            values = [self._symbols.decode(int(memory.lanes[variables[name] + lane])) for name in places]
            with suppress(UndefinedError, OverflowError):
                value = evaluate(term, values, places, self._syntax)
                if not isinstance(value, str) and isinstance(value, date) == self._has_dates:
                    keys[lane] = self._symbols.encode(value) if isinstance(value, date) else float(value)
        return keys

    def search(self, count: int, variables: dict[str, int], ends: list[int], places: list[int]) -> None:
        """From the vectors of the two bounds, fills four with the first and last places of two runs of candidates."""
        size = self._store.size(self._table)
        if size > self._room or self._table.unchanged.get(self.index, 0) < self._size:
            self._sort()
        low, high = (self._bound(term, end, count, variables) for term, end in zip(self._bounds[1:], ends, strict=True))
        first = np.where(np.isnan(low), 0, self._keys.searchsorted(low - np.abs(low) * _ROUNDING))
        last = self._keys.searchsorted(high + np.abs(high) * _ROUNDING, "right") - 1
        for vector, values in zip(places, (first, last, len(self._keys), size - 1), strict=True):
            self._store.memory.vector(vector, count)[:] = values
