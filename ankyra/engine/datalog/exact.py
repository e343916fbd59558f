"""Terms and comparisons on exact values, with whatever operators `logic.values` defines."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from ankyra.logic.syntax import Arithmetic, Syntax, Term, Unary, Value, Variable
from ankyra.logic.values import UndefinedError, calculate, calculate_unary

Computation: TypeAlias = Callable[[Sequence[Value], Syntax], Value]


def computation(term: Term, places: Mapping[str, int]) -> Computation:
    """What works the term out from a sequence of values. `places` says where each variable's value stands in it."""
    if type(term) is Variable:
        place = places[term.name]
        return lambda values, _: values[place]
    if type(term) is Unary:
        symbol, operand = term.operator, computation(term.operand, places)
        return lambda values, syntax: calculate_unary(symbol, operand(values, syntax))
    if type(term) is Arithmetic and list(map(type, term.operands)) == [Variable, Variable]:
        symbol, (left, right) = term.operators[0], (places[each.name] for each in term.operands)  # type: ignore[union-attr]
        return lambda values, syntax: calculate(symbol, values[left], values[right], syntax)
    if type(term) is Arithmetic:
        first, *others = [computation(operand, places) for operand in term.operands]
        return _in_turn(first, list(zip(term.operators, others, strict=True)))
    assert isinstance(term, Value)
    return lambda _, __: term


def _in_turn(first: Computation, operations: list[tuple[str, Computation]]) -> Computation:
    def compute(values: Sequence[Value], syntax: Syntax) -> Value:
        total = first(values, syntax)
        for symbol, operand in operations:
            total = calculate(symbol, total, operand(values, syntax), syntax)
        return total

    return compute


def span(low: Value, high: Value) -> int:
    """How far an interval reaches past its first number. It is negative if the interval holds none."""
    return high - low if type(low) is int and type(high) is int else -1


def accumulate(function: str, total: Value | None, value: Value, syntax: Syntax) -> Value:
    """One step of an aggregate. A `min` or `max` starts from None, and a `count` is a sum of ones."""
    if function in ("min", "max"):
        return value if total is None else calculate(function, total, value, syntax)
    if not isinstance(value, (int, Fraction)):
        raise UndefinedError(f"{value} cannot be summed")
    return calculate("+", total or 0, value, syntax)
