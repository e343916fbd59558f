"""Compiled passes that tell what each item of a column is, for the symbol table. What is unusual is left to Python."""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

from ankyra.engine.datalog.layout import INTERNED, NO_VALUE
from ankyra.engine.datalog.symbol_keys import CODED, NAME, NUMBER, OTHER, byte_at, kernel, word_at

_WORD = types.int64
# Functions of CPython's stable interface. None runs Python code or takes a reference, and the kernels hold the GIL.
_list_item: Any = types.ExternalFunction("PyList_GetItem", _WORD(_WORD, _WORD))
_tuple_item: Any = types.ExternalFunction("PyTuple_GetItem", _WORD(_WORD, _WORD))
_tuple_size: Any = types.ExternalFunction("PyTuple_Size", _WORD(_WORD))
_as_integer: Any = types.ExternalFunction("PyLong_AsLongLongAndOverflow", _WORD(_WORD, _WORD))
_as_utf8: Any = types.ExternalFunction("PyUnicode_AsUTF8AndSize", _WORD(_WORD, _WORD))
_text_length: Any = types.ExternalFunction("PyUnicode_GetLength", _WORD(_WORD))
_clear_error: Any = types.ExternalFunction("PyErr_Clear", types.void())
# An object's header ends with its type.
_TYPE_OFFSET = object.__basicsize__ - 8
TYPES = (id(tuple), id(int), id(str))

_MAX_DIGITS = 18
_ZERO, _MINUS, _POINT, _SPACE = b"0-. "
_IN_NUMBERS = np.isin(np.arange(256), list(b"0123456789+-.eE"))
_SPECIAL_FIRST = np.isin(np.arange(256), list(b"'#\\= \t"))
# The calendar repeats after 400 years. These are the days before each of their months, from the leap year 0.
_DAYS_BEFORE = np.arange("0000-01", "0400-02", dtype="datetime64[M]").astype("datetime64[D]").astype(np.int64)
_DAYS_BEFORE -= _DAYS_BEFORE[0]
_CAPITAL_N, _CAPITAL_U, _LINE_END = b"NU\n"
# How many bytes are searched at once.
SPAN = 64


