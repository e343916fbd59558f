"""The machine's memory: its code, its vectors, and the blocks that descriptors point to."""

import mmap
from collections.abc import Callable, Sequence
from functools import cache
from struct import Struct
from typing import Any, TypeAlias

import numpy as np

from ankyra.engine.datalog.blocks import HUGE_PAGE
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled import machine

Array: TypeAlias = Any

PAGE_CELLS = mmap.PAGESIZE // 4


@cache
def _packer(length: int) -> Callable[..., None]:
    return Struct(f"{length}q").pack_into


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


class Memory:
    """`code` reads and writes single words as Python integers, and `words` is the same as an array."""

    def __init__(self) -> None:
        self.size = 0
        self.words: Array = np.zeros(0, np.int64)
        self.lanes: Array = np.arange(L.BATCH)
        self.blocks: dict[int, Array] = {}
        self.emit([0] * L.HEADER)
        self.reserve_lanes(L.FIRST_FREE)
        code = self.code
        code[L.GIVEN], code[L.ENDLESS], code[L.CLOCK], code[L.DYING] = 1, L.MAX_ROWS, 2, -1

    def emit(self, words: Sequence[int]) -> int:
        """Appends to the code, and returns the address."""
        address, end = self.size, self.size + len(words)
        if end > len(self.words):
            self.words = np.concatenate([self.words, np.zeros(2 * end + 2048, np.int64)])
            self.code: Any = memoryview(self.words)
            self._code_address = _address(self.words)
        _packer(len(words))(self.code, 8 * address, *words)
        self.size = end
        return address

    def reserve_lanes(self, length: int) -> None:
        if length > len(self.lanes):
            self.lanes = np.concatenate([self.lanes, np.zeros(length + 8 * L.STRIDE, np.int64)])
            self._lanes_address = _address(self.lanes)

    def vector(self, offset: int, count: int) -> Array:
        return self.lanes[offset : offset + count]

    def attach(self, word: int, block: Array) -> None:
        """Points the word at the block, and lets go of the one before."""
        self.code[word] = _address(block)
        self.blocks[word] = block

    def move(self, word: int, block: Array, used: int) -> None:
        """As `attach`, with the first cells of the block before. Those are freed as they go, and never held twice."""
        old, done, step = self.blocks[word], 0, HUGE_PAGE // 4
        try:
            while done + step <= used and hasattr(mmap, "MADV_DONTNEED"):
                block[done : done + step] = old[done : done + step]
                done += step
                old.base.madvise(mmap.MADV_DONTNEED, 4 * (done - step), HUGE_PAGE)
        finally:
            block[done:used] = old[done:used]
            self.attach(word, block)

    def run(self, fuel: int) -> int:
        status: int = machine.run(self._code_address, self._lanes_address, fuel)
        return status
