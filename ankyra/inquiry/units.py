"""Standard conversions, which a formula asks for by a name such as `minutes_in_one_hour`."""

import re
from fractions import Fraction
from functools import cache, lru_cache
from importlib.resources import files
from threading import Lock
from typing import Any

from ankyra.logic.syntax import Compare, Statement, Unknown

_NAME = re.compile(r"([a-z][a-z_]{1,40})_in_one_([a-z][a-z_]{1,40})")
# pint gives these their average length, but no month has 30.4375 days.
_CALENDAR = frozenset({"month", "year", "decade", "century", "millennium"})
_LOCK = Lock()


@lru_cache(maxsize=1024)
def conversion(name: str) -> tuple[Statement, ...]:
    """The statements that give the name its value; none unless it is an exact conversion between two units."""
    match = _NAME.fullmatch(name)
    with _LOCK:
        factor = match and _factor(match[1], match[2])
    if not factor:
        return ()
    return Unknown(name, (), "real"), Compare("=", name, int(factor) if factor.denominator == 1 else factor)


def is_conversion(statement: Statement) -> bool:
    match statement:
        case Unknown(name) | Compare(left=str(name)):
            return statement in conversion(name)
    return False


def _factor(part: str, whole: str) -> Fraction | None:
    import pint

    registry = _registry()
    try:
        part, whole = (registry.get_name(re.sub(r"ies\Z", "y", name)) for name in (part, whole))
        # A temperature's zero is not nothing, so no factor converts it.
        if (part in _CALENDAR) != (whole in _CALENDAR) or registry.convert(Fraction(0), whole, part):
            return None
        factor = registry.convert(Fraction(1), whole, part)
    except pint.PintError:
        return None
    return factor if isinstance(factor, Fraction) and "radian" not in (part, whole) else None


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(None, non_int_type=Fraction, on_redefinition="ignore")
    for package, name in (("pint", "default_en.txt"), ("ankyra.inquiry", "units.txt")):
        registry.load_definitions(str(files(package) / name))
    return registry
