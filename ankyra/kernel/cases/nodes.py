"""Formulas and terms with no variables. Equal ones are one node, and whatever has a value already is that value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError, UnsupportedError
from ankyra.logic.syntax import Value
from ankyra.logic.values import UndefinedError, calculate, calculate_unary, compare, exact
from ankyra.logic.vocabulary import Members, Vocabulary

MAX_NODES = 1_500_000
# A longer range is known by its ends alone.
MAX_VALUES = 2048
Number: TypeAlias = int | Fraction
# The kinds. A thing may be anything.
FORMULA, WHOLE, REAL, NAME, DATE, THING = "formula", "whole", "real", "name", "date", "thing"
_KINDS = {int: WHOLE, Fraction: REAL, str: NAME, date: DATE}
_SAMPLES: dict[str, Value] = {WHOLE: 1, REAL: 1, DATE: date(2000, 1, 1)}


class Node:
    """Formulas: `atom`, `not`, `and`, `or`, `iff`, `=`, `<=`, `distinct`, and the unopened `forall` and `exists`.

    Terms: `call` (an unknown or a function), `witness`, `sum`, `if`, and the operations of `logic.values`.
    A sum's `args` are its parts, and its `name` is its constant and their coefficients.
    """

    __slots__ = ("args", "kind", "listed", "members", "name", "number", "op", "origin", "written")

    def __init__(self, op: str, name: Any, args: tuple[Any, ...], kind: str, number: int) -> None:
        self.op, self.name, self.args, self.kind, self.number = op, name, args, kind, number
        # The members of an unknown's finite sort; and as a set, unless they are a long range.
        self.members: Members | None = None
        self.listed: frozenset[Value] | None = None
        # A tree and the values of its variables, which give this node.
        self.origin: tuple[Any, Any] | None = None
        self.written: Any = None


Ground: TypeAlias = Node | Value
Truth: TypeAlias = Node | bool


def kind_of(term: Ground) -> str:
    return term.kind if type(term) is Node else _KINDS[type(term)]


def is_numeric(term: Ground) -> bool:
    return (term.kind if type(term) is Node else _KINDS[type(term)]) in (WHOLE, REAL)


def compute(op: str, values: Sequence[Value]) -> Value:
    """Between numbers an undefined operation gives 0. The core has a guard before every place where that can be."""
    try:
        if len(values) == 2:
            return calculate(op, values[0], values[1], "ank")
        if len(values) == 1 and op not in ("min", "max"):
            return calculate_unary(op, values[0])
        return reduce(lambda left, right: calculate(op, left, right, "ank"), values)
    except UndefinedError:
        if all(map(is_numeric, values)):
            return 0
        raise


class Nodes:
    def __init__(self, vocabulary: Vocabulary, deadline: Deadline) -> None:
        self.vocabulary, self.deadline = vocabulary, deadline
        self.table: dict[Any, Node] = {}

    def node(self, op: str, name: Any, args: tuple[Any, ...], kind: str, key: Any = None) -> Node:
        key = key or (op, name, args)
        if (found := self.table.get(key)) is None:
            found = self.table[key] = Node(op, name, args, kind, len(self.table))
            if found.number > MAX_NODES:
                raise LimitError(f"the theory has more than {MAX_NODES:,} parts once its variables have values")
        return found

    def negation(self, formula: Truth) -> Truth:
        if type(formula) is not Node:
            return not formula
        return formula.args[0] if formula.op == "not" else self.node("not", None, (formula,), FORMULA)

    def junction(self, op: str, parts: Iterable[Truth]) -> Truth:
        """`and` or `or`. It reads no further than a part that settles it."""
        settles, kept = op == "or", []
        for part in parts:
            if type(part) is Node:
                kept.append(part)
            elif part is settles:
                return settles
        return self.node(op, None, tuple(kept), FORMULA) if len(kept) > 1 else kept[0] if kept else not settles

    def implication(self, condition: Truth, conclusion: Truth) -> Truth:
        if type(condition) is not Node or conclusion is True:
            return not condition or conclusion
        return self.junction("or", (self.negation(condition), conclusion))

    def equivalence(self, one: Truth, other: Truth) -> Truth:
        if type(one) is Node and type(other) is Node:
            return self.node("iff", None, (one, other), FORMULA)
        known, rest = (other, one) if type(one) is Node else (one, other)
        return rest if known else self.negation(rest)

    def equal(self, one: Ground, other: Ground) -> Truth:
        if type(one) is not Node:
            one, other = other, one
            if type(one) is not Node:
                return one == other
        if one is other:
            return True
        kind = other.kind if type(other) is Node else _KINDS[type(other)]
        if kind is not one.kind and THING not in (kind, one.kind) and {kind, one.kind} != {WHOLE, REAL}:
            return False
        return self.node("=", None, (one, other), FORMULA, ("=", frozenset((one, other))))

    def at_most(self, one: Ground, other: Ground) -> Truth:
        if type(one) is not Node and type(other) is not Node:
            return self.in_order(one, other)  # type: ignore[arg-type]
        if (type(one) is Node and one.kind is THING) or (type(other) is Node and other.kind is THING):
            self._require_known_kind(one, other)
        return one is other or self.node("<=", None, (one, other), FORMULA)

    def less(self, one: Ground, other: Ground) -> Truth:
        return self.negation(self.at_most(other, one))

    def in_order(self, one: Value, other: Value) -> bool:
        if type(one) is int and type(other) is int:
            return one <= other
        if type(one) is str and type(other) is str:
            return self.vocabulary.no_later(one, other)
        return compare("<=", one, other, "ank")

    def distinct(self, terms: tuple[Ground, ...]) -> Truth:
        if len(set(terms)) < len(terms):
            return False
        return not terms[1:] or Node not in map(type, terms) or self.node("distinct", None, terms, FORMULA)

    def _require_known_kind(self, *terms: Ground) -> None:
        if THING in map(kind_of, terms):
            raise UnsupportedError("something that need not be a number is ordered or computed with")

    def total(self, terms: Iterable[tuple[Ground, Number]]) -> Ground:
        """The sum of these multiples of numbers."""
        constant: Any = 0
        parts: dict[Node, Number] = {}
        for term, factor in terms:
            if type(term) is not Node:
                constant += term * factor  # type: ignore[operator]
            elif term.op != "sum":
                parts[term] = parts.get(term, 0) + factor
            else:
                constant += term.name[0] * factor
                for part, coefficient in zip(term.args, term.name[1], strict=True):
                    parts[part] = parts.get(part, 0) + coefficient * factor
        return self._sum(exact(constant), {part: exact(factor) for part, factor in parts.items() if factor})

    def _sum(self, constant: Number, parts: Mapping[Node, Number]) -> Ground:
        factors = tuple(parts.values())
        if not parts or (factors == (1,) and not constant):
            return next(iter(parts), constant)
        whole = Fraction not in map(type, (constant, *factors)) and all(part.kind is WHOLE for part in parts)
        key = "sum", constant, frozenset(parts.items())
        return self.node("sum", (constant, factors), tuple(parts), WHOLE if whole else REAL, key)

    def operation(self, op: str, args: tuple[Any, ...]) -> Ground:
        if type(args[0]) is not Node and Node not in map(type, args):
            return compute(op, args)
        self._require_known_kind(*args)
        kinds = [kind_of(arg) for arg in args]
        if NAME in kinds or DATE in kinds:
            # Trying it on samples of those kinds tells whether it has a meaning, and of what kind.
            sample = compute(op, [_SAMPLES[kind] for kind in kinds]) if NAME not in kinds else None
            if sample is None:
                raise UndefinedError(f"`{op}` has no meaning for a name")
            return args[0] if len(args) == 1 else self.node(op, None, args, kind_of(sample))
        first, last = args[0], args[-1]
        if op in ("+", "-"):
            return self.total([(first, 1)] * (len(args) - 1) + [(last, 1 if op == "+" else -1)])
        if op == "*" and (type(first) is not Node or type(last) is not Node):
            return self.total([(first, last) if type(first) is Node else (last, first)])
        if op == "*" and first is last:
            return self.operation("^", (first, 2))
        if op == "/" and type(last) is not Node:
            return self.total([(first, last and 1 / Fraction(last))])
        if op in ("min", "max") and not args[1:]:
            return first  # type: ignore[no-any-return]
        whole = REAL not in kinds and op != "/" and (op != "^" or (type(last) is int and last >= 0))
        return self.node(
            op, None, args, WHOLE if whole or (op in ("floor", "ceil", "round") and not args[1:]) else REAL
        )

    def choice(self, condition: Truth, then: Ground, otherwise: Ground) -> Ground:
        if type(condition) is not Node or then == otherwise:
            return then if condition else otherwise
        kinds = {kind_of(then), kind_of(otherwise)}
        kind = kinds.pop() if len(kinds) == 1 else REAL if kinds == {WHOLE, REAL} else THING
        return self.node("if", None, (condition, then, otherwise), kind)

    def definition(self, node: Node) -> Truth:
        """What an operation means, in terms that equations and cases can use."""
        both, either, equal, at_most = self._both, self._either, self.equal, self.at_most
        match node.op, node.args:
            case "=", (one, other) if is_numeric(one) and is_numeric(other):
                return self.equivalence(node, both(at_most(one, other), at_most(other, one)))
            case "if", (condition, then, otherwise):
                return self._cases(condition, equal(node, then), equal(node, otherwise))
            case "min", args:
                return both(*(at_most(node, arg) for arg in args), either(*(at_most(arg, node) for arg in args)))
            case "max", args:
                return both(*(at_most(arg, node) for arg in args), either(*(at_most(node, arg) for arg in args)))
            case "abs", (inner,):
                return self._cases(at_most(0, inner), equal(node, inner), equal(node, self.total([(inner, -1)])))
            case "floor", (inner,):
                return both(at_most(node, inner), self.less(inner, self.total([(node, 1), (1, 1)])))
            case "ceil", (inner,):
                return both(at_most(inner, node), self.less(self.total([(node, 1), (1, -1)]), inner))
            case "round", (inner,):
                up, down = (self.total([(inner, 1), (Fraction(half, 2), 1)]) for half in (1, -1))
                rounded = self.operation("floor", (up,)), self.operation("ceil", (down,))
                return self._cases(at_most(0, inner), equal(node, rounded[0]), equal(node, rounded[1]))
            case "round", (inner, places):
                scale = self.operation("^", (10, places))
                rounded_up = self.operation("round", (self.operation("*", (inner, scale)),))
                is_whole = kind_of(places) is WHOLE or equal(places, self.operation("floor", (places,)))
                return self.implication(is_whole, equal(self.operation("*", (node, scale)), rounded_up))
            case "mod", (left, right):
                times = self.operation("floor", (self.operation("/", (left, right)),))
                rest = self.total([(left, 1), (self.operation("*", (right, times)), -1)])
                return either(equal(right, 0), equal(node, rest))
            case "/", (left, right):
                return either(equal(right, 0), equal(self.operation("*", (node, right)), left))
        return True

    def _both(self, *parts: Truth) -> Truth:
        return self.junction("and", parts)

    def _either(self, *parts: Truth) -> Truth:
        return self.junction("or", parts)

    def _cases(self, condition: Truth, then: Truth, otherwise: Truth) -> Truth:
        return self._both(self.implication(condition, then), self._either(condition, otherwise))
