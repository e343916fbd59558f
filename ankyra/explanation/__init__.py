"""Turns a checked proof into numbered steps that a person can follow."""

from ankyra.explanation.cases import CasesExplainer
from ankyra.explanation.lines import Step
from ankyra.explanation.rules import RulesExplainer
from ankyra.explanation.substitution import explain_substitution
from ankyra.kernel.cases import Cases
from ankyra.kernel.substitution import Substitutions
from ankyra.kernel.verdict import Verdict
from ankyra.logic.collector import collector_paused
from ankyra.logic.proof import Proof

__all__ = ["Step", "explain"]


@collector_paused()
def explain(proof: Proof, verdict: Verdict) -> tuple[Step, ...]:
    if isinstance(verdict.findings, Substitutions):
        return explain_substitution(proof, verdict.findings, verdict.hypotheses)
    if isinstance(verdict.findings, Cases):
        return CasesExplainer(proof, verdict.findings, verdict.hypotheses, verdict.strata).explain()
    # An argument by cases ends here only if its closed strata contradict each other.
    argument = proof.argument.closed or proof.argument
    return RulesExplainer(proof.problem, argument, verdict.findings, verdict.hypotheses).explain()
