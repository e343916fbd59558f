"""How a problem's statements are put into English."""

from typing import Any

from ankyra.kernel.verdict import Verdict
from ankyra.logic.problem import Problem
from ankyra.logic.syntax import Question
from ankyra.logic.wording import in_english, question_in_english


class Wording:
    def statement(self, statement: Any) -> str:
        return in_english(statement)

    def question(self, question: Question) -> str:
        return question_in_english(question)

    def findings(self, verdict: Verdict) -> dict[str, Any]:
        """The fields of a Result that only this kind of problem has."""
        return {}


def wording_for(problem: Problem) -> Wording:
    if problem.policy is None:
        return Wording()
    from ankyra.explanation.glossary import Glossary

    return Glossary(problem.policy)
