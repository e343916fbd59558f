"""Turns a checked proof into numbered steps that a person can follow."""

from dataclasses import dataclass
from typing import Literal

from ankyra.kernel.evaluation import Bindings, side_conditions
from ankyra.kernel.verdict import Verdict
from ankyra.logic.printer import show
from ankyra.logic.problem import MeaningCheck, Premise
from ankyra.logic.proof import Model, Proof
from ankyra.logic.proof_writer import show_premise
from ankyra.logic.syntax import FALSE, TRUE, Atom, Compare, Formula, Not, Term, Unless, Value, ValueOf, negate
from ankyra.logic.values import OPPOSITE
from ankyra.logic.walk import free_variables, substitute
from ankyra.logic.wording import clause, in_english

_ATOMS_SHOWN = 12
_ORIGINS = {"given": "given", "data": "a row of the data", "cited": "from the text"}


@dataclass(frozen=True, slots=True)
class Step:
    """One line of an explanation. `uses` are the numbers of earlier lines."""

    number: int
    kind: Literal["premise", "hypothesis", "supposition", "inference", "conclusion"]
    wording: str
    because: str
    formula: str | None = None
    uses: tuple[int, ...] = ()
    quote: str | None = None
    check: MeaningCheck | None = None

    def __str__(self) -> str:
        return f"{self.number}. {self.wording} ({self.because}{f': “{self.quote}”' if self.quote else ''})"


def explain(proof: Proof, verdict: Verdict) -> tuple[Step, ...]:
    return _Explainer(proof, verdict).explain()


def _numbers(numbers: tuple[int, ...]) -> str:
    return ", ".join(map(str, numbers))


class _Explainer:
    def __init__(self, proof: Proof, verdict: Verdict) -> None:
        self._problem, self._argument, self._verdict = proof.problem, proof.argument, verdict
        self._lines: list[Step] = []
        self._line_of_premise: dict[int, int] = {}
        self._line_of_step: dict[int, int] = {}

    def explain(self) -> tuple[Step, ...]:
        for index in self._verdict.used_steps:
            self._line_of_step[index] = self._step(index)
        relied_on = set(map(id, self._verdict.hypotheses))
        for index, premise in enumerate(self._problem.premises if relied_on else ()):
            if id(premise) in relied_on:
                self._premise(index)
        self._conclude()
        return tuple(self._lines)

    def _add(self, *fields: object, **named: object) -> int:
        self._lines.append(Step(len(self._lines) + 1, *fields, **named))  # type: ignore[arg-type]
        return len(self._lines)

    def _premise(self, index: int) -> int:
        if index not in self._line_of_premise:
            premise: Premise = self._problem.premises[index]
            self._line_of_premise[index] = self._add(
                "hypothesis" if premise.origin == "hypothesis" else "premise",
                in_english(premise.statement),
                _ORIGINS.get(premise.origin, f"hypothesis {premise.label}"),
                show_premise(premise, self._problem.syntax),
                quote=premise.quote and premise.quote.text,
                check=premise.check,
            )
        return self._line_of_premise[index]

    def _step(self, index: int) -> int:
        step = self._argument.steps[index]
        uses = tuple(dict.fromkeys(self._line_of_step[used] for used in step.uses))
        if step.inference == "suppose":
            return self._add("supposition", f"suppose that {clause(step.formula)}", "supposed", show(step.formula))
        if step.premise is not None:
            rule = self._premise(step.premise)
            if self._problem.premises[step.premise].statement == step.formula:
                return rule
            because, uses = f"by {rule}" + (f", from {_numbers(uses)}" if uses else ""), (rule, *uses)
        elif step.inference == "conflict":
            because = f"{_numbers(uses)} cannot {'hold' if len(uses) == 1 else 'hold together'}"
        else:
            because = f"supposing {uses[0]} led to the contradiction at {uses[1]}"
        because += _since([self._verdict.findings.steps[index]])
        return self._add("inference", clause(step.formula), because, show(step.formula), uses)

    def _conclude(self) -> None:
        argument, question = self._argument, self._problem.question
        uses = tuple(sorted({self._line_of_step[index] for index in argument.grounds}))
        because = f"from {_numbers(uses)}" if uses else "by the theory as it stands"
        because += _since(self._verdict.findings.question)
        if argument.outcome == "independent":
            self._leave_open()
        elif isinstance(question, ValueOf):
            self._add("conclusion", clause(Compare("=", question.term, argument.rows[0][0])), because, uses=uses)
        elif argument.outcome == "bindings":
            self._add("conclusion", "no other binding follows" if argument.rows else "nothing fits", because, uses=uses)
        elif argument.outcome != "inconsistent" and isinstance(question, Formula):
            shown = question if argument.outcome == "yes" else negate(question)
            if [argument.steps[index].formula for index in argument.grounds] != [shown]:
                self._add("conclusion", clause(shown), because, uses=uses)

    def _leave_open(self) -> None:
        question = self._problem.question
        if free_variables(question):
            self._add("conclusion", "no binding follows", "the rules give none")
        elif self._problem.meaning == "one_way":
            self._add("conclusion", "neither it nor its denial is derived", "with the rules read one way only")
        elif isinstance(question, Formula):
            for formula, model in zip((question, negate(question)), self._argument.models, strict=True):
                self._add("conclusion", f"it may be that {clause(formula)}", _world(model))


def _world(model: Model) -> str:
    added = [show(atom) for atom in model.atoms[:_ATOMS_SHOWN]]
    if len(model.atoms) > _ATOMS_SHOWN:
        added.append(f"{len(model.atoms) - _ATOMS_SHOWN:,} more")
    return "every premise holds if what is derived is all that is true" + (
        f", besides {', '.join(added)}" if added else ""
    )


def _since(solutions: list[Bindings]) -> str:
    """What else the solutions relied on: comparisons, absences, and that different names are different things."""
    reasons: dict[str, None] = {}
    for bindings in solutions:
        for goal in side_conditions(bindings):
            values: dict[str, Term] = {name: bindings[name] for name in goal.needs if name in bindings}
            if reason := _reason(substitute(goal.formula, values), goal.positive):
                reasons[reason] = None
    return f", since {'; '.join(reasons)}" if reasons else ""


def _reason(formula: Formula, positive: bool) -> str | None:
    match formula:
        case Compare(symbol, str() as one, str() as other) if (symbol if positive else OPPOSITE[symbol]) == "!=":
            return f"{show(one)} and {show(other)} are different names, taken to be different things"
        case Compare(_, left, right) if left == right and isinstance(left, Value):
            return None
        case Atom():
            return f"{clause(Unless(formula))}, and {formula.predicate} is closed"
    return None if formula in (TRUE, FALSE) else clause(formula if positive else Not(formula))
