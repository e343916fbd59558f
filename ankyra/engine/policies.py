"""Decides one case under a policy, with only those hypotheses that its answer needs."""

from collections.abc import Sequence
from contextlib import suppress

from ankyra.engine.routing import DEFAULT_TIMEOUT, within_limits
from ankyra.kernel.policy import Ruling, rule_on
from ankyra.kernel.policy.case import Case
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import InputError, LimitError, UnsupportedError, exhaustion_as_limit
from ankyra.logic.policy.parser import parse_policy, parse_policy_question
from ankyra.logic.policy.program import PolicyProgram
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem, Source
from ankyra.logic.proof import Proof
from ankyra.logic.syntax import Complete, Question
from ankyra.result import Result

_UNREAD_SHOWN = 5


def decide_case(
    program: PolicyProgram,
    premises: Sequence[Premise],
    question: Question,
    source: Source | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Result:
    """Raises TheoryError if the question or a premise is not in the policy's vocabulary."""
    deadline, asked = Deadline(timeout), program.asked(question)
    if program.unread:
        return unread_document(program)

    def ruling_with(kept: Sequence[Premise]) -> Ruling:
        return rule_on(Case(program, tuple(kept), deadline), asked)

    def attempt() -> Result:
        ruling, baseline = ruling_with(premises), None
        for hypothesis in (each for each in reversed(premises) if each.origin == "hypothesis"):
            try:
                fewer = ruling_with([each for each in ruling.case.premises if each is not hypothesis])
            except UnsupportedError:
                continue
            ruling = fewer if (fewer.argument, fewer.causes) == (ruling.argument, ruling.causes) else ruling
        kept = tuple(ruling.case.premises)
        if guesses := [each for each in kept if each.origin == "hypothesis"]:
            baseline = ruling_with([each for each in kept if each.origin != "hypothesis"])
            if not baseline.causes:
                stated = ", ".join(show(each.statement) for each in guesses if type(each.statement) is not Complete)
                if not stated:
                    return _checked(baseline, source, deadline)
                return Result.unanswered("ambiguous", f"the case states {stated}, and the policy's rules say otherwise")
        return _checked(ruling, source, deadline, baseline)

    return within_limits(attempt)


def decide_questions(
    program: PolicyProgram, facts: tuple[Premise, ...], questions: Sequence[Question], timeout: float | None
) -> list[Result]:
    """As `decide_case` for each question, where no premise is a hypothesis. The case is worked out just once."""
    deadline = Deadline(timeout)
    with suppress(LimitError, UnsupportedError), exhaustion_as_limit():
        if not program.unread:
            case = Case(program, facts, deadline)
            return [_checked(rule_on(case, program.asked(question)), None, deadline) for question in questions]
    return [decide_case(program, facts, question, timeout=timeout) for question in questions]


def unread_document(program: PolicyProgram) -> Result:
    """The outcome of every case, while the policy leaves words of its document unread."""
    unread = program.unread
    listed = "; ".join(f"“{' '.join(quote.text.split()):.200}”" for quote in unread[:_UNREAD_SHOWN])
    more = f"; and {len(unread) - _UNREAD_SHOWN:,} more" * (len(unread) > _UNREAD_SHOWN)
    return Result.unreadable(f"the policy neither cites nor skips {listed}{more}", program.text or "", unread)


def _checked(ruling: Ruling, source: Source | None, deadline: Deadline, baseline: Ruling | None = None) -> Result:
    case = ruling.case
    problem = Problem(tuple(case.premises), ruling.asked.written, source=source, policy=case.program)
    return Result.from_proof(Proof(problem, ruling.argument, baseline.argument if baseline else None), deadline, case)


def sole_question(questions: Sequence[Question], query: str | None) -> Question:
    if query is not None:
        return parse_policy_question(query)
    if len(questions) != 1:
        raise InputError(
            f"the policy has {len(questions) or 'no'} questions or outputs; give the one to answer as `query`"
        )
    return questions[0]


def solve_policy(theory: str, query: str | None, timeout: float | None) -> Result:
    """The text holds both the policy and the case."""
    written, questions = parse_policy(theory)
    program = PolicyProgram(written)
    return decide_case(program, (), sole_question(questions or program.outputs, query), timeout=timeout)
