"""Kernels that compute with integers below 2**62 and with dates, and compare. What they cannot do is left to Python."""

from datetime import date
from math import nan

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.dates import on_calendar
from ankyra.engine.datalog.compiled.pointers import Words, at, cells, floats, inlined, kernel, words
from ankyra.engine.datalog.layout import INTERNED, NO_VALUE

_LAST_DATE = NO_VALUE + date.max.toordinal()


@inlined
def is_small(word: int) -> bool:
    return -INTERNED <= word < INTERNED


@kernel
def are_small(left: Words, right: Words, count: int) -> bool:
    """A loop with no branch, after which the processor can work on many lanes at once."""
    outside = 0
    for lane in range(count):
        outside |= (left[lane] + INTERNED) | (right[lane] + INTERNED)
    return 0 <= outside < 2 * INTERNED


@inlined
def is_date(word: int) -> bool:
    return NO_VALUE < word <= _LAST_DATE


@inlined
def word_of(integer: int) -> int:
    if is_small(integer):
        return integer
    if abs(integer) >= L.GREATEST_INTEGER:
        return L.UNKNOWN
    return integer + L.WIDE if integer > 0 else integer - L.WIDE


@inlined
def integer_of(code: Words, word: int) -> int:
    """UNKNOWN for any other value."""
    if is_small(word) or word == L.UNKNOWN:
        return word
    if abs(word) >= L.WIDE:
        return word - L.WIDE if word > 0 else word + L.WIDE
    if 0 <= word - INTERNED < code[L.APPRAISED] and words(code[L.INTEGERS])[word - INTERNED]:
        return int(words(code[L.INTEGERS])[word - INTERNED])
    return L.UNKNOWN


@inlined
def rank_of(code: Words, word: int, integer: int) -> float:
    """A float that never contradicts the exact order."""
    if integer != L.UNKNOWN:
        return float(integer)
    return float(floats(code[L.RANKS])[word - INTERNED]) if 0 <= word - INTERNED < code[L.APPRAISED] else nan


@kernel
def order(code: Words, left: int, right: int) -> int:
    """-1, 0, 1 or UNDECIDED."""
    one, other = (
        (left, right) if is_date(left) and is_date(right) else (integer_of(code, left), integer_of(code, right))
    )
    if one != L.UNKNOWN and other != L.UNKNOWN:
        return (one > other) - (one < other)
    low, high = rank_of(code, left, one), rank_of(code, right, other)
    return -1 if low < high else 1 if low > high else 0 if low == high and left == right else L.UNDECIDED


@inlined
def calculate(code: Words, operator: int, left: int, right: int) -> int:
    if L.MINIMUM <= operator <= L.MAXIMUM:
        if left == NO_VALUE:
            return right
        sign = (left > right) - (left < right) if is_small(left) and is_small(right) else order(code, left, right)
        return L.UNKNOWN if sign == L.UNDECIDED else left if (sign < 0) == (operator == L.MINIMUM) else right
    one, other = integer_of(code, left), integer_of(code, right)
    if operator == L.OTHER or one == L.UNKNOWN or other == L.UNKNOWN:
        if operator == L.SUBTRACT and is_date(left) and is_date(right):
            return left - right
        day = left + right if operator == L.ADD else left - right
        return day if operator <= L.SUBTRACT and is_date(left) and is_small(right) and is_date(day) else L.UNKNOWN
    if operator == L.MULTIPLY:
        return word_of(one * other) if abs(float(one) * float(other)) < L.GREATEST_INTEGER else L.UNKNOWN
    if operator <= L.REACH:
        return word_of(one - other if (operator == L.SUBTRACT) | (operator == L.REACH) else one + other)
    if other == 0 or (operator == L.DIVIDE and one % other != 0):
        return L.UNKNOWN
    if operator == L.MODULO:
        return word_of(one % other)
    quotient = abs(one) // abs(other) * (1 if (one < 0) == (other < 0) else -1)
    return word_of(one - other * quotient if operator == L.REMAINDER else quotient)


