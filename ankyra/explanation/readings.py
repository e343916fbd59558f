"""Finds which facts, absences and totals of a case a condition turned on."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ankyra.kernel.policy.case import Case
from ankyra.kernel.policy.judging import Bindings, Doubt, Judge, State
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.policy.program import Asked
from ankyra.logic.policy.rules import Rule
from ankyra.logic.proof import Pattern
from ankyra.logic.walk import free_names


class Reading(NamedTuple):
    """One row; or, with a gap in the pattern, that nothing else fits it."""

    name: str
    pattern: Pattern


class Total(NamedTuple):
    term: s.Aggregate
    inputs: tuple[tuple[str, State], ...]


class Before(Judge):
    """Leaves out what was derived later, so that no fact is explained by itself."""

    def __init__(self, case: Case, is_later: Callable[[str, Pattern], bool] = lambda *_: False) -> None:
        super().__init__(case.tables, case.rows, Deadline())
        self._case, self.is_later = case, is_later

    def total(self, term: s.Aggregate, bindings: Bindings) -> State:
        return self._case.total(term, bindings)

    def state(self, name: str, row: Row) -> State:
        return None if self.is_later(name, row) else super().state(name, row)

    def matching(self, name: str, pattern: Pattern) -> Iterator[tuple[Pattern, Doubt]]:
        return (found for found in super().matching(name, pattern) if not self.is_later(name, found[0]))


class Recorder(Judge):
    def __init__(self, judge: Before) -> None:
        super().__init__(judge.tables, judge.rows, judge.deadline)
        self._judge = judge
        self.read: dict[Reading | Total, None] = {}

    def state(self, name: str, row: Row) -> State:
        self.read[Reading(name, row)] = None
        return self._judge.state(name, row)

    def matching(self, name: str, pattern: Pattern) -> Iterator[tuple[Pattern, Doubt]]:
        for row, doubt in self._judge.matching(name, pattern):
            if None not in row:
                self.read[Reading(name, row)] = None
            yield row, doubt
        self.read[Reading(name, pattern)] = None

    def total(self, term: s.Aggregate, bindings: Bindings) -> State:
        self.read[Total(term, tuple((name, bindings[name]) for name in sorted(free_names(term))))] = None
        return self._judge.total(term, bindings)

    def truth(self, formula: s.Formula, bindings: Bindings) -> bool | Doubt:
        if not isinstance(formula, s.And | s.Or | s.Exists):
            return super().truth(formula, bindings)
        self.account_for(formula.body if type(formula) is s.Exists else formula, bindings)
        return self._judge.truth(formula, bindings)

    def read_question(self, asked: Asked) -> None:
        if asked.term is not None:
            self.value(asked.term, {})
        else:
            (self.exhaust if asked.variables else self.account_for)(asked.body, {})

    def read_conclusion(self, rule: Rule, *solutions: Bindings) -> None:
        for term in rule.arguments if rule.gives is None else (*rule.arguments, rule.gives):
            for bindings in solutions:
                self.value(term, bindings)

    def exhaust(self, formula: s.Formula, bindings: Bindings) -> None:
        deque(self.solutions(formula, bindings), 0)

    def account_for(self, formula: s.Formula, bindings: Bindings) -> None:
        """One way in which it holds is enough, and so is one part of it that fails."""
        solution = self._sure(formula, bindings)
        if type(formula) is s.Or:
            holding = [
                part for part in formula.parts if solution is not None and self._sure(part, solution) is not None
            ]
            for part in holding[:1] or formula.parts:
                self.account_for(part, solution or bindings)
        elif type(formula) is not s.And:
            self.exhaust(formula, bindings) if solution is None else next(self.solutions(formula, solution))
        elif solution is not None:
            for part in formula.parts:
                self.account_for(part, solution)
        else:
            closed = (part for part in formula.parts if free_names(part) <= bindings.keys())
            failing = next((part for part in closed if self._judge.truth(part, bindings) is False), None)
            self.exhaust(formula, bindings) if failing is None else self.account_for(failing, bindings)

    def _sure(self, formula: s.Formula, bindings: Bindings) -> Bindings | None:
        return next((found for found, doubt in self._judge.solutions(formula, bindings) if not doubt), None)
