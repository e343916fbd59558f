"""A model, and the truth of formulas in it.

Its things are the problem's constants and the model's own. Where the problem computes, every number is a thing too;
each that the model does not list is a copy of a spare thing, which no formula can tell from the original.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import mul
from typing import Any

from ankyra.kernel.cases.ground import Bindings, Grounder, kind_in
from ankyra.kernel.cases.joins import Join, plan
from ankyra.kernel.cases.nodes import DATE, THING, WHOLE, Ground, Node, Truth, compute, is_numeric, kind_of
from ankyra.kernel.rules.tables import Facts
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Relation
from ankyra.logic.errors import ProofError, UnsupportedError
from ankyra.logic.printer import show
from ankyra.logic.proof import Model
from ankyra.logic.values import UndefinedError, exact
from ankyra.logic.vocabulary import QUANTITY, THING_SORT, holds, size
from ankyra.logic.walk import free_names

OVER_NUMBERS = "a variable ranges over everything, numbers included; bind it with an atom or a finite sort"
NEED_NOT_BE_A_NUMBER = "something that exists, and need not be a number, is ordered or computed with"
_VALUES = frozenset(s.Value.__args__)


class World(Grounder):
    """An atom that the model does not list is false. A term that it does not list has the first value that it can."""

    def __init__(self, ground: Grounder, model: Model, plans: dict[int, tuple[Any, Join]]) -> None:
        super().__init__(ground.core, ground.derived, ground.deadline)
        self.model, self._plans, self._ground = model, plans, ground
        self._goals, self._ranges = ground._goals, ground._ranges
        self.known: dict[Node, Any] = {}
        usage = ground.core.usage
        self._atoms = dict.fromkeys((atom.predicate, atom.arguments) for atom in model.atoms)
        self._values = {(t, ()) if type(t) is str else (t.name, t.arguments): v for t, v in model.values}  # type: ignore[union-attr]
        self._facts: Facts | None = None
        mentioned: list[Any] = [value for _, row in self._atoms for value in row]
        if not _VALUES.issuperset([type(value) for _, row in self._values for value in row]):
            raise ProofError("a model needs a value for each argument")
        for (name, row), value in self._values.items():
            members, kind, listed = self.range_of(name, len(row))
            if listed and value in listed and not usage.computes:
                continue
            # The number that an unknown has, or is applied to, need be no thing.
            if kind is THING or usage.computes:
                mentioned += (*row, value)
            if not (holds(members, value) if members else kind is THING or kind_of(value) in (kind, WHOLE)):
                raise ProofError(f"a model gives {name} the value {show(value)}, which is outside its sort")
        self.things = dict.fromkeys((*usage.constants, *model.things, *mentioned))
        if not self.things or not _VALUES.issuperset(map(type, self.things)):
            raise ProofError("a model needs at least one thing, and a value for each argument")
        self._first = next(iter(self.things))
        spare = model.things[-1] if model.things and usage.computes and not usage.identifies else None
        is_spare = self.is_anonymous(spare) and spare != self._first and spare not in self._values.values()
        self.spare = spare if is_spare else None

    def is_anonymous(self, value: object) -> bool:
        return type(value) is str and value not in self.core.usage.constants

    def satisfies(self, premise: int) -> bool:
        for claim in self._ground.instances(premise).values():
            if not (self.endless(*claim) if isinstance(claim, tuple) else self.value(claim)):
                return False
        return True

    def value(self, node: Any) -> Any:
        if type(node) is not Node:
            return node
        if (found := self.known.get(node)) is not None:
            return found
        op, args, value = node.op, node.args, self.value
        if op == "=":
            found = value(args[0]) == (value(args[1]) if type(args[1]) is Node else args[1])
        elif op == "not":
            return not value(args[0])
        elif op in ("call", "atom"):
            row = tuple(map(value, args)) if Node in map(type, args) else args
            found = self.call(node.name, row) if op == "call" else self.atom(node.name, row)
        elif op in ("and", "or"):
            found = (all if op == "and" else any)(map(value, args))
        elif op == "<=":
            found = self.in_order(value(args[0]), value(args[1]))
        elif op == "if":
            found = args[1] if value(args[0]) else args[2]
            found = value(found) if type(found) is Node else found
        elif op == "sum":
            found = exact(sum(map(mul, node.name[1], map(value, args)), node.name[0]))
        elif op in ("iff", "distinct"):
            found = len(set(map(value, args))) == (1 if op == "iff" else len(args))
        elif op == "witness":
            # A question has none, but may share a node with a step in which one made no difference.
            found = self._first if node.kind is THING else 0
        elif op in ("forall", "exists"):
            tree, bindings = node.origin  # type: ignore[misc]
            found = self.endless(tree, {name: value(term) for name, term in bindings.items()})
        else:
            found = compute(op, list(map(value, args)))
        self.known[node] = found
        return found

    def _originals(self, row: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple([value if value is None or value in self.things else self.spare for value in row])

    def atom(self, name: str, args: tuple[Ground, ...]) -> bool:
        return (name, self._originals(args) if self.spare else args) in self._atoms

    def call(self, name: str, args: tuple[Ground, ...]) -> s.Value:
        found = self._values.get((name, self._originals(args) if self.spare else args))
        if found is not None:
            return found
        members, kind, _ = self.range_of(name, len(args))
        return members[0] if members else self._first if kind is THING else 0

    def equal(self, one: Ground, other: Ground) -> bool:
        if self.spare and self.spare in (one, other) and not (one in self.things and other in self.things):
            raise UnsupportedError(OVER_NUMBERS)
        return one == other

    def within(self, term: Ground, sort: s.Domain) -> Truth:
        if term == self.spare and sort != THING_SORT:
            members = self.vocabulary.finite(sort)
            if members is None or size(members) > len(self.things) or not all(m in self.things for m in members):
                raise UnsupportedError(OVER_NUMBERS)
        return super().within(term, sort)

    def witness(self, name: str) -> Any:
        raise UnsupportedError(f"nothing gives {name} a value")

    def endless(self, tree: s.Forall | s.Exists, bindings: Bindings) -> bool:
        return (next(self.deciding(tree, bindings), None) is None) == (type(tree) is s.Forall)

    def deciding(self, tree: s.Forall | s.Exists, bindings: Bindings) -> Iterator[Bindings]:
        """The counterexamples of a `forall`, or the examples of an `exists`."""
        if id(tree) not in self._plans:
            self._plans[id(tree)] = tree, plan(tree)
        if any(binder.variable.name in bindings for binder in tree.binders):
            hidden = {binder.variable.name for binder in tree.binders}
            bindings = {name: value for name, value in bindings.items() if name not in hidden}
        return self._join(self._plans[id(tree)][1], bindings, None)

    def _join(self, step: Join, bindings: Bindings, fault: UndefinedError | None) -> Iterator[Bindings]:
        """An undefined operation counts only where every other condition holds."""
        while step.kind == "test":
            try:
                if self.formula(step.tree, bindings) is not step.sign:
                    return
            except UndefinedError as error:
                if step.sign and type(step.tree) is s.Compare and self._speaks_of_a_stranger(step.tree, bindings):
                    return
                fault = error
            step = step.then[0]
        if step.kind == "done":
            if self._fits(step.tree, bindings, fault):
                yield bindings
        elif step.kind == "branch":
            for branch in step.then:
                yield from self._join(branch, bindings, fault)
        else:
            self.deadline.check()
            for found in self._candidates(step, bindings):
                if self.spare and any(found[name] == self.spare for name in step.quantities & found.keys()):
                    raise UnsupportedError(OVER_NUMBERS)
                yield from self._join(step.then[0], bindings | found, fault)

    def _speaks_of_a_stranger(self, tree: Any, bindings: Bindings) -> bool:
        """A thing with no name may be no number. That is no slip: it just fails a condition that orders it."""
        return any(self.is_anonymous(bindings.get(name)) for name in free_names(tree))

    def _fits(self, binders: Sequence[s.Binder], bindings: Bindings, fault: UndefinedError | None) -> bool:
        for binder in binders:
            value = bindings[binder.variable.name]
            if binder.sort == QUANTITY and type(value) is str:
                fault = fault or UndefinedError(f"the name {value} stands where a number is ordered or computed with")
            elif binder.sort is not None and kind_of(value) not in (WHOLE, kind_in(binder.sort), *self._dates(binder)):
                return False
        if fault:
            raise self._refusal(fault, bindings)
        return True

    def _dates(self, binder: s.Binder) -> tuple[str, ...]:
        return (DATE,) if binder.sort == QUANTITY and self.core.usage.has_dates else ()

    def _refusal(self, fault: UndefinedError, bindings: Bindings) -> Exception:
        if any(map(self.is_anonymous, bindings.values())):
            return UnsupportedError(NEED_NOT_BE_A_NUMBER)
        return fault

    def _candidates(self, step: Join, bindings: Bindings) -> Iterator[dict[str, Any]]:
        tree = step.tree
        if step.kind == "lookup":
            yield from self._matches(tree, bindings)
        elif step.kind == "derived":
            yield from self.derivations(tree, bindings)
        elif step.kind == "define":
            try:
                value = self.term(tree, bindings)
            except UndefinedError as fault:
                if self._speaks_of_a_stranger(tree, bindings):
                    return
                raise self._refusal(fault, bindings) from None
            yield {step.name: value}
        elif step.kind == "any":
            yield {step.name: self._first if tree is None else 0}
        elif (members := self.vocabulary.finite(tree)) is not None:
            yield from ({step.name: member} for member in members)
        else:
            yield from ({step.name: thing} for thing in self.things if tree is None or is_numeric(thing))
            if tree is not None or (self.core.usage.computes and self.spare is None):
                raise UnsupportedError(OVER_NUMBERS)

    def _matches(self, atom: s.Atom, bindings: Bindings) -> Iterator[Bindings]:
        if self._facts is None:
            self._facts = Facts((Relation(name, len(row)), row) for name, row in self._atoms)  # type: ignore[misc]
        terms = atom.arguments
        wanted = {at: t.name for at, t in enumerate(terms) if type(t) is s.Variable and t.name not in bindings}
        pattern: Any = tuple([None if at in wanted else self.term(term, bindings) for at, term in enumerate(terms)])
        for row in self._facts.matching(
            Relation(atom.predicate, len(terms)), self._originals(pattern) if self.spare else pattern
        ):
            found: Bindings = {}
            if all(found.setdefault(name, row[at]) == row[at] for at, name in wanted.items()):
                yield found
