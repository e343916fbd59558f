"""Splits a formula, as written, into the goals that must all hold for it to be true, or to be false."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations
from typing import Any, TypeAlias

from ankyra.logic.conditions import Relation
from ankyra.logic.proof import Pattern
from ankyra.logic.syntax import (
    TRUE,
    And,
    Atom,
    Between,
    Compare,
    Distinct,
    Exists,
    Forall,
    Formula,
    Iff,
    Implies,
    Not,
    Or,
    Unless,
    Value,
    Variable,
    Xor,
)
from ankyra.logic.walk import free_names


class Goal:
    """That the formula is true, or that it is false. Its binders must have been renamed apart."""

    def __init__(self, formula: Formula, positive: bool) -> None:
        self.formula = formula
        self.positive = positive
        self.needs = free_names(formula)
        if isinstance(formula, Atom):
            self.relation = Relation(formula.predicate, len(formula.arguments), positive)
            self.terms: tuple[Any, ...] = formula.arguments

    def pattern(self, bindings: Mapping[str, Value]) -> Pattern:
        """For an atom, its arguments as far as they are known."""
        return tuple([bindings.get(term.name) if type(term) is Variable else term for term in self.terms])

    @cached_property
    def alternatives(self) -> list[Goals]:
        """For a connective, the ways in which the goal can hold."""
        match self.formula:
            case And(parts) | Or(parts):
                return [goals_of(part, self.positive) for part in parts]
            case Implies(condition, conclusion):
                return [goals_of(condition, False), goals_of(conclusion, True)]
            case Iff(left, right) | Xor(left, right):
                alike = isinstance(self.formula, Iff) == self.positive
                return [goals_of(left, value) + goals_of(right, value == alike) for value in (True, False)]
        return []

    @cached_property
    def inner(self) -> Goals:
        """What stands under an `unless`; for any other goal, what would refute it."""
        if isinstance(self.formula, Unless):
            return goals_of(self.formula.body, True)
        return goals_of(self.formula, not self.positive)

    @cached_property
    def definitions(self) -> list[tuple[str, frozenset[str]]]:
        """The variables to which the goal can give a value, each with the variables that this needs."""
        match self.formula:
            case Compare("=" | "!=" as symbol, left, right) if (symbol == "=") == self.positive:
                sides = [(left, free_names(right)), (right, free_names(left))]
            case Between(term, low, high) if self.positive:
                sides = [(term, free_names(low) | free_names(high))]
            case _:
                sides = []
        return [(term.name, needs) for term, needs in sides if isinstance(term, Variable)]


class Goals:
    def __init__(self, goals: Iterable[Goal]) -> None:
        self.goals = tuple(goals)
        # How to go on, for each kind of view and set of bound variables.
        self.choices: dict[tuple[bool, frozenset[str]], Choice | None] = {}

    def __add__(self, other: Goals) -> Goals:
        return Goals(self.goals + other.goals)


# A goal to meet and the goals left after it; or no goal, and the branches to try.
Choice: TypeAlias = tuple[Goal | None, list[Goals]]


def goals_of(formula: Formula, positive: bool) -> Goals:
    match formula, positive:
        case Not(body), _:
            return goals_of(body, not positive)
        case (And(parts), True) | (Or(parts), False):
            return Goals(goal for part in parts for goal in goals_of(part, positive).goals)
        case Implies(condition, conclusion), False:
            return goals_of(condition, True) + goals_of(conclusion, False)
        case (Exists(_, body), True) | (Forall(_, body), False):
            return goals_of(body, positive)
        case Distinct(tuple() as members), _:
            return goals_of(And(tuple(Compare("!=", *pair) for pair in combinations(members, 2))), positive)
        case Atom() as atom, _:
            plain, equations = name_arguments(atom)
            return Goals([*equations.goals, Goal(plain, positive)])
    return Goals([Goal(formula, positive)])


def needing(names: Iterable[str]) -> Goals:
    """A goal that holds as soon as these variables have values."""
    goal = Goal(TRUE, True)
    goal.needs = frozenset(names)
    return Goals([goal])


def name_arguments(atom: Atom) -> tuple[Atom, Goals]:
    """The atom with a variable for each computed argument, and the equations that compute them."""
    if all(isinstance(term, Value | Variable) for term in atom.arguments):
        return atom, Goals(())
    named = tuple(term if isinstance(term, Value | Variable) else Variable(repr(term)) for term in atom.arguments)
    pairs = zip(named, atom.arguments, strict=True)
    equations = (Goal(Compare("=", name, term), True) for name, term in pairs if name is not term)
    return Atom(atom.predicate, named), Goals(equations)
