"""Tells a first line that is a row from one that is a header, by the values beneath it. A lost row goes unnoticed."""

import re
from collections.abc import Sequence

from ankyra.engine.data.batch import Codes
from ankyra.engine.datalog.symbols import Symbols

_SAMPLE = 200
_DIGITS, _WORDS = re.compile(r"\d+"), re.compile(r"[\w.]+")
# An address or a code, such as a heading seldom is.
_CODED = re.compile(r"^[\d+/]|\w@\w|://|\d\D*\d\D*\d")
# What `save` writes when it is given no names.
_OWN_HEADING = re.compile(r"column_\d+")


def cell_like_values(header: Sequence[str], columns: list[Codes], symbols: Symbols) -> str | None:
    """One of the header's cells, if more of them look like values than unlike, and at least a third do."""
    alike, unlike = [], 0
    for cell, column in zip(header, columns, strict=True):
        sample = symbols.decode_all(list(map(int, column[:: len(column) // _SAMPLE + 1])))
        names = [value for value in sample if isinstance(value, str)]
        if not names or _OWN_HEADING.fullmatch(cell):
            return None
        if _style(cell) not in map(_style, names):
            unlike += 1
        elif _resembles(cell, names) or is_among(cell, columns, symbols):
            alike.append(cell)
    return alike[0] if len(alike) > unlike and 3 * len(alike) >= len(header) else None


def is_among(cell: str, columns: list[Codes], symbols: Symbols) -> bool:
    return any(symbols.encode(cell) in column for column in columns)


def _resembles(cell: str, names: list[str]) -> bool:
    """As `p1` does `p27`, and as an address does others with its punctuation."""
    if _CODED.search(cell):
        return _WORDS.sub("", cell) in [_WORDS.sub("", name) for name in names if _CODED.search(name)]
    return _DIGITS.sub("0", cell) in [_DIGITS.sub("0", name) for name in names]


def _style(name: str) -> tuple[bool, bool]:
    return name[:1].isupper(), bool(_DIGITS.search(name))
