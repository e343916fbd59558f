"""Has the kernel confirm the sets that a search found, and puts those that are alike together."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ankyra.logic.printer import show_value
from ankyra.result import Result
from ankyra.whynot.findings import Aim, Fact, Way
from ankyra.whynot.search import Edit, Edits, Space, shape, standing_of

_VALUES_COMPARED, _ROWS_SHOWN = 12, 5


def confirmed_ways(space: Space[Any], aim: Aim, found: Iterable[Edits]) -> Iterator[Way]:
    groups: dict[Hashable, list[Edits]] = {}
    for edits in found:
        groups.setdefault(shape(edits), []).append(edits)
    while groups:
        group = groups.pop(next(iter(groups)))
        ways = [(edits, way) for edits in group[:_VALUES_COMPARED] if (way := _confirmed(space, aim, edits))]
        edged = [(edits, way) for edits, way in ways if _thresholds(way) and sum(bool(e.family) for e in edits) == 1]
        for edits, way in edged or sorted(ways, key=lambda each: -_thresholds(each[1]))[:1]:
            yield _with_alternatives(space, edits, way, groups)


def _thresholds(way: Way) -> int:
    return sum(fact.threshold is not None for fact in way.facts)


def _confirmed(space: Space[Any], aim: Aim, edits: Edits) -> Way | None:
    result = space.decide(edits)
    if standing_of(result) != aim:
        return None
    facts = (_fact(space, edit, edits, result) for edit in edits)
    return Way(aim, _shown(result), tuple(facts), tuple(each.wording for each in result.hypotheses))


def _fact(space: Space[Any], edit: Edit, edits: Edits, result: Result) -> Fact:
    for neighbour in space.neighbours(edit):
        other = space.decide(tuple(neighbour if each is edit else each for each in edits))
        if other.proof and other.reason != "inconsistent" and other.answer != result.answer:
            return replace(space.fact(edit), threshold=space.value(neighbour))
    return replace(space.fact(edit), is_example=bool(edit.family))


def _with_alternatives(space: Space[Any], edits: Edits, way: Way, groups: dict[Hashable, list[Edits]]) -> Way:
    """Only one of its facts gets any, since no mixture of them is confirmed. It takes them out of `groups`."""
    for at, edit in enumerate(edits):
        kept, values = set(edits) - {edit}, []
        for other in [each for group in groups.values() for each in group if len(set(each) ^ kept) == 1]:
            if len(other) < len(edits) or edit.family:
                continue
            (swapped,) = set(other) - kept
            if swapped.slot == edit.slot and space.value(edit) and (value := space.value(swapped)):
                alike = _confirmed(space, way.outcome, other)
                if alike and (alike.answer, alike.hypotheses) == (way.answer, way.hypotheses):
                    values.append(value)
                    groups.pop(shape(other), None)
        if values:
            widened = replace(way.facts[at], alternatives=tuple(values))
            return replace(way, facts=(*way.facts[:at], widened, *way.facts[at + 1 :]))
    return way


def _shown(result: Result) -> str:
    if not isinstance(answer := result.answer, list):
        assert answer is not None
        return f"{answer if isinstance(answer, str) else show_value(answer)} {result.unit or ''}".rstrip()
    rows = (", ".join(f"{name} = {show_value(value)}" for name, value in row.items()) for row in answer[:_ROWS_SHOWN])
    more = f"; and {len(answer) - _ROWS_SHOWN:,} more" * (len(answer) > _ROWS_SHOWN)
    return "; ".join(rows) + more or "that nothing fits"
