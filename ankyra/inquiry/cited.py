"""The premises that quotes support, kept well formed as they arrive."""

from collections.abc import Iterable
from dataclasses import replace

from ankyra.engine import validate
from ankyra.inquiry.claims import claims_of
from ankyra.inquiry.units import conversion
from ankyra.inquiry.vocabulary import Vocabulary
from ankyra.logic.conditions import ground_literal
from ankyra.logic.errors import TheoryError
from ankyra.logic.problem import Premise, Quote
from ankyra.logic.rules import closed_over
from ankyra.logic.syntax import (
    Atom,
    Closed,
    Compare,
    Complete,
    Define,
    Formula,
    Named,
    Question,
    Sort,
    Statement,
    Unknown,
)
from ankyra.logic.walk import constants

Signature = tuple[str, int]


class CitedTheory:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.premises: list[Premise] = []
        # What gives names their meaning: sorts, unknowns, definitions and conversions.
        self.background: list[Premise] = []
        self._vocabulary = vocabulary
        self._named_rules: list[Premise] = []
        self._equalities: list[Premise] = []
        # The predicates that a quote declares complete, and those whose absences or totals a premise consults.
        self.declared: set[Signature] = set()
        self.consulted: dict[Signature, None] = {}
        self._quotes: dict[Statement, set[Quote | None]] = {}
        self._rules: list[Premise] = []
        self._in_conditions: set[str] = set()
        self._in_conclusions: set[str] = set()

    def __contains__(self, statement: Statement) -> bool:
        return statement in self._quotes

    def add(self, premise: Premise) -> None:
        """Raises TheoryError, and adds nothing, if the premise would make the theory malformed."""
        statement = premise.statement
        if premise.quote in self._quotes.get(statement, ()):
            return
        is_background = isinstance(statement, Sort | Unknown | Define)
        if isinstance(statement, Sort | Unknown | Define | Named) and statement in self:
            raise TheoryError(f"{statement.name} is declared twice")
        implied = self._implied_by(premise)
        if not ground_literal(statement):
            self._add_rule(premise, implied)
        self._declare(implied)
        self._quotes.setdefault(statement, set()).add(premise.quote)
        self.premises.append(premise)
        if is_background:
            self.background.append(premise)
        elif isinstance(statement, Named):
            self._named_rules.append(premise)
        elif isinstance(statement, Compare) and isinstance(statement.left, str) and isinstance(statement.right, str):
            self._equalities.append(premise)
        # In `cats = dogs`, either name shows itself a number only when the other does.
        while implied := [found for equality in self._equalities for found in self._implied_by(equality)][:1]:
            self._declare(implied)

    def supply_conversions(self, tree: Statement | Question) -> None:
        self._declare(self._conversions(tree))

    def _conversions(self, tree: Statement | Question) -> list[Premise]:
        names = dict.fromkeys(name for name in constants(tree) if isinstance(name, str))
        wanted = (name for name in names if name not in self._vocabulary.declared)
        return [Premise(statement, "units") for name in wanted for statement in conversion(name)]

    def _implied_by(self, premise: Premise) -> list[Premise]:
        """The conversions that it asks for, and a declaration of each other name that it uses as a number."""
        names = self._vocabulary.undeclared_numbers(premise.statement)
        unknowns = [replace(premise, statement=Unknown(name, (), "real")) for name in names if not conversion(name)]
        return [*unknowns, *self._conversions(premise.statement)]

    def _declare(self, premises: list[Premise]) -> None:
        self.premises += premises
        self.background += premises
        for premise in premises:
            self._vocabulary.learn(premise.statement)

    def _add_rule(self, premise: Premise, implied: list[Premise]) -> None:
        statement = premise.statement
        claims = claims_of(statement) if isinstance(statement, Formula) else []
        named = [(claim.role, claim.atom.predicate) for claim in claims if isinstance(claim.atom, Atom)]
        conditions = {name for role, name in named if role != "conclusion"}
        conclusions = {name for role, name in named if role != "condition"}
        # Only a cycle through an absence makes statements malformed together that are well formed apart.
        joins_rules = conditions & self._in_conclusions and conclusions & self._in_conditions
        may_close_cycle = (self.consulted or self.declared or closed_over(statement)) and (
            joins_rules or conditions & conclusions
        )
        others = self._rules if may_close_cycle or isinstance(statement, Closed | Complete) else []
        together = [*self.background, *implied, *self._named_rules, *others, premise]
        validate([*together, *definitions(other.statement for other in together)])

        if isinstance(statement, Formula | Closed | Complete):
            self._rules.append(premise)
        self._in_conditions |= conditions
        self._in_conclusions |= conclusions
        self.consulted.update(dict.fromkeys(closed_over(statement)))
        if isinstance(statement, Closed | Complete):
            self.declared.add((statement.predicate, statement.arity))


def definitions(trees: Iterable[Statement | Question]) -> list[Premise]:
    """Declarations that let the trees be solved on their own, though no fact may match an `unless` in them."""
    signatures = dict.fromkeys(signature for tree in trees for signature in closed_over(tree))
    return [Premise(Complete(*signature)) for signature in signatures]
