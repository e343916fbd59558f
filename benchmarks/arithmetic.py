"""Word problems and large linear systems, against z3 and SymPy. Run `python -m benchmarks.arithmetic`."""

import operator
from fractions import Fraction
from functools import partial
from random import Random

import click
import numpy as np
import sympy

from ankyra.logic import syntax as s
from ankyra.logic.parser import parse_question, parse_theory
from benchmarks.contest import (
    Case,
    cases_option,
    compare,
    growth,
    read_cases,
    rounds_option,
    seed_option,
    slowest_option,
    within_limits,
)
from tests.support.translation import OPERATIONS
from tests.support.z3_peer import ask_z3

_PARTS = ("gsm8k_gold", "systems", "limits")
_OPERATIONS = {**OPERATIONS, "/": operator.truediv}


def ask_sympy(theory, query):
    statements = [premise.statement for premise in parse_theory(theory).premises]
    equations = [_in_sympy(each.left) - _in_sympy(each.right) for each in statements if type(each) is s.Compare]
    unknowns = [sympy.Symbol(each.name) for each in statements if type(each) is s.Unknown]
    (solution,) = sympy.solve(equations, unknowns, dict=True)
    return solution[sympy.Symbol(parse_question(query).predicate)]


def _in_sympy(term):
    match term:
        case str():
            return sympy.Symbol(term)
        case s.Unary("-", operand):
            return -_in_sympy(operand)
        case s.Arithmetic(symbols, operands):
            total, *others = map(_in_sympy, operands)
            for symbol, other in zip(symbols, others, strict=True):
                total = _OPERATIONS[symbol](total, other)
            return total
    return sympy.Rational(term)


def sparse_system(size, seed, whole_solution):
    """Five unknowns in each equation, all coupled. The diagonal dominates, so there is one solution.

    Either that solution is small whole numbers, or the right sides are, and it is fractions of hundreds of digits.
    """
    random = Random(seed)
    rows = []
    for at in range(size):
        others = random.sample([column for column in range(size) if column != at], 4)
        row = {column: random.choice((-1, 1)) * random.randint(1, 9) for column in others}
        rows.append({at: sum(map(abs, row.values())) + random.randint(1, 9), **row})
    values = [random.randint(-99, 99) for _ in rows]
    sides = (
        [sum(factor * values[column] for column, factor in row.items()) for row in rows] if whole_solution else values
    )
    equations = [
        f"{' + '.join(f'{factor} * x{column}' for column, factor in row.items())} = {side}."
        for row, side in zip(rows, sides, strict=True)
    ]
    random.shuffle(equations)
    theory = "\n".join([f"var {', '.join(f'x{at}' for at in range(size))} in real.", *equations])
    name = f"{size} unknowns, {'whole numbers' if whole_solution else 'long fractions'}"
    return Case(name, theory, "x0", str(values[0] if whole_solution else _first_unknown(rows, sides)))


def _first_unknown(rows, sides):
    """By iterative refinement on a floating inverse: each round gains digits, until the fraction can be read off."""
    inverse = np.linalg.inv([[row.get(column, 0) for column in range(len(rows))] for row in rows])
    # No determinant here is above the product of the rows' sums, and twice its bits settle a fraction.
    bits = sum(sum(map(abs, row.values())).bit_length() for row in rows)
    numerator, rounds = 0, 2 * bits // 24 + 2
    for _ in range(rounds):
        step = np.rint(inverse @ np.array(sides, float) * 2**24).astype(int).tolist()
        sides = [(side << 24) - sum(f * step[c] for c, f in row.items()) for row, side in zip(rows, sides, strict=True)]
        numerator = (numerator << 24) + step[0]
    return Fraction(numerator, 1 << 24 * rounds).limit_denominator(1 << bits)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(_PARTS))
@cases_option
@rounds_option
@seed_option
@slowest_option
def main(parts, cases, rounds, seed, slowest):
    """Exits 1 unless Ankyra is 2 times as fast as z3 and 10 times SymPy, and solves 500 unknowns within limits."""
    parts, met = parts or _PARTS, []
    if "gsm8k_gold" in parts:
        peers = {"z3": ask_z3, "SymPy": ask_sympy}
        ratios = compare("gsm8k_gold", read_cases(cases, "gsm8k_gold"), peers, rounds, slowest)
        met += [ratios["z3"] >= 2, ratios["SymPy"] >= 10]
    if "systems" in parts:
        for whole in (True, False):
            systems = (sparse_system(size, seed, whole) for size in (10, 30, 100, 300, 500))
            growth("Sparse systems", systems, {"z3": partial(ask_z3, seconds=5)}, rounds)
    if "limits" in parts:
        print("In a fresh process, with imports and the check")
        met += [within_limits(sparse_system(500, seed, whole)) for whole in (True, False)]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
