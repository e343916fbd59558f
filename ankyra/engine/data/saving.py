"""Writes a relation to a file, which replaces any old one only once it is whole."""

import csv
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ankyra.engine.data.cells import write_cell
from ankyra.engine.data.exporting import as_cells, as_table
from ankyra.engine.data.formats import PARQUET, Format, format_of
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.errors import InputError
from ankyra.logic.syntax import Syntax


def save(columns: list[Any], symbols: Symbols, names: list[str], path: str | os.PathLike[str], syntax: Syntax) -> None:
    form, target = format_of(path), Path(path).resolve()
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".ankyra-") as folder:
            draft = Path(folder, target.name)
            if form is PARQUET:
                from pyarrow import parquet

                parquet.write_table(as_table(columns, symbols, names), draft)
            else:
                header = [write_cell(name, syntax, for_spreadsheet=True) for name in names]
                cells = [as_cells(codes, symbols, syntax, form.for_spreadsheet) for codes in columns]
                _write_text(draft, form, header, cells)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None


def _write_text(path: Path, form: Format, header: list[str], cells: list[list[Any]]) -> None:
    barred = "\0" if form.for_spreadsheet else "\0\t\r\n"
    texts = [[cell for cell in set(column) if type(cell) is str] for column in (header, *cells)]
    for text in (text for column in texts for text in column if not text.isprintable()):
        if any(map(text.__contains__, barred)):
            raise InputError(f"a {path.suffix} file cannot hold {text!r:.60}; save it as .parquet")
    with path.open("w", encoding="utf-8", newline="") as file:
        if not form.for_spreadsheet:
            writer = csv.writer(file, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_NONE, quotechar=None)
        else:
            # A spreadsheet that splits at another delimiter would otherwise find the start of a cell inside a text.
            splits = any(other in "".join(column) for column in texts for other in form.delimiters[1:])
            quoting: Any = csv.QUOTE_NONNUMERIC if splits else csv.QUOTE_MINIMAL
            writer = csv.writer(file, delimiter=form.delimiters[0], quoting=quoting)
            writer.writerow(header)
        writer.writerows(zip(*cells, strict=True))
