"""Reads terms into the core: expands definitions, checks kinds, and gathers the conditions for having a value."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError, TheoryError, UnsupportedError
from ankyra.logic.operators import EXTREMES, as_call, is_name
from ankyra.logic.printer import show
from ankyra.logic.problem import Problem
from ankyra.logic.syntax import (
    TRUE,
    Aggregate,
    Arithmetic,
    Binder,
    Compare,
    Comprehension,
    Conditional,
    Define,
    Domain,
    Exists,
    Forall,
    Formula,
    Function,
    Given,
    Implies,
    Named,
    Not,
    Or,
    SetOf,
    Solution,
    Solutions,
    Sort,
    Unary,
    Unknown,
    Value,
    Variable,
    Within,
    Without,
    conjoin,
)
from ankyra.logic.vocabulary import (
    NUMBER_SORTS,
    QUANTITY,
    THING_SORT,
    Members,
    Vocabulary,
    did_you_mean,
    holds,
    includes,
    kind_of,
    size,
)
from ankyra.logic.walk import children, subtrees

# The names by which a proof calls something that exists: a thing, a number, or a whole number.
WITNESS = re.compile(r"\?(some|number|whole)([0-9]{1,9})")
_MAX_EXPANSIONS = 50_000
_MAX_PARTS = 2_000_000
_PARTS_BETWEEN_CHECKS = 4000
_MAX_NAMED_RANGE = 256
_ON_DATES = {("date", "-", "date"): "number", ("date", "+", "number"): "date", ("number", "+", "date"): "date"}
_ON_DATES |= {("date", "-", "number"): "date", ("date", "min", "date"): "date", ("date", "max", "date"): "date"}


@dataclass(slots=True)
class Type:
    """The kind is "number", "date", "name", or "any" for what may be any thing."""

    kind: str
    members: Members | None = None
    # Called when a term of any kind is ordered or computed with.
    quantify: Callable[[], None] | None = None


NUMBER = Type("number")
Typed: TypeAlias = tuple[Any, Type]


@dataclass(slots=True)
class Deferred:
    """An argument of a definition. It is read where the parameter stands, in the scope of the call."""

    tree: Any
    scope: Scope


# What each variable stands for. Keys that are no names hold the definitions being expanded.
Scope: TypeAlias = dict[Any, "Typed | Deferred | None"]


@dataclass(slots=True)
class Usage:
    """What the whole problem turned out to use."""

    # Every constant, in the order written.
    constants: dict[Value, None] = field(default_factory=dict)
    predicates: dict[tuple[str, int], None] = field(default_factory=dict)
    # Functions that are ordered or computed with, and those that are compared with a name, or with a number.
    numeric_functions: set[tuple[str, int]] = field(default_factory=set)
    naming_functions: set[tuple[str, int]] = field(default_factory=set)
    measuring_functions: set[tuple[str, int]] = field(default_factory=set)
    # Every number is a thing if one that the problem does not name can be an argument, or the value of a variable.
    computes: bool = False
    # Whether a variable is equated with another, or with a computed number.
    identifies: bool = False
    # Whether it has `unless`, `closed` or an aggregate over what is derived.
    closes: bool = False
    # Whether a variable ranges over more than a finite sort.
    quantifies: bool = False
    has_dates: bool = False

    # What the notation allows, and is likely a slip.
    doubts: dict[str, None] = field(default_factory=dict)
    ranges: set[range] = field(default_factory=set)

    def finish(self) -> None:
        for members in sorted(self.ranges, key=lambda each: (each.start, each.stop)) if self.quantifies else ():
            self.computes |= size(members) > _MAX_NAMED_RANGE
            self.constants.update(dict.fromkeys(members if size(members) <= _MAX_NAMED_RANGE else ()))
        self.has_dates = date in map(type, self.constants)
        for name, _ in sorted(self.numeric_functions - self.measuring_functions):
            if self.has_dates:
                raise UnsupportedError(f"{name}(...) may be a number or a date; declare it with `var`")
        for name, _ in sorted(self.numeric_functions & self.naming_functions):
            hint = "to order names, list them in a sort and declare the function with `var`"
            raise TheoryError(f"{name}(...) is used both as a number and as a name or a date", hint=hint)


def has_numbers(problem: Problem) -> bool:
    """Where there are none, `floor(house)` is a function term like any other."""
    parts = (part for tree in problem.trees() for part in subtrees(tree))
    return any(isinstance(part, int | Fraction | date | Aggregate | Sort | Unknown) for part in parts)


class TermReader(ABC):
    def __init__(self, vocabulary: Vocabulary, problem: Problem, deadline: Deadline) -> None:
        self.vocabulary = vocabulary
        self.usage = Usage()
        for members in vocabulary.sorts.values():
            if type(members) is range:
                self.usage.ranges.add(members)
            else:
                self.usage.constants.update(dict.fromkeys(members))
        self._problem, self._deadline = problem, deadline
        # What must hold for the terms of the atom being read to have values.
        self._guards: list[Formula] = []
        self._free: dict[str, Typed] = {}
        self._bound: list[str] = []
        self._quantities: set[str] = set()
        self._types: dict[Domain | None, Type] = {}
        self._constants: dict[Value, Typed] = {}
        self._sizes: dict[int, tuple[Any, int]] = {}
        self._expansions = 0
        self._parts = self._statement_start = 0
        self._next_check = _PARTS_BETWEEN_CHECKS

    @abstractmethod
    def formula(self, tree: Any, scope: Scope) -> Formula: ...

    @abstractmethod
    def about_solutions(self, tree: Any, scope: Scope) -> Typed: ...

    def _check_growth(self) -> None:
        """Definitions, sets and counted quantifiers copy what they hold, so a short statement can be vast."""
        self._deadline.check()
        self._next_check = self._parts + _PARTS_BETWEEN_CHECKS
        if self._parts - self._statement_start > _MAX_PARTS:
            raise LimitError(f"written out in full, a statement has more than {_MAX_PARTS:,} parts")

    def _take_guards(self, outer: list[Formula]) -> list[Formula]:
        """They repeat parts of what they guard, which may hold guards in turn, so they count towards the size."""
        guards, self._guards = self._guards, outer
        if guards:
            self._parts += sum(map(self._size, guards))
            self._check_growth()
        return guards

    def _size(self, tree: Any) -> int:
        if (known := self._sizes.get(id(tree))) is None:
            known = self._sizes[id(tree)] = tree, 1 + sum(map(self._size, children(tree)))
        return known[1]

    def term(self, tree: Any, scope: Scope) -> Typed:
        self._parts += 1
        if self._parts > self._next_check:
            self._check_growth()
        kind = type(tree)
        if kind is str:
            if tree in self.vocabulary.arities:
                return self._call(tree, (), scope)
        elif kind is Variable:
            found = scope.get(tree.name) or self._free_variable(tree.name)
            return self.term(found.tree, found.scope) if isinstance(found, Deferred) else found
        elif kind is Function:
            return self._call(tree.name, tree.arguments, scope)
        elif kind not in (int, Fraction, date):
            return self._compound(tree, scope)
        if (typed := self._constants.get(tree)) is None:
            typed = self._constants[tree] = tree, Type(kind_of(tree), (tree,))
            self.usage.constants[tree] = None
        return typed

    def _compound(self, tree: Any, scope: Scope) -> Typed:
        if (call := as_call(tree)) and (call.name in self.vocabulary.arities or not self._has_numbers):
            return self._call(call.name, call.arguments, scope)
        match tree:
            case Deferred():
                return self.term(tree.tree, tree.scope)
            case Arithmetic():
                return self._arithmetic(tree, scope)
            case Unary(symbol, operand) if symbol not in EXTREMES:
                return Unary(symbol, self.quantity(operand, scope, symbol, "number")[0]), NUMBER
            case Conditional():
                return self._conditional(tree, scope)
            case Aggregate():
                return self._aggregate(tree, scope)
            case Unary() | Solution() | Solutions() | Given() | Without():
                return self.about_solutions(tree, scope)
        hint = "a set or a tuple can only be compared with another, or stand beside `in`"
        raise TheoryError(f"expected a single value, found `{show(tree)}`", hint=hint)

    @cached_property
    def _has_numbers(self) -> bool:
        return has_numbers(self._problem)

    def _free_variable(self, name: str) -> Typed:
        if name not in self._free:
            self._free[name] = self._variable(name + "_" * bool(WITNESS.fullmatch(name.rstrip("_"))), None)
        return self._free[name]

    def _variable(self, name: str, sort: Domain | None) -> Typed:
        self._quantities.discard(name)
        return Variable(name), Type("any", None, lambda: self._quantities.add(name)) if sort is None else self.type_of(
            sort
        )

    def type_of(self, sort: Domain) -> Type:
        if sort not in self._types:
            members = self.vocabulary.finite(sort)
            kind = kind_of(members[0]) if members else "any" if sort == THING_SORT else "number"
            self._types[sort] = Type(kind, members)
        return self._types[sort]

    @contextmanager
    def binding(self, binders: Sequence[Binder], scope: Scope) -> Iterator[tuple[Scope, list[Binder]]]:
        """Gives each variable a name that captures nothing. The binders are final once the block ends."""
        scope, bound = dict(scope), []
        for binder in binders:
            name = binder.variable.name.removeprefix("?")
            # No ending would make a name of `x'`.
            name = base = name if is_name(f"{name}_0_") else "x"
            while name in self._bound or not is_name(name):
                name = f"{base}_{len(self._bound)}" if name == base else f"{name}_"
            self._bound.append(name)
            sort = self.domain(binder.sort)
            self.usage.computes |= sort in NUMBER_SORTS
            scope[binder.variable.name] = self._variable(name, sort)
            bound.append(Binder(Variable(name), sort))
        yield scope, bound
        bound[:] = map(self.settled, bound)
        del self._bound[len(self._bound) - len(bound) :]

    def settled(self, binder: Binder) -> Binder:
        return Binder(binder.variable, QUANTITY) if binder.variable.name in self._quantities else binder

    def domain(self, sort: Domain | None) -> Domain | None:
        if type(sort) is str and type(listed := getattr(self.expansion(sort, (), {}), "tree", None)) is SetOf:
            sort = listed.items  # type: ignore[assignment]
        if type(sort) is tuple:
            members = tuple(dict.fromkeys(self.term(member, {})[0] for member in sort))
            named = all(isinstance(m, Value) and (m, 0) not in self.vocabulary.unknowns for m in members)
            if not named or len(set(map(kind_of, members))) > 1:
                raise TheoryError("a variable can range only over names, or only over numbers")
            return members
        if type(sort) is range:
            self.usage.ranges.add(sort)
        return None if sort == THING_SORT and sort not in self.vocabulary.sorts else sort

    def expansion(self, name: str, arguments: Sequence[Any], scope: Scope) -> Deferred | None:
        """The body of a definition, with its parameters standing for the arguments."""
        definition = self.vocabulary.definitions.get(key := (name, len(arguments)))
        if definition is None:
            return None
        if key in scope:
            raise TheoryError(f"{name} is defined in terms of itself", hint="state it as a rule instead")
        self._expansions += 1
        if self._expansions > _MAX_EXPANSIONS:
            raise LimitError(f"the definitions are used more than {_MAX_EXPANSIONS:,} times")
        inner: Scope = {outer: None for outer in (*scope, key) if type(outer) is tuple}
        if isinstance(definition, Define):
            inner |= {b.variable.name: Deferred(a, scope) for b, a in zip(definition.binders, arguments, strict=True)}
        return Deferred(definition if isinstance(definition, Named) else definition.body, inner)

    def _call(self, name: str, arguments: Sequence[Any], scope: Scope) -> Typed:
        key = name, len(arguments)
        if unknown := self.vocabulary.unknowns.get(key):
            terms = []
            for argument, sort in zip(arguments, unknown.argument_sorts, strict=True):
                term, given = self.term(argument, scope)
                terms.append(term)
                self.guard_within(term, given, sort)
            return Function(name, tuple(terms)) if terms else name, self.type_of(unknown.sort)
        if body := self.expansion(name, arguments, scope):
            if isinstance(body.tree, Named) or type(body.tree) in Formula.__args__:
                raise TheoryError(f"{name} stands for a formula, and a value is wanted here")
            return self.term(body.tree, body.scope)
        if not arguments and name in self.vocabulary.members:
            return name, Type("name", (name,))
        if name in self.vocabulary.arities:
            arity = min(n for each, n in (*self.vocabulary.unknowns, *self.vocabulary.definitions) if each == name)
            raise TheoryError(f"{name} takes {arity} argument{'s' * (arity != 1)}, and has {len(arguments)} here")
        function = Function(name, self.things(arguments, scope))
        return function, Type("any", None, lambda: self.usage.numeric_functions.add(key))

    def things(self, trees: Sequence[Any], scope: Scope) -> tuple[Any, ...]:
        """The arguments of a predicate or a function."""
        return tuple([self.as_thing(*self.term(tree, scope)) for tree in trees])

    def as_thing(self, term: Any, given: Type) -> Any:
        if given.members is None and given.kind in ("number", "date"):
            self.usage.computes = True
        return term

    def guard_within(self, term: Any, given: Type, sort: Domain) -> None:
        wanted, members = self._types.get(sort) or self.type_of(sort), given.members
        if wanted.members and (
            wanted is given or (wanted.kind == "name" and members == (term,) and term in wanted.members)
        ):
            return
        if wanted.members is None:
            self.as_thing(term, given)
        if wanted is given or wanted.kind == "any":
            return
        if wanted.members and members:
            if holds(wanted.members, members[0]) and (not members[1:] or includes(wanted.members, members)):
                return
        elif wanted.members is None and given.quantify:
            self.require_quantity(term, given, "in")
        self.doubt(term, wanted)
        self._guards.append(Within(term, sort))  # type: ignore[arg-type]

    def doubt(self, term: Any, wanted: Type) -> None:
        if wanted.members and self.vocabulary.is_undeclared(term):
            near = did_you_mean(term, map(str, self.vocabulary.members)).removesuffix("If not, ")
            self.usage.doubts[
                f"{term} is in no sort, so no unknown takes it or has it as a value; {near}".rstrip("; ")
            ] = None

    def quantity(self, tree: Any, scope: Scope, symbol: str, *kinds: str) -> Typed:
        """A term that is computed with. It must be of one of the kinds."""
        term, given = self.term(tree, scope)
        self.require_quantity(term, given, symbol, *kinds)
        return term, given

    def require_quantity(self, term: Any, given: Type, symbol: str, *kinds: str) -> None:
        if given.quantify:
            self.usage.computes = True
            given.quantify()
        elif given.kind not in kinds:
            hint = "number the members of its sort, or give them numbers with a `var`"
            if self.vocabulary.is_undeclared(term):
                hint = f"{did_you_mean(term, self.vocabulary.arities)}declare it: `var {show(term)} in real.`"
            kind = "thing" if given.kind == "any" else given.kind
            raise TheoryError(f"`{symbol}` has no meaning for {show(term)}, which is a {kind}", hint=hint)

    def _arithmetic(self, tree: Arithmetic, scope: Scope) -> Typed:
        first, given = self.quantity(tree.operands[0], scope, tree.operators[0], "number", "date")
        kind, terms = given.kind, [first]
        for symbol, operand in zip(tree.operators, tree.operands[1:], strict=True):
            term, given = self.quantity(operand, scope, symbol, "number", "date")
            terms.append(term)
            if "any" in (kind, given.kind):
                kind = "any" if symbol in ("+", "-", "min", "max") else "number"
            elif "date" in (kind, given.kind):
                if (kind, symbol, given.kind) not in _ON_DATES:
                    raise TheoryError(f"`{symbol}` has no meaning for a {kind} and a {given.kind}")
                kind = _ON_DATES[kind, symbol, given.kind]
            if symbol in ("/", "mod") and (type(term) not in (int, Fraction) or term == 0):
                self._guards.append(Compare("!=", term, 0))
            if symbol in ("^", "round") and type(term) is not int:
                self._guards.append(Within(term, "int"))
            if symbol == "^" and (type(term) is not int or term < 0):
                self._guards.append(Or((Compare("!=", first, 0), Compare(">=", term, 0))))
        return Arithmetic(tree.operators, tuple(terms)), Type(kind, None, (lambda: None) if kind == "any" else None)

    def guarded(self, tree: Any, scope: Scope) -> tuple[Any, Type, list[Formula]]:
        """A term, with the conditions for its having a value."""
        outer, self._guards = self._guards, []
        term, given = self.term(tree, scope)
        return term, given, self._take_guards(outer)

    def _conditional(self, tree: Conditional, scope: Scope) -> Typed:
        condition = self.formula(tree.condition, scope)
        (then, one, then_guards), (otherwise, other, guards) = (
            self.guarded(t, scope) for t in (tree.then, tree.otherwise)
        )
        for case, needed in ((condition, then_guards), (Not(condition), guards)):
            self._guards += [Implies(case, conjoin(*needed))] if needed else []
        term = Conditional(condition, then, otherwise)
        if one.kind == other.kind != "any":
            listed = one.kind == "name" and one.members and other.members
            return term, Type(one.kind, tuple(dict.fromkeys((*one.members, *other.members))) if listed else None)  # type: ignore[misc]

        self.as_thing(then, one)
        self.as_thing(otherwise, other)

        def quantify() -> None:
            self.require_quantity(then, one, "if", "number", "date")
            self.require_quantity(otherwise, other, "if", "number", "date")

        return term, Type("any", None, quantify)

    def comprehension(self, part: Comprehension, scope: Scope, function: str) -> tuple[Comprehension, Type]:
        with self.binding(part.binders, scope) as (inner, binders):
            condition = self.formula(part.condition, inner)
            term, given, guards = self.guarded(part.terms[0], inner)
            if function not in ("count", "distinct"):
                self.require_quantity(term, given, function, "number", "number" if function == "sum" else "date")
        if all(binder.sort is None for binder in part.binders) and function != "distinct":
            self.usage.closes = True
            binders, guards = [Binder(binder.variable) for binder in binders], []
        elif not all(self.vocabulary.finite(binder.sort) is not None for binder in binders):
            raise UnsupportedError(f"`{function}` needs a finite sort for each of its variables")
        if guards:
            needed = conjoin(*guards)
            self._guards.append(Forall(tuple(binders), needed if condition == TRUE else Implies(condition, needed)))
        return Comprehension((term, *(binder.variable for binder in binders)), tuple(binders), condition), given

    def _aggregate(self, tree: Aggregate, scope: Scope) -> Typed:
        part, given = self.comprehension(tree.parts[0], scope, tree.function)
        term = Aggregate(tree.function, (part,))
        if tree.function in ("count", "sum"):
            return term, NUMBER
        if part.binders[0].sort is None:
            self._guards.append(Compare(">", Aggregate("count", (part,)), 0))
        else:
            self._guards.append(Exists(part.binders, part.condition))
        return term, Type(given.kind, None, given.quantify)