def _byte_mask(_: Any, address: Any, byte: Any) -> Any:
    """A bit for each of the SPAN bytes at the address, which is set where that is the given byte."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        vector, index = ir.VectorType(ir.IntType(8), SPAN), ir.IntType(32)
        text = builder.load(builder.inttoptr(arguments[0], vector.as_pointer()), align=1)
        first = builder.insert_element(vector(None), builder.trunc(arguments[1], vector.element), index(0))
        copies = builder.shuffle_vector(first, first, ir.VectorType(index, SPAN)(None))
        return builder.bitcast(builder.icmp_unsigned("==", text, copies), ir.IntType(SPAN))

    return _WORD(_WORD, _WORD), generate


def _lowest_bit(_: Any, word: Any) -> Any:
    return _WORD(_WORD), lambda _, builder, __, arguments: builder.cttz(arguments[0], ir.IntType(1)(0))


_where: Any = intrinsic(_byte_mask)
_first_of: Any = intrinsic(_lowest_bit)


@kernel
def are_tuples(rows: int, count: int, arity: int, known: tuple[int, int, int]) -> bool:
    """Whether the list at the address `rows` holds only plain tuples of that length."""
    for number in range(count):
        row = _list_item(rows, number)
        if word_at(row + _TYPE_OFFSET) != known[0] or _tuple_size(row) != arity:
            return False
    return True


@kernel
def scan_objects(items: int, start: int, column: int, scan: Any, known: tuple[int, int, int]) -> bool:
    """Scans a list from `start`: its items, or if `column` is not -1, that column of its tuples.

    Returns whether every name is ASCII.
    """
    is_ascii = True
    for row in range(scan.shape[1]):
        item = _list_item(items, start + row)
        if column >= 0:
            item = _tuple_item(item, column)
        kind, second = word_at(item + _TYPE_OFFSET), np.int64(scan.ctypes.data) + 2 * scan.strides[0] + 8 * row
        scan[0, row], scan[2, row] = OTHER, 0
        if kind == known[1]:
            scan[1, row] = _as_integer(item, second)
            if scan[2, row] == 0:
                scan[0, row], scan[2, row] = NUMBER, 1
        elif kind == known[2]:
            scan[1, row] = _as_utf8(item, second)
            if scan[1, row]:
                scan[0, row] = NAME
                is_ascii &= _text_length(item) == scan[2, row]
            else:
                _clear_error()
    return is_ascii


@kernel
def _ratio(address: int, end: int) -> tuple[int, int]:
    """A plain decimal of few digits in lowest terms, or the denominator 0."""
    sign = -1 if byte_at(address) == _MINUS else 1
    address += sign < 0
    if address == end or end - address > _MAX_DIGITS + 1 + (byte_at(address) == _ZERO):
        return 0, 0
    at, above, below = address, 0, 1
    while at < end and 0 <= byte_at(at) - _ZERO <= 9:
        at, above = at + 1, 10 * above + byte_at(at) - _ZERO
    if not 0 < at - address <= _MAX_DIGITS or (at - address > 1 and byte_at(address) == _ZERO):
        return 0, 0
    if at == end:
        return sign * above, 1
    if byte_at(at) != _POINT or at + 1 == end:
        return 0, 0
    for place in range(at + 1, end):
        if not 0 <= byte_at(place) - _ZERO <= 9:
            return 0, 0
        above, below = 10 * above + byte_at(place) - _ZERO, 10 * below
    while below % 2 == 0 and above % 2 == 0:
        above, below = above // 2, below // 2
    while below % 5 == 0 and above % 5 == 0:
        above, below = above // 5, below // 5
    return sign * above, below


@kernel
def _whole(address: int, end: int) -> int:
    """What the digits spell, up to a billion; or -1 if there is anything but digits."""
    number = 0
    for at in range(address, end):
        if not 0 <= byte_at(at) - _ZERO <= 9:
            return -1
        number = min(10 * number + byte_at(at) - _ZERO, 10**9)
    return number


@kernel
def _last_digits(end: int, count: int) -> int:
    """As `_whole`, for the last of the eight bytes before `end`. All are read at once, so no branch is mispredicted."""
    digits = (word_at(end - 8) ^ 0x3030303030303030) & -1 << 64 - 8 * count
    if (digits + 0x7676767676767676 | digits) & ~0x7F7F7F7F7F7F7F7F:
        return -1
    digits = digits * 10 + (digits >> 8) & 0x00FF00FF00FF00FF
    digits = digits * 100 + (digits >> 16) & 0x0000FFFF0000FFFF
    return int(digits * 10_000 + (digits >> 32) & 0xFFFFFFFF)


@kernel
def _ordinal(address: int, end: int) -> int:
    """As `date.toordinal` of a date written 2024-01-31, and 0 for anything else."""
    if end - address != 10 or byte_at(address + 4) != _MINUS or byte_at(address + 7) != _MINUS:
        return 0
    year, month, day = _whole(address, address + 4), _whole(address + 5, address + 7), _whole(address + 8, end)
    if year < 1 or not 1 <= month <= 12:
        return 0
    before, through = _DAYS_BEFORE[12 * (year % 400) + month - 1], _DAYS_BEFORE[12 * (year % 400) + month]
    return int(year // 400 * _DAYS_BEFORE[-1] + before + day - 366) if 1 <= day <= through - before else 0


@kernel
def _is_plain_name(address: int, end: int) -> bool:
    """Only of a cell that `read_cell` would return as it stands."""
    if _SPECIAL_FIRST[byte_at(address)] or byte_at(end - 1) <= _SPACE:
        return False
    if end - address == 4 and byte_at(address) == _CAPITAL_N and byte_at(address + 1) == _CAPITAL_U:
        return False
    if byte_at(address) == _ZERO and end - address > 1 and _whole(address, end) >= 0:
        return True
    while address < end and _IN_NUMBERS[byte_at(address)]:
        address += 1
    return address < end


@kernel
def cut_cells(data: Any, delimiter: int, starts: Any, ends: Any) -> bool:
    """Fills in each column's bounds for each line, if all lines have that many cells. The data is whole SPANs long."""
    (width, lines), base = starts.shape, np.int64(data.ctypes.data)
    column = line = start = 0
    for offset in range(0, len(data), SPAN):
        line_ends = _where(base + offset, _LINE_END)
        marks = line_ends | _where(base + offset, delimiter)
        while marks:
            place, is_last = _first_of(marks), column == width - 1
            if (line_ends >> place & 1) != is_last or line == lines:
                return False
            starts[column, line], ends[column, line] = start, offset + place
            start, marks = offset + place + 1, marks & marks - 1
            column, line = 0 if is_last else column + 1, line + is_last
    return bool(line == lines)


@kernel
def scan_cells(base: int, starts: Any, ends: Any, scan: Any, with_dates: bool) -> None:
    """Scans the cells of a text file, which lie between these offsets from the address `base`."""
    for row in range(scan.shape[1]):
        address, end = base + starts[row], base + ends[row]
        scan[0, row] = OTHER
        if 0 < end - address <= 8 <= ends[row] and (byte_at(address) != _ZERO or end - address == 1):
            scan[1, row] = _last_digits(end, end - address)
            if scan[1, row] >= 0:
                scan[0, row] = CODED
                continue
        elif 8 < end - address <= 16 <= ends[row] and byte_at(address) != _ZERO:
            high, low = _last_digits(end - 8, end - 8 - address), _last_digits(end, 8)
            if high >= 0 and low >= 0:
                scan[1, row], scan[2, row] = high * 10**8 + low, 1
                scan[0, row] = CODED if scan[1, row] < INTERNED else NUMBER
                continue
        if address < end:
            scan[1, row], scan[2, row] = _ratio(address, end)
            if scan[2, row]:
                scan[0, row] = NUMBER
                continue
            ordinal = _ordinal(address, end)
            if ordinal and with_dates:
                scan[0, row], scan[1, row] = CODED, NO_VALUE + ordinal
            elif ordinal or _is_plain_name(address, end):
                scan[0, row], scan[1, row], scan[2, row] = NAME, address, end - address
