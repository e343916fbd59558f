"""Encodes a CSV, TSV or .facts file, a block at a time.

The standard library's reader defines what a file means, and gives the line of any fault. A large file's blocks are
read in bulk where they are regular enough for the two ways to agree.
"""

import csv
import unicodedata
import warnings
from collections.abc import Collection, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from ankyra.engine.data.batch import Batch, Codes
from ankyra.engine.data.cells import doubt_about, is_name, read_cell
from ankyra.engine.data.columns import encode_items, is_bulk
from ankyra.engine.data.formats import Format
from ankyra.engine.data.headers import cell_like_values, is_among
from ankyra.engine.data.records import Records, open_text
from ankyra.engine.data.values import NoValueError
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.errors import InputError, TheoryWarning
from ankyra.logic.syntax import Syntax

_BYTES_PER_CELL = 8
_HARD_SPACE = "\N{NO-BREAK SPACE}"


def encode_text(
    path: Path, form: Format, arities: Collection[int], symbols: Symbols, syntax: Syntax, wanted: Sequence[str] | None
) -> Batch:
    in_bulk = is_bulk(path.stat().st_size // _BYTES_PER_CELL)
    with open_text(path) as file:
        records = Records(file, form, arities, wanted)
        if not records.names:
            return Batch.empty(symbols, arities)
        parts, has_hard_space = [], False
        try:
            for block in records.blocks():
                parts.append(_encode_block(block, records, symbols, syntax, in_bulk))
                has_hard_space |= _HARD_SPACE in block
        except (csv.Error, InputError, NoValueError, UnicodeError):
            _raise_first_fault(records, syntax)
            raise
        columns = [_joined([part[at] for part in parts], in_bulk) for at in range(len(records.chosen))]
        if form.for_spreadsheet and wanted is None:
            _require_header(records, columns, symbols)
        doubts = [
            _question_names(records, *each, symbols, syntax) for each in zip(records.chosen, columns, strict=True)
        ]
        doubts += [_question_header(records, columns, symbols), _first_hard_space(records) if has_hard_space else None]
        for doubt in filter(None, doubts):
            warnings.warn(f"{path}: {doubt}", TheoryWarning, stacklevel=2)
    return Batch(symbols, len(columns), len(columns[0]), columns)


def _encode_block(block: str, records: Records, symbols: Symbols, syntax: Syntax, in_bulk: bool) -> list[Codes]:
    if "\0" in block:
        raise UnicodeError
    if in_bulk:
        from ankyra.engine.data.regular import encode_regular

        if columns := encode_regular(block, records, symbols, syntax):
            return columns
    rows, read = records.rows_of(block), partial(read_cell, syntax=syntax)
    return [encode_items([row[at] for row in rows], symbols, read) for at in records.chosen]


def _joined(parts: list[Codes], in_bulk: bool) -> Codes:
    if not (in_bulk and parts):
        return list(chain.from_iterable(parts))
    import numpy as np

    return np.concatenate([np.asarray(part, np.int32) for part in parts])


def _raise_first_fault(records: Records, syntax: Syntax) -> None:
    for line, position, cell in records.cells():
        try:
            read_cell(cell, syntax)
        except NoValueError as error:
            raise InputError(f"{records.place(line, position)}: {error}") from None


def _question_names(records: Records, position: int, codes: Codes, symbols: Symbols, syntax: Syntax) -> str | None:
    """A name where a number or a date was meant gives wrong answers in silence. Raises, or returns any warning."""
    count, first = _names_among(codes, symbols)
    if not records.form.for_spreadsheet and len(first) > 1 and first[0] == first[-1] == '"':
        return f"column {position + 1}: a .facts file has no quoting, so the quotes of {first:.60} are part of the name"
    among_numbers, outnumbered = count < len(codes), 2 * count < len(codes)
    if not count or not (outnumbered or doubt_about(first, among_numbers)):
        return None
    stray = doubted = None
    for line, at, cell in records.cells():
        if at != position or not is_name(cell, syntax):
            continue
        if doubt := doubt_about(cell, among_numbers):
            doubted = (
                doubted or f"{records.place(line, at)}: {cell!r:.60} {doubt}. If it is text, write '{cell.strip()}"
            )
        elif not outnumbered:
            return None
        elif not (cell.startswith("'") or cell.strip().isdigit()):
            stray = stray or f"{records.place(line, at)}: {cell!r:.60} is read as a name, unlike most of its column"
    if doubted:
        raise InputError(doubted)
    return stray


def _require_header(records: Records, columns: list[Codes], symbols: Symbols) -> None:
    if cell := cell_like_values([unicodedata.normalize("NFC", name) for name in records.names], columns, symbols):
        raise InputError(
            f"the first line must be a header, but its {cell!r:.60} looks like the values below it; add a line of "
            "names. If it is the header, rename its columns or give their names as `columns`"
        )


def _question_header(records: Records, columns: list[Codes], symbols: Symbols) -> str | None:
    """Joined files may repeat their header."""
    names = [records.names[at] for at in records.chosen]
    if all(name and is_among(name, columns, symbols) for name in names):
        return f"the first line is read as a header, but its names are among the values too: {', '.join(names):.100}"
    return None


def _first_hard_space(records: Records) -> str | None:
    for line, position, cell in records.cells():
        if _HARD_SPACE in cell:
            return f"{records.place(line, position)}: {cell!r:.60} has a no-break space, which no plain space matches"
    return None


def _names_among(codes: Codes, symbols: Symbols) -> tuple[int, str]:
    """How many of the values are names, and the first of them."""
    if isinstance(codes, list):
        names = [value for value in symbols.decode_all(codes) if isinstance(value, str)]
        return len(names), names[0] if names else ""
    count, first = symbols.table().count_names(codes)
    return count, str(symbols.decode(first)) if count else ""
