"""Encodes one long column through the compiled passes, a stretch at a time so that the scans stay in the cache."""

import unicodedata
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ankyra.engine.data import scanning
from ankyra.engine.data.columns import Read, encode_items
from ankyra.engine.data.values import NoValueError, to_value
from ankyra.engine.datalog.layout import NO_VALUE
from ankyra.engine.datalog.symbol_keys import NAME, NUMBER, OTHER
from ankyra.engine.datalog.symbols import Symbols

STRETCH = 8192


class Texts(NamedTuple):
    """Texts as UTF-8 in an array of bytes, each from its start to its end."""

    data: Any
    starts: Any
    ends: Any

    @classmethod
    def of_arrow(cls, strings: Any) -> "Texts":
        """From an array with no nulls. Arrow's own conversions would import pandas."""
        _, offsets, data = strings.buffers()
        bounds = np.frombuffer(offsets, np.int64 if str(strings.type) == "large_string" else np.int32)
        bounds = bounds[strings.offset : strings.offset + len(strings) + 1]
        return cls(np.frombuffer(data, np.uint8), bounds[:-1], bounds[1:])

    def bounds(self, first: int, count: int) -> tuple[Any, Any]:
        rows = slice(first, first + count)
        return np.asarray(self.starts[rows], np.int64), np.asarray(self.ends[rows], np.int64)

    def at(self, rows: Any) -> list[str]:
        bounds = zip(self.starts[rows].tolist(), self.ends[rows].tolist(), strict=True)
        return [str(self.data.data[start:end], "utf-8") for start, end in bounds]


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
    texts = Texts.of_arrow(numbers.cast("large_string"))
    return encode_cells(texts, symbols, lambda text: to_value(Decimal(text)), with_dates=False)


def encode_integers(integers: Any, symbols: Symbols) -> Any:
    def fill(start: int, scan: Any) -> None:
        stretch = integers[start : start + scan.shape[1]]
        scan[0], scan[1], scan[2] = np.where(stretch < 2**63, NUMBER, OTHER), stretch, 1

    return _encode(len(integers), symbols, fill, lambda rows: encode_items(integers[rows].tolist(), symbols))


def encode_names(texts: Texts, symbols: Symbols) -> Any:
    """Texts that lie one after another."""

    def fill(start: int, scan: Any) -> None:
        starts, ends = texts.bounds(start, scan.shape[1])
        stretch = texts.data[starts[0] : ends[-1]]
        # Each part of a normalised text is normalised.
        is_normal = stretch.max(initial=0) < 0x80 or unicodedata.is_normalized("NFC", stretch.tobytes().decode())
        scan[0], scan[1], scan[2] = NAME if is_normal else OTHER, texts.data.ctypes.data + starts, ends - starts

    return _encode(len(texts.starts), symbols, fill, lambda rows: encode_items(texts.at(rows), symbols))


def encode_cells(texts: Texts, symbols: Symbols, read: Read, with_dates: bool) -> Any:
    """Normalised cells. `read` agrees with `read_cell` on plain decimals and names."""

    def fill(start: int, scan: Any) -> None:
        scanning.scan_cells(texts.data.ctypes.data, *texts.bounds(start, scan.shape[1]), scan, with_dates)

    return _encode(len(texts.starts), symbols, fill, lambda rows: encode_items(texts.at(rows), symbols, read))
