"""Runs the machine, and serves it whenever it stops."""

from collections.abc import Callable
from math import inf
from typing import TypeAlias

import numpy as np

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled import store as limits
from ankyra.engine.datalog.compiled.calculator import Calculator
from ankyra.engine.datalog.compiled.memory import Array
from ankyra.engine.datalog.compiled.planner import Lasting, Planner
from ankyra.engine.datalog.compiled.store import Store, Table
from ankyra.engine.datalog.demand import original
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError
from ankyra.logic.syntax import Syntax

# Writes a plan, up to what it does with its solutions.
Write: TypeAlias = Callable[[Planner], object]

FUEL = 2_000_000
# Totals are kept between changes if each took this many lanes.
WORK_WORTH_KEEPING = 6000
# A plan is made again when a table that had a say in it has grown this many times over.
_REPLAN_GROWTH = 4


class RepairGivenUp(Exception):
    """Taking back what a change undoes has cost too much to go on with."""


class Addresses:
    """A growing list of addresses, for reading or writing their words all at once."""

    def __init__(self) -> None:
        self.listed: list[int] = []
        self._array = np.zeros(0, np.int64)

    @property
    def array(self) -> Array:
        if len(self._array) != len(self.listed):
            self._array = np.array(self.listed, np.int64)
        return self._array


