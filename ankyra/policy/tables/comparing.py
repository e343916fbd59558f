"""Holds a stored result's facts against its case in the tables."""

from collections.abc import Iterable, Sequence

from ankyra.logic.errors import InputError, ProofError
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem
from ankyra.policy.tables.cases import Cases
from ankyra.policy.tables.reading import read_cases


class CaseFiles:
    """Results under one policy share one reading of the files."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files
        self._read: dict[PolicyProgram, Cases] = {}

    def compare(self, problem: Problem, case: object) -> None:
        """Raises ProofError unless they have the same facts. One fact more could be the exception."""
        program = problem.policy
        assert program is not None
        cases = self._read.get(program) or self._read.setdefault(program, read_cases(program, self._files))
        if case is None and len(cases.ids) != 1:
            raise InputError(f"the result does not name its case, and the files have {len(cases.ids):,}")
        try:
            at = 0 if case is None else cases.position(case)
        except InputError as error:
            raise ProofError(f"in the files {error}") from None
        if at in cases.faults:
            raise ProofError(f"the files no longer give case {cases.ids[at]:.100}: {cases.faults[at]}")
        stated, given = _facts(program, problem.premises), _facts(program, cases.premises(at))
        for has, lacks, words in (
            (stated, given, "the result has {}, and the files do not"),
            (given, stated, "the files have {}, and the result does not"),
        ):
            if extra := next((premise for fact, premise in has.items() if fact not in lacks), None):
                raise ProofError(f"in case {cases.ids[at]:.100}, {words.format(show(extra.statement))}")


def _facts(program: PolicyProgram, premises: Iterable[Premise]) -> dict[object, Premise]:
    """By what they mean, so that 1000 g is 1 kg."""
    facts = ((read_fact(program.signatures, each.statement), each) for each in premises)
    return {(signature.name, row, value): premise for (signature, row, value), premise in facts}
