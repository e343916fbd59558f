"""Standard conversions, which a formula asks for by a name such as `minutes_in_one_hour`."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import Any

from ankyra.logic.measures import MONTHS_IN, unit_library
from ankyra.logic.syntax import Compare, Statement, Unknown

_NAME = re.compile(r"([a-z][a-z_]{1,40})_in_one_([a-z][a-z_]{1,40})")


@lru_cache(maxsize=1024)
def conversion(name: str) -> tuple[Statement, ...]:
    """The statements that give the name its value; none unless it is an exact conversion between two units."""
    if not (match := _NAME.fullmatch(name)):
        return ()
    with unit_library() as library:
        factor = _factor(library, match[1], match[2])
    if not factor:
        return ()
    return Unknown(name, (), "real"), Compare("=", name, int(factor) if factor.denominator == 1 else factor)


def is_conversion(statement: Statement) -> bool:
    match statement:
        case Unknown(name) | Compare(left=str(name)):
            return statement in conversion(name)
    return False


def _factor(registry: Any, part: str, whole: str) -> Fraction | None:
    import pint

    try:
        part, whole = (registry.get_name(re.sub(r"ies\Z", "y", name)) for name in (part, whole))
        # A temperature's zero is not nothing, so no factor converts it.
        if (part in MONTHS_IN) != (whole in MONTHS_IN) or registry.convert(Fraction(0), whole, part):
            return None
        factor = registry.convert(Fraction(1), whole, part)
    except pint.PintError:
        return None
    return factor if isinstance(factor, Fraction) and "radian" not in (part, whole) else None
