"""What value an item of a caller's data stands for."""

import unicodedata
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real

from ankyra.logic.errors import LimitError
from ankyra.logic.syntax import Value
from ankyra.logic.values import MAX_DIGITS, exact

MISSING = "is a missing value, and a fact cannot have one; fill it in, or leave the row out"


class NoValueError(Exception):
    """Says why an item stands for no value. Whoever knows where the item stood turns this into an InputError."""

    def __init__(self, item: object, cause: str) -> None:
        super().__init__(f"{item!r:.60} {cause}")
        self.row = 0


def to_value(item: object) -> Value:
    """The value as a theory would write it: a float is its shortest decimal."""
    if isinstance(item, str):
        try:
            item.encode()
        except UnicodeError:
            raise NoValueError(item, "is not valid Unicode") from None
        return unicodedata.normalize("NFC", str.__str__(item))
    if item is None or type(item).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        raise NoValueError(item, MISSING)
    # numpy counts a span of time as an integer.
    if isinstance(item, Real | Decimal) and type(item).__name__ not in ("bool", "timedelta64"):
        return _number(item)
    day = item.item() if getattr(item, "dtype", None) == "datetime64[D]" else item  # type: ignore[attr-defined]
    if isinstance(day, date) and not isinstance(day, datetime):
        return date(day.year, day.month, day.day)
    raise NoValueError(item, MISSING if day is None else "is not a name, a number or a date; convert it to one")


def _number(item: Real | Decimal) -> int | Fraction:
    try:
        if isinstance(item, Rational):
            return exact(int(item) if isinstance(item, Integral) else Fraction(item))
        decimal = Decimal(str(item))
        if not decimal.is_finite():
            raise NoValueError(item, MISSING if decimal.is_nan() else "is not a finite number")
        # A short exponent can stand for more digits than memory holds.
        if abs(decimal.adjusted()) <= MAX_DIGITS:
            return exact(Fraction(decimal))
    except LimitError:
        pass
    raise NoValueError(type(item).__name__, f"has more than {MAX_DIGITS:,} digits")
