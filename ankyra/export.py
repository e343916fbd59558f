"""A theory and its question in SMT-LIB, so that another solver can be asked."""

from ankyra.engine import decide
from ankyra.exchange import read_problem
from ankyra.logic.problem import Problem


def export(theory: str, query: str | None = None, syntax: str = "ank") -> str:
    """An SMT-LIB 2.6 script. Raises UnsupportedError for a theory that is not classical."""
    return export_problem(read_problem(theory, query, syntax))


def export_problem(problem: Problem) -> str:
    from ankyra.exchange.smtlib import write_smtlib

    return write_smtlib(problem, lambda part: decide(part).answer)
