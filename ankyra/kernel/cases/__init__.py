"""Checks an argument by cases: for first-order formulas, puzzles and arithmetic."""

from dataclasses import dataclass

from ankyra.kernel.cases.evidence import Evidence, Refutation
from ankyra.kernel.cases.ground import Grounder
from ankyra.kernel.cases.steps import Line, Steps
from ankyra.kernel.require import require
from ankyra.logic.core import Core
from ankyra.logic.proof import Argument, Logic


@dataclass
class Cases:
    """What the check found, for an explanation to tell."""

    lines: list[Line]
    evidence: Evidence
    # How many of its findings the outcome rests on. The rest are for the remarks.
    answered: int
    # One bit for each premise that a refutation behind the outcome rests on.
    premises: int
    # The terms at which something general is applied, or that are answers.
    named: set[object]
    # For a conflict: whether a model shows, of each premise in it, that the others do not clash without it.
    minimal: bool


def check_cases(ground: Grounder, argument: Argument) -> Cases:
    for premise in range(len(ground.core.formulas)):
        ground.instances(premise)
    ground.is_reading_steps = True
    lines = Steps(ground, argument.steps).lines
    ground.is_reading_steps = False
    require(not argument.complete, "an argument by cases has no tables of its own")
    require(all(0 <= at < len(lines) and lines[at].claim == {} for at in argument.grounds), "a ground is not `false`")
    refutations = [Refutation(at, lines[at].premises, lines[at].suppositions) for at in argument.grounds]
    evidence = Evidence(ground, argument.models, refutations)
    outcome, rows = evidence.answer()
    require(outcome == argument.outcome, f"its models and refutations give {outcome}, not {argument.outcome}")
    require(rows == argument.rows, "its models and refutations give another answer")
    answered, premises = len(evidence.findings), 0
    for finding in evidence.findings:
        premises |= finding.witness.premises if isinstance(finding.witness, Refutation) else 0
    for remark in argument.remarks:
        require(outcome == "independent" and evidence.must(ground.formula(remark, {})), "a remark does not follow")
    minimal = outcome == "inconsistent" and bool(argument.models)
    for index in (index for index in range(premises.bit_length() * minimal) if premises >> index & 1):
        evidence.dropped = ~premises | 1 << index
        require(any(map(evidence.fits, evidence.worlds)), "no model shows that the conflict needs each of its premises")
    terms = (*(step.terms for step in argument.steps if step.inference == "instance"), *rows)
    return Cases(lines, evidence, answered, premises, {term for row in terms for term in row}, minimal)


def logic_of(core: Core) -> Logic:
    sorts = {unknown.sort for unknown in core.vocabulary.unknowns.values()}
    if "real" in sorts or ("int" in sorts and not core.vocabulary.sorts):
        return "arithmetic"
    return "csp" if core.vocabulary.sorts else "L2"
