"""Encodes a regular block of a text file in bulk: every line a full row, and quotes only around whole cells."""

import unicodedata
from functools import partial
from typing import Any

import numpy as np

from ankyra.engine.data.bulk import Texts, encode_cells
from ankyra.engine.data.cells import read_cell
from ankyra.engine.data.records import Records
from ankyra.engine.data.scanning import SPAN, cut_cells
from ankyra.engine.data.values import NoValueError
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.syntax import Syntax


def encode_regular(block: str, records: Records, symbols: Symbols, syntax: Syntax) -> list[Any] | None:
    """None if the block is not regular, or has a cell that is no value."""
    cut = _parsed if records.form.for_spreadsheet and '"' in block else _split
    columns = cut(unicodedata.normalize("NFC", block), records.delimiter, len(records.names))
    try:
        read = partial(read_cell, syntax=syntax)
        return columns and [encode_cells(columns[at], symbols, read, syntax == "ank") for at in records.chosen]
    except NoValueError:
        return None


def _split(block: str, delimiter: str, width: int) -> list[Texts] | None:
    """With no quotes there is nothing to parse, and the cells can stay where they lie."""
    if "\r" in block:
        block = block.replace("\r\n", "\n").replace("\r", "\n")
    text = block.encode() if block.endswith("\n") else f"{block}\n".encode()
    data = np.frombuffer(text + bytes(-len(text) % SPAN), np.uint8)
    lines = np.count_nonzero(data == ord("\n"))
    if lines * width > len(text):
        return None
    starts, ends = np.empty((2, width, lines), np.int64)
    if not cut_cells(data, ord(delimiter), starts, ends):
        return None
    return [Texts(data, *bounds) for bounds in zip(starts, ends, strict=True)]


def _parsed(block: str, delimiter: str, width: int) -> list[Texts] | None:
    import pyarrow as pa
    from pyarrow import csv

    # Arrow would drop a mark of byte order, and forgive a stray quote.
    if block.startswith("\ufeff") or not _quotes_are_regular(data := block.encode(), delimiter):
        return None
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return [Texts.of_arrow(column.combine_chunks()) for column in table.columns]


def _quotes_are_regular(data: bytes, delimiter: str) -> bool:
    """A doubled quote counts as one that closes and one that opens."""
    padded = np.frombuffer(b"\n%s\n" % data, np.uint8)
    quotes = np.flatnonzero(padded == ord('"'))
    may_adjoin = np.zeros(256, bool)
    may_adjoin[list(f'\r\n"{delimiter}'.encode())] = True
    outside = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    return len(quotes) % 2 == 0 and bool(may_adjoin[padded[outside]].all())
