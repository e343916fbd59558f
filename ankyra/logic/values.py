"""What arithmetic, comparisons and aggregates mean. The engines and the kernel share these definitions."""

import operator
from calendar import monthrange
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from fractions import Fraction
from math import ceil, floor
from typing import Any

from ankyra.logic.errors import LimitError
from ankyra.logic.syntax import Syntax, Value

# Below the 4,300 digits at which Python refuses to print an integer.
MAX_DIGITS = 4000
_TOO_LARGE = 10**MAX_DIGITS
_TOO_SMALL = -_TOO_LARGE

# In Datalog, an empty #max is #inf and an empty #min is #sup; they stand below and above all other values.
INFIMUM, SUPREMUM = "#inf", "#sup"

OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ON_WHOLE_NUMBERS: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}


class UndefinedError(Exception):
    """An operation with no meaning. It is a slip in the notation, and drops one instance of a Datalog rule."""


def exact(number: int | Fraction) -> int | Fraction:
    """The number as it is stored: an int if it is whole."""
    if type(number) is int and _TOO_SMALL < number < _TOO_LARGE:
        return number
    if not (_TOO_SMALL < number.numerator < _TOO_LARGE and number.denominator < _TOO_LARGE):
        raise LimitError(f"a number grew past {MAX_DIGITS:,} digits")
    return number.numerator if number.denominator == 1 else number


def calculate(symbol: str, left: Value, right: Value, syntax: Syntax) -> Value:
    if type(left) is int and type(right) is int and symbol in _ON_WHOLE_NUMBERS:
        return exact(_ON_WHOLE_NUMBERS[symbol](left, right))
    if symbol in ("min", "max"):
        return left if compare("<=" if symbol == "min" else ">=", left, right, syntax) else right
    if symbol in CALENDAR_OPERATIONS:
        return _on_calendar(symbol, left, right)
    if isinstance(left, (int, Fraction)) and isinstance(right, (int, Fraction)):
        return exact(_calculate_numbers(symbol, left, right, syntax))
    if symbol == "-" and isinstance(left, date) and isinstance(right, date):
        return (left - right).days
    day, days = (right, left) if symbol == "+" and isinstance(right, date) else (left, right)
    if symbol in ("+", "-") and isinstance(day, date) and isinstance(days, int):
        try:
            return day + timedelta(days if symbol == "+" else -days)
        except OverflowError:
            raise UndefinedError(f"{left} {symbol} {right} is not a date in the years 1 to 9999") from None
    raise UndefinedError(f"`{symbol}` has no meaning for {_describe(left)} and {_describe(right)}")


def _on_calendar(symbol: str, left: Any, right: Any) -> Value:
    try:
        return CALENDAR_OPERATIONS[symbol](left, right)
    except (AttributeError, OverflowError, TypeError, ValueError):
        raise UndefinedError(f"{left} and {right} give no date in the years 1 to 9999") from None


