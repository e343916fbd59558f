"""z3 through its Python API, as the oracle of the tests and the peer of the benchmarks."""

from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain

import z3

from ankyra.logic import syntax as s
from ankyra.logic.values import exact
from ankyra.logic.walk import constants
from tests.support.questions import UndecidedError, ask_peer, is_first_order
from tests.support.translation import COMPARISONS, OPERATIONS

_THING = z3.DeclareSort("thing")


def ask_z3(theory, query, encoding=None, seconds=30):
    return ask_peer(theory, query, partial(encoding or Integers, seconds=seconds))


def ask_z3_with_luck(theory):
    """z3 settles some first-order problems at once or not at all, by its seed."""
    for seed in range(100):
        with suppress(UndecidedError):
            return ask_z3(theory, "true", partial(Integers, seed=seed), seconds=0.3)
    return None


class Integers:
    """Numbers are z3's Int and Real. The plain SMT core is used, which starts faster than `Solver()`."""

    all, any, negation, implies = map(staticmethod, (z3.And, z3.Or, z3.Not, z3.Implies))
    distinct, proposition = map(staticmethod, (z3.Distinct, z3.Bool))

    def __init__(self, trees, seconds, seed=0):
        self.has_things = is_first_order(trees)
        self._solver, self._milliseconds = self._new_solver(), int(1000 * seconds)
        self._solver.set(timeout=self._milliseconds, random_seed=seed)
        self._symbols, self._constants, self._told_apart, self._variables = {}, {}, 1, 0

    def _new_solver(self):
        return z3.SimpleSolver()

    def add(self, *formulas):
        self._solver.add(*formulas)
        self._has_model = False

    def possible(self, formula):
        if len(self._constants) > self._told_apart:
            self._told_apart = len(self._constants)
            self.add(z3.Distinct(*self._constants.values()))
        verdict = self._solver.check() if formula is True else self._solver.check(formula)
        if verdict == z3.unknown:
            raise UndecidedError(self._solver.reason_unknown())
        self._has_model = verdict == z3.sat
        return self._has_model

    def value(self, expression):
        if not self._has_model:
            self.possible(True)
        return _number(self._solver.model().eval(expression, model_completion=True))

    def extreme(self, which, expression):
        optimizer = z3.Optimize()
        optimizer.set("timeout", self._milliseconds)
        optimizer.add(self._solver.assertions())
        goal = optimizer.minimize(expression if which == "least" else -expression)
        if optimizer.check() != z3.sat:
            raise UndecidedError(optimizer.reason_unknown())
        infinite, bound, infinitesimal = map(_number, goal.lower_values())
        bound = bound if which == "least" else -bound
        beyond = "<" if which == "least" else ">"
        # z3's optimiser is less sure than its solver, so the solver confirms what it says.
        if infinite:
            confirmed = self.possible(self.compare(beyond, expression, (-1 if which == "least" else 1) * 10**60))
        else:
            reached = self.possible(self.compare("=", expression, bound))
            confirmed = reached != bool(infinitesimal) and not self.possible(self.compare(beyond, expression, bound))
        if not confirmed:
            raise UndecidedError("the optimiser and the solver disagree")
        return None if infinite or infinitesimal else bound

    def same(self, left, right):
        return left == right

    def variable(self):
        self._variables += 1
        return z3.Const(f"?{self._variables}", _THING)

    def quantified(self, universal, variables, body):
        return (z3.ForAll if universal else z3.Exists)(variables, body)

    def constant(self, value):
        if value not in self._constants:
            self._constants[value] = z3.Const(repr(value), _THING)
        return self._constants[value]

    def atom(self, predicate, things):
        return self._symbol(predicate, len(things), True)(*things)

    def function(self, name, things):
        return self._symbol(name, len(things), False)(*things)

    def _symbol(self, name, arity, is_predicate):
        if (key := (name, arity, is_predicate)) not in self._symbols:
            self._symbols[key] = z3.Function(name, *[_THING] * arity, z3.BoolSort() if is_predicate else _THING)
        return self._symbols[key]

    def unbounded(self, name, sort):
        return z3.Int(name) if sort == "int" else z3.Real(name)

    def bounded(self, name, members):
        unknown = self.unbounded(name, "int" if all(type(member) is int for member in members) else "real")
        if type(members) is range:
            self.add(unknown >= members[0], unknown <= members[-1])
        else:
            self.add(z3.Or([self.compare("=", unknown, member) for member in members]))
        return unknown

    def _lifted(self, *numbers):
        # Left to itself, z3 would read a fraction beside an Int as an Int.
        return [z3.RealVal(number) if type(number) is Fraction else number for number in numbers]

    def compare(self, symbol, left, right):
        return COMPARISONS[symbol](*self._lifted(left, right))

    def tally(self, symbol, conditions, number):
        if symbol in ("=", "!="):
            exactly = z3.PbEq([(condition, 1) for condition in conditions], number)
            return exactly if symbol == "=" else z3.Not(exactly)
        bound = (z3.AtMost if symbol in ("<=", ">") else z3.AtLeast)(*conditions, number)
        return bound if "=" in symbol else z3.Not(bound)

    def choice(self, condition, one, other):
        return z3.If(condition, *self._lifted(one, other))

    def total(self, numbers):
        return z3.Sum(self._lifted(*numbers))

    def absolute(self, number):
        return z3.If(number < 0, -number, number)

    def floor(self, number):
        return number if number.is_int() else z3.ToInt(number)

    def calculate(self, symbol, left, right):
        if symbol in OPERATIONS:
            return OPERATIONS[symbol](*self._lifted(left, right))
        if symbol == "mod" and type(right) is int and right > 0 and left.is_int():
            return left % right
        real = [z3.RealVal(n) if isinstance(n, s.Value) else z3.ToReal(n) if n.is_int() else n for n in (left, right)]
        return real[0] / real[1] if symbol == "/" else real[0] - real[1] * z3.ToReal(z3.ToInt(real[0] / real[1]))


class DefaultSolver(Integers):
    """As most programs use z3."""

    def _new_solver(self):
        return z3.Solver()


class BitVectors(Integers):
    """For puzzles: z3's SAT core, on signed bit-vectors with room for sums of the theory's numbers."""

    def __init__(self, trees, seconds):
        super().__init__(trees, seconds)
        sorts = [tree.members for tree in trees if type(tree) is s.Sort]
        numbers = [*chain(*sorts, *map(constants, trees))]
        largest = max([1, *map(len, sorts), *(abs(number) for number in numbers if type(number) is int)])
        self._width = largest.bit_length() + 3

    def _new_solver(self):
        return z3.SolverFor("QF_FD")

    def unbounded(self, name, sort):
        return z3.BitVec(name, self._width)

    def value(self, expression):
        found = super().value(expression)
        return found - (found >> (self._width - 1) << self._width)

    def choice(self, condition, one, other):
        return z3.If(condition, *(z3.BitVecVal(n, self._width) if type(n) is int else n for n in (one, other)))

    def calculate(self, symbol, left, right):
        if symbol == "/" or Fraction in (type(left), type(right)):
            raise NotImplementedError("fractions")
        return left % right if symbol == "mod" else OPERATIONS[symbol](left, right)


def _number(numeral):
    if z3.is_algebraic_value(numeral):
        raise UndecidedError("the value is irrational")
    return exact(Fraction(numeral.as_string()))
