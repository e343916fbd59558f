"""Turns values into the 32-bit codes that tables hold, and back. Equal values, and only they, have equal codes."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from ankyra.engine.datalog.layout import INTERNED, NO_VALUE
from ankyra.logic.syntax import Syntax, Value

if TYPE_CHECKING:
    from ankyra.engine.datalog.symbol_table import SymbolTable


class Symbols:
    """A dictionary while values come one at a time. Once any come in bulk, it is a cache in front of a table."""

    def __init__(self) -> None:
        self._codes: dict[Value, int] = {}
        self._values: dict[int, Value] = {}
        self._table: SymbolTable | None = None

    def __len__(self) -> int:
        """How many values are interned. Their codes run up from INTERNED."""
        return len(self._codes) if self._table is None else self._table.size

    def encode(self, value: Value) -> int:
        if type(value) is int and -INTERNED <= value < INTERNED:
            return value
        if type(value) is date:
            return NO_VALUE + value.toordinal()
        if (code := self._codes.get(value)) is None:
            code = INTERNED + len(self._codes) if self._table is None else self._table.encode(value)
            self._codes[value], self._values[code] = code, value
        return code

    def decode(self, code: int) -> Value:
        if code < INTERNED:
            return code if code >= -INTERNED else date.fromordinal(code - NO_VALUE)
        value = self._values.get(code)
        return self.table().decode(code) if value is None else value

    def decode_all(self, codes: Sequence[int]) -> list[Value]:
        values = {code: self.decode(code) for code in set(codes)}
        return list(map(values.__getitem__, codes))

    def table(self) -> "SymbolTable":
        """The compiled table, which loads numba."""
        if self._table is None:
            from ankyra.engine.datalog.symbol_table import SymbolTable

            table = SymbolTable()
            for value in self._codes:
                table.encode(value)
            self._table = table
        return self._table

    def integers(self) -> Any:
        """An int64 for each interned value: the value if it is an integer below 2**62 in size, and otherwise 0."""
        return self.table().integers()

    def ranks(self, syntax: Syntax) -> Any:
        """A float64 for each interned value, such that a smaller float means a smaller value. NaN says nothing."""
        return self.table().ranks(with_names=syntax == "datalog")
