"""Reads an Excel workbook: what each cell holds, and the unit that its format shows."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from ankyra.logic.errors import InputError
from ankyra.logic.values import exact
from ankyra.policy.tables.grids import of_rows
from ankyra.policy.tables.headings import Inputs
from ankyra.policy.tables.numbers import CURRENCIES
from ankyra.policy.tables.sheets import Bad, Cell, Number, Sheet, as_cell

MAX_UNPACKED = 1 << 30
_UNCALCULATED = Bad("it is a formula with no value; open the workbook in a spreadsheet, and save it again")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
# As in `0.0,"kg"`, which shows a thousandth, and `[>999]0,"kg";0"g"`.
_RESCALED = re.compile(r"[0#],+(?![0#?,])|\[[<>]")
_SHOWN = re.compile(r'\[\$([^-\]]*)[^\]]*\]|"([^"]*)"|\[[^\]]*\]|[_*].|\\(.)|([%$€£¥₹₽])')


def read_workbook(path: Path, inputs: Inputs) -> list[Sheet]:
    try:
        with ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_UNPACKED:
                raise InputError(f"{path} unpacks to more than 1 GB; save its sheets as CSV")
            is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
        with warnings.catch_warnings(action="ignore"):
            return list(_sheets(path, inputs, is_stale))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file causes.
        raise InputError(f"{path} is damaged, has a password, or is no .xlsx workbook: {error}") from None


def _sheets(path: Path, inputs: Inputs, is_stale: bool) -> Iterator[Sheet]:
    """A program that writes formulas gives them no value, or else 0 and a note that the workbook is stale."""
    with (
        closing(load_workbook(path, read_only=True)) as book,
        closing(load_workbook(path, True, data_only=True)) as kept,
    ):
        for page in book.worksheets:
            rows = [list(map(_cell, row)) for row in _rows(page)]
            if any(cell is _UNCALCULATED for row in rows for cell in row):
                for row, values in zip(rows, _rows(kept[page.title]), strict=True):
                    for at, each in enumerate(values):
                        is_lacking = (each.value is None and each.data_type == "n") or (is_stale and each.value == 0)
                        row[at] = row[at] if is_lacking else _cell(each)
            _fill_merged(page, rows)
            is_spare = len(book.worksheets) > 1
            name = page.title if is_spare or not inputs.listed(path.stem) else path.stem
            sheet = of_rows(name, f"{path}, sheet {page.title}", rows, range(1, len(rows) + 1), inputs, is_ragged=True)
            sheet.counts, sheet.epoch, sheet.is_spare = "row", book.epoch.date(), is_spare
            if page.sheet_state != "visible" and (inputs.listed(name) or any(map(inputs.heading, sheet.header))):
                raise InputError(f"{sheet.source} is hidden, and gives inputs; unhide it if it counts, or delete it")
            yield sheet


def _rows(page: Any) -> Any:
    # The size that a file states is often wrong.
    page.reset_dimensions()
    return page.iter_rows()


def _fill_merged(page: Any, rows: list[list[Cell]]) -> None:
    """A cell that spans several rows speaks for each. When it streams a sheet, openpyxl does not list those."""
    with page._get_source() as source:
        spans = _MERGED.findall(source.read())
    for left, top, _, bottom in (range_boundaries(span.decode()) for span in spans):
        for row in rows[top:bottom] if len(rows) > top and len(rows[top - 1]) >= left else ():
            row += [""] * (left - len(row))
            row[left - 1] = rows[top - 1][left - 1]


def _cell(cell: Any) -> Cell:
    if cell.data_type == "f":
        return _UNCALCULATED
    # Excel shows 15 digits. Any more are the noise of its binary arithmetic.
    found = as_cell(float(f"{cell.value:.15g}") if type(cell.value) is float else cell.value)
    if type(found) is not Number:
        return found
    if re.fullmatch("00+", form := cell.number_format or "") and type(found.amount) is int:
        return f"{found.amount:0{len(form)}}"
    unit, is_scaled = _unit_shown(form)
    if unit and _RESCALED.search(form) and not unit.startswith(tuple(CURRENCIES)):
        return Bad("its format shows another number or unit than it holds; give it a plain format")
    return Number(exact(found.amount * 100) if is_scaled else found.amount, unit)


@lru_cache(maxsize=256)
def _unit_shown(form: str) -> tuple[str | None, bool]:
    """The words or the sign in a number's format, and whether it shows a hundred times the number."""
    parts = _SHOWN.findall(form.partition(";")[0])
    return "".join(map("".join, parts)).strip(" ()-+\xa0") or None, any(part[3] == "%" for part in parts)
