"""Reads one statement of a policy as rules, each with one conclusion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.conditions import Condition, Conditions, Vocabulary, conjuncts
from ankyra.logic.policy.kinds import Kind, Signature
from ankyra.logic.walk import children, free_names, rename_apart


@dataclass(eq=False, slots=True)
class Rule:
    """A rule with no head says that its conditions never hold in a sound case.

    `gives` is True for a fact, a term for a value, and None where the rule denies the fact or that there is a value.
    """

    # The position of its statement.
    index: int
    conditions: tuple[Condition, ...]
    body: s.Formula
    # Those of its variables.
    kinds: Mapping[str, Kind]
    head: str | None = None
    arguments: tuple[s.Term, ...] = ()
    gives: s.Term | Literal[True] | None = None
    conclusion: s.Formula = s.FALSE
    # The positions of the statements that override it.
    beaten_by: frozenset[int] = frozenset()


@dataclass(frozen=True, slots=True)
class Draft:
    """A rule whose terms are as written."""

    index: int
    conditions: tuple[s.Formula, ...]
    conclusion: s.Formula = s.FALSE
    head: s.Atom | None = None
    gives: s.Term | Literal[True] | None = None


def subject_of(statement: object) -> tuple[s.Atom, s.Term | Literal[True] | None] | None:
    """What a literal or an equation such as `fee(x) = 5` speaks of, and what it says of it."""
    match statement:
        case s.Atom():
            return statement, True
        case s.Not(s.Atom() as atom):
            return atom, None
        case s.Compare("=", str(name), term):
            return s.Atom(name), term
        case s.Compare("=", s.Function(name, arguments), term):
            return s.Atom(name, arguments), term
    return None


def drafts(index: int, formula: s.Formula, vocabulary: Vocabulary) -> Iterator[Draft]:
    pending = [(rename_apart(formula), tuple[s.Formula, ...]())]
    while pending:
        part, conditions = pending.pop()
        match part:
            case s.And(parts):
                pending += [(each, conditions) for each in reversed(parts)]
            case s.Implies(condition, conclusion):
                pending.append((conclusion, (*conditions, *conjuncts(condition))))
            case s.Forall(binders, body):
                pending.append((body, (*conditions, *Conditions(vocabulary).ranging(binders))))
            case _:
                yield _draft(index, conditions, part, vocabulary.signatures)


def _draft(
    index: int, conditions: tuple[s.Formula, ...], conclusion: s.Formula, signatures: Mapping[str, Signature]
) -> Draft:
    if subject := subject_of(conclusion):
        head, gives = subject
        signature = signatures.get(head.predicate)
        if type(conclusion) is s.Compare:
            if signature and signature.value and signature.role != "input":
                return Draft(index, conditions, conclusion, head, gives)
        elif signature and signature.role == "input":
            hint = "only a case gives it; to refuse such cases, write `conditions => false`"
            raise TheoryError(f"{head.predicate} is an input, so no rule may conclude it", hint=hint)
        elif signature and signature.value and gives:
            raise TheoryError(f"{head.predicate} has a value", hint=f"conclude `{head.predicate} = ...`")
        else:
            return Draft(index, conditions, conclusion, head, gives)
    if conclusion == s.FALSE:
        return Draft(index, conditions)
    if _only_compares(conclusion):
        return Draft(index, (*conditions, s.negate(conclusion)))
    hint = "a rule concludes facts, denials or values; what no rule concludes is false, so `<=>` is not needed"
    raise TheoryError("a policy cannot conclude this", hint=hint)


def _only_compares(formula: s.Formula) -> bool:
    if isinstance(formula, s.Not | s.And | s.Or):
        return all(map(_only_compares, children(formula)))
    return isinstance(formula, s.Compare | s.Within | s.Member | s.Distinct)


def resolve(draft: Draft, vocabulary: Vocabulary) -> Rule:
    """The first rule for a name that nothing declares gives it its signature."""
    reader, signatures, names = Conditions(vocabulary), vocabulary.signatures, vocabulary.names
    conditions = tuple(reader.ordered(draft.conditions))
    body, head = s.conjoin(*(each.formula for each in conditions)), draft.head
    if head is None:
        return Rule(draft.index, conditions, body, reader.kinds)
    if not free_names(draft.conclusion) <= reader.bound:
        raise reader.unbound(draft.conclusion)
    if head.predicate not in signatures:
        kinds = (reader.terms.typed(term).kind for term in head.arguments)
        columns = tuple(
            Kind(kind.base, kind.unit, kind.spelling, names=names if kind.base == "name" else None) for kind in kinds
        )
        signatures[head.predicate] = Signature(head.predicate, "derived", columns)
    signature = reader.terms.signature(head.predicate, len(head.arguments))
    gives = draft.gives
    if signature.value and gives is not None:
        gives = reader.terms.of_kind(gives, signature.value, head.predicate)
    arguments = reader.terms.arguments(signature, head.arguments)
    return Rule(draft.index, conditions, body, reader.kinds, head.predicate, arguments, gives, draft.conclusion)
