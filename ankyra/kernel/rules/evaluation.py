"""The kernel's own join: which bindings make goals hold over some facts.

An undefined operation, such as a division by zero, counts only where nothing else settles the matter. So a guard
protects it wherever the guard stands.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ankyra.kernel.rules.goals import Choice, Goal, Goals, goals_of, name_arguments
from ankyra.kernel.rules.tables import Rows
from ankyra.logic.conditions import Relation, Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.proof import Pattern
from ankyra.logic.syntax import (
    Aggregate,
    Arithmetic,
    Atom,
    Between,
    Compare,
    Comprehension,
    Exists,
    Forall,
    Syntax,
    Term,
    Truth,
    Unary,
    Unless,
    Value,
    Variable,
)
from ankyra.logic.universals import RANGES_OVER_NUMBERS, is_order
from ankyra.logic.values import UndefinedError, aggregate, calculate, calculate_unary, compare
from ankyra.logic.walk import atoms, free_names, subtrees

# Values by variable name. Keys that are no names hold the goals met by a fact, the goals met in other ways, and an
# undefined operation.
Bindings: TypeAlias = dict[str, Any]
FOUND, MET, FAULT = " found", " met", " fault"


@dataclass(eq=False)
class Total:
    """An aggregate's value for some inputs, and a solution of its condition for each tuple that it covers."""

    term: Aggregate
    inputs: Bindings
    value: Value | None
    solutions: list[Bindings]


@dataclass
class World:
    """What every view of one theory shares."""

    syntax: Syntax
    is_closed: Callable[[Atom], bool]
    derived: Rows
    deadline: Deadline
    comprehensions: dict[Comprehension, tuple[tuple[Term, ...], Goals]] = field(default_factory=dict)
    totals: dict[tuple[Aggregate, Row], Total] = field(default_factory=dict)


def facts_used(solution: Bindings) -> list[tuple[Relation, Pattern]]:
    return [(goal.relation, goal.pattern(solution)) for goal in solution.get(FOUND, ())]


def side_conditions(solution: Bindings) -> tuple[Goal, ...]:
    """The goals that no single fact met: comparisons, absences and aggregates."""
    return tuple(solution.get(MET, ()))


def match(terms: Iterable[Term], row: Iterable[Value | None], bindings: Bindings) -> Bindings | None:
    """Extends the bindings so that the terms equal the row. None in the row, or a computed term, fits anything."""
    bindings = dict(bindings)
    for term, value in zip(terms, row, strict=True):
        if type(term) is Variable:
            if value is not None and bindings.setdefault(term.name, value) != value:
                return None
        elif value is not None and isinstance(term, Value) and term != value:
            return None
    return bindings


