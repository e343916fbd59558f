"""Writes a table of decisions. Text stays text in a spreadsheet."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from datetime import date
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from ankyra.engine.data.cells import write_cell
from ankyra.logic.errors import InputError
from ankyra.logic.files import whole_file
from ankyra.logic.printer import show_value
from ankyra.logic.values import decimal_places

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".jsonl")
# A spreadsheet shows these as they are.
_PLAIN_ID = re.compile("0|[1-9][0-9]{0,10}")
_EXCEL_ROWS = 1 << 20


def require_target(path: str | os.PathLike[str], sources: Iterable[str | os.PathLike[str]]) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: the name of a table of decisions ends in one of {', '.join(SUFFIXES)}")
    if not Path(path).parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if os.path.exists(path) and any(os.path.exists(each) and os.path.samefile(path, each) for each in sources):
        raise InputError(f"{path} is read for these decisions; save them under another name")


def write_table(path: str | os.PathLike[str], header: list[str], rows: Iterable[Sequence[Any]]) -> None:
    """A cell is text, a number, a date or None."""
    suffix = Path(path).suffix.lower()
    with whole_file(path) as draft:
        if suffix == ".xlsx":
            _write_workbook(draft, header, rows)
        elif suffix in (".json", ".jsonl"):
            _write_json(draft, header, rows, suffix == ".json")
        else:
            _write_delimited(draft, header, rows, "," if suffix == ".csv" else "\t")


def _write_delimited(path: Path, header: list[str], rows: Iterable[Sequence[Any]], delimiter: str) -> None:
    @lru_cache(maxsize=4096)
    def text(cell: Any) -> str:
        if isinstance(cell, str) and _PLAIN_ID.fullmatch(cell):
            return cell
        if type(cell) is Fraction and decimal_places(cell) is None:
            return f"'{cell}"
        return "" if cell in (None, "") else write_cell(cell, "ank", for_spreadsheet=True)

    # Without its mark, Excel does not read a file as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(text, row) for row in chain([header], rows))


def _plain(cell: Any) -> Any:
    """A number stays one only where a float has its digits."""
    if isinstance(cell, int | Fraction):
        return cell if type(cell) is int and abs(cell) < 10**15 else _decimal(show_value(cell))
    return cell


def _decimal(text: str) -> float | str:
    return text if "/" in text or len(text) > 15 else float(text)


def _write_json(path: Path, header: list[str], rows: Iterable[Sequence[Any]], is_array: bool) -> None:
    import orjson

    lines = (orjson.dumps(dict(zip(header, map(_plain, row), strict=True))) for row in rows)
    path.write_bytes(b"[\n" + b",\n".join(lines) + b"\n]\n" if is_array else b"".join(line + b"\n" for line in lines))


def _write_workbook(path: Path, header: list[str], rows: Iterable[Sequence[Any]]) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "tmpdir": str(path.parent)}
    try:
        with Workbook(str(path), options) as book:
            page = book.add_worksheet("decisions")
            page.freeze_panes(1, 1)
            for at, name in enumerate(header):
                page.set_column(at, at, 70 if name.endswith(" reason") else max(14, len(name) + 2))
            for number, row in enumerate(chain([header], rows)):
                if number >= _EXCEL_ROWS:
                    raise InputError(f"a sheet holds {_EXCEL_ROWS:,} rows; save these as .csv")
                for at, cell in enumerate(map(_plain, row)):
                    is_text = isinstance(cell, str) or (isinstance(cell, date) and cell.year < 1901)
                    page.write_string(number, at, str(cell)) if is_text else page.write(number, at, cell)
    except FileCreateError as error:
        raise OSError(str(error)) from None
