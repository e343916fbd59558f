"""Checks a whole proof, and works out from it everything that a Result may claim."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from ankyra.kernel.cases import Cases, check_cases, logic_of
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.reliance import shaping_hypotheses
from ankyra.kernel.require import require
from ankyra.kernel.rules.argument import Findings, check_argument
from ankyra.kernel.rules.evaluation import View
from ankyra.kernel.rules.reliance import logic_of_rules, used_hypotheses
from ankyra.kernel.rules.tables import Tables
from ankyra.kernel.rules.theory import Theory
from ankyra.kernel.substitution import Substitutions, check_substitution
from ankyra.logic.conditions import ground_literal
from ankyra.logic.core import Core, read_core
from ankyra.logic.core.closed import split_closed
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import ProofError, TheoryError, UnsupportedError
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.program import Program
from ankyra.logic.proof import Argument, Logic, Proof
from ankyra.logic.rules import closed_over
from ankyra.logic.syntax import Closed, Complete, Formula, Value
from ankyra.logic.values import UndefinedError
from ankyra.logic.walk import free_variables

if TYPE_CHECKING:
    from ankyra.kernel.policy import Ruling
    from ankyra.kernel.policy.case import Case

Answer: TypeAlias = Value | list[dict[str, Value]] | None
# The kernel's own reading of a problem, if the engine has had it made already.
Prepared: TypeAlias = "Grounder | Case | None"


@dataclass(frozen=True)
class Verdict:
    """What a proof establishes."""

    answer: Answer
    reason: Literal["independent", "inconsistent", "ambiguous", "incomplete"] | None
    logic: Logic
    hypotheses: tuple[Premise, ...]
    findings: "Findings | Substitutions | Cases | Ruling" = field(repr=False)
    baseline: "Verdict | None" = None
    # In an argument by cases, the problem of the closed strata.
    strata: Problem | None = field(default=None, repr=False)


def check_proof(proof: Proof, deadline: Deadline, prepared: Prepared = None) -> Verdict:
    _check_origins(proof.problem)
    try:
        baseline = None
        if proof.baseline:
            baseline = _verdict(proof.problem.without_hypotheses(), proof.baseline, None, deadline)
            require(baseline.answer is None, "the question is settled without the hypotheses")
        return _verdict(proof.problem, proof.argument, baseline, deadline, prepared)
    except (TheoryError, UnsupportedError, UndefinedError) as error:
        raise ProofError(f"the proof cannot be checked: {error}") from error


def _check_origins(problem: Problem) -> None:
    """Every premise is the user's own, a quote at its exact place, or a labelled hypothesis."""
    source = problem.source
    labels = [premise.label for premise in problem.premises if premise.origin == "hypothesis"]
    require(all(labels) and len(set(labels)) == len(labels), "each hypothesis needs a label of its own")
    own = ("given", "data") if problem.policy else ("given",)
    for premise in problem.premises:
        if source is None and premise.origin in own and premise.quote is None and premise.check is None:
            continue
        # A case's own word for what a policy should conclude is both quoted and a hypothesis.
        cited = premise.origin == "cited" or bool(problem.policy and premise.origin == "hypothesis" and premise.quote)
        require(cited == (premise.quote is not None) == (premise.check is not None), "only a cited premise has a quote")
        require(premise.origin in ("hypothesis", "units") or cited == (source is not None), "a premise has no source")
        require(premise.origin != "data" or ground_literal(premise.statement), "a row of data is not a fact")
    if source is None:
        return
    quotes = [premise.quote for premise in problem.premises if premise.quote]
    for quote in (*quotes, *(aside.quote for aside in source.set_aside)):
        within = 0 <= quote.start < quote.end <= len(source.text)
        require(within and source.text[quote.start : quote.end] == quote.text, f"“{quote.text}” is not in the text")
    if problem.policy:
        return
    declared = {(s.predicate, s.arity) for s in problem.trees() if isinstance(s, Closed | Complete)}
    for predicate, arity in (signature for tree in problem.trees() for signature in closed_over(tree)):
        require((predicate, arity) in declared, f"nothing says that {predicate}/{arity} is complete")


