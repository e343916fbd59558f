"""The meaning of a puzzle, by trying every way. It is slow and obvious, and shares only the parser with Ankyra."""

import math
import operator
from fractions import Fraction
from functools import reduce
from itertools import product

from ankyra.logic import syntax as s
from ankyra.logic.parser import parse_question, parse_theory
from ankyra.logic.walk import free_variables, subtrees
from tests.support.questions import as_asked
from tests.support.translation import COMPARISONS, OPERATIONS

# Wider than any bounds that the random puzzles put on an `int`.
_WHOLE_NUMBERS = range(-2, 7)
_PREDICATES = {"chosen": ("child",), "raining": ()}
_ABOUT_SOLUTIONS = (s.Modal, s.Determined, s.Solutions, s.Solution, s.Given, s.Without)


class NoValueError(Exception):
    """A term has no value, so the atom or comparison around it is false."""


def _rounded(number, places=0):
    scale = 10**places
    return Fraction(math.floor(abs(number) * scale + Fraction(1, 2)), scale) * (-1 if number < 0 else 1)


_UNARY = {"-": operator.neg, "abs": abs, "floor": math.floor, "ceil": math.ceil, "round": _rounded}
_BINARY = {**OPERATIONS, "/": Fraction, "mod": operator.mod, "^": pow, "min": min, "max": max, "round": _rounded}


def by_brute_force(theory, query):
    """The outcome, in the words of `tests.support.outcomes`; None where the value asked for is not there."""
    statements = [premise.statement for premise in parse_theory(theory).premises]
    puzzle, question = _Puzzle(statements), as_asked(parse_question(query), statements)
    # The rules that the whole question leaves out cannot make the theory inconsistent.
    scope, left_out = question.term if type(question) is s.ValueOf else question, ()
    while isinstance(scope, s.Given | s.Without):
        scope, left_out = scope.body, (*left_out, *getattr(scope, "rules", ()))
    at = _Setting(without=left_out)
    return puzzle.answer(question, at) if puzzle.solutions(at) else "inconsistent"


def _is_about_solutions(tree):
    return any(
        isinstance(part, _ABOUT_SOLUTIONS) or (type(part) is s.Unary and part.operator in ("least", "greatest"))
        for part in subtrees(tree)
    )


class _Setting:
    """Where a tree is evaluated: one way for things to be, the bound variables, and the changes to the theory."""

    def __init__(self, way=None, scope=None, given=(), without=()):
        self.way, self.scope, self.given, self.without = way, scope or {}, given, without

    def but(self, **changes):
        return _Setting(**vars(self) | changes)


