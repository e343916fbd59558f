"""Turns a rule's shape into the steps of a join. The order follows from the shape alone, and so does every proof."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from ankyra.engine.datalog import joins
from ankyra.engine.datalog.clauses import beside
from ankyra.engine.datalog.exact import computation
from ankyra.engine.datalog.joins import Part, Pick, Step, Trail
from ankyra.logic.conditions import Absent, Condition, Either, Fold, Lookup, Test, assignment, binds, names, picker
from ankyra.logic.deadline import Deadline
from ankyra.logic.shapes import CONSTANTS, Shape
from ankyra.logic.syntax import Between, Term, Variable

# The lookup whose rows are the first solutions; the steps from there; what picks the head's row from a solution; and
# its trail. With no such lookup, the constants are the first solution.
Plan: TypeAlias = tuple[int | None, list[Step], Pick, Trail]


def plan(shape: Shape, first: int | None, deadline: Deadline) -> Plan:
    """It may be told which lookup to start from."""
    constants = [CONSTANTS[number].name for number in range(shape.constants)] if shape.constants else []
    planner = _Planner(constants, constants, deadline, may_start=True)
    if first is None:
        planner.add(shape.body)
    else:
        planner.look_up(shape.lookups[first], has_origins=False)
        planner.add(beside(shape.body, shape.lookups[first]))
    return planner.start, planner.steps, planner.picker(shape.head), planner.trail


class _Planner:
    """`_places` says where each variable's value stands in the solutions so far. Every term is a variable."""

    def __init__(self, constants: list[str], bound: list[str], deadline: Deadline, may_start: bool = False) -> None:
        self._constants, self._deadline, self._may_start = constants, deadline, may_start
        self._places = {name: place for place, name in enumerate(bound)} if bound else {}
        self._width = len(bound)
        self.start: int | None = None
        self.steps: list[Step] = []
        self._matched: list[Lookup | int] = []
        self.trail = self._places, self._matched

    def picker(self, terms: Iterable[Any]) -> Pick:
        return picker(*self._places_of(terms))

    def _places_of(self, terms: Iterable[Any]) -> list[int]:
        places = []
        for term in terms:
            places.append(self._places[term.name])
        return places

    def add(self, body: Sequence[Condition]) -> None:
        waiting = list(body)
        while waiting:
            condition = waiting.pop(self._next(waiting) if len(waiting) > 1 else 0)
            if isinstance(condition, Lookup):
                self.look_up(condition)
            elif isinstance(condition, Test):
                self._test(condition)
            elif isinstance(condition, Absent):
                self._absent(condition)
            elif isinstance(condition, Either):
                self._either(condition)
            else:
                self._fold(condition)

    def _next(self, waiting: list[Condition]) -> int:
        """Filters come first, then lookups by how much of them is unknown, and intervals last."""
        self._deadline.check()
        places, best, least = self._places, 0, 6.0
        for position, condition in enumerate(waiting):
            if type(condition) is Lookup:
                unknown = 0
                for term in condition.terms:
                    unknown += term.name not in places  # type: ignore[union-attr]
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

    def _name(self, name: str) -> None:
        """For the next place. A variable that has a value already must have the same one there."""
        if (earlier := self._places.setdefault(name, self._width)) != self._width:
            self.steps.append(joins.agreeing(earlier, self._width, True))
        self._width += 1

    def look_up(self, lookup: Any, has_origins: bool = True) -> None:
        number, places, columns, keys, repeats = lookup.relation, self._places, [], [], []
        start = end = self._width
        for term in lookup.terms:
            if (place := places.setdefault(term.name, end)) < start:
                columns.append(end - start)
                keys.append(place)
            elif place != end:
                repeats.append(joins.agreeing(place, end, True))
            end += 1
        self._matched.append(lookup)
        if has_origins and len(keys) == end - start:
            self.steps.append(joins.finding(number, True, *keys))
            return
        if keys:
            self.steps.append(joins.matching(number, tuple(columns), *keys))
        elif self._may_start and not (start or self.steps) and self.start is None:
            self.start = number
        else:
            self.steps.append(joins.pairing(number))
        self.steps += repeats
        self._width = end

    def _test(self, test: Test) -> None:
        formula, places = test.formula, self._places
        target = assignment(test, places.keys())
        if isinstance(formula, Between):
            number = None if target else computation(formula.term, places)
            step = joins.ranging(computation(formula.low, places), computation(formula.high, places), number)
        elif target:
            step = joins.computing(computation(formula.right if formula.left is target else formula.left, places))
        else:
            left, right = self._computed(formula.left), self._computed(formula.right)
            if formula.operator in ("=", "!="):
                step = joins.agreeing(left, right, formula.operator == "=")
            else:
                step = joins.comparing(formula.operator, left, right)
        self.steps.append(step)
        if target:
            self._name(target.name)

    def _computed(self, term: Term) -> int:
        """The place of the term's value."""
        if type(term) is Variable:
            return self._places[term.name]
        self.steps.append(joins.computing(computation(term, self._places)))
        self._width += 1
        return self._width - 1

    def _group(self, needs: frozenset[str]) -> list[Variable]:
        """All that a sealed body takes from outside."""
        return [*map(Variable, self._constants), *map(Variable, sorted(needs))]

    def _inner(self, body: Sequence[Condition], group: list[Variable], terms: Iterable[Any] = ()) -> Part:
        """A sealed body, run from solutions that hold just the group."""
        inner = _Planner(self._constants, [variable.name for variable in group], self._deadline)
        inner.add(body)
        return inner.steps, inner.picker([*group, *terms]), inner.trail

    def _absent(self, absent: Absent) -> None:
        only: Any = absent.body[0] if len(absent.body) == 1 else None
        if isinstance(only, Lookup) and names(only.terms) <= absent.needs.union(self._constants):
            self.steps.append(joins.finding(only.relation, False, *self._places_of(only.terms)))
        else:
            group = self._group(absent.needs)
            self.steps.append(joins.lacking(self.picker(group), self._inner(absent.body, group)))

    def _either(self, either: Either) -> None:
        outputs, branches = sorted(either.shared - self._places.keys()), []
        for body in either.branches:
            branch = _Planner(self._constants, [], self._deadline)
            branch._places.update(self._places)
            branch._width = self._width
            branch.add(body)
            pick = picker(*range(self._width), *[branch._places[name] for name in outputs])
            branches.append((branch.steps, pick, branch.trail))
        self.steps.append(joins.branching(branches))
        for name in outputs:
            self._name(name)
        self._matched.append(self._width)
        self._width += 1

    def _fold(self, fold: Fold) -> None:
        group = self._group(fold.needs)
        parts = [self._inner(body, group, terms) for terms, body in fold.parts]
        self.steps.append(joins.folding(fold.function, self.picker(group), len(group), parts))
        self._name(fold.target.name)
