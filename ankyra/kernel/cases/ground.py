"""The meaning of a core formula or term, given values for its variables: a node, or else a value.

This one reading serves proofs and models. A model gives every atom and unknown a value, so that no node is left.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from itertools import combinations, product, repeat
from math import prod
from typing import Any, TypeAlias

from ankyra.kernel.cases.nodes import (
    DATE,
    FORMULA,
    MAX_VALUES,
    NAME,
    REAL,
    THING,
    WHOLE,
    Ground,
    Node,
    Nodes,
    Truth,
    is_numeric,
    kind_of,
)
from ankyra.kernel.cases.trees import substituted, tree_of
from ankyra.kernel.rules.evaluation import View
from ankyra.kernel.rules.goals import Goals, goals_of, needing
from ankyra.logic import syntax as s
from ankyra.logic.core import Core
from ankyra.logic.core.terms import WITNESS
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError, UnsupportedError
from ankyra.logic.operators import EXTREMES
from ankyra.logic.plain import as_plain
from ankyra.logic.vocabulary import QUANTITY, THING_SORT, holds, size
from ankyra.logic.walk import free_names, rename_apart

Bindings: TypeAlias = dict[str, Ground]
# A quantifier over an endless sort, and the values of the variables around it.
Opened: TypeAlias = tuple[s.Forall, Bindings]
WITNESS_KINDS = {"some": THING, "number": REAL, "whole": WHOLE}
_MAX_BINDINGS = 20_000_000
_MAX_LISTED = 10_000


def kind_in(sort: s.Domain | None) -> str:
    """The kind of a variable or unknown in an endless sort."""
    return WHOLE if sort == "int" else REAL if sort in ("real", QUANTITY) else THING


class Grounder(Nodes):
    def __init__(self, core: Core, derived: View | None, deadline: Deadline) -> None:
        super().__init__(core.vocabulary, deadline)
        self.core, self.derived = core, derived
        self._unknowns, self._scalars = core.vocabulary.unknowns, core.vocabulary.scalars
        self._instances: dict[int, dict[tuple[Ground, ...], Truth | Opened]] = {}
        self._read: dict[int, tuple[Any, Truth]] = {}
        self._ranges: dict[tuple[str, int], tuple[Any, str, frozenset[s.Value] | None]] = {}
        # The node behind each tree that `written` has made, by the tree's id.
        self.behind: dict[int, Node] = {}
        # Answers `could`, `must` and their kind, while a question is read.
        self.ask: Callable[[Any, Bindings], Any] | None = None
        self._asked = 0
        self.is_reading_steps = False
        self._from_steps: set[Node] = set()
        # How many unopened quantifiers stand around what is being read.
        self._depth = 0
        self._goals: dict[int, tuple[s.Unless, Goals, list[str]]] = {}

    def instances(self, premise: int) -> dict[tuple[Ground, ...], Truth | Opened]:
        """The premise at each row of values for its first universal variables, as far as their sorts are finite."""
        if premise not in self._instances:
            found: dict[tuple[Ground, ...], Truth | Opened] = {}
            self._instantiate(self.core.formulas[premise], {}, (), found)
            self._instances[premise] = found
        return self._instances[premise]

    def _instantiate(self, tree: Any, bindings: Bindings, row: tuple[Ground, ...], found: dict[Any, Any]) -> None:
        if type(tree) is not s.Forall:
            if (claim := self.formula(tree, bindings)) is not True:
                found[row] = claim
        elif self.is_endless(tree):
            found[row] = tree, bindings
        else:
            for inner in self.each(tree.binders, bindings):
                self._instantiate(tree.body, inner, (*row, *[inner[b.variable.name] for b in tree.binders]), found)

    def remembered(self, tree: Any, bindings: Bindings) -> Truth:
        """A part of the question, read once unless it has variables or questions of its own."""
        if bindings or id(tree) not in self._read:
            asked, found = self._asked, self.formula(tree, bindings)
            if bindings or asked != self._asked:
                return found
            self._read[id(tree)] = tree, found
        return self._read[id(tree)][1]

    def formula(self, tree: Any, bindings: Bindings) -> Truth:
        kind = type(tree)
        if kind is s.Compare:
            symbol, left, right = tree.operator, self.term(tree.left, bindings), self.term(tree.right, bindings)
            if symbol == "=":
                return self.equal(left, right)
            if symbol == "!=":
                return self.negation(self.equal(left, right))
            found = self.at_most(left, right) if symbol in ("<=", ">") else self.at_most(right, left)
            return found if len(symbol) == 2 else self.negation(found)
        if kind is s.Atom:
            return self.atom(tree.predicate, self._terms(tree.arguments, bindings))
        if kind is s.Implies:
            condition = self.formula(tree.condition, bindings)
            return condition is False or self.implication(condition, self.formula(tree.conclusion, bindings))
        if kind is s.And or kind is s.Or:
            return self.junction("and" if kind is s.And else "or", map(self.formula, tree.parts, repeat(bindings)))
        if kind is s.Not:
            return self.negation(self.formula(tree.body, bindings))
        if kind is s.Forall or kind is s.Exists:
            if self.is_endless(tree):
                return self.endless(tree, bindings)
            mark, bodies = self._mark(), map(self.formula, repeat(tree.body), self.each(tree.binders, bindings))
            return self._from(self.junction("and" if kind is s.Forall else "or", bodies), tree, bindings, mark)  # type: ignore[no-any-return]
        return self._rarer(tree, bindings)

    def _terms(self, trees: tuple[Any, ...], bindings: Bindings) -> tuple[Ground, ...]:
        if len(trees) == 1:
            only = trees[0]
            return (
                bindings[only.name]
                if type(only) is s.Variable and only.name in bindings
                else self.term(only, bindings),
            )
        return tuple(map(self.term, trees, repeat(bindings)))

    def _rarer(self, tree: Any, bindings: Bindings) -> Truth:
        match tree:
            case s.Truth(value):
                return value
            case s.Iff(left, right) | s.Xor(left, right):
                alike = self.equivalence(self.formula(left, bindings), self.formula(right, bindings))
                return alike if type(tree) is s.Iff else self.negation(alike)
            case s.Distinct(tuple() as members):
                return self.distinct(self._terms(members, bindings))
            case s.Distinct(s.Comprehension() as part):
                mark, found = self._mark(), self._members(part, bindings)
                if all(condition is True for condition, _ in found):
                    return self._from(self.distinct(tuple(term for _, term in found)), tree, bindings, mark)  # type: ignore[no-any-return]
                pairs = combinations(found, 2)
                return self.negation(
                    self.junction("or", (self._both(c, d, self.equal(t, u)) for (c, t), (d, u) in pairs))
                )
            case s.Within(term, sort):
                return self.within(self.term(term, bindings), sort)
            case s.Member(term, s.SetOf(items)):
                member = self.term(term, bindings)
                return self.junction("or", (self.equal(member, self.term(item, bindings)) for item in items))
            case s.Unless():
                return self._absence(tree, bindings)
        return self._question(tree, bindings)  # type: ignore[no-any-return]

    def term(self, tree: Any, bindings: Bindings) -> Ground:
        kind = type(tree)
        if kind is s.Function:
            return self.call(tree.name, self._terms(tree.arguments, bindings))
        if kind is s.Variable:
            return bindings[tree.name] if tree.name in bindings else self.witness(tree.name)
        if kind is str:
            return self.call(tree, ()) if tree in self._scalars else tree
        if kind is int or kind is Fraction or kind is date:
            return tree  # type: ignore[no-any-return]
        if kind is s.Arithmetic:
            return self._arithmetic(tree.operators, self._terms(tree.operands, bindings))
        if kind is s.Unary and tree.operator not in EXTREMES:
            return self.operation(tree.operator, (self.term(tree.operand, bindings),))
        if kind is s.Conditional:
            condition = self.formula(tree.condition, bindings)
            if type(condition) is not Node:
                return self.term(tree.then if condition else tree.otherwise, bindings)
            return self.choice(condition, self.term(tree.then, bindings), self.term(tree.otherwise, bindings))
        if kind is s.Aggregate:
            return self._aggregate(tree, bindings)
        return self._question(tree, bindings)  # type: ignore[no-any-return]

    def _arithmetic(self, symbols: Sequence[str], operands: Sequence[Ground]) -> Ground:
        if symbols[1:] and symbols[0] in ("+", "-") and all(map(is_numeric, operands)):
            return self.total(zip(operands, [1, *(1 if symbol == "+" else -1 for symbol in symbols)], strict=True))
        if symbols[0] in ("min", "max"):
            return self.operation(symbols[0], tuple(operands))
        result = operands[0]
        for at, symbol in enumerate(symbols, 1):
            result = self.operation(symbol, (result, operands[at]))
        return result

    def atom(self, name: str, args: tuple[Ground, ...]) -> Truth:
        return self.node("atom", name, args, FORMULA)

    def call(self, name: str, args: tuple[Ground, ...]) -> Ground:
        if found := self.table.get(("call", name, args)):
            return found
        members, kind, listed = self.range_of(name, len(args))
        found = self.node("call", name, args, kind)
        found.members, found.listed = members, listed
        return found

    def range_of(self, name: str, arity: int) -> tuple[Any, str, frozenset[s.Value] | None]:
        """For an unknown or a function, the `members`, `kind` and `listed` of its nodes."""
        if (name, arity) not in self._ranges:
            unknown = self._unknowns.get((name, arity))
            members, listed = self.vocabulary.sorts.get(unknown.sort) if unknown else None, None
            if unknown is None:
                kind = REAL if (name, arity) in self.core.usage.numeric_functions else THING
            elif members is None:
                kind = kind_in(unknown.sort)
            else:
                listed = frozenset(members) if type(members) is tuple or size(members) <= MAX_VALUES else None
                kinds = {WHOLE} if type(members) is range else set(map(kind_of, members))
                kind = kinds.pop() if len(kinds) == 1 else REAL
            self._ranges[name, arity] = members, kind, listed
        return self._ranges[name, arity]

    def witness(self, name: str) -> Node:
        if not (spelt := WITNESS.fullmatch(name)):
            raise UnsupportedError(f"nothing gives {name} a value")
        return self.node("witness", name, (), WITNESS_KINDS[spelt[1]])

    def rebuilt(self, node: Node, args: tuple[Ground, ...]) -> Ground | bool:
        """An atom, a call or an operation, with other arguments."""
        if node.op in ("atom", "call"):
            return (self.atom if node.op == "atom" else self.call)(node.name, args)
        return (
            node if node.name is not None or node.kind is FORMULA or node.op == "if" else self.operation(node.op, args)
        )

    def within(self, term: Ground, sort: s.Domain) -> Truth:
        members, kind = self.vocabulary.finite(sort), kind_of(term)
        if members is not None and type(term) is not Node:
            return holds(members, term)
        if members is not None and (type(members) is tuple or (kind is THING and size(members) <= _MAX_LISTED)):
            return self.junction("or", (self.equal(term, member) for member in members))
        if sort == THING_SORT:
            return True
        self._require_known_kind(term)
        if kind in (NAME, DATE) or sort in ("real", QUANTITY):
            return kind in (WHOLE, REAL) or (kind is DATE and sort == QUANTITY)
        is_whole = kind is WHOLE or self.equal(term, self.operation("floor", (term,)))
        if members is None:
            return is_whole
        return (
            self._both(is_whole, self.at_most(members[0], term), self.at_most(term, members[-1])) if members else False
        )

    def is_endless(self, tree: s.Forall | s.Exists) -> bool:
        return self.vocabulary.finite(tree.binders[0].sort) is None

    def each(self, binders: Sequence[s.Binder], bindings: Bindings) -> Iterator[Bindings]:
        sorts: list[Any] = [self.vocabulary.finite(binder.sort) for binder in binders]
        if None in sorts:
            raise UnsupportedError("one quantifier has both finite and endless sorts")
        if (count := prod(map(size, sorts))) > _MAX_BINDINGS:
            raise LimitError(f"a quantifier or an aggregate has more than {_MAX_BINDINGS:,} cases")
        self.deadline.check()
        if len(sorts) == 1 and count < 1000:
            name = binders[0].variable.name
            return iter([{**bindings, name: value} for value in sorts[0]])
        rows = zip(sorts[0]) if len(sorts) == 1 else product(*sorts) if count else ()  # `product` lists a range whole.
        return self._each([binder.variable.name for binder in binders], rows, bindings)

    def _each(self, names: list[str], rows: Any, bindings: Bindings) -> Iterator[Bindings]:
        for row in rows:
            self.deadline.check()
            inner = bindings.copy()
            inner.update(zip(names, row))  # noqa: B905
            yield inner

    def endless(self, tree: s.Forall | s.Exists, bindings: Bindings) -> Truth:
        """It stays unopened. Two are one node if their bodies are, with a placeholder for each variable."""
        if self.core.usage.has_dates:
            # A placeholder would not know whether it is a number or a date.
            written = substituted(tree, bindings, self.written)
            node = self.node(type(tree).__name__.lower(), written, (), FORMULA)
            return self._opened_by(node, tree, bindings)
        self._depth += 1
        placeholders = {
            b.variable.name: self.node("bound", (self._depth, n, b.sort), (), kind_in(b.sort))
            for n, b in enumerate(tree.binders)
        }
        try:
            body = self.formula(tree.body, bindings | placeholders)
        finally:
            self._depth -= 1
        if type(body) is not Node:
            return body
        node = self.node(type(tree).__name__.lower(), tuple(b.sort for b in tree.binders), (body,), FORMULA)
        return node if self._depth else self._opened_by(node, tree, bindings)

    def _opened_by(self, node: Node, tree: s.Forall | s.Exists, bindings: Bindings) -> Node:
        """A model is held against this tree, so one from a proof's step gives way to one from the problem."""
        if node.origin is None or (node in self._from_steps and not self.is_reading_steps):
            node.origin = tree, bindings
            (self._from_steps.add if self.is_reading_steps else self._from_steps.discard)(node)
        return node

    def _mark(self) -> tuple[int, int]:
        return len(self.table), self._asked

    def _from(self, found: Any, tree: Any, bindings: Bindings, mark: tuple[int, int]) -> Any:
        """Remembers the short way of writing a new node."""
        is_long = type(found) is Node and found.op in ("and", "or", "sum", "distinct", "min", "max")
        if is_long and found.origin is None and found.number >= mark[0] and self._asked == mark[1] and not self._depth:
            found.origin = tree, bindings
        return found

    def _members(self, part: s.Comprehension, bindings: Bindings, term: Any = None) -> list[tuple[Truth, Ground]]:
        term = part.terms[0] if term is None else term
        conditions = ((self.formula(part.condition, inner), inner) for inner in self.each(part.binders, bindings))
        return [(condition, self.term(term, inner)) for condition, inner in conditions if condition is not False]

    def _aggregate(self, tree: s.Aggregate, bindings: Bindings) -> Ground:
        if tree.parts[0].binders[0].sort is None:
            return self._derived_total(tree, bindings)
        mark, members = self._mark(), self._members(tree.parts[0], bindings, 1 if tree.function == "count" else None)
        if tree.function in ("count", "sum"):
            if not all(is_numeric(term) for _, term in members):
                raise UnsupportedError("something that need not be a number is summed")
            found = self.total((self.choice(condition, term, 0), 1) for condition, term in members)
        elif members:
            # A member that is left out counts as the one that loses to all.
            loser = self.operation("max" if tree.function == "min" else "min", tuple(term for _, term in members))
            found = self.operation(tree.function, tuple(self.choice(c, term, loser) for c, term in members))
            found = self.choice(self.junction("or", (condition for condition, _ in members)), found, 0)
        else:
            found = 0
        return self._from(found, tree, bindings, mark)  # type: ignore[no-any-return]

    def _question(self, tree: Any, bindings: Bindings) -> Any:
        if self.ask is None or self._depth:
            raise UnsupportedError("`could`, `must` and their kind stand only under quantifiers over finite sorts")
        self._asked += 1
        return self.ask(tree, bindings)

    # The closed strata.

    def derivations(self, tree: s.Unless, known: Bindings) -> Iterator[Bindings]:
        """The ways in which what stands under `unless` is derived, as values for its variables."""
        if id(tree) not in self._goals:
            names = sorted(free_names(tree))
            self._goals[id(tree)] = (
                tree,
                goals_of(rename_apart(as_plain(tree).body), True) + needing(names),
                names,
            )
        _, goals, names = self._goals[id(tree)]
        for solution in self._tables().solutions(goals, {name: known[name] for name in names if name in known}):
            yield {name: solution[name] for name in names}

    def _tables(self) -> View:
        if self.derived is None:
            raise UnsupportedError("nothing is derived for `unless` or a total to look at")
        return self.derived

    def _inputs(self, tree: Any, bindings: Bindings) -> Bindings:
        return {name: self.term(s.Variable(name), bindings) for name in sorted(free_names(tree))}

    def _absence(self, tree: s.Unless, bindings: Bindings) -> Truth:
        inputs = self._inputs(tree, bindings)
        unknown = [name for name, value in inputs.items() if type(value) is Node]
        rows = self.derivations(tree, {name: value for name, value in inputs.items() if name not in unknown})
        matches = (self.junction("and", (self.equal(inputs[name], row[name]) for name in unknown)) for row in rows)
        return self.negation(self.junction("or", matches))

    def _derived_total(self, tree: s.Aggregate, bindings: Bindings) -> Ground:
        inputs = self._inputs(tree, bindings)
        if Node not in map(type, inputs.values()):
            value = self._tables().value(rename_apart(as_plain(tree)), inputs)
            return 0 if value is None else value
        if not self._depth:
            raise UnsupportedError("a total over what is derived is asked of something that has no name")
        return self.node("total", tree, tuple(inputs.values()), REAL)

    def written(self, node: Ground | bool) -> Any:
        """A tree with no variables but witnesses, which gives the node."""
        if type(node) is not Node:
            return s.Truth(node) if type(node) is bool else node
        if node.written is None:
            node.written = tree_of(node, self.written)
            if type(node.written) is not str:
                self.behind[id(node.written)] = node
        return node.written
