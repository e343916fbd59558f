"""Rows of one relation as columns of codes, and the forms in which they leave."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.conditions import Row
from ankyra.logic.errors import InputError
from ankyra.logic.syntax import Syntax

# A list of integers while the data is small, so that numpy is not loaded; otherwise a 1-D int32 array.
Codes: TypeAlias = Any


@dataclass(frozen=True, slots=True)
class Batch:
    """`arity` is None only where there is no row to tell it by."""

    symbols: Symbols
    arity: int | None
    size: int
    columns: list[Codes]

    @classmethod
    def empty(cls, symbols: Symbols, arities: Collection[int]) -> "Batch":
        arity = min(arities) if len(arities) == 1 else None
        return cls(symbols, arity, 0, [[] for _ in range(arity or 0)])

    def rows(self) -> list[Row]:
        if not self.columns:
            return [()] * self.size
        if isinstance(self.columns[0], list):
            return list(zip(*map(self.symbols.decode_all, self.columns), strict=True))
        from ankyra.engine.data.exporting import as_numpy

        return list(zip(*(as_numpy(column, self.symbols).tolist() for column in self.columns), strict=True))

    def to_numpy(self) -> Any:
        """A 2-D array: of int64 if every value fits one, and otherwise of the values themselves."""
        import numpy as np

        from ankyra.engine.data.exporting import as_numpy

        columns = [as_numpy(column, self.symbols) for column in self.columns]
        return np.column_stack(columns) if columns else np.empty((self.size, 0), np.int64)

    def to_arrow(self, names: Sequence[str] | None = None) -> Any:
        from ankyra.engine.data.exporting import as_table

        return as_table(self.columns, self.symbols, self._names(names))

    def to_pandas(self, names: Sequence[str] | None = None) -> Any:
        from ankyra.engine.data.exporting import as_frame

        return as_frame(self.columns, self.symbols, self._names(names))

    def to_polars(self, names: Sequence[str] | None = None) -> Any:
        from ankyra.engine.data.exporting import as_polars

        return as_polars(self.columns, self.symbols, self._names(names))

    def save(self, path: str | os.PathLike[str], syntax: Syntax, names: Sequence[str] | None = None) -> None:
        from ankyra.engine.data.saving import save

        save(self.columns, self.symbols, self._names(names), path, syntax)

    def _names(self, names: Sequence[str] | None) -> list[str]:
        if not self.columns:
            raise InputError("a relation with no arguments makes no table; `count` says whether it holds")
        if names is None:
            return [f"column_{number}" for number in range(1, len(self.columns) + 1)]
        given = [] if isinstance(names, str) else list(names)
        if not all(isinstance(name, str) and name for name in given) or {len(given), len(set(given))} != {self.arity}:
            raise InputError(f"`columns` must be {self.arity} different names, not {names!r:.100}")
        return given
