"""What the grammar's rules stand on: each rule gives every phrase that starts at a place, and runs once there."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar

from ankyra.english.errors import Refusal
from ankyra.english.phrases import Joined, Phrase
from ankyra.english.tokens import END, Word

_MAX_PHRASES = 5_000
_MAX_NESTING = 40
_MARKERS = {"both": "and", "either": "or", "neither": "nor"}
_CONJUNCTIONS = frozenset(_MARKERS.values())
_SEPARATORS = _CONJUNCTIONS | {","}

_Found = TypeVar("_Found")
_Item = TypeVar("_Item", bound=Phrase)
_Chart = TypeVar("_Chart", bound="Chart")
_Arguments = ParamSpec("_Arguments")

# Each phrase comes with the place where it ends.
Parses: TypeAlias = Iterator[tuple[_Found, int]]


def rule(
    find: Callable[Concatenate[_Chart, _Arguments], Iterator[_Found]],
) -> Callable[Concatenate[_Chart, _Arguments], list[_Found]]:
    @wraps(find)
    def remembered(chart: _Chart, /, *arguments: _Arguments.args, **named: _Arguments.kwargs) -> list[_Found]:
        key = (find, arguments)
        found = chart.found.get(key)
        if found is None:
            chart.depth += 1
            if chart.depth > _MAX_NESTING:
                raise Refusal("its clauses are nested too deeply")
            found = chart.found[key] = list(find(chart, *arguments, **named))
            chart.depth -= 1
            chart.spend(len(found))
        return found

    return remembered


class Chart:
    def __init__(self, words: list[Word]) -> None:
        self.length = len(words)
        self.words = [*words, END, END, END]
        self.roles = [word.role for word in self.words]
        self.found: dict[object, list[Any]] = {}
        self.depth = 0
        self._phrases = 0

    def spend(self, phrases: int) -> None:
        self._phrases += phrases
        if self._phrases > _MAX_PHRASES:
            raise Refusal("its parts can be grouped in too many ways")

    def after(self, at: int, role: str) -> int:
        """The place after an optional word."""
        return at + (self.roles[at] == role)

    def listed(
        self, item: Callable[..., list[tuple[_Item, int]]], at: int, *arguments: object
    ) -> list[tuple[_Item | Joined, int]]:
        """One item, or several with one conjunction: "A and B and C", "A, B, or C", "neither A nor B"."""
        roles = self.roles
        marked = _MARKERS.get(roles[at], "")
        firsts = item(at + bool(marked), *arguments)
        found: list[tuple[_Item | Joined, int]] = [] if marked else [*firsts]
        pending: list[tuple[tuple[Phrase, ...], int, str]]
        pending = [((first,), end, "") for first, end in firsts if roles[end] in _SEPARATORS]
        while pending:
            self.spend(1)
            items, end, conjunction = pending.pop()
            start = self.after(end, ",")
            role = roles[start]
            if role in _CONJUNCTIONS and role == (conjunction or marked or role) and (marked or role != "nor"):
                for following, stop in item(start + 1, *arguments):
                    found.append((Joined(role, (*items, following), bool(marked)), stop))
                    if role == "or" and len(items) == 1 and roles[last := self.after(stop, ",")] == "not both":
                        found.append((Joined(role, (*items, following), bool(marked), exclusive=True), last + 1))
                    pending.append(((*items, following), stop, role))
            elif start > end and not conjunction:
                pending += (((*items, following), stop, "") for following, stop in item(start, *arguments))
        return found
