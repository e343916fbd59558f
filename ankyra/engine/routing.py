"""Takes a problem to the engine that can decide it, and its proof to the kernel."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeAlias

from ankyra.engine.datalog.database import Database
from ankyra.engine.datalog.prover import open_database, prove
from ankyra.engine.search.prover import prove_by_cases
from ankyra.engine.substitution import prove_by_substitution
from ankyra.kernel.cases.ground import Grounder
from ankyra.logic.collector import collector_paused
from ankyra.logic.core import read_core
from ankyra.logic.core.closed import split_closed
from ankyra.logic.core.terms import has_numbers
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import (
    LimitError,
    ProofError,
    TheoryError,
    TheoryWarning,
    UnsupportedError,
    exhaustion_as_limit,
)
from ankyra.logic.operators import as_call
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.program import Program
from ankyra.logic.proof import Proof
from ankyra.logic.questions import as_meant
from ankyra.logic.rules import concludes_more_than_rules
from ankyra.logic.syntax import TRUE, Atom, Define, Named, Question, Sort, Unknown
from ankyra.logic.values import UndefinedError
from ankyra.logic.walk import subtrees
from ankyra.result import Result

DEFAULT_TIMEOUT = 30
Opener: TypeAlias = Callable[[Program, Question, Deadline], Database]


def validate(premises: Sequence[Premise]) -> None:
    """Raises TheoryError if the statements, in the notation, do not make a well-formed theory. It solves nothing."""
    if not _needs_cases(premises):
        Program(premises, "ank", "classical").check_definitions()
    with suppress(UnsupportedError, LimitError):
        if (core := read_core(Problem(tuple(premises), TRUE))).usage.closes:
            split_closed(core)


def decide(problem: Problem, timeout: float | None = DEFAULT_TIMEOUT, opener: Opener = open_database) -> Result:
    """Decides the problem without its hypotheses, and turns to them only if that leaves the question open."""
    deadline = Deadline(timeout)
    alone = problem.without_hypotheses()
    result = within_limits(lambda: _decide(alone, None, deadline, opener))
    if len(alone.premises) == len(problem.premises) or result.reason not in ("independent", "unsupported"):
        return result
    assisted = within_limits(lambda: _decide(problem, result, deadline, opener))
    return assisted if assisted.reason in (None, "limit") else result


@collector_paused()
def within_limits(attempt: Callable[[], Result]) -> Result:
    """Gives a name to the ways in which a well-formed problem can go unanswered."""
    try:
        with exhaustion_as_limit():
            return attempt()
    except UnsupportedError as error:
        return Result.unanswered("unsupported", str(error))
    except LimitError as error:
        return Result.unanswered("limit", str(error))


def warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, TheoryWarning, stacklevel=2)


def _decide(problem: Problem, baseline: Result | None, deadline: Deadline, opener: Opener) -> Result:
    proof, ground = _prove(problem, deadline, opener)
    if baseline is not None and baseline.proof:
        proof = replace(proof, baseline=baseline.proof.argument)
    try:
        return Result.from_proof(proof, deadline, ground)
    except ProofError as error:
        # The kernel judges a model in an order of its own, and may meet what has no meaning where the search did not.
        if isinstance(error.__cause__, UnsupportedError | UndefinedError):
            raise UnsupportedError(str(error.__cause__)) from None
        raise


def _prove(problem: Problem, deadline: Deadline, opener: Opener) -> tuple[Proof, Grounder | None]:
    """Rules are cheaper, so they go first, unless the theory's form says that they cannot do."""
    allows_cases = problem.syntax == "ank" and problem.meaning == "classical"
    if not (allows_cases and _needs_cases(problem.premises)):
        try:
            return _by_rules(as_meant(problem, is_rules=True), deadline, opener), None
        except UnsupportedError:
            if not allows_cases:
                raise
        except TheoryError:
            calls = (as_call(part) for tree in problem.trees() for part in subtrees(tree))
            if not allows_cases or has_numbers(problem) or not any(calls):
                raise
    problem = as_meant(problem)
    if proof := prove_by_substitution(problem, deadline):
        return proof, None
    core = read_core(problem, deadline)
    warn(list(core.usage.doubts))
    return prove_by_cases(core, lambda strata: _by_rules(strata, deadline, open_database), deadline)


def _needs_cases(premises: Sequence[Premise]) -> bool:
    statements = [premise.statement for premise in premises if type(premise.statement) is not Atom]
    is_declared = any(type(statement) in (Sort, Unknown, Define, Named) for statement in statements)
    return is_declared or any(map(concludes_more_than_rules, statements))


def _by_rules(problem: Problem, deadline: Deadline, opener: Opener) -> Proof:
    program = Program(problem.premises, problem.syntax, problem.meaning)
    warn(program.check_definitions() + program.check_question(problem.question))
    program.require_support(problem.question)
    return prove(problem, opener(program, problem.question, deadline), deadline)
