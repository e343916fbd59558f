"""The formats of other reasoners: TPTP is read, and SMT-LIB is written."""

from ankyra.logic.errors import InputError
from ankyra.logic.problem import Problem, meaning_of
from ankyra.logic.reading import Reader

SYNTAXES = ("ank", "datalog", "tptp")


def reader_for(syntax: str) -> Reader:
    if syntax not in SYNTAXES:
        raise InputError(f'syntax must be "ank", "datalog" or "tptp", not {syntax!r}')
    if syntax != "tptp":
        return Reader(syntax)
    from ankyra.exchange.tptp import TptpReader

    return TptpReader()


def read_problem(theory: str, query: str | None, syntax: str, logic: str = "auto") -> Problem:
    """The question is the query, or else the theory's one `?-` question."""
    reader, meaning = reader_for(syntax), meaning_of(logic)
    parsed = reader.theory([(theory, None)])
    if query is None and len(parsed.questions) != 1:
        raise InputError(
            f"the theory asks {len(parsed.questions) or 'no'} questions; give the one to answer as `query`"
        )
    question = parsed.questions[0] if query is None else reader.question(query)
    return Problem(parsed.premises, question, reader.syntax, meaning)
