"""A policy's rules as stratified Datalog, in which every relation has the case as its first column.

Datalog has no doubt. Where the kernel could meet one, the case is marked as `unsure` of that name, and its rows there
mean nothing. Whatever the kernel is sure of all the same does not turn on those rows.
"""

from collections.abc import Hashable, Iterable, Sequence
from datetime import date
from fractions import Fraction
from itertools import count
from typing import Any, NamedTuple

from ankyra.logic import syntax as s
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.kinds import Kind
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.rules import Rule
from ankyra.logic.values import CALENDAR_OPERATIONS, DATE_PARTS
from ankyra.logic.walk import free_variables, subtrees

CASE = s.Variable("case")
EVERY_CASE = s.Atom("case", (CASE,))
_MOST_PLACES = 100


def holds(name: str, *terms: s.Term) -> s.Atom:
    """The arguments, and then any value."""
    return s.Atom(f"holds {name}", (CASE, *terms))


def unsure(name: str) -> s.Atom:
    """For an input, the case does not give it, or not all of it."""
    return s.Atom(f"unsure {name}", (CASE,))


def denied(name: str, *row: s.Term) -> s.Atom:
    return s.Atom(f"denied {name}", (CASE, *row))


def names_in(*trees: object) -> list[str]:
    parts = (part for tree in trees for part in subtrees(tree))
    found = (
        part.predicate if type(part) is s.Atom else part.name for part in parts if type(part) in (s.Atom, s.Function)
    )
    return list(dict.fromkeys(found))


class Watch(NamedTuple):
    """The conditions that hold by the time that the kernel gets here, and what to mark if it meets a doubt."""

    mark: s.Atom | None = None
    reached: tuple[s.Formula, ...] = ()

    def past(self, *conditions: s.Formula) -> "Watch":
        return Watch(self.mark, (*self.reached, *conditions))


UNWATCHED = Watch()


