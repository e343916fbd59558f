"""The order in which to look for the things that decide a quantifier in a model: true atoms first, all things last."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from ankyra.logic import syntax as s
from ankyra.logic.vocabulary import NUMBER_SORTS
from ankyra.logic.walk import free_names

# That a formula has a truth value; and its free variables.
_Goal: TypeAlias = tuple[Any, bool, frozenset[str]]
_MAX_BRANCHINGS = 3


@dataclass(slots=True)
class Join:
    """`test` a formula; bind variables by a `lookup`, by what is `derived`, by an equation that must `define` one,
    to `each` member of a sort or to `any`; or `branch`. The tree of `done` is the binders."""

    kind: Literal["test", "lookup", "derived", "define", "each", "any", "branch", "done"]
    tree: Any
    then: tuple[Join, ...] = ()
    sign: bool = True
    name: str = ""
    # The variables that must be numbers.
    quantities: frozenset[str] = frozenset()


def plan(tree: s.Forall | s.Exists, every: bool = False) -> Join:
    """Unless `every` binding is wanted, a variable that does not matter gets just one value."""
    unbound = {binder.variable.name: binder for binder in tree.binders}
    mattering: list[_Goal] = [(s.TRUE, True, frozenset(unbound))] if every else []
    return _plan(goals(tree.body, type(tree) is s.Exists) + mattering, unbound, tree.binders, _MAX_BRANCHINGS)


def goals(formula: Any, sign: bool) -> list[_Goal]:
    """What must all hold for the formula to have that truth value."""
    kind = type(formula)
    if kind is s.Not:
        return goals(formula.body, not sign)
    if kind is (s.And if sign else s.Or):
        return [goal for part in formula.parts for goal in goals(part, sign)]
    if kind is s.Implies and not sign:
        return goals(formula.condition, True) + goals(formula.conclusion, False)
    return [(formula, sign, free_names(formula))]


def _ways(formula: Any, sign: bool) -> list[list[_Goal]]:
    match formula:
        case s.And(parts) | s.Or(parts):
            return [goals(part, sign) for part in parts]
        case s.Implies(condition, conclusion):
            return [goals(condition, False), goals(conclusion, True)]
        case s.Iff(left, right) | s.Xor(left, right):
            alike = (type(formula) is s.Iff) == sign
            return [goals(left, value) + goals(right, value == alike) for value in (True, False)]
    return []


def _binding(goal: _Goal, unbound: Mapping[str, s.Binder]) -> tuple[int, Join] | None:
    """How the goal can give values to variables, and how late that should be tried."""
    formula, sign, needs = goal

    def is_wanted(term: Any) -> bool:
        return type(term) is s.Variable and term.name in unbound

    def is_ready(term: Any) -> bool:
        return type(term) is str or free_names(term).isdisjoint(unbound)

    if type(formula) is s.Atom and sign and all(is_wanted(term) or is_ready(term) for term in formula.arguments):
        return 1 if not all(map(is_wanted, formula.arguments)) else 1 + len(needs), Join("lookup", formula)
    if type(formula) is s.Compare and formula.operator == ("=" if sign else "!="):
        for variable, term in ((formula.left, formula.right), (formula.right, formula.left)):
            if is_wanted(variable) and is_ready(term):
                return 0, Join("define", term, name=variable.name)  # type: ignore[union-attr]
    if type(formula) is s.Unless and not sign:
        return 50, Join("derived", formula)
    if type(formula) is s.Within and sign and is_wanted(formula.term):
        return 60, Join("each", formula.sort, name=formula.term.name)  # type: ignore[union-attr]
    return None


def _plan(needed: list[_Goal], unbound: dict[str, s.Binder], binders: tuple[s.Binder, ...], branchings: int) -> Join:
    waiting = [goal for goal in needed if not goal[2].isdisjoint(unbound)]
    if not unbound:
        join = Join("done", binders)
    elif ranked := [(*found, goal) for goal in waiting if (found := _binding(goal, unbound))]:
        _, join, goal = min(ranked, key=lambda each: each[0])
        rest = {name: binder for name, binder in unbound.items() if name not in goal[2]}
        join.then = (
            _plan([other for other in waiting if other is not goal or join.kind == "each"], rest, binders, branchings),
        )
    elif branchings and (split := next((goal for goal in waiting if _ways(*goal[:2])), None)):
        others = [goal for goal in waiting if goal is not split]
        join = Join(
            "branch", None, tuple(_plan(way + others, unbound, binders, branchings - 1) for way in _ways(*split[:2]))
        )
    else:
        # A variable that may be a number waits, in case another gives it a value.
        name, binder = min(unbound.items(), key=lambda each: each[1].sort is not None)
        rest = {other: each for other, each in unbound.items() if other != name}
        is_used = any(name in goal[2] for goal in waiting)
        join = Join("each" if is_used else "any", binder.sort, (_plan(waiting, rest, binders, branchings),), name=name)
    join.quantities = frozenset([name for name, binder in unbound.items() if binder.sort in NUMBER_SORTS])
    for formula, sign, needs in reversed(needed):
        if needs.isdisjoint(unbound):
            join = Join("test", formula, (join,), sign)
    return join
