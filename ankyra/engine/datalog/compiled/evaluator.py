"""The compiled evaluator: rows in, changes made in place, and facts and their supports out."""

import weakref
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from ankyra.engine.data.batch import Batch
from ankyra.engine.datalog.clauses import FORWARDS, Clause, Kind, Strata, by_head, dependencies_of
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.access import Access
from ankyra.engine.datalog.compiled.history import History, Moment, given, living
from ankyra.engine.datalog.compiled.memory import Array
from ankyra.engine.datalog.compiled.runner import RepairGivenUp, Runner
from ankyra.engine.datalog.compiled.schedule import Loops, Schedule, loops_of
from ankyra.engine.datalog.evaluator import Fact, Rows, StartAfresh, Support, as_batch
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import Relation, Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.proof import Pattern
from ankyra.logic.strata import reachable
from ankyra.logic.syntax import Syntax

# A repair is given up once it has taken this share of the work of deriving everything, and this much besides.
REPAIR_SHARE, REPAIR_ALLOWANCE = 0.08, 100_000
# A change that may take conclusions back is not tried in place if it is this share of the given facts.
_LARGE_CHANGE = 0.05
# Nor is one of that size whose new rows, in a self-join, would take this share of the whole join's work.
_MOST_OF_A_JOIN = 0.75
# An input is small if it is at most this share of what is derived again.
_SMALL_INPUT = 0.05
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

    @cached_property
    def uses(self) -> Counter[Relation]:
        """The most times that one clause joins each relation. New rows are joined once for each."""
        most: Counter[Relation] = Counter()
        for clause in self.loops:
            for relation, times in Counter(lookup.relation for lookup in clause.inputs).items():
                most[relation] = max(most[relation], times)
        return most


class _Mark(NamedTuple):
    moment: Moment
    book: _Book | None
    is_sealed: bool
    given: int


