"""A problem in the core of the notation, which the search engine and its kernel read.

The core has no definitions, tuples, sets but those of constants, counted quantifiers or, in a premise, free variables.
Every term has a value: an atom or comparison comes after the conditions under which its terms are defined. A quantifier
ranges over finite sorts only, or over endless ones only. Reading a problem finds every error that needs no solving.
"""

from dataclasses import dataclass

from ankyra.logic.core.formulas import FormulaReader
from ankyra.logic.core.terms import Usage
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import LimitError, TheoryError, UnsupportedError
from ankyra.logic.problem import Problem, describe, located
from ankyra.logic.syntax import TRUE, Binder, Choose, Formula, Term
from ankyra.logic.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Wanted:
    """A question about a term, which has a value only where `defined` holds."""

    term: Term
    defined: Formula


@dataclass(frozen=True, slots=True)
class Core:
    problem: Problem
    vocabulary: Vocabulary
    # One for each premise. A declaration is `true`.
    formulas: tuple[Formula, ...]
    question: Formula | Choose | Wanted
    # The question's free variables, in the order written.
    variables: tuple[Binder, ...]
    usage: Usage


def read_core(problem: Problem, deadline: Deadline | None = None) -> Core:
    """The question must be `as_meant`."""
    vocabulary = Vocabulary(problem.premises)
    reader = FormulaReader(vocabulary, problem, deadline or Deadline())
    formulas: list[Formula] = []
    try:
        for premise in problem.premises:
            try:
                formulas.append(reader.statement(premise.statement) or TRUE)
            except TheoryError as error:
                raise located(premise, error.message, error.hint) from None
            except UnsupportedError as error:
                raise UnsupportedError(f"in {describe(premise)}, {error}") from None
        try:
            question, defined, variables = reader.question(problem.question)
        except TheoryError as error:
            raise TheoryError(f"in the question: {error.message}", hint=error.hint) from None
    except RecursionError:
        raise LimitError("the definitions are nested too deeply") from None
    reader.usage.finish()
    asked = question if defined is None else Wanted(question, defined)
    return Core(problem, vocabulary, tuple(formulas), asked, variables, reader.usage)
