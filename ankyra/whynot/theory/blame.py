"""Works back from a goal that fails to the facts that it lacks, and to those that stand in its way.

These are only candidates: it knows just what rules derive when they run forwards.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from datetime import date
from fractions import Fraction
from functools import cached_property
from heapq import heappop, heappush
from itertools import count
from typing import Any

from ankyra.engine.datalog.prover import open_database
from ankyra.kernel.rules.evaluation import Bindings, View, World, facts_used, match, side_conditions
from ankyra.kernel.rules.goals import Goal, Goals, goals_of
from ankyra.kernel.rules.tables import Facts
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Relation, Row, ground_literal
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.problem import Problem
from ankyra.logic.program import Program
from ankyra.logic.proof import Pattern
from ankyra.logic.values import OPPOSITE, UndefinedError, calculate
from ankyra.logic.walk import atoms, constants, free_names, subtrees
from ankyra.whynot.search import Meter
from ankyra.whynot.theory.routes import Route, Routes

_MAX_STEPS = 3000
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def has_unknowns(problem: Problem) -> bool:
    return any(type(premise.statement) in (s.Sort, s.Unknown, s.Define, s.Named) for premise in problem.premises)


class Known:
    """What is stated, and what rules derive from it."""

    def __init__(self, problem: Problem, routes: Routes, meter: Meter) -> None:
        self._problem, self.routes, self.meter = problem, routes, meter
        self.stated = Facts(filter(None, (ground_literal(premise.statement) for premise in problem.premises)))
        self._find: Callable[[Relation, Pattern], Any] = self.stated.matching
        with suppress(TheoryError, UnsupportedError):
            if not has_unknowns(problem):
                database = open_database(Program(problem.premises, problem.syntax, problem.meaning), problem.question)
                database.close(meter.clock())
                self._find = lambda relation, pattern: database.find(relation, pattern, supposed=False)
        self.view = View(World(problem.syntax, routes.is_closed, self, meter), self)

    @cached_property
    def newcomer(self) -> str:
        """A name that the theory does not have."""
        taken = {value for tree in self._problem.trees() for value in constants(tree)}
        return next(name for number in count(1) if (name := f"thing_{number}") not in taken)

    def matching(self, relation: Relation, pattern: Pattern) -> Any:
        return self._find(relation, pattern)

    def is_lookup(self, goal: Goal) -> bool:
        return type(goal.formula) is s.Atom and (goal.positive or not self.routes.is_closed(goal.formula))

    def solutions(self, goals: Iterable[Goal], bindings: Bindings) -> Iterator[Bindings]:
        """None where rules cannot say."""
        with suppress(UnsupportedError, UndefinedError):
            yield from self.view.solutions(Goals(goals), plain(bindings))

    def holds(self, goal: Goal, bindings: Bindings) -> bool:
        return next(self.solutions([goal], bindings), None) is not None

    def routes_to(self, relation: Relation, pattern: Pattern) -> Iterator[tuple[Route, Bindings]]:
        for route in self.routes.to.get(relation, ()):
            if route.head and (bindings := match(route.head.terms, pattern, {})) is not None:
                yield route, bindings


def plain(bindings: Bindings) -> Bindings:
    """Without the join's own notes."""
    return {name: value for name, value in bindings.items() if name[0] != " "}


def is_ready(goal: Goal, bindings: Bindings) -> bool:
    defines = any(name not in bindings and needs <= bindings.keys() for name, needs in goal.definitions)
    return defines or goal.needs <= bindings.keys()


