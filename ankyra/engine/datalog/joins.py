"""Joins in plain Python, a condition at a time over all solutions. Nothing is planned, so a tiny join costs little.

A solution is one flat tuple: the rows that it has matched and the values that it has computed, one after another.
"""

from collections.abc import Callable, Container, Sequence
from functools import lru_cache
from itertools import compress, product, starmap
from operator import add, eq, itemgetter, ne
from typing import Any, Protocol, TypeAlias

from ankyra.engine.datalog.evaluator import Fact
from ankyra.engine.datalog.exact import accumulate, evaluate, span
from ankyra.logic.conditions import (
    Absent,
    Condition,
    Either,
    Fold,
    Lookup,
    Relation,
    Row,
    Test,
    assignment,
    binds,
    names,
)
from ankyra.logic.syntax import Arithmetic, Between, Compare, Syntax, Unary, Value, Variable
from ankyra.logic.values import UndefinedError, compare, empty_aggregate

Solution: TypeAlias = tuple[Any, ...]
# Where in a solution each row that it uses starts. With no relation, a branch's own trail and solution stand there.
Trail: TypeAlias = list[tuple[Relation | None, int]]

_STEPS_PER_JOIN, _STEPS_PER_SOLUTION, _STEPS_PER_TEST = 20, 3, 12
_COMPUTED = frozenset((Arithmetic, Unary))


@lru_cache(maxsize=4096)
def _picker(*places: int) -> Callable[[Solution], Row]:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Table:
    """A relation's rows, oldest first, each with how it was derived. Rows up to `settled` have met every clause."""

    __slots__ = ("_indexes", "origins", "rows", "settled")

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.origins: dict[Row, Any] = {}
        self.settled = 0
        self._indexes: dict[tuple[int, ...], list[Any]] = {}

    def index(self, columns: tuple[int, ...]) -> dict[Row, list[Row]]:
        if (entry := self._indexes.get(columns)) is None:
            entry = self._indexes[columns] = [{}, _picker(*columns), 0]
        index: dict[Row, list[Row]] = entry[0]
        _, key, covered = entry
        if covered < len(self.rows):
            for row in self.rows[covered:]:
                index.setdefault(key(row), []).append(row)
            entry[2] = len(self.rows)
        return index

    def truncate(self, size: int) -> None:
        for entry in self._indexes.values():
            index, key, covered = entry
            for row in self.rows[size:covered]:
                index[key(row)].pop()
            entry[2] = min(size, covered)
        for row in self.rows[size:]:
            del self.origins[row]
        del self.rows[size:]


class Scene(Protocol):
    """What a join reads, and where it reports."""

    syntax: Syntax

    def sealed_table(self, relation: Relation) -> Table: ...

    def spend(self, steps: int) -> None: ...

    def fault(self, error: UndefinedError) -> None: ...


def facts_on(trail: Trail, solution: Solution) -> list[Fact]:
    facts = []
    for relation, start in trail:
        facts += (
            facts_on(*solution[start]) if relation is None else [Fact(relation, solution[start:][: relation.arity])]
        )
    return facts


# These stand outside `look_up`, where a comprehension would slow every call by making its variables cells.


def _fitting(rows: list[Row], key: Callable[[Row], Row], wanted: tuple[Any, ...]) -> list[Solution]:
    return [row for row in rows if key(row) == wanted]


def _present(solutions: list[Solution], key: Callable[[Solution], Row], rows: Container[Row]) -> list[Solution]:
    return [each + row for each in solutions if (row := key(each)) in rows]


def _matched(
    solutions: list[Solution], key: Callable[[Solution], Row], index: dict[Row, list[Row]], scene: Scene
) -> list[Solution]:
    matches, count = [], len(solutions)
    for each in solutions:
        if found := index.get(key(each)):
            matches.append((each, found))
            count += len(found)
    scene.spend(_STEPS_PER_JOIN + _STEPS_PER_SOLUTION * count)
    return [each + row for each, found in matches for row in found]


def _agreeing(solutions: list[Solution], one: int, other: int) -> list[Solution]:
    return [solution for solution in solutions if solution[one] == solution[other]]


