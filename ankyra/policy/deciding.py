"""Decides tabled cases one at a time, through the kernel."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from ankyra.engine.policies import decide_questions
from ankyra.kernel.policy import Ruling
from ankyra.kernel.verdict import Answer
from ankyra.logic.collector import collector_paused
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.problem import Premise
from ankyra.logic.syntax import Question
from ankyra.policy.reasons import Reasons
from ankyra.policy.tables.cases import Cases
from ankyra.result import Reason, Result

# Told how many cases are done, and of how many.
Progress: TypeAlias = Callable[[int, int], None]
_CASES_AT_ONCE = 500


class Outcome(NamedTuple):
    """What a table keeps of a Result."""

    answer: Answer
    reason: Reason | None
    because: str
    missing: tuple[str, ...] = ()
    # Whether it may hold of this case alone, as when it quotes the numbers of a division by zero.
    is_private: bool = False


class Dossier(NamedTuple):
    """All that the tables say of one case, and nothing of any other."""

    premises: tuple[Premise, ...]
    fault: str | None = None
    clash: str | None = None

    @classmethod
    def of(cls, cases: Cases, case: int) -> "Dossier":
        fault = cases.faults.get(case)
        return cls(() if fault else cases.premises(case), fault, cases.clashes.get(case))


class Decider:
    def __init__(self, program: PolicyProgram, questions: Sequence[Question], timeout: float | None) -> None:
        self.program, self.questions, self.timeout = program, questions, timeout
        self._reasons = [Reasons(program, program.asked(question)) for question in questions]

    def results(self, dossier: Dossier) -> list[Result]:
        """One for each question."""
        if dossier.fault:
            return [Result.unanswered("unreadable", dossier.fault)] * len(self.questions)
        try:
            found = decide_questions(self.program, dossier.premises, self.questions, self.timeout)
        except TheoryError as error:
            return self.results(Dossier((), error.message))
        return [replace(each, detail=f"{each.detail}: {dossier.clash}") for each in found] if dossier.clash else found

    def outcomes(self, results: Sequence[Result]) -> list[Outcome]:
        found = []
        for result, reasons in zip(results, self._reasons, strict=True):
            if result._verdict and isinstance(ruling := result._verdict.findings, Ruling):
                because, is_private = result.detail or reasons.of(ruling), any(c.kind == "fault" for c in ruling.causes)
            else:
                because, is_private = str(result.detail), result.reason != "unreadable"
            found.append(Outcome(result.answer, result.reason, because, result.missing, is_private))
        return found

    def decide(self, cases: Cases, chosen: Sequence[int], progress: Progress | None) -> list[list[Outcome]]:
        found: list[list[Outcome]] = []
        for start in range(0, len(chosen), _CASES_AT_ONCE):
            with collector_paused():
                found += [
                    self.outcomes(self.results(Dossier.of(cases, at))) for at in chosen[start : start + _CASES_AT_ONCE]
                ]
            if progress:
                progress(len(found), len(chosen))
        return found
