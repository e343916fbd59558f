"""Finds the bounds that a body's comparisons put on the columns of a lookup."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from ankyra.logic.conditions import Condition, Test
from ankyra.logic.syntax import Arithmetic, Compare, Term, Unary, Variable
from ankyra.logic.walk import free_names


class Bound(NamedTuple):
    column: int
    is_upper: bool
    term: Term


class Bounds(NamedTuple):
    """Those on the column to sort by, and one on a second column. It is narrow if two of them vary."""

    lower: Bound | None
    upper: Bound | None
    second: Bound | None
    column: int
    is_narrow: bool

    @property
    def sides(self) -> tuple[Bound | None, ...]:
        return self.lower, self.upper, self.second


def orders_in(body: Iterable[Condition]) -> list[tuple[Term, Term]]:
    """Pairs in which the first term is at most the second."""
    tests = [part.formula for part in body if type(part) is Test and type(part.formula) is Compare]
    return [(c.left, c.right) if c.operator[0] == "<" else (c.right, c.left) for c in tests if c.operator[0] in "<>"]


def bounds_on(terms: Sequence[Term], orders: list[tuple[Term, Term]], bound: Set[str]) -> Bounds | None:
    """None unless some bound varies with the variables that are bound."""
    fixed: dict[tuple[int, bool], Bound] = {}
    varying: dict[tuple[int, bool], Bound] = {}
    for column, variable in enumerate(terms):
        for pair in orders if type(variable) is Variable and variable.name not in bound else ():
            for is_upper, term in _isolated(variable, *pair):
                if (needs := free_names(term)) <= bound:
                    (varying if needs else fixed)[column, is_upper] = Bound(column, is_upper, term)
    if not varying:
        return None
    columns, found = [column for column, _ in varying], fixed | varying
    column = max(columns, key=columns.count)
    others = (each for each in varying.values() if each.column != column and columns.count(column) == 1)
    return Bounds(found.get((column, False)), found.get((column, True)), next(others, None), column, len(columns) > 1)


def _isolated(variable: Term, lesser: Term, greater: Term) -> Iterator[tuple[bool, Term]]:
    """Bounds on the variable that follow from one term being at most another, each with whether it is an upper one."""
    if type(lesser) is Unary and lesser.operator == "abs" and type(inner := lesser.operand) is Arithmetic:
        if inner.operators == ("-",):
            for operands in (inner.operands, inner.operands[::-1]):
                yield from _isolated(variable, Arithmetic(("-",), operands), greater)
        return
    for side, other, is_upper in ((lesser, greater, True), (greater, lesser, False)):
        if side == variable:
            yield is_upper, other
        elif type(side) is Arithmetic and side.operators in (("+",), ("-",)):
            (left, right), adds = side.operands, side.operators == ("+",)
            if left == variable:
                yield is_upper, Arithmetic(("-",), (other, right)) if adds else Arithmetic(("+",), (right, other))
            elif right == variable:
                yield is_upper == adds, Arithmetic(("-",), (other, left) if adds else (left, other))
