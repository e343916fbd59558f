"""The plans of a clause: to derive facts, to repair them after a change, and to explain one.

Every derived fact has a derivation whose inputs from its own stratum all have earlier stamps. So after a change:
facts that a lost derivation may have supported are *suspects*; a suspect that still has such a derivation is
*acquitted*, and the others are *removed*, which makes more suspects. Then the removed facts that have any derivation
are derived again, and the rules run forwards.
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ankyra.engine.datalog.clauses import Clause, holds, leading_with
from ankyra.engine.datalog.compiled import layout as L
from ankyra.engine.datalog.compiled.assembler import START, Frame
from ankyra.engine.datalog.compiled.planner import BEFORE, NOW, SURVIVING, WORKING, Planner, Window, variables_of
from ankyra.engine.datalog.compiled.store import Table
from ankyra.logic.conditions import Absent, Body, Condition, Either, Fold, Lookup, Relation, Test, inner_bodies, names
from ankyra.logic.syntax import Compare, Variable
from ankyra.logic.walk import free_names

# No variable of a rule can have these names.
STAMP, NUMBER, _LOST_STAMP = Variable("\ud800stamp"), Variable("\ud800number"), Variable("\ud800lost")


class Change(NamedTuple):
    """Rows of a lookup's table that came or went."""

    lookup: Lookup
    window: Window
    is_removal: bool


def _with_stamp(lookup: Lookup, *more: Variable) -> Lookup:
    return Lookup(lookup.relation, (*lookup.terms, *more))


def _test(symbol: str, left: Variable | int, right: Variable | int) -> Test:
    return Test(Compare(symbol, left, right), free_names(left), free_names(right))


def derive(plan: Planner, clause: Clause, change: Change | None) -> None:
    size_before = L.GIVEN
    if change is None:
        table, size_before, plan.telling = plan.store.table(clause.head.relation), plan.word(), set()
        plan.runs_once = True
        plan.emit(L.MOVE, L.ZERO, 0, table.address + L.SIZE, 0, size_before)
    frame = solutions(plan, clause.body, change, names(clause.head.terms))
    # Distinct facts that go into an empty table need no check for duplicates.
    are_distinct = plan.telling is not None and plan.determines(names(clause.head.terms), plan.telling, clause.body)
    _conclude(plan, clause, frame, size_before if are_distinct else L.GIVEN)


def rederive(plan: Planner, clause: Clause, gone: Window) -> None:
    kept = names(clause.head.terms)
    _conclude(plan, clause, plan.body(clause.body, plan.lookup(clause.head, START, kept, gone), kept))


def _conclude(plan: Planner, clause: Clause, frame: Frame, may_repeat: int = L.GIVEN) -> None:
    table = plan.store.table(clause.head.relation)
    plan.insert(table, plan.terms(clause.head.terms, frame), frame, L.CLOCK, set(), may_repeat)


def suspect(plan: Planner, clause: Clause, change: Change | None, loops: Collection[Relation], suspects: Table) -> None:
    """Lists the derived facts that the clause gave before the change by way of the changed rows, or in any way."""
    plan.view, plan.sealed_views = BEFORE, (BEFORE,)
    in_loop = change is not None and change.lookup.relation in loops
    frame = solutions(plan, clause.body, change, {_LOST_STAMP.name, *names(clause.head.terms)})
    row = _with_stamp(clause.head, STAMP, NUMBER)
    frame = plan.lookup(row, frame, {_LOST_STAMP.name, *names(row.terms)}, NOW.of(plan.store.table(row.relation)))
    frame = plan.body([_test(">", STAMP, _LOST_STAMP if in_loop else 1)], frame, names(row.terms))
    plan.insert(suspects, plan.terms(row.terms, frame), frame, L.GIVEN, set())


def acquit(plan: Planner, clause: Clause, loops: Collection[Relation], suspects: Window) -> None:
    if loops:
        # Only a derivation that held before the change will be looked for if one of its inputs is removed later.
        plan.view, plan.sealed_views = SURVIVING, (BEFORE, NOW)
    place = Variable(plan.temporary())
    row = _with_stamp(clause.head, STAMP, NUMBER, Variable(plan.temporary()), place)
    frame = plan.lookup(row, START, {STAMP.name, place.name, *names(clause.head.terms)}, suspects)
    body = _earlier(plan, clause.body, loops, None)
    frame = plan.body([Either((body,), frozenset())], frame, {place.name})
    plan.emit(L.KILL, frame.size, suspects.table.address, frame.vectors[place.name])


