"""Reads statements and questions into the core."""

from collections.abc import Sequence
from itertools import combinations, product
from math import prod
from typing import Any

from ankyra.logic.core.terms import NUMBER, Deferred, Scope, TermReader, Type, Typed
from ankyra.logic.errors import LimitError, TheoryError
from ankyra.logic.operators import as_call
from ankyra.logic.printer import show
from ankyra.logic.syntax import (
    TRUE,
    Aggregate,
    And,
    Arithmetic,
    Atom,
    Binder,
    Choose,
    Closed,
    Compare,
    Comprehension,
    Conditional,
    Counted,
    Define,
    Determined,
    Distinct,
    Exists,
    Forall,
    Formula,
    Function,
    Given,
    Iff,
    Implies,
    Member,
    Modal,
    Named,
    Not,
    Or,
    Question,
    Selection,
    SetOf,
    Solution,
    Solutions,
    Statement,
    Truth,
    Tuple,
    Unary,
    Unless,
    Value,
    ValueOf,
    Variable,
    Within,
    Without,
    Xor,
    conjoin,
    disjoin,
    unscoped,
)
from ankyra.logic.vocabulary import NUMBER_SORTS, Members, did_you_mean, includes, size
from ankyra.logic.walk import free_variables

_MAX_COUNTED = 40
_MAX_CELLS = 100_000
_COLLECTIONS = (Tuple, SetOf, Selection)


