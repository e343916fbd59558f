"""Encodes one long column through the compiled passes, a stretch at a time so that the scans stay in the cache."""

import unicodedata
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from ankyra.engine.data import scanning
from ankyra.engine.data.columns import Read, encode_items
from ankyra.engine.data.values import NoValueError, to_value
from ankyra.engine.datalog.symbol_table import NAME, NUMBER, OTHER
from ankyra.engine.datalog.symbols import Symbols

STRETCH = 8192


def _encode(
    size: int,
    symbols: Symbols,
    fill: Callable[[int, Any], None],
    items: Callable[[int, int], Sequence[Any]],
    read: Read = to_value,
) -> Any:
    """`fill` scans the stretch that starts at a row, and `items` gives a stretch to Python."""
    codes = np.empty(size, np.int32)
    for start in range(0, size, STRETCH):
        stretch = codes[start : start + STRETCH]
        scan = np.empty((3, len(stretch)), np.int64)
        fill(start, scan)
        others = np.flatnonzero(scan[0] == OTHER)
        symbols.table().encode_scan(scan, stretch)
        if len(others):
            left = items(start, start + len(stretch))
            try:
                stretch[others] = encode_items([left[row] for row in others.tolist()], symbols, read)
            except NoValueError as error:
                error.row = start + int(others[error.row])
                raise
    return codes


def are_tuples(rows: list[Any], arity: int) -> bool:
    return bool(scanning.are_tuples(id(rows), len(rows), arity, scanning.TYPES))


def encode_objects(source: list[Any], symbols: Symbols, column: int = -1) -> Any:
    """A list's items, or one column of its tuples. No other code may hold the list, since the pass trusts its shape."""

    def items(start: int, stop: int) -> list[Any]:
        return source[start:stop] if column < 0 else list(map(itemgetter(column), source[start:stop]))

    def fill(start: int, scan: Any) -> None:
        if not scanning.scan_objects(id(source), start, column, scan, scanning.TYPES):
            stretch = items(start, start + scan.shape[1])
            for row in np.flatnonzero(scan[0] == NAME).tolist():
                if not unicodedata.is_normalized("NFC", stretch[row]):
                    scan[0, row] = OTHER

    return _encode(len(source), symbols, fill, items)


def encode_integers(integers: Any, symbols: Symbols) -> Any:
    def fill(start: int, scan: Any) -> None:
        stretch = integers[start : start + scan.shape[1]]
        scan[0], scan[1], scan[2] = np.where(stretch < 2**63, NUMBER, OTHER), stretch, 1

    return _encode(len(integers), symbols, fill, lambda start, stop: integers[start:stop].tolist())


def _layout(texts: Any) -> tuple[Any, Any]:
    """The offsets and the bytes of an Arrow array of strings. Its own conversions would import pandas."""
    _, offsets, data = texts.buffers()
    kind = np.int64 if str(texts.type).startswith("large") else np.int32
    return np.frombuffer(offsets, kind)[texts.offset : texts.offset + len(texts) + 1], np.frombuffer(data, np.uint8)


def encode_names(texts: Any, symbols: Symbols) -> Any:
    """An Arrow array of strings, with no nulls."""
    offsets, data = _layout(texts)

    def fill(start: int, scan: Any) -> None:
        bounds = offsets[start : start + scan.shape[1] + 1].astype(np.int64)
        stretch = data[bounds[0] : bounds[-1]]
        # Each part of a normalised text is normalised.
        is_normal = stretch.max(initial=0) < 0x80 or unicodedata.is_normalized("NFC", stretch.tobytes().decode())
        scan[0], scan[1], scan[2] = NAME if is_normal else OTHER, data.ctypes.data + bounds[:-1], np.diff(bounds)

    return _encode(len(texts), symbols, fill, lambda start, stop: texts[start:stop].to_pylist())


def encode_cells(texts: Any, symbols: Symbols, read: Read) -> Any:
    """An Arrow array of normalised cells, with no nulls. `read` agrees with `read_cell` on plain decimals and names."""
    offsets, data = _layout(texts)

    def fill(start: int, scan: Any) -> None:
        scanning.scan_cells(offsets[start : start + scan.shape[1] + 1].astype(np.int64), data.ctypes.data, scan)

    return _encode(len(texts), symbols, fill, lambda start, stop: texts[start:stop].to_pylist(), read)
