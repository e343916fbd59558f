"""What each operator makes of quantities and dates."""

from fractions import Fraction

from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import DATE, NUMBER
from ankyra.logic.policy.typed import Shown, Typed, alike, as_kind, converted_twice, number_in, unlisted
from ankyra.logic.policy.units import DAYS, MONTHS, PERCENT, dimension, factor, is_temperature, multiply
from ankyra.logic.syntax import Arithmetic, Term, Unary

_SUMS = ("+", "-")
# The operators that can stand in one run, each with its kind of run.
_RUNS = {"+": "+", "-": "+", "*": "*", "min": "min", "max": "max"}


def numeric(typed: Typed) -> Typed:
    if typed.kind.base != "number":
        raise TheoryError(f"{Shown(typed.written)} is {typed.kind}, where a number is needed")
    return typed


def apply_unary(symbol: str, operand: Typed) -> Typed:
    inner = operand if symbol in ("-", "abs") else _rounding(operand)
    return inner._replace(term=Unary(symbol, inner.term), kind=unlisted(inner.kind))


def apply_all(symbols: tuple[str, ...], operands: list[Typed]) -> Typed:
    """From left to right. A run, such as of sums, stays one term, so that a long one is not a deep one."""
    written = tuple(each.written for each in operands)
    total, run = operands[0], None
    for at, symbol in enumerate(symbols, 1):
        if symbol in ("min", "max") and at > 1 and _is_one_number(*written[at - 1 : at + 1]):
            raise TheoryError(f"{written[at - 1]},{written[at]:03} is read as two numbers", hint="leave out the comma")
        is_run = symbol in _RUNS and total.kind.base == operands[at].kind.base == "number"
        total = _apply(symbol, total, operands[at], Arithmetic(symbols[:at], written[: at + 1]))
        term = total.term
        assert isinstance(term, Arithmetic)
        if is_run and run and term.operands[0] is run and _RUNS[run.operators[0]] == _RUNS[symbol]:
            term = Arithmetic((*run.operators, symbol), (*run.operands, term.operands[1]))
        total, run = total._replace(term=term), term if is_run else None
    return total


def _is_one_number(first: Term, second: Term) -> bool:
    """As in `min(count, 1,500)`."""
    return type(first) is type(second) is int and 0 < first < 1000 and (second == 0 or 100 <= second < 1000)


def _apply(symbol: str, left: Typed, right: Typed, written: Term) -> Typed:
    if symbol in _SUMS and "date" in (left.kind.base, right.kind.base):
        day, by = (right, left) if symbol == "+" and right.kind.base == "date" else (left, right)
        return _moved(symbol, day, by)._replace(written=written)
    if symbol not in ("min", "max") or left.kind.base != "date":
        numeric(left), numeric(right)
    if symbol in ("*", "/"):
        found = _product(symbol, left, right, written)
    elif symbol == "round":
        found, places = _rounding(left), as_kind(right, NUMBER, "the number of places")
        if type(places) is Fraction:
            hint = "to round to a step, write round(x / 0.05 USD) * 0.05 USD"
            raise TheoryError(f"{Shown(right.written)} is no whole number of decimal places", hint=hint)
        found = found._replace(term=Arithmetic((symbol,), (left.term, places)), kind=unlisted(left.kind))
    elif symbol == "^":
        found = _raised(left, right)
    else:
        first, second, found = alike(*(_summands(left, right) if symbol in _SUMS else (left, right)))
        found = found._replace(term=Arithmetic((symbol,), (first, second)))
    is_span = found.is_span or (symbol not in ("min", "max", "round") and is_temperature(found.kind.unit))
    return found._replace(written=written, is_span=is_span)


def _summands(left: Typed, right: Typed) -> tuple[Typed, Typed]:
    units = {left.kind.unit, right.kind.unit}
    if len(units) > 1 and any(map(is_temperature, units)):
        raise TheoryError("temperatures can be added only in one unit")
    if units != {(), PERCENT}:
        return left, right
    if left.kind.whole and not left.kind.unit:
        hint = f"for a share of it, write {Shown(left.written)} * (1 + {Shown(right.written)})"
        raise TheoryError(f"{Shown(left.written)} is a whole number, and no percentage", hint=hint)
    # As in `1 - 15 percent`. Any other bare number could be meant either way.
    first, second = (each._replace(is_bare=each.is_bare and each.term != 1) for each in (left, right))
    return first, second


