"""SMT-LIB's expressions as text. Whatever a user wrote stays inside one symbol or one comment."""

import re
from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from typing import TypeAlias

from ankyra.logic.printer import show_value

# A function stands for an expression that is known only once the whole problem has been written.
Expression: TypeAlias = "str | tuple[Expression, ...] | Callable[[], Expression]"

_WIDTH = 110
_DEEPEST_INDENT = 60
_SIMPLE = re.compile(r"[A-Za-z_$?][A-Za-z0-9_$?/~]*")
_FORBIDDEN = re.compile(r"[|\\]|^[.@]")


class Symbols:
    """A different symbol for each key. A spelling must hold a space, `$`, `?` or `/n`, as no built-in symbol does."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def of(self, key: Hashable, spelling: str) -> str:
        if key not in self._given:
            base = name = _FORBIDDEN.sub("_", _printable(spelling))
            while name in self._taken:
                name = f"{base}~{len(self._taken)}" if name == base else f"{name}~"
            self._taken.add(name)
            self._given[key] = name if _SIMPLE.fullmatch(name) else f"|{name}|"
        return self._given[key]


def comment(text: str) -> str:
    return f"; {_printable(text)}".rstrip()


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def numeral(number: int | Fraction, is_real: bool) -> Expression:
    if number < 0:
        return "-", numeral(-number, is_real)
    if type(number) is int:
        return f"{number}.0" if is_real else str(number)
    return text if "/" not in (text := show_value(number)) else ("/", *(f"{part}.0" for part in text.split("/")))


def joined(operator: str, parts: Iterable[Expression]) -> Expression:
    """The standard wants two arguments or more."""
    neutral = {"and": "true", "or": "false"}[operator]
    kept = [part for part in parts if part != neutral]
    return neutral if not kept else kept[0] if len(kept) == 1 else (operator, *kept)


def implied(condition: Expression, conclusion: Expression) -> Expression:
    return conclusion if condition == "true" else ("=>", condition, conclusion)


def written(expression: Expression, indent: int = 0) -> str:
    """On one line if it fits, and otherwise with one argument to a line."""
    if callable(expression):
        return written(expression(), indent)
    if isinstance(expression, str):
        return expression
    inner = min(indent + 2, _DEEPEST_INDENT)
    parts = [written(part, inner) for part in expression]
    if indent + sum(map(len, parts)) + len(parts) < _WIDTH:
        return f"({' '.join(parts)})"
    lines = parts[:1]
    for previous, part, text in zip(expression, expression[1:], parts[1:], strict=False):
        is_word = isinstance(part, str) and isinstance(previous, str)
        if (is_word or previous in ("forall", "exists")) and inner + len(lines[-1]) + len(text) < _WIDTH:
            lines[-1] += f" {text}"
        else:
            lines.append(text)
    return "(" + f"\n{' ' * inner}".join(lines) + ")"