class Lowering:
    def __init__(self, program: PolicyProgram, names: Iterable[str]) -> None:
        self.program = program
        self.statements: list[s.Formula] = []
        self._numbers, self._temporaries = count(), set[str]()
        self._places: dict[Hashable, int] = {}
        for premise in program.facts:
            signature, row, value = read_fact(program.signatures, premise.statement)
            if row is not None and value is not None:
                self.add(holds(signature.name, *row, *([] if value is True else [value])))
        for name in names:
            self._conclude(name)

    def add(self, head: s.Atom, *conditions: s.Formula) -> s.Atom:
        self.statements.append(s.Implies(s.conjoin(EVERY_CASE, *conditions), head))
        return head

    def new(self, *terms: s.Term) -> s.Atom:
        return s.Atom(f"probe {next(self._numbers)}", (CASE, *terms))

    def variable(self) -> s.Variable:
        self._temporaries.add(name := f"t{next(self._numbers)}")
        return s.Variable(name)

    def variables(self, number: int) -> list[s.Term]:
        return [self.variable() for _ in range(number)]

    def some(self, *parts: s.Formula) -> s.Formula:
        """Hides the variables that the lowering brought in."""
        body = s.conjoin(*parts)
        hidden = [s.Binder(each) for each in free_variables(body) if each.name in self._temporaries]
        return s.Exists(tuple(hidden), body) if hidden else body

    def inherit(self, mark: s.Atom, *trees: object) -> None:
        for name in names_in(*trees):
            if unsure(name) != mark:
                self.add(mark, unsure(name))

    def claim(self, rule: Rule, *terms: s.Term, is_standing: bool = False) -> s.Atom:
        """That the rule applies to these arguments, with this value if it gives one; and that none overrides it."""
        stage = "stands" if is_standing and self._above(rule) else "applies"
        return s.Atom(f"{stage} {self._places.setdefault(rule, len(self._places))}", (CASE, *terms))

    def _above(self, rule: Rule) -> list[Rule]:
        rivals = [] if rule.head in self.program.recursive else self.program.rules[rule.head]
        return [each for each in rivals if each.index in rule.beaten_by]

    def _conclude(self, name: str) -> None:
        signature, rules, mark = self.program.signatures[name], self.program.rules[name], unsure(name)
        row = self.variables(len(signature.columns))
        value, denial = self.variables(bool(signature.value)), denied(name, *row)
        for rule in rules:
            self.inherit(mark, rule.body, rule.gives, *rule.arguments)
            self.add(*self.applying(rule, Watch(mark)))
            terms = [*row, *value] if rule.gives is not None else row
            if above := self._above(rule):
                absent = (
                    _none(self.claim(each, *row, *(other := self.variables(has_value(each)))), other) for each in above
                )
                self.add(self.claim(rule, *terms, is_standing=True), self.claim(rule, *terms), *absent)
            self.add(denial if rule.gives is None else holds(name, *terms), self.claim(rule, *terms, is_standing=True))
        if any(rule.gives is None for rule in rules):
            self.add(mark, denial, holds(name, *row, *value))
        if value:
            self.add(
                mark,
                holds(name, *row, *value),
                holds(name, *row, second := self.variable()),
                s.Compare("!=", value[0], second),
            )

    def applying(self, rule: Rule, watch: Watch) -> tuple[Any, ...]:
        """The head and the conditions of the rule's claim."""
        body, steps = self.formula(rule.body, watch), list[s.Formula]()
        terms = [
            self.simple(term, steps, watch.past(body)) for term in (*rule.arguments, *[rule.gives] * has_value(rule))
        ]
        kind = self.program.signatures[str(rule.head)].value
        if watch.mark and kind and has_value(rule) and (fitting := fits(terms[-1], kind)):
            self.add(watch.mark, body, *steps, s.Unless(fitting))
        return self.claim(rule, *terms), body, *steps

    def formula(self, formula: s.Formula, watch: Watch = UNWATCHED) -> s.Formula:
        steps: list[s.Formula] = []
        match formula:
            case s.And(parts):
                for part in parts:
                    steps.append(self.formula(part, watch.past(*steps)))
                return s.conjoin(*steps)
            case s.Or(parts):
                return s.disjoin(*(self.formula(part, watch) for part in parts))
            case s.Not(body):
                return s.Unless(self.formula(body, watch))
            case s.Exists(_, body):
                return _hiding(formula, self.formula(body, watch))
            case s.Atom(name, arguments):
                terms = [self.simple(term, steps, watch) for term in arguments]
                formula = holds(name, *terms, *self.variables(bool(self.program.signatures[name].value)))
            case s.Compare(symbol, left, right):
                formula = s.Compare(symbol, self.term(left, steps, watch), self.term(right, steps, watch))
            case s.Between(term, low, high):
                formula = s.Between(self.simple(term, steps, watch), low, high)
        return self.some(*steps, formula)

    def simple(self, term: Any, steps: list[s.Formula], watch: Watch = UNWATCHED) -> s.Term:
        """As `term`, but a variable or a constant."""
        return self._named(self.term(term, steps, watch), steps)

    def _named(self, term: s.Term, steps: list[s.Formula]) -> s.Term:
        if isinstance(term, s.Variable | s.Value):
            return term
        steps.append(s.Compare("=", named := self.variable(), term))
        return named

    def term(self, term: s.Term, steps: list[s.Formula], watch: Watch = UNWATCHED) -> s.Term:
        """Adds to the steps whatever gives it a value. They fail if it has none."""
        own: list[s.Formula] = []
        match term:
            case s.Function(name, arguments):
                signature, row = self.program.signatures[name], [self.simple(each, own, watch) for each in arguments]
                found = holds(name, *row, term := self.variable())
                if watch.mark and not signature.optional and (row or signature.role != "input"):
                    self.add(watch.mark, *watch.reached, *own, _none(found, [term]), s.Unless(denied(name, *row)))
                own.append(found)
            case s.Conditional(condition, then, otherwise):
                test, term = self.formula(condition, watch), self.variable()
                ways = []
                for guard, branch in ((test, then), (s.Unless(test), otherwise)):
                    way = [guard]
                    way.append(s.Compare("=", term, self.term(branch, way, watch.past(guard))))
                    ways.append(s.conjoin(*way))
                own.append(s.disjoin(*ways))
            case s.Aggregate(function, (part,)):
                inside = [self.formula(part.condition, watch)]
                terms = tuple([self.simple(each, inside, watch.past(inside[0])) for each in part.terms])
                body = s.conjoin(*inside)
                hidden = [s.Binder(each) for each in free_variables(body) if each.name in self._temporaries]
                term = self._named(
                    s.Aggregate(function, (s.Comprehension(terms, (*part.binders, *hidden), body),)), own
                )
            case s.Unary("floor", s.Arithmetic(("/",), (operand, int(by)))) if by > 0:
                # As for an age in years. This way whole numbers stay whole, and so in compiled code.
                whole = self.simple(operand, own, watch)
                term = s.Arithmetic(("/",), (s.Arithmetic(("-",), (whole, s.Arithmetic(("mod",), (whole, by)))), by))
            case s.Unary(symbol, operand):
                term = s.Unary(symbol, self.term(operand, own, watch))
                term = self._named(term, own) if symbol in DATE_PARTS else term
            case s.Arithmetic(symbols, operands):
                written, term = term, s.Arithmetic(symbols, tuple([self.term(each, own, watch) for each in operands]))
                if watch.mark and self.may_fail(written):
                    result = self.variable()
                    self.add(watch.mark, *watch.reached, *own, _none(s.Compare("=", result, term), [result]))
                # Dates are computed in compiled code and fractions in numpy, and one term cannot have both.
                term = self._named(term, own) if self._has_dates(written) else term
        steps += own
        return term

    def may_fail(self, term: s.Arithmetic) -> bool:
        for symbol, right in zip(term.operators, term.operands[1:], strict=True):
            if symbol in ("/", "mod"):
                is_safe = isinstance(right, int | Fraction) and right != 0
            elif symbol == "round":
                is_safe = type(right) is int and abs(right) < _MOST_PLACES
            elif symbol in ("+", "-"):
                is_safe = not self._has_dates(term)
            else:
                is_safe = symbol in ("*", "min", "max", "months_between")
            if not is_safe:
                return True
        return False

    def _has_dates(self, term: s.Arithmetic) -> bool:
        """Whether an operand may be a date."""
        return not CALENDAR_OPERATIONS.keys().isdisjoint(term.operators) or any(map(self._may_be_date, term.operands))

    def _may_be_date(self, term: s.Term) -> bool:
        match term:
            case s.Function(name, _):
                return getattr(self.program.signatures[name].value, "base", None) == "date"
            case s.Variable():
                return True
            case s.Arithmetic(symbols, operands):
                return symbols[-1] in ("months_later", "on_day") or (
                    symbols[-1] in ("+", "-", "min", "max") and any(map(self._may_be_date, operands))
                )
            case s.Conditional(_, then, _):
                return self._may_be_date(then)
            case s.Aggregate(function, _):
                return function in ("min", "max")
        return isinstance(term, date)


def has_value(rule: Rule) -> bool:
    return rule.gives is not None and rule.gives is not True


def fits(term: s.Term, kind: Kind) -> s.Formula | None:
    """That the value is of the kind, if it could fail to be."""
    if isinstance(kind.members, range):
        return s.Between(term, kind.members.start, kind.members.stop - 1)
    if kind.members is not None:
        return s.disjoin(*(s.Compare("=", term, member) for member in kind.members))
    return s.Compare("=", s.Unary("floor", term), term) if kind.whole else None


def _none(formula: s.Formula, variables: Sequence[Any]) -> s.Formula:
    return s.Unless(s.Exists(tuple(map(s.Binder, variables)), formula) if variables else formula)


def _hiding(written: s.Exists, body: s.Formula) -> s.Formula:
    return s.Exists(written.binders, body) if written.binders else body
