"""Judges a policy's conditions and terms against tables, where a thing may hold, fail, or be in doubt.

A doubt names its causes. It spreads to whatever could turn on it, and no further: `false & doubt` is false.
"""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from ankyra.kernel.rules.tables import Facts
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.policy.kinds import Signature
from ankyra.logic.proof import Pattern
from ankyra.logic.values import UndefinedError, aggregate, calculate, calculate_unary, compare


class Cause(NamedTuple):
    """An input is missing; rules tie; an operation has no meaning; or no rule gives a value."""

    kind: Literal["missing", "tie", "fault", "gap"]
    # The name that it is about. For a fault, what went wrong.
    subject: str
    pattern: Pattern = ()


Doubt: TypeAlias = frozenset[Cause]
SURE: Doubt = frozenset()
# True or a value; None for false or no value; or a Doubt. A variable whose value is in doubt is bound to the Doubt.
State: TypeAlias = Any
Bindings: TypeAlias = dict[str, Any]


class Table:
    """`doubts` are about rows, and `vague` about patterns with None for any value. An open table may have any row."""

    __slots__ = ("doubts", "is_open", "settled", "signature", "vague")

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.is_open = signature.role == "input" and not signature.optional
        self.settled: dict[Row, State] = {}
        self.doubts: dict[Pattern, Doubt] = {}
        self.vague: dict[Pattern, Doubt] = {}

    @property
    def is_settled(self) -> bool:
        return not self.vague and self.doubts.keys() <= self.settled.keys()

    def state(self, row: Row) -> State:
        if row in self.settled:
            return self.settled[row]
        if self.is_open:
            return frozenset([Cause("missing", self.signature.name, row)])
        if not self.vague:
            return self.doubts.get(row)
        return self.doubts.get(row, SURE).union(*(d for p, d in self.vague.items() if fits(p, row))) or None


def fits(one: Pattern, other: Pattern) -> bool:
    return all(a is None or b is None or a == b for a, b in zip(one, other, strict=True))


def as_pattern(values: list[State]) -> tuple[Pattern, Doubt]:
    doubts = [value for value in values if type(value) is frozenset]
    if not doubts:
        return tuple(values), SURE
    return tuple([None if type(value) is frozenset else value for value in values]), SURE.union(*doubts)


def _interval(between: s.Between) -> range:
    low, high = cast(tuple[int, int], (between.low, between.high))
    return range(low, high + 1)


