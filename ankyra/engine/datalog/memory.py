"""The machine's memory: lists while the work is small, and arrays under compiled kernels once it is not."""

import sys
from collections.abc import Sequence
from time import monotonic
from typing import Any

from ankyra.engine.datalog import machine
from ankyra.engine.datalog.layout import SINK
from ankyra.engine.datalog.tables import Words
from ankyra.logic.deadline import Deadline

# Steps to take uncompiled: about the time that loading numba takes, or that moving to arrays takes once it is loaded.
STEPS_BEFORE_LOADING = 400_000
STEPS_BEFORE_SWITCHING = 2_000
_STEPS_BETWEEN_PAUSES = {False: 20_000, True: 2_000_000}


class Memory:
    """`code` and `cells` can be read and written as sequences of Python integers in either mode."""

    def __init__(self) -> None:
        self.code: Words = [0] * (SINK + 1)
        # Cell 0 is never allocated, so that the address 0 can mean "none".
        self.cells: Words = [0]
        self.code_size, self.cells_size = len(self.code), len(self.cells)
        self.is_compiled = False
        self.deadline = Deadline()
        self._kernels: Any = machine
        self._arrays: list[Words] = [self.code, self.cells, []]
        self._steps = 0

    def expect(self, steps: int) -> None:
        """Counts work, done or about to be done, and moves to the compiled kernels when it is worth it."""
        self._steps += steps
        loaded = f"{__package__}.compiled" in sys.modules
        if not self.is_compiled and self._steps >= (STEPS_BEFORE_SWITCHING if loaded else STEPS_BEFORE_LOADING):
            started = monotonic()
            import numpy as np

            from ankyra.engine.datalog import compiled

            # Compiling happens once per installation, and says nothing about how hard the problem is.
            self.deadline.extend(monotonic() - started)
            code, cells, ranks = self._arrays
            self._arrays = [
                np.array(code, np.int64),
                np.array(cells, np.int64).astype(np.int32),
                np.array(ranks, float),
            ]
            self.code, self.cells = memoryview(self._arrays[0]), memoryview(self._arrays[1])
            self._kernels, self.is_compiled = compiled, True

    def run(self) -> int:
        fuel = _STEPS_BETWEEN_PAUSES[self.is_compiled]
        status, left = self._kernels.run(*self._arrays, fuel)
        if not self.is_compiled:
            self.expect(fuel - left)
        return int(status)

    def maintain(self, task: int, subject: int, row: int) -> None:
        self._kernels.maintain(self._arrays[0], self._arrays[1], task, subject, row)

    def set_ranks(self, ranks: list[float]) -> None:
        if self.is_compiled:
            self._replace(2, len(ranks))[:] = ranks
        else:
            self._arrays[2] = ranks

    def emit(self, words: Sequence[int]) -> int:
        """Appends to `code`, and returns the address."""
        address = self.code_size
        self.code_size += len(words)
        if not self.is_compiled:
            self.code += words
            return address
        if self.code_size > len(self.code):
            self._replace(0, 2 * self.code_size)[:address] = self.code[:address]
            self.code = memoryview(self._arrays[0])
        self._arrays[0][address : self.code_size] = words
        return address

    def has_room(self, count: int) -> bool:
        return not self.is_compiled or self.cells_size + count <= len(self.cells)

    def allocate(self, count: int) -> int:
        """Takes zeroed cells, for which there must be room."""
        address = self.cells_size
        self.cells_size += count
        if not self.is_compiled:
            self.cells += [0] * count
        return address

    def repack(self, blocks: list[tuple[int, int, int]], extra: int) -> None:
        """Moves blocks to a larger array, leaving the outgrown ones behind.

        A block is the address in `code` that points to it, its length, and how much of it is in use. Pages that are
        never written take no memory.
        """
        old = self._arrays[1]
        new = self._replace(1, 3 * (sum(length for _, length, _ in blocks) + extra) + 1)
        self.cells, self.cells_size = memoryview(new), 1
        for pointer, length, used in blocks:
            source, target = self.code[pointer], self.allocate(length)
            new[target : target + used] = old[source : source + used]
            self.code[pointer] = target

    def read(self, start: int, count: int) -> Words:
        return self._arrays[1][start : start + count]

    def write(self, start: int, words: Words) -> None:
        self._arrays[1][start : start + len(words)] = words

    def _replace(self, which: int, length: int) -> Words:
        import numpy as np

        self._arrays[which] = np.zeros(length, self._arrays[which].dtype)
        return self._arrays[which]
