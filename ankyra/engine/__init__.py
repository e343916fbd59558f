"""The solvers. They need no model."""

from ankyra.engine.change import Change
from ankyra.engine.decider import Decider
from ankyra.engine.reasoner import Reasoner
from ankyra.engine.routing import DEFAULT_TIMEOUT, decide, validate
from ankyra.exchange import read_problem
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
    return decide(read_problem(theory, query, syntax, logic), timeout)
