"""Encodes one column in Python, a distinct item at a time, and chooses when the compiled passes are worth loading."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from ankyra.engine.data.values import NoValueError, to_value
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.syntax import Value

# Items that Python encodes in about the time that loading numba takes, or that a compiled pass takes to start.
ITEMS_BEFORE_LOADING = 200_000
ITEMS_BEFORE_SWITCHING = 200

Read = Callable[[Any], Value]


def is_bulk(items: int) -> bool:
    return items >= (ITEMS_BEFORE_SWITCHING if "numba" in sys.modules else ITEMS_BEFORE_LOADING)


def encode_items(items: Sequence[Any], symbols: Symbols, read: Read = to_value) -> list[int]:
    kinds = set(map(type, items))
    if kinds == {int} and min(items) >= -INTERNED and max(items) < INTERNED:
        return list(items)
    try:
        # Items of different types can be equal, as True and 1 are, and some cannot be hashed.
        if len(kinds) != 1 or kinds.pop().__name__ not in ("str", "int", "float", "float32", "date"):
            return [symbols.encode(read(item)) for item in items]
        codes = {item: symbols.encode(read(item)) for item in dict.fromkeys(items)}
        return list(map(codes.__getitem__, items))
    except NoValueError:
        for row, item in enumerate(items):
            try:
                read(item)
            except NoValueError as error:
                error.row = row
                raise error from None
        raise
