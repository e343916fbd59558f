"""Turns formulas into clauses and propagators. The kernel checks each clause that a proof uses against its formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from operator import eq, le
from typing import Any

from ankyra.engine.search.abbreviations import Abbreviations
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
        self.sums: list[tuple[Node, int]] = []
        self.quantifiers: dict[Node, Quantifier] = {}
        self._tied: set[tuple[Node, bool]] = set()
        self._truth_tables: dict[Node, Table | None] = {}
        # For atoms, and for comparisons of one cell.
        self._literals: dict[Node, Literal | bool] = {}
        self.abbreviations = Abbreviations()

    def state(self, source: Source) -> None:
        if type(source.claim) is Node:
            self._require(source.claim, True, {}, source)
        elif not source.claim:
            self.solver.add(Clause([], source))

    def state_due(self) -> None:
        """States the abbreviations that have come into use."""
        while self.abbreviations.due:
            self.state(self.abbreviations.due.pop())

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
        elif self._is_compound(node):
            table: Any = self._truth_tables[node]
            one, other = table.cells
            rest, add = [*unless.items()], self.solver.add
            for ones, others in self.tables.supports(table.values, len(self.values[other]), sign):
                if ones and others and one not in unless and other not in unless:
                    add(Clause([(one, ones), (other, others), *rest], source))
                else:
                    self.add(unless | {one: unless.get(one, 0) | ones, other: unless.get(other, 0) | others}, source)
        else:
            self._require_one(((node, sign),), unless, source)

    def _require_one(self, alternatives: Sequence[_Signed], unless: dict[int, int], source: Source | None) -> None:
        """The last alternative that is no literal is written out in place, if that is short. The others get cells."""
        literals, compound, full, known = unless.copy(), [], self.full, self._literals
        for node, sign in alternatives:
            if (literal := known.get(node)) is None:
                if self._is_compound(node):
                    compound.append((node, sign))
                    continue
                literal = self.literal(node, sign)
            if type(literal) is tuple:
                cell, values = literal
                values = literals[cell] = literals.get(cell, 0) | (values if sign else full[cell] ^ values)
                if not self.solver.lasting[cell] & ~values:
                    return
            elif literal is sign:
                return
        in_place = compound.pop() if compound and len(alternatives) + len(unless) <= _MAX_REPEATED else None
        for node, sign in compound:
            cell, _ = self.literal(node, sign)  # type: ignore[misc]
            literals[cell] = literals.get(cell, 0) | (IS_TRUE if sign else IS_FALSE)
        if in_place:
            self._require(*in_place, literals, source)
        else:
            self.add(literals, source)

    def _is_compound(self, node: Node) -> bool:
        if node.op in ("=", "<="):
            return (table := self._truth_table(node)) is not None and len(table.cells) == 2
        return node.op in ("and", "or", "iff")

    def literal(self, formula: Node, *signs: bool) -> Literal | bool:
        """Says that the formula is true. It, or its opposite, forces the formula for each of the signs."""
        op = formula.op
        if op == "not":
            inner = self.literal(formula.args[0], *[not sign for sign in signs])
            return not inner if isinstance(inner, bool) else (inner[0], self.full[inner[0]] ^ inner[1])
        if op in ("=", "<="):
            self._truth_table(formula)
        if (found := self._literals.get(formula)) is not None:
            return found
        if op == "atom":
            self.atoms.append((formula, cell := self.new_cell(formula, _TRUTHS)))
            self._literals[formula] = cell, IS_TRUE
            self.abbreviations.use(formula)
            if Node in map(type, formula.args):
                self.enter(formula)
            return cell, IS_TRUE
        if formula not in self.cells:
            cell = self.new_cell(formula, _TRUTHS)
            if not signs[0] and op != "=":
                self.solver.decisions.prefer(cell, IS_TRUE)
            self._introduce(formula, cell)
        cell = self.cells[formula]
        for sign in signs:
            if (formula, sign) not in self._tied:
                self._tied.add((formula, sign))
                self._tie_formula(formula, cell, sign)
        return cell, IS_TRUE

    def _truth_table(self, node: Node) -> Table | None:
        if node not in self._truth_tables:
            table = self._truth_tables[node] = self._tabulate_comparison(node)
            if table and len(table.cells) < 2:
                masks = self.tables.masks(table.values)
                self._literals[node] = (table.cells[0], masks[True]) if len(masks) == 2 else True in masks
        return self._truth_tables[node]

    def _tabulate_comparison(self, node: Node) -> Table | None:
        one, other = node.args
        if node.op == "=" and type(other) is not Node and one.op == "call":
            # The commonest case by far.
            return (table := self.table(one)) and self.tables.equal_to(table, other)
        is_number = is_numeric(one) and is_numeric(other)
        test: Any = eq if node.op == "=" else le if is_number else self.ground.in_order
        if is_number and not (_is_plain(one) and _is_plain(other)):
            table = self.form_table(self.difference(one, other))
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
            elif None not in map(self.single, self.difference(*node.args).parts):
                self.sums.append((node, cell))  # Each direction that is needed gets its own propagator.
            elif (truth := self.known.truth(node)) is not None:
                self.add({cell: IS_TRUE if truth else IS_FALSE}, None)
                self._tied.update(((node, True), (node, False)))
            else:
                self._tied.update(((node, True), (node, node.op == "=")))
                self.enter_parts(self.difference(*node.args).parts)
                self.linear.add_comparison(cell, self.inequalities(node, True), self.inequalities(node, False))
                self.solver.listen(self.linear, (cell,))

    def inequalities(self, node: Node, sign: bool) -> list[Any]:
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
            form = self.difference(*node.args)
            terms: Any = [(self.single(part), factor) for part, factor in form.parts.items()]
            for side in (1, -1) if op == "=" else (1 if sign else -1,):
                self.bound_sum((cell, IS_TRUE if sign else IS_FALSE), terms, form.constant, side, not sign)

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
