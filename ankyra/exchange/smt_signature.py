"""The sorts and symbols of an SMT-LIB script, and the conversions between its sorts.

The notation has one world of things, and SMT-LIB has sorts. A theory that computes has every number among its things,
so `Thing` is then a datatype that can wrap one. In a first-order theory that does not, `Thing` is a sort of any size.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from ankyra.exchange.smt_text import Expression, Symbols, numeral
from ankyra.logic.core import Core, Wanted
from ankyra.logic.printer import show_value
from ankyra.logic.syntax import Domain, Exists, Forall, Function, Value
from ankyra.logic.vocabulary import THING_SORT, Members
from ankyra.logic.walk import subtrees

BOOL, INT, REAL, DATE, THING = "Bool", "Int", "Real", "Date", "Thing"
_FIRST_DAY = date(1970, 1, 1)
_WRAPPERS = {
    "a-number": ("a-number", ("its-value", REAL)),
    "a-date": ("a-date", ("its-day", DATE)),
    "unnamed": ("unnamed", ("its-index", INT)),
}


class Typed(NamedTuple):
    expression: Expression
    sort: str
    # Every value that it can have, if they are few.
    values: Members | None = None


def common_sort(sorts: set[str]) -> str:
    return next(iter(sorts)) if len(sorts) == 1 else REAL if sorts == {INT, REAL} else THING


class _Symbol(NamedTuple):
    # For each argument, the sorts of all the terms that stand there.
    arguments: list[set[str]]
    result: str


class Signature:
    def __init__(self, core: Core) -> None:
        self.symbols, self._core = Symbols(), core
        self._has_things = _speaks_of_things(core)
        self.is_plain = self._has_things and not core.usage.computes
        self._constants: dict[Value, str] = {}
        self._sorts: dict[Domain | None, str] = {}
        self._declared: dict[str, _Symbol] = {}
        self._defined: dict[str, Expression] = {}
        self._wrappers = {"a-number", "unnamed"} if self._has_things and not self.is_plain else set()
        # Which of the theory's solutions the symbols now speak of, where a question compares several.
        self.copy = 1
        for value in core.usage.constants:
            if self.is_plain or type(value) is str:
                self._named(value)

    def _named(self, value: Value) -> str:
        spelling = value if type(value) is str else show_value(value)
        return self._constants.setdefault(value, self.symbols.of(("constant", value), f"${spelling}"))

    def names(self) -> list[str]:
        return list(self._constants.values())

    def constant(self, value: Value) -> Typed:
        if isinstance(value, str):
            return Typed(self._named(value), THING, (value,))
        if isinstance(value, date):
            return Typed(numeral((value - _FIRST_DAY).days, False), DATE, (value,))
        return Typed(numeral(value, type(value) is Fraction), INT if type(value) is int else REAL, (value,))

    def sort_of(self, domain: Domain | None) -> str:
        members = self._core.vocabulary.finite(domain)
        if members is None or self.is_plain:
            return {"int": INT, "real": REAL}.get(domain if isinstance(domain, str) else "", THING)
        if type(members) is range:
            return INT
        if domain not in self._sorts:
            self._sorts[domain] = common_sort({self.constant(member).sort for member in members})
        return self._sorts[domain]

    def convert(self, term: Typed, sort: str) -> Expression:
        """Towards a narrower sort, the result means something only where the term's value is of that sort."""
        expression, known = term.expression, term.values[0] if term.values and not term.values[1:] else None
        if term.sort == sort:
            return expression
        if sort == THING and self.is_plain and known is not None:
            return self._named(known)
        if sort == THING:
            self._wrappers.add(wrapper := "a-date" if term.sort == DATE else "a-number")
            return wrapper, self.convert(term, DATE if term.sort == DATE else REAL)
        if (term.sort, sort) == (INT, REAL):
            return numeral(known, True) if isinstance(known, int) else ("to_real", expression)
        if term.sort == THING:
            self._wrappers.add("a-date" if sort == DATE else "a-number")
            expression = "its-day" if sort == DATE else "its-value", expression
            return ("to_int", expression) if sort == INT else expression
        if REAL in (term.sort, sort):
            return "to_real" if sort == REAL else "to_int", expression
        return expression

    def is_a(self, term: Typed, sort: str) -> Expression:
        """Whether the term's value is a number, a whole number or a date."""
        if term.sort == THING:
            self._wrappers.add(wrapper := "a-date" if sort == DATE else "a-number")
            wrapped: Expression = (("_", "is", wrapper), term.expression)
            return ("and", wrapped, ("is_int", self.convert(term, REAL))) if sort == INT else wrapped
        if (term.sort, sort) == (REAL, INT):
            return "is_int", term.expression
        return "true" if (term.sort == DATE) == (sort == DATE) else "false"

    def apply(self, name: str, arguments: Sequence[Typed], result: str) -> Expression:
        spelling = f"{name}/{len(arguments)}" + f"~{self.copy}" * (self.copy > 1)
        symbol = self.symbols.of((name, len(arguments), result == BOOL, self.copy), spelling)
        places = self._declared.setdefault(symbol, _Symbol([set() for _ in arguments], result)).arguments
        for argument, place in zip(arguments, places, strict=True):
            place.add(THING if self.is_plain else argument.sort)
        if not arguments:
            return symbol
        return lambda: (symbol, *(self.convert(a, common_sort(p)) for a, p in zip(arguments, places, strict=True)))

    def define(self, symbol: str, parameters: dict[str, str], result: str, body: Expression) -> str:
        self._defined.setdefault(symbol, ("define-fun", symbol, tuple(parameters.items()), result, body))
        return symbol

    def declarations(self) -> Iterator[Expression]:
        """Call it last: writing out the assertions may still name things."""
        sorts = {
            sort for symbol in self._declared.values() for sort in (symbol.result, *map(common_sort, symbol.arguments))
        }
        if self._core.usage.has_dates:
            yield "define-sort", DATE, (), INT
        if self.is_plain:
            yield "declare-sort", THING, "0"
            yield from (("declare-const", name, THING) for name in self.names())
            if len(self._constants) > 1:
                yield "assert", ("!", ("distinct", *self.names()), ":named", "|different names|")
        elif self._constants or self._wrappers or THING in sorts:
            wrappers = self._wrappers | ({"a-date"} if self._has_things and self._core.usage.has_dates else set())
            constructors = (*((name,) for name in self.names()), *(_WRAPPERS[each] for each in sorted(wrappers)))
            yield "declare-datatype", THING, constructors
        for name, (arguments, result) in self._declared.items():
            yield (
                ("declare-fun", name, tuple(map(common_sort, arguments)), result)
                if arguments
                else ("declare-const", name, result)
            )
        yield from self._defined.values()


def _speaks_of_things(core: Core) -> bool:
    """Whether anything may be any thing at all, named or not."""
    unknowns, question = core.vocabulary.unknowns, core.question
    if THING_SORT not in core.vocabulary.sorts and any(
        THING_SORT in (unknown.sort, *unknown.argument_sorts) for unknown in unknowns.values()
    ):
        return True
    trees = (*core.formulas, *((question.term, question.defined) if isinstance(question, Wanted) else (question,)))
    return any(
        (isinstance(part, Forall | Exists) and any(binder.sort is None for binder in part.binders))
        or (type(part) is Function and (part.name, len(part.arguments)) not in unknowns)
        for tree in trees
        for part in subtrees(tree)
    )
