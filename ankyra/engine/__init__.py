"""The solvers. They need no model."""

from ankyra.engine.change import Change
from ankyra.engine.decider import Decider
from ankyra.engine.reasoner import Reasoner
from ankyra.engine.routing import DEFAULT_TIMEOUT, decide, validate, within_limits
from ankyra.exchange import read_problem
from ankyra.logic.policy import is_policy
from ankyra.logic.problem import meaning_of
from ankyra.result import Result

__all__ = ["Change", "Decider", "Reasoner", "decide", "solve", "validate"]


def solve(
    theory: str,
    query: str | None = None,
    syntax: str = "ank",
    logic: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Result:
    """Answers the query, or else the theory's one `?-` question, with a checked proof."""
    if syntax == "ank" and isinstance(theory, str) and is_policy(theory):
        from ankyra.engine.policies import solve_policy

        meaning_of(logic)
        return within_limits(lambda: solve_policy(theory, query, timeout))
    return within_limits(lambda: decide(read_problem(theory, query, syntax, logic), timeout))
