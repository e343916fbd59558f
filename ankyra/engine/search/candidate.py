"""The model that the solver's values suggest, and the axioms of equality that it breaks."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count, pairwise
from typing import Any

from ankyra.engine.search.clauses import IS_TRUE, Source
from ankyra.engine.search.encoder import Encoder
from ankyra.kernel.cases.nodes import THING, Ground, Node, compute, is_numeric
from ankyra.logic.core import Core
from ankyra.logic.proof import Model
from ankyra.logic.syntax import Atom, Function, Value
from ankyra.logic.values import exact

_Pairs = list[tuple[Ground, Ground]]


def strangers(core: Core) -> Iterator[str]:
    """Names for things that have none."""
    names = (f"thing{number}" for number in count(1))
    return (name for name in names if name not in core.usage.constants and name not in core.vocabulary.arities)


class Candidate:
    """Every cell must have a value. Things are as different as the true equations allow."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._domains = encoder, encoder.solver.domains
        self._numbers = encoder.arithmetic.system.values() if encoder.arithmetic else []
        self._values: dict[Ground, Any] = {}
        # Each class of equal terms is a tree, whose root is a constant if it has one.
        self._parents: dict[Ground, Ground] = {}
        # For each thing that has no name, the oldest term for it.
        self.terms: dict[Value, Ground] = {}
        self._strangers = strangers(encoder.ground.core)
        self.broken: list[Source] = []
        if encoder.things or encoder.equations:
            self._find_classes()
        if not self.broken:
            self._check_applications()

    def value(self, term: Ground) -> Any:
        if type(term) is not Node:
            return term
        if term not in self._values:
            self._values[term] = self._evaluate(term)
        return self._values[term]

    def _evaluate(self, node: Node) -> Any:
        encoder = self._encoder
        if node.op == "atom":
            return self._domains[encoder.cells[node]] == IS_TRUE
        if table := encoder.known_table(node):
            at = 0
            for cell in table.cells:
                at = at * len(encoder.values[cell]) + self._domains[cell].bit_length() - 1
            return table.values[at]
        if encoder.arithmetic and node in encoder.arithmetic.variables:
            return self._numbers[encoder.arithmetic.variables[node]]
        form = encoder.known.linear((node, 1))
        return exact(form.constant + sum(factor * self.value(part) for part, factor in form.parts.items()))

    def _find_classes(self) -> None:
        encoder = self._encoder
        equals: dict[Ground, list[Ground]] = {}

        def join(one: Ground, other: Ground) -> None:
            equals.setdefault(one, []).append(other)
            equals.setdefault(other, []).append(one)

        for node, cell in encoder.equations:
            for side in node.args:
                if type(side) is Node and side not in equals and (side.kind is not THING or encoder.known_table(side)):
                    join(side, self.value(side))
            if self._domains[cell] == IS_TRUE:
                join(*node.args)
        constants = [term for term in equals if type(term) is not Node]
        self._values.update({constant: constant for constant in constants})
        self._spread(constants, equals)
        for term in sorted(encoder.things, key=lambda node: (node.op == "if", node.number)):
            if term not in self._values:
                self._values[term] = name = next(self._strangers)
                self.terms[name] = term
                self._spread([term], equals)
        for node, cell in encoder.equations:
            if self._domains[cell] != IS_TRUE and self.value(node.args[0]) == self.value(node.args[1]):
                self.broken.append(encoder.equality(self._why_equal(*node.args), *node.args))

    def _spread(self, roots: list[Ground], equals: dict[Ground, list[Ground]]) -> None:
        order = {root: at for at, root in enumerate(roots)}
        pending = list(roots)
        for term in pending:
            for other in equals.get(term, ()):
                if other not in order:
                    order[other] = len(pending)
                    pending.append(other)
                    self._parents[other], self._values[other] = term, self._values[term]
                elif self._values[other] != self._values[term] and order[other] < order[term]:
                    left, right = self._to_root(term), self._to_root(other)
                    pairs = [*pairwise(left), (term, other), *pairwise(right)]
                    self.broken.append(self._encoder.equality(pairs, left[-1], right[-1]))

    def _to_root(self, term: Ground) -> list[Ground]:
        path = [term]
        while path[-1] in self._parents:
            path.append(self._parents[path[-1]])
        return path if path[-1] == (value := self.value(term)) or value in self.terms else [*path, value]

    def _why_equal(self, one: Ground, other: Ground) -> _Pairs:
        if one == other:
            return []
        if is_numeric(one) and is_numeric(other):
            return [(one, other)]
        left, right = self._to_root(one), self._to_root(other)
        while left[1:] and right[1:] and left[-2] == right[-2]:
            del left[-1], right[-1]
        return [*pairwise(left), *pairwise(right)]

    def _check_applications(self) -> None:
        """Equal arguments give equal results."""
        encoder, first = self._encoder, {}
        for node in encoder.applications:
            key = node.op, node.name, tuple(map(self.value, node.args))
            if key not in first:
                plain = encoder.ground.table.get(key)
                first[key] = plain if plain and encoder.has_value(plain) else node
            if self.value(other := first[key]) != self.value(node):
                pairs = [pair for args in zip(node.args, other.args, strict=True) for pair in self._why_equal(*args)]
                self.broken.append(encoder.equality(pairs, node, other))

    def wrong_products(self) -> list[Node]:
        products = self._encoder.products
        return [node for node in products if self.value(node) != compute(node.op, list(map(self.value, node.args)))]

    def model(self) -> Model:
        encoder, domains, value = self._encoder, self._domains, self.value
        usage = encoder.ground.core.usage
        rows = ((node.name, node.args) for node, cell in encoder.atoms if domains[cell] == IS_TRUE)
        atoms = dict.fromkeys((name, tuple(map(value, args))) for name, args in rows) if encoder.applications else rows
        values = {
            (n.name, tuple(map(value, n.args)) if encoder.applications else n.args): value(n) for n in encoder.calls
        }
        things: dict[Value, None] = dict.fromkeys((*self.terms, *(encoder.universe or ())))
        if not things and not usage.constants:
            things[next(self._strangers)] = None
        if usage.computes and usage.quantifies:
            nodes = (*(node for node, _ in encoder.atoms), *encoder.calls)
            things |= dict.fromkeys(value(arg) for node in nodes for arg in node.args)
            things |= dict.fromkeys(map(value, encoder.witnesses))
            spare = (
                next(n for n in self._strangers if n not in encoder.universe)
                if encoder.universe
                else value(encoder.witnesses[0])
            )
            things = {thing: None for thing in things if thing != spare} | {spare: None}
        return Model(
            tuple(Atom(*row) for row in atoms),
            tuple((Function(name, row) if row else name, each) for (name, row), each in values.items()),
            tuple(thing for thing in things if thing not in usage.constants),
        )
