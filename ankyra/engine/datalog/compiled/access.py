"""The plans by which Python reaches the tables: to put rows in, take them out, find them and explain them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ankyra.engine.data.batch import Batch
from ankyra.engine.datalog.clauses import Clause
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled import plans
from ankyra.engine.datalog.compiled.assembler import START, Frame
from ankyra.engine.datalog.compiled.memory import Array
from ankyra.engine.datalog.compiled.planner import NOW, UNSUPPOSED, WORKING, Planner
from ankyra.engine.datalog.compiled.runner import Runner
from ankyra.engine.datalog.compiled.schedule import Loops
from ankyra.engine.datalog.compiled.store import Table
from ankyra.engine.datalog.evaluator import Fact
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import Lookup, Row, names
from ankyra.logic.proof import Pattern
from ankyra.logic.syntax import Value, Variable

# Rows come in by way of a working table, this many at a time, so that it stays in the cache.
_CHUNK = 16 * L.BATCH


def _variables(count: int) -> tuple[Variable, ...]:
    return tuple(Variable(f"x{column}") for column in range(count))


def _numbers_its_rows(column: Array, bounds: tuple[int, int]) -> bool:
    """Whether the values all differ, where that is quick to see: ids are often in order, or close together."""
    if all((part[:-1] < part[1:]).all() for part in (column[: L.BATCH], column)):
        return True
    least, greatest = bounds
    if not len(column) <= greatest - least + 1 <= 8 * len(column):
        return False
    seen = np.zeros(greatest - least + 1, bool)
    for start in range(0, len(column), _CHUNK):
        seen[column[start : start + _CHUNK] - least] = True
        if start == 0 and np.count_nonzero(seen) < min(len(column), _CHUNK):
            return False
    return bool(np.count_nonzero(seen) == len(column))


class Access:
    def __init__(self, runner: Runner, symbols: Symbols) -> None:
        self._runner = runner
        self._store, self._memory = runner.store, runner.memory
        self._symbols = symbols
        self._inboxes: dict[int, Table] = {}
        # By name: the word that holds a plan, and what its writer returned.
        self._plans: dict[object, tuple[int, Any]] = {}

    def _plan(self, name: object, write: Callable[[Planner], Any], yields: bool = False) -> tuple[int, Any]:
        word, made = self._plans.get(name) or (self._memory.emit((0,)), None)
        if not self._memory.code[word]:
            results = []
            self._runner.plan(word, lambda plan: results.append(write(plan)), self._runner.halt, yields)
            self._plans[name] = word, (made := results[0])
        return self._memory.code[word], made

    def _inbox(self, arity: int) -> Table:
        if arity not in self._inboxes:
            self._inboxes[arity] = self._store.new_table(arity + 1, None)
        return self._inboxes[arity]

    def _receive(self, plan: Planner, terms: tuple[Variable, ...]) -> Frame:
        return plan.lookup(Lookup(WORKING, terms), START, names(terms), NOW.of(self._inbox(len(terms))))

    def _feed(self, start: int, columns: list[Array], size: int) -> None:
        inbox = self._inbox(len(columns))
        try:
            for first in range(0, size, _CHUNK):
                count = min(_CHUNK, size - first)
                self._memory.code[inbox.address + L.SIZE] = 0
                self._store.make_room(inbox, count)
                self._memory.code[inbox.address + L.SIZE] = count
                rows = self._store.rows(inbox)
                for position, column in enumerate(columns):
                    rows[:, position] = column[first : first + count]
                self._runner.execute(start)
                self._runner.deadline.check()
        finally:
            self._memory.code[inbox.address + L.SIZE] = 0

    def _ask(self, start: int, values: Sequence[Any]) -> bool:
        """Runs a plan on one row."""
        inbox = self._inbox(len(values))
        self._memory.code[inbox.address + L.SIZE] = 0
        self._store.make_room(inbox, 1)
        self._memory.blocks[inbox.address + L.ROWS][inbox.width : 2 * inbox.width - 1] = [
            *map(self._symbols.encode, values)
        ]
        self._memory.code[inbox.address + L.SIZE] = 1
        try:
            return self._runner.execute(start)
        finally:
            # The plan has read its row by the time it yields.
            self._memory.code[inbox.address + L.SIZE] = 0

    def insert(self, table: Table, batch: Batch) -> int:
        """Returns how many rows were new."""

        def write(plan: Planner) -> None:
            frame = self._receive(plan, terms := _variables(table.width - 1))
            plan.insert(table, plan.terms(terms, frame), frame, L.GIVEN, set(), L.GIVEN if may_repeat else L.ZERO)

        columns, size, before, distinct = batch.columns, batch.size, self._store.size(table), None
        table.was_given_rows = True
        if columns and size > max(before // 2, 2 * L.BATCH):
            columns = [np.asarray(column, np.int32) for column in columns]
            bounds = [(int(column.min()), int(column.max())) for column in columns]
            if not before:
                distinct = next((at for at, each in enumerate(columns) if _numbers_its_rows(each, bounds[at])), None)
            self._store.expect(table, before + size, bounds)
        may_repeat = distinct is None
        self._feed(self._plan((table, "insert", may_repeat), write)[0], columns, size)
        if distinct is not None:
            table.distinct = distinct, size
        if size > L.BATCH:
            self._runner.check_size()
        if table.plans:
            self._store.review_plans(table)
        return self._store.size(table) - before

    def remove(self, table: Table, batch: Batch, given: bool) -> int:
        """Removes those of the rows that were given, or else those that were derived. Returns how many."""

        def write(plan: Planner) -> None:
            frame = self._receive(plan, terms := _variables(table.width - 1))
            row = Lookup(WORKING, (*terms, plans.STAMP, plans.NUMBER))
            frame = plan.lookup(row, frame, {plans.STAMP.name, plans.NUMBER.name}, NOW.of(table))
            stamps, ones = frame.vectors[plans.STAMP.name], plan.filled(frame, 1)
            frame = plan.put_out(L.SAME, frame, {plans.NUMBER.name}, L.EQUAL if given else L.UNEQUAL, stamps, ones)
            plan.emit(L.KILL, frame.size, table.address, frame.vectors[plans.NUMBER.name])

        before = self._store.size(gone := self._store.gone(table))
        self._feed(self._plan((table, "remove", given), write)[0], batch.columns, batch.size)
        return self._store.size(gone) - before

    def _numbers(self, table: Table, pattern: Pattern, supposed: bool) -> Iterator[Array]:
        columns = tuple([column for column, value in enumerate(pattern) if value is not None])

        def write(plan: Planner) -> tuple[int, int]:
            terms = _variables(len(pattern))
            frame = self._receive(plan, tuple(terms[column] for column in columns))
            row, view = Lookup(WORKING, (*terms, plans.STAMP, plans.NUMBER)), NOW if supposed else UNSUPPOSED
            frame = plan.lookup(row, frame, {plans.NUMBER.name}, view.of(table))
            return frame.size, frame.vectors[plans.NUMBER.name]

        start, (count, numbers) = self._plan((table, columns, supposed), write, yields=True)
        found = self._ask(start, [pattern[column] for column in columns])
        while found:
            yield self._memory.vector(numbers, self._memory.code[count])
            found = self._runner.resume()

    def _row(self, table: Table, number: int) -> Row:
        cells = self._memory.blocks[table.address + L.ROWS][number * table.width : (number + 1) * table.width - 1]
        return tuple(map(self._symbols.decode, cells.tolist()))

    def find(self, table: Table, pattern: Pattern, supposed: bool) -> list[Row]:
        return [self._row(table, n) for numbers in self._numbers(table, pattern, supposed) for n in numbers.tolist()]

    def locate(self, table: Table, row: Row) -> tuple[int, int]:
        """The row's number and its stamp."""
        number = int(next(self._numbers(table, row, True))[0])
        return number, int(self._memory.blocks[table.address + L.ROWS][(number + 1) * table.width - 1])

    def explain(self, clause: Clause, loops: Loops, row: Row, stamp: int, supposed: bool) -> list[Fact] | None:
        """The facts from which the clause gives the row, if it does so from earlier ones."""
        known: dict[str, Variable] = {}
        values: dict[str, Value] = {}
        for term, value in zip(clause.head.terms, row, strict=True):
            if type(term) is Variable:
                known[term.name], term = term, values.setdefault(term.name, value)
            if term != value:
                return None

        def write(plan: Planner) -> list[tuple[Table, int]]:
            plan.view = NOW if supposed else UNSUPPOSED
            return plans.explain(plan, clause, loops, self._receive(plan, (*known.values(), plans.STAMP)))

        start, uses = self._plan((clause, loops, supposed), write, yields=True)
        if not self._ask(start, [*values.values(), stamp]):
            return None
        numbers = [(table, int(self._memory.lanes[vector])) for table, vector in uses]
        return [
            Fact(table.relation, self._row(table, number)) for table, number in numbers if number and table.relation
        ]
