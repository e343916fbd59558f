"""Reads a question in the light of its theory. The parser cannot know that `x` is an unknown and no atom."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from ankyra.logic.conditions import ground_literal
from ankyra.logic.operators import EXTREMES, OPERATIONS, operation
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.syntax import (
    Aggregate,
    Atom,
    Define,
    Determined,
    Formula,
    Function,
    Given,
    Solution,
    Solutions,
    Sort,
    Unknown,
    ValueOf,
    Without,
)
from ankyra.logic.walk import atoms, rebuild, subtrees

_ABOUT_SOLUTIONS = {
    (Atom, "determined"): Determined,
    (Atom, "solution"): Solution,
    (Atom, "solutions"): Solutions,
    (Function, "solutions"): Solutions,
}


def as_meant(problem: Problem, is_rules: bool = False) -> Problem:
    """No word is reserved for these questions, so a name that the theory uses stays the theory's own.

    Rules have no function terms, so it saves time to say that the theory is rules.
    """
    if problem.syntax != "ank":
        return problem
    names, question = _Names(problem.premises, is_rules), problem.question
    if any(type(part) in (Atom, Function) and names.about_solutions(part) for part in subtrees(question)):
        question = names.with_solutions(question)
    if (term := names.as_term(question)) is not None:
        question = ValueOf(term)
    return problem if question is problem.question else replace(problem, question=question)


class _Names:
    def __init__(self, premises: Sequence[Premise], is_rules: bool) -> None:
        self._is_rules = is_rules
        self._statements = [premise.statement for premise in premises]
        self._unknowns = {(s.name, len(s.argument_sorts)) for s in self._statements if type(s) is Unknown}
        self._definitions = {(s.name, len(s.binders)): s.body for s in self._statements if type(s) is Define}
        self._unknown_names = {name for name, _ in self._unknowns}
        self._declared = {name for name, _ in (*self._unknowns, *self._definitions)}

    @cached_property
    def _predicates(self) -> set[str]:
        declared = (getattr(statement, "predicate", None) for statement in self._statements)
        return {*filter(None, declared), *(atom.predicate for each in self._statements for atom in atoms(each))}

    def about_solutions(self, tree: Any) -> type | None:
        if type(tree) not in (Atom, Function):
            return None
        name = tree.predicate if type(tree) is Atom else tree.name
        kind = _ABOUT_SOLUTIONS.get((type(tree), name))
        if not kind or not tree.arguments or name in self._declared or name in self._predicates:
            return None
        is_puzzle = self._unknowns or any(type(statement) is Sort for statement in self._statements)
        return kind if is_puzzle or all(argument in self._predicates for argument in tree.arguments) else None

    def with_solutions(self, tree: Any) -> Any:
        kind = self.about_solutions(tree)
        return kind(tree.arguments) if kind else rebuild(tree, self.with_solutions)

    def as_term(self, tree: Any) -> Any:
        if isinstance(tree, Given | Without):
            body = self.as_term(tree.body)
            return None if body is None else replace(tree, body=body)
        if isinstance(tree, Solution | Solutions):
            return tree
        if type(tree) is not Atom:
            return None
        name, arguments = tree.predicate, tree.arguments
        is_call = name in self._unknown_names or (arguments and not self._is_rules and self._is_function(name))
        if self._is_value(name, len(arguments), 0) or (is_call and name not in self._predicates):
            return Function(name, arguments) if arguments else name
        if name not in OPERATIONS - {"abs"} or name in self._declared or name in self._predicates:
            return None
        computed = operation(name, arguments)
        numeric = any(map(self._is_numeric, subtrees(computed))) or (name in EXTREMES and self._unknowns)
        return computed if type(computed) is not Function and numeric else None

    def _is_function(self, name: str) -> bool:
        bodies = [each for each in self._statements if type(each) is not Define and not ground_literal(each)]
        return any(type(part) is Function and part.name == name for body in bodies for part in subtrees(body))

    def _is_numeric(self, tree: object) -> bool:
        return isinstance(tree, int | Fraction | Aggregate) or getattr(tree, "name", tree) in self._declared

    def _is_value(self, name: str, arity: int, depth: int) -> bool:
        body = self._definitions.get((name, arity))
        if body is None or depth > len(self._definitions):
            return (name, arity) in self._unknowns
        if type(body) is Function:
            return self._is_value(body.name, len(body.arguments), depth + 1)
        return self._is_value(body, 0, depth + 1) if type(body) is str else not isinstance(body, Formula)