class FormulaReader(TermReader):
    def statement(self, statement: Statement) -> Formula | None:
        self._statement_start = self._parts
        if type(statement) is Closed:
            self._parts += statement.arity
            self._check_growth()
            self.usage.closes = True
            atom = Atom(statement.predicate, tuple(Variable(f"?{n + 1}") for n in range(statement.arity)))
            return self._closure(Implies(atom, Not(Unless(atom))), {})
        if type(statement) is Define and (loose := free_variables(statement)):
            raise TheoryError(f"{loose[0].name} is not a parameter of {statement.name}")
        if type(statement) is Named:
            return self.formula(Atom(statement.name), {})
        return self._closure(statement, {}) if type(statement) in _FORMULAS else None

    def _closure(self, tree: Any, scope: Scope) -> Formula:
        """A statement's free variables range over everything."""
        outer, self._free, self._quantities = (self._free, self._quantities), {}, set()
        body = self.formula(tree, scope)
        binders = [self.settled(Binder(variable)) for variable, _ in self._free.values()]
        self._free, self._quantities = outer
        return self._quantified(Forall, binders, body) if binders else body

    def question(self, question: Question) -> tuple[Any, Formula | None, tuple[Binder, ...]]:
        """The question; for a term, when it has a value; and the variables asked for."""
        asked: Any
        self._statement_start = self._parts
        defined = None
        if type(question) is ValueOf:
            asked, _, guards = self.guarded(question.term, {})
            defined = conjoin(*guards)
        elif type(question) is Choose:
            asked = Choose(tuple((label, self.formula(option, {})) for label, option in question.options))
        else:
            asked = self.formula(question, {})
        written = free_variables(question) if self._free else []
        self.usage.quantifies |= bool(written)
        if written and (defined or type(question) is Choose):
            raise TheoryError(f"nothing gives {written[0].name} a value", hint="for a list, ask `f(?x) = ?value`")
        return asked, defined, tuple(self.settled(Binder(self._free_variable(v.name)[0])) for v in written)

    def formula(self, tree: Any, scope: Scope) -> Formula:
        self._parts += 1
        if self._parts > self._next_check:
            self._check_growth()
        kind = type(tree)
        if kind is Atom:
            return self._atom(tree.predicate, tree.arguments, scope)
        if kind is Compare:
            return self._comparison(tree.operator, tree.left, tree.right, scope)
        if kind is And or kind is Or:
            return kind(tuple([self.formula(part, scope) for part in tree.parts]))  # type: ignore[no-any-return]
        if kind is Not:
            return Not(self.formula(tree.body, scope))
        if kind is Implies:
            return Implies(self.formula(tree.condition, scope), self.formula(tree.conclusion, scope))
        if kind is Forall or kind is Exists:
            with self.binding(tree.binders, scope) as (inner, binders):
                body = self.formula(tree.body, inner)
            return self._quantified(kind, binders, body)
        return self._rarer(tree, scope)

    def _rarer(self, tree: Any, scope: Scope) -> Formula:
        match tree:
            case Modal(mode, body):
                return Modal(mode, self.formula(body, scope))
            case Iff(left, right) | Xor(left, right):
                return type(tree)(self.formula(left, scope), self.formula(right, scope))
            case Truth():
                return tree
            case Unless(body):
                self.usage.closes = True
                return Unless(self.formula(body, scope))
            case Distinct():
                return self._distinct(tree, scope)
            case Member(term, collection):
                return self._member(Deferred(term, scope), Deferred(collection, scope))
            case Within(term, sort):
                if type(sort) is str and (defined := self.expansion(sort, (), scope)):
                    return self._member(Deferred(term, scope), self._resolved(defined.tree, defined.scope))
                term, given, guards = self.guarded(term, scope)
                if self.vocabulary.finite(sort) is None and sort in NUMBER_SORTS and given.kind == "any":
                    self.usage.computes = True
                return conjoin(*guards, TRUE if self.domain(sort) is None else Within(term, sort))
            case Counted():
                return self._counted(tree, scope)
            case Determined(terms):
                return Determined(self._surveyed(terms, scope))
            case Given(body, condition):
                return Given(self.formula(body, scope), self.formula(condition, scope))
            case Without(body, rules):
                return Without(self.formula(body, scope), self._rules(rules))
            case Named(_, body):
                return self._closure(body, scope)
            case str():
                return self._atom(tree, (), scope)
        if call := tree if type(tree) is Function else as_call(tree):
            return self._atom(call.name, call.arguments, scope)
        raise TheoryError(f"expected a formula, found the value `{show(tree)}`", hint="compare it with something")

    def _quantified(self, kind: type[Forall | Exists], binders: Sequence[Binder], body: Formula) -> Formula:
        finite = self.vocabulary.finite
        if endless := tuple([binder for binder in binders if finite(binder.sort) is None]):
            self.usage.quantifies = True
            if isinstance(body, kind) and finite(body.binders[0].sort) is None:
                body = kind(sorted_first(endless + body.binders), body.body)
            else:
                body = kind(sorted_first(endless), body)
        listed = tuple([binder for binder in binders if binder not in endless])
        return kind(listed, body) if listed else body

    def _atom(self, name: str, arguments: Sequence[Any], scope: Scope) -> Formula:
        if name in self.vocabulary.arities:
            if body := self.expansion(name, arguments, scope):
                return self.formula(body.tree, body.scope)
            if (name, len(arguments)) in self.vocabulary.unknowns:
                raise TheoryError(f"{name} is a value, and a formula is wanted here", hint="compare it with something")
            if any(name == defined for defined, _ in self.vocabulary.definitions):
                self._call(name, arguments, scope)
        if name in self.vocabulary.sorts and len(arguments) == 1:
            self.usage.doubts[f"{name} is a sort, which says nothing of the predicate {name}; write `x in {name}`"] = (
                None
            )
        outer, self._guards = self._guards, []
        atom = Atom(name, self.things(arguments, scope))
        self.usage.predicates[name, len(arguments)] = None
        return self._defined(atom, outer)

    def _defined(self, formula: Formula, outer: list[Formula]) -> Formula:
        guards = self._take_guards(outer)
        return And((*dict.fromkeys(guards), formula)) if guards else formula

    def _resolved(self, tree: Any, scope: Scope) -> Deferred:
        """Looks through parameters and definitions, to see whether a term is a set or a tuple."""
        found: Any = tree
        if type(tree) is Variable:
            found = scope.get(tree.name)
        elif type(tree) in (str, Function):
            found = self.expansion(getattr(tree, "name", tree), getattr(tree, "arguments", ()), scope)
        return self._resolved(found.tree, found.scope) if type(found) is Deferred else Deferred(tree, scope)

    def _comparison(self, symbol: str, left: Any, right: Any, scope: Scope) -> Formula:
        if self.vocabulary.definitions or type(left) in _COLLECTIONS or type(left) is Deferred:
            sides = self._resolved(left, scope), self._resolved(right, scope)
            if type(sides[0].tree) in _COLLECTIONS:
                return self._collections(symbol, *sides)
        outer, self._guards = self._guards, []
        one, other = self.term(left, scope), self.term(right, scope)
        if one[1].kind == other[1].kind == "number":
            return self._defined(Compare(symbol, one[0], other[0]), outer)
        for (term, given), (_, beside) in ((one, other), (other, one)):
            if given.quantify and beside.kind == "number" and type(term) is Function:
                self.usage.measuring_functions.add((term.name, len(term.arguments)))
        if symbol in ("=", "!="):
            self._equated(one, other)
            self._equated(other, one)
        elif "name" in (one[1].kind, other[1].kind):
            return self._defined(self._ordered_names(symbol, one, other), outer)
        elif {one[1].kind, other[1].kind} == {"number", "date"}:
            raise TheoryError("there is no order between a number and a date")
        else:
            self.require_quantity(*one, symbol, "number", "date")
            self.require_quantity(*other, symbol, "number", "date")
        return self._defined(Compare(symbol, one[0], other[0]), outer)

    def _equated(self, one: Typed, other: Typed) -> None:
        term, given = one
        if given.kind == "any":
            self.as_thing(*other)
            if type(term) is Function:
                self.usage.naming_functions.update(
                    [(term.name, len(term.arguments))] * (other[1].kind in ("name", "date"))
                )
            elif type(other[0]) is not str or other[1].kind != "name":
                self.usage.identifies |= type(other[0]) is not int
        elif self.vocabulary.unknowns and self.vocabulary.is_undeclared(term):
            if other[1].kind == "number":
                self.require_quantity(term, given, "=")
            elif type(other[0]) is Function or other[0] in self.vocabulary.scalars:
                self.doubt(term, other[1])

    def _ordered_names(self, symbol: str, one: Typed, other: Typed) -> Formula:
        sorts = self.vocabulary.sorts
        named = [given.members or () for _, given in (one, other) if given.kind == "name"]
        own = [members for members in named if members[1:] and members in sorts.values()]
        order = next((m for m in (*own, *sorts.values()) if all(includes(m, each) for each in named)), None)
        if order is None or not {one[1].kind, other[1].kind} <= {"name", "any"}:
            for term, given in (one, other):
                if {one[1].kind, other[1].kind} == {"name", "number"}:
                    self.require_quantity(term, given, symbol, "number")
            hint = "names are ordered only by a sort that lists them all"
            raise TheoryError(f"there is no order between {show(one[0])} and {show(other[0])}", hint=hint)
        if len(named) == 2 and self.vocabulary.keeps_order(order):
            return Compare(symbol, one[0], other[0])
        self._guards += [Member(term, SetOf(tuple(order))) for term, given in (one, other) if given.kind == "any"]
        return Compare(symbol, _position(one[0], order), _position(other[0], order))

    def _collections(self, symbol: str, one: Deferred, other: Deferred) -> Formula:
        formula: Formula
        if symbol not in ("=", "!=") or type(other.tree) not in _COLLECTIONS:
            raise TheoryError("a set or a tuple can only be compared with another, by = or !=")
        if Tuple not in (type(one.tree), type(other.tree)):
            formula = And((self._subset(one, other), self._subset(other, one)))
        elif type(one.tree) is not type(other.tree) or len(one.tree.items) != len(other.tree.items):
            raise TheoryError("a tuple can only be compared with one of the same length")
        else:
            pairs = zip(one.tree.items, other.tree.items, strict=True)
            formula = conjoin(*(self._comparison("=", Deferred(a, one.scope), b, other.scope) for a, b in pairs))
        return formula if symbol == "=" else Not(formula)

    def _subset(self, one: Deferred, other: Deferred) -> Formula:
        if type(one.tree) is SetOf:
            return conjoin(*(self._member(Deferred(item, one.scope), other) for item in one.tree.items))
        with self.binding(one.tree.binders, one.scope) as (inner, binders):
            member = self._member(Deferred(one.tree.binders[0].variable, inner), other)
            body = Implies(self.formula(one.tree.condition, inner), member)
        return self._quantified(Forall, binders, body)

    def _member(self, term: Deferred, collection: Deferred) -> Formula:
        tree, scope = collection.tree, collection.scope
        if type(tree) is Selection:
            (binder,) = tree.binders
            within = Member(term, SetOf(binder.sort)) if type(binder.sort) is tuple else Within(term, binder.sort)  # type: ignore[arg-type]
            return self.formula(And((within, tree.condition)), scope | {binder.variable.name: term})
        if type(tree) is not SetOf:
            raise TheoryError(f"expected a sort or a set after `in`, found `{show(tree)}`")
        return disjoin(*(self._comparison("=", term, item, scope) for item in tree.items))

    def _distinct(self, tree: Distinct, scope: Scope) -> Formula:
        members = tree.members
        if isinstance(members, Comprehension) and type(members.terms[0]) is not Tuple:
            outer, self._guards = self._guards, []
            return self._defined(Distinct(self.comprehension(members, scope, "distinct")[0]), outer)
        if isinstance(members, Comprehension):
            return Not(self._several(members.binders, members.condition, 2, scope, alike=members.terms[0]))
        if any(type(member) in _COLLECTIONS for member in members):
            return conjoin(*(self._comparison("!=", *pair, scope) for pair in combinations(members, 2)))
        outer, self._guards = self._guards, []
        terms = [self.term(member, scope) for member in members]
        if any(given.kind == "any" for _, given in terms):
            self.usage.identifies = True
            for term, given in terms:
                self.as_thing(term, given)
        return self._defined(Distinct(tuple(term for term, _ in terms)), outer)

    def _counted(self, tree: Counted, scope: Scope) -> Formula:
        if all(self.vocabulary.finite(binder.sort) is not None for binder in tree.binders):
            part, _ = self.comprehension(
                Comprehension((tree.binders[0].variable,), tree.binders, tree.body), scope, "count"
            )
            return Compare(tree.operator, Aggregate("count", (part,)), tree.number)
        if tree.number > _MAX_COUNTED:
            raise LimitError(f"more than {_MAX_COUNTED} things are counted, with no sort to count them in")
        enough = [] if tree.operator == "<=" else [self._several(tree.binders, tree.body, tree.number, scope)]
        more = [] if tree.operator == ">=" else [self._several(tree.binders, tree.body, tree.number + 1, scope)]
        return conjoin(*enough, *map(Not, more))

    def _several(
        self, binders: Sequence[Binder], body: Formula, number: int, scope: Scope, alike: Any = None
    ) -> Formula:
        """There are so many different bindings that meet the body, and agree on the term `alike`."""
        copies = [Binder(Variable(f"{b.variable.name}_{n + 1}"), b.sort) for n in range(number) for b in binders]
        with self.binding(copies, scope) as (named, bound):
            variables = iter(copy.variable.name for copy in copies)
            scopes = [scope | {b.variable.name: named[next(variables)] for b in binders} for _ in range(number)]
            parts = [self.formula(body, inner) for inner in scopes]
            key = Tuple(tuple(binder.variable for binder in binders))
            for one, other in combinations(scopes, 2):
                parts.append(self._comparison("!=", Deferred(key, one), key, other))
                parts += [] if alike is None else [self._comparison("=", Deferred(alike, one), alike, other)]
        return self._quantified(Exists, bound, conjoin(*parts))

    def _rules(self, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if name not in self.vocabulary.rules:
                hint = f"{did_you_mean(name, self.vocabulary.rules)}name it: `rule {name}: ...`"
                raise TheoryError(f"there is no rule {name}", hint=hint)
        return names

    def about_solutions(self, tree: Any, scope: Scope) -> Typed:
        if isinstance(tree, Solutions | Solution):
            return type(tree)(self._surveyed(tree.terms, scope)), NUMBER
        term, given, guards = self.guarded(tree.operand if type(tree) is Unary else tree.body, scope)
        if type(tree) is Unary:
            if given.kind != "name":
                self.require_quantity(term, given, tree.operator, "number", "date")
            elif not self.vocabulary.keeps_order(given.members or ()):
                raise TheoryError(f"the values of {show(term)} have no one order")
            self._guards += [Modal("could", conjoin(*guards))] if guards else []
            extreme = Unary(tree.operator, term)
            return Given(extreme, conjoin(*guards)) if guards else extreme, Type(
                given.kind, given.members, given.quantify
            )
        if type(tree) is Given:
            condition = self.formula(tree.condition, scope)
            self._guards += [Given(conjoin(*guards), condition)] * (type(unscoped(term)) is not Solutions)
            return Given(term, condition), given
        self._guards += [Without(conjoin(*guards), self._rules(tree.rules))]
        return Without(term, tree.rules), given

    def _surveyed(self, terms: Sequence[Any], scope: Scope) -> tuple[Any, ...]:
        """Terms, and atoms. A bare name stands for an unknown or a predicate at all its arguments."""
        found: list[Any] = []
        for term in terms:
            name, arguments = (term.name, term.arguments) if type(term) is Function else (term, None)
            arities = [n for p, n in self.usage.predicates if p == name and (arguments is None or n == len(arguments))]
            if unknowns := [u for u in self.vocabulary.unknowns.values() if u.name == term and u.argument_sorts]:
                sorts = [self.vocabulary.finite(sort) for sort in unknowns[0].argument_sorts]
                found += (Function(term, row) for row in _rows(term, sorts))
            elif arities and name not in self.vocabulary.arities:
                found.append(
                    Atom(name, (Variable("?_"),) * arities[0])
                    if arguments is None
                    else self._atom(name, arguments, scope)
                )
            else:
                value, _, guards = self.guarded(term, scope)
                if guards or (isinstance(value, Value) and (value, 0) not in self.vocabulary.unknowns):
                    raise TheoryError(f"{show(term)} is not an unknown, a predicate, or a term that always has a value")
                found.append(value)
        return tuple(found)


_FORMULAS = frozenset(Formula.__args__)


def sorted_first(binders: tuple[Binder, ...]) -> tuple[Binder, ...]:
    """In the notation a sort covers the unsorted names before it."""
    return tuple(sorted(binders, key=lambda binder: binder.sort is None))


def _position(name: Any, order: Members) -> Any:
    places = [Conditional(Compare("=", name, member), place, 0) for place, member in enumerate(order)]
    return Arithmetic(("+",) * len(places), (0, *places))


def _rows(name: str, sorts: Sequence[Any]) -> Any:
    if None in sorts or prod(map(size, sorts)) > _MAX_CELLS:
        raise LimitError(f"{name} has more than {_MAX_CELLS:,} values to survey")
    return product(*sorts)
