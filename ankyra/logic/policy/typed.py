"""A term with its kind, and how it is brought into another unit."""

from fractions import Fraction
from typing import NamedTuple

from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import NUMBER, Kind, suggestion
from ankyra.logic.policy.units import (
    DAYS,
    MONTHS,
    PERCENT,
    YEARS,
    Unit,
    convert,
    factor,
    is_temperature,
    show_unit,
    unit_advice,
)
from ankyra.logic.printer import show
from ankyra.logic.syntax import Arithmetic, Term, Value
from ankyra.logic.values import decimal_places

Factors = tuple[int | Fraction, ...]
# People convert pounds by 2.2.
_NEAR = Fraction(1, 100)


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
    # The bare numbers that it was multiplied by, which may have been meant to convert it.
    scaled_by: Factors = ()
    # A percentage, times plain numbers, that is now a plain number itself.
    is_share: bool = False
    # Rounded in its own unit, which may not be the one that was meant.
    is_rounded: bool = False
    # Worked out from temperatures, so that it may be a difference, which converts otherwise.
    is_span: bool = False
    # The names, written out in the rule, that it may be.
    names: tuple[str, ...] = ()


class Shown(NamedTuple):
    """A term in a message that is seldom needed, and so is printed only then."""

    term: Term

    def __str__(self) -> str:
        return f"{show(self.term):.100}"


def number_in(unit: Unit) -> Kind:
    return Kind("number", unit, show_unit(unit) + "s" * (unit in (DAYS, MONTHS, YEARS))) if unit else NUMBER


def unlisted(kind: Kind) -> Kind:
    return Kind(kind.base, kind.unit, kind.spelling)


def as_kind(typed: Typed, kind: Kind, beside: str | Shown, takes_bare: bool = False) -> Term:
    term, found = typed.term, typed.kind

    def clash(hint: str | None = None) -> TheoryError:
        return TheoryError(f"{Shown(typed.written)} is {found}, and {beside!s:.100} is {kind}", hint=hint)

    if found.base != kind.base:
        raise clash()
    require_members(typed, kind, beside)
    if kind.unit == PERCENT and _is_fraction(typed.written):
        return Arithmetic(("*",), (term, 100))
    if typed.is_bare and kind.unit and not (takes_bare or (term == 0 and not is_temperature(kind.unit))):
        raise clash(f"give the number its unit, such as {kind.spelling}")
    is_plain = (typed.is_counted and not kind.unit) or (takes_bare and not found.unit)
    if typed.is_bare or found.unit == kind.unit or is_plain:
        return term
    if isinstance(term, int | Fraction) and (converted := convert(term, found.unit, kind.unit)) is not None:
        return converted
    if (by := factor(found.unit, kind.unit)) is None:
        raise clash(unit_advice(found.unit, kind.unit))
    refuse_converted(typed, by)
    refuse_whole_years(typed, kind.unit)
    if typed.is_rounded and by != 1:
        unit = kind.spelling or "percent"
        hint = f"say which unit, as in round(x / 1 {unit}) * 1 {unit}"
        raise TheoryError(f"{Shown(typed.written)} is rounded as {found}, and {beside!s:.100} is {kind}", hint=hint)
    return term if by == 1 else Arithmetic(("*",), (term, by))


def _is_fraction(written: Term) -> bool:
    """`1 / 2` is a half, where 0.5 could also be half of one percent."""
    match written:
        case Arithmetic(("/",), (int(above), int(below))):
            return 0 < above < below
    return type(written) is Fraction and 0 < written < 1 and decimal_places(written) is None


def require_members(typed: Typed, kind: Kind, beside: str | Shown) -> None:
    """A name that the kind lacks would match nothing, and say nothing of it."""
    for name in typed.names:
        if kind.members and name not in kind.members:
            raise TheoryError(f"{beside!s:.100} is {kind}, and never {show(name)}", hint=suggestion(name, kind.members))


def refuse_converted(typed: Typed, by: int | Fraction | None) -> None:
    """`grams / 1000` is still in grams, so taking it as kilograms would divide it again."""
    if by and by != 1 and any(abs(each / Fraction(by) - 1) < _NEAR for each in typed.scaled_by):
        raise converted_twice(typed.written)


def refuse_whole_years(typed: Typed, unit: Unit) -> None:
    """At ten months the age is 0 years, which is less than 6 months."""
    if typed.is_counted and typed.kind.unit == YEARS and (factor(YEARS, unit) or 0) > 1:
        raise in_whole_years(typed.written)


def in_whole_years(written: Term) -> TheoryError:
    hint = "count months, with months_between(a, b); or compare dates, as in b < a + 6 months"
    return TheoryError(f"{Shown(written)} is in whole years, and cannot tell parts of one", hint=hint)


def converted_twice(written: Term) -> TheoryError:
    hint = "units convert by themselves, so leave the factor out; or give it units, as in 12 months per year"
    return TheoryError(f"{Shown(written)} seems to convert a unit, which would then be converted twice", hint=hint)


def alike(left: Typed, right: Typed) -> tuple[Term, Term, Typed]:
    """Both in one unit, and their common type. A constant gives way, so that a declared value stays as it is."""
    if (left.is_bare and not right.is_bare) or (
        isinstance(left.term, Value) and not (right.is_bare or isinstance(right.term, Value))
    ):
        second, first, common = alike(right, left)
        return first, second, common
    second = as_kind(right, left.kind, Shown(left.written), left.is_counted)
    is_converted = bool(left.kind.unit) and not (right.is_bare or left.kind.unit == right.kind.unit)
    if not right.is_bare and left.kind.unit != right.kind.unit:
        refuse_converted(left, factor(left.kind.unit, right.kind.unit))
        refuse_whole_years(left, right.kind.unit)
        if left.is_span or right.is_span:
            raise TheoryError(f"{Shown(left.written)} may be a difference, so temperatures here must be in one unit")
    return left.term, second, joined(left, right, is_converted)._replace(kind=unlisted(left.kind))


def joined(left: Typed, right: Typed, is_converted: bool) -> Typed:
    """The left one, with what must be remembered of both."""
    return left._replace(
        is_bare=left.is_bare and right.is_bare,
        is_counted=left.is_counted and not is_converted,
        is_mixed=left.is_mixed or right.is_mixed or is_converted,
        is_rounded=left.is_rounded or right.is_rounded,
        scaled_by=tuple(dict.fromkeys((*left.scaled_by, *right.scaled_by))),
        is_span=left.is_span or right.is_span,
        names=(*left.names, *right.names),
    )
