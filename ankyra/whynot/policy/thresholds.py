"""Finds where comparisons turn as one number moves, by trying values. A date is its ordinal."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from datetime import date
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from typing import Any, NamedTuple, TypeAlias

from ankyra.kernel.policy.case import Case
from ankyra.kernel.policy.judging import Bindings, Doubt
from ankyra.logic import syntax as s
from ankyra.logic.values import compare, decimal_places, exact

Number: TypeAlias = int | Fraction
STEP = Fraction(1, 100)
_MOST_PLACES, _MAX_TRIED = 9, 200


class Margin(NamedTuple):
    """By how much a comparison's left side exceeds its right, and on which side of its turning point that is."""

    amount: Number
    side: int


Margins: TypeAlias = Mapping[Hashable, Margin]


def as_number(value: Any) -> Any:
    return value.toordinal() if isinstance(value, date) else value


class Traced(Case):
    """Notes the margin of each comparison of numbers or dates that it makes."""

    margins: dict[Hashable, Margin]

    def truth(self, formula: s.Formula, bindings: Bindings) -> bool | Doubt:
        if type(formula) is s.Compare:
            self._note((id(formula),), formula.operator, formula.left, formula.right, bindings)
        elif type(formula) is s.Between:
            self._note((id(formula), 0), ">=", formula.term, formula.low, bindings)
            self._note((id(formula), 1), "<=", formula.term, formula.high, bindings)
        return super().truth(formula, bindings)

    def _note(self, place: tuple[int, ...], symbol: str, left: s.Term, right: s.Term, bindings: Bindings) -> None:
        one, other = (as_number(self.value(side, bindings)) for side in (left, right))
        if isinstance(one, Number) and isinstance(other, Number):
            side = (one > other) - (one < other) if symbol in ("=", "!=") else compare(symbol, one, other, "ank")
            key = place, tuple(value for value in bindings.values() if type(value) is str)
            while key in self.margins:
                key = (*key, None)  # type: ignore[assignment]
            self.margins[key] = Margin(one - other, side)


def turning_points(
    margins_at: Callable[[Number], Margins], starts: Iterable[Number], is_whole: bool
) -> tuple[list[tuple[Number, Number]], bool]:
    """Pairs of neighbouring values between which some comparison turns, and whether it stopped before the last."""
    step = Fraction(1) if is_whole else STEP
    tried = {value: margins_at(value) for value in starts}
    pending, found = [(low, high, 0) for low, high in pairwise(sorted(tried))], []
    while pending and len(tried) < _MAX_TRIED:
        low, high, misses = pending.pop()
        if (turning := next(_turning(tried[low], tried[high]), None)) is None:
            continue
        before, after = turning
        root = low + (high - low) * Fraction(before, before - after)
        first, last = (floor(low / step) + 1) * step, (ceil(high / step) - 1) * step
        if first <= last:
            # A straight line hits most at once. Halving bounds the work where the comparison moves in steps.
            aimed = Fraction(low + high, 2) if misses % 3 == 2 else root
            middle = exact(min(max(floor(aimed / step) * step, first), last))
        elif not is_whole and low < root < high and _is_short(root) and _meets(margins_at(root), tried[low]):
            middle = root
        else:
            found.append((low, high))
            continue
        tried[middle] = margins_at(middle)
        pending += [(low, middle, misses + 1), (middle, high, misses + 1)]
    return sorted(found), bool(pending)


def _turning(low: Margins, high: Margins) -> Iterator[tuple[Number, Number]]:
    for key, margin in low.items():
        if key in high and high[key].side != margin.side:
            yield margin.amount, high[key].amount


def _meets(margins: Margins, earlier: Margins) -> bool:
    return any(not margin.amount and key in earlier and earlier[key].amount for key, margin in margins.items())


def _is_short(number: Fraction) -> bool:
    return (places := decimal_places(number)) is not None and places <= _MOST_PLACES
