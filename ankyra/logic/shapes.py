"""A rule's shape is what is left without its names and numbers. Rules of one shape are checked and planned once."""

from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

from ankyra.logic.conditions import Absent, Body, Condition, Either, Fold, Lookup, Relation, Row, Test, lookups
from ankyra.logic.rules import Links, Rule
from ankyra.logic.syntax import Value, Variable
from ankyra.logic.walk import rebuild

Terms: TypeAlias = tuple[Any, ...]

MOST_REMEMBERED = 4096
# A longer rule is rare, and would hold much memory after its theory has gone.
_MOST_PARTS_REMEMBERED = 100
_LEAVES = frozenset((Variable, *Value.__args__))


class _Numbered(dict[int, Variable]):
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __missing__(self, number: int) -> Variable:
        return self.setdefault(number, Variable(f"{self._prefix}{number}"))


# What stands in a shape for a rule's variables, and for its constants, in the order in which they are written.
VARIABLES, CONSTANTS = _Numbered("V"), _Numbered("$")


class Shape:
    """Each lookup has its number in place of its relation. Each constant is a variable with a given value."""

    __slots__ = ("body", "constants", "head", "inputs", "lookups", "plans", "sealed")

    def __init__(self, head: Terms, body: Body, constants: int) -> None:
        self.head, self.body, self.constants = head, body, constants
        self.lookups: list[Lookup] = []
        # The numbers of the lookups whose rows are joined, and of those under an absence or an aggregate.
        self.inputs: list[int] = []
        self.sealed: list[int] = []
        for lookup, is_sealed in lookups(body):
            (self.sealed if is_sealed else self.inputs).append(len(self.lookups))
            self.lookups.append(lookup)
        # An engine keeps its plans here, so that they last as long as the shape.
        self.plans: dict[int | None, Any] = {}


class ShapedRule(Rule):
    """A rule that is known by its shape. It is written out only when its conditions or its head are wanted."""

    links: Links = None, [], []

    def __init__(self, shape: Shape, links: Links, constants: Row, one_way: bool, premise: int) -> None:
        self.shape, self.links, self.constants, self.one_way, self.premise = shape, links, constants, one_way, premise

    @cached_property
    def _written(self) -> tuple[Lookup | None, Body]:
        head, relations, _ = self.links
        values = {CONSTANTS[number].name: value for number, value in enumerate(self.constants)}
        copier = _Copier(relations.__getitem__, lambda variable: values.get(variable.name, variable), str)
        terms, body = copier.rule(self.shape.head, self.shape.body)
        return head and Lookup(head, terms), body

    @property
    def head(self) -> Lookup | None:  # type: ignore[override]
        return self._written[0]

    @property
    def body(self) -> Body:  # type: ignore[override]
        return self._written[1]


_remembered = lru_cache(MOST_REMEMBERED)(Shape)


def take_apart(rule: Rule) -> tuple[Shape, Links, Row]:
    """The rule's shape, with the relations and the constants that fill it."""
    if type(rule) is ShapedRule:
        return rule.shape, rule.links, rule.constants
    relations: list[Relation] = []
    constants: list[Value] = []
    variables: dict[str, int] = {}

    def relation(found: Relation) -> int:
        relations.append(found)
        return len(relations) - 1

    def leaf(term: Any) -> Variable:
        if type(term) is Variable:
            return VARIABLES[variables.setdefault(term.name, len(variables))]
        constants.append(term)
        return CONSTANTS[len(constants) - 1]

    copier = _Copier(relation, leaf, lambda name: leaf(Variable(name)).name)
    head, body = copier.rule(rule.head.terms if rule.head else (), rule.body)
    is_short = len(relations) + len(constants) + len(body) <= _MOST_PARTS_REMEMBERED
    shape = (_remembered if is_short else Shape)(head, body, len(constants))
    return shape, (rule.head.relation if rule.head else None, relations, shape.sealed), tuple(constants)


class _Copier:
    """Copies a rule in the order written, changing each relation, each variable or constant, and each listed name."""

    def __init__(self, relation: Callable[[Any], Any], leaf: Callable[[Any], Any], name: Callable[[str], str]) -> None:
        self._relation, self._leaf, self._name = relation, leaf, name

    def rule(self, head: Terms, body: Body) -> tuple[Terms, Body]:
        return tuple(map(self._leaf, head)), self._body(body)

    def _body(self, body: Body) -> Body:
        return tuple(map(self._condition, body))

    def _condition(self, part: Condition) -> Condition:
        if isinstance(part, Lookup):
            return Lookup(self._relation(part.relation), tuple(map(self._leaf, part.terms)))
        if isinstance(part, Test):
            return Test(self._tree(part.formula), self._names(part.left_needs), self._names(part.right_needs))
        if isinstance(part, Absent):
            return Absent(self._body(part.body), self._names(part.needs))
        if isinstance(part, Either):
            return Either(tuple(map(self._body, part.branches)), self._names(part.shared))
        parts = tuple([(tuple(map(self._leaf, terms)), self._body(body)) for terms, body in part.parts])
        return Fold(self._leaf(part.target), part.function, parts, self._names(part.needs))

    def _tree(self, tree: Any) -> Any:
        return self._leaf(tree) if type(tree) in _LEAVES else rebuild(tree, self._tree)

    def _names(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(map(self._name, sorted(names)))