class _Puzzle:
    def __init__(self, statements):
        self.sorts = {"int": _WHOLE_NUMBERS} | {e.name: e.members for e in statements if type(e) is s.Sort}
        self.defined = {each.name: each for each in statements if type(each) in (s.Define, s.Named)}
        self.stated = [each for each in statements if not isinstance(each, s.Declaration)]
        mentioned = {part.predicate for each in statements for part in subtrees(each) if type(part) is s.Atom}
        self.unknowns = {e.name: (e.argument_sorts, self.sorts[e.sort]) for e in statements if type(e) is s.Unknown}
        self.unknowns |= {name: (sorts, (False, True)) for name, sorts in _PREDICATES.items() if name in mentioned}
        cells = {cell: values for name, (_, values) in self.unknowns.items() for cell in self.cells(name)}
        ways = [dict(zip(cells, row, strict=True)) for row in product(*cells.values())]
        for statement in self.stated:
            if type(statement) is not s.Named:
                ways = [way for way in ways if self.holds(statement, _Setting(way))]
        rules = [each for each in self.stated if type(each) is s.Named]
        self.broken = [(way, {r.name for r in rules if not self.holds(r.body, _Setting(way))}) for way in ways]

    def cells(self, name):
        return [(name, row) for row in product(*(self.sorts[sort] for sort in self.unknowns[name][0]))]

    def solutions(self, at):
        found = [at.but(way=way) for way, broken in self.broken if broken <= set(at.without)]
        return [each for each in found if all(self.holds(g, each.but(scope=scope)) for g, scope in at.given)]

    def answer(self, question, at):
        match question:
            case s.Choose(options):
                holding = [label for label, option in options if self.verdict(option, at)]
                return holding[0] if len(holding) == 1 else "ambiguous"
            case s.ValueOf(s.Solution(terms)):
                tables = self.tables(terms, at)
                return tables.pop() if len(tables) == 1 else "independent"
            case s.ValueOf(term) if _is_about_solutions(term):
                try:
                    return self.value(term, at)
                except NoValueError:
                    return None
            case s.ValueOf(term):
                return _the_one({self.value(term, each) for each in self.solutions(at)})
            case s.Given(body) | s.Without(body) if not free_variables(question):
                inner = self.changed(question, at)
                return self.answer(body, inner) if self.solutions(inner) else "no"
        if asked := [variable.name for variable in free_variables(question)]:
            values = [*self.sorts["child"], *self.sorts["slot"]]
            scopes = [dict(zip(asked, row, strict=True)) for row in product(values, repeat=len(asked))]
            return [scope for scope in scopes if self.verdict(question, at.but(scope=scope))]
        settings = [at] if _is_about_solutions(question) else self.solutions(at)
        return _the_one({"yes" if self.holds(question, each) else "no" for each in settings})

    def verdict(self, formula, at):
        return self.holds(formula if _is_about_solutions(formula) else s.Modal("must", formula), at)

    def tables(self, terms, at):
        def table(each):
            whole = [term for term in terms if type(term) is str and term in self.unknowns]
            cells = [each.way[cell] for name in whole for cell in self.cells(name)]
            return (*cells, *(self.value(term, each) for term in terms if term not in whole))

        return set(map(table, self.solutions(at)))

    def bindings(self, binders, at):
        domains = [self.sorts[binder.sort] if type(binder.sort) is str else binder.sort for binder in binders]
        names = [binder.variable.name for binder in binders]
        return [at.but(scope=at.scope | dict(zip(names, row, strict=True))) for row in product(*domains)]

    def changed(self, tree, at):
        if type(tree) is s.Given:
            return at.but(given=(*at.given, (tree.condition, at.scope)))
        return at.but(without=(*at.without, *tree.rules))

    def holds(self, tree, at):
        match tree:
            case s.Truth(value):
                return value
            case s.Not(body):
                return not self.holds(body, at)
            case s.And(parts) | s.Or(parts):
                return (all if type(tree) is s.And else any)(self.holds(part, at) for part in parts)
            case s.Implies(condition, conclusion):
                return not self.holds(condition, at) or self.holds(conclusion, at)
            case s.Iff(left, right) | s.Xor(left, right):
                return (self.holds(left, at) == self.holds(right, at)) == (type(tree) is s.Iff)
            case s.Forall(binders, body) | s.Exists(binders, body):
                return (all if type(tree) is s.Forall else any)(self.holds(body, b) for b in self.bindings(binders, at))
            case s.Counted(symbol, number, binders, body):
                return COMPARISONS[symbol](sum(self.holds(body, b) for b in self.bindings(binders, at)), number)
            case s.Modal(mode, body):
                return (any if mode == "could" else all)(self.holds(body, each) for each in self.solutions(at))
            case s.Determined(terms):
                return len(self.tables(terms, at)) == 1
            case s.Given(body) | s.Without(body):
                inner = self.changed(tree, at)
                return bool(self.solutions(inner)) and self.verdict(body, inner)
        try:
            return self.atomic(tree, at)
        except NoValueError:
            return False

    def atomic(self, tree, at):
        match tree:
            case s.Atom(name, arguments):
                return self.applied(name, arguments, at, self.holds)
            case s.Compare("!=", s.Tuple() as left, right):
                return not self.holds(s.Compare("=", left, right), at)
            case s.Compare(symbol, left, right):
                sides = [self.value(left, at), self.value(right, at)]
                if symbol not in ("=", "!=") and type(sides[0]) is str:
                    sides = map(self.sorts["child"].index, sides)
                return COMPARISONS[symbol](*sides)
            case s.Within(term, sort):
                return self.value(term, at) in (self.sorts[sort] if type(sort) is str else sort)
            case s.Member(term, collection):
                return any(self.holds(s.Compare("=", term, item), at) for item in collection.items)
            case s.Distinct(members):
                values = [self.value(m, at) for m in members] if type(members) is tuple else self.collected(members, at)
                return len(set(values)) == len(values)
        raise NotImplementedError(tree)

    def collected(self, part, at):
        return [self.value(part.terms[0], b) for b in self.bindings(part.binders, at) if self.holds(part.condition, b)]

    def applied(self, name, arguments, at, evaluate):
        values = tuple(self.value(argument, at) for argument in arguments)
        if name in self.defined:
            parameters = [binder.variable.name for binder in getattr(self.defined[name], "binders", ())]
            return evaluate(self.defined[name].body, at.but(scope=dict(zip(parameters, values, strict=True))))
        if (name, values) not in at.way:
            raise NoValueError
        return at.way[name, values]

    def value(self, tree, at):
        match tree:
            case s.Variable(name):
                return at.scope[name]
            case str() if tree in self.unknowns:
                return at.way[tree, ()]
            case str() | int() | Fraction():
                return tree
            case s.Function(name, arguments):
                return self.applied(name, arguments, at, self.value)
            case s.Unary("least" | "greatest" as which, term):
                return (min if which == "least" else max)(self.value(term, each) for each in self.solutions(at))
            case s.Unary(symbol, operand):
                return _UNARY[symbol](self.value(operand, at))
            case s.Arithmetic(symbols, (first, *others)):
                steps = zip(symbols, [self.value(other, at) for other in others], strict=True)
                return reduce(_calculated, steps, self.value(first, at))
            case s.Conditional(condition, then, otherwise):
                return self.value(then if self.holds(condition, at) else otherwise, at)
            case s.Aggregate(function, (part,)):
                values = self.collected(part, at)
                if not values and function in ("min", "max"):
                    raise NoValueError
                return {"count": len, "sum": sum, "min": min, "max": max}[function](values)
            case s.Tuple(items) | s.SetOf(items):
                return (tuple if type(tree) is s.Tuple else frozenset)(self.value(item, at) for item in items)
            case s.Selection(binders, condition):
                return frozenset(self.collected(s.Comprehension((binders[0].variable,), binders, condition), at))
            case s.Solutions(terms):
                return len(self.tables(terms, at))
            case s.Given(body) | s.Without(body):
                if not self.solutions(inner := self.changed(tree, at)) and type(body) is not s.Solutions:
                    raise NoValueError
                return self.value(body, inner)
        raise NotImplementedError(tree)


def _calculated(left, step):
    symbol, right = step
    if symbol in ("/", "mod") and right == 0:
        raise NoValueError
    return _BINARY[symbol](left, right)


def _the_one(values):
    return values.pop() if len(values) == 1 else "independent"
