"""Every error that Ankyra raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

_EXCERPT_WIDTH = 100


class Place(NamedTuple):
    """Where a statement or a token stands. Lines and columns count from 1."""

    file: str | None
    line: int
    column: int
    line_text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.file else f"line {self.line}, column {self.column}"

    def excerpt(self) -> str:
        """The line, cut around the column if it is long, with a caret under the column."""
        start = max(0, self.column - _EXCERPT_WIDTH)
        shown = self.line_text[start : self.column + _EXCERPT_WIDTH]
        shown = "".join(character if character.isprintable() else " " for character in shown)
        return f"    {shown.rstrip()}\n    {' ' * (self.column - 1 - start)}^"


class AnkyraError(Exception):
    """The base of every error that Ankyra raises."""


class InputError(AnkyraError):
    """A text, file, row or setting that cannot be used."""


class TheoryError(InputError):
    """A theory or a question that is not well formed."""

    def __init__(self, message: str, place: Place | None = None, hint: str | None = None) -> None:
        super().__init__(message, place, hint)
        self.message, self.place, self.hint = message, place, hint
        self.file = place.file if place else None
        self.line = place.line if place else None
        self.column = place.column if place else None

    def __str__(self) -> str:
        located = f"{self.place}: {self.message}\n{self.place.excerpt()}" if self.place else self.message
        return f"{located}\nhint: {self.hint}" if self.hint else located


class TheoryWarning(UserWarning):
    """Something that the notation or clingo allows, and that is often a slip."""


class NotABooleanError(AnkyraError, TypeError):
    """A Result was used as true or false."""


class ProofError(AnkyraError):
    """A proof that does not establish what it claims."""


class ProviderError(AnkyraError):
    """A model provider that failed, or that could not be reached."""


class LimitError(AnkyraError):
    """Work that ran past a limit of time or size. A call that returns a Result reports `limit` instead."""


class UnsupportedError(AnkyraError):
    """A well-formed theory that no engine decides. A call that returns a Result reports `unsupported` instead."""


@contextmanager
def exhaustion_as_limit() -> Iterator[None]:
    """Running out of memory, or of the stack that the caller has left, is a limit like any other."""
    try:
        yield
    except MemoryError:
        raise LimitError("the memory ran out") from None
    except RecursionError:
        raise LimitError("this is nested too deeply for Python's stack") from None


def require_string(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"the {name} must be a string, not {type(value).__name__}")
    return value
