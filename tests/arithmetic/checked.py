"""A System that checks every answer it gives, and keeps z3 in step with it."""

from collections import Counter
from fractions import Fraction

import z3

from ankyra.engine.arithmetic.system import System
from ankyra.logic.deadline import Deadline


class Checked:
    def __init__(self, wholes, seconds=20):
        self.system = System(Deadline(seconds))
        self.terms, self.whole, self.bounds, self.forms = {}, set(), [], {}
        self.splits = 0
        for whole in wholes:
            self.variable(whole)

    def variable(self, whole):
        variable = self.system.variable(whole)
        self.terms[variable] = {variable: 1}
        self.forms[frozenset({(variable, 1)})] = variable
        if whole:
            self.whole.add(variable)
        return variable

    def form(self, terms):
        key = frozenset(terms.items())
        if key not in self.forms:
            self.forms[key] = self.system.form(terms)
            self.terms[self.forms[key]] = terms
        return self.forms[key]

    def add(self, terms, relation, value):
        """False, with the conflict checked, if it is refused at once."""
        for upper in {"<": [True], ">": [False], "=": [False, True]}[relation[0]]:
            bound = (self.form(terms), upper, value, relation in "<>")
            self.bounds.append(bound)
            if conflict := self.system.bound(*bound, bound):
                self.verify(conflict)
                self.bounds.pop()
                return False
        return True

    def mark(self):
        return self.system.mark(), len(self.bounds)

    def undo(self, mark):
        self.system.undo(mark[0])
        del self.bounds[mark[1] :]

    def verify(self, conflict):
        total, constant, present = Counter(), 0, set(self.bounds)
        for bound, multiplier in conflict:
            assert bound in present
            assert multiplier > 0
            variable, upper, value, _ = bound
            signed = multiplier if upper else -multiplier
            constant -= signed * value
            for unknown, coefficient in self.terms[variable].items():
                total[unknown] += signed * coefficient
        assert not any(total.values())
        assert constant > 0 or (constant == 0 and any(bound[3] for bound, _ in conflict))

    def values(self):
        values = self.system.values()
        assert all(type(value) is (int if value.denominator == 1 else Fraction) for value in values)
        assert values == [at(terms, values) for terms in self.terms.values()]
        for variable, upper, value, strict in self.bounds:
            room = value - values[variable] if upper else values[variable] - value
            assert room > 0 if strict else room >= 0
        return values

    def check(self, final=True):
        if conflict := self.system.check(final):
            self.verify(conflict)
        elif final:
            self.values()
        return not conflict

    def minimise(self, terms):
        least = self.system.minimise(terms)
        reached = at(terms, self.values())
        if least:
            assert reached == least[0] if least[1] else reached > least[0]
        return least

    def search(self):
        """A solution with whole values, or None, by splitting depth first."""
        start, waiting, found = self.mark(), [(self.mark(), None)], None
        while waiting and found is None:
            mark, case = waiting.pop()
            self.undo(mark)
            if (case and not self.add(*case)) or not self.check():
                continue
            split, values = self.system.split(), self.values()
            if split is None:
                assert all(type(values[variable]) is int for variable in self.whole)
                found = values
                continue
            terms, k = split
            assert terms.keys() <= self.whole
            assert all(type(number) is int for number in (k, *terms.values()))
            assert k < at(terms, values) < k + 1
            self.splits += 1
            cases = [(self.mark(), (terms, "<=", k)), (self.mark(), (terms, ">=", k + 1))]
            waiting += cases if k < 0 else reversed(cases)
        self.undo(start)
        return found

    def oracle(self, *more, whole=False):
        """Whether z3 can satisfy the bounds and any more (terms, relation, value). None if it gives up."""
        solver = z3.SimpleSolver()
        solver.set("rlimit", 200_000)
        text = [f"(declare-const x{v} {'Int' if whole and v in self.whole else 'Real'})" for v in self.terms]
        given = [(self.terms[v], "><"[upper] + "=" * (not strict), value) for v, upper, value, strict in self.bounds]
        for terms, relation, value in [*given, *more]:
            products = " ".join(f"(* {_numeral(a)} x{v})" for v, a in terms.items())
            text.append(f"(assert ({relation} (+ 0.0 {products}) {_numeral(value)}))")
        solver.from_string("".join(text))
        return {"sat": True, "unsat": False}.get(str(solver.check()))


def at(terms, values):
    return sum(coefficient * values[variable] for variable, coefficient in terms.items())


def _numeral(number):
    size = f"(/ {abs(number.numerator)}.0 {number.denominator}.0)"
    return f"(- {size})" if number < 0 else size
