"""Turns a checked proof into numbered steps that a person can follow."""

from typing import NamedTuple

from ankyra.explanation.cases import CasesExplainer
from ankyra.explanation.lines import Step
from ankyra.explanation.rules import RulesExplainer
from ankyra.explanation.substitution import explain_substitution
from ankyra.kernel.cases import Cases
from ankyra.kernel.rules.argument import Findings
from ankyra.kernel.substitution import Substitutions
from ankyra.kernel.verdict import Verdict
from ankyra.logic.collector import collector_paused
from ankyra.logic.printer import show
from ankyra.logic.proof import Proof
from ankyra.logic.syntax import Variable

__all__ = ["Explanation", "Step", "explain"]


class Explanation(NamedTuple):
    steps: tuple[Step, ...] = ()
    # What the outcome takes to be false because nothing says otherwise.
    absences: tuple[str, ...] = ()


@collector_paused()
def explain(proof: Proof, verdict: Verdict) -> Explanation:
    findings, closed = verdict.findings, proof.argument.closed
    if isinstance(findings, Substitutions):
        return Explanation(explain_substitution(proof, findings, verdict.hypotheses))
    if isinstance(findings, Cases):
        findings.evidence.ground.deadline.lift()  # The steps may be wanted long after the answer was found.
        tables = (
            relation.literal(tuple(Variable("?") if value is None else value for value in pattern))
            for relation, pattern in (closed.complete if closed else ())
        )
        absences = tuple(f"nothing fits {show(table)} but what is derived" for table in tables)
        return Explanation(CasesExplainer(proof, findings, verdict.hypotheses, verdict.strata).explain(), absences)
    if isinstance(findings, Findings):
        # An argument by cases ends here only if its closed strata contradict each other.
        rules = RulesExplainer(proof.problem, closed or proof.argument, findings, verdict.hypotheses)
        return Explanation(rules.explain(), tuple(rules.absences))
    from ankyra.explanation.policy import PolicyExplainer

    policy = PolicyExplainer(proof.problem, findings)
    return Explanation(policy.explain(), tuple(policy.absences))