class View:
    """Judges formulas by `facts`.

    In a `total` view whatever is not a fact is false. Otherwise it is unknown, and `not p` is looked up like any
    fact. `unless`, aggregates and the falsehood of closed predicates are always judged by what is derived.
    """

    def __init__(
        self, world: World, facts: Rows, things: Callable[[], Sequence[Value]] | None = None, total: bool = False
    ) -> None:
        self._world = world
        self._facts = facts
        self._things = things
        self._total = total

    def first(self, goals: Goals | list[Goals], bindings: Bindings) -> Bindings | None:
        """A solution of the goals, or of any one in a list."""
        fault, clean = None, {key: value for key, value in bindings.items() if key != FAULT}
        for alternative in goals if isinstance(goals, list) else [goals]:
            for solution in self._search(alternative, clean):
                if FAULT not in solution:
                    return bindings | solution
                fault = solution[FAULT]
        if fault:
            raise fault
        return None

    def holds(self, goals: Goals, bindings: Bindings) -> bool:
        return self.first(goals, bindings) is not None

    def solutions(self, goals: Goals, bindings: Bindings) -> Iterator[Bindings]:
        for solution in self._search(goals, bindings):
            if FAULT in solution:
                raise solution[FAULT]
            yield solution

    def _search(self, goals: Goals, start: Bindings) -> Iterator[Bindings]:
        pending: list[tuple[Goals, Iterator[Bindings]]] = [(goals, iter([start]))]
        while pending:
            self._world.deadline.check()
            goals, candidates = pending[-1]
            bindings = next(candidates, None)
            if bindings is None:
                pending.pop()
            elif goals.goals and (choice := self._choose(goals, bindings)):
                goal, ways_on = choice
                if goal is None:
                    pending += [(way, iter([bindings])) for way in ways_on]
                else:
                    pending.append(
                        (ways_on[0], (self._look_up if self._is_lookup(goal) else self._meet)(goal, bindings))
                    )
            elif not goals.goals or FAULT in bindings:
                yield bindings
            else:
                pending.append((goals, self._each_thing(goals, bindings)))

    def _each_thing(self, goals: Goals, bindings: Bindings) -> Iterator[Bindings]:
        name = min(name for goal in goals.goals for name in goal.needs if name not in bindings)
        if self._things is None:
            raise UnsupportedError(f"{name} ranges over everything, named or not, which rules cannot decide")
        if any(name in goal.needs and any(map(is_order, subtrees(goal.formula))) for goal in goals.goals):
            raise UnsupportedError(RANGES_OVER_NUMBERS)
        return ({**bindings, name: thing} for thing in self._things())

    def _choose(self, goals: Goals, bindings: Bindings) -> Choice | None:
        key = self._total, (bound := frozenset(bindings))
        if key not in goals.choices:
            goals.choices[key] = None
            if ranked := [(rank, at) for at, goal in enumerate(goals.goals) if (rank := self._rank(goal, bound))]:
                at = min(ranked)[1]
                goal, rest = goals.goals[at], Goals(goals.goals[:at] + goals.goals[at + 1 :])
                branches = [way + rest for way in reversed(goal.alternatives) if not goal.needs <= bound]
                goals.choices[key] = (None, branches) if branches else (goal, [rest])
        return goals.choices[key]

    def _rank(self, goal: Goal, bound: frozenset[str]) -> tuple[int, int] | None:
        """Tests first, then definitions, then the most constrained lookup. None if the goal must wait."""
        unbound = len(goal.needs - bound)
        if not unbound:
            return 0, not isinstance(goal.formula, Compare)
        if any(name not in bound and needs <= bound for name, needs in goal.definitions):
            return (4 if isinstance(goal.formula, Between) else 1), 0
        if self._is_lookup(goal):
            return (2 if unbound < len(goal.terms) else 3), unbound
        return (5, unbound) if goal.alternatives else None

    def _is_lookup(self, goal: Goal) -> bool:
        return type(atom := goal.formula) is Atom and (
            goal.positive or not (self._total or self._world.is_closed(atom))
        )

    def _meet(self, goal: Goal, bindings: Bindings) -> Iterator[Bindings]:
        try:
            if not goal.alternatives:
                for solution in self._compute(goal, bindings):
                    yield {**solution, MET: (*bindings.get(MET, ()), goal)}
            elif (found := self.first(goal.alternatives, bindings)) is not None:
                yield found
        except UndefinedError as fault:
            if self._world.syntax != "datalog":
                yield {**bindings, FAULT: fault}

    def _look_up(self, goal: Goal, bindings: Bindings) -> Iterator[Bindings]:
        found = (*bindings.get(FOUND, ()), goal)
        for row in self._facts.matching(goal.relation, goal.pattern(bindings)):
            if (extended := match(goal.terms, row, bindings)) is not None:
                extended[FOUND] = found
                yield extended

    def _compute(self, goal: Goal, bindings: Bindings) -> Iterator[Bindings]:
        formula = goal.formula
        if goal.needs <= bindings.keys():
            if self._is_met(goal, bindings):
                yield bindings
        else:
            (name,) = goal.needs - bindings.keys()
            if isinstance(formula, Between):
                yield from ({**bindings, name: number} for number in self._interval(formula, bindings))
            elif isinstance(formula, Compare):
                value = self.value(formula.right if formula.left == Variable(name) else formula.left, bindings)
                if value is not None:
                    yield {**bindings, name: value}

    def _is_met(self, goal: Goal, bindings: Bindings) -> bool:
        match goal.formula:
            case Truth(value):
                return value == goal.positive
            case Compare(symbol, left, right):
                one, other = self.value(left, bindings), self.value(right, bindings)
                valued = one is not None and other is not None
                return (valued and compare(symbol, one, other, self._world.syntax)) == goal.positive  # type: ignore[arg-type]
            case Between(term) as between:
                number = self.value(term, bindings)
                return (isinstance(number, int) and number in self._interval(between, bindings)) == goal.positive
            case Unless():
                return self.only_derived().holds(goal.inner, bindings) != goal.positive
            case Atom() | Forall() | Exists() if self._total:
                return not self.holds(goal.inner, bindings)
            case Atom() | Forall() | Exists():
                closed = all(map(self._world.is_closed, atoms(goal.formula)))
                return closed and not self.only_derived().holds(goal.inner, bindings)
        raise UnsupportedError(f"the kernel cannot evaluate {type(goal.formula).__name__}")

    def only_derived(self) -> View:
        """It has no things to range over: that nothing named fits would not show that nothing does."""
        return View(self._world, self._world.derived)

    def _interval(self, between: Between, bindings: Bindings) -> range:
        low, high = self.value(between.low, bindings), self.value(between.high, bindings)
        return range(low, high + 1) if isinstance(low, int) and isinstance(high, int) else range(0)

    def value(self, term: Term, bindings: Bindings) -> Value | None:
        """None is the value of an empty `min` or `max`, and of anything computed from one."""
        match term:
            case Variable(name):
                value: Value = bindings[name]
                return value
            case Unary(symbol, operand):
                inner = self.value(operand, bindings)
                return None if inner is None else calculate_unary(symbol, inner)
            case Arithmetic(symbols, operands):
                total, *rest = (self.value(operand, bindings) for operand in operands)
                for symbol, right in zip(symbols, rest, strict=True):
                    if total is None or right is None:
                        return None
                    total = calculate(symbol, total, right, self._world.syntax)
                return total
            case Aggregate():
                return self.total(term, bindings).value
        if not isinstance(term, Value):
            raise UnsupportedError("the kernel cannot evaluate a function term")
        return term

    def total(self, term: Aggregate, bindings: Bindings) -> Total:
        inputs = {name: bindings[name] for name in sorted(free_names(term))}
        key = term, tuple(inputs.values())
        if key not in self._world.totals:
            tuples: dict[tuple[Value | None, ...], Bindings] = {}
            for part in term.parts:
                if part not in self._world.comprehensions:
                    named, equations = name_arguments(Atom("", part.terms))
                    self._world.comprehensions[part] = named.arguments, goals_of(part.condition, True) + equations
                terms, goals = self._world.comprehensions[part]
                for solution in self.only_derived().solutions(goals, inputs):
                    tuples[tuple(self.value(each, solution) for each in terms)] = solution
            values = (first for first, *_ in tuples if first is not None)
            value = aggregate(term.function, values, self._world.syntax)
            self._world.totals[key] = Total(term, inputs, value, list(tuples.values()))
        return self._world.totals[key]
