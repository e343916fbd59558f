"""Gives each case the kernel's outcome for the first case that goes its way."""

from collections.abc import Sequence

from ankyra.kernel.verdict import Answer
from ankyra.logic.collector import collector_paused
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError, TheoryError, UnsupportedError
from ankyra.policy.bulk.running import Run
from ankyra.policy.deciding import Decider, Outcome, Progress
from ankyra.policy.tables.cases import Cases

# The engine has this share of the time that the cases would have one by one, and at least that of one.
_CASES_PER_TIMEOUT = 10_000


@collector_paused()
def decide_in_bulk(
    decider: Decider, cases: Cases, progress: Progress | None
) -> tuple[list[list[Outcome]], Sequence[Sequence[Answer] | None]]:
    """The outcomes by case, and by question any values that are each case's own."""
    program, size = decider.program, len(cases.ids)
    deadline = Deadline(decider.timeout and decider.timeout * max(1, size / _CASES_PER_TIMEOUT))
    try:
        run = Run(program, list(map(program.asked, decider.questions)), cases, deadline)
    except (LimitError, TheoryError, UnsupportedError):
        # The kernel has every rule that a policy can. And one case may be to blame, which must spoil no other.
        return decider.decide(cases, range(size), progress), []
    leaders = run.leaders()
    first = list(dict.fromkeys(leaders))
    in_cases = progress and (lambda done, ways: progress(size * done // ways, size))
    shared = dict(zip(first, decider.decide(cases, first, in_cases), strict=True))
    outcomes = list(map(shared.__getitem__, leaders))
    if private := {case for case, found in shared.items() if any(each.is_private for each in found)}:
        others = [case for case, leader in enumerate(leaders) if leader in private and case != leader]
        for case, found in zip(others, decider.decide(cases, others, None), strict=True):
            outcomes[case] = found
    return outcomes, run.answers()
