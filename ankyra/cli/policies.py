"""`ankyra solve` on a policy."""

from collections.abc import Sequence

from ankyra.cli.common import Output
from ankyra.engine.policies import decide_case
from ankyra.logic.errors import InputError
from ankyra.logic.policy.parser import parse_policy_question
from ankyra.policy import Policy


def solve_policy(
    sources: list[tuple[str, str]],
    query: str | None,
    facts: Sequence[str],
    save: Sequence[str],
    timeout: float,
    output: Output,
) -> None:
    policy = Policy.of_texts(sources)
    questions = policy.questions if query is None else [parse_policy_question(query)]
    if not questions:
        raise InputError("there is no question: give one with --query, or declare an `output`")
    if facts or save:
        raise InputError("a policy takes its case from a second .ank file")
    output.show([decide_case(policy.program, (), question, timeout=timeout) for question in questions])
