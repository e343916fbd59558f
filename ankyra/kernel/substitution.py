"""Checks an argument by substitution: each step takes one unknown from an equation whose other side is known.

Most word problems need no more, and this costs a fraction of an argument by cases.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ankyra.kernel.require import require
from ankyra.logic.operators import EXTREMES, OPERATIONS
from ankyra.logic.problem import Problem
from ankyra.logic.proof import Argument
from ankyra.logic.syntax import Arithmetic, Compare, Unary, Unknown, Value, ValueOf
from ankyra.logic.values import UndefinedError, calculate, calculate_unary, compare


@dataclass(slots=True)
class Substitutions:
    """For each step, and last for the question, the unknowns whose values are put in."""

    inputs: list[list[str]]


def number_unknowns(problem: Problem) -> dict[str, str] | None:
    """The sort of each, if the problem is only such unknowns, comparisons and a term to work out."""
    sorts: dict[str, str] = {}
    for premise in problem.premises:
        if type(unknown := premise.statement) is Unknown:
            if unknown.argument_sorts or unknown.sort not in ("int", "real") or unknown.name in OPERATIONS:
                return None
            if sorts.setdefault(unknown.name, unknown.sort) != unknown.sort:
                return None
        elif type(unknown) is not Compare:
            return None
    is_classical = problem.syntax == "ank" and problem.meaning == "classical"
    return sorts if sorts and is_classical and type(problem.question) is ValueOf else None


def worked_out(term: Any, values: Mapping[str, Value], inputs: list[str]) -> Value:
    """Adds the names that it uses to `inputs`. Raises UndefinedError for anything but numbers and known names."""
    kind = type(term)
    if kind is int or kind is Fraction:
        return term  # type: ignore[no-any-return]
    if kind is str and term in values:
        inputs.append(term)
        return values[term]
    if kind is Arithmetic:
        total = worked_out(term.operands[0], values, inputs)
        for at, symbol in enumerate(term.operators, 1):
            total = calculate(symbol, total, worked_out(term.operands[at], values, inputs), "ank")
        return total
    if kind is Unary and term.operator not in EXTREMES:
        return calculate_unary(term.operator, worked_out(term.operand, values, inputs))
    raise UndefinedError("a term is not made of numbers and known values")


def holds(comparison: Compare, values: Mapping[str, Value]) -> bool:
    left, right = worked_out(comparison.left, values, []), worked_out(comparison.right, values, [])
    return compare(comparison.operator, left, right, "ank")


def check_substitution(problem: Problem, argument: Argument) -> Substitutions:
    sorts: Any = number_unknowns(problem)
    require(sorts and argument.outcome == "value" and len(argument.models) == 1, "substitution gives no such outcome")
    model: dict[Any, Value] = dict(argument.models[0].values)
    for name, value in model.items():
        fits = type(value) is int or (type(value) is Fraction and sorts.get(name) == "real")
        require(fits and name in sorts, "the model gives a value outside its sort, or to no unknown")

    known: dict[str, Value] = {}
    inputs: list[list[str]] = []
    for step in argument.steps:
        at = step.premise
        found: Any = step.formula
        equation: Any = problem.premises[at].statement if at is not None and 0 <= at < len(problem.premises) else None
        is_equation = type(equation) is type(found) is Compare and equation.operator == found.operator == "="
        require(is_equation and step.inference == "substitute", "a step is not an equation from an equation")
        name, value = found.left, found.right
        require(name not in known, "an unknown is worked out twice")
        require(name in model and name in (equation.left, equation.right), "a step's unknown is no side of its premise")
        inputs.append([])
        known[name] = worked_out(equation.right if equation.left == name else equation.left, known, inputs[-1])
        require(known[name] == value == model[name], "a step's value is not what its premise gives")

    # The model has the steps' values, so their premises hold in it.
    applied = {step.premise for step in argument.steps}
    for at, premise in enumerate(problem.premises):
        if at not in applied and type(premise.statement) is Compare:
            require(holds(premise.statement, model), "a premise fails in the model")
    inputs.append([])
    answer = worked_out(problem.question.term, known, inputs[-1])  # type: ignore[union-attr]
    require(argument.rows == ((answer,),), "the steps give another value")
    return Substitutions(inputs)
