"""A policy as a library."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ankyra.engine.policies import decide_case, sole_question
from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.logic.collector import collector_paused
from ankyra.logic.errors import InputError, TheoryError, require_string
from ankyra.logic.files import read_text
from ankyra.logic.policy.parser import parse_policy, parse_policy_question
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import SourceFile, Written
from ankyra.logic.problem import Premise
from ankyra.logic.syntax import Question
from ankyra.policy.deciding import Decider, Dossier, Progress
from ankyra.policy.decisions import Decisions, decide_all
from ankyra.policy.documents import read_document
from ankyra.policy.tables.reading import read_cases
from ankyra.result import Result

if TYPE_CHECKING:
    from ankyra.inquiry.cases.inquiry import CaseInquiry


class Policy:
    """`document` is the text that it cites. Raises TheoryError if it is malformed, or if a citation is stale."""

    def __init__(self, text: str, document: str | None = None) -> None:
        written, questions = parse_policy(require_string("policy", text))
        self._open(written, questions, None if document is None else require_string("document", document))

    @classmethod
    def load(cls, *files: str | os.PathLike[str]) -> "Policy":
        """Reads `.ank` files as one policy, and the document that its `source` names."""
        return cls.of_texts((read_text(file), os.fspath(file)) for file in files)

    @classmethod
    def of_texts(cls, sources: Iterable[tuple[str, str]]) -> "Policy":
        """From (text, file name) pairs."""
        parts = [parse_policy(text, file) for text, file in sources]
        written = [each for statements, _ in parts for each in statements]
        policy = cls.__new__(cls)
        policy._open(written, [each for _, questions in parts for each in questions], _document_of(written))
        return policy

    def _open(self, written: list[Written], questions: list[Question], document: str | None) -> None:
        self.program = PolicyProgram(written, document)
        # What is asked when no query is given: the policy's own questions, or else its outputs.
        self.questions = questions or self.program.outputs
        for question in questions:
            self.program.asked(question)

    def asking(self, query: str | None) -> list[Question]:
        """The query, or else all that the policy asks."""
        if query is None and not self.questions:
            raise InputError("there is no question: give a query, or declare an `output`")
        return self.questions if query is None else [parse_policy_question(require_string("query", query))]

    @collector_paused()
    def decide(
        self,
        *cases: object,
        query: str | None = None,
        check: bool = True,
        timeout: float | None = DEFAULT_TIMEOUT,
        progress: Progress | None = None,
    ) -> Decisions:
        """Decides cases from files, lists of dicts or data frames, or from a dict of those by name.

        `timeout` is for each case. Without `check` it is many times as fast, and no decision is `proven`.
        """
        decider = Decider(self.program, self.asking(query), timeout)
        return decide_all(decider, read_cases(self.program, cases), check, progress)

    def solve(
        self,
        case: str | Mapping[str, object] = "",
        query: str | None = None,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> Result:
        """Decides one case: facts in the notation, such as `weight = 22 lb. not allergic.`, or a dict of its inputs."""
        if isinstance(case, Mapping):
            decider = Decider(self.program, [sole_question(self.questions, query)], timeout)
            return decider.results(Dossier.of(read_cases(self.program, [[case]]), 0))[0]
        written, questions = parse_policy(require_string("case", case))
        premises = [Premise(each.statement, place=each.place) for each in written]  # type: ignore[arg-type]
        return decide_case(self.program, premises, sole_question(questions or self.questions, query), timeout=timeout)

    def inquire(
        self,
        text: str,
        question: str | None = None,
        *,
        hypotheses: bool = False,
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> "CaseInquiry":
        """Opens an Inquiry into one case that is given in words."""
        from ankyra.inquiry.cases.inquiry import CaseInquiry

        return CaseInquiry(self.program, self.questions, text, question, hypotheses=hypotheses, timeout=timeout)


def _document_of(written: list[Written]) -> str | None:
    for each in written:
        if type(each.statement) is SourceFile and each.place:
            try:
                return read_document(Path(each.place.file or "").parent / each.statement.path)
            except InputError as error:
                hint = "the citations are checked against it; to do without that, remove this line"
                raise TheoryError(str(error), each.place, hint) from None
    return None
