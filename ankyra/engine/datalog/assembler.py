"""Writes instructions into the machine's memory, each linked to the one before it."""

from collections.abc import Sequence

from ankyra.engine.datalog.layout import (
    ADVANCE,
    COMPUTE,
    INSERT,
    JUMP,
    MOVE,
    NEXT,
    OPEN,
    SIZE,
    TEST,
    ZERO,
)
from ankyra.engine.datalog.store import Store, Table

Pairs = Sequence[tuple[int, int]]


class Assembler:
    """`fail` is where the next instruction backtracks to: the latest one that may have another solution."""

    def __init__(self, store: Store, fail: int = 0) -> None:
        self.store = store
        self.memory = store.memory
        self.fail = fail
        self._entry = self.register()
        # The words that must point at whatever instruction comes next.
        self.loose_ends = [self._entry]

    @property
    def entry(self) -> int:
        address: int = self.memory.code[self._entry]
        return address

    def register(self, value: int = 0) -> int:
        return self.memory.emit((value,))

    def emit(self, op: int, *operands: int) -> int:
        address = self.memory.emit((op, 0, self.fail, *operands))
        self.go_to(address)
        self.loose_ends = [address + NEXT]
        return address

    def go_to(self, address: int) -> None:
        for end in self.loose_ends:
            self.memory.code[end] = address
        self.loose_ends = []

    def label(self) -> int:
        """An address to backtrack to before it is known what will stand there."""
        return self.memory.emit((JUMP, 0))

    def land(self, label: int) -> None:
        self.loose_ends.append(label + NEXT)

    def match(self, table: Table, keys: Pairs, binds: Pairs, low: int = ZERO, high: int | None = None) -> int:
        """Takes (column, register) pairs. Returns the instruction to backtrack to for the next row."""
        index = self.store.index(table, tuple(column for column, _ in keys)) if keys else 0
        self.emit(OPEN)
        pairs = [word for pair in (*keys, *binds) for word in pair]
        high = table.address + SIZE if high is None else high
        return self.emit(ADVANCE, table.address, index, low, high, 0, 0, len(keys), len(binds), *pairs)

    def insert(self, table: Table, registers: Sequence[int]) -> int:
        return self.emit(INSERT, table.address, *registers)

    def test(self, operator: int, left: int, right: int) -> int:
        return self.emit(TEST, operator, left, right)

    def compute(self, operator: int, left: int, right: int, target: int) -> int:
        return self.emit(COMPUTE, operator, left, right, target)

    def move(self, source: int, target: int) -> int:
        return self.emit(MOVE, 0, source, 0, target)
