"""Exact solutions of a large, square, nonsingular system of whole numbers.

The solution is expanded digit by digit against an exact residual, until its fractions can be read off. The digits come
from a floating-point factorisation (Wan's method) or, if that is too inaccurate, a modular one (Dixon's).
"""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from math import frexp, inf, isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.linalg import splu

from ankyra.engine.arithmetic.modular import Elimination
from ankyra.engine.arithmetic.sums import Sum
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError

Vector = NDArray[Any]  # Of 64-bit or Python integers.
Solution = tuple[list[int], int]  # Numerators, and their positive denominator.
DIGIT_BITS = 50
MERSENNE_EXPONENTS = (127, 521, 1279, 4423, 19937)


class Matrix:
    def __init__(self, rows: list[Sum]) -> None:
        self.starts = np.cumsum([0, *map(len, rows)])
        self.columns = np.array([column for row in rows for column in row])
        self.entries = np.array([a for row in rows for a in row.values()], object)
        self.bits = np.array([max(map(abs, row.values())).bit_length() for row in rows])
        self.is_short = self.bits.max() <= 40
        self.short_entries = self.entries.astype(np.int64) if self.is_short else self.entries
        self.scales = 1 << self.bits.astype(object)

    def times(self, vector: Vector) -> Vector:
        entries = self.entries if vector.dtype == object else self.short_entries
        return np.add.reduceat(entries * vector[self.columns], self.starts[:-1])

    @cached_property
    def factors(self) -> Any:
        """Of the matrix with its rows scaled to about 1. None if that is singular in floating point."""
        scaled = (self.entries / np.repeat(self.scales, np.diff(self.starts))).astype(float)
        try:
            return splu(csr_array((scaled, self.columns.copy(), self.starts)).tocsc())
        except RuntimeError:
            return None


class Equations:
    """Row i gives the coefficients of equation i, by columns that count from 0."""

    def __init__(self, rows: list[Sum], deadline: Deadline) -> None:
        self._rows, self._deadline = rows, deadline
        self._matrices: dict[bool, Matrix] = {}

    def solve(self, right: list[int], transposed: bool = False) -> Solution:
        if not any(right):
            return right, 1
        if transposed not in self._matrices:
            self._matrices[transposed] = Matrix(_transposed(self._rows) if transposed else self._rows)
        matrix, wanted = self._matrices[transposed], np.array(right, object)

        def solves(guess: Solution) -> bool:
            return bool((matrix.times(np.array(guess[0], object)) == wanted * guess[1]).all())

        return next(filter(solves, chain(self._refine(matrix, wanted), self._lift(matrix, wanted, transposed))))

    def _refine(self, matrix: Matrix, right: Vector) -> Iterator[Solution]:
        digits, goal = [], 128
        enough = 256 + 2 * (matrix.bits.sum() + len(matrix.entries))  # By Hadamard's bound on the determinant.
        for digit, place in _binary_digits(matrix, right):
            self._deadline.check()
            digits.append((digit, place))
            if place >= goal:
                digits, goal = [_joined(digits)], place * 5 // 4
                yield from self._read_off(digits[0][0], 1 << place, partial(_rounded, place))
                if place > enough:
                    return

    def _lift(self, matrix: Matrix, residual: Vector, transposed: bool) -> Iterator[Solution]:
        prime = self._elimination.prime
        total, modulus, goal = np.zeros(len(residual), object), 1, 0
        while True:
            self._deadline.check()
            digit = np.array(self._elimination.solve(residual.tolist(), transposed), object)
            residual = (residual - matrix.times(digit)) // prime
            total, modulus = total + digit * modulus, modulus * prime
            if modulus.bit_length() >= goal:
                goal = modulus.bit_length() * 5 // 4
                yield from self._read_off(total, modulus, partial(_centred, modulus))

    @cached_property
    def _elimination(self) -> Elimination:
        for exponent in MERSENNE_EXPONENTS:
            elimination = Elimination(self._rows, [0] * len(self._rows), 2**exponent - 1, self._deadline)
            elimination.run()
            if len(elimination.pivots) == len(self._rows):
                return elimination
        raise LimitError("the equations' determinant is a multiple of every prime that was tried")

    def _read_off(self, expansion: Vector, modulus: int, split: Callable[[int], tuple[int, int]]) -> Iterator[Solution]:
        """The fractions, if the expansion is long enough to show them.

        `split` takes an entry times a denominator, and gives a numerator and a rest, which is small if they are right.
        """
        limit, denominator = isqrt(modulus) >> 16, 1
        found = []
        # A mixture of the entries comes first, since it is likely to need the whole denominator.
        for entry in (expansion.dot(np.arange(1, len(expansion) + 1).astype(object)), *expansion):
            self._deadline.check()
            numerator, rest = split(entry * denominator)
            if abs(rest) > limit:
                denominator *= self._multiplier(rest % modulus, modulus, limit)
                if denominator > limit:
                    return
                numerator, _ = split(entry * denominator)
            found.append((numerator, denominator))
        yield [numerator * (denominator // part) for numerator, part in found[1:]], denominator

    def _multiplier(self, residue: int, modulus: int, limit: int) -> int:
        """The least number that takes the residue to within the limit of a multiple of the modulus."""
        before, multiplier = 0, 1
        while residue > limit:
            self._deadline.check()
            quotient, rest = divmod(modulus, residue)
            modulus, residue, before, multiplier = residue, rest, multiplier, before + quotient * multiplier
        return multiplier


def _transposed(rows: list[Sum]) -> list[Sum]:
    columns: list[Sum] = [{} for _ in rows]
    for index, row in enumerate(rows):
        for column, coefficient in row.items():
            columns[column][index] = coefficient
    return columns


def _binary_digits(matrix: Matrix, residual: Vector) -> Iterator[tuple[Vector, int]]:
    """Signed digits, each with its place after the point, for as long as floating point makes headway."""
    places, last = 0, -inf
    while matrix.factors is not None:
        excess = 0
        if residual.dtype == object:
            excess = max(0, int((np.array([entry.bit_length() for entry in residual]) - matrix.bits).max()))
            error = matrix.factors.solve((residual / (matrix.scales << excess)).astype(float))
        else:
            error = matrix.factors.solve(np.ldexp(residual, -matrix.bits))
        size = np.abs(error).max()
        gain = DIGIT_BITS - max(0, frexp(size)[1])
        shift = gain - excess
        if not np.isfinite(size) or places + shift < last + 6:
            return
        digit, last = np.rint(np.ldexp(error, gain)).astype(np.int64), places + shift
        yield digit, places + shift
        if matrix.is_short and shift >= 0 and excess < 16:
            # Both terms overflow, but their difference is small and so comes out right.
            residual = (residual.astype(np.int64) << shift) - matrix.times(digit)
        else:
            residual = (residual.astype(object) << max(0, shift)) - (
                matrix.times(digit.astype(object)) << max(0, -shift)
            )
        places += max(0, shift)


def _joined(digits: list[tuple[Vector, int]]) -> tuple[Vector, int]:
    if len(digits) == 1:
        return digits[0][0].astype(object), digits[0][1]
    (high, start), (low, end) = _joined(digits[: len(digits) // 2]), _joined(digits[len(digits) // 2 :])
    return (high << end - start) + low, end


def _rounded(places: int, number: int) -> tuple[int, int]:
    whole = (number >> places - 1) + 1 >> 1
    return whole, number - (whole << places)


def _centred(modulus: int, number: int) -> tuple[int, int]:
    residue = (number + modulus // 2) % modulus - modulus // 2
    return residue, residue
