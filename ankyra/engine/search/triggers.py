"""Instances ahead of need. A candidate model shows one link of a chain at a time, and one side of each "or"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from ankyra.kernel.cases.ground import Bindings
from ankyra.kernel.cases.joins import goals
from ankyra.kernel.cases.nodes import Node
from ankyra.kernel.rules.tables import Facts
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Relation
from ankyra.logic.walk import free_names, subtrees

_MAKING_TERMS = (s.Function, s.Arithmetic, s.Unary, s.Aggregate)


class Triggers:
    """Matches the conditions of rules against every atom that has come up, true or not."""

    def __init__(self, rules: Sequence[tuple[s.Forall, Bindings]]) -> None:
        self._atoms = Facts()
        self._waiting: dict[Relation, list[tuple[int, s.Atom, list[s.Atom], Bindings]]] = {}
        for number, (tree, bindings) in enumerate(rules):
            conditions = [each for each, sign, _ in goals(tree.body, False) if sign and type(each) is s.Atom]
            bound = frozenset().union(*map(free_names, conditions))
            is_plain = not any(isinstance(part, _MAKING_TERMS) for part in subtrees(tree))
            if is_plain and all(binder.variable.name in bound and binder.sort is None for binder in tree.binders):
                for at, atom in enumerate(conditions):
                    others = conditions[:at] + conditions[at + 1 :]
                    self._waiting.setdefault(_relation(atom), []).append((number, atom, others, bindings))

    def matches(self, atom: Node) -> Iterator[tuple[int, Bindings]]:
        """Each rule, by position, with the values at which this atom completes its conditions."""
        self._atoms.add(relation := Relation(atom.name, len(atom.args)), atom.args)
        for number, condition, others, bindings in self._waiting.get(relation, ()):
            if (bound := _matched(condition, atom.args, bindings)) is not None:
                yield from ((number, found) for found in self._join(others, bound))

    def _join(self, conditions: list[s.Atom], bindings: Bindings) -> Iterator[Bindings]:
        if not conditions:
            yield bindings
            return
        patterns: list[Any] = [
            tuple(bindings.get(t.name) if type(t) is s.Variable else t for t in c.arguments) for c in conditions
        ]
        at = min(range(len(conditions)), key=lambda at: patterns[at].count(None))
        for row in self._atoms.matching(_relation(conditions[at]), patterns[at]):
            if (bound := _matched(conditions[at], row, bindings)) is not None:
                yield from self._join(conditions[:at] + conditions[at + 1 :], bound)


def _relation(atom: s.Atom) -> Relation:
    return Relation(atom.predicate, len(atom.arguments))


def _matched(atom: s.Atom, row: Sequence[Any], bindings: Bindings) -> Bindings | None:
    bound = dict(bindings)
    for term, value in zip(atom.arguments, row, strict=True):
        if (bound.setdefault(term.name, value) if type(term) is s.Variable else term) != value:
            return None
    return bound
