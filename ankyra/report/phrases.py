"""The words for an outcome, which the terminal and the page share. None of it is escaped."""

from collections.abc import Iterator
from datetime import date

from ankyra.logic.printer import show_value
from ankyra.logic.problem import Problem
from ankyra.result import Result

REASONS = {
    "independent": "no answer follows from the premises",
    "inconsistent": "the premises contradict each other",
    "ambiguous": "there is no one answer",
    "incomplete": "something that is needed is missing",
    "unreadable": "the text could not be read with certainty",
    "unsupported": "no solver here decides this",
    "limit": "a limit was reached",
}
CHECKS = {
    "grammar": "read by the built-in grammar",
    "words": "matched by their words only",
    "second_look": "confirmed by a second look",
    "unchecked": "NOT checked",
}
NARRATION = "In words (written by the model, and not checked)"


def answers(result: Result) -> list[str]:
    answer = result.answer
    if isinstance(answer, list):
        rows = (", ".join(f"{name} = {show_value(value)}" for name, value in row.items()) for row in answer)
        if result.proof and result.proof.argument.outcome == "table":
            rows = (f"{row['unknown']} = {show_value(row['value'])}" for row in answer)
        return list(rows) or ["nothing fits"]
    if answer is None:
        return ["none"]
    return [f"{answer if isinstance(answer, str | date) else show_value(answer)} {result.unit or ''}".rstrip()]


def details(result: Result) -> Iterator[str]:
    if result.detail:
        yield from result.detail.splitlines()
    elif result.reason == "ambiguous" and result.proof:
        yield result.steps[-1].wording


def without_hypotheses(result: Result) -> str:
    alone = REASONS[result.without_hypotheses] if result.without_hypotheses else "there is no answer"
    return f"Without {'them' if result.hypotheses[1:] else 'it'}, {alone}."


def checked(result: Result, problem: Problem) -> str:
    meaning = "rules read one way only" if problem.meaning == "one_way" else "classical meaning"
    if problem.syntax == "datalog":
        meaning = "every predicate closed"
    elif problem.policy:
        meaning = "the policy's rules as written"
    return f"Checked by the kernel ({result.logic}, {meaning})."
