"""Exact numbers, and sparse sums of variables with whole coefficients."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm

Number = int | Fraction
Sum = dict[int, int]  # Variable -> coefficient, never zero.


def ratio(top: Number, bottom: Number) -> Number:
    """The quotient, as an int if it is whole."""
    numerator, denominator = top.numerator * bottom.denominator, top.denominator * bottom.numerator
    return Fraction(numerator, denominator) if numerator % denominator else numerator // denominator


def cleared(coefficients: Mapping[int, Number]) -> tuple[Sum, int]:
    """The sum times the least number that makes its coefficients whole, and that number."""
    scale = lcm(*[a.denominator for a in coefficients.values()])
    return {v: a.numerator * (scale // a.denominator) for v, a in coefficients.items() if a}, scale


def add_multiple(target: Sum, factor: int, source: Sum) -> None:
    """Adds `factor`, which is not zero, times the source to the target."""
    for variable, coefficient in source.items():
        if total := target.get(variable, 0) + factor * coefficient:
            target[variable] = total
        else:
            del target[variable]


def dot(short: Sum, other: Sum) -> int:
    return sum([a * other[v] for v, a in short.items() if v in other])


def evaluate(terms: Sum, point: Mapping[int, Number] | Sequence[Number], divisor: int = 1) -> Number:
    """The sum at a point, over the divisor. It is reduced once, since reducing long fractions is slow."""
    top, bottom = 0, 1
    for variable, coefficient in terms.items():
        value = point[variable]
        if bottom % value.denominator:
            common = lcm(bottom, value.denominator)
            top, bottom = top * (common // bottom), common
        top += coefficient * value.numerator * (bottom // value.denominator)
    return top if bottom == divisor == 1 else ratio(top, bottom * divisor)


def simplest(low: Number | None, high: Number | None) -> Number | None:
    """The shortest decimal of a closed interval that is nearest to zero, unless it would be long."""
    if high is not None and high < 0:
        mirrored = simplest(-high, None if low is None else -low)
        return None if mirrored is None else -mirrored
    if low is None or low <= 0:
        return 0
    for places in range(12):
        candidate = ratio(-(-low * 10**places // 1), 10**places)
        if high is None or candidate <= high:
            return candidate
    return None
