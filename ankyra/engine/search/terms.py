"""Gives each term its place: a table over cells, a variable of linear arithmetic, or a class of equals."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import product
from math import prod
from operator import add
from typing import TYPE_CHECKING, Any

from ankyra.engine.search.clauses import Clause, Literal, Source
from ankyra.engine.search.propagators import AtMost
from ankyra.engine.search.solver import Solver
from ankyra.engine.search.tables import MAX_ENTRIES, Table, Tables
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.knowledge import Form, Knowledge, as_values
from ankyra.kernel.cases.nodes import DATE, FORMULA, MAX_VALUES, NAME, THING, Ground, Node, Truth, compute, is_numeric
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.syntax import Value
from ankyra.logic.values import exact, order_key
from ankyra.logic.vocabulary import holds

if TYPE_CHECKING:
    from ankyra.engine.search.linear import Linear

# With more rows of arguments than this, an application is tied to each only when a candidate model calls for it.
_MAX_ROWS = 512


class TermEncoder(ABC):
    def __init__(self, ground: Grounder, universe: tuple[Value, ...] | None) -> None:
        """With a universe, every thing is one of those: that can find a model, and refutes nothing."""
        self.ground, self.universe = ground, universe
        self.solver = Solver(ground.deadline)
        self.tables = Tables(ground.deadline)
        self.known = Knowledge(ground)
        # For each cell, what it stands for and its values.
        self.subjects: list[Node] = []
        self.values: list[Sequence[Any]] = []
        self.full: list[int] = []
        self.cells: dict[Node, int] = {}
        self._differences: dict[tuple[Ground, Ground], Form] = {}
        # The step that lists a term's values, where no sort does.
        self.listings: dict[Node, Source] = {}
        self.arithmetic: Linear | None = None
        # What a candidate model must be checked for: terms that may be any thing, atoms and calls with an argument
        # that is not a constant, and operations that are not linear.
        self.things: list[Node] = []
        self.applications: list[Node] = []
        self.products: list[Node] = []
        self.calls: list[Node] = []
        self.witnesses: list[Node] = []
        self._table_of: dict[Node, Table | None] = {}
        self._entered: set[Node] = set()

    @abstractmethod
    def state(self, source: Source) -> None: ...

    @abstractmethod
    def literal(self, formula: Node, *signs: bool) -> Literal | bool: ...

    def new_cell(self, subject: Node, values: Sequence[Any]) -> int:
        self.subjects.append(subject)
        self.values.append(values)
        self.full.append((1 << len(values)) - 1)
        cell = self.cells[subject] = self.solver.cell(len(values))
        return cell

    @cached_property
    def linear(self) -> Linear:
        from ankyra.engine.search.linear import Linear

        self.arithmetic = self.solver.theory = Linear(self.ground.deadline)
        return self.arithmetic

    # Tables.

    def table(self, term: Ground) -> Table | None:
        """None if the term has too many values to list."""
        if type(term) is not Node:
            return self.tables.constant(term)
        if term not in self._table_of:
            return self._table_of.setdefault(term, self._tabulate(term))
        return self._table_of[term]

    def known_table(self, term: Node) -> Table | None:
        return self._table_of.get(term)

    def _tabulate(self, node: Node) -> Table | None:
        if node.op in ("call", "witness"):
            return self._leaf(node)
        found = None
        if node.op == "sum":
            found = self.form_table(self.difference(node, 0))
        elif node.op == "if":
            found = self._choice(*node.args)
        elif None in (tables := list(map(self.table, node.args))):
            return None
        elif len(tables) <= 2:
            found = self._applied(node.op, *tables)  # type: ignore[arg-type]
        return found or self._own_cell(node)

    def _leaf(self, node: Node) -> Table | None:
        values: Sequence[Value] | None = None
        if node in self.listings:
            values = self.listings[node].terms  # type: ignore[assignment]
        elif node.listed:
            values = node.members
        elif node.kind is THING and self.universe:
            values, self.known.domains[node] = self.universe, self._everything
        if values is None:
            return None
        if len(values) > 1:
            self._table_of[node] = Table((self.new_cell(node, values),), values)
        else:
            self._table_of[node] = self.tables.constant(values[0])
        if Node in map(type, node.args) or node.op == "witness":
            self.enter(node)
        else:
            self._entered.add(node)
            self.calls.append(node)
        return self._table_of[node]

    @cached_property
    def _everything(self) -> frozenset[Value]:
        return frozenset(self.universe or ())

    def _choice(self, condition: Node, then: Ground, otherwise: Ground) -> Table | None:
        if type(then) is Node or type(otherwise) is Node:
            return None
        literal = self.literal(condition, True, False)
        if not isinstance(literal, tuple):
            return self.tables.constant(then if literal else otherwise)
        return Table((literal[0],), self.tables.chosen(len(self.values[literal[0]]), literal[1], then, otherwise))

    def _applied(self, op: str, one: Table, other: Table | None = None) -> Table | None:
        if other is None:
            return self.tables.mapped(op, lambda value: compute(op, (value,)), one)
        return self.tables.joined(op, lambda *pair: compute(op, pair), one, other)

    def difference(self, one: Ground, other: Ground) -> Form:
        """As `known.linear` gives it, but quicker where every part has a table."""
        if (form := self._differences.get((one, other))) is None:
            parts: dict[Node, Any] = {}
            constant: Any = 0
            for term, sign in ((one, 1), (other, -1)):
                if type(term) is not Node:
                    constant += sign * term  # type: ignore[operator]
                elif term.op == "sum":
                    constant += sign * term.name[0]
                    for part, factor in zip(term.args, term.name[1], strict=True):
                        parts[part] = parts.get(part, 0) + sign * factor
                else:
                    parts[term] = parts.get(term, 0) + sign
            form = Form(parts, constant)
            for part, factor in parts.items():
                if not factor or part.op in ("*", "/") or not ((table := self.table(part)) and table.cells):
                    form = self.known.linear((one, 1), (other, -1))
                    break
            self._differences[one, other] = form
        return form

    def form_table(self, form: Form) -> Table | None:
        if len(form.parts) > 2:
            return None
        total: Table | None = self.tables.constant(exact(form.constant))
        for part, factor in form.parts.items():
            if total is None or (table := self.table(part)) is None:
                return None
            is_whole = type(factor) is int and type(form.constant) is int and part.kind != "real"
            if factor != 1:
                table = self.tables.mapped(
                    ("times", factor), factor.__mul__ if is_whole else partial(_times, factor), table
                )
            total = self.tables.joined(("plus", is_whole), add if is_whole else _plus, total, table)
        return total

    def single(self, term: Ground) -> Table | None:
        """A table over one cell, or none."""
        table = self.table(term)
        return self._own_cell(term) if table and table.cells[1:] else table  # type: ignore[arg-type]

    def own(self, term: Ground) -> Table | None:
        """A table over a cell that no other term's table shares, unless it is built on this one."""
        return self._own_cell(term) if type(term) is Node and term.op not in ("call", "witness") else self.table(term)

    def _own_cell(self, node: Node) -> Table | None:
        if node in self.cells:
            return Table((self.cells[node],), self.values[self.cells[node]])
        inputs: list[Any] = []
        if node.op == "sum":
            form = self.difference(node, 0)
            inputs = list(map(self.single, form.parts))
        elif node.op == "if" or node.args[2:]:
            inputs = [self.table(arg) for arg in node.args if type(arg) is not Node or arg.kind is not FORMULA]
        else:
            inputs = list(map(self.single, node.args))
            if None not in inputs and prod(len(table.values) for table in inputs) > MAX_ENTRIES:
                return None
        possible = None if None in inputs else as_values(self.known.possible(node), node)
        if possible is None or (len(possible) > MAX_VALUES and is_numeric(node)):
            return None
        values = tuple(sorted(possible, key=order_key))
        self.listings[node] = Source("follows", True, node, values)
        table = Table((cell := self.new_cell(node, values),), values)
        self._table_of.setdefault(node, table)
        if node.op == "sum":
            terms = [*zip(inputs, form.parts.values(), strict=True), (table, -1)]
            for side in (1, -1):
                self.bound_sum(None, terms, form.constant, side)
        elif node.op == "if" or node.args[2:]:
            self.define(node)
        else:
            self._tie(node.op, inputs, cell)
        return table

    def _tie(self, op: str, inputs: Sequence[Table], cell: int) -> None:
        """A clause for each row of arguments."""
        self.ground.deadline.check()
        results = self.tables.masks(self.values[cell])
        for row in product(*(self.tables.masks(table.values).items() for table in inputs)):
            literals = {cell: results.get(compute(op, [value for value, _ in row]), 0)}
            for table, (_, mask) in zip(inputs, row, strict=True):
                for each in table.cells:
                    literals[each] = literals.get(each, 0) | self.full[each] ^ mask
            self.add(literals, None)

    def add(self, literals: dict[int, int], source: Source | None) -> None:
        lasting, kept = self.solver.lasting, []
        for cell, values in literals.items():
            if not lasting[cell] & ~values:
                return
            if values:
                kept.append((cell, values))
        self.solver.add(Clause(kept, source))

    def bound_sum(
        self, guard: Literal | None, terms: Sequence[tuple[Table, Any]], constant: Any, side: int, strict: bool = False
    ) -> None:
        """The constant and the multiples of the tables, times `side`, sum to at most 0, or to less."""
        levels, cells = [], dict.fromkeys(guard[:1] if guard else ())
        for table, factor in terms:
            if table.cells:
                levels.append((table.cells[0], *self.tables.levels(table.values, side * factor)))
                cells[table.cells[0]] = None
            else:
                constant += factor * table.values[0]
        self.solver.listen(AtMost(guard, levels, -side * constant, strict), cells)

    # Terms that have no table.

    def define(self, node: Node) -> None:
        self.state(Source("definition", self.ground.definition(node), node))

    def enter(self, term: Ground) -> None:
        """Makes sure that a candidate model gives the term, or an atom's arguments, a value that can be checked."""
        if type(term) is not Node or term in self._entered:
            return
        is_application = term.op in ("atom", "call", "witness")
        if term.op != "atom" and (table := self.table(term)) and not is_application:
            return
        if term in self._entered:
            return
        self._entered.add(term)
        if term.op in ("call", "witness"):
            (self.calls if term.op == "call" else self.witnesses).append(term)
        if term.op != "atom" and not table:
            self._enter_endless(term)
        if is_application and Node in map(type, term.args):
            self._enter_application(term)

    def has_value(self, node: Node) -> bool:
        return node in self._entered or node in self.cells

    def _enter_endless(self, node: Node) -> None:
        if node.kind in (NAME, DATE):
            raise UnsupportedError(f"{show(self.ground.written(node))} is a date that depends on an unknown number")
        if node.kind is THING:
            self.things.append(node)
        elif (parts := self.known.linear((node, 1)).parts) != {node: 1}:
            self.enter_parts(parts)
            return
        else:
            self.linear.add_variable(node)
            if type(node.members) is range:
                self.linear.add_range(node, node.members)
                self.solver.listen(self.linear, ())
        if node.op not in ("call", "witness"):
            self.products += [node] if _is_not_linear(node) else []
            for arg in node.args[node.op == "if" :]:
                self.enter(arg)
            self.define(node)

    def enter_parts(self, parts: Any) -> None:
        """Each becomes a variable of linear arithmetic."""
        for part in parts:
            self.enter(part)
            if part not in self.linear.variables:
                table = self.single(part)
                if table is None or not table.cells:
                    self._table_of[part] = None
                    self._entered.add(part)
                    self._enter_endless(part)
                elif part not in self.linear.variables:
                    self.linear.add_variable(part)
                    self.linear.add_table(part, table.cells[0], table.values)
                    self.solver.listen(self.linear, table.cells)

    def _enter_application(self, node: Node) -> None:
        """`who = ann => age(who) = age(ann)`, for each value of `who`."""
        ground = self.ground
        self.applications.append(node)
        for arg in node.args:
            self.enter(arg)
        tables = list(map(self.table, node.args))
        if None in tables:
            return
        columns = [list(self.tables.masks(table.values)) for table in tables]  # type: ignore[union-attr]
        if unknown := ground.vocabulary.unknowns.get((node.name, len(tables))) if node.op == "call" else None:
            sorts = map(ground.vocabulary.finite, unknown.argument_sorts)
            columns = [
                [v for v in column if sort is None or holds(sort, v)]
                for column, sort in zip(columns, sorts, strict=True)
            ]
        for row in product(*columns) if prod(map(len, columns)) <= _MAX_ROWS else ():
            pairs = [pair for pair in zip(node.args, row, strict=True) if type(pair[0]) is Node]
            self.state(self.equality(pairs, node, ground.rebuilt(node, row)))

    def equality(self, pairs: Sequence[tuple[Ground, Ground]], one: Any, other: Any) -> Source:
        """If the pairs are equal, then so are the two terms, or the two atoms are alike."""
        ground = self.ground
        alike = ground.equivalence if type(one) is Node and one.kind is FORMULA else ground.equal
        claim: Truth = ground.implication(
            ground.junction("and", (ground.equal(*pair) for pair in pairs)), alike(one, other)
        )
        return Source("equality", claim, (pairs, one, other))

    def prefer(self, formula: Truth, sign: bool) -> None:
        """Has the solver try the formula this way first."""
        if type(formula) is Node and not isinstance(literal := self.literal(formula, True, False), bool):
            cell, values = literal
            self.solver.decisions.saved[cell] = values if sign else self.full[cell] ^ values


def _is_not_linear(node: Node) -> bool:
    """With a constant divisor, or number of places, the definition says it all."""
    return node.op in ("*", "/", "^") or (node.op in ("mod", "round") and Node in map(type, node.args[1:]))


def _times(factor: Any, value: Any) -> Any:
    return exact(factor * value)


def _plus(one: Any, other: Any) -> Any:
    return exact(one + other)
