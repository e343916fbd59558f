"""Finds the table in a grid of cells, under whatever title it has."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, compress, repeat
from typing import Any

from ankyra.logic.errors import InputError
from ankyra.policy.tables.headings import Inputs
from ankyra.policy.tables.sheets import Cell, Sheet, as_text, as_texts

HEADER_WITHIN = 30


def header_among(rows: Sequence[Sequence[Cell]], inputs: Inputs) -> tuple[int, int]:
    """The most headings that one of the first rows has, and minus the position of the first such row."""
    return max(((inputs.known(map(as_text, row)), -at) for at, row in enumerate(rows[:HEADER_WITHIN])), default=(0, 0))


def of_rows(
    name: str, source: str, rows: list[list[Any]], lines: Sequence[int], inputs: Inputs, is_ragged: bool
) -> Sheet:
    """Leaves out what stands above the header, empty rows, and repeats of the header.

    Unless rows are ragged by nature, one whose length is not the usual may have its cells in the wrong columns.
    """
    start, header = _header(source, rows, lines, inputs)
    rows, lines = rows[start + 1 :], lines[start + 1 :]
    lengths, faults = Counter(map(len, rows)), {}
    width = max((at for at, text in enumerate(header, 1) if text), default=0)
    header += [""] * (max(lengths, default=0) - len(header) if is_ragged else 0)
    full = len(header)
    # Some programs end each row with a delimiter, but not the header.
    usual = max((length for length in lengths if length >= width), key=lambda n: (lengths[n], n == full), default=full)
    for at, row in enumerate(rows):
        if len(row) != full:
            if not is_ragged and not (len(row) in (usual, width) and _is_blank(row[full:])):
                faults[lines[at]] = f"it has {len(row)} cell{'s' * (len(row) > 1)}, and the header has {width}"
            rows[at] = [*row, *[""] * full][:full]
    sheet = _of_cells(name, source, header, list(chain.from_iterable(rows)), lines)
    sheet.faults = {at: faults[line] for at, line in enumerate(sheet.lines) if line in faults}
    return sheet


def of_plain_lines(name: str, source: str, lines: list[str], mark: str, inputs: Inputs) -> Sheet | None:
    """A quicker way for lines with no quotes, if all below the header have its length."""
    start, header = _header(
        source, [line.split(mark) for line in lines[:HEADER_WITHIN]], range(1, len(lines) + 1), inputs
    )
    body = lines[start + 1 :]
    if set(map(str.count, body, repeat(mark))) != {len(header) - 1}:
        return None
    return _of_cells(name, source, header, mark.join(body).split(mark), range(start + 2, len(lines) + 1))


def _header(source: str, rows: Sequence[Sequence[Cell]], lines: Sequence[int], inputs: Inputs) -> tuple[int, list[str]]:
    known, back = header_among(rows, inputs)
    start = -back if known else next((at for at, row in enumerate(rows) if not _is_blank(row)), 0)
    header = as_texts(rows[start]) if rows else []
    for at, texts in enumerate(map(as_texts, rows[:start])):
        if sum(map(bool, texts)) >= max(3, sum(map(bool, header)) - 1) and any(text[:1].isdigit() for text in texts):
            raise InputError(f"{source}, line {lines[at]}: this looks like a case, and is above the header; move it")
    return start, header


def _of_cells(name: str, source: str, header: list[str], cells: list[Any], lines: Sequence[int]) -> Sheet:
    """The cells run row by row."""
    if not (width := len(header)):
        return Sheet(name, source, [], [], [])
    columns: list[Sequence[Cell]] = [cells[at::width] for at in range(width)]
    firsts = as_texts(columns[0])
    if "" in firsts or header[0] in firsts:
        rows = (cells[at * width : (at + 1) * width] for at in range(len(lines)))
        pairs = zip(firsts, rows, strict=True)
        kept = [first not in ("", header[0]) or not (_is_blank(row) or as_texts(row) == header) for first, row in pairs]
        columns, lines = [list(compress(column, kept)) for column in columns], list(compress(lines, kept))
    return Sheet(name, source, header, columns, lines)


def _is_blank(row: Iterable[Cell]) -> bool:
    return all(type(cell) is str and not cell.strip() for cell in row)
