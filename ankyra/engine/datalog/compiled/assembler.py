"""Writes instructions into the machine's memory, each linked to the one before it."""

from collections.abc import Sequence
from typing import NamedTuple

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.store import Store


class Frame(NamedTuple):
    """A batch of solutions: the word that says how many there are, and the vector that holds each variable."""

    size: int
    vectors: dict[str, int]


# The one solution of no conditions.
START = Frame(L.GIVEN, {})


class Assembler:
    """`fail` is where the next instruction backtracks to: the latest one that may have another batch.

    Plans never run inside each other, so each takes its vectors from the first free one on.
    """

    def __init__(self, store: Store, fail: int = 0) -> None:
        self.store = store
        self.memory = store.memory
        self.fail = fail
        self._next_vector = L.FIRST_FREE
        self._entry = self.word()
        # The words that must point at whatever instruction comes next.
        self.loose_ends = [self._entry]

    def finish(self) -> int:
        """The address of the first instruction."""
        self.memory.reserve_lanes(self._next_vector + L.STRIDE)
        address: int = self.memory.code[self._entry]
        return address

    def word(self) -> int:
        return self.memory.emit((0,))

    def vector(self) -> int:
        self._next_vector += L.STRIDE
        return self._next_vector - L.STRIDE

    def emit(self, op: int, count: int = L.ZERO, *operands: int, carry: int = L.ZERO) -> int:
        address = self.memory.emit((op, 0, self.fail, count, 0, carry, *operands))
        self.go_to(address)
        self.loose_ends = [address + L.NEXT]
        return address

    def pairs(self, pairs: Sequence[tuple[int, int]]) -> int:
        return self.memory.emit([len(pairs), *[word for pair in pairs for word in pair]]) if pairs else L.ZERO

    def put_out(self, op: int, frame: Frame, live: set[str], *operands: int) -> Frame:
        """Emits an instruction that puts out lanes. The new frame has the variables that are still `live`."""
        vectors = {name: self.vector() for name in frame.vectors if name in live}
        carry = self.pairs([(frame.vectors[name], vector) for name, vector in vectors.items()])
        return Frame(self.emit(op, frame.size, *operands, carry=carry) + L.OUT, vectors)

    def select(self, frame: Frame, live: set[str], vector: int = L.VERDICTS, value: int = L.YES) -> Frame:
        return self.put_out(L.SELECT, frame, live, value, vector, 0)

    def filled(self, frame: Frame, value: int) -> int:
        self.emit(L.FILL, frame.size, 0, value, 0, target := self.vector())
        return target

    def go_to(self, address: int) -> None:
        for end in self.loose_ends:
            self.memory.code[end] = address
        self.loose_ends = []

    def label(self) -> int:
        """An address to backtrack to before it is known what will stand there."""
        return self.memory.emit((L.JUMP, 0, 0, L.ZERO))

    def exhaust(self, label: int) -> None:
        """Backtracks until the label is reached, and goes on from there."""
        self.go_to(self.fail)
        self.loose_ends = [label + L.NEXT]
