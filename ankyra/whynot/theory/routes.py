"""Every way in which a statement can establish a literal, and the values that a variable could take."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from ankyra.kernel.rules.goals import Goal, Goals, goals_of, name_arguments
from ankyra.logic import syntax as s
from ankyra.logic.conditions import Relation, ground_literal
from ankyra.logic.plain import as_plain
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.strata import components
from ankyra.logic.walk import atoms, rename_apart, subtrees

_Column: TypeAlias = tuple[str, int, int]
_Sides: TypeAlias = tuple[tuple[s.Formula, bool], ...]
_MAX_ROUTES = 500


class Route(NamedTuple):
    """If the goals hold, so does the head. With no head, they contradict the premise."""

    premise: Premise
    head: Goal | None
    goals: Goals
    # "rule" is the way in which it was written. "either" picks one of its alternatives. "back" is a contrapositive.
    direction: str


class Routes:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.to: dict[Relation | None, list[Route]] = {}
        self.stated: dict[Relation, None] = {}
        self.closed = {(t.predicate, t.arity) for t in problem.trees() if type(t) is s.Closed}
        is_classical = problem.syntax == "ank" and problem.meaning == "classical"
        for premise in problem.premises:
            statement = premise.statement.body if type(premise.statement) is s.Named else premise.statement
            if fact := ground_literal(statement):
                self.stated[fact[0]] = None
            elif isinstance(statement, s.Formula):
                reverses = is_classical and not any(type(p) in (s.Unless, s.Aggregate) for p in subtrees(statement))
                found = _routes(rename_apart(as_plain(statement)), True, (), "rule", reverses)
                for _, (atom, holds, sides, direction) in zip(range(_MAX_ROUTES), found, strict=False):
                    self._add(premise, atom, holds, sides, direction)

    def _add(self, premise: Premise, atom: s.Atom | None, holds: bool, sides: _Sides, direction: str) -> None:
        plain, equations = name_arguments(atom or s.Atom(""))
        goals = Goals(goal for side in sides for goal in goals_of(*side).goals) + equations
        head = Goal(plain, holds) if atom else None
        self.to.setdefault(head.relation if head else None, []).append(Route(premise, head, goals, direction))

    def is_closed(self, atom: s.Atom) -> bool:
        return self._problem.syntax == "datalog" or (atom.predicate, len(atom.arguments)) in self.closed

    def is_basic(self, relation: Relation) -> bool:
        """Whether no rule concludes such facts, or the theory states some."""
        is_stated = relation in self.stated or relation.complement() in self.stated
        return is_stated or all(route.direction != "rule" for route in self.to.get(relation, ()))

    def values(self, atom: s.Atom, at: int) -> Sequence[s.Value]:
        """Those that stand in that place of the predicate, or in a place that a variable ties to it."""
        return self._values.get((atom.predicate, len(atom.arguments), at), ())

    @cached_property
    def _values(self) -> dict[_Column, list[s.Value]]:
        ties: dict[object, dict[object, None]] = {}
        found: dict[object, dict[s.Value, None]] = {}
        for number, tree in enumerate(self._problem.trees()):
            for atom in atoms(tree):
                for at, term in enumerate(atom.arguments):
                    tied = ties.setdefault(column := (atom.predicate, len(atom.arguments), at), {})
                    if type(term) is s.Variable:
                        tied[number, term.name] = ties.setdefault((number, term.name), {})[column] = None
                    elif isinstance(term, s.Value):
                        found.setdefault(column, {})[term] = None
        values: dict[object, list[s.Value]] = {}
        for group in components(ties):
            shared = list({value: None for column in group for value in found.get(column, ())})
            values.update(dict.fromkeys(group, shared))
        return values  # type: ignore[return-value]


def _routes(
    formula: s.Formula, holds: bool, sides: _Sides, direction: str, reverses: bool
) -> Iterator[tuple[s.Atom | None, bool, _Sides, str]]:
    either = "either" if direction == "rule" else direction
    match formula, holds:
        case s.Atom() as atom, _:
            yield atom, holds, sides, direction
        case s.Not(body), _:
            yield from _routes(body, not holds, sides, direction, reverses)
        case (s.Forall(_, body), True) | (s.Exists(_, body), False):
            yield from _routes(body, holds, sides, direction, reverses)
        case (s.And(parts), True) | (s.Or(parts), False):
            for part in parts:
                yield from _routes(part, holds, sides, direction, reverses)
        case s.Implies(condition, conclusion), False:
            yield from _routes(s.And((condition, s.Not(conclusion))), True, sides, direction, reverses)
        case s.Implies(condition, conclusion), True:
            yield from _routes(conclusion, True, (*sides, (condition, True)), direction, reverses)
            if reverses:
                yield from _routes(condition, False, (*sides, (conclusion, False)), "back", reverses)
        case s.And(parts) | s.Or(parts), _:
            for at, part in enumerate(parts):
                others = ((other, not holds) for other in (*parts[:at], *parts[at + 1 :]))
                yield from _routes(part, holds, (*sides, *others), either, reverses)
        case s.Iff(left, right) | s.Xor(left, right), _:
            alike = isinstance(formula, s.Iff) == holds
            for one, other in ((left, right), (right, left)):
                for value in (True, False):
                    yield from _routes(one, value, (*sides, (other, value == alike)), either, reverses)
        case s.Truth() | s.Compare() | s.Between(), _ if direction == "rule":
            yield None, holds, (*sides, (formula, not holds)), direction