class Runner:
    def __init__(self, symbols: Symbols, syntax: Syntax) -> None:
        self.store = store = Store()
        self.memory = memory = store.memory
        self.calculator = Calculator(memory, symbols, syntax)
        self.deadline = Deadline()
        # The value of REPAIR_WORK at which a change is given up.
        self.repair_limit: float = inf
        self.halt = memory.emit((L.HALT, 0, 0, L.ZERO))
        self._return = memory.emit((L.RETURN, 0, 0, L.ZERO))
        self._direct = memory.emit((0, self.halt, 0, L.ZERO, 0, 0, 0, 0))
        self._services: dict[int, Callable[[], None]] = {}
        self._writers: dict[int, Write] = {}
        self._one_off_plans: list[int] = []
        self._scratch: dict[object, Table] = {}
        self._passing, self._lasting, self._tables, self._relations = (Addresses() for _ in range(4))

    def release(self) -> None:
        """Plans and their makers refer to each other, and the cycle collector cannot see how much memory they hold."""
        for part in (self.calculator, self.store, self.memory, self):
            vars(part).clear()

    def tables(self) -> Array:
        """The address of every table, oldest first."""
        if len(self._tables.listed) != len(self.store.by_address):
            self._tables.listed = list(self.store.by_address)
        return self._tables.array

    def fact_count(self) -> int:
        if len(self._relations.listed) != len(self.store.relations):
            self._relations.listed = [table.address for table in self.store.relations.values()]
        words, tables = self.memory.words, self._relations.array
        return int((words[tables + L.SIZE] - words[tables + L.DEAD]).sum())

    def scratch(self, name: object, width: int, key_length: int) -> Table:
        if (table := self._scratch.get(name)) is None:
            table = self._scratch[name] = self.store.new_table(width, key_length)
            (self._lasting if isinstance(name, Lasting) else self._passing).listed.append(table.address)
        return table

    def clear_scratch(self, work: float = 0) -> None:
        """A lasting table stays if it has before, or if filling it may have taken much of the `work` for each row."""
        words = self.memory.words
        if self._passing.listed:
            self._clear(self._passing.array[words[self._passing.array + L.SIZE] > 0])
        if self._lasting.listed:
            sizes, settled, dead = (words[self._lasting.array + word] for word in (L.SIZE, L.SETTLED, L.DEAD))
            is_cheap = (sizes * WORK_WORTH_KEEPING > work) & (settled == 0) if work else sizes > 0
            self._clear(self._lasting.array[is_cheap | (dead > sizes // 2 + 64)])
            words[self._lasting.array + L.SETTLED] = words[self._lasting.array + L.SIZE]

    def _clear(self, tables: Array) -> None:
        for address in tables.tolist():
            self.truncate(self.store.by_address[address], 0)
            self.memory.code[address + L.SETTLED] = 0

    def truncate(self, table: Table, size: int) -> None:
        """Where much goes and little stays, it is quicker to start the table again, and that frees its memory."""
        self.store.forget_past(table, size)
        if size == 0 and self.store.size(table) > 8 * L.BATCH:
            self.store.replace_rows(table, None)
        else:
            self.perform(L.CLEAR, table, size)

    def perform(self, op: int, table: Table, operand: int) -> None:
        code, pc = self.memory.code, self._direct
        code[pc + L.OP], code[pc + L.SOURCE], code[pc + L.VALUES], code[L.PC] = op, table.address, operand, pc
        self.memory.run(1)

    def plan_later(self, word: int, write: Write) -> None:
        """The plan for a word of a task, to be made if the machine comes to need it."""
        self._writers[word] = write

    def plan(self, word: int, write: Write, fail: int, yields: bool = False) -> None:
        planner = Planner(self.store, self.calculator, self.scratch, fail)
        write(planner)
        if yields:
            planner.emit(L.YIELD)
        planner.go_to(planner.fail)
        entry = planner.finish()
        self._services |= planner.services
        self.memory.code[word] = entry
        if planner.rests_on_rows:
            self._one_off_plans.append(word)
        for table in planner.ordering.weighed:
            table.plans.append((_REPLAN_GROWTH * (self.store.size(table) + 8), word))

    def drop_one_off_plans(self) -> None:
        """Those that are right only for the rows that there were when they were made."""
        while self._one_off_plans:
            self.memory.code[self._one_off_plans[-1]] = 0
            self._one_off_plans.pop()

    def execute(self, start: int) -> bool:
        """Runs until a plan yields a batch, or to the end. Returns whether it yielded."""
        memory, store = self.memory, self.store
        memory.code[L.PC] = start
        while (status := memory.run(self._fuel())) > L.FOUND:
            code = memory.code
            self.deadline.check()
            if code[L.REPAIR_WORK] > self.repair_limit:
                raise RepairGivenUp
            if status == L.PAUSED:
                self.check_size()
            elif status == L.TABLE_FULL:
                store.make_room(table := store.by_address[code[L.SUBJECT]], code[L.WANTED])
                store.review_plans(table)
            elif status == L.INDEX_FULL:
                index = code[L.SUBJECT]
                store.refit(index, code[L.WANTED])
                store.review_plans(store.by_address[memory.code[index + L.TABLE]])
            elif status == L.NEEDS_PLAN:
                self.plan(code[L.SUBJECT], self._writers[code[L.SUBJECT]], self._return)
            elif service := self._services.get(code[L.PC]):
                service()
                code[L.PC] = code[code[L.PC] + L.NEXT]
            elif not (code[code[L.PC] + L.OP] == L.TEST and self._show_names()):
                self.calculator.serve(code[L.PC], self.deadline.check)
        return status == L.FOUND

    def _show_names(self) -> bool:
        """Lets the machine read the names that it has not seen, if names have an order. Returns whether it did."""
        memory, symbols = self.memory, self.calculator.symbols
        if self.calculator.syntax != "datalog" or memory.code[L.SPELLED] == len(symbols):
            return False
        for word, block in zip((L.POOL, L.STARTS), symbols.table().blocks(), strict=True):
            memory.attach(word, block)
        memory.code[L.SPELLED] = len(symbols)
        return True

    def resume(self) -> bool:
        """Goes on after a batch was yielded."""
        self.deadline.check()
        return self.execute(self.memory.code[self.memory.code[L.PC] + L.FAIL])

    def _fuel(self) -> int:
        return int(min(FUEL, max(self.repair_limit - self.memory.code[L.REPAIR_WORK], 0) + 8 * L.BATCH))

    def check_size(self) -> None:
        if self.fact_count() > limits.MAX_FACTS:
            code, tables = self.memory.code, self.store.relations.items()
            growing, _ = max(tables, key=lambda each: self.store.size(each[1]) - code[each[1].address + L.SETTLED])
            growing = original(growing) or growing
            raise LimitError(f"there are {limits.MAX_FACTS:,} facts, and {growing} is still growing")
