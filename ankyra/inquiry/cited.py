"""The premises that quotes support, kept well formed as they arrive."""

from collections.abc import Iterable

from ankyra.engine import validate
from ankyra.inquiry.claims import claims_of
from ankyra.logic.conditions import ground_literal
from ankyra.logic.problem import Premise, Quote
from ankyra.logic.rules import closed_over
from ankyra.logic.syntax import Atom, Closed, Complete, Formula, Question, Statement

Signature = tuple[str, int]


class CitedTheory:
    def __init__(self) -> None:
        self.premises: list[Premise] = []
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
        if not ground_literal(statement):
            self._add_rule(premise)
        self._quotes.setdefault(statement, set()).add(premise.quote)
        self.premises.append(premise)

    def _add_rule(self, premise: Premise) -> None:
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
        together = [*self._rules, premise] if may_close_cycle or not claims else [premise]
        validate([*together, *definitions(other.statement for other in together)])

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