class Join:
    """The solutions so far. `places` says where each variable's value stands in them."""

    __slots__ = ("_scene", "_table", "_width", "places", "solutions", "trail")

    def __init__(self, scene: Scene, table: Callable[[Relation], Table]) -> None:
        self.solutions: list[Solution] = [()]
        self.places: dict[str, int] = {}
        self.trail: Trail = []
        self._scene = scene
        self._table = table
        self._width = 0

    def run(self, body: Sequence[Condition]) -> None:
        waiting = list(body)
        while waiting and self.solutions:
            condition = waiting.pop(self._next(waiting) if len(waiting) > 1 else 0)
            if type(condition) is Lookup:
                self.look_up(condition)
            elif type(condition) is Test:
                self._test(condition)
            elif type(condition) is Absent:
                self._absent(condition)
            elif type(condition) is Either:
                self._either(condition)
            elif type(condition) is Fold:
                self._fold(condition)

    def _next(self, waiting: list[Condition]) -> int:
        """Filters come first, then lookups by how much of them is unknown, and intervals last."""
        places, best, least = self.places, 0, 6.0
        for position, condition in enumerate(waiting):
            if type(condition) is Lookup:
                unknown = 0
                for term in condition.terms:
                    if type(term) is Variable and term.name not in places:
                        unknown += 1
                turn = unknown and 2 + unknown / len(condition.terms)
            elif (found := binds(condition, places.keys())) is None:
                continue
            elif type(condition) is Test:
                if not found or type(condition.formula) is not Between:
                    return position
                turn = 5
            else:
                turn = 4 if type(condition) is Either and not found <= places.keys() else 1
            if turn < least:
                best, least = position, turn
        return best

    def picker(self, terms: Sequence[Value | Variable]) -> Callable[[Solution], Row]:
        """What gives the terms' values in a solution."""
        places: list[int] = []
        constants: tuple[Any, ...] = ()
        for term in terms:
            if type(term) is Variable:
                places.append(self.places[term.name])
            else:
                places.append(self._width + len(constants))
                constants += (term,)
        pick = _picker(*places)
        return (lambda solution: pick(solution + constants)) if constants else pick

    def picked(self, terms: Sequence[Value | Variable]) -> list[Row]:
        return list(map(self.picker(terms), self.solutions))

    def look_up(self, lookup: Lookup, among: list[Row] | None = None) -> None:
        """`among` stands in for the table, in a join's first lookup."""
        scene, places, solutions = self._scene, self.places, self.solutions
        columns, keys, repeats = [], [], []
        start = end = self._width
        for term in lookup.terms:
            if type(term) is not Variable or (place := places.setdefault(term.name, end)) < start:
                columns.append(end - start)
                keys.append(term)
            elif place != end:
                repeats.append((place, end))
            end += 1
        table = self._table(lookup.relation)
        rows = table.rows if among is None else among
        if not columns:
            scene.spend(_STEPS_PER_JOIN + _STEPS_PER_SOLUTION * len(solutions) * len(rows))
            solutions = list(starmap(add, product(solutions, rows))) if start else rows[:]
        elif among is not None:
            scene.spend(_STEPS_PER_JOIN + len(rows))
            solutions = _fitting(rows, _picker(*columns), tuple(keys))
        elif len(columns) == end - start:
            scene.spend(_STEPS_PER_JOIN + len(solutions))
            solutions = _present(solutions, self.picker(keys), table.origins)
        else:
            solutions = _matched(solutions, self.picker(keys), table.index(tuple(columns)), scene)
        for one, other in repeats:
            solutions = _agreeing(solutions, one, other)
        self.solutions, self._width = solutions, end
        self.trail.append((lookup.relation, start))

    def _name(self, *names: str) -> None:
        for name in names:
            self.places[name] = self._width
            self._width += 1

    def _test(self, test: Test) -> None:
        scene, places, syntax, kept = self._scene, self.places, self._scene.syntax, []
        formula, target = test.formula, assignment(test, places.keys())
        if not target and type(formula) is Compare and formula.operator in ("=", "!="):
            sides: Any = formula.left, formula.right
            if _COMPUTED.isdisjoint(map(type, sides)):
                scene.spend(len(self.solutions))
                holds = eq if formula.operator == "=" else ne
                self.solutions = list(compress(self.solutions, starmap(holds, map(self.picker(sides), self.solutions))))
                return
        for solution in self.solutions:
            scene.spend(_STEPS_PER_TEST)
            try:
                if isinstance(formula, Between):
                    kept += self._within(formula, solution, target is not None)
                elif target:
                    term = formula.right if formula.left is target else formula.left
                    kept.append((*solution, evaluate(term, solution, places, syntax)))
                else:
                    left = evaluate(formula.left, solution, places, syntax)
                    if compare(formula.operator, left, evaluate(formula.right, solution, places, syntax), syntax):
                        kept.append(solution)
            except UndefinedError as error:
                scene.fault(error)
        self.solutions = kept
        if target:
            self._name(target.name)

    def _within(self, interval: Between, solution: Solution, assigns: bool) -> list[Solution]:
        """The solution with each number of the interval; or else as it is, if its own number lies there."""
        places, syntax = self.places, self._scene.syntax
        low: Any = evaluate(interval.low, solution, places, syntax)
        high: Any = evaluate(interval.high, solution, places, syntax)
        if not assigns:
            number = evaluate(interval.term, solution, places, syntax)
            return [solution] if min(span(low, number), span(number, high)) >= 0 else []
        if span(low, high) < 0:
            return []
        self._scene.spend(high - low)
        return [(*solution, number) for number in range(low, high + 1)]

    def _inner(self, body: Sequence[Condition], solutions: list[Solution], names: Sequence[str]) -> "Join":
        """Runs a sealed body from solutions that hold just these variables."""
        inner = Join(self._scene, self._scene.sealed_table)
        inner.solutions = solutions
        inner._name(*names)
        inner.run(body)
        return inner

    def _groups(self, needs: frozenset[str]) -> tuple[list[str], list[Row], list[Solution]]:
        """The variables in order, their values in each solution, and those values once each."""
        names = sorted(needs)
        inputs = self.picked([Variable(name) for name in names])
        return names, inputs, list(dict.fromkeys(inputs))

    def _absent(self, absent: Absent) -> None:
        if len(absent.body) == 1 and type(only := absent.body[0]) is Lookup and names(only.terms) <= absent.needs:
            self._scene.spend(_STEPS_PER_JOIN + len(self.solutions))
            rows = self._scene.sealed_table(only.relation).origins
            pick = self.picker(only.terms)
            self.solutions = [solution for solution in self.solutions if pick(solution) not in rows]
            return
        needs, inputs, groups = self._groups(absent.needs)
        present = {solution[: len(needs)] for solution in self._inner(absent.body, groups, needs).solutions}
        self.solutions = [each for each, group in zip(self.solutions, inputs, strict=True) if group not in present]

    def _either(self, either: Either) -> None:
        outputs = [Variable(name) for name in sorted(either.shared) if name not in self.places]
        found: dict[Solution, tuple[Trail, Solution]] = {}
        for body in either.branches:
            branch = Join(self._scene, self._table)
            branch.solutions, branch.places, branch._width = self.solutions, dict(self.places), self._width
            branch.run(body)
            for solution, values in zip(branch.solutions, branch.solutions and branch.picked(outputs), strict=True):
                found.setdefault(solution[: self._width] + values, (branch.trail, solution))
        self.solutions = [(*solution, _Way(way)) for solution, way in found.items()]
        self._name(*(output.name for output in outputs))
        self.trail.append((None, self._width))
        self._width += 1

    def _fold(self, fold: Fold) -> None:
        names, inputs, groups = self._groups(fold.needs)
        syntax, tuples = self._scene.syntax, {}
        for terms, body in fold.parts:
            if (inner := self._inner(body, groups, names)).solutions:
                tuples.update(dict.fromkeys(inner.picked([*map(Variable, names), *terms])))
        self._scene.spend(_STEPS_PER_TEST * len(tuples))
        totals: dict[Row, Value] = {}
        for each in tuples:
            group, value = each[: len(names)], 1 if fold.function == "count" else each[len(names)]
            try:
                totals[group] = accumulate(fold.function, totals.get(group), value, syntax)
            except UndefinedError as error:
                self._scene.fault(error)
        empty, earlier = empty_aggregate(fold.function, syntax), self.places.get(fold.target.name)
        self.solutions = [
            (*solution, total)
            for solution, group in zip(self.solutions, inputs, strict=True)
            if (total := totals.get(group, empty)) is not None and (earlier is None or solution[earlier] == total)
        ]
        self._name(fold.target.name)


class _Way(tuple[Trail, Solution]):
    """The branch that a solution took. It hashes by identity, since a trail is a list."""

    __hash__ = object.__hash__
