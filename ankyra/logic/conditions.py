"""A rule's conditions in the flat form that an engine plans, and which variables each of them binds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from ankyra.logic.syntax import Atom, Between, Compare, Not, Statement, Term, Value, Variable, node

Row: TypeAlias = tuple[Value, ...]


class Relation(NamedTuple):
    """Rules treat `not p` as a relation of its own."""

    predicate: str
    arity: int
    positive: bool = True

    def __str__(self) -> str:
        return f"{'' if self.positive else 'not '}{self.predicate}/{self.arity}"

    def complement(self) -> Relation:
        return Relation(self.predicate, self.arity, not self.positive)

    def literal(self, terms: tuple[Term, ...]) -> Atom | Not:
        atom = Atom(self.predicate, terms)
        return atom if self.positive else Not(atom)


def relation_of(predicate: str, arity: int, positive: bool) -> Relation:
    """A named tuple's own constructor takes twice as long."""
    return tuple.__new__(Relation, (predicate, arity, positive))


@lru_cache(maxsize=1024)
def picker(*places: int) -> Callable[[tuple[Any, ...]], tuple[Any, ...]]:
    """Gives a tuple of the values at these places, however few they are."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


_VALUE_TYPES = frozenset(Value.__args__)


def ground_literal(statement: Statement) -> tuple[Relation, Row] | None:
    atom = statement.body if type(statement) is Not else statement
    if type(atom) is not Atom or not _VALUE_TYPES.issuperset(map(type, atom.arguments)):
        return None
    row: Any = atom.arguments
    return relation_of(atom.predicate, len(row), atom is statement), row


# The named things, which a variable ranges over when no condition binds it. No predicate can have this name,
# because a lone surrogate is refused in any input.
THING = Relation("\ud800thing", 1)


@node
class Lookup:
    relation: Relation
    terms: tuple[Value | Variable, ...]


@node
class Test:
    """A comparison or interval with no aggregate in it. It may give a value to a variable that stands alone."""

    formula: Compare | Between
    left_needs: frozenset[str]
    right_needs: frozenset[str]


@node
class Absent:
    """The body has no solution. `needs` are the variables that it takes from outside."""

    body: Body
    needs: frozenset[str]


@node
class Either:
    """`shared` are its variables that the rest of the rule mentions too."""

    branches: tuple[Body, ...]
    shared: frozenset[str]


@node
class Fold:
    """An aggregate, whose value goes to `target`."""

    target: Variable
    function: str
    parts: tuple[tuple[tuple[Value | Variable, ...], Body], ...]
    needs: frozenset[str]


Condition: TypeAlias = Lookup | Test | Absent | Either | Fold
Body: TypeAlias = tuple[Condition, ...]


def names(terms: Iterable[Term]) -> set[str]:
    return {term.name for term in terms if type(term) is Variable}


def absence_of(lookup: Lookup) -> Absent:
    return Absent((lookup,), frozenset(names(lookup.terms)))


def mentioned(condition: Condition) -> set[str]:
    if isinstance(condition, Lookup):
        return names(condition.terms)
    if isinstance(condition, Test):
        return {*condition.left_needs, *condition.right_needs}
    if isinstance(condition, Either):
        return {name for branch in condition.branches for part in branch for name in mentioned(part)}
    return set(condition.needs)


def assignment(test: Test, bound: Set[str]) -> Variable | None:
    """The unbound variable to which the test gives a value, if there is one."""
    formula = test.formula
    if isinstance(formula, Between):
        sides = [(formula.term, test.right_needs)]
    elif formula.operator == "=":
        sides = [(formula.left, test.right_needs), (formula.right, test.left_needs)]
    else:
        return None
    for term, needs in sides:
        if type(term) is Variable and term.name not in bound and needs <= bound:
            return term
    return None


def binds(condition: Condition, bound: Set[str]) -> set[str] | None:
    """The variables that are bound once the condition has run, or None if it cannot run yet."""
    if isinstance(condition, Lookup):
        return names(condition.terms)
    if isinstance(condition, Test):
        if condition.left_needs <= bound and condition.right_needs <= bound:
            return set()
        return {target.name} if (target := assignment(condition, bound)) else None
    if isinstance(condition, Either):
        outcomes, shared = (settle(branch, bound) for branch in condition.branches), condition.shared
        return set(shared) if all(not stuck and shared <= after for after, stuck in outcomes) else None
    if not condition.needs <= bound:
        return None
    return {condition.target.name} if isinstance(condition, Fold) else set()


def settle(body: Body, given: Set[str]) -> tuple[set[str], list[Condition]]:
    """Runs through the body: the variables that end up bound, and the conditions that can never run."""
    bound, waiting = set(given), list(body)
    while True:
        stuck = []
        for condition in waiting:
            if (found := binds(condition, bound)) is None:
                stuck.append(condition)
            else:
                bound |= found
        if len(stuck) in (0, len(waiting)):
            return bound, stuck
        waiting = stuck


def inner_bodies(condition: Condition) -> Sequence[Body]:
    if type(condition) is Absent:
        return (condition.body,)
    if type(condition) is Fold:
        return [body for _, body in condition.parts]
    return condition.branches if type(condition) is Either else ()


def nested(body: Body, sealed: bool = False) -> Iterator[tuple[Condition, bool]]:
    """Every condition at any depth, and whether it lies under an absence or an aggregate."""
    for condition in body:
        yield condition, sealed
        for inner in inner_bodies(condition):
            yield from nested(inner, sealed or type(condition) is not Either)


def lookups(body: Body, sealed: bool = False) -> list[tuple[Lookup, bool]]:
    """As `nested`, for just the lookups."""
    found = []
    for condition in body:
        if type(condition) is Lookup:
            found.append((condition, sealed))
        elif type(condition) is not Test:
            for inner in inner_bodies(condition):
                found += lookups(inner, sealed or type(condition) is not Either)
    return found
