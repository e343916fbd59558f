"""Joins in which a column must lie within bounds, by way of the table's rows sorted on that column.

A band only narrows the candidates. The comparisons still run, so it may round, and may ignore what it cannot order.
The rows that it has not sorted are looked up as usual, until that has cost about as much as sorting.
"""

from contextlib import suppress
from datetime import date

import numpy as np

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.assembler import Assembler, Frame
from ankyra.engine.datalog.compiled.bounds import Bounds
from ankyra.engine.datalog.compiled.calculator import Calculator
from ankyra.engine.datalog.compiled.memory import Array
from ankyra.engine.datalog.compiled.store import Columns, Table
from ankyra.engine.datalog.exact import computation
from ankyra.engine.datalog.layout import INTERNED
from ankyra.logic.syntax import Term
from ankyra.logic.values import UndefinedError
from ankyra.logic.walk import free_names

# Fewer rows are simply read.
LEAST_ROWS, LEAST_ROWS_PER_KEY = 200, 24
# What sorting a row costs, against reading and testing one.
SORTING = 4
# A repair that reads much is given up, so it sorts this many times sooner, unless keys spare it most of the table.
_HASTE = 64
_NUMBERS, _DATES, _NAMES = range(3)


class Band:
    def __init__(
        self, plan: Assembler, table: Table, keys: Columns, bounds: Bounds, frame: Frame, calculator: Calculator
    ) -> None:
        self._store, self._memory, self._table = plan.store, plan.memory, table
        self._keys, self._bounds, self._frame = keys, bounds, frame
        self._symbols, self._syntax = calculator.symbols, calculator.syntax
        # For each column with a bound, the kind of most of its values. Names are ordered by their ranks.
        self._kinds: dict[int, int] = {}
        self._ranks: Array = np.zeros(0)
        ends = [calculator.term(plan, frame, bound.term) if bound else 0 for bound in bounds.sides]
        self.address = address = plan.memory.emit(
            [table.address, *[0] * (L.LANE - 1), *(plan.vector() for _ in range(L.LANE, L.BOUNDS)), *ends]
        )
        code, groups = plan.memory.code, max(plan.store.size(table) / max(plan.store.rows_per_key(table, keys), 1), 1)
        code[address + L.PATIENCE] = int(SORTING * (1 + 2 * len(keys)) * groups)
        code[address + L.HASTE] = max(int(_HASTE / groups), 1)
        code[address + L.SIGN] = -1 if bounds.second and bounds.second.is_upper else 1
        table.bands.append(address)

    def serve(self) -> None:
        """Does what `set_limits` leaves."""
        memory, code, band = self._memory, self._memory.code, self.address
        size, count = self._store.size(self._table), code[self._frame.size]
        if code[band + L.DEBT] > code[band + L.PATIENCE] * size:
            self._sort()
        for side, bound in enumerate(self._bounds.sides):
            if bound:
                words = memory.vector(code[band + L.BOUNDS + side], count)
                limits = self._limits(bound.term, words, kind := self._kinds[bound.column])
                # With no limit, a lane meets every row. A name that came after the ranks has one next time.
                if kind == _NAMES:
                    is_new = (words >= INTERNED + len(self._ranks)) & (words < L.WIDE)
                    code[band + L.DEBT] += size * int(np.count_nonzero(is_new))
                memory.vector(code[band + L.LIMITS + side], count).view(float)[:] = limits

    def _sort(self) -> None:
        memory, band, rows = self._memory, self.address, self._store.rows(self._table)
        memory.code[band + L.SORTED] = memory.code[band + L.DEBT] = 0
        values, second = self._column(rows, self._bounds.column), self._bounds.second
        others = self._column(rows, second.column) * memory.code[band + L.SIGN] if second else values
        values[np.isnan(others)] = np.inf
        values[np.isnan(values)] = np.inf
        order = values.argsort()
        for column in reversed(self._keys):
            # Places beside the codes keep the order among equal ones, and sort faster than a stable sort does.
            order = order[np.sort(rows[order, column].astype(np.int64) << 32 | np.arange(len(rows))) & 0xFFFFFFFF]
        values = values[order]
        keys = [*(rows[order, column] for column in self._keys), values]
        if second:
            memory.attach(band + L.TREE, tree := _greatest(others := np.where(values < np.inf, others[order], np.inf)))
            memory.code[band + L.LEAVES] = len(tree) // 2
            keys.append(np.maximum.accumulate(others))
        # A search may read one place past the last.
        memory.attach(band + L.SORT_KEYS, np.concatenate([*keys, [0.0]]))
        memory.attach(band + L.ORDER, np.concatenate([order + 1, [0]], dtype=np.int32))
        memory.code[band + L.HAS_UNORDERED] = int(values.max(initial=0) == np.inf)
        memory.code[band + L.OF_NUMBERS] = set(self._kinds.values()) == {_NUMBERS}
        memory.code[band + L.SORTED] = len(rows)

    def _column(self, rows: Array, column: int) -> Array:
        """Its values as floats, with NaN for those that are not of the kind that most are."""
        codes = rows[:, column].astype(np.int64)
        for kind in (_NUMBERS, _DATES, _NAMES) if self._syntax == "datalog" else (_NUMBERS, _DATES):
            if kind == _NAMES and len(self._ranks) < len(self._symbols):
                self._ranks = self._symbols.table().name_ranks()
            self._kinds[column], floats = kind, self._as_floats(codes, kind)
            if 2 * np.count_nonzero(np.isnan(floats)) <= len(floats):
                break
        return floats

    def _as_floats(self, words: Array, kind: int) -> Array:
        """NaN for a value of another kind."""
        is_wide, floats = np.abs(words) >= L.WIDE, words.astype(float)
        is_date, is_interned = ~is_wide & (words < -INTERNED), ~is_wide & (words >= INTERNED)
        if kind == _DATES:
            floats[~is_date] = np.nan
        elif kind == _NAMES:
            is_ranked = is_interned & (words < INTERNED + len(self._ranks))
            floats[:] = np.nan
            floats[is_ranked] = self._ranks[words[is_ranked] - INTERNED]
        else:
            floats[is_wide] = words[is_wide] - np.sign(words[is_wide]) * L.WIDE
            floats[is_date | (words == L.UNKNOWN)] = np.nan
            if is_interned.any():
                above, below = self._symbols.table().ratios(words[is_interned])
                floats[is_interned] = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
        return floats

    def _limits(self, term: Term, words: Array, kind: int) -> Array:
        floats, unknown = self._as_floats(words, kind), np.flatnonzero(words == L.UNKNOWN)
        places = {name: place for place, name in enumerate(free_names(term))}
        compute = computation(term, places)
        for lane in unknown.tolist() if kind != _NAMES else ():
            values = [
                self._symbols.decode(int(self._memory.lanes[self._frame.vectors[name] + lane])) for name in places
            ]
            with suppress(UndefinedError, OverflowError):
                value = compute(values, self._syntax)
                if not isinstance(value, str) and isinstance(value, date) == (kind == _DATES):
                    floats[lane] = self._symbols.encode(value) if isinstance(value, date) else float(value)
        return floats


def _greatest(leaves: Array) -> Array:
    """A binary tree in an array, in which each node is the greater of its two children. Spare leaves are infinite."""
    width = 1 << len(leaves).bit_length()
    tree = np.full(2 * width, np.inf)
    tree[width : width + len(leaves)] = leaves
    while width := width // 2:
        tree[width : 2 * width] = np.maximum(tree[2 * width : 4 * width : 2], tree[2 * width + 1 : 4 * width : 2])
    return tree
