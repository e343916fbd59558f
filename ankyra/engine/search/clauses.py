"""Clauses, and where each came from. A proof is read off these afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ankyra.kernel.cases.nodes import Ground, Number, Truth
from ankyra.logic.proof import Inference

# A cell and a set of its values, one bit each: "the cell has one of these".
Literal: TypeAlias = tuple[int, int]
# A formula's cell has the values false and true.
IS_FALSE, IS_TRUE = 1, 2


@dataclass(slots=True, eq=False)
class Source:
    """A step that needs no search: an instance of a premise, an axiom, a supposition, or the values left to a term."""

    inference: Inference
    claim: Truth
    # What the step's formula is made from; `Certificate` says how, for each inference.
    subject: Any = None
    terms: tuple[Ground, ...] = ()
    premise: int | None = None
    uses: Sequence[Source] = ()


class Clause:
    """It follows from its source; or from `hints`, by propagation; or else from what its own subjects mean."""

    __slots__ = ("hints", "literals", "multipliers", "source", "temporary")

    def __init__(
        self, literals: list[Literal], source: Source | None = None, hints: list[Clause] | None = None
    ) -> None:
        self.literals, self.source, self.hints = literals, source, hints
        # For a conflict of arithmetic, by cell.
        self.multipliers: dict[int, Number] | None = None
        # Whether it rests on a supposition.
        self.temporary: bool = source is not None and source.inference == "suppose"
        if hints:
            self.temporary = True in [hint.temporary for hint in hints]
