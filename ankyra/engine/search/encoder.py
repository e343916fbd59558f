"""Turns formulas into clauses and propagators. The kernel checks each clause that a proof uses against its formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import eq, le
from typing import Any

from ankyra.engine.search.clauses import IS_FALSE, IS_TRUE, Clause, Literal, Source
from ankyra.engine.search.propagators import AllDifferent
from ankyra.engine.search.tables import Table
from ankyra.engine.search.terms import TermEncoder
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.nodes import Node, is_numeric
from ankyra.logic.errors import LimitError
from ankyra.logic.printer import show
from ankyra.logic.syntax import Value

_Signed = tuple[Node, bool]
_MAX_REPEATED = 9
_TRUTHS = (False, True)
_MAX_NAME_PAIRS = 4_000_000


@dataclass(slots=True)
class Quantifier:
    node: Node
    cell: int
    # The truth values that the theory may need it to have.
    signs: set[bool]


class Encoder(TermEncoder):
    """A part of a formula gets a cell only where a clause needs one, and is tied to it only in the direction needed."""

    def __init__(self, ground: Grounder, universe: tuple[Value, ...] | None) -> None:
        super().__init__(ground, universe)
        self.atoms: list[tuple[Node, int]] = []
        self.equations: list[tuple[Node, int]] = []
        self.quantifiers: dict[Node, Quantifier] = {}
        self._tied: set[tuple[Node, bool]] = set()
        self._truth_tables: dict[Node, Table | None] = {}

    def state(self, source: Source) -> None:
        if type(source.claim) is Node:
            self._require(source.claim, True, {}, source)
        elif not source.claim:
            self.solver.add(Clause([], source))

    def _require(self, node: Node, sign: bool, unless: dict[int, int], source: Source | None) -> None:
        """Adds clauses that give the formula this truth value, unless one of those literals holds."""
        op = node.op
        if op == "not":
            self._require(node.args[0], not sign, unless, source)
        elif op == ("and" if sign else "or"):
            for part in node.args:
                self._require(part, sign, unless, source)
        elif op in ("and", "or"):
            self._require_one(_alternatives(node, sign), unless, source)
        elif op == "iff":
            one, other = node.args
            for value in _TRUTHS:
                self._require_one(
                    (*_alternatives(one, not value), *_alternatives(other, value == sign)), unless, source
                )
        elif op in ("=", "<=") and (table := self._truth_table(node)) and table.cells[1:]:
            one, other = table.cells
            is_apart = one not in unless and other not in unless
            for one_values, other_values in self.tables.supports(table.values, len(self.values[other]), sign):
                if is_apart and one_values and other_values:
                    self.solver.add(Clause([(one, one_values), (other, other_values), *unless.items()], source))
                else:
                    self.add(
                        unless | {one: unless.get(one, 0) | one_values, other: unless.get(other, 0) | other_values},
                        source,
                    )
        else:
            self._require_one(((node, sign),), unless, source)

    def _require_one(self, alternatives: Sequence[_Signed], unless: dict[int, int], source: Source | None) -> None:
        """The last alternative that is no literal is written out in place, if that is short. The others get cells."""
        literals, is_short = dict(unless), len(alternatives) + len(unless) <= _MAX_REPEATED
        in_place = next(filter(self._is_compound, reversed(alternatives)), None) if is_short else None
        for alternative in alternatives:
            if alternative is in_place:
                continue
            node, sign = alternative
            literal = self.literal(node, sign)
            if isinstance(literal, bool):
                if literal is sign:
                    return
                continue
            cell, values = literal
            literals[cell] = values = literals.get(cell, 0) | (values if sign else self.all_of(cell) ^ values)
            if values == self.all_of(cell):
                return
        if in_place:
            self._require(*in_place, literals, source)
        else:
            self.add(literals, source)

    def _is_compound(self, alternative: _Signed) -> bool:
        node = alternative[0]
        if node.op in ("=", "<="):
            return (table := self._truth_table(node)) is not None and len(table.cells) == 2
        return node.op in ("and", "or", "iff")

    def literal(self, formula: Node, *signs: bool) -> Literal | bool:
        """Says that the formula is true. It, or its opposite, forces the formula for each of the signs."""
        op = formula.op
        if op == "not":
            inner = self.literal(formula.args[0], *(not sign for sign in signs))
            return not inner if type(inner) is bool else (inner[0], self.all_of(inner[0]) ^ inner[1])
        if op in ("=", "<=") and (table := self._truth_table(formula)) and not table.cells[1:]:
            masks = self.tables.masks(table.values)
            return (table.cells[0], masks[True]) if len(masks) == 2 else True in masks
        if (cell := self.cells.get(formula)) is None:
            cell = self.new_cell(formula, _TRUTHS)
            if op == "atom":
                self.atoms.append((formula, cell))
                if Node in map(type, formula.args):
                    self.enter(formula)
            else:
                self.solver.decisions.prefer(cell, IS_FALSE if signs[0] or op == "=" else IS_TRUE)
                self._introduce(formula, cell)
        for sign in signs if op != "atom" else ():
            if (formula, sign) not in self._tied:
                self._tied.add((formula, sign))
                self._tie_formula(formula, cell, sign)
        return cell, IS_TRUE

    def _truth_table(self, node: Node) -> Table | None:
        if node not in self._truth_tables:
            self._truth_tables[node] = self._tabulate_comparison(node)
        return self._truth_tables[node]

    def _tabulate_comparison(self, node: Node) -> Table | None:
        one, other = node.args
        is_number = is_numeric(one) and is_numeric(other)
        test: Any = eq if node.op == "=" else le if is_number else self.ground.in_order
        if is_number and (self.listings or not (_is_plain(one) and _is_plain(other))):
            table = self.form_table(self.known.linear((one, 1), (other, -1)))
            return table and self.tables.joined(test, test, table, self.tables.constant(0))
        left, right = self.table(one), self.table(other)
        if left is None or right is None:
            return None
        found = self.tables.joined(test, test, left, right)
        if found or is_number:
            return found
        left, right = self.own(one), self.own(other)
        found = left and right and self.tables.joined(test, test, left, right, _MAX_NAME_PAIRS)
        if found is None and node.op == "<=":
            raise LimitError(f"{show(self.ground.written(node))} has too many cases")
        return found

    def _introduce(self, node: Node, cell: int) -> None:
        if node.op in ("forall", "exists"):
            self.quantifiers[node] = Quantifier(node, cell, set())
            for value in node.origin[1].values():  # type: ignore[index]
                self.enter(value)
        elif node.op in ("=", "<=") and not self._truth_table(node):
            if not all(map(is_numeric, node.args)):
                for arg in node.args:
                    self.enter(arg)
                self.equations.append((node, cell))
            elif (truth := self.known.truth(node)) is not None:
                self.add({cell: IS_TRUE if truth else IS_FALSE}, None)
                self._tied.update(((node, True), (node, False)))
            elif None in map(self.single, (parts := self.known.linear((node.args[0], 1), (node.args[1], -1)).parts)):
                self.enter_parts(parts)
                self._tied.update(((node, True), (node, node.op == "=")))
                self.linear.add_comparison(cell, self._inequalities(node, True), self._inequalities(node, False))

    def _inequalities(self, node: Node, sign: bool) -> list[Any]:
        if node.op == "<=":
            return [self.known.inequality(node, sign)]
        form = self.known.inequality(node, True)[0]
        return [(form, False), (form.negated(), False)] if sign else []

    def _tie_formula(self, node: Node, cell: int, sign: bool) -> None:
        op, opposite = node.op, {cell: IS_FALSE if sign else IS_TRUE}
        if op in ("forall", "exists"):
            self.quantifiers[node].signs.add(sign)
        elif op == "distinct":
            if not (sign and self._all_different(node, cell)):
                self._pairwise(node, sign, opposite)
        elif op not in ("=", "<=") or self._truth_table(node):
            self._require(node, sign, opposite, None)
        elif not all(map(is_numeric, node.args)):
            pass  # Each candidate model is checked for these.
        elif op == "=" and not sign:
            sides = [self.ground.at_most(*node.args), self.ground.at_most(*node.args[::-1])]
            source = Source("definition", self.ground.definition(node), node)
            self._require_one([(side, False) for side in sides], opposite, source)  # type: ignore[misc]
        else:
            for form, strict in self._inequalities(node, sign):
                terms: Any = [(self.single(part), factor) for part, factor in form.parts.items()]
                self.bound_sum((cell, IS_TRUE if sign else IS_FALSE), terms, form.constant, strict)

    def _all_different(self, node: Node, cell: int) -> bool:
        tables: list[Any] = list(map(self.single, node.args))
        if None in tables or len({table.cells for table in tables} - {()}) < len(tables):
            return False
        propagator = AllDifferent(cell, [(t.cells[0], t.values, self.tables.masks(t.values)) for t in tables])
        self.solver.listen(propagator, [cell, *(table.cells[0] for table in tables)])
        for literals in propagator.covering():
            self.add(dict(literals), None)
        return True

    def _pairwise(self, node: Node, sign: bool, unless: dict[int, int]) -> None:
        some_equal = self.ground.junction("or", (self.ground.equal(*pair) for pair in combinations(node.args, 2)))
        if type(some_equal) is Node:
            self._require(some_equal, not sign, unless, None)
        elif some_equal is sign:
            self.add(unless, None)


def _is_plain(term: Any) -> bool:
    return type(term) is not Node or term.op not in ("sum", "*", "/")


def _alternatives(node: Node, sign: bool) -> list[_Signed]:
    if node.op == "not":
        return _alternatives(node.args[0], not sign)
    if node.op == ("or" if sign else "and"):
        return [each for part in node.args for each in _alternatives(part, sign)]
    return [(node, sign)]
