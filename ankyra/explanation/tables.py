"""A model as a table."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Any

from ankyra.kernel.cases.world import World
from ankyra.logic.printer import show, show_value
from ankyra.logic.syntax import Function
from ankyra.logic.vocabulary import size

_MAX_CELLS = 1000
_MAX_ACROSS = 16
_MAX_LISTED = 40


def table_of(world: World) -> tuple[tuple[str, ...], ...]:
    """Unknowns over the same sort share a header, which starts with an empty cell. Predicates come last."""
    return (*_unknowns(world), *_functions(world), *_predicates(world))


def _unknowns(world: World) -> Iterator[tuple[str, ...]]:
    header = None
    for unknown in world.vocabulary.unknowns.values():
        name = unknown.name
        sorts: list[Any] = [world.vocabulary.finite(sort) for sort in unknown.argument_sorts]
        if None in sorts or prod(map(size, sorts)) > _MAX_CELLS:
            yield from _listed(world, name)
        elif len(sorts) in (1, 2) and size(sorts[-1]) <= _MAX_ACROSS:
            if header != sorts[-1]:
                yield "", *map(show_value, header := sorts[-1])
            for row in product(*sorts[:-1]):
                label = f"{name}({show_value(row[0])}, ...)" if row else name
                yield label, *(show(world.call(name, (*row, last))) for last in sorts[-1])
        else:
            header = None
            yield from (
                (show(Function(name, row) if row else name), show(world.call(name, row))) for row in product(*sorts)
            )


def _listed(world: World, name: str) -> Iterator[tuple[str, ...]]:
    rows = [
        (show(term), show_value(value)) for term, value in world.model.values if getattr(term, "name", term) == name
    ]
    yield from rows[:_MAX_LISTED]
    yield from [(name, f"and {len(rows) - _MAX_LISTED:,} more")] * (len(rows) > _MAX_LISTED)


def _functions(world: World) -> Iterator[tuple[str, ...]]:
    names = dict.fromkeys(term.name for term, _ in world.model.values if isinstance(term, Function))
    for name in (name for name in names if name not in world.vocabulary.arities):
        yield from _listed(world, name)


def _predicates(world: World) -> Iterator[tuple[str, ...]]:
    rows: dict[str, list[str]] = {}
    for atom in world.model.atoms:
        listed = ", ".join(map(show, atom.arguments))
        rows.setdefault(atom.predicate, []).append(f"({listed})" if atom.arguments[1:] else listed)
    for predicate, true_of in rows.items():
        more = f" and {len(true_of) - _MAX_LISTED:,} more" if true_of[_MAX_LISTED:] else ""
        yield show_value(predicate), f"true of {', '.join(true_of[:_MAX_LISTED])}{more}" if true_of[0] else "true"
