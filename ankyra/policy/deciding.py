"""Decides tabled cases one at a time, through the kernel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ankyra.engine.policies import decide_case
from ankyra.kernel.policy import Ruling
from ankyra.kernel.verdict import Answer
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.problem import Premise
from ankyra.logic.syntax import Question
from ankyra.policy.reasons import Reasons
from ankyra.policy.tables.cases import Cases
from ankyra.result import Reason, Result


class Outcome(NamedTuple):
    """What a table keeps of a Result."""

    answer: Answer
    reason: Reason | None
    because: str
    missing: tuple[str, ...] = ()


class Dossier(NamedTuple):
    """All that the tables say of one case, and nothing of any other."""

    premises: tuple[Premise, ...]
    fault: str | None = None
    clash: str | None = None

    @classmethod
    def of(cls, cases: Cases, case: int) -> "Dossier":
        return cls(cases.premises(case), cases.faults.get(case), cases.clashes.get(case))


class Decider:
    def __init__(self, program: PolicyProgram, questions: Sequence[Question], timeout: float | None) -> None:
        self.program, self.questions, self.timeout = program, questions, timeout
        self._reasons = [Reasons(program, program.asked(question)) for question in questions]

    def results(self, dossier: Dossier) -> list[Result]:
        """One for each question."""
        if dossier.fault:
            return [Result.unanswered("unreadable", dossier.fault)] * len(self.questions)
        try:
            found = [decide_case(self.program, dossier.premises, each, timeout=self.timeout) for each in self.questions]
        except TheoryError as error:
            return self.results(Dossier((), error.message))
        return [replace(each, detail=f"{each.detail}: {dossier.clash}") for each in found] if dossier.clash else found

    def outcomes(self, results: Sequence[Result]) -> list[Outcome]:
        return [
            Outcome(result.answer, result.reason, result.detail or reasons.of(_ruling(result)), result.missing)
            for result, reasons in zip(results, self._reasons, strict=True)
        ]


def _ruling(result: Result) -> Ruling:
    findings = result._verdict.findings if result._verdict else None
    assert isinstance(findings, Ruling)
    return findings
