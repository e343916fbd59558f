"""The one proof format of all five logics. docs/proofs.md says what each part must satisfy."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, TypeAlias

from ankyra.logic.conditions import Relation, Row
from ankyra.logic.problem import Problem
from ankyra.logic.syntax import Atom, Formula, Term, Value, node

Logic: TypeAlias = Literal["L0", "L1", "L2", "csp", "arithmetic"]
Outcome: TypeAlias = Literal["yes", "no", "bindings", "value", "option", "independent", "inconsistent", "ambiguous"]

# The first four serve rules. The rest are the format's room for reasoning by cases and for arithmetic; the kernel
# accepts no step of a kind that it cannot check.
Inference: TypeAlias = Literal["apply", "suppose", "conflict", "discharge", "instance", "witness", "combine"]

# A row with None for "any value".
Pattern: TypeAlias = tuple[Value | None, ...]


@node
class Step:
    """One inference from earlier steps, and for `apply` from one premise. Both are named by position."""

    inference: Inference
    formula: Formula
    uses: tuple[int, ...] = ()
    premise: int | None = None
    # The terms of an `instance` or a `witness`; the multipliers of a `combine`.
    terms: tuple[Term, ...] = ()


@node
class Model:
    """A world in which the theory holds: what its rules derive, and `atoms` besides. All else is false."""

    atoms: tuple[Atom, ...] = ()
    # The value of each function term and unknown.
    values: tuple[tuple[Term, Value], ...] = ()


@dataclass(frozen=True, slots=True)
class Argument:
    outcome: Outcome
    steps: tuple[Step, ...] = ()
    # The steps that the outcome rests on.
    grounds: tuple[int, ...] = ()
    # The bindings, in the order of the question's variables; or one row with the value or the option's label.
    rows: tuple[Row, ...] = ()
    # Every derivable fact that fits one of these patterns is among the steps.
    complete: tuple[tuple[Relation, Pattern], ...] = ()
    models: tuple[Model, ...] = ()
    # An argument for each `could`, `must` or option of the question.
    parts: tuple[Argument, ...] = ()


@dataclass(frozen=True, slots=True)
class Proof:
    problem: Problem
    argument: Argument
    # What the problem gives without its hypotheses, if the argument uses any.
    baseline: Argument | None = None
