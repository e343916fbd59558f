"""Exact arithmetic on many numbers at once, as far as 64 bits go. It agrees with `logic.values` wherever it answers."""

from collections.abc import Mapping
from math import lcm
from typing import NamedTuple

import numpy as np

from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.memory import Array
from ankyra.engine.datalog.layout import INTERNED
from ankyra.engine.datalog.symbols import Symbols
from ankyra.logic.syntax import Arithmetic, Syntax, Term, Unary, Variable

# Two numbers below this can be added, and a float's rounding error cannot hide an overflow.
_LIMIT = 1 << 61
_MOST_PLACES = 18


class Ratios(NamedTuple):
    """In lowest terms, with both parts below the limit. A lane with no answer here, number or not, holds 1/0."""

    above: Array
    below: Array

    @property
    def known(self) -> Array:
        return self.below > 0


def _checked(above: Array, below: Array, valid: Array) -> Ratios:
    valid = valid & (below > 0) & (below < _LIMIT) & (above < _LIMIT) & (above > -_LIMIT)
    return Ratios(np.where(valid, above, 1), below * valid)


def _reduced(above: Array, below: Array, valid: Array) -> Ratios:
    above, below = _checked(above, below, valid)
    common = np.gcd(above, below)
    return Ratios(above // common, below // common)


def _whole(integers: Array, valid: Array) -> Ratios:
    return _checked(integers, np.ones_like(integers), valid)


def _fits(one: Array, other: Array) -> Array:
    return np.abs(one * other.astype(float)) < _LIMIT


def choose(condition: Array, one: Ratios, other: Ratios) -> Ratios:
    return Ratios(np.where(condition, one.above, other.above), np.where(condition, one.below, other.below))


def from_words(words: Array, symbols: Symbols) -> Ratios:
    is_wide = np.abs(words) >= L.WIDE
    above, below = symbols.table().ratios(np.where(is_wide, 0, words))
    return _checked(np.where(is_wide, words - np.sign(words) * L.WIDE, above), below, words != L.UNKNOWN)


def to_codes(numbers: Ratios, symbols: Symbols) -> Array:
    """Of the lanes that are known."""
    return symbols.table().encode_ratios(numbers.above[numbers.known], numbers.below[numbers.known])


def to_words(numbers: Ratios, symbols: Symbols) -> Array:
    """As `to_codes`, but a large integer is not interned."""
    above, below = numbers
    is_wide = (below == 1) & ((above >= INTERNED) | (above < -INTERNED))
    codes = to_codes(Ratios(np.where(is_wide, 0, above), below), symbols)
    return np.where(is_wide[numbers.known], (above + np.sign(above) * L.WIDE)[numbers.known], codes)


def evaluate(term: Term, values: Mapping[str, Ratios], count: int, symbols: Symbols, syntax: Syntax) -> Ratios:
    if type(term) is Variable:
        return values[term.name]
    if type(term) is Unary:
        return calculate_unary(term.operator, evaluate(term.operand, values, count, symbols, syntax))
    if type(term) is Arithmetic:
        total, *operands = (evaluate(operand, values, count, symbols, syntax) for operand in term.operands)
        for symbol, operand in zip(term.operators, operands, strict=True):
            total = calculate(symbol, total, operand, syntax)
        return total
    parts = getattr(term, "numerator", 1), getattr(term, "denominator", 0)
    return Ratios(*(np.full(count, part, np.int64) for part in (parts if max(map(abs, parts)) < _LIMIT else (1, 0))))


def calculate_unary(symbol: str, operand: Ratios) -> Ratios:
    above, below = operand.above, np.maximum(operand.below, 1)
    if symbol in ("-", "abs"):
        return _checked(-above if symbol == "-" else np.abs(above), below, operand.known)
    if symbol == "round":
        return _whole(np.sign(above) * ((2 * np.abs(above) + below) // (2 * below)), operand.known)
    floors, ceilings = above // below, -(-above // below)
    return _whole(floors if symbol == "floor" else ceilings, operand.known & (symbol in ("floor", "ceil")))


def calculate(symbol: str, left: Ratios, right: Ratios, syntax: Syntax) -> Ratios:
    valid = left.known & right.known
    if symbol == "*":
        valid &= _fits(left.above, right.above) & _fits(left.below, right.below)
        return _reduced(left.above * right.above, left.below * right.below, valid)
    if symbol == "round":
        valid &= (right.below == 1) & (right.above >= 0) & (right.above <= _MOST_PLACES)
        scale = _whole(10 ** (right.above * valid), valid)
        rounded = calculate_unary("round", calculate("*", left, scale, syntax))
        return _reduced(rounded.above, scale.above, rounded.known)
    # The rest work on the two numerators over a common denominator.
    common = np.maximum(np.gcd(left.below, right.below), 1)
    for_left, for_right = right.below // common, left.below // common
    valid &= _fits(left.above, for_left) & _fits(right.above, for_right) & _fits(left.below, for_left)
    one, other, below = left.above * for_left, right.above * for_right, left.below * for_left
    if operation := {"+": np.add, "-": np.subtract, "min": np.minimum, "max": np.maximum}.get(symbol):
        return _reduced(operation(one, other), below, valid)
    valid &= (other != 0) & (symbol in ("/", "mod", "\\"))
    one, other = one * valid, np.where(valid, other, 1)
    if symbol != "/":
        return _reduced(np.mod(one, other) if symbol == "mod" else np.fmod(one, other), below, valid)
    quotient = _reduced(one * np.sign(other), np.abs(other), valid)
    if syntax != "datalog":
        return quotient
    return choose(below == 1, _whole((one - np.fmod(one, other)) // other, valid), quotient)


def add_up(totals: Ratios, owners: Array, values: Ratios) -> tuple[Ratios, Array]:
    """Adds each value to the total that its owner numbers. Returns the new totals, and which values were added."""
    added = values.known & totals.known[owners]
    below = lcm(*np.unique(np.concatenate([totals.below[totals.known], values.below[added]])).tolist())
    if below >= _LIMIT:
        return totals, np.zeros_like(added)
    scales = [below // np.maximum(each.below, 1) for each in (totals, values)]
    sums, sizes = totals.above * scales[0], np.abs(totals.above * scales[0].astype(float))
    np.add.at(sums, owners, values.above * scales[1] * added)
    np.add.at(sizes, owners, np.abs(values.above * scales[1].astype(float)) * added)
    fresh = _reduced(sums, np.full_like(sums, below), totals.known & (sizes < _LIMIT))
    return fresh, added & fresh.known[owners]
