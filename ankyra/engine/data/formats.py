"""The kinds of file that hold a relation."""

import os
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from ankyra.logic.errors import InputError


class Format(NamedTuple):
    """The first delimiter is the one written. A spreadsheet's file has a header, and may put a cell in quotes."""

    delimiters: str
    for_spreadsheet: bool


PARQUET = Format("", False)
FORMATS = {
    ".csv": Format(",;\t", True),
    ".tsv": Format("\t,;", True),
    ".facts": Format("\t", False),
    ".parquet": PARQUET,
}


def format_of(path: str | os.PathLike[str]) -> Format:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a file is named by a string or a path, not {type(path).__name__}")
    if (found := FORMATS.get(Path(path).suffix.lower())) is None:
        raise InputError(f"{path}: the name of a file of facts ends in one of {', '.join(FORMATS)}")
    return found


def counted(values: int) -> str:
    return "1 value" if values == 1 else f"{values} values"


def require_arity(subject: str, found: int, arities: Collection[int], hint: str = "") -> None:
    if found not in arities:
        wanted = " or ".join(map(str, sorted(arities)))
        raise InputError(f"{subject} {counted(found)}; the theory has {wanted}{hint}")


def positions_of(wanted: Sequence[str], names: Sequence[str], arities: Collection[int]) -> list[int]:
    """Where the wanted columns stand among a file's, whatever the case of their letters."""
    if isinstance(wanted, str) or not all(isinstance(name, str) for name in wanted):
        raise InputError(f"`columns` is a list of names, not {wanted!r:.100}")
    require_arity("`columns` names", len(wanted), arities)
    folded, positions = [_folded(name) for name in names], []
    for name in wanted:
        if (count := folded.count(_folded(name))) != 1:
            there = f"it has {', '.join(names):.200}" if names else "it has no header"
            raise InputError(f"the file has {'several columns' if count else 'no column'} named {name}; {there}")
        positions.append(folded.index(_folded(name)))
    return positions


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
