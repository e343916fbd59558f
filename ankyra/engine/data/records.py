"""The shape of a CSV, TSV or .facts file: its delimiter, its header, and its rows of cells with their lines."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from io import StringIO
from pathlib import Path
from typing import Any, TextIO

from ankyra.engine.data.cells import BLANKS, is_name
from ankyra.engine.data.formats import Format, counted, positions_of, require_arity
from ankyra.logic.errors import InputError

BLOCK = 1 << 18
_LONGEST_CELL = 2**31 - 1
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")

Numbered = Iterator[tuple[int, list[str]]]


def open_text(path: Path) -> TextIO:
    """Bytes that are not text pass as surrogates, so that their line can be told."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    return path.open(encoding=encoding, errors="surrogateescape", newline="")


def _is_blank(record: list[str]) -> bool:
    return not "".join(record).strip(BLANKS)


class Records:
    """`names` has one for each column, empty if there is no header. A .facts file with no rows has no columns.

    `chosen` are the positions of the columns to read: those `wanted` by name, or else all.
    """

    def __init__(self, file: TextIO, form: Format, arities: Collection[int], wanted: Sequence[str] | None) -> None:
        csv.field_size_limit(_LONGEST_CELL)
        self._file, self.form = file, form
        self.delimiter = self._choose_delimiter()
        line, first = next((each for each in self._numbered() if not _is_blank(each[1])), (0, []))
        self.names = [cell.strip(BLANKS) for cell in first]
        # Some programs end every line with a delimiter.
        while self.names and not self.names[-1] and (form.for_spreadsheet or len(self.names) not in arities):
            self.names.pop()
        self.chosen: Sequence[int] = range(len(self.names))
        if form.for_spreadsheet and not self.names:
            raise InputError("the file is empty; one with no rows still has its header")
        if wanted is not None:
            self.chosen = positions_of(wanted, self.names if form.for_spreadsheet else [], arities)
        elif form.for_spreadsheet:
            self._check_header(line, arities)
        elif first:
            require_arity(f"line {line} has", len(self.names), arities, ". Tabs separate the values of a .facts file")
            self.names = [""] * len(self.names)
            file.seek(0)

    def _choose_delimiter(self) -> str:
        """Spreadsheets in much of the world write CSV with semicolons."""
        header = re.sub('"[^"]*"', "", next(filter(str.strip, iter(self._file.readline, "")), ""))
        return next(filter(header.__contains__, self.form.delimiters), self.form.delimiters[0])

    def _check_header(self, line: int, arities: Collection[int]) -> None:
        hint = ". The file must start with its header, and have just the relation's columns"
        require_arity(f"line {line}, the header, has", len(self.names), arities, hint)
        for position, name in enumerate(self.names, 1):
            if not is_name(name, "ank"):
                found = f"is {name:.60}" if name else "has no name"
                raise InputError(
                    f"line {line} must be a header, and its column {position} {found}; add a line of names"
                )

    def blocks(self) -> Iterator[str]:
        """The text after the header, in pieces that end with a row that is not blank."""
        pieces: list[str] = []
        quotes = 0
        while piece := self._file.read(BLOCK) + self._file.readline():
            pieces.append(piece)
            quotes += piece.count('"') if self.form.for_spreadsheet and '"' in piece else 0
            last_line = piece[-200:].splitlines()[-1]
            if quotes % 2 == 0 and last_line.strip(f'{BLANKS}{self.delimiter}"'):
                yield "".join(pieces)
                pieces.clear()
        if pieces:
            yield "".join(pieces)

    def rows_of(self, block: str) -> list[list[str]]:
        """The lines that its errors name are counted from the start of the block."""
        return [row for _, row in self._rows(enumerate(self._reader(StringIO(block, newline="")), 1))]

    def cells(self) -> Iterator[tuple[int, int, str]]:
        """Reads the file again, for each cell with its line and its position. Raises at the first faulty line."""
        numbered = self._numbered()
        if self.form.for_spreadsheet:
            next(record for _, record in numbered if not _is_blank(record))
        for line, row in self._rows(numbered):
            yield from ((line, position, row[position]) for position in self.chosen)

    def place(self, line: int, position: int) -> str:
        name = self.names[position]
        return f"line {line}, column {position + 1}{f' ({name:.60})' if name else ''}"

    def _reader(self, lines: Iterable[str]) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if self.form.for_spreadsheet else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=True)

    def _numbered(self) -> Numbered:
        """Each record from the start of the file, with the line on which it begins."""
        self._file.seek(0)
        records, line = self._reader(iter(self._file.readline, "")), 1
        try:
            for record in records:
                if stray := _NOT_TEXT.search("".join(record)):
                    cause = "has a NUL character" if stray[0] == "\0" else "is not UTF-8"
                    raise InputError(f"line {line} {cause}; save the file as UTF-8 text")
                yield line, record
                line = records.line_num + 1
        except csv.Error as error:
            hint = 'a quoted cell must end with its quote, and a quote inside it is written ""'
            raise InputError(f"line {line}: {error}; {hint}") from None

    def _rows(self, numbered: Numbered) -> Numbered:
        """A blank line states nothing. But in one column it is a missing value, unless only blank lines follow."""
        arity, gap = len(self.names), None
        for line, record in numbered:
            if len(record) != arity or not record[0].strip(BLANKS):
                if _is_blank(record):
                    gap = gap or line
                    continue
                if len(record) < arity or not _is_blank(record[arity:]):
                    first = "the header" if self.form.for_spreadsheet else "the first row"
                    raise InputError(f"line {line} has {counted(len(record))}, and {first} has {arity}")
            if gap and arity == 1:
                yield gap, [""]
            yield line, record
