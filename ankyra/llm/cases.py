"""The wave loop for a case under a policy. No request depends on whether hypotheses are on."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from ankyra.engine.policies import unread_document
from ankyra.inquiry.cases.inquiry import CaseInquiry
from ankyra.inquiry.cases.query import query_objections
from ankyra.inquiry.cases.vocabulary import vocabulary_of
from ankyra.llm.attempt import Attempt
from ankyra.llm.draft import QUERY, Draft, Entry, Finding
from ankyra.llm.reader import ModelReader, as_data, prompt
from ankyra.llm.waves import Settings, Waves
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.facts import read_fact
from ankyra.logic.policy.parser import parse_policy, parse_policy_question
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.printer import show
from ankyra.logic.problem import Quote
from ankyra.logic.syntax import Question, Statement
from ankyra.result import Result


@dataclass(frozen=True)
class CaseSettings(Settings):
    """`query` is the policy's own, if nobody has put a question into words."""

    program: PolicyProgram
    query: Question | None

    def begin(self, text: str, question: str) -> CaseInquiry:
        return CaseInquiry(self.program, (), text, question, hypotheses=self.hypotheses, timeout=self.timeout)

    def instructions(self, task: str) -> str:
        """All but the task is the same for every request under one policy, so that a provider can cache it."""
        if task == "narrate":
            return prompt(task)
        return f"{prompt('case')}{as_data(vocabulary_of(self.program))}\n\n{prompt(f'case_{task}')}"

    def read(self, reader: ModelReader) -> Result:
        return unread_document(self.program) if self.program.unread else _CaseWaves(reader, self).run()


class _CaseWaves(Waves):
    _settings: CaseSettings

    def _attempt(self, draft: Draft) -> Attempt:
        draft.presupposed = ()
        if query := self._settings.query:
            draft.query = Entry(show(query), "")
        return _CaseAttempt(self._settings.begin(**self._reader.given), draft, self._kept, is_worded=query is None)

    def _new_slips(self, attempt: Attempt) -> list[Finding]:
        return []  # The policy fixes each name's spelling and shape.

    def _doubts(self, draft: Draft, attempt: Attempt, result: Result) -> list[Finding]:
        """A fact that is lost or misread matters even if the proof does not use it, so the look sees them all."""
        if self._look is None or attempt.problem is None:
            return []
        return self._look.examine(attempt, attempt.problem, result, everything=True)

    def _revise(self, draft: Draft, attempt: Attempt, result: Result, findings: list[Finding]) -> Attempt | None:
        """What a case does not give is not asked for: the model could only guess it."""
        return super()._revise(draft, attempt, result, findings) if findings or attempt.inquiry.unread() else None

    def _leeway(self, attempt: Attempt, result: Result) -> dict[str, object]:
        return {}


class _CaseAttempt(Attempt):
    inquiry: CaseInquiry

    def __init__(self, inquiry: CaseInquiry, draft: Draft, kept: Set[Quote], is_worded: bool) -> None:
        self._is_worded = is_worded
        super().__init__(inquiry, draft, kept)

    @cached_property
    def query_wording(self) -> str | None:
        return None if self.asked is None else self.inquiry.glossary.question(self.asked)

    def wording(self, statement: Statement) -> str:
        return self.inquiry.glossary.statement(statement)

    def _statements(self, formula: str) -> Sequence[Statement]:
        written, questions = parse_policy(formula)
        if questions or not written:
            raise TheoryError("expected one or more facts")
        facts: list[Statement] = [each.statement for each in written]  # type: ignore[misc]
        for fact in facts:
            read_fact(self.inquiry.program.signatures, fact)
        return facts

    def _find_omissions(self) -> None:
        """A case may say much for which the policy has no input, or nothing for which it has one."""

    def _find_unused_numbers(self) -> None:
        """Nothing is calculated from the text itself."""

    def _aim(self) -> None:
        try:
            question = parse_policy_question(self.query.formula)
            asked = self.inquiry.program.asked(question)
        except TheoryError as error:
            self.faults.append(Finding(QUERY, f"the query is not in the policy's vocabulary: {error}"))
            return
        self.asked = question
        if self._is_worded:
            self._doubt_query(list(query_objections(asked, self.inquiry.gate)))
        for premise, reason in self.inquiry.begged(asked):
            about = (n for n, quotes in self.quotes.items() if premise.quote in quotes)
            self.faults += [Finding(n, reason) for n in about if premise.statement in self.statements[n]]

    def _findings(self, result: Result) -> Iterator[Finding]:
        if result.reason == "inconsistent":
            yield Finding(None, f"{result.detail}. Mend any fact that misreads the text")
