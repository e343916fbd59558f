"""The one proof format of all five logics. docs/proofs.md says what each part must satisfy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ankyra.logic.conditions import Relation, Row
from ankyra.logic.problem import Problem
from ankyra.logic.syntax import TRUE, Atom, Formula, Term, Value, node

Logic: TypeAlias = Literal["L0", "L1", "L2", "csp", "arithmetic"]
Outcome: TypeAlias = Literal[
    "yes", "no", "bindings", "value", "table", "option", "independent", "inconsistent", "ambiguous", "incomplete"
]
Method: TypeAlias = Literal["rules", "substitution", "cases", "policy"]
Inference: TypeAlias = (
    Literal["suppose", "substitute"]
    | Literal["apply", "conflict", "discharge"]  # By rules.
    | Literal["instance", "witness", "equality", "definition", "follows", "combine"]  # By cases.
)

# A row with None for "any value".
Pattern: TypeAlias = tuple[Value | None, ...]


@node
class Step:
    """One inference from earlier steps, or from a premise. Both are named by position."""

    inference: Inference
    formula: Formula = TRUE
    uses: tuple[int, ...] = ()
    premise: int | None = None
    # The terms of an `instance`, a `witness` or a `definition`; the multipliers of a `combine`.
    terms: tuple[Term, ...] = ()


@node
class Model:
    """A world in which the theory holds: `atoms` are true, as is what rules derive in an argument by rules."""

    atoms: tuple[Atom, ...] = ()
    # The value of each function term and unknown.
    values: tuple[tuple[Term, Value], ...] = ()
    # The things that there are besides the problem's constants.
    things: tuple[Value, ...] = ()


@dataclass(frozen=True, slots=True)
class Argument:
    outcome: Outcome
    steps: tuple[Step, ...] = ()
    # The steps that the outcome rests on.
    grounds: tuple[int, ...] = ()
    # The bindings, in the order of the question's variables; or one row with the value; or the options that hold.
    rows: tuple[Row, ...] = ()
    # Every derivable fact that fits one of these patterns is among the steps.
    complete: tuple[tuple[Relation, Pattern], ...] = ()
    models: tuple[Model, ...] = ()
    method: Method = "rules"
    # In an argument by cases, the argument by rules that completes the tables of the closed strata.
    closed: Argument | None = None
    # Formulas that follow, and say how far an open value is settled.
    remarks: tuple[Formula, ...] = ()


@dataclass(frozen=True, slots=True)
class Proof:
    problem: Problem
    argument: Argument
    # What the problem gives without its hypotheses, if the argument uses any.
    baseline: Argument | None = None
