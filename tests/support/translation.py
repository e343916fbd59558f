"""The notation, translated for another solver. It shares the parser with Ankyra, and nothing that gives a meaning.

Sorts are multiplied out and constants folded, as in a program written for that solver. A `Backend` builds what is
left. A formula becomes a bool or the backend's own; a term becomes a value, an `Open` or a `Tally`.
"""

import math
import operator
from fractions import Fraction
from itertools import combinations, product
from typing import Any, NamedTuple

from ankyra.logic import syntax as s
from ankyra.logic.operators import as_call
from ankyra.logic.walk import free_variables

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
ON_CONSTANTS = {**OPERATIONS, "/": Fraction, "mod": operator.mod}
NUMBER, THING = "number", "thing"


class Open(NamedTuple):
    """A value that the solver picks. `kind` is NUMBER, THING, or the names that the expression is an index into."""

    expression: Any
    kind: Any


class Tally(NamedTuple):
    """How many of the conditions hold. Solvers have special constraints for it."""

    conditions: list


class Translation:
    def __init__(self, statements, backend):
        self.backend = backend
        self.sorts = {each.name: each.members for each in statements if type(each) is s.Sort}
        self.unknowns = {each.name: each for each in statements if type(each) is s.Unknown}
        self.definitions = {each.name: each for each in statements if type(each) is s.Define}
        self._cells, self._atoms, self._equalities = {}, {}, {}
        for statement in statements:
            if not isinstance(statement, s.Declaration):
                free = tuple(map(s.Binder, free_variables(statement)))
                self._state(s.Forall(free, statement) if free else statement, {})

    def _state(self, formula, scope):
        if type(formula) is s.And:
            for part in formula.parts:
                self._state(part, scope)
        elif (built := self.formula(formula, scope)) is not True:
            self.backend.add(built)

    def all(self, parts):
        return self._join(parts, True, self.backend.all)

    def any(self, parts):
        return self._join(parts, False, self.backend.any)

    @staticmethod
    def _join(parts, neutral, build):
        kept = []
        for part in parts:
            if type(part) is not bool:
                kept.append(part)
            elif part is not neutral:
                return part
        return neutral if not kept else kept[0] if len(kept) == 1 else build(kept)

    def negation(self, part):
        return not part if type(part) is bool else self.backend.negation(part)

    def implies(self, condition, conclusion):
        if type(condition) is bool or type(conclusion) is bool:
            return self.any([self.negation(condition), conclusion])
        return self.backend.implies(condition, conclusion)

    def same(self, left, right):
        if type(left) is bool:
            return right if left else self.negation(right)
        return self.same(right, left) if type(right) is bool else self.backend.same(left, right)

    def formula(self, tree, scope):
        match tree:
            case s.Truth(value):
                return value
            case s.Not(body):
                return self.negation(self.formula(body, scope))
            case s.And(parts):
                return self.all(self.formula(part, scope) for part in parts)
            case s.Or(parts):
                return self.any(self.formula(part, scope) for part in parts)
            case s.Implies(condition, conclusion):
                built = self.formula(condition, scope)
                return built is False or self.implies(built, self.formula(conclusion, scope))
            case s.Iff(left, right):
                return self.same(self.formula(left, scope), self.formula(right, scope))
            case s.Xor(left, right):
                return self.negation(self.same(self.formula(left, scope), self.formula(right, scope)))
            case s.Forall() | s.Exists():
                return self._quantified(tree, scope)
            case s.Counted(symbol, number, binders, body):
                enough, too_many = (self._at_least(n, binders, body, scope) for n in (number, number + 1))
                return self.all([symbol == "<=" or enough, symbol == ">=" or self.negation(too_many)])
            case s.Modal(mode, body):
                built = self.formula(body, scope)
                return self.possible(built) if mode == "could" else not self.possible(self.negation(built))
        # What must hold for the terms to have values. Without it, the atom or comparison is false.
        needs = []
        return self.all([self._atomic(tree, scope, needs), *needs])

    def possible(self, built):
        return built if type(built) is bool else self.backend.possible(built)

    def _atomic(self, tree, scope, needs):
        match tree:
            case s.Compare(symbol, left, right):
                return self.compare(symbol, self.term(left, scope, needs), self.term(right, scope, needs))
            case s.Atom(predicate, arguments):
                values = tuple(self.term(argument, scope, needs) for argument in arguments)
                if predicate in self.definitions:
                    return self.formula(*self._unfolded(predicate, values))
                return self._atom(predicate, values)
            case s.Within(term, sort):
                value = self.term(term, scope, needs)
                return self.any(self.compare("=", value, member) for member in self._members(sort))
            case s.Member(term, s.SetOf(items)):
                value = self.term(term, scope, needs)
                return self.any([self.compare("=", value, self.term(item, scope, needs)) for item in items])
            case s.Distinct(s.Comprehension() as members):
                return self._distinct(self._collected(members, scope, needs))
            case s.Distinct(members):
                return self._distinct([(True, self.term(member, scope, needs)) for member in members])
        raise NotImplementedError(tree)

    def _unfolded(self, name, values):
        definition = self.definitions[name]
        return definition.body, {b.variable.name: value for b, value in zip(definition.binders, values, strict=True)}

    def _members(self, sort):
        return self.sorts[sort] if type(sort) is str else sort

    def _bindings(self, binders, scope):
        """Each way to bind the sorted variables, and the solver's own variables, which stand for the others."""
        things = {b.variable.name: Open(self.backend.variable(), THING) for b in binders if b.sort in (None, THING)}
        finite = {b.variable.name: self._members(b.sort) for b in binders if b.variable.name not in things}
        scopes = (scope | things | dict(zip(finite, row, strict=True)) for row in product(*finite.values()))
        return scopes, [thing.expression for thing in things.values()]

    def _quantified(self, tree, scope):
        universal = type(tree) is s.Forall
        scopes, things = self._bindings(tree.binders, scope)
        body = (self.all if universal else self.any)(self.formula(tree.body, inner) for inner in scopes)
        return self.backend.quantified(universal, things, body) if things and type(body) is not bool else body

    def _at_least(self, number, binders, body, scope):
        if all(binder.sort not in (None, THING) for binder in binders):
            holding = [self.formula(body, inner) for inner in self._bindings(binders, scope)[0]]
            return self.compare(">=", Tally(holding), number)
        rows = [{b.variable.name: Open(self.backend.variable(), THING) for b in binders} for _ in range(number)]
        differ = (self.any(self.compare("!=", a[name], b[name]) for name in a) for a, b in combinations(rows, 2))
        built = self.all([*differ, *(self.formula(body, scope | row) for row in rows)])
        things = [thing.expression for row in rows for thing in row.values()]
        return built if type(built) is bool else self.backend.quantified(False, things, built)

    def _atom(self, predicate, values):
        if self.backend.has_things:
            return self.backend.atom(predicate, [self.thing(value) for value in values])
        for at, value in enumerate(values):
            if type(value) is Open:
                return self.any(
                    self.all([holds, self._atom(predicate, (*values[:at], case, *values[at + 1 :]))])
                    for holds, case in self._cases(value)
                )
        if (predicate, values) not in self._atoms:
            self._atoms[predicate, values] = self.backend.proposition(f"{predicate}{values}")
        return self._atoms[predicate, values]

    def _cases(self, value):
        numbers = {m: None for members in self.sorts.values() for m in members if type(m) is not str}
        if value.kind == NUMBER and not any(value is cell for cell in self._cells.values()):
            raise NotImplementedError("a computed number as the argument of a predicate")
        return [(self.compare("=", value, case), case) for case in (numbers if value.kind == NUMBER else value.kind)]

    def thing(self, value):
        if type(value) is not Open:
            return self.backend.constant(value)
        if value.kind == THING:
            return value.expression
        return self._first([(holds, self.backend.constant(case)) for holds, case in self._cases(value)])

    def _first(self, cases):
        """The expression of the first case that holds, or else of the last."""
        found = cases[-1][1]
        for holds, expression in reversed(cases[:-1]):
            found = found if holds is False else self.backend.choice(holds, expression, found)
        return found

    def _distinct(self, members):
        kinds = {value.kind if type(value) is Open and counts is True else None for counts, value in members}
        if len(kinds) == 1 and None not in kinds and len(members) > 1:
            return self.backend.distinct([value.expression for _, value in members])
        return self.all(
            self.implies(self.all([one[0], other[0]]), self.compare("!=", one[1], other[1]))
            for one, other in combinations(members, 2)
        )

    def compare(self, symbol, left, right):
        if type(left) is Tally and type(right) is int:
            undecided = [condition for condition in left.conditions if type(condition) is not bool]
            right -= sum(condition is True for condition in left.conditions)
            if not undecided or not 0 <= right <= len(undecided):
                return COMPARISONS[symbol](0, right)
            return self.backend.tally(symbol, undecided, right)
        if symbol == "=" and type(left) is Open and isinstance(right, s.Value):
            key = id(left), right
            if key not in self._equalities:
                # The value is kept, so that its id is never used again.
                self._equalities[key] = self._compare(symbol, left, right), left
            return self._equalities[key][0]
        return self._compare(symbol, left, right)

    def _compare(self, symbol, left, right):
        kinds = [v.kind if type(v) is Open else (v,) if type(v) is str else NUMBER for v in (left, right)]
        if THING in kinds:
            return self.backend.compare(symbol, self.thing(left), self.thing(right))
        if kinds != [NUMBER, NUMBER]:
            if symbol in ("=", "!=") and (NUMBER in kinds or not set(kinds[0]) & set(kinds[1])):
                return symbol == "!="
            names = self._shared_sort(kinds, symbol)
            left, right = self._index(left, names), self._index(right, names)
        else:
            left, right = self.number(left), self.number(right)
        if isinstance(left, s.Value) and isinstance(right, s.Value):
            return COMPARISONS[symbol](left, right)
        return self.backend.compare(symbol, left, right)

    def _shared_sort(self, kinds, symbol="="):
        names = dict.fromkeys(name for kind in kinds for name in kind)
        holding = [m for m in (*kinds, *self.sorts.values()) if type(m) is tuple and names.keys() <= set(m)]
        return holding[0] if holding or symbol not in ("=", "!=") else tuple(names)

    def _index(self, value, names):
        if type(value) is str:
            return names.index(value)
        if value.kind == names:
            return value.expression
        return self._first([(holds, names.index(case)) for holds, case in self._cases(value)])

    def number(self, value):
        if type(value) is Tally:
            return self._total([(condition, 1) for condition in value.conditions])
        if type(value) is str or (type(value) is Open and value.kind != NUMBER):
            raise NotImplementedError("arithmetic on names")
        return value.expression if type(value) is Open else value

    def _total(self, items):
        parts = [
            n if counts is True else self.backend.choice(counts, n, 0) for counts, n in items if counts is not False
        ]
        return sum(parts) if all(isinstance(part, s.Value) for part in parts) else self.backend.total(parts)

    def _collected(self, comprehension, scope, needs):
        """A (whether it counts, value) pair for each binding."""
        found = []
        for inner in self._bindings(comprehension.binders, scope)[0]:
            if (counts := self.formula(comprehension.condition, inner)) is not False:
                found.append((counts, self._term_if(counts, comprehension.terms[0], inner, needs)))
        return found

    def _term_if(self, condition, tree, scope, needs):
        own = []
        value = self.term(tree, scope, own)
        if own:
            needs.append(self.implies(condition, self.all(own)))
        return value

    def term(self, tree, scope, needs):
        match tree:
            case s.Variable(name):
                return scope[name]
            case str() if tree in self.unknowns or tree in self.definitions:
                return self._applied(tree, (), needs)
            case str() | int() | Fraction():
                return tree
            case s.Function(name, arguments):
                return self._applied(name, tuple(self.term(each, scope, needs) for each in arguments), needs)
            case s.Unary() | s.Arithmetic() if (call := as_call(tree)) and call.name in self.unknowns:
                return self.term(call, scope, needs)
            case s.Unary(symbol, operand):
                return _as_value(self._unary(symbol, self.number(self.term(operand, scope, needs))))
            case s.Arithmetic(symbols, operands):
                total, *others = (self.number(self.term(operand, scope, needs)) for operand in operands)
                for symbol, other in zip(symbols, others, strict=True):
                    total = self._binary(symbol, total, other, needs)
                return _as_value(total)
            case s.Conditional(condition, then, otherwise):
                holds = self.formula(condition, scope)
                one = self._term_if(holds, then, scope, needs)
                other = self._term_if(self.negation(holds), otherwise, scope, needs)
                return _as_value(self._choice(holds, self.number(one), self.number(other)))
            case s.Aggregate("count", (part,)):
                return Tally([counts for counts, _ in self._collected(part, scope, needs)])
            case s.Aggregate("sum", (part,)):
                return _as_value(self._total([(c, self.number(v)) for c, v in self._collected(part, scope, needs)]))
        raise NotImplementedError(tree)

    def _choice(self, holds, one, other):
        return self.backend.choice(holds, one, other) if type(holds) is not bool else one if holds else other

    def _holds(self, symbol, left, right):
        return self._compare(symbol, _as_value(left), _as_value(right))

    def _unary(self, symbol, number):
        if symbol == "-":
            return -number
        if symbol == "ceil":
            return -self._unary("floor", -number)
        if symbol == "round":
            size = self._unary("floor", self._binary("+", self._unary("abs", number), Fraction(1, 2), []))
            return self._choice(self._holds("<", number, 0), -size, size)
        if isinstance(number, s.Value):
            return {"abs": abs, "floor": math.floor}[symbol](number)
        return self.backend.absolute(number) if symbol == "abs" else self.backend.floor(number)

    def _binary(self, symbol, left, right, needs):
        if symbol in ("min", "max"):
            return self._choice(self._holds("<" if symbol == "min" else ">", left, right), left, right)
        if symbol == "round":
            scale = Fraction(10) ** right
            return self._binary("/", self._unary("round", self._binary("*", left, scale, needs)), scale, needs)
        if symbol == "^":
            power = 1
            for _ in range(abs(right)):
                power = self._binary("*", power, left, needs)
            return power if right >= 0 else self._binary("/", 1, power, needs)
        if symbol in ("/", "mod"):
            needs.append(self._holds("!=", right, 0))
            if needs[-1] is False:
                return 0
        if isinstance(left, s.Value) and isinstance(right, s.Value):
            found = ON_CONSTANTS[symbol](left, right)
            return int(found) if found.denominator == 1 else found
        return self.backend.calculate(symbol, left, right)

    def _applied(self, name, values, needs):
        if name in self.definitions:
            return self.term(*self._unfolded(name, values), needs)
        if name not in self.unknowns:
            return Open(self.backend.function(name, [self.thing(value) for value in values]), THING)
        unknown = self.unknowns[name]
        sorts = [self.sorts[sort] for sort in unknown.argument_sorts]
        if all(isinstance(value, s.Value) and value in sort for value, sort in zip(values, sorts, strict=True)):
            return self._cell(unknown, values)
        fitting = [
            [(holds, member) for member in sort if (holds := self.compare("=", value, member)) is not False]
            for value, sort in zip(values, sorts, strict=True)
        ]
        cases = [
            (self.all(holds for holds, _ in row), self._cell(unknown, tuple(member for _, member in row)))
            for row in product(*fitting)
        ] or [(False, self._cell(unknown, tuple(sort[0] for sort in sorts)))]
        needs.append(self.any(holds for holds, _ in cases))
        return Open(self._first([(holds, cell.expression) for holds, cell in cases]), cases[0][1].kind)

    def _cell(self, unknown, values):
        if (key := (unknown.name, values)) not in self._cells:
            name, members = f"{unknown.name}{values}", self.sorts.get(unknown.sort)
            if unknown.sort == THING:
                cell = Open(self.backend.function(name, []), THING)
            elif members is None:
                cell = Open(self.backend.unbounded(name, unknown.sort), NUMBER)
            elif type(members[0]) is str:
                cell = Open(self.backend.bounded(name, range(len(members))), members)
            else:
                cell = Open(self.backend.bounded(name, members), NUMBER)
            self._cells[key] = cell
        return self._cells[key]


def _as_value(number):
    return number if isinstance(number, s.Value) else Open(number, NUMBER)