class Judge:
    """`rows` indexes the rows of the tables that hold or are in doubt."""

    def __init__(self, tables: Mapping[str, Table], rows: Facts, deadline: Deadline) -> None:
        self.tables, self.rows, self.deadline = tables, rows, deadline

    def state(self, name: str, row: Row) -> State:
        return self.tables[name].state(row)

    def matching(self, name: str, pattern: Pattern) -> Iterator[tuple[Pattern, Doubt]]:
        """All that does or may hold, and fits a pattern with a gap in it."""
        table = self.tables[name]
        for row in self.rows.matching(table.signature.relation, pattern):
            yield row, SURE if row in table.settled else table.doubts[row]
        yield from ((vague, doubt) for vague, doubt in table.vague.items() if fits(vague, pattern))
        if table.is_open:
            yield pattern, frozenset([Cause("missing", name, (None,) * len(pattern))])

    def solutions(
        self, formula: s.Formula, bindings: Bindings, doubt: Doubt = SURE
    ) -> Iterator[tuple[Bindings, Doubt]]:
        """Every way in which the formula does or may hold."""
        if type(formula) is s.And:
            parts = formula.parts
            pending = [self.solutions(parts[0], bindings, doubt)]
            while pending:
                if (found := next(pending[-1], None)) is None:
                    pending.pop()
                elif len(pending) == len(parts):
                    yield found
                else:
                    pending.append(self.solutions(parts[len(pending)], *found))
        elif type(formula) is s.Or:
            for part in formula.parts:
                yield from self.solutions(part, bindings, doubt)
        elif type(formula) is s.Atom and formula.arguments:
            yield from self._look_up(formula, bindings, doubt)
        elif type(formula) is s.Compare and type(formula.left) is s.Variable and formula.left.name not in bindings:
            if (value := self.value(formula.right, bindings)) is not None:
                yield {**bindings, formula.left.name: value}, doubt | value if type(value) is frozenset else doubt
        elif type(formula) is s.Between and type(formula.term) is s.Variable and formula.term.name not in bindings:
            for number in _interval(formula):
                self.deadline.check()
                yield {**bindings, formula.term.name: number}, doubt
        elif (truth := self.truth(formula, bindings)) is not False:
            yield bindings, doubt if truth is True else doubt | truth

    def _look_up(self, atom: s.Atom, bindings: Bindings, doubt: Doubt) -> Iterator[tuple[Bindings, Doubt]]:
        terms = atom.arguments
        values = [bindings.get(t.name, SURE) if type(t) is s.Variable else self.value(t, bindings) for t in terms]
        if None in values:
            return
        pattern, unknown = as_pattern(values)
        doubt |= unknown
        if None not in pattern:
            if (state := self.state(atom.predicate, pattern)) is not None:  # type: ignore[arg-type]
                yield bindings, doubt | state if type(state) is frozenset else doubt
            return
        gaps = [(term.name, at) for at, term in enumerate(terms) if pattern[at] is None and type(term) is s.Variable]
        for row, further in self.matching(atom.predicate, pattern):
            self.deadline.check()
            found: Bindings = {}
            if all(row[at] is None or found.setdefault(name, row[at]) == row[at] for name, at in gaps):
                if further:
                    found = {name: doubt | further for name, _ in gaps} | found
                yield bindings | found, doubt | further

    def truth(self, formula: s.Formula, bindings: Bindings) -> bool | Doubt:
        if type(formula) is s.Compare:
            left, right = self.value(formula.left, bindings), self.value(formula.right, bindings)
            if left is None or right is None:
                return False
            if type(left) is frozenset or type(right) is frozenset:
                return as_pattern([left, right])[1]
            return compare(formula.operator, left, right, "ank")
        if type(formula) is s.Atom and not formula.arguments:
            state = self.state(formula.predicate, ())
            return state if type(state) is frozenset else state is not None
        if type(formula) is s.Not:
            inner = self.truth(formula.body, bindings)
            return not inner if type(inner) is bool else inner
        if type(formula) is s.Truth:
            return formula.value
        if type(formula) is s.Between:
            number = self.value(formula.term, bindings)
            return number if type(number) is frozenset else type(number) is int and number in _interval(formula)
        causes: set[Cause] = set()
        for _, doubt in self.solutions(formula.body if type(formula) is s.Exists else formula, bindings):
            if not doubt:
                return True
            causes |= doubt
        return frozenset(causes) or False

    def value(self, term: s.Term, bindings: Bindings) -> State:
        if type(term) is s.Variable:
            return bindings[term.name]
        if type(term) is s.Conditional:
            holds = self.truth(term.condition, bindings)
            return self.value(term.then if holds else term.otherwise, bindings) if type(holds) is bool else holds
        if type(term) is s.Aggregate:
            return self.total(term, bindings)
        if type(term) is s.Function:
            if not (operands := term.arguments):
                return self._declared(term.name, ())
        elif type(term) is s.Arithmetic:
            operands = term.operands
        elif type(term) is s.Unary:
            operands = (term.operand,)
        else:
            return term
        values = [self.value(operand, bindings) for operand in operands]
        if any(value is None for value in values):
            return None
        row, doubt = as_pattern(values)
        if doubt:
            return doubt
        if type(term) is s.Function:
            return self._declared(term.name, row)  # type: ignore[arg-type]
        try:
            if type(term) is s.Unary:
                return calculate_unary(term.operator, values[0])
            total = values[0]
            for symbol, right in zip(term.operators, values[1:], strict=True):  # type: ignore[union-attr]
                total = calculate(symbol, total, right, "ank")
        except UndefinedError as fault:
            return frozenset([Cause("fault", str(fault))])
        return total

    def _declared(self, name: str, row: Row) -> State:
        """A value that should be there and is not is never read as none."""
        state, table = self.state(name, row), self.tables[name]
        if state is None and not (table.signature.optional or row in table.settled):
            return frozenset([Cause("missing" if table.signature.role == "input" else "gap", name, row)])
        return state

    def total(self, term: s.Aggregate, bindings: Bindings) -> State:
        (part,) = term.parts
        values: dict[Pattern, State] = {}
        doubts: dict[Pattern, Doubt] = {}
        for solution, doubt in self.solutions(part.condition, bindings):
            value, *keys = [self.value(each, solution) for each in part.terms]
            key, unknown = as_pattern(keys)
            if doubt := doubt | unknown | (value if type(value) is frozenset else SURE):
                doubts[key] = doubts.get(key, SURE) | doubt
            else:
                values[key] = value
        if causes := SURE.union(*(doubt for key, doubt in doubts.items() if key not in values)):
            return causes
        return aggregate(term.function, (value for value in values.values() if value is not None), "ank")
