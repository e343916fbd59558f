"""Interned values as bytes in a compiled hash table, so that a million names need no Python object."""

import os
from fractions import Fraction
from typing import Any

import numpy as np

from ankyra.engine.datalog import symbol_keys as keys
from ankyra.engine.datalog.blocks import zeroed
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbol_keys import LONG_RATIO, NUMBER, RATIO, RATIO_KEY
from ankyra.logic.errors import LimitError
from ankyra.logic.values import INFIMUM, SUPREMUM

# Codes do not depend on the seed. It keeps any fixed set of names from colliding in every process.
_SEED = int.from_bytes(os.urandom(7))
_NAMES_WORTH_SPLITTING = 64
_GREATEST_NUMBER_RANK = 10**290
_FIRST_NAME_RANK = 1e291
_EXTREMES: dict[object, float] = {INFIMUM: -np.inf, SUPREMUM: np.inf}


def _with_room(array: Any, used: int, needed: int) -> Any:
    """Pages that are never written take no memory, so it grows generously."""
    if needed <= len(array):
        return array
    larger = zeroed(8 * needed, needed, array.dtype)
    larger[:used] = array[:used]
    return larger


class SymbolTable:
    def __init__(self) -> None:
        # The kernel counts in place, so that Ctrl-C cannot come between a key and its being counted.
        self._count = np.zeros(1, np.int64)
        self._slots = np.zeros(64, np.int64)
        self._starts = np.zeros(64, np.int64)
        self._pool = np.zeros(64, np.uint8)
        self._one = np.zeros((3, 1), np.int64), np.zeros(1, np.int32)

    @property
    def size(self) -> int:
        return int(self._count.item())

    def encode_scan(self, scan: Any, codes: Any) -> None:
        """Fills `codes`, but for the OTHER values. The scan is spoiled."""
        scratch = np.empty(RATIO_KEY.size * len(codes), np.uint8)
        count, size = keys.hash_all(scan, codes, scratch, _SEED)
        if count:
            self._make_room(count, size)
            keys.intern_all(scan, codes, self._slots, self._starts, self._pool, self._count)

    def _make_room(self, count: int, size: int) -> int:
        """Returns how much of the pool is in use."""
        held = self.size
        if held + count > INTERNED:
            raise LimitError(f"there are more than {INTERNED:,} different values")
        used = self._starts.item(held)
        self._pool = _with_room(self._pool, used, used + size + 8)
        self._starts = _with_room(self._starts, held + 1, held + count + 1)
        if 2 * (held + count) > len(self._slots):
            length = 1 << (2 * (held + count)).bit_length()
            slots = zeroed(length, length, np.int64)
            keys.rehash(self._slots, slots, np.empty(512, np.int64))
            self._slots = slots
        return int(used)

    def encode(self, value: Any) -> int:
        if isinstance(value, str):
            key = value.encode(errors="surrogatepass")
        elif -(2**63) <= (above := value.numerator) < 2**63 and (below := value.denominator) < 2**63:
            key = RATIO_KEY.pack(RATIO, above, below)
        else:
            key = b"%c%x/%x" % (LONG_RATIO, value.numerator, value.denominator)
        used = self._make_room(1, len(key))
        self._pool.data[used : used + len(key)] = key
        return int(keys.intern_one(len(key), *self._one, _SEED, self._slots, self._starts, self._pool, self._count))

    def encode_ratios(self, above: Any, below: Any) -> Any:
        """The codes of numbers given as int64 numerators and positive denominators, in any terms."""
        common, codes = np.gcd(above, below), np.empty(len(above), np.int32)
        self.encode_scan(np.stack([np.full(len(above), NUMBER, np.int64), above // common, below // common]), codes)
        return codes

    def ratios(self, codes: Any) -> tuple[Any, Any]:
        """Numerators and denominators as int64. The denominator is 0 for what is no number, or is too long."""
        above = codes.astype(np.int64)
        below, interned = (above >= -INTERNED).astype(np.int64), np.flatnonzero(above >= INTERNED)
        numbers = above[interned] - INTERNED
        words: Any = np.ndarray(len(self._pool) - 7, np.int64, self._pool, strides=(1,))
        is_ratio = self._tags(numbers) == RATIO
        starts = self._starts[numbers] * is_ratio
        above[interned], below[interned] = words[starts + 1], words[starts + 9] * is_ratio
        return above, below

    def decode(self, code: int) -> str | int | Fraction:
        key = self._pool[self._starts.item(code - INTERNED) : self._starts.item(code - INTERNED + 1)].tobytes()
        if not key or key[0] < LONG_RATIO:
            return key.decode(errors="surrogatepass")
        above, below = RATIO_KEY.unpack(key)[1:] if key[0] == RATIO else (int(n, 16) for n in key[1:].split(b"/"))
        return above if below == 1 else Fraction(above, below)

    def blocks(self) -> tuple[Any, Any]:
        """The bytes of all keys, and where each starts. They stay right for the values that there are now."""
        return self._pool, self._starts

    def count_names(self, codes: Any) -> tuple[int, int]:
        """How many of these codes are names, and the first that is."""
        count, first = keys.count_names(codes, self._starts, self._pool)
        return count, first

    def spell(self, codes: Any) -> tuple[Any, Any]:
        """The keys of interned values, as Arrow lays strings out: offsets, and the bytes between them."""
        numbers, offsets = codes.astype(np.int64) - INTERNED, np.zeros(len(codes) + 1, np.int64)
        np.cumsum(self._starts[numbers + 1] - self._starts[numbers], out=offsets[1:])
        data = np.empty(offsets[-1] + 8, np.uint8)
        keys.copy_keys(numbers, self._starts, self._pool, offsets, data)
        return offsets, data[:-8]

    def names(self, codes: Any) -> list[str]:
        """As `decode`, for codes that are all of names."""
        offsets, data = self.spell(codes)
        bounds, spelled = offsets.tolist(), data.tobytes()
        pieces = map(slice, bounds, bounds[1:])
        if spelled.isascii():
            return list(map(spelled.decode().__getitem__, pieces))
        return [spelled[piece].decode(errors="surrogatepass") for piece in pieces]

    def _tags(self, numbers: Any) -> Any:
        starts = self._starts[numbers]
        return np.where(self._starts[numbers + 1] > starts, self._pool[starts], 0)

    def integers(self) -> Any:
        above, below = self.ratios(INTERNED + np.arange(self.size))
        return np.where((below == 1) & (above > -(2**62)) & (above < 2**62), above, 0)

    def ranks(self, with_names: bool) -> Any:
        tags, (above, below) = self._tags(np.arange(self.size)), self.ratios(INTERNED + np.arange(self.size))
        ranks = np.divide(above, below, out=np.full(self.size, np.nan), where=below > 0)
        # Rounding twice could put two numbers out of order.
        rounded_twice = np.flatnonzero((below > 1) & ((below > 2**53) | (above > 2**53) | (above < -(2**53))))
        for place in (*rounded_twice.tolist(), *np.flatnonzero(tags == LONG_RATIO).tolist()):
            number: Any = self.decode(INTERNED + place)
            ranks[place] = float(max(-_GREATEST_NUMBER_RANK, min(number, _GREATEST_NUMBER_RANK)))
        if with_names:
            names = np.flatnonzero(tags < LONG_RATIO)
            ranks[names] = _FIRST_NAME_RANK * self.name_ranks()[names]
            for place in np.flatnonzero(tags == ord("#")).tolist():
                ranks[place] = _EXTREMES.get(self.decode(INTERNED + place), ranks[place])
        return ranks

    def name_ranks(self) -> Any:
        """For each value, its place among the names, from 1. NaN for a number, #inf and #sup."""
        tags, ranks = self._tags(np.arange(self.size)), np.full(self.size, np.nan)
        names = self._sorted(np.flatnonzero(tags < LONG_RATIO))
        ranks[names] = np.arange(1, len(names) + 1)
        ranks[[at for at in np.flatnonzero(tags == ord("#")).tolist() if self.decode(INTERNED + at) in _EXTREMES]] = (
            np.nan
        )
        return ranks

    def _sorted(self, numbers: Any) -> Any:
        """UTF-8 sorts as its characters do. Long runs are split by a word of their keys; Python settles the ties."""
        runs, is_tied = [(0, len(numbers))] if len(numbers) else [], np.zeros(len(numbers), bool)
        while runs:
            start, end = runs.pop()
            run, words = numbers[start:end], np.empty(end - start, np.int64)
            keys.telling_words(run, self._starts, self._pool, words)
            order = words.argsort()
            run[:] = run[order]
            bounds = np.flatnonzero(np.diff(words[order], prepend=-1, append=-1))
            lengths = np.diff(bounds)
            is_long = (lengths >= _NAMES_WORTH_SPLITTING) & (lengths < len(run))
            is_tied[start:end] = np.repeat((lengths > 1) & ~is_long, lengths)
            runs += zip((start + bounds[:-1][is_long]).tolist(), (start + bounds[1:][is_long]).tolist(), strict=True)
        tied = numbers[is_tied]
        names = self.names(tied + INTERNED)
        numbers[is_tied] = tied[np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)]
        return numbers