def _months_later(day: date, months: int) -> date:
    """A day that the month lacks becomes its last: a month after 31 January is the end of February."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _months_between(start: date, end: date) -> int:
    """The most months that can be added to the start without passing the end."""
    months = (end.year - start.year) * 12 + end.month - start.month
    return months - (_months_later(start, months) > end)


# What a policy's dates come down to. No theory can write these operators.
CALENDAR_OPERATIONS: dict[str, Callable[[Any, Any], Value]] = {
    "months_later": _months_later,
    "months_between": _months_between,
    "first_of_month": lambda year, month: date(year, month, 1),
    "on_day": lambda first, day: first.replace(day=day),
}
DATE_PARTS = ("year", "month", "day")


def calculate_unary(symbol: str, operand: Value) -> Value:
    if symbol in DATE_PARTS and isinstance(operand, date):
        return int(getattr(operand, symbol))
    if symbol in DATE_PARTS or not isinstance(operand, (int, Fraction)):
        raise UndefinedError(f"`{symbol}` has no meaning for {_describe(operand)}")
    if symbol in ("floor", "ceil"):
        return floor(operand) if symbol == "floor" else ceil(operand)
    if symbol == "round":
        return _rounded(operand, 0)
    return -operand if symbol == "-" or operand < 0 else operand


def _rounded(number: int | Fraction, places: int | Fraction) -> int | Fraction:
    """Halves go away from zero, as in commerce."""
    scale, sign = _raised(10, places), -1 if number < 0 else 1
    return exact(Fraction(floor(sign * number * scale + Fraction(1, 2)), sign) / scale)


def _raised(base: int | Fraction, exponent: int | Fraction) -> int | Fraction:
    if not isinstance(exponent, int):
        raise UndefinedError(f"the power {exponent} is not a whole number")
    if base == 0 and exponent < 0:
        raise UndefinedError("1 is divided by zero")
    if (max(abs(base.numerator), base.denominator).bit_length() - 1) * abs(exponent) > _TOO_LARGE.bit_length():
        raise LimitError(f"a number grew past {MAX_DIGITS:,} digits")
    return exact(Fraction(base) ** exponent)


def _calculate_numbers(symbol: str, left: int | Fraction, right: int | Fraction, syntax: Syntax) -> int | Fraction:
    if symbol == "+":
        return left + right
    if symbol == "-":
        return left - right
    if symbol == "*":
        return left * right
    if symbol == "**":
        return _power(left, right)
    if symbol in ("^", "round"):
        return _raised(left, right) if symbol == "^" else _rounded(left, right)
    if right == 0:
        raise UndefinedError(f"{left} is divided by zero")
    if symbol == "mod":
        return left % right
    if symbol != "\\" and not (syntax == "datalog" and isinstance(left, int) and isinstance(right, int)):
        return Fraction(left, right)
    towards_zero = left // right if (left < 0) == (right < 0) else -(-left // right)
    return left - right * towards_zero if symbol == "\\" else towards_zero


def _power(base: int | Fraction, exponent: int | Fraction) -> int:
    if not isinstance(base, int) or not isinstance(exponent, int) or (base == 0 and exponent < 0):
        raise UndefinedError(f"{base} ** {exponent} is not a whole number")
    return int(_raised(base, exponent)) if exponent >= 0 else 0


def compare(symbol: str, left: Value, right: Value, syntax: Syntax) -> bool:
    if symbol in ("=", "!="):
        return (left == right) == (symbol == "=")
    if type(left) is int and type(right) is int:
        return _ORDERS[symbol](left, right)
    if syntax == "datalog":
        return _ORDERS[symbol](order_key(left), order_key(right))
    if isinstance(left, str) or isinstance(right, str) or isinstance(left, date) != isinstance(right, date):
        raise UndefinedError(f"there is no order between {_describe(left)} and {_describe(right)}")
    return _ORDERS[symbol](left, right)


def order_key(value: Value) -> tuple[int, Any]:
    """Sorts numbers, then dates, then names: Datalog's order, and the order in which answers are listed."""
    if isinstance(value, str):
        return (0 if value == INFIMUM else 4 if value == SUPREMUM else 3), value
    return (2 if isinstance(value, date) else 1), value


def row_key(row: Iterable[Value]) -> list[tuple[int, Any]]:
    return list(map(order_key, row))


def empty_aggregate(function: str, syntax: Syntax) -> Value | None:
    if function in ("count", "sum"):
        return 0
    return None if syntax == "ank" else SUPREMUM if function == "min" else INFIMUM


def aggregate(function: str, values: Iterable[Value], syntax: Syntax) -> Value | None:
    total = empty_aggregate(function, syntax)
    for value in values:
        if function == "sum" and not isinstance(value, int | Fraction):
            if syntax == "ank":
                raise UndefinedError(f"{_describe(value)} cannot be summed")
        elif total is None:
            total = value
        elif function in ("min", "max"):
            total = calculate(function, total, value, syntax)
        else:
            total = calculate("+", total, 1 if function == "count" else value, syntax)
    return total


def decimal_places(number: Fraction) -> int | None:
    """How many decimal places write the number exactly, if they fit within the limit on digits."""
    places = number.denominator.bit_length()
    if places + number.numerator.bit_length() >= MAX_DIGITS or 10**places % number.denominator:
        return None
    return next(fewest for fewest in range(places + 1) if 10**fewest % number.denominator == 0)


def _describe(value: Value) -> str:
    kind = "name" if isinstance(value, str) else "date" if isinstance(value, date) else "number"
    return f"the {kind} {value}"
