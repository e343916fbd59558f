"""Units as products of named ones, and the exact factors between them."""

import re
from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple, TypeAlias

from ankyra.logic.errors import TheoryError
from ankyra.logic.measures import MONTHS_IN, unit_library
from ankyra.logic.policy.unit_words import ADVICE, is_sure, plain_form, singular
from ankyra.logic.values import exact

# Names with their powers, sorted. A plain number has none.
Unit: TypeAlias = tuple[tuple[str, int], ...]
DAYS: Unit = (("day", 1),)
MONTHS: Unit = (("month", 1),)
YEARS: Unit = (("year", 1),)
PERCENT: Unit = (("percent", 1),)
MAX_POWER = 9

_FACTOR = re.compile(r"\s*([^\W\d]\w{0,39}|°[CF]|%)(?:\^([1-9]))?\s*")


class _Named(NamedTuple):
    name: str
    dimension: Unit
    size: Fraction = Fraction(1)


# These need no library. Gallons and spoons differ from place to place, so only their ratios are sure.
_KNOWN = {
    **{name: _Named(name, MONTHS, Fraction(size)) for name, size in {**MONTHS_IN, "quarter": 3}.items()},
    **{name: _Named(name, (("[time]", 1),), Fraction(86_400 * days)) for name, days in (("day", 1), ("week", 7))},
    **{name: _Named(name, (("pint", 1),), Fraction(n)) for name, n in (("pint", 1), ("quart", 2), ("gallon", 8))},
    **{name: _Named(name, (("tsp", 1),), Fraction(n)) for name, n in (("tsp", 1), ("tbsp", 3))},
    **{f"m{name}": _Named(f"m{name}", ((name, 1),), Fraction(1, 1000)) for name in ("U", "IU", "Eq")},
    **dict.fromkeys(("percent", "%"), _Named("percent", (), Fraction(1, 100))),
}


@lru_cache(maxsize=4096)
def parse_unit(text: str) -> Unit:
    """A word with no sure meaning, such as `tablet`, is a unit that converts to no other."""
    powers = []
    for at, part in enumerate(text.split("/")):
        if not (factor := _FACTOR.fullmatch(part)):
            raise TheoryError(f"{text:.60} is not a unit", hint="write it as in kg, mg/kg/day or m^2")
        powers.append((_named(factor[1]).name, int(factor[2] or 1) * (-1 if at else 1)))
    return _product(powers)


@lru_cache(maxsize=4096)
def _named(word: str) -> _Named:
    word = plain_form(word)
    if word in _KNOWN or not is_sure(word):
        return _KNOWN.get(word) or _own(word)
    import pint

    with unit_library() as library:
        try:
            name = library.get_name(word)
            size, root = library.get_root_units(name)
            dimension = [(base.replace("[dollar]", "USD"), int(n)) for base, n in root.dimensionality.items()]
            has_offset = library.convert(Fraction(0), name, root)
        except pint.PintError:
            return _own(singular(word))
        symbol = library.get_symbol(name)
        # The name must lead back here, since a unit holds nothing else.
        names = (each for each in (symbol, name) if is_sure(plain_form(each)) and library.get_name(each) == name)
        name = name if name in _KNOWN else next((each for each in names if plain_form(each) == each), word)
    if name in _KNOWN:
        return _KNOWN[name]
    # No factor converts a temperature or a decibel, and a name with no dimension would pass for a plain number.
    if has_offset or not dimension or not isinstance(size, Fraction | int):
        return _own(name)
    return _Named(name, _product(dimension), Fraction(size))


def _own(name: str) -> _Named:
    return _Named(name, ((name, 1),))


def _product(powers: Iterable[tuple[str, int]]) -> Unit:
    total: Counter[str] = Counter()
    for name, power in powers:
        total[name] += power
    return tuple(sorted((name, power) for name, power in total.items() if power))


def multiply(left: Unit, right: Unit, power: int = 1) -> Unit:
    unit = _product([*left, *((name, each * power) for name, each in right)])
    if any(abs(each) > MAX_POWER for _, each in unit):
        raise TheoryError(f"a unit is raised past the power {MAX_POWER}")
    return unit


def dimension(unit: Unit) -> Unit:
    return _product((base, each * power) for name, power in unit for base, each in _named(name).dimension)


@lru_cache(maxsize=4096)
def factor(source: Unit, target: Unit) -> int | Fraction | None:
    """What a number in the one unit is multiplied by to be in the other, or None if they clash."""
    if source == target:
        return 1
    if dimension(source) != dimension(target):
        return None
    sizes = [prod((_named(name).size ** power for name, power in unit), start=Fraction(1)) for unit in (source, target)]
    return exact(sizes[0] / sizes[1])


def convert(amount: int | Fraction, source: Unit, target: Unit) -> int | Fraction | None:
    """Unlike `factor`, it also turns one temperature into another."""
    if (by := factor(source, target)) is not None:
        return exact(amount * by)
    scales = [unit[0][0] for unit in (source, target) if is_temperature(unit)]
    if len(scales) < 2:
        return None
    with unit_library() as library:
        return exact(library.convert(Fraction(amount), *scales))


def unit_advice(*units: Unit) -> str | None:
    """Where units clash, what to write for a word in them that has several meanings."""
    names = (name for unit in units for name, _ in unit if name in ADVICE)
    return next((f"{name} has several meanings; write {ADVICE[name]}" for name in names), None)


def is_temperature(unit: Unit) -> bool:
    return unit in ((("°C", 1),), (("°F", 1),))


def show_unit(unit: Unit) -> str:
    def spelled(name: str, power: int) -> str:
        return name if power == 1 else f"{name}^{power}"

    above = "*".join(spelled(name, power) for name, power in unit if power > 0) or "1"
    return "/".join([above, *(spelled(name, -power) for name, power in unit if power < 0)])
