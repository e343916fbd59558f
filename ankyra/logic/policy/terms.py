"""Works out the kind of each term, and writes out every conversion, so that only plain numbers are left."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import DATE, NAME, NUMBER, Kind, Signature, kind_of_value, suggestion
from ankyra.logic.policy.names import Names
from ankyra.logic.policy.units import (
    DAYS,
    MONTHS,
    PERCENT,
    YEARS,
    Unit,
    convert,
    dimension,
    factor,
    is_temperature,
    multiply,
    parse_unit,
    show_unit,
)
from ankyra.logic.printer import show
from ankyra.logic.syntax import Aggregate, Arithmetic, Conditional, Function, Quantity, Term, Unary, Value, Variable
from ankyra.logic.values import DATE_PARTS

_SPANS = {"months_between": MONTHS, "years_between": YEARS, "age": YEARS}
BUILT_IN = {**dict.fromkeys(_SPANS, 2), **dict.fromkeys(DATE_PARTS, 1), "date": 3}


class Typed(NamedTuple):
    term: Term
    kind: Kind
    written: Term
    # Made of numbers with no unit, which is a slip beside a quantity.
    is_bare: bool = False
    # Counted from dates, where a bare number can mean only one thing.
    is_counted: bool = False
    # Brought together from several units, so that rounding it would have no one meaning.
    is_mixed: bool = False


def number_in(unit: Unit) -> Kind:
    return Kind("number", unit, show_unit(unit) + "s" * (unit in (DAYS, MONTHS, YEARS))) if unit else NUMBER


def as_kind(typed: Typed, kind: Kind, beside: str, takes_bare: bool = False) -> Term:
    term, found = typed.term, typed.kind
    clash = TheoryError(f"{show(typed.written):.100} is {found}, and {beside:.100} is {kind}")
    if found.base != kind.base:
        raise clash
    if kind.base == "name" and kind.members and isinstance(term, str) and term not in kind.members:
        raise TheoryError(f"{beside:.100} is {kind}, and never {show(term)}", hint=suggestion(term, kind.members))
    if typed.is_bare and kind.unit and not (takes_bare or (term == 0 and not is_temperature(kind.unit))):
        raise TheoryError(clash.message, hint=f"give the number its unit, such as {kind.spelling}")
    if (
        typed.is_bare
        or found.unit == kind.unit
        or (typed.is_counted and not kind.unit)
        or (takes_bare and not found.unit)
    ):
        return term
    if isinstance(term, int | Fraction) and (converted := convert(term, found.unit, kind.unit)) is not None:
        return converted
    if isinstance(term, int | Fraction) or (by := factor(found.unit, kind.unit)) is None:
        raise clash
    return term if by == 1 else Arithmetic(("*",), (term, by))


def alike(left: Typed, right: Typed) -> tuple[Term, Term, Typed]:
    """Both in one unit, and their common type. A constant gives way, so that a declared value stays as it is."""
    if (left.is_bare and not right.is_bare) or (
        isinstance(left.term, Value) and not (right.is_bare or isinstance(right.term, Value))
    ):
        second, first, common = alike(right, left)
        return first, second, common
    second = as_kind(right, left.kind, show(left.written), left.is_counted)
    is_converted = bool(left.kind.unit) and not (right.is_bare or left.kind.unit == right.kind.unit)
    is_mixed = left.is_mixed or right.is_mixed or is_converted
    kind = Kind(left.kind.base, left.kind.unit, left.kind.spelling)
    return left.term, second, left._replace(kind=kind, is_bare=left.is_bare and right.is_bare, is_mixed=is_mixed)


class Terms:
    """`nested` types the terms that hold formulas."""

    def __init__(
        self, signatures: Mapping[str, Signature], names: Names, nested: Callable[[Aggregate | Conditional], Typed]
    ) -> None:
        self._signatures, self._names, self._nested = signatures, names, nested
        self.variables: dict[str, Typed] = {}

    def typed(self, term: Term, wanted: Kind = NAME) -> Typed:
        """A word that the wanted kind lists is that member, even if the policy also declares it."""
        match term:
            case str() if self.is_value(term) and term not in ((wanted.base == "name" and wanted.members) or ()):
                return self._call(Function(term, ()))._replace(written=term)
            case str() if wanted.base != "name":
                hint = (
                    suggestion(term, self._signatures)
                    or "declare it, as in `input weight in kg.`; a unit follows its number"
                )
                raise TheoryError(f"{show(term)} is no declared value", hint=hint)
            case str():
                return Typed(self._names.spelled(term, wanted.members), NAME, term)
            case Quantity(amount, unit):
                if clashing := [
                    word for word in unit.split("/")[1:] if self.is_value(word) and word not in ("day", "month", "year")
                ]:
                    raise TheoryError(
                        f"{clashing[0]} is both a unit here and a declared value", hint="to divide, put spaces around /"
                    )
                return Typed(amount, Kind("number", parse_unit(unit), unit), term)
            case Variable(name):
                return self.variables[name]
            case Function():
                return self._call(term)
            case Unary(symbol, operand) if symbol not in ("least", "greatest"):
                inner = self.number(operand) if symbol in ("-", "abs") else self._rounding(self.number(operand))
                return inner._replace(term=Unary(symbol, inner.term), kind=_unlisted(inner.kind), written=term)
            case Arithmetic(symbols, operands):
                total = self.typed(operands[0], NUMBER)
                for at, symbol in enumerate(symbols, 1):
                    total = self._apply(symbol, total, self.typed(operands[at], NUMBER))
                    total = total._replace(written=Arithmetic(symbols[:at], operands[: at + 1]))
                return total
            case Aggregate() | Conditional():
                return self._nested(term)._replace(written=term)
        if not isinstance(term, Value):
            raise TheoryError(f"a policy cannot have {show(term):.100}")
        return Typed(term, kind_of_value(term), term, is_bare=isinstance(term, int | Fraction))

    def is_value(self, name: str) -> bool:
        return name in self._signatures and self._signatures[name].value is not None

    def of_kind(self, term: Term, kind: Kind, beside: str) -> Term:
        return as_kind(self.typed(term, kind), kind, beside)

    def number(self, term: Term) -> Typed:
        return _numeric(self.typed(term, NUMBER))

    def signature(self, name: str, arity: int) -> Signature:
        if (found := self._signatures.get(name)) is None:
            raise TheoryError(f"nothing declares or concludes {name}", hint=suggestion(name, self._signatures))
        if len(found.columns) != arity:
            raise TheoryError(f"{name} takes {len(found.columns)} arguments, not {arity}")
        return found

    def arguments(self, signature: Signature, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        pairs = enumerate(zip(terms, signature.columns, strict=True), 1)
        return tuple(self.of_kind(term, kind, f"argument {at} of {signature.name}") for at, (term, kind) in pairs)

    def _call(self, call: Function) -> Typed:
        name, arguments = call.name, call.arguments
        if BUILT_IN.get(name) == len(arguments) and not (
            self.is_value(name) and len(self._signatures[name].columns) == len(arguments)
        ):
            return self._on_calendar(call)
        signature = self.signature(name, len(arguments))
        if signature.value is None:
            raise TheoryError(f"{name} is true or false, and has no value", hint="declare a value with `in`")
        return Typed(Function(name, self.arguments(signature, arguments)), signature.value, call)

    def _on_calendar(self, call: Function) -> Typed:
        name, wanted = call.name, NUMBER if call.name == "date" else DATE
        parts = tuple(self.of_kind(term, wanted, f"an argument of {name}") for term in call.arguments)
        if name == "date":
            return Typed(Arithmetic(("first_of_month", "on_day"), parts), DATE, call)
        if name in DATE_PARTS:
            return Typed(Unary(name, parts[0]), NUMBER, call)
        span: Term = Arithmetic(("months_between",), parts)
        if _SPANS[name] == YEARS:
            span = Unary("floor", Arithmetic(("/",), (span, 12)))
        return Typed(span, number_in(_SPANS[name]), call, is_counted=True)

    def _apply(self, symbol: str, left: Typed, right: Typed) -> Typed:
        if symbol in ("+", "-") and "date" in (left.kind.base, right.kind.base):
            return _moved(symbol, *((right, left) if symbol == "+" and right.kind.base == "date" else (left, right)))
        if symbol not in ("min", "max") or left.kind.base != "date":
            _numeric(left), _numeric(right)
        if symbol in ("*", "/"):
            return _product(symbol, left, right)
        if symbol == "round":
            left, places = self._rounding(left), as_kind(right, NUMBER, "the number of places")
            return left._replace(term=Arithmetic((symbol,), (left.term, places)), kind=_unlisted(left.kind))
        if symbol == "^":
            power = as_kind(right, NUMBER, "a power")
            if left.kind.unit and type(power) is not int:
                raise TheoryError("a quantity can be raised only to a whole number that is written out")
            unit = multiply((), left.kind.unit, power if type(power) is int else 1)
            return Typed(Arithmetic((symbol,), (left.term, power)), number_in(unit), left.written, left.is_bare)
        units = {left.kind.unit, right.kind.unit}
        if symbol in ("+", "-") and units == {(), PERCENT}:
            # As in `1 - 15 percent`. Any other bare number could be meant either way.
            left, right = (each._replace(is_bare=each.is_bare and each.term != 1) for each in (left, right))
        if symbol in ("+", "-") and len(units) > 1 and any(map(is_temperature, units)):
            raise TheoryError("temperatures can be added only in one unit")
        first, second, common = alike(left, right)
        return common._replace(term=Arithmetic((symbol,), (first, second)))

    def _rounding(self, typed: Typed) -> Typed:
        unit = typed.kind.unit
        if typed.is_mixed or len({dimension(((name, 1),)) for name, _ in unit}) < len(unit):
            hint = "say which unit, as in round(x / 1 mg) * 1 mg"
            raise TheoryError(
                f"{show(typed.written):.100} has several units, so rounding it has no one meaning", hint=hint
            )
        return typed


def _numeric(typed: Typed) -> Typed:
    if typed.kind.base != "number":
        raise TheoryError(f"{show(typed.written):.100} is {typed.kind}, where a number is needed")
    return typed


def _unlisted(kind: Kind) -> Kind:
    return Kind(kind.base, kind.unit, kind.spelling)


def _as_share(typed: Typed) -> Typed:
    """15 percent of 10 is 1.5, and must not be rounded as 150 percent."""
    return Typed(as_kind(typed, NUMBER, ""), NUMBER, typed.written) if typed.kind.unit == PERCENT else typed


def _product(symbol: str, left: Typed, right: Typed) -> Typed:
    left, right = _as_share(left), _as_share(right)
    units = left.kind.unit, right.kind.unit
    if symbol == "/" and all(units) and factor(*units) is not None:
        ratio = Arithmetic((symbol,), (as_kind(left, right.kind, show(right.written)), right.term))
        return Typed(ratio, NUMBER, left.written)
    return Typed(
        Arithmetic((symbol,), (left.term, right.term)),
        number_in(multiply(*units, 1 if symbol == "*" else -1)),
        left.written,
        left.is_bare and right.is_bare,
        (left.is_counted and right.is_bare) or (symbol == "*" and right.is_counted and left.is_bare),
        left.is_mixed or right.is_mixed,
    )


def _moved(symbol: str, day: Typed, by: Typed) -> Typed:
    if day.kind.base != "date" or (symbol == "+" and by.kind.base == "date"):
        raise TheoryError(f"`{symbol}` has no meaning for {day.kind} and {by.kind}")
    if by.kind.base == "date":
        return Typed(Arithmetic(("-",), (day.term, by.term)), number_in(DAYS), day.written, is_counted=True)
    if dimension(_numeric(by).kind.unit) != MONTHS:
        days = as_kind(by, number_in(DAYS), "what moves a date", takes_bare=True)
        return Typed(Arithmetic((symbol,), (day.term, days)), DATE, day.written)
    months = as_kind(by, number_in(MONTHS), "what moves a date")
    return Typed(
        Arithmetic(("months_later",), (day.term, Unary("-", months) if symbol == "-" else months)), DATE, day.written
    )
