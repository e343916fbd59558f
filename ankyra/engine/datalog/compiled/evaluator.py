"""The compiled evaluator: rows in, changes made in place, and facts and their supports out."""

from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from ankyra.engine.data.batch import Batch
from ankyra.engine.datalog.clauses import FORWARDS, Clause, Kind, Strata, by_head, dependencies_of
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.access import Access
from ankyra.engine.datalog.compiled.memory import Array
from ankyra.engine.datalog.compiled.runner import Runner
from ankyra.engine.datalog.compiled.schedule import Loops, Schedule, loops_of
from ankyra.engine.datalog.compiled.store import Table
from ankyra.engine.datalog.evaluator import Fact, Rows, StartAfresh, Support, as_batch
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import Relation, Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.proof import Pattern
from ankyra.logic.strata import reachable
from ankyra.logic.syntax import Syntax

# A repair is given up once it has taken this share of the work of starting afresh, and this much besides.
REPAIR_SHARE, REPAIR_ALLOWANCE = 0.08, 100_000
# A change that may take conclusions back is not tried in place if it is this share of the given facts.
_LARGE_CHANGE = 0.05
# A table is compacted when this many of its rows are removed, and they are half of it or have cost as much.
LEAST_TO_COMPACT = 256
# Stamps are compared as small integers, and code is never freed.
_LAST_STAMP, _MOST_CODE = 1 << 29, 1 << 25


class _Book:
    """Strata, and what was worked out for them."""

    def __init__(self, strata: Strata) -> None:
        self.strata = strata
        self.loops: dict[Clause, Loops] = {}
        self.defaults = []
        for stratum in strata:
            for clause in stratum.clauses:
                if clause.kind is Kind.DEFAULT:
                    self.defaults.append(clause)
                else:
                    self.loops[clause] = loops_of(clause, stratum)
        self.concluding = by_head(self.loops)
        self.has_absences = any(clause.sealed for clause in self.loops)
        self.programs: dict[tuple[Kind, ...] | None, int] = {}

    @cached_property
    def under_absences(self) -> Container[Relation]:
        """The relations that some absence or aggregate depends on."""
        sealed = [lookup.relation for clause in self.loops for lookup in clause.sealed]
        return reachable(dependencies_of(self.loops), sealed)


class _Mark(NamedTuple):
    sizes: Array
    book: _Book | None
    is_sealed: bool