@kernel
def compute(code: Words, lanes: Words, op: Words, count: int) -> None:
    operator, left, right, target = op[L.OPERATOR], at(lanes, op[L.LEFT]), at(lanes, op[L.RIGHT]), op[L.TARGET]
    if operator <= L.MULTIPLY and are_small(left, right, count):
        for lane in range(count):
            one, other = left[lane], right[lane]
            value = one + other if operator == L.ADD else one - other if operator == L.SUBTRACT else one * other
            lanes[target + lane] = word_of(value)
        return
    if operator > L.OTHER:
        for lane in range(count):
            lanes[target + lane] = on_calendar(operator, left[lane], right[lane])
        return
    for lane in range(count):
        lanes[target + lane] = calculate(code, operator, left[lane], right[lane])


@kernel
def test(code: Words, lanes: Words, op: Words, count: int) -> bool:
    """Fills VERDICTS. As with the two below, it returns whether all were decided."""
    operator, left, right = op[L.OPERATOR], at(lanes, op[L.LEFT]), at(lanes, op[L.RIGHT])
    verdicts, decided = at(lanes, L.VERDICTS), True
    # One bit for each sign that passes, from -1 up.
    passing = 2 if operator == L.EQUAL else 5 if operator == L.UNEQUAL else 1 if operator == L.LESS else 3
    if are_small(left, right, count):
        for lane in range(count):
            verdicts[lane] = (passing >> (1 + (left[lane] > right[lane]) - (left[lane] < right[lane]))) & 1
        return True
    for lane in range(count):
        one, other = left[lane], right[lane]
        if operator <= L.UNEQUAL and abs(one) < L.WIDE and abs(other) < L.WIDE:
            sign = 0 if one == other else 1
        else:
            sign = order(code, one, other)
        verdicts[lane] = L.UNDECIDED if sign == L.UNDECIDED else (passing >> (sign + 1)) & 1
        decided &= sign != L.UNDECIDED
    return decided


@kernel
def box_up(lanes: Words, op: Words, count: int) -> bool:
    """A value in LEFT is decided if its size is below RIGHT."""
    values, limit, decided = at(lanes, op[L.LEFT]), op[L.RIGHT], True
    for lane in range(count):
        lanes[L.VERDICTS + lane] = L.YES if abs(values[lane]) < limit else L.UNDECIDED
        decided &= abs(values[lane]) < limit
    return decided


@kernel
def accumulate(code: Words, lanes: Words, op: Words, count: int) -> bool:
    """Folds the values in RIGHT into the totals that LEFT names: lanes of TARGET, or for ADJUST rows of that table."""
    owners, values, target, decided = at(lanes, op[L.LEFT]), at(lanes, op[L.RIGHT]), op[L.TARGET], True
    adjusts = op[L.OP] == L.ADJUST
    rows, width = (cells(code[target + L.ROWS]), code[target + L.WIDTH]) if adjusts else (cells(0), 0)
    for lane in range(count):
        place = (owners[lane] + 1) * width - 2 if adjusts else target + owners[lane]
        total = calculate(code, op[L.OPERATOR], rows[place] if adjusts else lanes[place], values[lane])
        lanes[L.VERDICTS + lane] = L.YES
        if abs(total) >= (L.WIDE if adjusts else L.UNKNOWN):
            lanes[L.VERDICTS + lane], decided = L.UNDECIDED, False
        elif adjusts:
            rows[place] = total
        else:
            lanes[place] = total
    return decided


@kernel
def count_up(code: Words, lanes: Words, op: Words, count: int) -> int:
    """Pairs each lane with 0 up to its value in LEFT, in TARGET. It has got to lane OPERATOR and number RIGHT."""
    out = 0
    while op[L.OPERATOR] < count and out < L.BATCH:
        if op[L.RIGHT] > integer_of(code, lanes[op[L.LEFT] + op[L.OPERATOR]]):
            op[L.OPERATOR], op[L.RIGHT] = op[L.OPERATOR] + 1, 0
        else:
            lanes[L.PICKED + out], lanes[op[L.TARGET] + out] = op[L.OPERATOR], word_of(op[L.RIGHT])
            op[L.RIGHT] += 1
            out += 1
    return out