def remove(plan: Planner, table: Table, suspects: Window) -> None:
    """Removes the suspects that are left, from the table and from their list."""
    place = Variable(plan.temporary())
    unused = [Variable(plan.temporary()) for _ in range(table.width + 1)]
    row = Lookup(WORKING, (*unused[1:], NUMBER, unused[0], place))
    frame = plan.lookup(row, START, {NUMBER.name, place.name}, suspects)
    plan.emit(L.KILL, frame.size, table.address, frame.vectors[NUMBER.name])
    plan.emit(L.KILL, frame.size, suspects.table.address, frame.vectors[place.name])


def explain(plan: Planner, clause: Clause, loops: Collection[Relation], frame: Frame) -> list[tuple[Table, int]]:
    """Finds a derivation of the head, whose variables and STAMP are in the frame.

    Returns a vector of row numbers for each input. They are 0 in a branch that was not taken.
    """
    uses: list[tuple[Relation, str]] = []
    frame = plan.body(_earlier(plan, clause.body, loops, uses), frame, {name for _, name in uses})
    return [(plan.store.table(relation), frame.vectors[name]) for relation, name in uses]


def _earlier(plan: Planner, body: Body, loops: Collection[Relation], uses: list[tuple[Relation, str]] | None) -> Body:
    """The body, in which a row of the `loops` must be stamped before STAMP. `uses` collects the rows' numbers."""
    conditions: list[Condition] = []
    for condition in body:
        if type(condition) is Lookup and (uses is not None or condition.relation in loops):
            stamp, number = Variable(plan.temporary()), Variable(plan.temporary())
            conditions.append(_with_stamp(condition, stamp, number))
            conditions += [_test("<", stamp, STAMP)] * (condition.relation in loops)
            if uses is not None:
                uses.append((condition.relation, number.name))
        elif type(condition) is Either:
            branches, numbers = [], []
            for branch in condition.branches:
                first = len(uses or ())
                branches.append(_earlier(plan, branch, loops, uses))
                numbers.append({name for _, name in (uses or [])[first:]})
            every = set().union(*numbers)
            unused = ([_test("=", Variable(name), 0) for name in sorted(every - own)] for own in numbers)
            padded = tuple((*branch, *rest) for branch, rest in zip(branches, unused, strict=True))
            conditions.append(Either(padded, condition.shared | every))
        else:
            conditions.append(condition)
    return tuple(conditions)


def solutions(plan: Planner, body: Body, change: Change | None, kept: set[str]) -> Frame:
    """The solutions in which the changed rows have a part, or all."""
    if change is None:
        return plan.body(body, START, kept)
    body, lookup = leading_with(body, change.lookup), change.lookup
    rest = [condition for condition in body if condition is not lookup]
    if len(rest) == len(body):
        return plan.body(body, _affected(plan, body, change), kept)
    first = _with_stamp(lookup, _LOST_STAMP) if change.is_removal else lookup
    return plan.body(rest, plan.lookup(first, START, kept | variables_of(rest), change.window), kept)


def _affected(plan: Planner, body: Body, change: Change) -> Frame:
    """The inputs for which an absence or an aggregate may have changed, once each. Some may be left unbound."""
    closer = next(part for part in body if isinstance(part, Absent | Fold) and holds((part,), change.lookup))
    beside, bound, path = list(_beside((closer,), change.lookup)), names(change.lookup.terms), []
    while not closer.needs <= bound and (step := next((each for each in beside if names(each.terms) & bound), None)):
        beside.remove(step)
        path.append(step)
        bound |= names(step.terms)
    inputs = sorted(closer.needs & bound)
    outer_view, plan.view = plan.view, BEFORE if change.is_removal else NOW
    frame = plan.body(path, plan.lookup(change.lookup, START, bound, change.window), set(inputs))
    plan.view = outer_view
    seen = plan.scratch(object(), len(inputs) + 1, len(inputs))
    return plan.insert(seen, [frame.vectors[name] for name in inputs], frame, L.GIVEN, set(inputs))


def _beside(body: Body, lookup: Lookup) -> Iterator[Lookup]:
    """The lookups that must hold for this one to matter."""
    for condition in body:
        if type(condition) is Lookup and condition is not lookup:
            yield condition
        for inner in inner_bodies(condition):
            if holds(inner, lookup):
                yield from _beside(inner, lookup)


def effects(body: Body, sign: int = 1) -> Iterator[tuple[Lookup, int]]:
    """Each lookup, and whether more rows give the body more solutions (1), fewer (-1) or other ones (0)."""
    for condition in body:
        if type(condition) is Lookup:
            yield condition, sign
        turn = -1 if isinstance(condition, Absent) else 0 if isinstance(condition, Fold) else 1
        for inner in inner_bodies(condition):
            yield from effects(inner, sign * turn)
