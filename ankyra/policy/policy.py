"""A policy as a library."""

import os
from collections.abc import Iterable
from pathlib import Path

from ankyra.engine.policies import decide_case, sole_question
from ankyra.engine.routing import DEFAULT_TIMEOUT
from ankyra.logic.errors import InputError, TheoryError, require_string
from ankyra.logic.files import read_text
from ankyra.logic.policy.parser import parse_policy
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.policy.syntax import SourceFile, Written
from ankyra.logic.problem import Premise
from ankyra.logic.syntax import Question
from ankyra.policy.documents import read_document
from ankyra.result import Result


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

    def solve(self, case: str = "", query: str | None = None, *, timeout: float | None = DEFAULT_TIMEOUT) -> Result:
        """Decides one case, given as facts in the notation, such as `weight = 22 lb. not allergic.`"""
        written, questions = parse_policy(require_string("case", case))
        premises = [Premise(each.statement, place=each.place) for each in written]  # type: ignore[arg-type]
        return decide_case(self.program, premises, sole_question(questions or self.questions, query), timeout=timeout)


def _document_of(written: list[Written]) -> str | None:
    for each in written:
        if type(each.statement) is SourceFile and each.place:
            try:
                return read_document(Path(each.place.file or "").parent / each.statement.path)
            except InputError as error:
                hint = "the citations are checked against it; to do without that, remove this line"
                raise TheoryError(str(error), each.place, hint) from None
    return None
