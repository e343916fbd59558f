"""What a policy's names stand for, and which values each admits."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from difflib import get_close_matches
from fractions import Fraction
from functools import cached_property
from typing import Literal

from ankyra.logic.conditions import Relation
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.names import Names
from ankyra.logic.policy.syntax import Declared, Role, Type
from ankyra.logic.policy.units import Unit, convert, parse_unit, unit_advice
from ankyra.logic.printer import show, show_domain
from ankyra.logic.syntax import Quantity, Term, Value

Members = tuple[Value, ...] | range


@dataclass(frozen=True, slots=True)
class Kind:
    base: Literal["name", "date", "number"]
    unit: Unit = ()
    # The unit as it was written.
    spelling: str | None = None
    members: Members | None = None
    whole: bool = False
    # Those of its policy, where it is a declared kind of name.
    names: Names | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        if self.members is not None:
            return f"one of {show_domain(self.members):.300}" + (f" {self.spelling}" if self.unit else "")
        return f"a {'whole ' * self.whole}{self.base}" + (f" in {self.spelling}" if self.unit else "")

    def holds(self, value: Value) -> bool:
        """Given that the value is of the right base."""
        return (not self.whole or type(value) is int) and (self.members is None or value in self.members)

    def written(self, value: Value) -> Term:
        return Quantity(value, self.spelling) if self.spelling and isinstance(value, int | Fraction) else value

    def admit(self, term: Term, what: str) -> Value:
        """The value that a case gives, in the declared unit. A bare number could be in any unit, so it is refused."""
        value: object = term
        if type(term) is Quantity and self.unit:
            if (value := convert(term.amount, parse_unit(term.unit), self.unit)) is None:
                hint = unit_advice(parse_unit(term.unit), self.unit)
                raise TheoryError(f"{what} is in {self.spelling}, and {show(term)} does not convert to that", hint=hint)
        elif self.names is not None and isinstance(term, int | str):
            value = self.names.spelled(term if isinstance(term, str) else self.names.of_number(term), self.members)
        elif self.unit and isinstance(term, int | Fraction):
            raise TheoryError(
                f"{what} needs its unit", hint=f"if it is in {self.spelling}, write {show(self.written(term))}"
            )
        if not isinstance(value, _BASES[self.base]) or not self.holds(value):  # type: ignore[arg-type]
            raise TheoryError(
                f"{what} must be {self}, not {show(term):.100}", hint=suggestion(term, self.members or ())
            )
        return value  # type: ignore[return-value]


NAME, DATE, NUMBER = Kind("name"), Kind("date"), Kind("number")
_BASES: dict[str, type | tuple[type, ...]] = {"name": str, "date": date, "number": (int, Fraction)}
_WORDS = {
    **dict.fromkeys(("name", "text", "string"), NAME),
    **dict.fromkeys(("number", "real"), NUMBER),
    **dict.fromkeys(("int", "integer"), Kind("number", whole=True)),
    "date": DATE,
}


@dataclass(frozen=True)
class Signature:
    """`value` is None for what is true or false. `declared` is None where only rules speak of the name."""

    name: str
    role: Role
    columns: tuple[Kind, ...]
    value: Kind | None = None
    optional: bool = False
    declared: Declared | None = None

    @cached_property
    def relation(self) -> Relation:
        return Relation(self.name, len(self.columns))

    @cached_property
    def free_text(self) -> tuple[int, ...]:
        """The positions, among its arguments and then its value, that take any name."""
        kinds = enumerate((*self.columns, self.value))
        return tuple(at for at, kind in kinds if kind and kind.base == "name" and kind.members is None)

    @property
    def parameters(self) -> list[str]:
        return [each.name for each in self.declared.parameters] if self.declared else []


def signature_of(declared: Declared, sorts: Mapping[str, Members], names: Names) -> Signature:
    def kind(written: Type) -> Kind:
        found = kind_of(written, sorts)
        return replace(found, names=names) if found.base == "name" else found

    columns = tuple(kind(parameter.type) for parameter in declared.parameters)
    value = None if declared.type is None else kind(declared.type)
    return Signature(declared.name, declared.role, columns, value, declared.optional, declared)


def kind_of(written: Type, sorts: Mapping[str, Members]) -> Kind:
    domain, spelling = written.domain, written.unit
    if not isinstance(domain, str) or domain in sorts:
        members = sorts[domain] if isinstance(domain, str) else domain
        kinds = {NUMBER} if isinstance(members, range) else set(map(kind_of_value, members))
        if len(kinds) != 1 or not members:
            raise TheoryError("the members must be all names, all dates or all numbers, and there must be one")
        kind = Kind(kinds.pop().base, members=members, whole=isinstance(members, range))
    elif domain in _WORDS:
        kind = _WORDS[domain]
    elif domain in ("bool", "boolean"):
        raise TheoryError(f"there is no type {domain}", hint="what is declared with no `in` is true or false")
    elif spelling is None:
        kind, spelling = NUMBER, domain
    else:
        raise TheoryError(f"{domain} is no type", hint="write name, date, int, number, a unit, a sort, or {a, b}")
    if spelling and kind.base != "number":
        raise TheoryError(f"a {kind.base} has no unit")
    return Kind(kind.base, parse_unit(spelling), spelling, kind.members, kind.whole) if spelling else kind


def kind_of_value(value: Value) -> Kind:
    return NAME if isinstance(value, str) else DATE if isinstance(value, date) else NUMBER


def suggestion(word: object, known: Iterable[object]) -> str | None:
    if not isinstance(word, str) or isinstance(known, range):
        return None
    similar = get_close_matches(word[:100], [each for each in known if isinstance(each, str)], n=1)
    return f"did you mean {similar[0]}?" if similar else None
