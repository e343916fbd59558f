"""The decisions on a table of cases."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from ankyra.kernel.verdict import Answer
from ankyra.logic import syntax as s
from ankyra.logic.errors import InputError, NotABooleanError
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.printer import show, show_value
from ankyra.policy.deciding import Decider, Dossier, Outcome, Progress
from ankyra.policy.tables.cases import Cases
from ankyra.policy.tables.writing import require_target, write_table
from ankyra.result import Reason, Result


class Decision(NamedTuple):
    """One output of one case. `because` is its reason in words; the rest is as in a Result."""

    case: str
    output: str
    answer: Answer
    unit: str | None
    status: Literal["proven", "not_proven", "not_checked"]
    reason: Reason | None
    because: str
    missing: tuple[str, ...]

    def __bool__(self) -> bool:
        raise NotABooleanError('a Decision is neither true nor false; test `decision.answer == "yes"`')


class Decisions:
    """Iterating gives a Decision for each case and output. Proofs are not kept: `result` makes one again."""

    def __init__(
        self,
        decider: Decider,
        cases: Cases,
        outcomes: Sequence[Sequence[Outcome]],
        answers: Sequence[Sequence[Answer] | None] | None = None,
    ) -> None:
        """With `answers`, nothing is checked: cases share outcomes, and these are each one's own values, by output."""
        self._decider, self._cases, self._outcomes = decider, cases, outcomes
        self._answers, self.is_checked = answers or [None] * len(decider.questions), answers is None
        self.cases, self.notes = cases.ids, cases.notes
        headings = [_heading(decider.program, question) for question in decider.questions]
        self.outputs, self._units = [name for name, _ in headings], [unit for _, unit in headings]

    def __len__(self) -> int:
        return len(self.cases) * len(self.outputs)

    def __iter__(self) -> Iterator[Decision]:
        return (decision for at in range(len(self.cases)) for decision in self._of(at))

    def __repr__(self) -> str:
        return f"<Decisions on {len(self.cases):,} cases: {', '.join(self.outputs)}>"

    def _of(self, at: int) -> list[Decision]:
        found = []
        for output, unit, own, outcome in zip(
            self.outputs, self._units, self._answers, self._outcomes[at], strict=True
        ):
            answer, reason, because, missing, _ = outcome
            if own and not reason and own[at] is not None:
                answer = own[at]
            status: Any = "not_checked" if not self.is_checked else "not_proven" if reason else "proven"
            unit = None if reason or type(answer) is str else unit
            found.append(Decision(self.cases[at], output, answer, unit, status, reason, because, missing))
        return found

    def of(self, case: object, output: str | None = None) -> Decision:
        return self._of(self._cases.position(case))[self._output(output)]

    def result(self, case: object, output: str | None = None) -> Result:
        """The checked Result, with its steps and proof."""
        return self._decider.results(Dossier.of(self._cases, self._cases.position(case)))[self._output(output)]

    def _output(self, output: str | None) -> int:
        if output is None and len(self.outputs) == 1:
            return 0
        if output not in self.outputs:
            raise InputError(f"give one of the outputs: {', '.join(self.outputs)}")
        return self.outputs.index(output)

    def save(self, path: str | os.PathLike[str]) -> None:
        """A row for each case, with the decision, the status and the reason for each output."""
        require_target(path, self._cases.files)
        header = ["case"]
        for output, unit in zip(self.outputs, self._units, strict=True):
            name = f"the {output}" if output in header else output
            header += [f"{name} ({unit})" if unit else name, f"{name} status", f"{name} reason"]
        write_table(path, header, map(self._row, range(len(self.cases))))

    def _row(self, at: int) -> list[Any]:
        row: list[Any] = [self.cases[at]]
        for each in self._of(at):
            row += [
                in_words(each.answer) if isinstance(each.answer, list) else each.answer,
                standing_of(each),
                each.because,
            ]
        return row


def _heading(program: PolicyProgram, question: s.Question) -> tuple[str, str | None]:
    """What a question is called, and the unit of its values."""
    outputs = (each for each in program.signatures.values() if each.role == "output")
    output = dict(zip(program.outputs, outputs, strict=True)).get(question)
    kind = output.value if output else program.asked(question).kind
    return output.name if output else show(question), kind.spelling if kind else None


def standing_of(decision: Decision) -> str:
    """The status in a table: `proven`, or why there is no answer, and whether the kernel has seen it."""
    if decision.status != "not_checked":
        return decision.reason or decision.status
    return f"{decision.reason}, not checked" if decision.reason else "not checked"


def in_words(answer: Answer, unit: str | None = None) -> str:
    after = f" {unit}" if unit else ""
    if isinstance(answer, list):
        return "; ".join(", ".join(map(in_words, row.values())) + after for row in answer) or "none"
    return "" if answer is None else answer if isinstance(answer, str) else show_value(answer) + after


def decide_all(decider: Decider, cases: Cases, check: bool, progress: Progress | None = None) -> Decisions:
    if not check:
        from ankyra.policy.bulk.sharing import decide_in_bulk

        return Decisions(decider, cases, *decide_in_bulk(decider, cases, progress))
    return Decisions(decider, cases, decider.decide(cases, range(len(cases.ids)), progress))
