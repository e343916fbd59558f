"""Encodes a column of numpy, pandas or Arrow. Whole numbers and dates need no Python step for each."""

from datetime import date
from functools import partial
from typing import Any

import numpy as np

from ankyra.engine.data.cells import read_cell
from ankyra.engine.data.columns import encode_items, is_bulk
from ankyra.engine.data.values import MISSING, NoValueError, to_value
from ankyra.engine.datalog.layout import INTERNED, NO_VALUE
from ankyra.engine.datalog.symbols import Symbols

# The metadata of an Arrow field whose values, being of no one type, are spelled as the cells of a text file.
AS_CELLS = {b"ankyra": b"cells"}
EPOCH = date(1970, 1, 1).toordinal()


def encode_list(items: list[Any], symbols: Symbols) -> Any:
    if not is_bulk(len(items)):
        return np.array(encode_items(items, symbols), np.int32)
    from ankyra.engine.data.bulk import encode_objects

    return encode_objects(items, symbols)


def encode_array(column: Any, symbols: Symbols) -> Any:
    if hasattr(column, "mask"):
        _refuse_first(np.ma.getmaskarray(column), column)
    column, kind = np.asarray(column), column.dtype.kind
    if kind in "iu" and column.min(initial=0) >= -INTERNED and column.max(initial=0) < INTERNED:
        return column.astype(np.int32, copy=False)
    if kind == "M":
        return _encode_days(column)
    if kind in "iu" and is_bulk(len(column)):
        from ankyra.engine.data.bulk import encode_integers

        return encode_integers(column, symbols)
    if kind == "f" and column.itemsize in (4, 8) and is_bulk(len(column)):
        from ankyra.engine.data.bulk import encode_floats

        _refuse_first(~np.isfinite(column), column)
        return encode_floats(column, symbols)
    # A float32 would gain digits on its way to a Python float, and a span of time would become a number.
    return encode_list(list(column) if kind in "fm" else column.tolist(), symbols)


def _refuse_first(refused: Any, column: Any) -> None:
    if refused.any():
        try:
            to_value(column[refused.argmax()])
        except NoValueError as error:
            error.row = int(refused.argmax())
            raise


def _encode_days(times: Any) -> Any:
    """pandas holds a date as its midnight."""
    days = times.astype("datetime64[D]")
    _refuse_first(np.isnat(days), days)
    ordinals = days.astype(np.int64) + EPOCH
    _refuse_first((days != times) | (ordinals < 1) | (ordinals > date.max.toordinal()), times)
    return (NO_VALUE + ordinals).astype(np.int32)


def encode_pandas(series: Any, symbols: Symbols) -> Any:
    if isinstance(series.dtype, np.dtype):
        return encode_array(series.to_numpy(), symbols)
    if hasattr(series.array, "__arrow_array__"):
        return encode_arrow(series.array.__arrow_array__(), symbols)
    return encode_array(np.asarray(series), symbols)


def encode_polars(series: Any, symbols: Symbols) -> Any:
    # Arrow has no type for these.
    if str(series.dtype) in ("Object", "Int128", "UInt128"):
        return encode_list(series.to_list(), symbols)
    return encode_arrow(series.to_arrow(), symbols)


def encode_arrow(column: Any, symbols: Symbols, as_cells: bool = False) -> Any:
    chunks = list(filter(len, getattr(column, "chunks", [column])))
    if len(chunks) == 1:
        return np.asarray(_encode_chunk(chunks[0], symbols, as_cells), np.int32)
    codes, start = np.empty(len(column), np.int32), 0
    for chunk in chunks:
        try:
            codes[start : start + len(chunk)] = _encode_chunk(chunk, symbols, as_cells)
        except NoValueError as error:
            error.row += start
            raise
        start += len(chunk)
    return codes


def _encode_chunk(chunk: Any, symbols: Symbols, as_cells: bool) -> Any:
    from pyarrow import types

    if hasattr(chunk.type, "extension_name"):
        raise NoValueError(chunk.type.extension_name, "is not a type of names, numbers or dates; convert the column")
    if types.is_dictionary(chunk.type):
        chunk = _without_views(chunk.dictionary).take(chunk.indices)
    if chunk.null_count:
        error = NoValueError(None, MISSING)
        error.row = chunk.is_null().to_pylist().index(True)
        raise error
    kind = chunk.type
    if types.is_integer(kind) or types.is_floating(kind):
        return encode_array(_numbers(chunk, np.dtype(kind.to_pandas_dtype())), symbols)
    if types.is_date(kind) or (types.is_timestamp(kind) and kind.tz is None):
        unit = "D" if types.is_date32(kind) else getattr(kind, "unit", "ms")
        return _encode_days(_numbers(chunk, f"int{kind.bit_width}").astype(np.int64).view(f"datetime64[{unit}]"))
    is_text = str(kind) in ("string", "large_string", "string_view")
    if is_text and as_cells:
        return encode_items(chunk.to_pylist(), symbols, partial(read_cell, syntax="ank"))
    if is_text and is_bulk(len(chunk)):
        from ankyra.engine.data.bulk import Texts, encode_names

        return encode_names(Texts.of_arrow(_without_views(chunk)), symbols)
    if types.is_decimal(kind) and is_bulk(len(chunk)):
        from ankyra.engine.data.bulk import encode_decimals

        return encode_decimals(chunk, symbols)
    return encode_items(chunk.to_pylist(), symbols)


def _without_views(array: Any) -> Any:
    return array.cast("large_string") if str(array.type) == "string_view" else array


def _numbers(chunk: Any, dtype: Any) -> Any:
    """Arrow's own conversion would import pandas."""
    return np.frombuffer(chunk.buffers()[1], dtype, chunk.offset + len(chunk))[chunk.offset :]
