"""Terms and comparisons on exact values, with whatever operators `logic.values` defines."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ankyra.logic.syntax import Arithmetic, Syntax, Term, Unary, Value, Variable
from ankyra.logic.values import UndefinedError, calculate, calculate_unary


def evaluate(term: Term, values: Sequence[Value], places: Mapping[str, int], syntax: Syntax) -> Value:
    """`places` says where in `values` each variable's value stands."""
    if type(term) is Variable:
        return values[places[term.name]]
    if type(term) is Arithmetic:
        total = evaluate(term.operands[0], values, places, syntax)
        for at, symbol in enumerate(term.operators, 1):
            total = calculate(symbol, total, evaluate(term.operands[at], values, places, syntax), syntax)
        return total
    if type(term) is Unary:
        return calculate_unary(term.operator, evaluate(term.operand, values, places, syntax))
    assert isinstance(term, Value)
    return term


def span(low: Value, high: Value) -> int:
    """How far an interval reaches past its first number. It is negative if the interval holds none."""
    return high - low if type(low) is int and type(high) is int else -1


def accumulate(function: str, total: Value | None, value: Value, syntax: Syntax) -> Value:
    """One step of an aggregate. A `min` or `max` starts from None, and a `count` is a sum of ones."""
    if function in ("min", "max"):
        return value if total is None else calculate(function, total, value, syntax)
    if not isinstance(value, int | Fraction):
        raise UndefinedError(f"{value} cannot be summed")
    return calculate("+", total or 0, value, syntax)
