"""Turns a caller's rows into columns of codes."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from operator import itemgetter
from typing import Any

from ankyra.engine.data.batch import Batch
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.errors import InputError
from ankyra.logic.syntax import Value
from ankyra.logic.values import MAX_DIGITS, exact


def to_value(item: object) -> Value:
    """The value as a theory would write it: a float is its shortest decimal."""
    if isinstance(item, str):
        item.encode()
        return unicodedata.normalize("NFC", str(item))
    # numpy counts a span of time as an integer, and a Decimal can stand for more digits than memory holds.
    if type(item).__name__ in ("bool", "timedelta64") or (
        isinstance(item, Decimal) and abs(item.adjusted()) > MAX_DIGITS
    ):
        raise ValueError
    if isinstance(item, Integral):
        return exact(int(item))
    if isinstance(item, Real | Decimal):
        return exact(Fraction(item) if isinstance(item, Rational) else Fraction(str(item)))
    if getattr(item, "dtype", None) == "datetime64[D]":
        item = item.item()  # type: ignore[attr-defined]
    if isinstance(item, date) and not isinstance(item, datetime):
        return date(item.year, item.month, item.day)
    raise ValueError


def as_rows(rows: Any) -> tuple[Any, int | None]:
    """A 2-D array or a list of rows, all of one length, and that length if there is any row."""
    if hasattr(rows, "dtype") and hasattr(rows, "ndim"):
        if rows.ndim != 2:
            raise InputError(f"an array of rows has 2 dimensions, and this one has {rows.ndim}")
        return rows, rows.shape[1] if len(rows) else None
    if isinstance(rows, str | bytes) or not isinstance(rows, Iterable):
        raise InputError(f"rows are tuples or a 2-D array, not {type(rows).__name__}")
    rows = list(rows)
    if not all(issubclass(kind, tuple | list) for kind in set(map(type, rows))):
        number, row = next((n, row) for n, row in enumerate(rows, 1) if not isinstance(row, tuple | list))
        raise InputError(f"row {number} is {row!r:.60}, not a tuple; a row of one value is written (value,)")
    if len(set(map(len, rows))) > 1:
        number, row = next((n, row) for n, row in enumerate(rows, 1) if len(row) != len(rows[0]))
        raise InputError(f"row {number} has {len(row)} values, and row 1 has {len(rows[0])}")
    return rows, len(rows[0]) if rows else None


def encode_rows(rows: Any, arities: Collection[int], symbols: Symbols) -> Batch:
    rows, arity = as_rows(rows)
    if arity is None:
        arity = min(arities) if len(arities) == 1 else None
        return Batch(symbols, arity, 0, [[] for _ in range(arity or 0)])
    if arity not in arities:
        raise InputError(f"the rows have {arity} values; the theory has {' or '.join(map(str, sorted(arities)))}")
    if isinstance(rows, list):
        columns = [_encode_column(symbols, list(map(itemgetter(at), rows)), at) for at in range(arity)]
        return Batch(symbols, arity, len(rows), columns)
    import numpy as np

    arrays = [np.asarray(_encode_column(symbols, column, at), np.int32) for at, column in enumerate(rows.T)]
    return Batch(symbols, arity, len(rows), arrays)


def _encode_column(symbols: Symbols, column: Any, position: int) -> Sequence[int]:
    if not isinstance(column, list):
        if column.dtype.kind in "iu" and column.min() >= -INTERNED and column.max() < INTERNED:
            return column  # type: ignore[no-any-return]
        # A float32 would gain digits on its way to a Python float, and a time would become a number.
        column = list(column) if column.dtype.kind in "fmM" else column.tolist()
    kinds = set(map(type, column))
    if kinds == {int} and min(column) >= -INTERNED and max(column) < INTERNED:
        return column  # type: ignore[no-any-return]
    if kinds == {str} and all(map(str.isascii, column)):
        return symbols.encode_names(column)
    try:
        if kinds not in ({str}, {int}):
            return [symbols.encode(to_value(item)) for item in column]
        codes = {item: symbols.encode(to_value(item)) for item in dict.fromkeys(column)}
        return list(map(codes.__getitem__, column))
    except ValueError:
        number, item = next((number, item) for number, item in enumerate(column, 1) if not _is_value(item))
        message = f"row {number}, column {position + 1}: {item!r:.60} is not a name, a finite number or a date"
        raise InputError(message) from None


def _is_value(item: object) -> bool:
    try:
        to_value(item)
    except ValueError:
        return False
    return True
