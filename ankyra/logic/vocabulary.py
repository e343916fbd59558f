"""What a theory declares: its sorts, unknowns, definitions and named rules."""

from collections.abc import Iterable, Sequence
from datetime import date
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

from ankyra.logic.errors import TheoryError
from ankyra.logic.problem import Premise, located
from ankyra.logic.syntax import Define, Domain, Named, Sort, Unknown, Value
from ankyra.logic.values import UndefinedError

Members: TypeAlias = tuple[Value, ...] | range

THING_SORT = "thing"
# What a variable ranges over when it has no sort, and is ordered or computed with.
QUANTITY = "number or date"
NUMBER_SORTS = ("int", "real", QUANTITY)


def size(members: Members) -> int:
    """`len` refuses a range past 2^63."""
    return max(0, members.stop - members.start) if type(members) is range else len(members)


def holds(members: Members, value: object) -> bool:
    """`in` would try each member of a range against anything but an int."""
    return (type(value) is int or type(members) is not range) and value in members


def includes(outer: Members, inner: Members) -> bool:
    if type(outer) is range and type(inner) is range:
        return outer.start <= inner.start and inner.stop <= outer.stop
    if type(outer) is range:
        return all(holds(outer, member) for member in inner)
    return outer is inner or (size(inner) <= len(outer) and set(outer).issuperset(inner))


def kind_of(value: Value) -> str:
    return "name" if type(value) is str else "date" if type(value) is date else "number"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    return "".join(f"did you mean {near}? If not, " for near in get_close_matches(name, sorted(known), n=1))


class Vocabulary:
    def __init__(self, premises: Sequence[Premise]) -> None:
        self.sorts: dict[str, Members] = {}
        self.unknowns: dict[tuple[str, int], Unknown] = {}
        self.definitions: dict[tuple[str, int], Define | Named] = {}
        # The position of each named rule among the premises.
        self.rules: dict[str, int] = {}
        self.members: set[Value] = set()
        declared = [(i, p) for i, p in enumerate(premises) if type(p.statement) in (Sort, Unknown, Define, Named)]
        for index, premise in sorted(declared, key=lambda each: type(each[1].statement) is not Sort):
            try:
                self._declare(premise.statement, index)
            except TheoryError as error:
                raise located(premise, error.message, error.hint) from None
        self.arities = dict([*self.unknowns, *self.definitions])
        self.scalars = {name for name, arity in self.unknowns if not arity}

    def _declare(self, statement: Any, index: int) -> None:
        name = statement.name
        if type(statement) is Sort:
            members = self._sort(statement)
            if name in NUMBER_SORTS or self.sorts.setdefault(name, members) != members:
                raise TheoryError(f"there is already a sort {name}", hint="give this one another name")
            self.members.update(() if type(members) is range else members)
            return
        table: dict[tuple[str, int], Any] = self.definitions
        if type(statement) is Unknown:
            table, arity = self.unknowns, len(statement.argument_sorts)
            for sort in (*statement.argument_sorts, statement.sort):
                self.finite(sort)
        else:
            arity = len(statement.binders) if type(statement) is Define else 0
        earlier = self.unknowns.get((name, arity)) or self.definitions.get((name, arity))
        if earlier and (earlier != statement or type(statement) is Named):
            raise TheoryError(f"{name} is declared twice", hint="give one of them another name")
        if not arity and name in self.members:
            raise TheoryError(f"{name} is already a member of a sort", hint="give one of them another name")
        table[name, arity] = statement
        if type(statement) is Named:
            self.rules[name] = index

    def _sort(self, sort: Sort) -> Members:
        members = sort.members
        if not members:
            raise TheoryError(f"the sort {sort.name} is empty", hint="a range is written low..high")
        if type(members) is not range and len(set(map(kind_of, members))) > 1:
            raise TheoryError(f"the sort {sort.name} mixes names, numbers or dates", hint="keep to one kind")
        if sort.parent is None:
            return members
        parent = self.finite(sort.parent)
        if not parent or not includes(parent, members):
            raise TheoryError(f"{sort.name} has a member that is not in the sort {sort.parent}")
        return tuple(filter(set(members).__contains__, parent)) if type(members[0]) is str else members

    def is_undeclared(self, term: object) -> bool:
        return type(term) is str and term not in self.members and term not in self.arities

    def finite(self, domain: Domain | None) -> Members | None:
        """The members, or None for a sort that is endless."""
        if not isinstance(domain, str):
            return domain
        if domain not in self.sorts and domain not in (*NUMBER_SORTS, THING_SORT):
            hint = f"{did_you_mean(domain, [*self.sorts, 'int', 'real'])}declare it first: `sort {domain} = {{a, b}}.`"
            raise TheoryError(f"there is no sort {domain}", hint=hint)
        return self.sorts.get(domain)

    @cached_property
    def _positions(self) -> list[dict[Value, int]]:
        named = (members for members in self.sorts.values() if type(members[0]) is str)
        return [{member: position for position, member in enumerate(members)} for members in named]

    def no_later(self, one: Value, other: Value) -> bool:
        """Two names are in the order of the first sort that lists both."""
        for position in self._positions:
            if one in position and other in position:
                return position[one] <= position[other]
        raise UndefinedError(f"there is no order between {one} and {other}")

    def keeps_order(self, names: Members) -> bool:
        """Whether `no_later` orders these names as they are listed."""
        for position in self._positions:
            shared = [position[name] for name in names if name in position]
            if any(earlier > later for earlier, later in pairwise(shared)):
                return False
            if len(shared) == len(names):
                return True
        return False
