"""The signs that a query under a policy asks something else than its question."""

from collections.abc import Iterator
from datetime import date
from fractions import Fraction

from ankyra.inquiry.cases.figures import Figure, Figures, number_of
from ankyra.inquiry.cases.gate import CaseGate
from ankyra.inquiry.checks import Firm, denial
from ankyra.inquiry.citation import Citation
from ankyra.inquiry.cues import CONDITIONALS
from ankyra.logic import syntax as s
from ankyra.logic.policy.facts import Fact
from ankyra.logic.policy.program import Asked
from ankyra.logic.policy.rules import subject_of
from ankyra.logic.walk import children, subtrees


def query_objections(asked: Asked, gate: CaseGate) -> Iterator[str]:
    stem, query = gate.asked.stem, asked.written
    if not any(_subjects(asked)):
        yield Firm("the query asks about no name of the policy; translate the question itself, and do not answer it")
    if not stem.passages:
        return
    formula = query if isinstance(query, s.Formula) else s.TRUE
    citation = Citation(stem, range(len(stem.words)), formula)
    # "Is anything owed?" compares with 0.
    figures = [figure for figure in _figures(query) if number_of(figure) != 0]
    yield from Figures(citation, figures, gate.setting).objections(may_bound=True)
    if not citation.links or gate.asked.is_open:
        return
    # A denial in what the question supposes belongs to a fact.
    if not gate.asked.givens.words:
        yield from denial.dropped_denials(citation)
    yield from denial.added_denials(citation)
    is_hedged = any(isinstance(part, s.Or | s.Xor | s.Iff | s.Implies) for part in subtrees(query))
    if is_hedged and stem.has_cues and not citation.find(CONDITIONALS | {"or"}):
        yield "the query has an alternative or a condition, and the question has none; ask just what it asks"


def is_asked_for(fact: Fact, asked: Asked) -> bool:
    """Whether the query asks about the very thing that the fact states."""
    return any(
        name == fact.signature.name
        and all(
            not isinstance(term, s.Value) or term == value for term, value in zip(terms, fact.row or (), strict=False)
        )
        for name, terms in _subjects(asked)
    )


def is_value_claimed(statement: s.Statement, asked: Asked) -> bool:
    """Whether the fact holds the number or the date that the query puts to the test."""
    compared = (part for part in subtrees(asked.written) if isinstance(part, s.Compare))
    claimed = {side for part in compared for side in (part.left, part.right) if isinstance(side, Figure)}
    return subject_of(statement) is not None and not claimed.isdisjoint(_figures(statement))


def _subjects(asked: Asked) -> Iterator[tuple[str, tuple[s.Term, ...]]]:
    for part in (part for tree in (asked.body, asked.term) for part in subtrees(tree)):
        if isinstance(part, s.Atom | s.Function):
            yield part.predicate if isinstance(part, s.Atom) else part.name, part.arguments


def _figures(tree: object) -> list[Figure]:
    if isinstance(tree, int | Fraction | date | s.Quantity):
        return [tree]
    return [figure for child in children(tree) for figure in _figures(child)]
