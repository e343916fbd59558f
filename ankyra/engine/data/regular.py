"""Reads a regular block of a text file with Arrow: every line a full row, and quotes only around whole cells."""

import unicodedata
from array import array
from typing import Any

import pyarrow as pa
from pyarrow import csv

from ankyra.engine.data.bulk import encode_cells
from ankyra.engine.data.columns import Read
from ankyra.engine.data.records import Records
from ankyra.engine.data.values import NoValueError
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.syntax import Syntax


def encode_regular(block: str, records: Records, symbols: Symbols, read: Read, syntax: Syntax) -> list[Any] | None:
    """None if the block is not regular. Arrow would forgive a stray quote, and drop a mark of byte order."""
    data = unicodedata.normalize("NFC", block).encode()
    has_quotes = records.form.for_spreadsheet and '"' in block
    if block.startswith("\ufeff") or (has_quotes and not _quotes_are_regular(data, records.delimiter)):
        return None
    names = list(map(str, range(len(records.names))))
    parsing = csv.ParseOptions(
        delimiter=records.delimiter,
        quote_char='"' if has_quotes else False,
        newlines_in_values=has_quotes,
        ignore_empty_lines=False,
    )
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            parsing,
            csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
        return [encode_cells(column.combine_chunks(), symbols, read, syntax == "ank") for column in table.columns]
    except (pa.ArrowInvalid, NoValueError):
        return None


def _quotes_are_regular(data: bytes, delimiter: str) -> bool:
    import pyarrow.compute as pc

    offsets = pa.py_buffer(array("q", [0, len(data)]))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{delimiter}]*)'
    return bool(pc.match_substring_regex(whole, rf"\A{cell}(?:[\r\n{delimiter}]{cell})*\z")[0].as_py())
