"""Lays out the loops that run strata to their fixpoint, as calls of tasks whose plans are made when first needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ankyra.engine.datalog.clauses import Clause, Kind, Strata, Stratum
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled import plans, totals
from ankyra.engine.datalog.compiled.assembler import Assembler
from ankyra.engine.datalog.compiled.planner import NOW, Planner, Window, can_be_patched, totals_table
from ankyra.engine.datalog.compiled.runner import Addresses, Runner, Write
from ankyra.engine.datalog.compiled.store import Table
from ankyra.logic.conditions import Fold, Lookup, Relation, lookups, nested

Loops = frozenset[Relation]
_WriteForChange = Callable[[Planner, plans.Change], None]


class _Entry(NamedTuple):
    """A table to watch, and what writes the plan for a window of its new rows."""

    table: Table
    write: Callable[[Planner, Window], object]
    required: bool = False


def loops_of(clause: Clause, stratum: Stratum) -> Loops:
    return frozenset([lookup.relation for lookup in clause.inputs if lookup.relation in stratum.loops])


class Schedule:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._store = runner.store
        self._tasks: dict[object, int] = {}
        # Words of the tasks, and the words that each starts a run as a copy of.
        self._progress, self._origins = Addresses(), Addresses()

    def reset(self) -> None:
        """Every task has seen what is settled, and nothing else."""
        words = self._runner.memory.words
        words[self._progress.array] = words[self._origins.array]
        words[L.POSITION] = words[L.REPAIRING] = 0

    def forwards(self, strata: Strata, kinds: tuple[Kind, ...]) -> int:
        """The start of a program that only adds facts."""
        program = Assembler(self._store)
        for stratum in strata:
            self._loop(program, [self.deriving(c) for c in stratum.clauses if c.kind in kinds], bool(stratum.loops))
        program.go_to(self._runner.halt)
        return program.finish()

    def repairing(self, strata: Strata, retired: Sequence[Clause]) -> int:
        """The start of a program for any change. The `retiring` tasks of clauses that have gone must be set."""
        program, concluded = Assembler(self._store), {head for stratum in strata for head in stratum.heads}
        program.emit(L.MOVE, L.ZERO, 0, L.GIVEN, 0, L.REPAIRING)
        orphans = dict.fromkeys(clause.head.relation for clause in retired if clause.head.relation not in concluded)
        self._loop(program, [*map(self.retiring, retired), *map(self._removing, orphans)], False)
        for stratum in strata:
            clauses = [(c, loops_of(c, stratum)) for c in stratum.clauses if c.kind is not Kind.DEFAULT]
            trial = [task(*each) for task in (self._suspecting, self._acquitting) for each in clauses]
            if patches := [task for clause, _ in clauses if clause.sealed for task in self._patching(clause)]:
                program.emit(L.MOVE, L.ZERO, 0, L.ZERO, 0, L.REPAIRING)
                self._loop(program, patches, False)
            program.emit(L.MOVE, L.ZERO, 0, L.GIVEN, 0, L.REPAIRING)
            self._loop(program, [*trial, *map(self._removing, stratum.heads)], bool(stratum.loops))
            self._loop(program, [self._rederiving(clause) for clause, _ in clauses], False)
            program.emit(L.MOVE, L.ZERO, 0, L.ZERO, 0, L.REPAIRING)
            self._loop(program, [self._revisiting(clause) for clause, _ in clauses if clause.sealed], False)
            self._loop(program, [self.deriving(clause) for clause, _ in clauses], bool(stratum.loops))
        program.emit(L.MOVE, L.ZERO, 0, L.ZERO, 0, L.REPAIRING)
        program.go_to(self._runner.halt)
        return program.finish()

    def _loop(self, program: Assembler, tasks: list[int], repeats: bool) -> None:
        if repeats:
            program.fail = program.emit(L.MOVE, L.ZERO, 0, L.CLOCK, 0, clock_before := program.word())
        for task in tasks:
            program.emit(L.CALL, L.ZERO, task)
        if repeats:
            program.emit(L.REPEAT, L.ZERO, 0, clock_before)

    def _task(self, name: object, entries: Iterable[_Entry], write_full: Write | None = None) -> int:
        """`entries` is read only if the task is new."""
        if (task := self._tasks.get(name)) is None:
            listed = list(entries)
            words = [word for entry in listed for word in (entry.table.address, 0, 0, 0, entry.required)]
            task = self._tasks[name] = self._runner.memory.emit([0, 0, len(listed), *words])
            for at, entry in zip(range(task + L.ENTRIES, self._runner.memory.size, L.ENTRY_WIDTH), listed, strict=True):
                window = Window(entry.table, at + L.BEFORE, at + L.SEEN)
                self._runner.plan_later(at + L.PLAN, partial(_on_window, entry.write, window))
                self._progress.listed.append(at + L.SEEN)
                self._origins.listed.append(entry.table.address + L.SETTLED)
            if write_full:
                self._runner.plan_later(task + L.FULL_PLAN, write_full)
                self._progress.listed.append(task + L.FULL)
                self._origins.listed.append(L.ZERO)
        return task

    def deriving(self, clause: Clause) -> int:
        def write(plan: Planner, first: Lookup | None = None, window: Window | None = None) -> None:
            plan.clause = clause
            if clause.kind is Kind.DEFAULT:
                plan.sealed_views = (NOW,)
            for position, lookup in enumerate(clause.inputs):
                seen = self._tasks[clause] + L.ENTRIES + position * L.ENTRY_WIDTH + L.SEEN
                plan.windows[id(lookup)] = Window(self._store.table(lookup.relation), L.ZERO, seen)
            plans.derive(plan, clause, plans.Change(first, window, False) if first and window else None)

        def entry(lookup: Lookup) -> _Entry:
            required = any(part is lookup for part in clause.body)
            return _Entry(self._store.table(lookup.relation), lambda plan, rows: write(plan, lookup, rows), required)

        self._store.table(clause.head.relation)
        return self._task(clause, map(entry, clause.inputs), write)

    def starting(self, clause: Clause, loops: Loops = frozenset()) -> tuple[int, int]:
        """A word, and the value that makes the clause run on everything.

        A recursive clause needs no plan of its own for that, if all the rows of one of its `loops` count as new.
        """
        task = self.deriving(clause)
        for position, lookup in enumerate(clause.inputs if loops else ()):
            if lookup.relation in loops and any(part is lookup for part in clause.body):
                return task + L.ENTRIES + position * L.ENTRY_WIDTH + L.SEEN, 0
        return task + L.FULL, 1

    def retiring(self, clause: Clause) -> int:
        return self._task((clause, "retire"), (), lambda plan: self._suspect(clause, frozenset(), plan, None))

    def _suspects(self, relation: Relation) -> Table:
        return self._runner.scratch(relation, relation.arity + 3, relation.arity + 2)

    def _suspect(self, clause: Clause, loops: Loops, plan: Planner, change: plans.Change | None) -> None:
        plans.suspect(plan, clause, change, loops, self._suspects(clause.head.relation))

    def _on_change(self, lookup: Lookup, is_removal: bool, write: _WriteForChange) -> _Entry:
        table = self._store.table(lookup.relation)
        watched = self._store.gone(table) if is_removal else table
        return _Entry(watched, lambda plan, rows: write(plan, plans.Change(lookup, rows, is_removal)))

    def _changes(self, clause: Clause, sign: int, write: _WriteForChange, with_inputs: bool) -> Iterator[_Entry]:
        """The kinds of change that may give the clause more solutions, if `sign` is 1, or else fewer."""
        for lookup, effect in plans.effects(clause.body):
            if with_inputs or not any(lookup is each for each in clause.inputs):
                yield from (self._on_change(lookup, way < 0, write) for way in (1, -1) if effect * way != -sign)

    def _suspecting(self, clause: Clause, loops: Loops) -> int:
        changes = self._changes(clause, -1, partial(self._suspect, clause, loops), with_inputs=True)
        return self._task((clause, loops, "suspect"), changes)

    def _revisiting(self, clause: Clause) -> int:
        def write(plan: Planner, change: plans.Change) -> None:
            plan.clause = clause
            plans.derive(plan, clause, change)

        return self._task((clause, "revisit"), self._changes(clause, 1, write, with_inputs=False))

    def _patching(self, clause: Clause) -> Iterator[int]:
        for fold, _ in nested(clause.body):
            if type(fold) is Fold and can_be_patched(fold):
                # Nothing is planned while no total is kept. Removals go first, as they compare with the earlier totals.
                entries = [_Entry(totals_table(self._runner.scratch, fold, NOW), lambda *_: None, required=True)]
                for is_removal in (True, False):
                    for lookup, _ in lookups(fold.parts[0][1]):
                        entries.append(self._on_change(lookup, is_removal, partial(totals.patch, clause, fold)))
                yield self._task((id(fold), "patch"), entries)

    def _acquitting(self, clause: Clause, loops: Loops) -> int:
        entry = _Entry(self._suspects(clause.head.relation), lambda plan, rows: plans.acquit(plan, clause, loops, rows))
        return self._task((clause, loops, "acquit"), [entry])

    def _removing(self, relation: Relation) -> int:
        self._store.gone(table := self._store.table(relation))
        entry = _Entry(self._suspects(relation), lambda plan, rows: plans.remove(plan, table, rows))
        return self._task((relation, "remove"), [entry])

    def _rederiving(self, clause: Clause) -> int:
        gone = self._store.gone(self._store.table(clause.head.relation))
        return self._task((clause, "rederive"), [_Entry(gone, lambda plan, rows: plans.rederive(plan, clause, rows))])


def _on_window(write: Callable[[Planner, Window], object], window: Window, plan: Planner) -> None:
    write(plan, window)
