"""The library of units, with exact factors. It takes a while to load, so only what needs it asks for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from importlib.resources import files
from threading import Lock
from typing import Any

# pint gives these their average length, but no month has 30.4375 days.
MONTHS_IN = {"month": 1, "year": 12, "decade": 120, "century": 1200, "millennium": 12_000}
_LOCK = Lock()


@contextmanager
def unit_library() -> Iterator[Any]:
    """A pint registry, which is for one thread at a time."""
    with _LOCK:
        yield _registry()


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(None, non_int_type=Fraction, on_redefinition="ignore")
    for package, name in (("pint", "default_en.txt"), ("ankyra.logic", "units.txt")):
        registry.load_definitions(str(files(package) / name))
    return registry
