"""The evaluator for small theories: plain Python, which needs no import and no encoding."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any, NamedTuple

from ankyra.engine.data.batch import Batch
from ankyra.engine.datalog.clauses import DEFAULT, FORWARDS, Clause, Kind, Strata, Stratum
from ankyra.engine.datalog.evaluator import Fact, Outgrown, Rows, StartAfresh, Support, as_values, size_of
from ankyra.engine.datalog.join_plans import plan
from ankyra.engine.datalog.joins import STEPS_PER_SOLUTION, rows_on, run
from ankyra.engine.datalog.table import Table
from ankyra.logic.conditions import Relation, Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.proof import Pattern
from ankyra.logic.syntax import Syntax
from ankyra.logic.values import UndefinedError

# A step is about a tenth of a microsecond. Rows in bulk are likely to bring work, and would have to be encoded again.
_STEPS_PER_FACT, _STEPS_PER_LOADED_ROW, _STEPS_PER_FIRING, _STEPS_PER_CONDITION = 3, 30, 40, 20


class _Mark(NamedTuple):
    sizes: dict[Relation, int]
    strata: Strata
    known: Set[Clause]
    sealed: dict[Relation, int] | None


class Interpreter:
    """It adds in place whatever takes nothing back, and starts afresh for the rest. See `Evaluator`."""

    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax
        self.deadline = Deadline()
        self.faults: dict[Clause, UndefinedError] = {}
        # The work so far, the part of it that went on rows in bulk, and the figure at which it gives up.
        self.steps = self.steps_loading = self.step_limit = 0
        self._tables: defaultdict[Relation, Table] = defaultdict(Table)
        self._strata: Strata = []
        self._known: Set[Clause] = frozenset()
        self._sealed: dict[Relation, int] | None = None
        self._sealed_tables: dict[Relation, Table] = {}
        self._is_marked = False
        self._running: Clause

    def _unsupposed(self, relation: Relation) -> Table:
        table = self._tables[relation]
        if self._sealed is None or self._sealed.get(relation, 0) == len(table.rows):
            return table
        if relation not in self._sealed_tables:
            self._sealed_tables[relation] = earlier = Table()
            earlier.rows = table.rows[: self._sealed.get(relation, 0)]
            earlier.origins = dict.fromkeys(earlier.rows)
        return self._sealed_tables[relation]

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.step_limit:
            self.steps -= steps
            raise Outgrown

    def afford(self, steps: int) -> None:
        if self.steps + steps > self.step_limit:
            raise Outgrown

    def fault(self, error: UndefinedError) -> None:
        self.faults.setdefault(self._running, error)

    def take(self, relation: Relation, rows: Rows) -> None:
        self.spend(size_of(rows))
        table = self._tables[relation]
        if taken := {row for row in as_values(rows) if table.origins.get(row, True) is None}:
            if self._is_marked:
                raise StartAfresh
            del self._tables[relation]
            self.give(relation, [row for row in table.rows if row not in taken])

    def give(self, relation: Relation, rows: Rows) -> None:
        if isinstance(rows, Batch):
            self.spend(_STEPS_PER_LOADED_ROW * rows.size)
            self.steps_loading += _STEPS_PER_LOADED_ROW * rows.size
            rows = rows.rows()
        else:
            self.spend(_STEPS_PER_FACT * len(rows))
        table = self._tables[relation]
        if not table.rows:
            table.origins = dict.fromkeys(rows)
            table.rows = list(table.origins)
            return
        for row in rows:
            if row not in table.origins:
                table.origins[row] = None
                table.rows.append(row)
            elif table.origins[row]:
                raise StartAfresh

    def close(self, strata: Strata) -> None:
        known = {clause for stratum in strata for clause in stratum.clauses if clause.kind is not DEFAULT}
        if not self._known <= known:
            raise StartAfresh
        self._strata = strata
        self._saturate(FORWARDS, bool(self._known))
        self._known = known

    def extend(self, facts: Sequence[Fact], kinds: tuple[Kind, ...]) -> None:
        for relation, row in facts:
            if row not in self._tables[relation].origins:
                self.give(relation, [row])
        self._saturate(kinds, False)

    def _saturate(self, kinds: tuple[Kind, ...], watch_absences: bool) -> None:
        tables, known = self._tables, self._known
        for stratum in self._strata:
            seen = {head: len(tables[head].rows) for head in stratum.loops} if stratum.loops else None
            for clause in stratum.clauses:
                if clause.kind in kinds:
                    if clause in known:
                        self._catch_up(clause, watch_absences)
                    else:
                        self._fire(clause, None, None)
            if seen:
                self._loop(stratum, seen, kinds)
        for table in tables.values():
            table.settled = len(table.rows)

    def _catch_up(self, clause: Clause, watch_absences: bool) -> None:
        tables, relations = self._tables, clause.relations
        for number in clause.shape.sealed if watch_absences else ():
            if (table := tables[relations[number]]).settled < len(table.rows):
                raise StartAfresh
        for number in clause.shape.inputs:
            if (table := tables[relations[number]]).settled < len(table.rows):
                self._fire(clause, number, table.after(table.settled))

    def _loop(self, stratum: Stratum, seen: dict[Relation, int], kinds: tuple[Kind, ...]) -> None:
        """`seen` says how many rows of each head have met the stratum's clauses."""
        grown: dict[Relation, Any] = seen
        while grown:
            news, due = {}, []
            for head in grown:
                if head in seen and seen[head] < len((table := self._tables[head]).rows):
                    news[head], seen[head] = table.after(seen[head]), len(table.rows)
                    due += stratum.loops[head]
            due.sort()
            grown = {}
            for _, number, clause in due:
                if clause.kind in kinds:
                    self._fire(clause, number, news[clause.relations[number]])
                    grown[clause.concludes] = None

    def _fire(self, clause: Clause, first: int | None, news: Table | None) -> None:
        """Runs the clause on new rows of one input, or else on everything."""
        self.deadline.check()
        self._running, shape, constants = clause, clause.shape, clause.constants
        if first not in shape.plans:
            shape.plans[first] = plan(shape, first, self.deadline)
        start, steps, pick, trail = shape.plans[first]
        tables = []
        for relation in clause.relations:
            tables.append(self._tables[relation])
        if self._sealed is not None and clause.kind is not DEFAULT:
            for number in shape.sealed:
                tables[number] = self._unsupposed(clause.relations[number])
        if news:
            tables[first] = news  # type: ignore[index]
        solutions = [constants] if start is None else tables[start].rows[:]
        # Whether the plan is new must not count, or a proof would depend on the theories before it.
        self.spend(_STEPS_PER_FIRING + _STEPS_PER_CONDITION * len(steps) + STEPS_PER_SOLUTION * len(solutions))
        if solutions and (solutions := run(steps, solutions, tables, self)):
            table = self._tables[clause.concludes]
            origins, rows = table.origins, table.rows
            for solution in solutions:
                if (row := pick(solution)) not in origins:
                    origins[row] = clause, trail, solution
                    rows.append(row)

    def seal(self) -> None:
        if self._sealed is None:
            self._sealed, self._sealed_tables = self.mark().sizes, {}

    def mark(self) -> _Mark:
        self._is_marked = True
        sizes = {relation: len(table.rows) for relation, table in self._tables.items()}
        return _Mark(sizes, self._strata, self._known, self._sealed)

    def undo(self, mark: _Mark) -> None:
        sizes, self._strata, self._known, self._sealed = mark
        for relation, table in self._tables.items():
            table.settled = sizes.get(relation, 0)
            if table.settled < len(table.rows):
                table.truncate(table.settled)

    def tidy(self) -> None:
        self._is_marked = False

    def relations(self) -> Iterable[Relation]:
        return list(self._tables)

    def count(self, relation: Relation) -> int:
        return len(self._tables[relation].rows)

    def rows(self, relation: Relation, only_given: bool = False) -> list[Row]:
        table = self._tables[relation]
        return [row for row, origin in table.origins.items() if origin is None] if only_given else table.rows[:]

    def since(self, mark: _Mark) -> Iterator[tuple[Relation, Rows, Rows]]:
        for relation, table in list(self._tables.items()):
            if added := table.rows[mark.sizes.get(relation, 0) :]:
                yield relation, added, ()

    def find(self, relation: Relation, pattern: Pattern, supposed: bool) -> Sequence[Row]:
        table = self._tables[relation] if supposed else self._unsupposed(relation)
        columns = tuple([column for column, value in enumerate(pattern) if value is not None])
        key: Row = tuple([value for value in pattern if value is not None])
        if len(key) == len(pattern):
            return [key] if key in table.origins else []
        return table.index(columns).get(key if key[1:] else key[0], [])[:] if key else table.rows[:]

    def support(self, fact: Fact) -> Support | None:
        if (origin := self._tables[fact.relation].origins[fact.row]) is None:
            return None
        clause, trail, solution = origin
        return Support(clause, [Fact(clause.relations[number], row) for number, row in rows_on(trail, solution)])
