"""Finds the table in a grid of cells, under whatever title it has."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, compress
from typing import Any

from ankyra.logic.errors import InputError
from ankyra.policy.tables.headings import Inputs
from ankyra.policy.tables.sheets import Cell, Coded, Sheet, as_text, as_texts, different

HEADER_WITHIN = 30
_LINE_END = re.compile("\r\n?|\n")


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
    if usual > full and any(len(row) == full and not _is_blank(row) and as_texts(row) != header for row in rows):
        usual = full
    for at, row in enumerate(rows):
        if len(row) != full:
            if not is_ragged and not (len(row) in (usual, width) and _is_blank(row[full:])):
                faults[lines[at]] = f"it has {len(row)} cell{'s' * (len(row) > 1)}, and the header has {width}"
            rows[at] = [*row, *[""] * full][:full]
    cells = list(chain.from_iterable(rows))
    sheet = _of_columns(name, source, header, [cells[at::full] for at in range(full)], lines, inputs)
    sheet.faults = {at: faults[line] for at, line in enumerate(sheet.lines) if line in faults}
    return sheet


def of_plain_text(name: str, source: str, text: str, mark: str, inputs: Inputs) -> Sheet | None:
    """A quicker way for a long text with no quotes, if all lines below the header have its length."""
    import pyarrow as pa
    from pyarrow import csv

    top = [line.split(mark) for line in _LINE_END.split(text, HEADER_WITHIN)[:HEADER_WITHIN]]
    start, header = _header(source, top, range(1, len(top) + 1), inputs)
    data, names = text.rstrip("\r\n").encode(), list(map(str, range(len(header))))
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(use_threads=False, block_size=len(data) + 1, skip_rows=start + 1, column_names=names),
            csv.ParseOptions(delimiter=mark, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))),
        )
    except (pa.ArrowException, OverflowError):
        return None
    arrays = [column.combine_chunks() for column in table.columns]
    columns: list[Sequence[Cell]] = [Coded(each.dictionary.to_pylist(), each.indices.to_numpy()) for each in arrays]
    return _of_columns(name, source, header, columns, range(start + 2, start + 2 + table.num_rows), inputs)


def _header(source: str, rows: Sequence[Sequence[Cell]], lines: Sequence[int], inputs: Inputs) -> tuple[int, list[str]]:
    known, back = header_among(rows, inputs)
    start = -back if known else next((at for at, row in enumerate(rows) if not _is_blank(row)), 0)
    header = as_texts(rows[start]) if rows else []
    for at, texts in enumerate(map(as_texts, rows[:start])):
        if sum(map(bool, texts)) >= max(3, sum(map(bool, header)) - 1) and any(text[:1].isdigit() for text in texts):
            raise InputError(f"{source}, line {lines[at]}: this looks like a case, and is above the header; move it")
    return start, header


def _of_columns(
    name: str, source: str, header: list[str], columns: list[Sequence[Cell]], lines: Sequence[int], inputs: Inputs
) -> Sheet:
    if not header:
        return Sheet(name, source, [], [], [])
    if not {"", header[0]}.isdisjoint(as_texts(different(columns[0]))):
        pairs = zip(as_texts(list(columns[0])), zip(*columns, strict=True), strict=True)
        kept = [first not in ("", header[0]) or not (_is_blank(row) or as_texts(row) == header) for first, row in pairs]
        columns, lines = [list(compress(column, kept)) for column in columns], list(compress(lines, kept))
    sheet = Sheet(name, source, header, columns, lines)
    _require_one_header(sheet, inputs)
    return sheet


def _require_one_header(sheet: Sheet, inputs: Inputs) -> None:
    """Where one export is pasted under another, its columns may have another order, or other units."""
    titles = [text.casefold() for text in sheet.header]
    first = sheet.columns[next((at for at, title in enumerate(titles) if title), 0)]
    openings = {*filter(None, titles), "case", "id"}
    if openings.isdisjoint(map(str.casefold, as_texts(different(first)))):
        return
    for row, text in enumerate(as_texts(list(first))):
        cells = [as_text(column[row]) for column in sheet.columns] if text.casefold() in openings else []
        if inputs.known(cells) > 1 and list(map(str.casefold, cells)) != titles:
            raise InputError(f"{sheet.place(row)}: this is a second header, unlike the first; give it its own file")


def _is_blank(row: Iterable[Cell]) -> bool:
    return all(type(cell) is str and not cell.strip() for cell in row)
