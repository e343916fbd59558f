"""The solvers. They need no model."""

from ankyra.engine.decider import Decider
from ankyra.engine.reasoner import Reasoner
from ankyra.engine.routing import DEFAULT_TIMEOUT, decide, validate
from ankyra.logic.errors import InputError
from ankyra.logic.problem import Problem, meaning_of
from ankyra.logic.reading import Reader
from ankyra.result import Result

__all__ = ["Decider", "Reasoner", "decide", "solve", "validate"]


def solve(
    theory: str,
    query: str | None = None,
    syntax: str = "ank",
    logic: str = "auto",
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Result:
    """Answers the query, or else the theory's one `?-` question, with a checked proof."""
    reader, meaning = Reader(syntax), meaning_of(logic)
    parsed = reader.theory([(theory, None)])
    if query is None and len(parsed.questions) != 1:
        raise InputError(
            f"the theory asks {len(parsed.questions) or 'no'} questions; give the one to answer as `query`"
        )
    question = parsed.questions[0] if query is None else reader.question(query)
    return decide(Problem(parsed.premises, question, reader.syntax, meaning), timeout)
