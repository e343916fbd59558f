"""Spreads a column whose cells hold lists into a table of its own, with a row for each item."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from ankyra.logic.errors import InputError
from ankyra.logic.policy.kinds import Kind, Signature
from ankyra.policy.tables.headings import Heading, kinds_of, slots_of
from ankyra.policy.tables.numbers import fits, unit_for
from ankyra.policy.tables.sheets import Bad, Cell, Nested, Sheet, as_cell


def spread(sheet: Sheet, position: int, heading: Heading, signature: Signature) -> tuple[Sheet, list[int]]:
    """The table, and for each of its rows the row that it came from."""
    if heading.note and not _is_about_values(heading.note, kinds_of(signature)[-1]):
        hint = f"give {signature.name} a table of its own, or one column with all of it"
        raise InputError(f"{sheet.source}: the column {sheet.header[position]:.60} has only part of an input; {hint}")
    slots = [*signature.parameters, signature.name][: len(kinds_of(signature))]
    slots[-1] += f" ({heading.note})" if heading.note else ""
    known = cache(slots_of(signature).heading)
    items = cache(lambda cell: list(_items(cell, signature, slots, known)))
    found = [(row, item) for row, cell in enumerate(sheet.columns[position]) if cell != "" for item in items(cell)]
    header = list(dict.fromkeys([*slots, *(key for _, item in found for key in item)]))
    columns: list[Any] = [[item.get(key, "") for _, item in found] for key in header]
    return replace(sheet, header=header, columns=columns, faults={}), [row for row, _ in found]


def _is_about_values(note: str, kind: Kind | None) -> bool:
    """As in `paid (USD)`, and not as in `allergy(latex)`."""
    if kind and kind.unit:
        return fits(unit_for(note, kind), kind)
    return note.casefold() in ("s", "list", "optional", "if any") or "yy" in note.casefold()


def _items(
    cell: Cell, signature: Signature, slots: list[str], known: Callable[[str], object]
) -> Iterator[dict[str, Cell]]:
    name, kind = signature.name, signature.columns[0]
    if isinstance(cell, Nested):
        yield from _nested(cell.content or [["none"] * len(slots)], signature, slots, known)
    elif not isinstance(cell, str):
        yield {slots[0]: cell if isinstance(cell, Bad) or not slots[1:] else _too_flat(name)}
    elif cell.strip().casefold() in ("none", "[]"):
        yield {slots[0]: "none"}
    elif slots[1:] and cell.strip():
        yield {slots[0]: _too_flat(name)}
    elif kind.base == "name" and not kind.members and re.search(r"[,|\[]", cell):
        yield {
            slots[0]: Bad(f"{cell!r:.60} could be one name or several; part them with ; or give {name} its own table")
        }
    else:
        yield from ({slots[0]: part} for part in re.split("[;\r\n]", cell) if part.strip())


def _too_flat(name: str) -> Bad:
    return Bad(f"a cell cannot hold {name}; write none, or give it a table of its own, such as {name}.csv")


def _nested(
    content: Any, signature: Signature, slots: list[str], heading: Callable[[str], object]
) -> Iterator[dict[str, Cell]]:
    if isinstance(content, Mapping):
        is_row = all(heading(str(key)) for key in content)
        content = [content] if is_row else list(content.items())
    for item in content:
        values = item if isinstance(item, list | tuple) else [item]
        known = sum(bool(heading(str(key))) for key in item) if isinstance(item, Mapping) else 0
        if known and known >= min(len(item), len(slots)):
            yield {str(key): as_cell(value) for key, value in item.items()}
        elif len(values) == len(slots) and not isinstance(item, Mapping):
            yield dict(zip(slots, map(as_cell, values), strict=True))
        else:
            yield {slots[0]: Bad(f"each item of {signature.name} must give just {', '.join(slots)}")}
