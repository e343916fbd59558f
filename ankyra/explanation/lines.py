"""The numbered lines of an explanation."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from ankyra.logic.problem import MeaningCheck, Premise, Problem
from ankyra.logic.proof_writer import show_premise
from ankyra.logic.wording import in_english

_ORIGINS = {
    "given": "given",
    "data": "a row of the data",
    "cited": "from the text",
    "units": "a standard conversion, from the units library",
}

# A rule of a policy applied but does not settle the matter alone; or it may yet apply.
Part = Literal["applied", "open"]


@dataclass(frozen=True, slots=True)
class Step:
    """One line of an explanation. `uses` are the numbers of earlier lines."""

    number: int
    kind: (
        Literal["premise", "hypothesis", "supposition", "inference", "aggregate", "example", "conclusion"]
        | Literal["absence", "missing", "failure", "override"]  # Under a policy.
    )
    wording: str
    because: str
    formula: str | None = None
    uses: tuple[int, ...] = ()
    quote: str | None = None
    check: MeaningCheck | None = None
    # For an example, the rows of a table of its values.
    table: tuple[tuple[str, ...], ...] | None = None
    # orjson leaves out a field whose name starts with an underscore, so this is in no stored result.
    _part: Part | None = field(default=None, compare=False, repr=False)

    @property
    def part(self) -> Part | None:
        return self._part

    def __str__(self) -> str:
        return f"{self.number}. {self.wording} ({self.because}{f': “{self.quote}”' if self.quote else ''})"


def numbered(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, numbers))


def origin_of(premise: Premise) -> str:
    return _ORIGINS.get(premise.origin, f"hypothesis {premise.label}")


class Lines:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lines: list[Step] = []
        self.absences: dict[str, None] = {}
        self._line_of_premise: dict[int, int] = {}

    def add(self, *fields: Any, **named: Any) -> int:
        self.lines.append(Step(len(self.lines) + 1, *fields, **named))
        return len(self.lines)

    def premise(self, index: int) -> int:
        if index not in self._line_of_premise:
            premise = self.problem.premises[index]
            self._line_of_premise[index] = self.add(
                "hypothesis" if premise.origin == "hypothesis" else "premise",
                in_english(premise.statement),
                origin_of(premise),
                show_premise(premise, self.problem.syntax),
                quote=premise.quote and premise.quote.text,
                check=premise.check,
            )
        return self._line_of_premise[index]
