"""A table as it was found, in a file or in memory, before its cells are given a meaning."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypeVar

from ankyra.engine.data.values import MISSING, NoValueError, to_value
from ankyra.logic.printer import show_value


class Number(NamedTuple):
    """A number that needs no parsing, with the unit that a spreadsheet shows beside it."""

    amount: int | Fraction
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Bad:
    """Why a cell has no meaning. It never quotes another cell, which may be another case's."""

    cause: str


@dataclass(eq=False, slots=True)
class Nested:
    """A list or an object inside a record."""

    content: Sequence[Any] | Mapping[Any, Any]


Cell: TypeAlias = str | Number | Bad | Nested
_Meaning = TypeVar("_Meaning")


@dataclass(eq=False)
class Coded(Sequence[Cell]):
    """A long column as its different cells, and an array of each row's position among those."""

    cells: list[Cell]
    codes: Any

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: Any) -> Any:
        return self.cells[self.codes[row]]

    def __iter__(self) -> Iterator[Cell]:
        return iter(by_row(self, self.cells))


def different(column: Sequence[Cell]) -> list[Cell]:
    """In the order in which they first come."""
    return column.cells if isinstance(column, Coded) else list(dict.fromkeys(column))


def by_row(column: Sequence[Cell], meanings: list[_Meaning]) -> list[_Meaning]:
    """Given a meaning for each of the `different` cells."""
    if not isinstance(column, Coded):
        return list(map(dict(zip(different(column), meanings, strict=True)).__getitem__, column))
    import numpy as np

    return np.fromiter(meanings, object, len(meanings))[column.codes].tolist()  # type: ignore[no-any-return]


@dataclass(eq=False)
class Sheet:
    # The file's stem or the sheet's title, which may name an input.
    name: str
    source: str
    header: list[str]
    columns: list[Sequence[Cell]]
    lines: Sequence[int]
    counts: str = "line"
    # By row, what is wrong with the whole of it.
    faults: dict[int, str] = field(default_factory=dict)
    # Whether 1.234 may be taken to have a decimal point. With semicolons it is as likely to be 1234.
    has_points: bool = True
    # Day 0, where a date may be a spreadsheet's serial number.
    epoch: date | None = None
    # One of several in a file, so it may be just notes.
    is_spare: bool = False
    file: Path | None = None
    # Of records, each different set of keys that one has.
    key_sets: Collection[Collection[str]] = ()

    def sound_texts(self, position: int) -> list[str]:
        """A column's different texts, but for those that may have slipped into it from another."""
        cells = self.columns[position]
        if self.faults:
            cells = [cell for row, cell in enumerate(cells) if row not in self.faults]
        return [cell for cell in different(cells) if isinstance(cell, str)]

    def place(self, row: int, position: int | None = None) -> str:
        line = f"{self.source}, {self.counts} {self.lines[row]}"
        if position is None:
            return line
        name = f"{self.header[position]:.60}"
        return f"{line}, column {position + 1} ({name})" if self.counts in ("line", "row") else f"{line}, {name}"


def as_cell(item: object) -> Cell:
    """A date or a truth becomes its text, which has one meaning. What is missing becomes empty."""
    if isinstance(item, str | Bad):
        return item
    if type(item) is int and item.bit_length() < 64:
        return Number(item)
    if type(item).__name__ == "bool":
        return str(item).lower()
    if isinstance(item, Mapping | list | tuple | set | frozenset) or type(item).__name__ == "ndarray":
        return Nested(item if isinstance(item, Mapping) else list(item))  # type: ignore[call-overload]
    if type(item).__name__ == "datetime64":
        item = item.astype("datetime64[us]").item()  # type: ignore[attr-defined]
    if isinstance(item, datetime) and item == item:
        return item.isoformat() if item.time() != time() else item.date().isoformat()
    try:
        value = to_value(item)
    except NoValueError as error:
        return "" if str(error).endswith(MISSING) else Bad(str(error))
    return Number(value) if isinstance(value, int | Fraction) else str(value)


def as_text(cell: Cell) -> str:
    """A heading or an id."""
    if type(cell) is Number:
        return show_value(cell.amount)
    return (
        unicodedata.normalize("NFC", cell).strip().strip("\ufeff\u200b").encode(errors="replace").decode()
        if isinstance(cell, str)
        else ""
    )


def as_texts(cells: Sequence[Any]) -> list[str]:
    with suppress(TypeError):
        if "".join(cells).isascii():
            return list(map(str.strip, cells))
    return list(map(as_text, cells))


def of_records(name: str, source: str, records: Iterable[object], counts: str = "record") -> Sheet:
    """A key that a record lacks is an empty cell."""
    records = list(records)
    faults = {
        row: each.cause if isinstance(each, Bad) else "it must be an object, with a key for each input"
        for row, each in enumerate(records)
        if not isinstance(each, Mapping)
    }
    rows = [each if isinstance(each, Mapping) else {} for each in records]
    key_sets = dict.fromkeys(map(tuple, rows))
    keys = dict.fromkeys(key for each in key_sets for key in each)
    columns: list[Sequence[Cell]] = [[as_cell(row.get(key, "")) for row in rows] for key in keys]
    sheet = Sheet(name, source, list(map(str, keys)), columns, range(1, len(rows) + 1), counts, faults)
    sheet.key_sets = [set(map(str, each)) for each in key_sets]
    return sheet


def of_frame(name: str, source: str, frame: Any) -> Sheet:
    """From pandas, or from anything with Arrow's stream interface. A pandas index counts if it has a name."""
    if hasattr(frame, "reset_index"):
        whole = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
        # Through numpy a float32 keeps its own shortest decimal.
        found = [(key, each.to_numpy() if each.dtype == "float32" else each.tolist()) for key, each in whole.items()]
    else:
        import pyarrow as pa

        table = pa.table(frame)
        pairs = zip(table.column_names, table.columns, strict=True)
        found = [(key, each.to_numpy() if each.type == pa.float32() else each.to_pylist()) for key, each in pairs]
    columns: list[Sequence[Cell]] = [list(map(as_cell, items)) for _, items in found]
    return Sheet(name, source, [str(key) for key, _ in found], columns, range(1, len(found and columns[0]) + 1), "row")
