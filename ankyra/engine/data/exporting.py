"""Columns of codes as numpy, Arrow, pandas and Polars. No value is rounded, and what is exported can be added again."""

from datetime import date
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from typing import Any

import numpy as np

from ankyra.engine.data.arrays import AS_CELLS
from ankyra.engine.data.cells import write_cell
from ankyra.engine.data.columns import is_bulk
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.errors import InputError
from ankyra.logic.printer import show_value
from ankyra.logic.syntax import Syntax
from ankyra.logic.values import decimal_places

_DECIMAL_DIGITS = 38


def _integers(codes: Any, symbols: Symbols) -> Any:
    """The column as int64, or None if that cannot be told quickly."""
    integers = np.array(codes, np.int64)
    if integers.min(initial=0) < -INTERNED:
        return None
    if (interned := integers >= INTERNED).any():
        if not is_bulk(len(codes)) or type(symbols.decode(int(integers[interned.argmax()]))) is not int:
            return None
        integers, below = symbols.table().ratios(integers)
        return integers if (below == 1).all() else None
    return integers


def _short_decimals(codes: Any, symbols: Symbols) -> Any:
    """A long column of numbers as float64, if none has over 15 digits, so that each is its float's shortest decimal."""
    if not is_bulk(len(codes)):
        return None
    above, below = symbols.table().ratios(np.asarray(codes))
    if not below.all() or (below == 1).all():
        return None
    floats = above / below
    whole_digits = len(str(int(np.abs(floats).max())))
    return floats if whole_digits < 15 and not (10 ** (15 - whole_digits) % below).any() else None


def _are_many_names(codes: Any, symbols: Symbols) -> bool:
    return is_bulk(len(codes)) and 0 < symbols.table().count_names(np.array(codes, np.int32))[0] == len(codes)


def distinct(codes: Any, symbols: Symbols) -> tuple[list[Any], Any]:
    """The column's values, each once, and for each row the place of its value among them."""
    unique, places = np.unique(np.asarray(codes, np.int32), return_inverse=True)
    if _are_many_names(unique, symbols):
        return symbols.table().names(unique), places
    return list(map(symbols.decode, unique.tolist())), places


def _fit_int64(values: list[Any]) -> bool:
    return all(type(value) is int and -(2**63) <= value < 2**63 for value in values)


def as_numpy(codes: Any, symbols: Symbols) -> Any:
    if (integers := _integers(codes, symbols)) is not None:
        return integers
    values, places = distinct(codes, symbols)
    return np.array(values, np.int64 if _fit_int64(values) else object)[places]


def _typed(values: list[Any]) -> Any:
    """An Arrow array of the plainest type that holds all the values exactly, or None if there is no such type."""
    import pyarrow as pa

    kinds = set(map(type, values))
    if kinds in ({str}, {date}) or _fit_int64(values):
        return pa.array(values, pa.large_string() if str in kinds else None)
    if not kinds <= {int, Fraction}:
        return None
    if Fraction in kinds and all(
        abs(v) < 1e300 and Decimal(repr(float(v))).as_integer_ratio() == v.as_integer_ratio() for v in values
    ):
        return pa.array(map(float, values), pa.float64())
    scales: list[Any] = [decimal_places(Fraction(value)) for value in values]
    if (
        None in scales
        or max(scales) > _DECIMAL_DIGITS
        or max(map(abs, values)) >= 10 ** (_DECIMAL_DIGITS - max(scales))
    ):
        return None
    return pa.array([Decimal(show_value(value)) for value in values], pa.decimal128(_DECIMAL_DIGITS, max(scales)))


def _as_arrow(codes: Any, symbols: Symbols) -> Any:
    import pyarrow as pa

    if (integers := _integers(codes, symbols)) is not None:
        return pa.array(integers)
    if (floats := _short_decimals(codes, symbols)) is not None:
        return pa.array(floats)
    if _are_many_names(codes, symbols):
        offsets, data = symbols.table().spell(np.asarray(codes))
        return pa.Array.from_buffers(pa.large_string(), len(codes), [None, pa.py_buffer(offsets), pa.py_buffer(data)])
    values, places = distinct(codes, symbols)
    typed = _typed(values)
    return None if typed is None else typed.take(places)


def as_cells(codes: Any, symbols: Symbols, syntax: Syntax, for_spreadsheet: bool) -> Any:
    """An Arrow array: of integers if the values are, and otherwise of their cells."""
    import pyarrow as pa

    if (integers := _integers(codes, symbols)) is not None:
        return pa.array(integers)
    values, places = distinct(codes, symbols)
    return pa.array([write_cell(value, syntax, for_spreadsheet) for value in values], pa.large_string()).take(places)


def as_table(columns: list[Any], symbols: Symbols, names: list[str]) -> Any:
    import pyarrow as pa

    arrays, fields = [], []
    for codes, name in zip(columns, names, strict=True):
        array, metadata = _as_arrow(codes, symbols), None
        if array is None:
            array, metadata = as_cells(codes, symbols, "ank", for_spreadsheet=False), AS_CELLS
        arrays.append(array)
        fields.append(pa.field(name, array.type, metadata=metadata))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f"this needs {name}: pip install {name}") from None


def as_frame(columns: list[Any], symbols: Symbols, names: list[str]) -> Any:
    pandas, series = _library("pandas"), {}
    for codes, name in zip(columns, names, strict=True):
        array = _as_arrow(codes, symbols)
        series[name] = as_numpy(codes, symbols) if array is None else array.to_pandas()
    return pandas.DataFrame(series)


def as_polars(columns: list[Any], symbols: Symbols, names: list[str]) -> Any:
    polars, series = _library("polars"), []
    for codes, name in zip(columns, names, strict=True):
        array = _as_arrow(codes, symbols)
        objects = as_numpy(codes, symbols).tolist() if array is None else None
        series.append(polars.Series(name, array) if objects is None else polars.Series(name, objects, polars.Object))
    return polars.DataFrame(series)
