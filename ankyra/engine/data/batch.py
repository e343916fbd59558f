"""Rows of one relation as columns of codes, and the forms in which they leave."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import Row

# A list of integers while the data is small, so that numpy is not loaded; otherwise a 1-D int32 array.
Codes: TypeAlias = Any


@dataclass(frozen=True, slots=True)
class Batch:
    """`arity` is None only where there is no row to tell it by."""

    symbols: Symbols
    arity: int | None
    size: int
    columns: list[Codes]

    def rows(self) -> list[Row]:
        columns = []
        for column in self.columns:
            codes = column if isinstance(column, list) else column.tolist()
            values = {code: self.symbols.decode(code) for code in set(codes)}
            columns.append(map(values.__getitem__, codes))
        return list(zip(*columns, strict=True)) if columns else [()] * self.size