def _raised(base: Typed, exponent: Typed) -> Typed:
    base, power = _as_share(base), as_kind(exponent, NUMBER, "a power")
    if base.kind.unit and type(power) is not int:
        raise TheoryError("a quantity can be raised only to a whole number that is written out")
    kind = number_in(multiply((), base.kind.unit, power if type(power) is int else 1))
    return Typed(Arithmetic(("^",), (base.term, power)), kind, base.written, base.is_bare, is_mixed=base.is_mixed)


def _rounding(typed: Typed) -> Typed:
    unit = typed.kind.unit
    if typed.is_mixed or len({dimension(((name, 1),)) for name, _ in unit}) < len(unit):
        hint = "say which unit, as in round(x / 1 mg) * 1 mg"
        raise TheoryError(f"{Shown(typed.written)} has several units, so rounding it has no one meaning", hint=hint)
    return typed._replace(is_rounded=True)


def _as_share(typed: Typed) -> Typed:
    """15 percent of 10 is 1.5, and must not be rounded as 150 percent."""
    if typed.kind.unit != PERCENT:
        return typed
    return Typed(as_kind(typed._replace(is_rounded=False), NUMBER, ""), NUMBER, typed.written, is_share=True)


def _product(symbol: str, left: Typed, right: Typed, written: Term) -> Typed:
    is_ratio_of_shares = symbol == "/" and right.kind.unit == PERCENT
    left, right = _as_share(left), _as_share(right)
    units = left.kind.unit, right.kind.unit
    if symbol == "/" and all(units) and factor(*units) is not None:
        return Typed(
            Arithmetic(
                (symbol,), (as_kind(left._replace(is_rounded=False), right.kind, Shown(right.written)), right.term)
            ),
            NUMBER,
            written,
        )
    power = 1 if symbol == "*" else -1
    scales = (*_scales(left), *(Fraction(each) ** power for each in _scales(right)))
    # `rate * 100` is the number of percent, which may fairly be divided by 100 again.
    is_share = (left.is_share or right.is_share) and not is_ratio_of_shares and 100 not in scales
    if is_share and symbol == "/" and right.term == 100:
        raise converted_twice(written)
    return Typed(
        Arithmetic((symbol,), (left.term, right.term)),
        number_in(multiply(*units, power)),
        written,
        left.is_bare and right.is_bare,
        (left.is_counted and right.is_bare) or (symbol == "*" and right.is_counted and left.is_bare),
        left.is_mixed or right.is_mixed,
        # A factor that was undone, as in `round(x * 100) / 100`, converted nothing.
        tuple(each for each in dict.fromkeys(scales) if 1 / Fraction(each) not in scales),
        is_share,
    )


def _scales(typed: Typed) -> tuple[int | Fraction, ...]:
    is_constant = typed.is_bare and isinstance(typed.term, int | Fraction) and typed.term != 0
    return (typed.term,) if is_constant else typed.scaled_by  # type: ignore[return-value]


def _moved(symbol: str, day: Typed, by: Typed) -> Typed:
    if day.kind.base != "date" or (symbol == "+" and by.kind.base == "date"):
        raise TheoryError(f"`{symbol}` has no meaning for {day.kind} and {by.kind}")
    if by.kind.base == "date":
        return Typed(Arithmetic(("-",), (day.term, by.term)), number_in(DAYS), day.written, is_counted=True)
    by = by._replace(is_counted=False, is_rounded=False)
    if dimension(numeric(by).kind.unit) != MONTHS:
        days = as_kind(by, number_in(DAYS), "what moves a date", takes_bare=True)
        return Typed(Arithmetic((symbol,), (day.term, days)), DATE, day.written)
    months = as_kind(by, number_in(MONTHS), "what moves a date")
    later = Unary("-", months) if symbol == "-" else months
    return Typed(Arithmetic(("months_later",), (day.term, later)), DATE, day.written)
