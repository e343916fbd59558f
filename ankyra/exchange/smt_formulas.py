"""The core's formulas and terms in SMT-LIB. A finite sort is multiplied out, so that a puzzle has no quantifiers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from math import prod
from typing import Any, TypeAlias

from ankyra.exchange.smt_arithmetic import Arithmetic, MismatchError
from ankyra.exchange.smt_signature import BOOL, DATE, INT, REAL, THING, Signature, Typed, common_sort
from ankyra.exchange.smt_text import Expression, implied, joined
from ankyra.logic import syntax as s
from ankyra.logic.core import Core
from ankyra.logic.errors import LimitError, UnsupportedError
from ankyra.logic.printer import show, show_domain
from ankyra.logic.vocabulary import QUANTITY, Members, includes, size
from ankyra.logic.walk import substitute

Scope: TypeAlias = dict[str, Typed]

_MAX_BINDINGS = 1_000_000
# A range with more members keeps its quantifier.
_LONGEST_RANGE = 1000


class Formulas:
    def __init__(self, core: Core, claim: Callable[[s.Term], s.Value]) -> None:
        """`claim` gives the value of a term that is about all the solutions, such as `least t`."""
        self._core, self._claim = core, claim
        self.signature = Signature(core)
        self._arithmetic = Arithmetic(self.signature)
        self._bindings_left = _MAX_BINDINGS
        # For each predicate, the values of its arguments at each place where it stands.
        self.spoken_of: defaultdict[tuple[str, int], set[tuple[Members | None, ...]]] = defaultdict(set)

    def declaration(self, unknown: s.Unknown) -> Expression:
        """That its values lie in its sort."""
        if self._core.vocabulary.finite(unknown.sort) is None:
            return "true"
        binders = tuple(s.Binder(s.Variable(f"x{n}"), sort) for n, sort in enumerate(unknown.argument_sorts, 1))
        term = s.Function(unknown.name, tuple(binder.variable for binder in binders))
        return self.formula(s.Forall(binders, s.Within(term, unknown.sort)), {})

    def formula(self, tree: Any, scope: Scope) -> Expression:
        match tree:
            case s.Truth(value):
                return "true" if value else "false"
            case s.Not(body):
                return "not", self.formula(body, scope)
            case s.And(parts) | s.Or(parts):
                return joined("and" if type(tree) is s.And else "or", [self.formula(part, scope) for part in parts])
            case s.Implies(left, right) | s.Iff(left, right) | s.Xor(left, right):
                operator = {s.Implies: "=>", s.Iff: "=", s.Xor: "xor"}[type(tree)]
                return operator, self.formula(left, scope), self.formula(right, scope)
            case s.Forall(binders, body) | s.Exists(binders, body):
                return self._quantified(type(tree) is s.Forall, binders, body, scope)
        try:
            return self._atomic(tree, scope)
        except MismatchError:
            return "false"

    def _quantified(self, universal: bool, binders: Sequence[s.Binder], body: s.Formula, scope: Scope) -> Expression:
        listed = [binder for binder in binders if self._is_listed(binder.sort)]
        endless = [binder for binder in binders if binder not in listed]
        cases = []
        for inner, sorts in product(self.bindings(listed, scope), product(*(self._sorts(b.sort) for b in endless))):
            names = [binder.variable.name for binder in endless]
            symbols = [self.signature.symbols.of(("variable", name), f"?{name.lstrip('?')}") for name in names]
            inner = inner | dict(zip(names, map(Typed, symbols, sorts), strict=True))
            limits = [self._within(inner[b.variable.name], b.sort) for b in endless if b.sort not in (None, QUANTITY)]
            built = self.formula(body, inner)
            built = implied(joined("and", limits), built) if universal else joined("and", [*limits, built])
            variables = tuple(zip(symbols, sorts, strict=True))
            cases.append(("forall" if universal else "exists", variables, built) if endless else built)
        return joined("and" if universal else "or", cases)

    def _is_listed(self, sort: s.Domain | None) -> bool:
        members = self._core.vocabulary.finite(sort)
        return members is not None and not (type(members) is range and size(members) > _LONGEST_RANGE)

    def _sorts(self, sort: s.Domain | None) -> list[str]:
        return [REAL, *[DATE] * self._core.usage.has_dates] if sort == QUANTITY else [self.signature.sort_of(sort)]

    def rows(self, binders: Sequence[s.Binder]) -> Iterator[dict[str, s.Value]]:
        domains = [self._core.vocabulary.finite(binder.sort) for binder in binders]
        finite = [members for members in domains if members is not None]
        if len(finite) < len(domains):
            raise UnsupportedError("a quantifier around `could` or `must` needs a finite sort")
        self._bindings_left -= prod(map(size, finite))
        if self._bindings_left < 0:
            raise LimitError(f"multiplied out, the theory has more than {_MAX_BINDINGS:,} parts")
        return (dict(zip((b.variable.name for b in binders), row, strict=True)) for row in product(*finite))

    def bindings(self, binders: Sequence[s.Binder], scope: Scope) -> list[Scope]:
        return [
            scope | {name: self.signature.constant(value) for name, value in row.items()} for row in self.rows(binders)
        ]

    def _atomic(self, tree: Any, scope: Scope) -> Expression:
        match tree:
            case s.Atom(predicate, arguments):
                terms = [self.term(argument, scope) for argument in arguments]
                self.spoken_of[predicate, len(terms)].add(tuple(term.values for term in terms))
                return self.signature.apply(predicate, terms, BOOL)
            case s.Compare(operator, left, right):
                return self.compare(operator, self.term(left, scope), self.term(right, scope))
            case s.Within(term, sort):
                return self._within(self.term(term, scope), sort)
            case s.Member(term, s.SetOf(items)):
                member = self.term(term, scope)
                return joined("or", [self.compare("=", member, self.term(item, scope)) for item in items])
            case s.Distinct(s.Comprehension() as members):
                return self._distinct(self._collected(members, scope))
            case s.Distinct(tuple() as members):
                return self._distinct([("true", self.term(member, scope)) for member in members])
        raise UnsupportedError(f"SMT-LIB cannot say `{show(tree)}` within a formula about one solution")

    def _distinct(self, members: list[tuple[Expression, Typed]]) -> Expression:
        if len(members) > 1 and all(counts == "true" for counts, _ in members):
            return "distinct", *self._alike([term for _, term in members])
        pairs = combinations(members, 2)
        return joined("and", (implied(joined("and", (p, q)), self.compare("!=", a, b)) for (p, a), (q, b) in pairs))

    def _alike(self, terms: Sequence[Typed]) -> list[Expression]:
        sort = common_sort({term.sort for term in terms})
        return [self.signature.convert(term, sort) for term in terms]

    def compare(self, operator: str, left: Typed, right: Typed) -> Expression:
        if operator in ("=", "!="):
            return "=" if operator == "=" else "distinct", *self._alike([left, right])
        if left.sort == right.sort == THING and left.values and right.values:
            place = self._place_in_order(tuple({*left.values, *right.values}))
            return operator, (place, left.expression), (place, right.expression)
        return self._arithmetic.ordered(operator, left, right)

    def _place_in_order(self, names: Members) -> str:
        sort, order = next(pair for pair in self._core.vocabulary.sorts.items() if includes(pair[1], names))
        places = [
            ("ite", ("=", "x", self.signature.constant(name).expression), str(n), "0")
            for n, name in enumerate(order, 1)
        ]
        symbol = self.signature.symbols.of(("place", sort), f"place in {sort}")
        return self.signature.define(symbol, {"x": THING}, INT, ("+", *places) if places[1:] else places[0])

    def _within(self, term: Typed, sort: Any) -> Expression:
        signature, members = self.signature, self._core.vocabulary.finite(sort)
        if members is None:
            return "true" if signature.sort_of(sort) == THING else signature.is_a(term, signature.sort_of(sort))
        if type(members) is range:
            low, high = (signature.constant(end).expression for end in (members.start, members.stop - 1))
            return joined("and", [signature.is_a(term, INT), ("<=", low, signature.convert(term, INT), high)])
        parameter = Typed("x", term.sort if not signature.is_plain else THING)
        symbol = signature.symbols.of(("in", sort, parameter.sort), f"in {show_domain(sort)}")
        body = joined("or", [self.compare("=", parameter, signature.constant(member)) for member in members])
        return signature.define(symbol, {"x": parameter.sort}, BOOL, body), signature.convert(term, parameter.sort)

    def _collected(self, part: s.Comprehension, scope: Scope) -> list[tuple[Expression, Typed]]:
        scopes = self.bindings(part.binders, scope)
        return [(self.formula(part.condition, inner), self.term(part.terms[0], inner)) for inner in scopes]

    def term(self, tree: Any, scope: Scope) -> Typed:
        match tree:
            case s.Variable(name):
                return scope[name]
            case str() if (tree, 0) in self._core.vocabulary.unknowns:
                return self._applied(tree, [])
            case s.Function(name, arguments):
                return self._applied(name, [self.term(argument, scope) for argument in arguments])
            case s.Unary(operator, operand) if operator not in ("least", "greatest"):
                return self._arithmetic.unary(operator, self.term(operand, scope))
            case s.Arithmetic(operators, operands):
                return self._arithmetic.chain(operators, [self.term(operand, scope) for operand in operands])
            case s.Conditional(condition, then, otherwise):
                one, other = self.term(then, scope), self.term(otherwise, scope)
                sort = common_sort({one.sort, other.sort})
                values = (*one.values, *other.values) if type(one.values) is type(other.values) is tuple else None
                return Typed(("ite", self.formula(condition, scope), *self._alike([one, other])), sort, values)
            case s.Aggregate(function, (part,)):
                return self._arithmetic.aggregate(function, self._collected(part, scope))
        if isinstance(tree, s.Value):
            return self.signature.constant(tree)
        known = {name: term.values[0] for name, term in scope.items() if term.values and not term.values[1:]}
        return self.signature.constant(self._claim(substitute(tree, known)))

    def _applied(self, name: str, arguments: list[Typed]) -> Typed:
        signature, key = self.signature, (name, len(arguments))
        if (unknown := self._core.vocabulary.unknowns.get(key)) is None:
            sort = REAL if key in self._core.usage.numeric_functions else THING
            return Typed(signature.apply(name, arguments, sort), sort)
        sorts, sort = list(map(signature.sort_of, unknown.argument_sorts)), signature.sort_of(unknown.sort)
        fitted = list(map(Typed, map(signature.convert, arguments, sorts), sorts))
        return Typed(signature.apply(name, fitted, sort), sort, self._core.vocabulary.finite(unknown.sort))