class Compiled:
    """See `Evaluator`."""

    def __init__(self, symbols: Symbols, syntax: Syntax, before: object = None) -> None:
        """If the evaluator `before` it was compiled, it expects to derive about as much as that did."""
        self._symbols = symbols
        self._runner = runner = Runner(symbols, syntax)
        self._store, self._memory = runner.store, runner.memory
        self._schedule, self._access = Schedule(runner), Access(runner, symbols)
        self.faults = runner.calculator.faults
        self._book: _Book | None = None
        self._has_removals = self._was_repaired = False
        # How many rows were ever stored, for the work that a row takes.
        self._stored = 0
        if isinstance(before, Compiled) and before._book:
            for relation in before._book.concluding:
                if size := before._store.count(table := before._store.table(relation)):
                    self._store.expect(self._store.table(relation), size, before._store.bounds(table))

    @property
    def deadline(self) -> Deadline:
        return self._runner.deadline

    @deadline.setter
    def deadline(self, deadline: Deadline) -> None:
        self._runner.deadline = deadline

    def take(self, relation: Relation, rows: Rows) -> None:
        batch = as_batch(rows, relation.arity, self._symbols)
        self._refuse_if_large(batch)
        self._has_removals |= self._access.remove(self._store.table(relation), batch, given=True)

    def give(self, relation: Relation, rows: Rows) -> None:
        table, batch = self._store.table(relation), as_batch(rows, relation.arity, self._symbols)
        if self._book and batch.size > L.BATCH and relation in self._book.under_absences:
            self._refuse_if_large(batch)
        if self._book and relation in self._book.concluding:
            self._has_removals |= self._access.remove(table, batch, given=False)
        self._access.insert(table, batch)

    def _refuse_if_large(self, batch: Batch) -> None:
        if self._book and batch.size > L.BATCH:
            given = (
                table for relation, table in self._store.relations.items() if relation not in self._book.concluding
            )
            if batch.size > _LARGE_CHANGE * sum(map(self._store.count, given)):
                raise StartAfresh

    def close(self, strata: Strata) -> None:
        earlier = self._book
        self._book = book = earlier if earlier and earlier.strata is strata else _Book(strata)
        code = self._memory.code
        if max(code[L.CLOCK], -code[L.DYING]) > _LAST_STAMP or (earlier and self._memory.size > _MOST_CODE):
            raise StartAfresh
        if earlier is None:
            self._first_close(book)
        elif earlier is book:
            self._run(self._program(None if self._has_removals or book.has_absences else FORWARDS), [])
        else:
            self._change_clauses(earlier, book)

    def _first_close(self, book: _Book) -> None:
        start = self._program(FORWARDS)
        self._settle()
        self._run(start, [self._schedule.starting(clause, loops) for clause, loops in book.loops.items()])

    def _change_clauses(self, earlier: _Book, book: _Book) -> None:
        # A repair orders stamps within strata only, so they may be out of order in strata that have merged since.
        if self._was_repaired and any(not loops <= earlier.loops.get(c, loops) for c, loops in book.loops.items()):
            raise StartAfresh
        retired = [clause for clause in earlier.loops if clause not in book.loops]
        if retired or self._has_removals or any(clause.sealed for clause in earlier.loops):
            start, self._was_repaired = self._schedule.repairing(book.strata, retired), True
        else:
            start = self._program(FORWARDS)
        new = [clause for clause in book.loops if clause not in earlier.loops]
        self._run(
            start, [*map(self._schedule.starting, new), *((self._schedule.retiring(c) + L.FULL, 1) for c in retired)]
        )

    def _program(self, kinds: tuple[Kind, ...] | None) -> int:
        """For None, the program that repairs."""
        book, schedule = self._book, self._schedule
        assert book
        if kinds not in book.programs:
            book.programs[kinds] = (
                schedule.forwards(book.strata, kinds) if kinds else schedule.repairing(book.strata, ())
            )
        self._was_repaired |= kinds is None
        return book.programs[kinds]

    def _run(self, start: int, settings: list[tuple[int, int]]) -> None:
        runner, code = self._runner, self._memory.code
        # A proof may have left totals behind, which only a lasting table brings up to date.
        runner.clear_scratch(inf)
        self._schedule.reset()
        work = code[L.WORK] + code[L.REPAIR_WORK]
        for word, value in settings:
            code[word] = value
        afresh = code[L.WORK] * runner.fact_count() / max(self._stored, 1)
        runner.repair_limit = code[L.REPAIR_WORK] + REPAIR_ALLOWANCE + REPAIR_SHARE * afresh
        try:
            runner.execute(start)
        finally:
            runner.repair_limit = inf
        runner.clear_scratch(self._memory.code[L.WORK] + self._memory.code[L.REPAIR_WORK] - work + 1)
        self._settle()

    def _settle(self) -> None:
        words, tables = self._memory.words, self._runner.tables()
        sizes = words[tables + L.SIZE]
        self._stored += int(np.maximum(sizes - words[tables + L.SETTLED], 0).sum())
        words[tables + L.SETTLED] = sizes
        words[L.DYING] -= 1
        self._has_removals = False

    def extend(self, facts: Sequence[Fact], kinds: tuple[Kind, ...]) -> None:
        assert self._book
        self._runner.clear_scratch()
        for relation, row in facts:
            self._access.insert(self._store.table(relation), as_batch([row], relation.arity, self._symbols))
        start, defaults = self._program(kinds), self._book.defaults if Kind.DEFAULT in kinds else []
        self._run(start, list(map(self._schedule.starting, defaults)))

    def seal(self) -> None:
        self._store.seal(True)

    def mark(self) -> _Mark:
        return _Mark(self._memory.words[self._runner.tables() + L.SIZE], self._book, self._store.is_sealed)

    def _grown(self, mark: _Mark) -> dict[Table, int]:
        """The tables that have more rows than at the mark, with how many they had."""
        tables = self._runner.tables()
        before = np.zeros(len(tables), np.int64)
        before[: len(mark.sizes)] = mark.sizes
        grown = np.flatnonzero(self._memory.words[tables + L.SIZE] > before)
        return dict(
            zip(map(self._store.by_address.__getitem__, tables[grown].tolist()), before[grown].tolist(), strict=True)
        )

    def undo(self, mark: _Mark) -> None:
        runner = self._runner
        runner.clear_scratch()
        grown = self._grown(mark)
        for table in self._store.relations.values():
            if table in grown:
                runner.truncate(table, grown[table])
            if table.gone in grown:
                runner.perform(L.REVIVE, table, grown[table.gone])
                runner.truncate(table.gone, grown[table.gone])
        self._store.seal(mark.is_sealed)
        self._book = mark.book
        self._memory.code[L.REPAIRING] = 0
        self._settle()

    def tidy(self) -> None:
        words, tables = self._memory.words, self._runner.tables()
        for address in tables[words[tables + L.DEAD] >= LEAST_TO_COMPACT].tolist():
            table, (size, dead, waste) = self._store.by_address[address], words[address + _WEAR].tolist()
            if table.gone and (2 * dead > size or waste > 16 * size):
                self._store.replace_rows(table, self._living(table))
                self._store.replace_rows(table.gone, None)

    def relations(self) -> Iterable[Relation]:
        return list(self._store.relations)

    def count(self, relation: Relation) -> int:
        return self._store.count(self._store.table(relation))

    def _living(self, table: Table, start: int = 0) -> Array:
        rows = self._store.rows(table)[start:]
        return rows[rows[:, -1] > 0] if self._store.count(table) < self._store.size(table) else rows

    def _batch(self, relation: Relation, rows: Array) -> Batch:
        return Batch(self._symbols, relation.arity, len(rows), list(rows.T[: relation.arity]))

    def rows(self, relation: Relation, only_given: bool = False) -> Batch:
        """The columns may be views, which hold until the next change."""
        rows = self._living(self._store.table(relation))
        is_mixed = only_given and self._book and relation in self._book.concluding
        return self._batch(relation, rows[rows[:, -1] == 1] if is_mixed else rows)

    def since(self, mark: _Mark) -> Iterator[tuple[Relation, Rows, Rows]]:
        grown = self._grown(mark)
        for relation, table in self._store.relations.items():
            if table in grown or table.gone in grown:
                size = grown.get(table, self._store.size(table))
                gone = self._store.rows(self._store.gone(table))[grown.get(self._store.gone(table), L.MAX_ROWS) :]
                yield (
                    relation,
                    self._batch(relation, self._living(table, size)),
                    self._batch(relation, gone[gone[:, -1] <= size]),
                )

    def find(self, relation: Relation, pattern: Pattern, supposed: bool) -> Sequence[Row]:
        table = self._store.relations.get(relation)
        return self._access.find(table, pattern, supposed) if table and self._store.size(table) else []

    def support(self, fact: Fact) -> Support | None:
        table = self._store.table(fact.relation)
        clauses = self._book.concluding.get(fact.relation) if self._book else None
        if not (self._book and clauses):
            return None
        number, stamp = self._access.locate(table, fact.row)
        if stamp == 1:
            return None
        supposed = number > self._memory.code[table.address + L.SEALED]
        for clause in clauses:
            if not (supposed and clause.kind is Kind.ONE_WAY):
                uses = self._access.explain(clause, self._book.loops[clause], fact.row, stamp, supposed)
                if uses is not None:
                    return Support(clause, uses)
        raise AssertionError(f"a fact of {fact.relation} follows from none of its rules")


_WEAR = np.array([L.SIZE, L.DEAD, L.WASTE])
