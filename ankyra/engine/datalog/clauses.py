"""A program's rules as the evaluators run them: in strata, with the rules that the engine adds."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

from ankyra.logic.conditions import (
    THING,
    Body,
    Condition,
    Either,
    Lookup,
    Relation,
    absence_of,
    lookups,
    nested,
)
from ankyra.logic.program import Program
from ankyra.logic.rules import Rule
from ankyra.logic.safety import loose_variables, ranging_over_things
from ankyra.logic.shapes import take_apart
from ankyra.logic.strata import Dependencies
from ankyra.logic.syntax import Variable

# What a rule with no head concludes. As with THING, no predicate can have this name.
CONTRADICTION = Relation("\ud800false", 0)
_FORBIDDEN = Lookup(CONTRADICTION, ())


class Kind(Enum):
    """A ONE_WAY clause rests while anything is supposed. A DEFAULT one runs only to turn the facts into a model."""

    PLAIN = auto()
    ONE_WAY = auto()
    DEFAULT = auto()


# Reading a member from its enum is slow, and would be done for each rule.
PLAIN, ONE_WAY, DEFAULT = Kind
FORWARDS = (PLAIN, ONE_WAY)


class Clause:
    """A rule with its shape, and the relations and constants that fill that. Plain Python runs it from those alone."""

    def __init__(self, rule: Rule, kind: Kind = PLAIN) -> None:
        self._rule, self.kind = rule, kind
        self.shape, (head, self.relations, _), self.constants = take_apart(rule)
        self.concludes = head or CONTRADICTION

    @property
    def body(self) -> Body:
        return self._rule.body

    @property
    def head(self) -> Lookup:
        return self._rule.head or _FORBIDDEN

    def key(self) -> Hashable:
        """The same for clauses that differ only in their variables' names."""
        return self.shape.head, self.shape.body, tuple(self.relations), self.constants, self.concludes, self.kind

    @cached_property
    def inputs(self) -> list[Lookup]:
        """The lookups whose rows it joins."""
        return [lookup for lookup, is_sealed in lookups(self.body) if not is_sealed]

    @cached_property
    def sealed(self) -> list[Lookup]:
        """The lookups under an absence or an aggregate."""
        return [lookup for lookup, is_sealed in lookups(self.body) if is_sealed]


class Stratum:
    """Clauses that reach their fixpoint together."""

    __slots__ = ("clauses", "loops")

    def __init__(self, clauses: list[Clause], may_loop: bool = True) -> None:
        self.clauses = clauses
        # For each head that is also an input: the clauses that read it, each with its turn and its lookup's number.
        self.loops: dict[Relation, list[tuple[int, int, Clause]]] = {}
        if may_loop:
            heads = self.heads
            for turn, clause in enumerate(clauses):
                for number in clause.shape.inputs:
                    if (relation := clause.relations[number]) in heads:
                        self.loops.setdefault(relation, []).append((turn, number, clause))

    @property
    def heads(self) -> dict[Relation, None]:
        return {clause.concludes: None for clause in self.clauses}


Strata = list[Stratum]


def by_head(clauses: Iterable[Clause]) -> dict[Relation, list[Clause]]:
    """Defaults are left out."""
    concluding: dict[Relation, list[Clause]] = {}
    for clause in clauses:
        if clause.kind is not DEFAULT:
            concluding.setdefault(clause.concludes, []).append(clause)
    return concluding


def dependencies_of(clauses: Iterable[Clause]) -> Dependencies:
    needed: dict[Relation, dict[Relation, None]] = {}
    for clause in clauses:
        inputs = needed.setdefault(clause.concludes, {})
        inputs.update((clause.relations[number], None) for number in (*clause.shape.inputs, *clause.shape.sealed))
    return needed


class Rulebook:
    """A rule that an `earlier` book has too keeps its clause, and so its plans and what it has derived."""

    def __init__(self, program: Program, earlier: "Rulebook | None" = None) -> None:
        self.program = program
        self.rules: dict[Clause, Rule] = {}
        self.has_defaults = self.defaults_need_things = False
        may_deny = program.syntax == "ank"
        may_default = may_deny and program.meaning == "classical"
        *concluding, forbidding = program.strata
        concluding.append(forbidding + _clashes([*program.facts, *program.dependencies]) if may_deny else forbidding)
        reusable = {clause.key(): clause for clause in earlier.rules} if earlier else {}
        self.strata: Strata = []
        for number, rules in enumerate(concluding):
            clauses = []
            for rule in rules:
                clause = Clause(rule, ONE_WAY if rule.one_way else PLAIN)
                clauses.append(clause := reusable.pop(clause.key(), clause) if reusable else clause)
                self.rules[clause] = rule
                if may_default and (default := _defaulting(rule)):
                    clause = Clause(default, DEFAULT)
                    clauses.append(clause := reusable.pop(clause.key(), clause))
                    self.rules[clause], self.has_defaults = default, True
                    self.defaults_need_things |= THING in clause.relations
            if clauses:
                self.strata.append(Stratum(clauses, number in program.recursive))

    @cached_property
    def concluding(self) -> dict[Relation, list[Clause]]:
        return by_head(self.rules)


def _clashes(relations: Iterable[Relation]) -> list[Rule]:
    """For each predicate that may be denied, a rule that forbids `p` together with `not p`. It has no premise."""
    rules = []
    for denied in dict.fromkeys([relation for relation in relations if not relation.positive]):
        terms = tuple(Variable(f"x{column}") for column in range(denied.arity))
        rules.append(Rule((Lookup(denied.complement(), terms), Lookup(denied, terms)), None))
    return rules


def _defaulting(rule: Rule) -> Rule | None:
    """The rule with each condition `not p` read as "p is missing", if it has such a condition and a contrapositive."""
    if rule.one_way or all(lookup.relation.positive for lookup, _ in lookups(rule.body)):
        return None
    default = replace(rule, body=_by_default(rule.body))
    default.body += ranging_over_things(loose_variables(default)[0])
    return default


def _by_default(body: Body) -> Body:
    return tuple(
        absence_of(Lookup(part.relation.complement(), part.terms))
        if isinstance(part, Lookup) and not part.relation.positive
        else Either(tuple(map(_by_default, part.branches)), part.shared)
        if isinstance(part, Either)
        else part
        for part in body
    )


def holds(body: Body, lookup: Lookup) -> bool:
    """Whether this very lookup stands in the body, at any depth."""
    return any(part is lookup for part, _ in nested(body))


def leading_with(body: Body, lookup: Lookup) -> Body:
    """The body, cut down to the branches that hold the lookup."""
    for at, condition in enumerate(body):
        if type(condition) is Either:
            for branch in condition.branches:
                if holds(branch, lookup):
                    return (*body[:at], *leading_with(branch, lookup), *body[at + 1 :])
    return body


def beside(body: Body, lookup: Lookup) -> list[Condition]:
    """What must hold with the lookup."""
    return [part for part in leading_with(body, lookup) if part is not lookup]
