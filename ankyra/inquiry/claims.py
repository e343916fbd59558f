"""What a formula claims, atom by atom: what it asserts, what it supposes and what it denies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ankyra.logic.syntax import (
    FALSE,
    Aggregate,
    And,
    Atom,
    Compare,
    Counted,
    Exists,
    Forall,
    Formula,
    Iff,
    Implies,
    Modal,
    Not,
    Or,
    Truth,
    Unless,
    Variable,
    Xor,
)
from ankyra.logic.walk import free_variables, subtrees

Role = Literal["fact", "condition", "conclusion", "equivalent"]


@dataclass(frozen=True, slots=True)
class Claim:
    """An atom or a comparison. It is `optional` if it is one of several alternatives."""

    atom: Formula
    role: Role = "fact"
    negated: bool = False
    optional: bool = False

    @property
    def asserted(self) -> bool:
        return self.role in ("fact", "conclusion")

    @property
    def outright(self) -> bool:
        return self.role == "fact" and not self.optional


def claims_of(formula: Formula) -> list[Claim]:
    found = list(_walk(Claim(formula)))
    # `p | p`, `not p => p` and `true => p` only dress up a fact.
    if len({claim.atom for claim in found}) == 1:
        return [replace(claim, role="fact", optional=False) for claim in found if claim.role != "condition"] or found
    return found


def _walk(claim: Claim) -> Iterator[Claim]:
    formula = claim.atom
    match formula:
        case Truth():
            return
        case Compare() if not any(isinstance(part, Variable | str | Aggregate) for part in subtrees(formula)):
            if claim.role == "fact" and not claim.optional:
                yield claim
        case Not(body) | Unless(body):
            yield from _walk(replace(claim, atom=body, negated=not claim.negated))
        case Forall(body=body) | Exists(body=body) | Counted(body=body) | Modal(body=body):
            yield from _walk(replace(claim, atom=body))
        case And(parts) | Or(parts):
            optional = claim.optional or isinstance(formula, Or) != claim.negated
            for part in parts:
                yield from _walk(replace(claim, atom=part, optional=optional))
        case Xor(left, right):
            for part in (left, right):
                yield from _walk(replace(claim, atom=part, optional=True))
        case Iff(left, right):
            for part in (left, right):
                yield from _walk(replace(claim, atom=part, role="equivalent"))
        case Implies(condition, conclusion) if conclusion == FALSE:
            yield from _walk(replace(claim, atom=Not(condition)))
        case Implies(condition, conclusion):
            yield from _walk(Claim(condition, "condition"))
            role: Role = "condition" if claim.role == "condition" else "conclusion"
            yield from _walk(replace(claim, atom=conclusion, role=role))
        case _:
            yield claim
            for part in subtrees(formula):
                if isinstance(part, Aggregate):
                    for comprehension in part.parts:
                        yield from _walk(Claim(comprehension.condition, "condition"))


def universal_variables(formula: Formula) -> set[Variable]:
    # "Not all" claims nothing of everything.
    denied = [part.body for part in subtrees(formula) if isinstance(part, Not)]
    universals = (part for part in subtrees(formula) if isinstance(part, Forall) and part not in denied)
    bound = (binder.variable for part in universals for binder in part.binders)
    return {*free_variables(formula), *bound}


def unrestricted_variables(formula: Formula, claims: list[Claim]) -> set[Variable]:
    """Those of which the formula asserts something with no condition on them: it speaks of everything."""
    asserted, restricted = set[Variable](), set[Variable]()
    for claim in claims:
        if claim.asserted and not claim.optional:
            asserted.update(free_variables(claim.atom))
        elif isinstance(claim.atom, Atom) or (isinstance(claim.atom, Compare) and claim.atom.operator != "!="):
            restricted.update(free_variables(claim.atom))
    return (asserted - restricted) & universal_variables(formula)
