"""Interned values as bytes in a compiled hash table, so that a million names need no Python object.

A name's key is its UTF-8. A number's key starts with a byte that UTF-8 never has: `_RATIO` and two 64-bit words if
they suffice, and otherwise `_LONG_RATIO` and the two in hexadecimal.
"""

import os
import struct
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from ankyra.engine.datalog.compiled.pointers import OPTIONS, prefetch, words
from ankyra.engine.datalog.layout import INTERNED
from ankyra.logic.errors import LimitError
from ankyra.logic.values import INFIMUM, SUPREMUM

# Values arrive as scans: three rows of int64, the kind of each value and its two parts. A NAME is an address and a
# length, and a NUMBER a numerator and a denominator in lowest terms. A CODED value's first part is its code. Any
# OTHER is left to Python.
NAME, NUMBER, CODED, OTHER = range(4)

_RATIO, _LONG_RATIO = 0xFF, 0xFE
_RATIO_KEY = struct.Struct("=Bqq")
_RATIO_LENGTH = _RATIO_KEY.size
_MULTIPLIER = -0x61C8864680B583EB
# Codes do not depend on the seed. It keeps any fixed set of names from colliding in every process.
_SEED = int.from_bytes(os.urandom(7))
_AHEAD = 8
_GREATEST_NUMBER_RANK = 10**290
_FIRST_NAME_RANK = 1e291

kernel: Callable[[Callable[..., Any]], Any] = njit(cache=True, forceinline=True, **OPTIONS)


