"""Orders a body's conditions by the tables' present sizes."""

from collections.abc import Callable, Iterable, Sequence, Set
from math import inf

from ankyra.engine.datalog.compiled import bands
from ankyra.engine.datalog.compiled.bounds import Bounds, bounds_on, orders_in
from ankyra.engine.datalog.compiled.store import Columns, Store, Table
from ankyra.logic.conditions import Condition, Either, Lookup, Test, binds, names
from ankyra.logic.syntax import Between, Variable

# Each lookup is tried as the start of a join with at most this many conditions, if some table is worth the thought.
_MOST_CONDITIONS, _LEAST_ROWS, _LEAST_ROWS_FOR_A_PAIR = 10, 2000, 30_000
# What indexing a row costs, and probing an index, against reading a row.
_INDEXING, _PROBING = 6, 2
# What a band with bounds on two columns costs, against one with both on the same.
_SECOND_COLUMN = 2


def key_columns(lookup: Lookup, bound: Iterable[str]) -> Columns:
    return tuple([c for c, term in enumerate(lookup.terms) if type(term) is not Variable or term.name in bound])


class Ordering:
    """`weighed` are the tables whose sizes had a say."""

    def __init__(self, store: Store, table_of: Callable[[Lookup], Table]) -> None:
        self.weighed: dict[Table, None] = {}
        self._store = store
        self._table_of = table_of
        self._body: Sequence[Condition] = ()

    def band(self, lookup: Lookup, body: Sequence[Condition], bound: Set[str]) -> Bounds | None:
        """The bounds by which to search, if the lookup would otherwise read many rows for each solution."""
        if not bound or not (orders := orders_in(body)) or (table := self._table_of(lookup)).relation is None:
            return None
        columns = key_columns(lookup, bound)
        if columns == table.key or (columns and self._store.rows_per_key(table, columns) < bands.LEAST_ROWS_PER_KEY):
            return None
        if (bounds := bounds_on(lookup.terms[: table.width - 1], orders, bound)) is None:
            return None
        self.weighed[table] = None
        return bounds if self._store.size(table) >= bands.LEAST_ROWS else None

    def order(self, body: Sequence[Condition], bound: set[str], is_whole_join: bool) -> list[Condition]:
        if len(body) < 2:
            return list(body)
        starts = (
            [part for part in body if type(part) is Lookup] if is_whole_join and len(body) <= _MOST_CONDITIONS else []
        )
        self._body = body
        is_pair = len(starts) == 2 and names(starts[0].terms) & names(starts[1].terms)
        least = _LEAST_ROWS_FOR_A_PAIR if is_pair else _LEAST_ROWS
        if len(starts) < 2 or all(self._store.size(self._table_of(start)) < least for start in starts):
            return self._greedy(body, set(bound), None)
        return min((self._greedy(body, set(bound), start) for start in starts), key=self._cost)

    def _greedy(self, body: Sequence[Condition], bound: set[str], start: Condition | None) -> list[Condition]:
        waiting, ordered = list(body), []
        while waiting:
            if start:
                position, start = next(at for at, part in enumerate(waiting) if part is start), None
            elif sum(type(part) in (Lookup, Either) for part in waiting) > 1:
                position = min(range(len(waiting)), key=lambda at: self._growth(waiting[at], bound))
            else:
                position = min(range(len(waiting)), key=lambda at: self._growth(waiting[at], bound, weigh=False))
            ordered.append(waiting.pop(position))
            bound |= binds(ordered[-1], bound) or set()
        return ordered

    def _growth(self, condition: Condition, bound: set[str], weigh: bool = True) -> float:
        """About how many solutions it gives for each one so far. Filters come first, and cheap ones before dear."""
        if type(condition) is Lookup:
            columns = key_columns(condition, bound)
            if not weigh:
                return 0.5 if len(columns) == len(condition.terms) else 2
            self.weighed[table := self._table_of(condition)] = None
            rows = self._store.rows_per_key(table, columns)
            bounds = self.band(condition, self._body, bound)
            if bounds and bounds.is_narrow:
                return min(rows, float(rows**0.5) * (_SECOND_COLUMN if bounds.second else 1))
            return rows
        if (found := binds(condition, bound)) is None:
            return inf
        if isinstance(condition, Test):
            return 1e18 if found and isinstance(condition.formula, Between) else -1
        if isinstance(condition, Either) and not found <= bound:
            return sum(min((max(self._growth(c, bound), 1) for c in way), default=1) for way in condition.branches)
        return 0.75

    def _cost(self, ordered: list[Condition]) -> float:
        bound: set[str] = set()
        cost, solutions = 0.0, 1.0
        for condition in ordered:
            cost += _PROBING * solutions
            if type(condition) is Lookup:
                cost += _INDEXING * self._store.unindexed(self._table_of(condition), key_columns(condition, bound))
            found = binds(condition, bound) or set()
            solutions *= self._growth(condition, bound) if type(condition) is Lookup else 1 if found else 0.5
            cost += solutions
            bound |= found
        return cost
