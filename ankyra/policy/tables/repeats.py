"""Finds the cases that give one thing twice: in two columns, in two tables, or under a repeated id."""

from collections import Counter
from itertools import chain
from operator import attrgetter

from ankyra.logic.wording import listed
from ankyra.policy.tables.cases import Cases, Part


def find_repeats(cases: Cases, parts: list[Part], is_counted: bool) -> None:
    """The parts are those of one input. It `is_counted` if a sum or a count depends on it."""
    signature = parts[0].signature
    if signature.value or not signature.columns or is_counted:
        for case in _repeating(parts):
            _compare_rows(cases, parts, case)
    if signature.columns and (parts[1:] or not parts[0].has_one_list_each):
        for case in set().union(*(part.complete for part in parts)):
            _compare_lists(cases, parts, case)


def _repeating(parts: list[Part]) -> set[int]:
    """Those in which two rows have the same arguments, and perhaps a few more."""
    width, keys = len(parts[0].signature.columns), list[int]()
    for part in parts:
        arguments = (map(attrgetter("value"), column) for column in part.columns[:width])
        keys += map(hash, zip(part.cases, *arguments, strict=True)) if width else part.cases
    if len(set(keys)) == len(keys):
        return set()
    counts, owners = Counter(keys), chain.from_iterable(part.cases for part in parts)
    return {case for case, key in zip(owners, keys, strict=True) if counts[key] > 1}


def _compare_rows(cases: Cases, parts: list[Part], case: int) -> None:
    signature, seen = parts[0].signature, dict[object, tuple[Part, int]]()
    for part in parts:
        for at in part.of(case):
            other, before = seen.setdefault(part.values(at)[: len(signature.columns)], (part, at))
            places = " and ".join(dict.fromkeys((other.place(before), part.place(at))))
            is_twice = before != at and _list_of(other, before) == _list_of(part, at)
            if other.values(before) != part.values(at):
                cases.clashes.setdefault(case, places)
            elif is_twice and signature.columns and not signature.value:
                cause = f"{signature.name} has the same row twice, and a total would count it once"
                cases.faults.setdefault(case, f"{places}: {cause}")


def _list_of(part: Part, at: int) -> tuple[Part, int | None]:
    """The table or the cell that a row is in."""
    return part, None if part.position is None else part.rows[at]


def _compare_lists(cases: Cases, parts: list[Part], case: int) -> None:
    """Each table and each cell that lists an input says that this is all of it."""
    lists: dict[tuple[Part, int | None], set[object]] = {}
    for part in parts:
        if not part.of(case) and case in part.complete:
            lists[part, None] = set()
        for at in part.of(case):
            lists.setdefault(_list_of(part, at), set()).add(part.values(at))
    if len(set(map(frozenset, lists.values()))) > 1 and any(case in part.complete for part in parts):
        places = (part.sheet.source if row is None else part.sheet.place(row, part.position) for part, row in lists)
        cause = f"these give different lists for {parts[0].signature.name}"
        cases.faults.setdefault(case, f"{listed(dict.fromkeys(places))}: {cause}")
