"""Writes a relation to a file, which replaces any old one only once it is whole."""

import os
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from ankyra.engine.data.cells import write_cell
from ankyra.engine.data.exporting import as_cells, as_table
from ankyra.engine.data.formats import PARQUET, Format, format_of
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.errors import InputError
from ankyra.logic.files import whole_file
from ankyra.logic.syntax import Syntax

_LINES_AT_ONCE = 1 << 16


def save(columns: list[Any], symbols: Symbols, names: list[str], path: str | os.PathLike[str], syntax: Syntax) -> None:
    form = format_of(path)
    with whole_file(path) as draft:
        if form is PARQUET:
            parquet.write_table(as_table(columns, symbols, names), draft)
        else:
            header = [write_cell(name, syntax, for_spreadsheet=True) for name in names]
            cells = [as_cells(codes, symbols, syntax, form.for_spreadsheet) for codes in columns]
            _write_text(draft, form, header, cells)


def _write_text(path: Path, form: Format, header: list[str], cells: list[Any]) -> None:
    barred = r"\x00" if form.for_spreadsheet else r"[\x00\t\r\n]"
    for column in (column for column in cells if not pa.types.is_integer(column.type)):
        if len(refused := column.filter(pc.match_substring_regex(column, barred))):
            raise InputError(f"a {path.suffix} file cannot hold {refused[0].as_py()!r:.60}; save it as .parquet")
    if form.for_spreadsheet:
        csv.write_csv(pa.table(cells, header), path, csv.WriteOptions(delimiter=form.delimiters[0]))
        return
    # Arrow's writer refuses a quote mark in a file that has no quoting.
    tab = pa.scalar("\t", pa.large_string())
    lines = pc.binary_join_element_wise(*(column.cast(pa.large_string()) for column in cells), tab)
    with path.open("w", encoding="utf-8", newline="") as file:
        for start in range(0, len(lines), _LINES_AT_ONCE):
            file.write("\n".join(lines[start : start + _LINES_AT_ONCE].to_pylist()) + "\n")
