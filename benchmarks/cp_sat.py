"""OR-Tools CP-SAT on one worker, as a peer on puzzles. One model serves a question, under assumptions."""

from functools import partial

from ortools.sat.python import cp_model

from ankyra.logic.values import OPPOSITE
from tests.support.questions import UndecidedError, ask_peer
from tests.support.translation import COMPARISONS, OPERATIONS

# CP-SAT wants bounds on every number; no puzzle here comes near these.
_WIDEST = (-10_000, 10_000)


def ask_cp_sat(theory, query, seconds=30):
    return ask_peer(theory, query, partial(_CpSat, seconds=seconds))


class _Condition:
    """A constraint that gets a literal only if it stands inside another."""

    def __init__(self, post, post_negation):
        self.post, self.post_negation, self.literal = post, post_negation, None


class _CpSat:
    has_things = False

    def __init__(self, trees, seconds):
        self._model, self._solver = cp_model.CpModel(), cp_model.CpSolver()
        self._solver.parameters.num_workers = 1
        self._solver.parameters.max_time_in_seconds = seconds

    def _literal(self, condition):
        if type(condition) is not _Condition:
            return condition
        if condition.literal is None:
            condition.literal = literal = self._model.new_bool_var("")
            condition.post(True).only_enforce_if(literal)
            condition.post_negation(True).only_enforce_if(~literal)
        return condition.literal

    def add(self, condition):
        if type(condition) is _Condition:
            condition.post(False)
        else:
            self._model.add_bool_or([condition])

    def possible(self, condition):
        self._model.clear_assumptions()
        if condition is not True:
            self._model.add_assumption(self._literal(condition))
        status = self._solver.solve(self._model)
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE, cp_model.INFEASIBLE):
            raise UndecidedError(self._solver.status_name(status))
        return status != cp_model.INFEASIBLE

    def value(self, expression):
        self.possible(True)
        return self._solver.value(expression)

    def proposition(self, name):
        return self._model.new_bool_var(name)

    def bounded(self, name, members):
        return self._model.new_int_var_from_domain(cp_model.Domain.from_values(members), name)

    def unbounded(self, name, sort="int"):
        return self._model.new_int_var(*_WIDEST, name)

    def any(self, parts):
        literals = list(map(self._literal, parts))
        return _Condition(
            lambda _: self._model.add_bool_or(literals), lambda _: self._model.add_bool_and([~x for x in literals])
        )

    def all(self, parts):
        return self.negation(self.any(map(self.negation, parts)))

    def negation(self, part):
        if type(part) is _Condition and part.literal is None:
            return _Condition(part.post_negation, part.post)
        return ~self._literal(part)

    def implies(self, condition, conclusion):
        return self.any([self.negation(condition), conclusion])

    def same(self, left, right):
        return self.compare("=", self._literal(left), self._literal(right))

    def compare(self, symbol, left, right):
        return _Condition(
            lambda _: self._model.add(COMPARISONS[symbol](left, right)),
            lambda _: self._model.add(COMPARISONS[OPPOSITE[symbol]](left, right)),
        )

    def distinct(self, numbers):
        def pairs():
            return self.all([self.compare("!=", a, b) for at, a in enumerate(numbers) for b in numbers[:at]])

        return _Condition(
            lambda nested: pairs().post(nested) if nested else self._model.add_all_different(numbers),
            lambda nested: pairs().post_negation(nested),
        )

    def tally(self, symbol, conditions, number):
        return self.compare(symbol, sum(map(self._literal, conditions)), number)

    def total(self, numbers):
        return sum(numbers)

    def choice(self, condition, one, other):
        literal = self._literal(condition)
        if type(one) is int and type(other) is int:
            return other + (one - other) * literal
        chosen = self.unbounded("")
        self._model.add(chosen == one).only_enforce_if(literal)
        self._model.add(chosen == other).only_enforce_if(~literal)
        return chosen

    def absolute(self, number):
        self._model.add_abs_equality(size := self.unbounded(""), number)
        return size

    def calculate(self, symbol, left, right):
        if symbol in ("+", "-") or (symbol == "*" and int in (type(left), type(right))):
            return OPERATIONS[symbol](left, right)
        if symbol != "mod" or type(right) is not int or right < 0:
            raise NotImplementedError(symbol)
        remainder = self.bounded("", range(right))
        self._model.add(left == right * self.unbounded("") + remainder)
        return remainder