class Compiled:
    """See `Evaluator`."""

    def __init__(self, symbols: Symbols, syntax: Syntax) -> None:
        self._symbols = symbols
        self._runner = runner = Runner(symbols, syntax)
        self._store, self._memory = runner.store, runner.memory
        self._schedule, self._access, self._history = Schedule(runner), Access(runner, symbols), History(runner)
        self.faults = runner.calculator.faults
        self._book: _Book | None = None
        self._has_removals = self._is_large_change = self._was_repaired = False
        # How many rows were ever stored, for the work that a row takes; and how many facts are given.
        self._stored = self._given = 0
        weakref.finalize(self, runner.release).atexit = False

    @property
    def deadline(self) -> Deadline:
        return self._runner.deadline

    @deadline.setter
    def deadline(self, deadline: Deadline) -> None:
        self._runner.deadline = deadline

    def take(self, relation: Relation, rows: Rows) -> None:
        taken = self._access.remove(self._store.table(relation), as_batch(rows, relation.arity, self._symbols), True)
        self._has_removals |= taken > 0
        self._is_large_change |= taken > max(L.BATCH, _LARGE_CHANGE * self._given)
        self._given -= taken

    def give(self, relation: Relation, rows: Rows) -> None:
        table, batch = self._store.table(relation), as_batch(rows, relation.arity, self._symbols)
        if self._book and relation in self._book.concluding:
            self._has_removals |= self._access.remove(table, batch, given=False) > 0
        added = self._access.insert(table, batch)
        if self._book and added > max(L.BATCH, _LARGE_CHANGE * self._given):
            uses = self._book.uses[relation]
            is_most = uses > 1 and added * uses > _MOST_OF_A_JOIN * self._store.count(table)
            self._is_large_change |= is_most or relation in self._book.under_absences
        self._given += added

    def close(self, strata: Strata) -> None:
        earlier = self._book
        self._book = book = earlier if earlier and earlier.strata is strata else _Book(strata)
        code = self._memory.code
        if max(code[L.CLOCK], -code[L.DYING]) > _LAST_STAMP or (earlier and self._memory.size > _MOST_CODE):
            raise StartAfresh
        if earlier is None:
            self._derive(book.strata, self._program(FORWARDS))
        elif self._is_large_change or not self._carry_through(earlier, book):
            self._derive_again(earlier, book)

    def _derive(self, strata: Strata, start: int) -> None:
        """From the given facts of these strata, which hold no others."""
        assert self._book
        self._runner.clear_scratch()
        self._settle()
        clauses = (clause for stratum in strata for clause in stratum.clauses if clause.kind in FORWARDS)
        self._run(start, [self._schedule.starting(clause, self._book.loops[clause]) for clause in clauses])

    def _carry_through(self, earlier: _Book, book: _Book) -> bool:
        """Returns False if it gives up."""
        retired, settings = [], []
        if earlier is not book:
            # A repair orders stamps only within strata, so they may be out of order in strata that have merged since.
            if self._was_repaired and any(not loops <= earlier.loops.get(c, loops) for c, loops in book.loops.items()):
                return False
            retired = [clause for clause in earlier.loops if clause not in book.loops]
            settings = [self._schedule.starting(clause) for clause in book.loops if clause not in earlier.loops]
            settings += [(self._schedule.retiring(clause) + L.FULL, 1) for clause in retired]
        repairs = bool(retired) or self._has_removals or earlier.has_absences
        self._was_repaired |= repairs
        try:
            if retired:
                self._run(self._schedule.repairing(book.strata, retired), settings)
            else:
                self._run(self._program(None if repairs else FORWARDS), settings)
        except RepairGivenUp:
            return False
        return True

    def _derive_again(self, earlier: _Book, book: _Book) -> None:
        """Only what depends on a changed table or clause is derived again."""
        store, code = self._store, self._memory.code
        stale = {clause.head.relation for clause in earlier.loops.keys() ^ book.loops.keys()}
        for relation, table in store.relations.items():
            if any(each and store.size(each) > code[each.address + L.SETTLED] for each in (table, table.gone)):
                stale.add(relation)
        strata = []
        for stratum in book.strata:
            parts = (part for clause in stratum.clauses for part in (clause.head, *clause.inputs, *clause.sealed))
            if any(part.relation in stale for part in parts):
                strata.append(stratum)
                stale.update(stratum.heads)
        concluded = earlier.concluding | book.concluding
        tables = [store.table(relation) for relation in concluded if relation in stale]
        # Joins are slower on a table with removed rows, so an input that is soon copied sheds them.
        few = _SMALL_INPUT * sum(map(store.count, tables))
        tables += [
            table
            for relation, table in store.relations.items()
            if relation in stale and relation not in concluded and store.count(table) < store.size(table) < few
        ]
        for table in tables:
            self._history.keep_only_given(table)
        self._derive(strata, self._schedule.forwards(strata, FORWARDS))

    def _program(self, kinds: tuple[Kind, ...] | None) -> int:
        """For None, the program that repairs."""
        book, schedule = self._book, self._schedule
        assert book
        if kinds not in book.programs:
            book.programs[kinds] = (
                schedule.forwards(book.strata, kinds) if kinds else schedule.repairing(book.strata, ())
            )
        return book.programs[kinds]

    def _run(self, start: int, settings: list[tuple[int, int]]) -> None:
        runner, code = self._runner, self._memory.code
        # A proof may have left totals behind, which only a lasting table brings up to date.
        runner.clear_scratch(inf)
        runner.drop_one_off_plans()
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
        self._has_removals = self._is_large_change = False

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
        return _Mark(self._history.now(), self._book, self._store.is_sealed, self._given)

    def undo(self, mark: _Mark) -> None:
        self._runner.clear_scratch()
        self._history.go_back(mark.moment)
        self._store.seal(mark.is_sealed)
        self._book, self._given = mark.book, mark.given
        self._memory.code[L.REPAIRING] = 0
        self._settle()

    def tidy(self) -> None:
        self._history.forget()

    def relations(self) -> Iterable[Relation]:
        return list(self._store.relations)

    def count(self, relation: Relation) -> int:
        return self._store.count(self._store.table(relation))

    def _batch(self, relation: Relation, rows: Array) -> Batch:
        return Batch(self._symbols, relation.arity, len(rows), list(rows.T[: relation.arity]))

    def rows(self, relation: Relation, only_given: bool = False) -> Batch:
        """The columns may be views, which hold until the next change."""
        rows = self._store.rows(table := self._store.table(relation))
        if only_given and self._book and relation in self._book.concluding:
            return self._batch(relation, given(rows))
        return self._batch(relation, living(rows) if self._store.count(table) < len(rows) else rows)

    def since(self, mark: _Mark) -> Iterator[tuple[Relation, Rows, Rows]]:
        for relation, added, removed in self._history.since(mark.moment):
            yield relation, self._batch(relation, added), self._batch(relation, removed)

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
