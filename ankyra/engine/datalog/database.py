"""A program's facts: closing them under its rules, looking them up, supposing more, and saying where each came from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from ankyra.engine.datalog.assembler import Assembler
from ankyra.engine.datalog.derived_rules import contradiction_rules, defaulting
from ankyra.engine.datalog.fixpoint import CONTRADICTION, Fixpoint, Gate, Scheduled
from ankyra.engine.datalog.layout import ROW, SEALED, SIZE, YIELD, ZERO
from ankyra.engine.datalog.planner import Registers, Use
from ankyra.engine.datalog.store import Store, Table
from ankyra.engine.datalog.tables import Words
from ankyra.logic.conditions import THING, Relation, Row, lookups
from ankyra.logic.deadline import Deadline
from ankyra.logic.program import Program
from ankyra.logic.proof import Pattern
from ankyra.logic.rules import Rule
from ankyra.logic.syntax import Value, Variable

# The stamps of facts that no rule derived. The origin of a STATED one is its premise, and of a SUPPOSED one its step.
STATED, LOADED, SUPPOSED = 0, -1, -2


class Fact(NamedTuple):
    table: Table
    number: int


class Origin(NamedTuple):
    """For a derived fact, `rule` and the facts that it used. For any other, its stamp and its `source`."""

    stamp: int
    source: int
    rule: Rule | None
    uses: list[Fact]


class _Query(NamedTuple):
    entry: int
    inputs: list[int]
    uses: list[Use]


class Database:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.store = store = Store()
        self.memory = store.memory
        self._always, self._unsupposed, self._defaulting = Gate(store, True), Gate(store, True), Gate(store, False)
        self.has_defaults = self.defaults_need_things = False
        strata = [[*self._schedule(stratum)] for stratum in program.strata]
        clashes = contradiction_rules([*program.facts, *program.dependencies])
        self.fixpoint = Fixpoint(store, program.syntax, [*strata, [Scheduled(rule, self._always) for rule in clashes]])
        self._is_monotone = not any(sealed for rule in program.rules for _, sealed in lookups(rule.body))
        # Loaded rows of relations that rules also conclude. Starting afresh would otherwise lose them.
        self._mixed_rows: list[tuple[Table, Words]] = []
        self.has_data = self._has_run = self._must_restart = self._is_closed = False
        self._finders: dict[tuple[Table, tuple[int, ...], bool], _Query] = {}
        self._explainers: dict[int, _Query] = {}
        self._state_facts(program.facts)

    def _schedule(self, stratum: list[Rule]) -> Iterator[Scheduled]:
        for rule in stratum:
            yield Scheduled(rule, self._unsupposed if rule.one_way else self._always)
            if self.program.meaning == "classical" and (default := defaulting(rule)):
                self.has_defaults = True
                self.defaults_need_things |= any(lookup.relation == THING for lookup, _ in lookups(default.body))
                yield Scheduled(default, self._defaulting, sees_suppositions=True)

    def _state_facts(self, relations: Iterable[Relation]) -> None:
        encode = self.store.symbols.encode
        for relation in relations:
            stated = self.program.facts.get(relation, {}).items()
            cells = [word for row, premise in stated for word in (*map(encode, row), premise, STATED)]
            self.store.append(self.store.table(relation), cells)

    def load(self, relation: Relation, cells: Words) -> None:
        """Adds encoded rows, each followed by 0 and LOADED."""
        table = self.store.table(relation)
        self.store.append(table, cells)
        if relation in self.program.dependencies:
            self._mixed_rows.append((table, cells))
        self.fixpoint.review_plans(table)
        self._must_restart |= self._has_run and not self._is_monotone
        self.has_data |= relation != THING
        self._is_closed = False

    def load_things(self, things: Iterable[Value]) -> None:
        self.load(THING, [word for thing in things for word in (self.store.symbols.encode(thing), 0, LOADED)])

    def close(self, deadline: Deadline) -> None:
        self.memory.deadline = deadline
        if self._is_closed:
            return
        if self._must_restart:
            self._restart()
        # If the run is cut short, rules will have marked rows as seen that they never joined.
        self._has_run = self._must_restart = True
        self.fixpoint.close()
        self._must_restart, self._is_closed = False, True

    def _restart(self) -> None:
        derived = [*self.program.dependencies, CONTRADICTION]
        for table in (*map(self.store.table, derived), *self.fixpoint.totals.values()):
            self.store.truncate(table, 0)
        self._state_facts(derived)
        for table, cells in self._mixed_rows:
            self.store.append(table, cells)
        for mark in self.fixpoint.marks:
            self.memory.code[mark] = 0
        self.fixpoint.faults.clear()

    @contextmanager
    def supposing(self, facts: Sequence[tuple[Relation, Row, int]] = (), defaults: bool = False) -> Iterator[None]:
        """Closes the facts again with these added, and undoes it afterwards. Each comes with its step.

        One-way rules rest meanwhile, and absences keep to what was there before anything was supposed. With
        `defaults`, `not p` in a condition also holds wherever p is missing, which turns the facts into a model.
        """
        store, memory = self.store, self.memory
        tables = [store.table(relation) for relation, _, _ in facts]
        sizes = {table: store.size(table) for table in store.relations.values()}
        words = [*self.fixpoint.marks, *(table.address + SEALED for table in sizes)]
        words += [gate.address + SIZE for gate in (self._unsupposed, self._defaulting)]
        saved = [memory.code[word] for word in words]
        for table, size in sizes.items():
            memory.code[table.address + SEALED] = min(size, memory.code[table.address + SEALED])
        self._unsupposed.set(False)
        self._defaulting.set(defaults)
        try:
            for table, (_, row, step) in zip(tables, facts, strict=True):
                store.append(table, [*map(store.symbols.encode, row), step, SUPPOSED])
            self.fixpoint.close()
            yield
        finally:
            for table in store.relations.values():
                store.truncate(table, sizes.get(table, 0))
            for word, value in zip(words, saved, strict=True):
                memory.code[word] = value

    def supposed_facts(self) -> Iterator[Fact]:
        """All that is there only because something is supposed."""
        for table in self.store.relations.values():
            sealed = self.memory.code[table.address + SEALED]
            yield from (Fact(table, number) for number in range(sealed + 1, self.store.size(table) + 1))

    def supposed_of_closed(self) -> Fact | None:
        """A fact of a closed predicate that is not derived, and so is false, yet follows from a supposition."""
        for signature in self.program.closed:
            table = self.store.table(Relation(*signature))
            if (sealed := self.memory.code[table.address + SEALED]) < self.store.size(table):
                return Fact(table, sealed + 1)
        return None

    def contradiction(self) -> Fact | None:
        table = self.store.table(CONTRADICTION)
        return Fact(table, 1) if self.store.size(table) else None

    def row(self, fact: Fact) -> Row:
        return tuple(map(self.store.symbols.decode, self.store.row(*fact)[: fact.table.arity]))

    def find(self, relation: Relation, pattern: Pattern, supposed: bool) -> list[Fact]:
        """The facts that fit the pattern: with those that rest on suppositions, or without."""
        table = self.store.relations.get(relation)
        if table is None or not self.store.size(table):
            return []
        columns = tuple(column for column, value in enumerate(pattern) if value is not None)
        if (query := self._finders.get((table, columns, supposed))) is None:
            plan = Assembler(self.store, self.fixpoint.halt)
            inputs = [plan.register() for _ in columns]
            high = table.address + (SIZE if supposed else SEALED)
            retry = plan.match(table, list(zip(columns, inputs, strict=True)), [], ZERO, high)
            plan.emit(YIELD)
            query = self._finders[table, columns, supposed] = _Query(plan.entry, inputs, [Use(table, retry + ROW, ())])
        for register, value in zip(query.inputs, (value for value in pattern if value is not None), strict=True):
            self.memory.code[register] = self.store.symbols.encode(value)
        found, start, row_word = [], query.entry, query.uses[0].row_word
        while self.fixpoint.execute(start):
            self.memory.deadline.check()
            found.append(Fact(table, self.memory.code[row_word]))
            start = row_word - ROW
        return found

    def origin(self, fact: Fact) -> Origin:
        """Runs the fact's rule backwards, over the facts stamped before it."""
        *arguments, source, stamp = self.store.row(*fact)
        if stamp <= STATED:
            return Origin(stamp, source, None, [])
        rule = self.fixpoint.rules[source].rule
        if (query := self._explainers.get(source)) is None:
            query = self._explainers[source] = self._explainer(rule)
        for register, word in zip(query.inputs, (*arguments, stamp), strict=True):
            self.memory.code[register] = word
        if not self.fixpoint.execute(query.entry):
            raise AssertionError(f"a fact of {fact.table.relation} does not follow from its rule")
        code = self.memory.code
        taken = (use for use in query.uses if all(code[word] == value for word, value in use.branches))
        return Origin(stamp, source, rule, [Fact(use.table, code[use.row_word]) for use in taken])

    def _explainer(self, rule: Rule) -> _Query:
        planner = self.fixpoint.planner(rule, self.fixpoint.halt)
        terms = rule.head.terms if rule.head else ()
        inputs = [planner.register() for _ in range(len(terms) + 1)]
        planner.stamped_before = inputs[-1]
        registers: Registers = {
            term.name: at for term, at in zip(terms, inputs, strict=False) if type(term) is Variable
        }
        planner.body(rule.body, registers)
        planner.emit(YIELD)
        return _Query(planner.entry, inputs, planner.uses)
