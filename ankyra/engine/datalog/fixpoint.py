"""Lays out the fixpoint loop over strata of rules, and serves the machine whenever it stops."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from ankyra.engine.datalog.assembler import Assembler
from ankyra.engine.datalog.layout import (
    AT_MOST,
    BEGIN_RULE,
    COMPUTE,
    EQUAL,
    FACT_COUNT,
    FAIL,
    FINISHED,
    FLUSH,
    FOUND,
    HALT,
    INPUT_WIDTH,
    INPUTS,
    LEFT,
    MAXIMUM,
    MINIMUM,
    NEEDS_EXACT,
    NEEDS_PLAN,
    NEXT,
    NEXT_PLAN,
    NOW,
    OFFER,
    OLD,
    OP,
    OPERATOR,
    PC,
    PLAN,
    POSITION,
    QUOTIENT,
    RIGHT,
    SIZE,
    SOURCE,
    STAMP,
    SUM,
    TABLE_FULL,
    TARGET,
    WHOLE,
    ZERO,
)
from ankyra.engine.datalog.planner import OPERATORS, Planner, Registers, leading_with
from ankyra.engine.datalog.store import Store, Table
from ankyra.logic.conditions import Lookup, Relation, lookups
from ankyra.logic.rules import Rule
from ankyra.logic.syntax import Syntax
from ankyra.logic.values import UndefinedError, calculate, compare

# What a rule with no head concludes. As with THING, no predicate can have this name.
CONTRADICTION = Relation("\ud800false", 0)

_SYMBOLS = {operator: symbol for symbol, operator in OPERATORS.items()}
_SYMBOLS |= {QUOTIENT: "/", SUM: "+", MINIMUM: "min", MAXIMUM: "max"}
# A plan is made again when a table that it reads has grown this many times over.
_REPLAN_GROWTH = 8


class Gate:
    """Switches rules on and off. To the machine it is a table with one row or none."""

    def __init__(self, store: Store, is_open: bool) -> None:
        self._memory = store.memory
        self.address = store.memory.emit((int(is_open),)) - SIZE

    def set(self, is_open: bool) -> None:
        self._memory.code[self.address + SIZE] = int(is_open)


@dataclass(slots=True)
class Scheduled:
    rule: Rule
    gate: Gate
    sees_suppositions: bool = False


class Fixpoint:
    def __init__(self, store: Store, syntax: Syntax, strata: Sequence[Sequence[Scheduled]]) -> None:
        self.store = store
        self.memory = store.memory
        self.rules: list[Scheduled] = []
        # By premise, the first undefined operation that running it met.
        self.faults: dict[int, UndefinedError] = {}
        self.totals: dict[int, Table] = {}
        # The words that say how much of each input each rule has seen.
        self.marks: list[int] = []
        self._syntax = syntax
        self._inputs: dict[int, tuple[int, list[Lookup]]] = {}
        self._stale_at: dict[Table, list[tuple[int, int]]] = {}
        self._plans: list[tuple[int, Rule]] = []
        self._exact_tests = 0
        loop = Assembler(store)
        for stratum in strata:
            concluded = {scheduled.rule.head.relation for scheduled in stratum if scheduled.rule.head}
            inputs = [[lookup for lookup, sealed in lookups(each.rule.body) if not sealed] for each in stratum]
            recursive = any(lookup.relation in concluded for rule_inputs in inputs for lookup in rule_inputs)
            if recursive:
                loop.fail = loop.move(FACT_COUNT, count_before_round := loop.register())
            for scheduled, rule_inputs in zip(stratum, inputs, strict=True):
                self._lay_out(loop, scheduled, rule_inputs)
            if recursive:
                loop.test(EQUAL, FACT_COUNT, count_before_round)
        self.halt = loop.emit(HALT)
        self._start = loop.entry

    def _lay_out(self, loop: Assembler, scheduled: Scheduled, inputs: list[Lookup]) -> None:
        required = set(map(id, scheduled.rule.body))
        entries = [scheduled.gate.address, 0, 0, 0, 1]
        for lookup in inputs:
            entries += [self.store.table(lookup.relation).address, 0, 0, 0, int(id(lookup) in required)]
        self.store.table(scheduled.rule.head.relation if scheduled.rule.head else CONTRADICTION)
        loop.emit(BEGIN_RULE)
        address = loop.emit(NEXT_PLAN, 0, 0, len(inputs) + 1, *entries)
        self.marks += range(address + INPUTS + NOW, address + INPUTS + len(entries), INPUT_WIDTH)
        self._inputs[address] = len(self.rules), inputs
        self.rules.append(scheduled)

    def planner(self, rule: Rule, fail: int) -> Planner:
        self._plans.append((self.memory.code_size, rule))
        return Planner(self.store, rule, self._syntax, self.totals, fail)

    def close(self) -> None:
        """Runs every rule on whatever it has not yet seen, until nothing new follows."""
        self.execute(self._start)

    def execute(self, start: int) -> bool:
        """Runs until a plan yields a solution, or to the end. Returns whether it yielded."""
        memory = self.memory
        memory.code[PC] = start
        while (status := memory.run()) not in (FINISHED, FOUND):
            memory.deadline.check()
            pc = memory.code[PC]
            if status == TABLE_FULL:
                self.store.grow(table := self.store.by_address[memory.code[pc + SOURCE]])
                self.review_plans(table)
            elif status == NEEDS_PLAN:
                self._plan(pc)
            elif status == NEEDS_EXACT:
                following = NEXT if self._run_exactly(pc) else FAIL
                memory.code[PC] = memory.code[pc + following]
        return status == FOUND

    def review_plans(self, table: Table) -> None:
        """Drops the plans that were made when the table was much smaller."""
        size, watching = self.store.size(table), self._stale_at.get(table, [])
        for threshold, plan_word in watching:
            if size >= threshold:
                self.memory.code[plan_word] = 0
        watching[:] = [watch for watch in watching if size < watch[0]]

    def _plan(self, address: int) -> None:
        """Plan 0 joins everything. Plan n starts from the new rows of input n, and sees only old rows before it."""
        number, inputs = self._inputs[address]
        scheduled, position = self.rules[number], self.memory.code[address + POSITION]
        rule, entries = scheduled.rule, address + INPUTS
        windows = {}
        for at, lookup in enumerate(inputs, start=1):
            old, now = entries + at * INPUT_WIDTH + OLD, entries + at * INPUT_WIDTH + NOW
            windows[id(lookup)] = (old, now) if at == position else (ZERO, old if at < position else now)
        head = rule.head or Lookup(CONTRADICTION, ())
        concluded = self.store.table(head.relation).address
        planner = self.planner(rule, fail=self.memory.emit((FLUSH, address, address, concluded)))
        planner.window = lambda lookup: windows.get(id(lookup))
        planner.sees_suppositions = scheduled.sees_suppositions
        registers: Registers = {}
        first = inputs[position - 1] if position else None
        planner.body(leading_with(rule.body, first) if first else rule.body, registers, first)
        arguments = [planner.term(term, registers) for term in head.terms]
        planner.emit(OFFER, concluded, *arguments, planner.register(number), address + STAMP)
        planner.go_to(planner.fail)
        plan_word = entries + position * INPUT_WIDTH + PLAN
        self.memory.code[plan_word] = planner.entry
        for lookup in inputs if len(inputs) > 2 else ():
            table = self.store.table(lookup.relation)
            self._stale_at.setdefault(table, []).append((_REPLAN_GROWTH * (self.store.size(table) + 8), plan_word))

    def _run_exactly(self, pc: int) -> bool:
        """Does one TEST or COMPUTE on exact values. Returns whether it succeeded."""
        code, symbols = self.memory.code, self.store.symbols
        operator, left, right = code[pc + OPERATOR], *(symbols.decode(code[code[pc + side]]) for side in (LEFT, RIGHT))
        try:
            if code[pc + OP] == COMPUTE:
                if operator == SUM and not isinstance(right, int | Fraction):
                    raise UndefinedError(f"{right} cannot be summed")
                code[code[pc + TARGET]] = symbols.encode(calculate(_SYMBOLS[operator], left, right, self._syntax))
                return True
            if operator == WHOLE:
                return isinstance(left, int)
            self._exact_tests += 1
            if self._exact_tests > 16 + len(symbols) // 4 and self.memory.is_compiled:
                self.memory.set_ranks(symbols.ranks(self._syntax))
                self._exact_tests = 0
            return compare("<=" if operator == AT_MOST else "<", left, right, self._syntax)
        except UndefinedError as fault:
            rule = self._plans[bisect_right(self._plans, pc, key=lambda plan: plan[0]) - 1][1]
            self.faults.setdefault(rule.premise, fault)
            return False