class Blame:
    """Instances of rules that fail on few conditions come first. If not `widely`, only one of those is followed."""

    def __init__(self, known: Known, widely: bool) -> None:
        self._known, self._widely = known, widely
        # Each fact, with whether it is to be added or taken away.
        self.found: dict[tuple[Relation, Row, bool], None] = {}
        self._agenda: list[tuple[int, int, Callable[..., None], tuple[Any, ...]]] = []
        self._order, self._seen, self._cost = count(), set[Hashable](), 0

    def run(self) -> bool:
        """Whether it came to an end."""
        for _ in range(_MAX_STEPS):
            if not self._agenda:
                break
            self._known.meter.spend(1)
            self._cost, _, task, arguments = heappop(self._agenda)
            task(*arguments)
        return not self._agenda

    def _later(self, cost: int, task: Callable[..., None], *arguments: Any) -> None:
        self._known.meter.spend(1)
        heappush(self._agenda, (self._cost + cost, next(self._order), task, arguments))

    def _is_new(self, *key: Hashable) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def need(self, goals: Goals, bindings: Bindings) -> None:
        self._later(0, self._instances, goals.goals, (), (), plain(bindings))

    def _instances(
        self, goals: tuple[Goal, ...], lacking: tuple[Goal, ...], failed: tuple[Goal, ...], bindings: Bindings
    ) -> None:
        """`lacking` are lookups to be met by a fact that is not there yet."""
        known = self._known
        if goal := next((each for each in goals if is_ready(each, bindings)), None):
            rest, has_totals = tuple(each for each in goals if each is not goal), self._stir(goal, bindings)
            if solutions := list(known.solutions([goal], bindings)):
                for solution in solutions[:1] if goal.needs <= bindings.keys() else solutions:
                    self._later(0, self._instances, rest, lacking, failed, plain(solution))
            elif goal.needs <= bindings.keys() and (has_totals or atoms(goal.formula)):
                self._later(1, self._instances, rest, lacking, (*failed, goal), bindings)
        elif goal := next((each for each in goals if known.is_lookup(each) or each.alternatives), None):
            rest = tuple(each for each in goals if each is not goal)
            for alternative in goal.alternatives:
                self._later(0, self._instances, (*alternative.goals, *rest), lacking, failed, bindings)
            if not goal.alternatives:
                for _, solution in zip(range(_MAX_STEPS), known.solutions([goal], bindings), strict=False):
                    self._later(0, self._instances, rest, lacking, failed, plain(solution))
                self._later(1, self._instances, rest, (*lacking, goal), failed, bindings)
        elif name := min((n for goal in lacking or goals for n in goal.needs if n not in bindings), default=None):
            for value in self._values(name, (*lacking, *goals), bindings)[:_MAX_STEPS]:
                self._later(0, self._instances, goals, lacking, failed, {**bindings, name: value})
        elif goals:
            self._later(0, self._instances, goals, (), (*failed, *lacking), bindings)
        elif not any(known.holds(goal, bindings) for goal in (*failed, *lacking)):
            for goal in (*failed, *lacking)[: None if self._widely else 1]:
                self._mend(goal, bindings)

    def _values(self, name: str, goals: tuple[Goal, ...], bindings: Bindings) -> list[s.Value]:
        """What just meets a comparison; else the things that stand in the variable's places; else a new thing."""
        variable, bounds, things = s.Variable(name), list[s.Value](), dict[s.Value, None]()
        for goal in goals:
            if type(test := goal.formula) is s.Compare and variable in (test.left, test.right):
                symbol = test.operator if goal.positive else OPPOSITE[test.operator]
                symbol, other = (symbol, test.right) if test.left == variable else (_MIRRORED.get(symbol), test.left)  # type: ignore[assignment]
                with suppress(UnsupportedError, UndefinedError):
                    is_order = symbol in _MIRRORED and free_names(other) <= bindings.keys()
                    if is_order and isinstance(bound := self._known.view.value(other, bindings), int | Fraction | date):
                        bounds.append(calculate("+", bound, {"<": -1, ">": 1}.get(symbol, 0), "ank"))
            for atom in atoms(goal.formula):
                for at in (at for at, term in enumerate(atom.arguments) if term == variable):
                    things.update(dict.fromkeys(self._known.routes.values(atom, at)))
        return bounds or list(things) or [self._known.newcomer]

    def _mend(self, goal: Goal, bindings: Bindings) -> None:
        """The goal fails, and should hold."""
        if self._known.is_lookup(goal):
            self._want(goal.relation, goal.pattern(bindings))  # type: ignore[arg-type]
        elif goal.alternatives:
            for alternative in goal.alternatives:
                self.need(alternative, bindings)
        elif type(goal.formula) is s.Unless and not goal.positive:
            self.need(goal.inner, bindings)
        elif isinstance(goal.formula, s.Unless | s.Atom | s.Exists | s.Forall):
            self.undo(goal.inner, bindings, just_one=True)

    def _want(self, relation: Relation, row: Row) -> None:
        if self._is_new("want", relation, row):
            self.found[relation, row, True] = None
            for route, bindings in self._known.routes_to(relation, row):
                self.need(route.goals, bindings)

    def undo(self, goals: Goals, bindings: Bindings, just_one: bool = False) -> None:
        """The goals hold, and should not."""
        for solution in self._known.solutions(goals.goals, bindings):
            for relation, row in facts_used(solution):
                self._later(0, self.drop, relation, row)
            for goal in side_conditions(solution):
                if type(goal.formula) is s.Unless and not goal.positive:
                    self.undo(goal.inner, solution, just_one=True)
                elif not self._stir(goal, solution) and atoms(goal.formula):
                    self.need(goal.inner, solution)
            if just_one:
                break

    def drop(self, relation: Relation, row: Row) -> None:
        if not self._is_new("drop", relation, row):
            return
        if self._known.stated.matching(relation, row):
            self.found[relation, row, False] = None
            return
        for route, bindings in self._known.routes_to(relation, row):
            self.undo(route.goals, bindings)

    def _stir(self, goal: Goal, bindings: Bindings) -> bool:
        """A total may have to rise or to fall. Returns whether the goal has one."""
        totals = [part for part in subtrees(goal.formula) if type(part) is s.Aggregate]
        for total in totals:
            given = {name: bindings[name] for name in sorted(free_names(total)) if name in bindings}
            if self._is_new("stir", total, *given.items()):
                for part in total.parts:
                    goals = goals_of(part.condition, True)
                    self._later(1, self.need, goals, given)
                    self._later(1, self.undo, goals, given)
                    for name in sorted(free_names(part.condition) - given.keys()):
                        if all(type(value) is str for value in self._values(name, goals.goals, given)):
                            self._later(2, self.need, goals, {**given, name: self._known.newcomer})
        return bool(totals)
