"""The steps of a join in plain Python. Each takes all the solutions so far, and gives those that meet one condition.

A solution is one flat tuple: the rule's constants, then the rows that it has matched and the values that it has
computed, one after another. A step knows its table by number, so that it serves every rule of one shape.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any, Protocol, TypeAlias

from ankyra.engine.datalog.exact import Computation, accumulate, span
from ankyra.engine.datalog.table import Table
from ankyra.logic.conditions import Row, picker
from ankyra.logic.syntax import Syntax, Value
from ankyra.logic.values import UndefinedError, compare, empty_aggregate

Solution: TypeAlias = tuple[Any, ...]
Solutions: TypeAlias = list[Solution]
Pick: TypeAlias = Callable[[Solution], Any]

STEPS_PER_SOLUTION = 4
# A join that cannot give more solutions than these is not counted beforehand.
_FEW_PAIRS = 4096
# The fixed charge for a step covers this many solutions.
_FEW_SOLUTIONS = 8


class Scene(Protocol):
    """Where a join reports."""

    syntax: Syntax

    def spend(self, steps: int) -> None: ...

    def afford(self, steps: int) -> None: ...

    def fault(self, error: UndefinedError) -> None: ...


Step: TypeAlias = Callable[[Solutions, list[Table], Scene], Solutions]


# Where a solution's variables are, and the lookups that it has matched. A number among those is the place of a `Way`.
Trail: TypeAlias = tuple[dict[str, int], list[Any]]
# A join inside another: its steps, what picks its result from each of its solutions, and their trail.
Part: TypeAlias = tuple[list[Step], Pick, Trail]


class Way(tuple[Trail, Solution]):
    """The branch that a solution took. It hashes by identity, since a trail holds a list."""

    __hash__ = object.__hash__


def run(steps: list[Step], solutions: Solutions, tables: list[Table], scene: Scene) -> Solutions:
    for step in steps:
        if not (solutions := step(solutions, tables, scene)):
            break
        if len(solutions) > _FEW_SOLUTIONS:
            scene.spend(STEPS_PER_SOLUTION * len(solutions))
    return solutions


def rows_on(trail: Trail, solution: Solution) -> list[tuple[int, Row]]:
    """The rows that the solution uses, each with the number of its table."""
    (places, matched), rows = trail, []
    for each in matched:
        if isinstance(each, int):
            rows += rows_on(*solution[each])
        else:
            rows.append((each.relation, tuple([solution[places[term.name]] for term in each.terms])))
    return rows


# The commonest steps are told by numbers alone, so that plans can share them.
_shared = lru_cache(maxsize=1024)


@_shared
def pairing(number: int) -> Step:
    def step(solutions: Solutions, tables: list[Table], scene: Scene) -> Solutions:
        rows = tables[number].rows
        scene.afford(STEPS_PER_SOLUTION * len(solutions) * len(rows))
        joined = []
        for solution in solutions:
            for row in rows:
                joined.append(solution + row)
        return joined

    return step


@_shared
def matching(number: int, columns: tuple[int, ...], *places: int) -> Step:
    key = itemgetter(*places)

    def step(solutions: Solutions, tables: list[Table], scene: Scene) -> Solutions:
        table = tables[number]
        index = table.index(columns)
        if len(solutions) * len(table.rows) > _FEW_PAIRS:
            scene.afford(STEPS_PER_SOLUTION * sum(map(len, filter(None, map(index.get, map(key, solutions))))))
        joined = []
        for solution in solutions:
            for row in index.get(key(solution), ()):
                joined.append(solution + row)
        return joined

    return step


@_shared
def finding(number: int, wanted: bool, *places: int) -> Step:
    """Keeps the solutions whose row is in the table, or those whose row is not."""
    row = picker(*places)

    def step(solutions: Solutions, tables: list[Table], _: Scene) -> Solutions:
        rows, kept = tables[number].origins, []
        for solution in solutions:
            if (row(solution) in rows) is wanted:
                kept.append(solution)
        return kept

    return step


@_shared
def agreeing(one: int, other: int, wanted: bool) -> Step:
    """Keeps the solutions with the same value in two places, or those with different ones."""

    def step(solutions: Solutions, _: list[Table], __: Scene) -> Solutions:
        kept = []
        for solution in solutions:
            if (solution[one] == solution[other]) is wanted:
                kept.append(solution)
        return kept

    return step


@_shared
def comparing(symbol: str, left: int, right: int) -> Step:
    def step(solutions: Solutions, _: list[Table], scene: Scene) -> Solutions:
        syntax, kept = scene.syntax, []
        for solution in solutions:
            try:
                if compare(symbol, solution[left], solution[right], syntax):
                    kept.append(solution)
            except UndefinedError as error:
                scene.fault(error)
        return kept

    return step


def computing(value: Computation) -> Step:
    def step(solutions: Solutions, _: list[Table], scene: Scene) -> Solutions:
        syntax, longer = scene.syntax, []
        for solution in solutions:
            try:
                longer.append(solution + (value(solution, syntax),))  # noqa: RUF005
            except UndefinedError as error:
                scene.fault(error)
        return longer

    return step


def ranging(first: Computation, last: Computation, number: Computation | None) -> Step:
    """Gives each solution each number of its interval; or keeps those whose own `number` lies there."""

    def step(solutions: Solutions, _: list[Table], scene: Scene) -> Solutions:
        syntax, found = scene.syntax, []
        for solution in solutions:
            try:
                low: Any = first(solution, syntax)
                high: Any = last(solution, syntax)
                if number:
                    if min(span(low, own := number(solution, syntax)), span(own, high)) >= 0:
                        found.append(solution)
                elif span(low, high) >= 0:
                    scene.afford(STEPS_PER_SOLUTION * (len(found) + high - low))
                    found += [(*solution, each) for each in range(low, high + 1)]
            except UndefinedError as error:
                scene.fault(error)
        return found

    return step


def lacking(group: Pick, inner: Part) -> Step:
    """Keeps the solutions from whose group the inner join finds nothing."""
    steps, pick, _ = inner

    def step(solutions: Solutions, tables: list[Table], scene: Scene) -> Solutions:
        present = set(map(pick, run(steps, list(dict.fromkeys(map(group, solutions))), tables, scene)))
        return [solution for solution in solutions if group(solution) not in present]

    return step


def branching(branches: Sequence[Part]) -> Step:
    """Gives what any branch picks, once each, followed by the first `Way` to it."""

    def step(solutions: Solutions, tables: list[Table], scene: Scene) -> Solutions:
        found: dict[Solution, tuple[Trail, Solution]] = {}
        for steps, pick, trail in branches:
            for solution in run(steps, solutions, tables, scene):
                found.setdefault(pick(solution), (trail, solution))
        return [(*solution, Way(way)) for solution, way in found.items()]

    return step


def folding(function: str, group: Pick, width: int, parts: Sequence[Part]) -> Step:
    """Gives each solution the total of its group. Each part picks the group's `width` values, then its own terms."""

    def step(solutions: Solutions, tables: list[Table], scene: Scene) -> Solutions:
        groups, syntax = list(dict.fromkeys(map(group, solutions))), scene.syntax
        tuples: dict[Row, None] = {}
        for steps, pick, _ in parts:
            tuples.update(dict.fromkeys(map(pick, run(steps, groups, tables, scene))))
        scene.spend(STEPS_PER_SOLUTION * len(tuples))
        totals: dict[Row, Value] = {}
        for each in tuples:
            key, value = each[:width], 1 if function == "count" else each[width]
            try:
                totals[key] = accumulate(function, totals.get(key), value, syntax)
            except UndefinedError as error:
                scene.fault(error)
        empty = empty_aggregate(function, syntax)
        return [(*each, total) for each in solutions if (total := totals.get(group(each), empty)) is not None]

    return step