def _verdict(
    problem: Problem, argument: Argument, baseline: Verdict | None, deadline: Deadline, prepared: Prepared = None
) -> Verdict:
    require((argument.method == "policy") == (problem.policy is not None), "only a policy is argued as one")
    require(argument.outcome != "incomplete" or problem.policy, "only a policy has required inputs")
    if problem.policy:
        from ankyra.kernel.policy import check_ruling

        ruling = check_ruling(problem, argument, deadline, None if isinstance(prepared, Grounder) else prepared)
        verdict = Verdict(None, None, "L1", tuple(p for p in problem.premises if p.origin == "hypothesis"), ruling)
    elif argument.method == "substitution":
        verdict = _check_substitution(problem, argument)
    elif argument.method == "cases":
        verdict = _check_cases(problem, argument, deadline, prepared if isinstance(prepared, Grounder) else None)
    else:
        verdict = check_rules(problem, argument, deadline)
    answer: Answer = None
    if argument.outcome == "bindings":
        names = [variable.name.removeprefix("?") for variable in free_variables(problem.question)]
        require(len(set(names)) == len(names), "two variables of the question have one name")
        answer = [dict(zip(names, row, strict=True)) for row in argument.rows]
    elif argument.outcome == "table":
        answer = [{"unknown": unknown, "value": value} for unknown, value in argument.rows]
    elif argument.outcome in ("yes", "no", "value", "option"):
        answer = argument.rows[0][0] if argument.rows else argument.outcome
    reason = (
        argument.outcome if argument.outcome in ("independent", "inconsistent", "ambiguous", "incomplete") else None
    )
    hypotheses = verdict.hypotheses
    if baseline and answer is not None and not hypotheses:
        # Without them it is open, so some are needed, if only for the things that they speak of.
        hypotheses = tuple(premise for premise in problem.premises if premise.origin == "hypothesis")
    return Verdict(answer, reason, verdict.logic, hypotheses, verdict.findings, baseline, verdict.strata)


def check_rules(problem: Problem, argument: Argument, deadline: Deadline) -> Verdict:
    require(argument.method == "rules", "the closed strata need an argument by rules")
    program = Program(problem.premises, problem.syntax, problem.meaning)
    program.require_support(problem.question)
    theory = Theory(problem, program, Tables(), deadline)
    findings = check_argument(theory, argument)
    return Verdict(None, None, logic_of_rules(program), used_hypotheses(theory, program, argument, findings), findings)


def _check_substitution(problem: Problem, argument: Argument) -> Verdict:
    found, applied = check_substitution(problem, argument), {step.premise for step in argument.steps}
    guessed = [(at, p) for at, p in enumerate(problem.premises) if p.origin == "hypothesis"]
    hypotheses = tuple([p for at, p in guessed if at in applied or not isinstance(p.statement, Formula)])
    return Verdict(None, None, "arithmetic", hypotheses, found)


def _check_cases(problem: Problem, argument: Argument, deadline: Deadline, ground: Grounder | None) -> Verdict:
    require(problem.syntax == "ank" and problem.meaning == "classical", "only classical meaning allows cases")
    ground = ground if ground and ground.core.problem is problem and not argument.closed else None
    core, derived, strata, labels = ground.core if ground else read_core(problem, deadline), None, None, set()
    require(core.usage.closes == (argument.closed is not None), "the closed strata, if any, need an argument")
    if argument.closed:
        core, strata = split_closed(core)
        closed = check_rules(strata, argument.closed, deadline)
        labels = {premise.label for premise in closed.hypotheses}
        if argument.closed.outcome == "inconsistent":
            require(argument == Argument("inconsistent", method="cases", closed=argument.closed), "the rules clash")
            hypotheses = tuple(premise for premise in problem.premises if premise.label in labels)
            return Verdict(None, None, logic_of(core), hypotheses, closed.findings)
        derived = derived_for(core, closed)
    cases = check_cases(ground or Grounder(core, derived, deadline), argument)
    return Verdict(None, None, logic_of(core), shaping_hypotheses(core, cases, labels), cases, None, strata)


def derived_for(core: Core, closed: Verdict) -> View:
    """The closed strata's tables. Whatever they hold is a thing, named or computed."""
    assert isinstance(closed.findings, Findings)
    core.usage.constants.update((value, None) for row in closed.findings.rows for value in row)
    return closed.findings.derived.only_derived()
