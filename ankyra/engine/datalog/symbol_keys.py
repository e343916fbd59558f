"""The kernels of the symbol table, which see each value as a key of bytes.

A name's key is its UTF-8. A number's key starts with a byte that UTF-8 never has: `RATIO` and two 64-bit words if
they suffice, and otherwise `LONG_RATIO` and the two in hexadecimal.
"""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from ankyra.engine.compiling import CAN_CACHE
from ankyra.engine.datalog.compiled.pointers import OPTIONS, prefetch, words
from ankyra.engine.datalog.layout import INTERNED

# Values arrive as scans: three rows of int64, the kind of each value and its two parts. A NAME is an address and a
# length, and a NUMBER a numerator and a denominator in lowest terms. A CODED value's first part is its code. Any
# OTHER is left to Python.
NAME, NUMBER, CODED, OTHER = range(4)

RATIO, LONG_RATIO = 0xFF, 0xFE
RATIO_KEY = struct.Struct("=Bqq")
_RATIO_LENGTH = RATIO_KEY.size
_MULTIPLIER = -0x61C8864680B583EB
_AHEAD = 16

kernel: Callable[[Callable[..., Any]], Any] = njit(cache=CAN_CACHE, forceinline=True, **OPTIONS)


def _reader(kind: Any) -> Any:
    def typed(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            pointer = builder.inttoptr(arguments[0], context.get_value_type(kind).as_pointer())
            return context.cast(builder, builder.load(pointer, align=1), kind, types.int64)

        return types.int64(types.int64), generate

    return intrinsic(typed)


byte_at: Any = _reader(types.uint8)
_half_word_at: Any = _reader(types.uint32)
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
    if length >= 4:
        return int(_half_word_at(address) | _half_word_at(address + length - 4) << 8 * (length - 4))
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
def hash_all(scan: Any, codes: Any, scratch: Any, seed: int) -> tuple[int, int]:
    """Gives small integers their codes, and the rest their hashes. Returns how many keys and bytes there are.

    Any other number becomes a NAME whose key is in `scratch`. All are written first, as reading one at once stalls.
    """
    keys = size = 0
    for row in range(len(codes)):
        if scan[0, row] == NUMBER and scan[2, row] == 1 and -INTERNED <= scan[1, row] < INTERNED:
            scan[0, row] = CODED
        elif scan[0, row] == NUMBER:
            address = np.int64(scratch.ctypes.data) + _RATIO_LENGTH * row
            scratch[_RATIO_LENGTH * row] = RATIO
            _set_word(address + 1, scan[1, row])
            _set_word(address + 9, scan[2, row])
            scan[0, row], scan[1, row], scan[2, row] = NAME, address, _RATIO_LENGTH
        codes[row] = scan[1, row]
        keys += scan[0, row] == NAME
    for row in range(len(codes) if keys else 0):
        if scan[0, row] == NAME:
            codes[row] = _hash(scan[1, row], scan[2, row], seed)
            size += scan[2, row]
    return keys, size


@kernel
def _likely(slots: Any, hashed: int) -> int:
    """The number of the key with this hash if it is in one of its first two slots, and otherwise 0."""
    first, second = slots[hashed & len(slots) - 1], slots[hashed + 1 & len(slots) - 1]
    found = first * (first >> 32 == hashed) | second * (second >> 32 == hashed) * (first >> 32 != hashed)
    return max(int(found & 0xFFFFFFFF) - 1, 0)


@kernel
def intern_all(scan: Any, codes: Any, slots: Any, starts: Any, pool: Any, count: Any) -> None:
    """Replaces hashes by codes, and updates the `count` of keys. A slot holds a hash above a key's number, from 1."""
    mask, base, size = len(slots) - 1, np.int64(pool.ctypes.data), count[0]
    for row in range(len(codes)):
        # A lookup reads a slot, then a start, then a key. Each is fetched some rows before it is needed.
        if row + 3 * _AHEAD < len(codes):
            prefetch(words(slots.ctypes.data), codes[row + 3 * _AHEAD] & mask)
            prefetch(words(starts.ctypes.data), _likely(slots, codes[row + 2 * _AHEAD]))
            number = _likely(slots, codes[row + _AHEAD])
            prefetch(words(base + starts[number]), 0)
            prefetch(words(base + starts[number + 1] - 1), 0)
        if scan[0, row] != NAME:
            continue
        address, length, hashed = scan[1, row], scan[2, row], np.int64(codes[row])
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
    count[0] = size


@kernel
def intern_one(length: int, scan: Any, codes: Any, seed: int, slots: Any, starts: Any, pool: Any, count: Any) -> int:
    """The code of a key that has been written where it would be kept."""
    scan[0, 0], scan[1, 0], scan[2, 0] = NAME, np.int64(pool.ctypes.data) + starts[count[0]], length
    codes[0] = _hash(scan[1, 0], length, seed)
    intern_all(scan, codes, slots, starts, pool, count)
    return int(codes[0])


@kernel
def rehash(old: Any, new: Any, held: Any) -> None:
    """The full slots are gathered in `held`, a stretch at a time, since a branch on each would be mispredicted."""
    mask = len(new) - 1
    for start in range(0, len(old), len(held)):
        count = 0
        for number in range(start, min(start + len(held), len(old))):
            held[count] = old[number]
            count += old[number] != 0
        for number in range(count):
            at = held[number] >> 32 & mask
            while new[at]:
                at = (at + 1) & mask
            new[at] = held[number]


@kernel
def count_names(codes: Any, starts: Any, pool: Any) -> tuple[int, int]:
    count = first = 0
    for row in range(len(codes) - 1, -1, -1):
        number = codes[row] - INTERNED
        if number >= 0 and (starts[number] == starts[number + 1] or pool[starts[number]] < LONG_RATIO):
            count, first = count + 1, codes[row]
    return count, first


@kernel
def copy_keys(numbers: Any, starts: Any, pool: Any, offsets: Any, data: Any) -> None:
    base, target = np.int64(pool.ctypes.data), np.int64(data.ctypes.data)
    for row in range(len(numbers)):
        for at in range(0, offsets[row + 1] - offsets[row], 8):
            _set_word(target + offsets[row] + at, word_at(base + starts[numbers[row]] + at))


@kernel
def telling_words(numbers: Any, starts: Any, pool: Any, found: Any) -> None:
    """For each key, the seven bytes after the prefix that all share, as an integer that sorts as they do."""
    first = starts[numbers[0]]
    shared = starts[numbers[0] + 1] - first
    for row in range(len(numbers)):
        start, at = starts[numbers[row]], 0
        while at < min(shared, starts[numbers[row] + 1] - start) and pool[start + at] == pool[first + at]:
            at += 1
        shared = at
    for row in range(len(numbers)):
        start, end, word = starts[numbers[row]] + shared, starts[numbers[row] + 1], 0
        for at in range(start, start + 7):
            word = word << 8 | (pool[at] if at < end else 0)
        found[row] = word
