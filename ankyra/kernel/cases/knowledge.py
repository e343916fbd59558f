"""What can be said of a formula or a term when some values are ruled out. It is always right, and often silent."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import gcd, lcm
from typing import Any, NamedTuple, TypeAlias

from ankyra.kernel.cases.nodes import (
    FORMULA,
    MAX_VALUES,
    REAL,
    THING,
    WHOLE,
    Ground,
    Node,
    Nodes,
    Number,
    compute,
    is_numeric,
)
from ankyra.logic.values import exact

MAX_PAIRS = 250_000
Values: TypeAlias = frozenset[Any]
TRUTHS: Values = frozenset((False, True))
_NOTHING: Values = frozenset()


class Contradiction(Exception):
    """What is known leaves something with no value."""


class Span(NamedTuple):
    """The numbers between two ends, which are included. None is no end."""

    low: Number | None
    high: Number | None


# None is "any thing".
Possible: TypeAlias = Values | Span | None
_ANY_NUMBER = Span(None, None)


@dataclass(slots=True)
class Form:
    """A constant, and multiples of parts that have more than one possible value."""

    parts: dict[Node, Number]
    constant: Number

    def negated(self) -> Form:
        return Form({part: -factor for part, factor in self.parts.items()}, -self.constant)

    def step(self) -> Number | None:
        """If all the parts are whole, what their sum is always a multiple of."""
        if not self.parts or any(part.kind is not WHOLE for part in self.parts):
            return None
        factors = self.parts.values()
        return exact(Fraction(gcd(*(k.numerator for k in factors)), lcm(*(k.denominator for k in factors))))


def as_span(values: Possible) -> Span:
    return Span(min(values), max(values)) if isinstance(values, frozenset) else values or _ANY_NUMBER


def as_values(values: Possible, node: Ground) -> Values | None:
    if type(values) is not Span:
        return values  # type: ignore[return-value]
    low, high = values
    if low is None or high is None:
        return None
    if type(node) is Node and node.kind is WHOLE and high - low < MAX_VALUES:
        return frozenset(range(-(-low // 1), high // 1 + 1))
    return frozenset((low,)) if low == high else None


class Knowledge:
    __slots__ = ("_nodes", "bounds", "domains", "excluded", "solved")

    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes
        self.excluded: dict[Node, Values] = {}
        # For terms that have no finite sort: all the values that they may have, or the ends of them.
        self.domains: dict[Node, Values] = {}
        self.bounds: dict[Node, Span] = {}
        # The last equation that had one unknown left, and so gave its value.
        self.solved: Node | None = None

    def exclude(self, node: Node, values: Values) -> None:
        self.excluded[node] = excluded = self.excluded.get(node, _NOTHING) | values
        if node.kind is FORMULA and len(excluded) == 2:
            raise Contradiction

    def restrict(self, node: Node, values: Values) -> None:
        if domain := TRUTHS if node.kind is FORMULA else node.listed or self.domains.get(node):
            self.exclude(node, domain - values)
        else:
            self.domains[node] = values

    def assume(self, formula: Node) -> None:
        if formula.op == "=" and formula not in self.excluded and self._is_unbounded(formula.args[0]):
            self.narrow(formula)
        if self.truth(formula) is False:
            raise Contradiction
        for comparison in conjuncts(formula):
            self.narrow(comparison)

    def _is_unbounded(self, term: Ground) -> bool:
        """Solving an equation for such a term settles more, and sooner, than judging the equation does."""
        return type(term) is Node and term.op == "call" and term.members is None and term not in self.domains

    def check_subjects(self) -> None:
        """Raises Contradiction if what is known of something goes against what is known of its parts."""
        for node, excluded in self.excluded.items():
            if node.kind is FORMULA and node.op != "atom" and self._computed_truth(node) in excluded:
                raise Contradiction
        for node in self.excluded:
            if node.kind is not FORMULA:
                self.possible(node)

    # Formulas.

    def truth(self, node: Node) -> bool | None:
        excluded = self.excluded.get(node)
        return False in excluded if excluded else self._computed_truth(node)

    # The engine may choose to know less of the condition of an `if`.
    condition = truth

    def _computed_truth(self, node: Node) -> bool | None:
        op = node.op
        if op == "not":
            inner = self.truth(node.args[0])
            return None if inner is None else not inner
        if op in ("=", "<="):
            one, other = node.args
            if op == "=" and one.listed and type(other) is not Node and not self.bounds:
                # The commonest case by far.
                left = one.listed - self.excluded[one] if one in self.excluded else one.listed
                return other in left and (len(left) == 1 or None)
            return self._compared(op, one, other)
        if op in ("and", "or"):
            settles, found = op == "or", op == "and"
            for part in node.args:
                if (value := self.truth(part)) is settles:
                    return settles
                found = None if value is None else found  # type: ignore[assignment]
            return found
        if op == "iff":
            one, other = self.truth(node.args[0]), self.truth(node.args[1])
            return None if one is None or other is None else one == other
        return self._all_differ(node) if op == "distinct" else None

    def _compared(self, op: str, one: Ground, other: Ground) -> bool | None:
        if op == "=" and type(other) is not Node:
            found = self.possible(one)
            if type(found) is frozenset:
                return False if other not in found else len(found) == 1 or None
        is_number = is_numeric(one) and is_numeric(other)
        if not is_number or (_is_listed(one) and _is_listed(other)):
            left, right = self.possible(one), self.possible(other)
            if type(left) is not frozenset or type(right) is not frozenset:
                return None
            if op == "=":
                return False if left.isdisjoint(right) else len(left | right) == 1 or None
            if is_number:
                return False if min(left) > max(right) else max(left) <= min(right) or None
            orders = {self._nodes.in_order(a, b) for a in left for b in right}
            return orders.pop() if len(orders) == 1 else None
        form, possible = self._linear(((one, 1), (other, -1)))
        low, high = _ends(form, possible)
        if low is not None and low > 0:
            return False
        if op == "<=":
            return (high is not None and high <= 0) or None
        if not form.parts:
            return form.constant == 0
        if (high is not None and high < 0) or ((step := form.step()) and form.constant % step):
            return False
        sums = _sums(form, possible)
        return False if sums is not None and 0 not in sums else None

    def _all_differ(self, node: Node) -> bool | None:
        listed: list[Any] = [as_values(self.possible(term), term) for term in node.args]
        if None not in listed:
            everything, settled = _NOTHING.union(*listed), [values for values in listed if len(values) == 1]
            if len(everything) < len(listed) or len(set(settled)) < len(settled):
                return False
        pairs = (self._nodes.equal(a, b) for at, a in enumerate(node.args) for b in node.args[:at])
        equal = {self.truth(pair) if type(pair) is Node else pair for pair in pairs}
        return False if True in equal else None if None in equal else True

    # Terms.

    def possible(self, term: Ground) -> Possible:
        if type(term) is not Node:
            return frozenset((term,))
        found: Possible = term.listed or self.domains.get(term)
        if term.op != "call":
            found = self._computed(term) if found is None else _common(found, self._computed(term))
        elif found is None and term.kind is not THING:
            found = Span(term.members[0], term.members[-1]) if term.members else _ANY_NUMBER  # type: ignore[arg-type]
        if term in self.bounds:
            found = self.bounds[term] if found is _ANY_NUMBER else _common(found, self.bounds[term])
        excluded = self.excluded.get(term)
        if type(found) is Span:
            if found.low is None or found.high is None or (found.low < found.high and not excluded):
                return found
            if (values := _NOTHING if found.low > found.high else as_values(found, term)) is None:
                return found
            found = values
        if found is not None and not (found := found - excluded if excluded else found):  # type: ignore[operator]
            raise Contradiction
        return found

    def _computed(self, node: Node) -> Possible:
        op = node.op
        if op == "if" and type(node.args[1]) is not Node and type(node.args[2]) is not Node:
            holds = self.condition(node.args[0])
            return frozenset(node.args[1:] if holds is None else (node.args[2 - holds],))
        self._nodes.deadline.check()
        anything = _ANY_NUMBER if node.kind in (WHOLE, REAL) else None
        if op == "witness":
            return anything
        if op == "sum":
            form, possible = self._linear(((node, 1),))
            sums = _sums(form, possible)
            return _ends(form, possible) if sums is None else sums
        if op == "if":
            condition, then, otherwise = node.args
            if (holds := self.condition(condition)) is not None:
                return self.possible(then if holds else otherwise)
            one, other = as_values(self.possible(then), then), as_values(self.possible(otherwise), otherwise)
            return anything if one is None or other is None else one | other
        found, *rest = (as_values(self.possible(arg), arg) for arg in node.args)
        if found is not None and not rest:
            return frozenset(compute(op, (value,)) for value in found)
        for values in rest:
            if found is None or values is None or len(found) * len(values) > MAX_PAIRS:
                return anything
            found = frozenset(compute(op, pair) for pair in product(found, values))
        return anything if found is None else found

    # Linear forms.

    def linear(self, *terms: tuple[Ground, Number]) -> Form:
        return self._linear(terms)[0]

    def _linear(self, terms: Iterable[tuple[Ground, Number]]) -> tuple[Form, dict[Node, Possible]]:
        parts: dict[Node, Number] = {}
        possible: dict[Node, Possible] = {}
        constant: Any = 0
        pending: list[tuple[Any, Any]] = list(terms)
        for term, factor in pending:
            if type(term) is not Node:
                constant += term * factor
            elif term.op == "sum":
                constant += term.name[0] * factor
                pending += zip(
                    term.args, term.name[1] if factor == 1 else [k * factor for k in term.name[1]], strict=True
                )
            elif type(found := self.possible(term)) is frozenset and len(found) == 1:
                constant += next(iter(found)) * factor
            elif term.op in ("*", "/") and term not in self.domains and (scaled := self._scaled(term)):
                pending.append((scaled[0], scaled[1] * factor))
            else:
                parts[term], possible[term] = parts.get(term, 0) + factor, found
        if 0 in parts.values():
            parts = {part: factor for part, factor in parts.items() if factor}
        return Form(parts, constant), possible

    def _scaled(self, node: Node) -> tuple[Ground, Number] | None:
        """A product or a quotient is linear once a factor or the divisor is known."""
        for other, known in (node.args, node.args[::-1]) if node.op == "*" else (node.args,):
            if type(values := self.possible(known)) is frozenset and len(values) == 1:
                (value,) = values
                return other, value if node.op == "*" or not value else 1 / Fraction(value)
        return None

    def inequality(self, comparison: Node, holds: bool) -> tuple[Form, bool]:
        """A form that is at most 0, and whether it is less. For whole parts it is rounded. Of `=`, the difference."""
        return self._inequality(comparison, holds)[:2]

    def _inequality(self, comparison: Node, holds: bool) -> tuple[Form, bool, dict[Node, Possible]]:
        one, other = comparison.args if holds else comparison.args[::-1]
        form, possible = self._linear(((one, 1), (other, -1)))
        if comparison.op == "=" or (step := form.step()) is None:
            return form, not holds, possible
        form.constant = step * (-(-form.constant // step) if holds else form.constant // step + 1)
        return form, False, possible

    def least(self, form: Form) -> Number | None:
        return _ends(form, {part: self.possible(part) for part in form.parts}).low

    def narrow(self, formula: Node) -> list[Node]:
        """Bounds each unknown in a comparison by the bounds of the rest. Returns those whose bounds moved."""
        comparison = formula.args[0] if formula.op == "not" else formula
        if comparison.op not in (("=", "<=") if comparison is formula else ("<=",)):
            return []
        if not all(map(is_numeric, comparison.args)):
            return []
        form, _, possible = self._inequality(comparison, comparison is formula)
        if comparison.op == "=" and len(form.parts) == 1:
            return self._solve(comparison, form)
        spans = {part: as_span(possible[part]) for part in form.parts}
        moved: dict[Node, Any] = {}
        for side in (form, form.negated()) if comparison.op == "=" else (form,):
            least = {part: None if (end := spans[part][k < 0]) is None else k * end for part, k in side.parts.items()}
            endless = [part for part, end in least.items() if end is None]
            total = side.constant + sum(end for end in least.values() if end is not None)
            for part in () if endless[1:] else endless or side.parts:
                if part.op == "call":
                    factor, rest = side.parts[part], total - (least[part] or 0)
                    end = exact(-rest * factor if factor in (1, -1) else Fraction(-rest) / factor)
                    if part.kind is WHOLE:
                        end = end // 1 if factor > 0 else -(-end // 1)
                    known = moved.get(part) or spans[part]
                    if (tighter := _common(known, Span(None, end) if factor > 0 else Span(end, None))) != known:
                        moved[part] = tighter
        self.bounds.update(moved)
        return list(moved)

    def _solve(self, equation: Node, form: Form) -> list[Node]:
        ((part, factor),) = form.parts.items()
        if part.op != "call":
            return []
        value = exact(-form.constant * factor if factor in (1, -1) else Fraction(-form.constant) / factor)
        self.bounds[part] = _common(self.bounds.get(part), Span(value, value))  # type: ignore[assignment]
        self.possible(part)
        self.solved = equation
        return [part]


def _is_listed(term: Ground) -> bool:
    return type(term) is not Node or term.listed is not None


def conjuncts(formula: Node) -> list[Node]:
    return [each for part in formula.args for each in conjuncts(part)] if formula.op == "and" else [formula]


def _common(one: Possible, other: Possible) -> Possible:
    if one is None or other is None:
        return other if one is None else one
    if type(other) is not Span:
        return one & other if type(one) is not Span else _common(other, one)  # type: ignore[operator]
    low, high = other
    if type(one) is not Span:
        return frozenset(v for v in one if (low is None or low <= v) and (high is None or v <= high))  # type: ignore[operator]
    low = one.low if low is None or (one.low is not None and one.low > low) else low
    return Span(low, one.high if high is None or (one.high is not None and one.high < high) else high)


def _ends(form: Form, possible: Mapping[Node, Possible]) -> Span:
    low: Any = form.constant
    high: Any = low
    for part, factor in form.parts.items():
        values = possible[part]
        least, greatest = (min(values), max(values)) if isinstance(values, frozenset) else values or _ANY_NUMBER
        if factor < 0:
            least, greatest = greatest, least
        low = None if low is None or least is None else low + factor * least
        high = None if high is None or greatest is None else high + factor * greatest
    return Span(low, high)


def _sums(form: Form, possible: Mapping[Node, Possible]) -> Values | None:
    """Every value of the form, if there are few."""
    sums: Any = (form.constant,)
    for part, factor in form.parts.items():
        values = as_values(possible[part], part)
        if values is None or len(sums) > MAX_VALUES or len(sums) * len(values) > MAX_PAIRS:
            return None
        sums = {total + factor * value for value in values for total in sums}
    return frozenset(map(exact, sums))
