"""Encodes one long column through the compiled passes, a stretch at a time so that the scans stay in the cache."""

import unicodedata
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Any

import numpy as np

from ankyra.engine.data import scanning
from ankyra.engine.data.columns import Read, encode_items
from ankyra.engine.data.values import NoValueError, to_value
from ankyra.engine.datalog.layout import NO_VALUE
from ankyra.engine.datalog.symbol_table import NAME, NUMBER, OTHER
from ankyra.engine.datalog.symbols import Symbols

STRETCH = 8192


def _encode(size: int, symbols: Symbols, fill: Callable[[int, Any], None], finish: Callable[[Any], Any]) -> Any:
    """`fill` scans the stretch that starts at a row. `finish` encodes the rows that it left, given by number."""
    codes = np.empty(size, np.int32)
    for start in range(0, size, STRETCH):
        stretch = codes[start : start + STRETCH]
        scan = np.empty((3, len(stretch)), np.int64)
        fill(start, scan)
        symbols.table().encode_scan(scan, stretch)
        if len(others := np.flatnonzero(scan[0] == OTHER)):
            try:
                stretch[others] = finish(start + others)
            except NoValueError as error:
                error.row = start + int(others[error.row])
                raise
    return codes


def are_tuples(rows: list[Any], arity: int) -> bool:
    return bool(scanning.are_tuples(id(rows), len(rows), arity, scanning.TYPES))


def encode_objects(source: list[Any], symbols: Symbols, column: int = -1) -> Any:
    """A list's items, or one column of its tuples. No other code may hold the list, since the pass trusts its shape."""

    def items(rows: Any) -> list[Any]:
        chosen = map(source.__getitem__, rows.tolist())
        return list(chosen if column < 0 else map(itemgetter(column), chosen))

    def fill(start: int, scan: Any) -> None:
        if not scanning.scan_objects(id(source), start, column, scan, scanning.TYPES):
            rows = np.flatnonzero(scan[0] == NAME)
            if not unicodedata.is_normalized("NFC", "\n".join(items(start + rows))):
                scan[0, rows] = OTHER

    def finish(rows: Any) -> Any:
        kinds = set(map(type, left := items(rows)))
        if kinds == {date}:
            return NO_VALUE + np.fromiter(map(date.toordinal, left), np.int64)
        if kinds <= {float, np.float64} and np.isfinite(floats := np.array(left)).all():
            return encode_floats(floats, symbols)
        if kinds <= {np.int64, np.int32}:
            return encode_integers(np.array(left), symbols)
        return encode_items(left, symbols)

    return _encode(len(source), symbols, fill, finish)


def encode_floats(floats: Any, symbols: Symbols) -> Any:
    """Finite floats of 32 or 64 bits. Arrow writes each as its shortest decimal."""
    import pyarrow as pa

    buffer = pa.py_buffer(np.ascontiguousarray(floats, floats.dtype.newbyteorder("=")))
    kind = pa.float32() if floats.itemsize == 4 else pa.float64()
    return encode_decimals(pa.Array.from_buffers(kind, len(floats), [None, buffer]), symbols)


def encode_decimals(numbers: Any, symbols: Symbols) -> Any:
    return encode_cells(numbers.cast("large_string"), symbols, lambda text: to_value(Decimal(text)), with_dates=False)


def encode_integers(integers: Any, symbols: Symbols) -> Any:
    def fill(start: int, scan: Any) -> None:
        stretch = integers[start : start + scan.shape[1]]
        scan[0], scan[1], scan[2] = np.where(stretch < 2**63, NUMBER, OTHER), stretch, 1

    return _encode(len(integers), symbols, fill, lambda rows: encode_items(integers[rows].tolist(), symbols))


def _layout(texts: Any) -> tuple[Any, Any]:
    """The offsets and the bytes of an Arrow array of strings. Its own conversions would import pandas."""
    _, offsets, data = texts.buffers()
    kind = np.int64 if str(texts.type).startswith("large") else np.int32
    return np.frombuffer(offsets, kind)[texts.offset : texts.offset + len(texts) + 1], np.frombuffer(data, np.uint8)


def _texts_at(texts: Any, rows: Any) -> list[str]:
    offsets, data = _layout(texts)
    bounds = zip(offsets[rows].tolist(), offsets[rows + 1].tolist(), strict=True)
    return [str(data.data[start:stop], "utf-8") for start, stop in bounds]


def encode_names(texts: Any, symbols: Symbols) -> Any:
    """An Arrow array of strings, with no nulls."""
    offsets, data = _layout(texts)

    def fill(start: int, scan: Any) -> None:
        bounds = offsets[start : start + scan.shape[1] + 1].astype(np.int64)
        stretch = data[bounds[0] : bounds[-1]]
        # Each part of a normalised text is normalised.
        is_normal = stretch.max(initial=0) < 0x80 or unicodedata.is_normalized("NFC", stretch.tobytes().decode())
        scan[0], scan[1], scan[2] = NAME if is_normal else OTHER, data.ctypes.data + bounds[:-1], np.diff(bounds)

    return _encode(len(texts), symbols, fill, lambda rows: encode_items(_texts_at(texts, rows), symbols))


def encode_cells(texts: Any, symbols: Symbols, read: Read, with_dates: bool) -> Any:
    """An Arrow array of normalised cells, with no nulls. `read` agrees with `read_cell` on plain decimals and names."""
    offsets, data = _layout(texts)

    def fill(start: int, scan: Any) -> None:
        bounds = offsets[start : start + scan.shape[1] + 1].astype(np.int64)
        scanning.scan_cells(bounds, data.ctypes.data, scan, with_dates)

    return _encode(len(texts), symbols, fill, lambda rows: encode_items(_texts_at(texts, rows), symbols, read))
