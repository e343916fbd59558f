"""The outcome of a case under a policy."""

from dataclasses import dataclass

from ankyra.kernel.policy.case import Case
from ankyra.kernel.policy.judging import SURE, Bindings, Cause, Doubt, as_pattern
from ankyra.kernel.require import require
from ankyra.logic.conditions import Row
from ankyra.logic.deadline import Deadline
from ankyra.logic.errors import UnsupportedError
from ankyra.logic.policy.program import Asked
from ankyra.logic.policy.rules import Rule
from ankyra.logic.problem import Problem
from ankyra.logic.proof import Argument, Outcome, Pattern
from ankyra.logic.values import order_key, row_key

_OUTCOMES: dict[str, Outcome] = {"missing": "incomplete", "tie": "ambiguous", "gap": "independent"}


@dataclass(frozen=True)
class Ruling:
    case: Case
    asked: Asked
    argument: Argument
    causes: tuple[Cause, ...] = ()
    violation: tuple[Rule, Bindings] | None = None
    # The checks on what the rules concluded that the case may yet break.
    untested: tuple[Rule, ...] = ()


def check_ruling(problem: Problem, argument: Argument, deadline: Deadline, case: Case | None) -> Ruling:
    program = problem.policy
    assert program is not None
    require((problem.syntax, problem.meaning) == ("ank", "classical"), "a policy has one syntax and one meaning")
    require(not program.unread, "the policy leaves words of its document unread")
    require(all(premise.origin != "units" for premise in problem.premises), "a policy converts units by itself")
    if case is None or case.program is not program or case.premises is not problem.premises:
        case = Case(program, problem.premises, deadline)
    ruling = rule_on(case, program.asked(problem.question))
    require(ruling.argument == argument, "that is not the outcome which the policy gives for this case")
    return ruling


def rule_on(case: Case, asked: Asked) -> Ruling:
    """Raises UnsupportedError if the answer turns on an operation with no meaning."""
    for name in asked.names:
        case.tell_apart(name)
    if case.clash:
        return Ruling(case, asked, Argument("inconsistent", method="policy"))
    case.work_out(asked.groups)
    if violation := case.violation:
        return Ruling(case, asked, Argument("inconsistent", method="policy"), violation=violation)
    outcome, rows, doubt = _answer(case, asked)
    untested = {} if doubt else _untested(case, asked)
    doubt = doubt.union(*untested.values())
    causes = tuple(
        sorted(doubt, key=lambda c: (c.kind, c.subject, [order_key(v) for v in c.pattern if v is not None], repr(c)))
    )
    if causes:
        kinds = {cause.kind for cause in causes}
        if kinds <= {"fault", "gap"} and causes[0].kind == "fault":
            raise UnsupportedError(_fault(case, causes[0], untested))
        outcome, rows = next(named for kind, named in _OUTCOMES.items() if kind in kinds), ()
    return Ruling(case, asked, Argument(outcome, rows=rows, method="policy"), causes, untested=tuple(untested))


def _untested(case: Case, asked: Asked) -> dict[Rule, Doubt]:
    """A dose that must be at most some limit is no answer while the limit is missing."""
    settled = (rule for rule, names in asked.guards if any(case.tables[name].is_settled for name in names))
    doubts = {rule: SURE.union(*(doubt for _, doubt in case.solutions(rule.body, {}))) for rule in settled}
    return {rule: doubt for rule, doubt in doubts.items() if doubt}


def _answer(case: Case, asked: Asked) -> tuple[Outcome, tuple[Row, ...], Doubt]:
    if asked.term is not None:
        value = case.value(asked.term, {})
        return ("no", (), value or SURE) if value is None or type(value) is frozenset else ("value", ((value,),), SURE)
    if not asked.variables:
        truth = case.truth(asked.body, {})
        return "yes" if truth else "no", (), SURE if isinstance(truth, bool) else truth
    rows: set[Row] = set()
    doubts: list[tuple[Pattern, Doubt]] = []
    for bindings, doubt in case.solutions(asked.body, {}):
        row = as_pattern([bindings[name] for name in asked.variables])[0]
        doubts.append((row, doubt)) if doubt else rows.add(row)  # type: ignore[arg-type]
    listed = tuple(sorted(rows, key=row_key))
    return "bindings", listed, SURE.union(*(doubt for row, doubt in doubts if row not in rows))


def _fault(case: Case, cause: Cause, untested: dict[Rule, Doubt]) -> str:
    claims = (claim for claims in case.claims.values() for claim in claims)
    rule = next((c.rule for c in claims if cause in c.doubt or c.gives == {cause}), None)
    rule = rule or next((check for check, doubt in untested.items() if cause in doubt), None)
    return f"in {case.program.name_of(rule.index) if rule else 'the question'}, {cause.subject}"