def _reader(kind: Any) -> Any:
    def typed(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            pointer = builder.inttoptr(arguments[0], context.get_value_type(kind).as_pointer())
            return context.cast(builder, builder.load(pointer, align=1), kind, types.int64)

        return types.int64(types.int64), generate

    return intrinsic(typed)


byte_at: Any = _reader(types.uint8)
word_at: Any = _reader(types.int64)


def _store_word(_: Any, address: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[1], builder.inttoptr(arguments[0], arguments[1].type.as_pointer()), align=1)

    return types.void(types.int64, types.int64), generate


_set_word: Any = intrinsic(_store_word)


@kernel
def _last_word(address: int, length: int) -> int:
    """The last eight bytes, or all of a shorter key. It reads nothing past the key's end."""
    if length >= 8:
        return int(word_at(address + length - 8))
    word = 0
    for at in range(length):
        word |= byte_at(address + at) << 8 * at
    return word


@kernel
def _mix(state: int, word: int) -> int:
    state = (state ^ word) * _MULTIPLIER
    return state ^ (state >> 32 & 0xFFFFFFFF)


@kernel
def _hash(address: int, length: int, seed: int) -> int:
    state = seed + length
    for at in range(0, length - 8, 8):
        state = _mix(state, word_at(address + at))
    return int(_mix(_mix(state, _last_word(address, length)), 0) & 0x7FFFFFFF)


@kernel
def _same(one: int, other: int, length: int) -> bool:
    difference = _last_word(one, length) ^ _last_word(other, length)
    for at in range(0, length - 8, 8):
        difference |= word_at(one + at) ^ word_at(other + at)
    return not difference


@kernel
def _key(scan: Any, row: int, scratch: Any) -> tuple[int, int]:
    if scan[0, row] == NAME:
        return scan[1, row], scan[2, row]
    address = np.int64(scratch.ctypes.data)
    scratch[0] = _RATIO
    _set_word(address + 1, scan[1, row])
    _set_word(address + 9, scan[2, row])
    return address, _RATIO_LENGTH  # type: ignore[return-value]


@kernel
def _hash_all(scan: Any, codes: Any, scratch: Any, seed: int) -> tuple[int, int]:
    """Gives small integers their codes, and the rest their hashes. Returns how many keys and bytes there are."""
    keys = size = 0
    for row in range(len(codes)):
        if scan[0, row] == NUMBER and scan[2, row] == 1 and -INTERNED <= scan[1, row] < INTERNED:
            scan[0, row] = CODED
        codes[row] = scan[1, row]
        if scan[0, row] < CODED:
            address, length = _key(scan, row, scratch)
            codes[row] = _hash(address, length, seed)
            keys, size = keys + 1, size + length
    return keys, size


@kernel
def _likely(slots: Any, hashed: int) -> int:
    """The number of the key with this hash if it is in one of its first two slots, and otherwise of any key."""
    first, second = slots[hashed & len(slots) - 1], slots[hashed + 1 & len(slots) - 1]
    return max(int((first if first >> 32 == hashed else second) & 0xFFFFFFFF) - 1, 0)


@kernel
def _intern_all(scan: Any, codes: Any, scratch: Any, slots: Any, starts: Any, pool: Any, size: int) -> int:
    """Replaces hashes by codes, and returns the new size. A slot holds a hash above a key's number, counted from 1."""
    mask, base = len(slots) - 1, np.int64(pool.ctypes.data)
    for row in range(len(codes)):
        # A lookup reads a slot, then a start, then a key. Each is fetched some rows before it is needed.
        if row + 3 * _AHEAD < len(codes):
            prefetch(words(slots.ctypes.data), codes[row + 3 * _AHEAD] & mask)
            prefetch(words(starts.ctypes.data), _likely(slots, codes[row + 2 * _AHEAD]))
            number = _likely(slots, codes[row + _AHEAD])
            prefetch(words(base + starts[number]), 0)
            prefetch(words(base + starts[number + 1] - 1), 0)
        if scan[0, row] >= CODED:
            continue
        address, length = _key(scan, row, scratch)
        hashed = np.int64(codes[row])
        at = hashed & mask
        while slots[at]:
            number = slots[at] & 0xFFFFFFFF
            fits = slots[at] >> 32 == hashed and starts[number] - starts[number - 1] == length
            if fits and _same(address, base + starts[number - 1], length):
                break
            at = (at + 1) & mask
        else:
            target = base + starts[size]
            for offset in range(0, length - 8, 8):
                _set_word(target + offset, word_at(address + offset))
            _set_word(target + max(length - 8, 0), _last_word(address, length))
            size += 1
            starts[size], slots[at] = starts[size - 1] + length, hashed << 32 | size
        codes[row] = INTERNED + (slots[at] & 0xFFFFFFFF) - 1
    return size


@kernel
def _rehash(old: Any, new: Any) -> None:
    mask = len(new) - 1
    for number in range(len(old)):
        if old[number]:
            at = old[number] >> 32 & mask
            while new[at]:
                at = (at + 1) & mask
            new[at] = old[number]


@kernel
def _count_names(codes: Any, starts: Any, pool: Any) -> tuple[int, int]:
    count = first = 0
    for row in range(len(codes) - 1, -1, -1):
        number = codes[row] - INTERNED
        if number >= 0 and (starts[number] == starts[number + 1] or pool[starts[number]] < _LONG_RATIO):
            count, first = count + 1, codes[row]
    return count, first


@kernel
def _copy_keys(numbers: Any, starts: Any, pool: Any, offsets: Any, data: Any) -> None:
    base, target = np.int64(pool.ctypes.data), np.int64(data.ctypes.data)
    for row in range(len(numbers)):
        for at in range(0, offsets[row + 1] - offsets[row], 8):
            _set_word(target + offsets[row] + at, word_at(base + starts[numbers[row]] + at))


def _with_room(array: Any, used: int, needed: int) -> Any:
    """Pages that are never written take no memory, so it grows generously."""
    if needed <= len(array):
        return array
    larger = np.empty(4 * needed, array.dtype)
    larger[:used] = array[:used]
    return larger


class SymbolTable:
    def __init__(self) -> None:
        self.size = 0
        self._slots = np.zeros(64, np.int64)
        self._starts = np.zeros(64, np.int64)
        self._pool = np.zeros(64, np.uint8)
        self._scratch = np.zeros(_RATIO_LENGTH, np.uint8)

    def encode_scan(self, scan: Any, codes: Any) -> None:
        """Fills `codes`, but for the OTHER values. The scan is spoiled."""
        keys, size = _hash_all(scan, codes, self._scratch, _SEED)
        if keys:
            self._make_room(keys, size)
            self.size = _intern_all(scan, codes, self._scratch, self._slots, self._starts, self._pool, self.size)

    def _make_room(self, keys: int, size: int) -> None:
        if self.size + keys > INTERNED:
            raise LimitError(f"there are more than {INTERNED:,} different values")
        used = self._starts.item(self.size)
        self._pool = _with_room(self._pool, used, used + size + 8)
        self._starts = _with_room(self._starts, self.size + 1, self.size + keys + 1)
        if 3 * (self.size + keys) > 2 * len(self._slots):
            old, self._slots = self._slots, np.zeros(1 << (2 * (self.size + keys)).bit_length(), np.int64)
            _rehash(old, self._slots)

    def encode(self, value: Any) -> int:
        if isinstance(value, str):
            key = value.encode(errors="surrogatepass")
        elif -(2**63) <= value.numerator < 2**63 and value.denominator < 2**63:
            key = _RATIO_KEY.pack(_RATIO, value.numerator, value.denominator)
        else:
            key = b"%c%x/%x" % (_LONG_RATIO, value.numerator, value.denominator)
        codes, address = np.empty(1, np.int32), np.frombuffer(key, np.uint8).ctypes.data
        self.encode_scan(np.array([[NAME], [address], [len(key)]], np.int64), codes)
        return int(codes[0])

    def decode(self, code: int) -> str | int | Fraction:
        key = self._pool[self._starts.item(code - INTERNED) : self._starts.item(code - INTERNED + 1)].tobytes()
        if not key or key[0] < _LONG_RATIO:
            return key.decode(errors="surrogatepass")
        above, below = _RATIO_KEY.unpack(key)[1:] if key[0] == _RATIO else (int(n, 16) for n in key[1:].split(b"/"))
        return above if below == 1 else Fraction(above, below)

    def count_names(self, codes: Any) -> tuple[int, int]:
        """How many of these codes are names, and the first that is."""
        count, first = _count_names(codes, self._starts, self._pool)
        return count, first

    def spell(self, codes: Any) -> tuple[Any, Any]:
        """The keys of interned values, as Arrow lays strings out: offsets, and the bytes between them."""
        numbers, offsets = codes.astype(np.int64) - INTERNED, np.zeros(len(codes) + 1, np.int64)
        np.cumsum(self._starts[numbers + 1] - self._starts[numbers], out=offsets[1:])
        data = np.empty(offsets[-1] + 8, np.uint8)
        _copy_keys(numbers, self._starts, self._pool, offsets, data)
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

    def _ratios(self, tags: Any) -> tuple[Any, Any, Any]:
        """Which values are ratios of 64-bit words, their numerators and their denominators."""
        places = np.flatnonzero(tags == _RATIO)
        words: Any = np.ndarray(len(self._pool) - 7, np.int64, self._pool, strides=(1,))
        return places, words[self._starts[places] + 1], words[self._starts[places] + 9]

    def integers(self) -> Any:
        integers = np.zeros(self.size, np.int64)
        places, above, below = self._ratios(self._tags(np.arange(self.size)))
        integers[places] = np.where((below == 1) & (above > -(2**62)) & (above < 2**62), above, 0)
        return integers

    def ranks(self, with_names: bool) -> Any:
        ranks, tags = np.full(self.size, np.nan), self._tags(np.arange(self.size))
        places, above, below = self._ratios(tags)
        ranks[places] = above / below
        # Rounding twice could put two numbers out of order.
        rounded_twice = places[(below > 1) & ((below > 2**53) | (above > 2**53) | (above < -(2**53)))]
        for place in (*rounded_twice.tolist(), *np.flatnonzero(tags == _LONG_RATIO).tolist()):
            number: Any = self.decode(INTERNED + place)
            ranks[place] = float(max(-_GREATEST_NUMBER_RANK, min(number, _GREATEST_NUMBER_RANK)))
        if with_names:
            names = self._sorted(np.flatnonzero(tags < _LONG_RATIO))
            ranks[names] = _FIRST_NAME_RANK * np.arange(1, len(names) + 1)
            for place in np.flatnonzero(tags == ord("#")).tolist():
                extremes: dict[object, float] = {INFIMUM: -np.inf, SUPREMUM: np.inf}
                ranks[place] = extremes.get(self.decode(INTERNED + place), ranks[place])
        return ranks

    def _sorted(self, numbers: Any) -> Any:
        names = self.names(numbers + INTERNED)
        return numbers[np.array(sorted(range(len(names)), key=names.__getitem__), np.int64)]
