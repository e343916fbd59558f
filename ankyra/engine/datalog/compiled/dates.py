"""Kernels for the calendar operations of `logic.values`. What gives no date is left to Python, which says why."""

from datetime import MAXYEAR

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.pointers import inlined, kernel
from ankyra.engine.datalog.layout import INTERNED, NO_VALUE

MONTHS_LATER, MONTHS_BETWEEN, FIRST_OF_MONTH, ON_DAY, YEAR, MONTH, DAY = range(L.OTHER + 1, L.OTHER + 8)
OPERATORS = {"months_later": MONTHS_LATER, "months_between": MONTHS_BETWEEN, "first_of_month": FIRST_OF_MONTH}
OPERATORS |= {"on_day": ON_DAY, "year": YEAR, "month": MONTH, "day": DAY}

# Years are counted from March, so that a leap day comes last. Then five months always have 153 days.
_FIRST_OF_MARCH_0 = NO_VALUE - 305
_MONTHS_END = 12 * (MAXYEAR + 1)


@inlined
def _start(months: int) -> int:
    """The word for the first day of a month, which is counted from January of the year 0."""
    year, month = (months - 2) // 12, (months - 2) % 12
    return _FIRST_OF_MARCH_0 + 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5


@inlined
def _month_of(day: int) -> int:
    """400 years have 4,800 months and 146,097 days, and no month starts far from where that puts it."""
    guess = (day - _FIRST_OF_MARCH_0) * 4800 // 146_097 + 2
    return guess - (day < _start(guess)) + (day >= _start(guess + 1))


@kernel
def on_calendar(operator: int, left: int, right: int) -> int:
    """A part of a date is that of `right`."""
    is_left_a_date, is_right_a_date = (
        _start(12) <= left < _start(_MONTHS_END),
        _start(12) <= right < _start(_MONTHS_END),
    )
    if operator >= YEAR and is_right_a_date:
        month = _month_of(right)
        return month // 12 if operator == YEAR else month % 12 + 1 if operator == MONTH else right - _start(month) + 1
    if operator == FIRST_OF_MONTH and 1 <= left <= MAXYEAR and 1 <= right <= 12:
        return _start(12 * left + right - 1)
    if not is_left_a_date:
        return L.UNKNOWN
    month = _month_of(left)
    past = left - _start(month)
    if operator == MONTHS_BETWEEN and is_right_a_date:
        end = _month_of(right)
        return end - month - (min(_start(end) + past, _start(end + 1) - 1) > right)
    if operator == MONTHS_LATER and -INTERNED <= right < INTERNED and 12 <= month + right < _MONTHS_END:
        return min(_start(month + right) + past, _start(month + right + 1) - 1)
    if operator == ON_DAY and 1 <= right <= _start(month + 1) - _start(month):
        return _start(month) + right - 1
    return L.UNKNOWN
