"""Turns values into the 32-bit codes that tables hold, and back. Equal values, and only they, have equal codes."""

from datetime import date
from fractions import Fraction
from itertools import count, filterfalse
from math import nan

from ankyra.engine.datalog.layout import INTERNED, NO_VALUE
from ankyra.logic.syntax import Syntax, Value
from ankyra.logic.values import INFIMUM, order_key

_GREATEST_NUMBER_RANK = 10**290
_FIRST_NAME_RANK = 1e291


class Symbols:
    def __init__(self) -> None:
        self.values: list[Value] = []
        self.codes: dict[Value, int] = {}

    def __len__(self) -> int:
        return len(self.values)

    def encode(self, value: Value) -> int:
        if type(value) is int and -INTERNED <= value < INTERNED:
            return value
        if type(value) is date:
            return NO_VALUE + value.toordinal()
        if (code := self.codes.get(value)) is None:
            code = self.codes[value] = INTERNED + len(self.values)
            self.values.append(value)
        return code

    def encode_names(self, names: list[str]) -> list[int]:
        """As `encode`, with no Python step for each name."""
        new = list(filterfalse(self.codes.__contains__, dict.fromkeys(names)))
        self.codes.update(zip(new, count(INTERNED + len(self.values))))
        self.values += new
        return list(map(self.codes.__getitem__, names))

    def decode(self, code: int) -> Value:
        if code >= INTERNED:
            return self.values[code - INTERNED]
        return code if code >= -INTERNED else date.fromordinal(code - NO_VALUE)

    def ranks(self, syntax: Syntax) -> list[float]:
        """A float for each interned value, such that a smaller float means a smaller value."""
        names = sorted((v for v in self.values if isinstance(v, str)), key=order_key) if syntax == "datalog" else []
        places = {name: _FIRST_NAME_RANK * (place + 1) for place, name in enumerate(names) if name != INFIMUM}
        return [
            float(max(-_GREATEST_NUMBER_RANK, min(value, _GREATEST_NUMBER_RANK)))
            if isinstance(value, int | Fraction)
            else places.get(str(value), nan)
            for value in self.values
        ]
