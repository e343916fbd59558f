"""Turns an argument by rules into numbered steps that a person can follow."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

from ankyra.explanation.lines import Lines, Step, numbered
from ankyra.kernel.rules.argument import Findings, derived_steps
from ankyra.kernel.rules.evaluation import Bindings, Total, facts_used, side_conditions
from ankyra.kernel.rules.goals import Goal
from ankyra.logic.conditions import Relation, ground_literal
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise, Problem
from ankyra.logic.proof import Argument, Model, Pattern
from ankyra.logic.syntax import (
    Aggregate,
    Atom,
    Compare,
    Exists,
    Forall,
    Formula,
    Not,
    Truth,
    Unless,
    Value,
    ValueOf,
    negate,
)
from ankyra.logic.values import OPPOSITE
from ankyra.logic.walk import children, free_variables, rebuild, substitute
from ankyra.logic.wording import clause, term_in_english

_ATOMS_SHOWN = 12

# What a line can stand for: a step of the proof, by its position, or an aggregate.
_Subject: TypeAlias = int | Total


class RulesExplainer(Lines):
    def __init__(
        self, problem: Problem, argument: Argument, findings: Findings, hypotheses: tuple[Premise, ...]
    ) -> None:
        super().__init__(problem)
        self._argument, self._findings, self._hypotheses = argument, findings, hypotheses
        self._line_of: dict[_Subject, int] = {}

    def explain(self) -> tuple[Step, ...]:
        grounds: list[_Subject] = [*self._argument.grounds, *self._totals(self._findings.question)]
        pending: list[tuple[_Subject, list[_Subject] | None]] = [(subject, None) for subject in reversed(grounds)]
        while pending:
            subject, supports = pending.pop()
            if subject in self._line_of:
                continue
            if supports is None:
                supports = self._supports(subject)
                pending += [(subject, supports), *((support, None) for support in reversed(supports))]
            elif isinstance(subject, Total):
                self._line_of[subject] = self._total(subject, self._lines_of(supports))
            else:
                self._line_of[subject] = self._step(subject, self._lines_of(supports))
        relied_on = set(map(id, self._hypotheses))
        for index, premise in enumerate(self.problem.premises if relied_on else ()):
            if id(premise) in relied_on:
                self.premise(index)
        self._conclude(self._lines_of(grounds))
        return tuple(self.lines)

    def _lines_of(self, subjects: list[_Subject]) -> tuple[int, ...]:
        return tuple(sorted({self._line_of[subject] for subject in subjects}))

    def _supports(self, subject: _Subject) -> list[_Subject]:
        if isinstance(subject, int):
            return [*sorted(self._argument.steps[subject].uses), *self._totals([self._findings.steps[subject]])]
        facts = (self._step_of[fact] for solution in subject.solutions for fact in facts_used(solution))
        return [*facts, *self._totals(subject.solutions)]

    @cached_property
    def _step_of(self) -> dict[tuple[Relation, Pattern] | None, int]:
        steps = self._argument.steps
        derived = [index for index, is_derived in enumerate(derived_steps(steps)) if is_derived]
        return {ground_literal(steps[index].formula): index for index in reversed(derived)}

    def _totals(self, solutions: list[Bindings]) -> Iterator[Total]:
        for solution in solutions:
            for goal in side_conditions(solution):
                for term in _aggregates(goal.formula) if isinstance(goal.formula, Compare) else ():
                    yield self._findings.derived.total(term, solution)

    def _step(self, index: int, uses: tuple[int, ...]) -> int:
        step = self._argument.steps[index]
        if step.inference == "suppose":
            return self.add("supposition", f"suppose that {clause(step.formula)}", "supposed", show(step.formula))
        if step.premise is not None:
            rule = self.premise(step.premise)
            if self.problem.premises[step.premise].statement == step.formula:
                return rule
            because, uses = f"by {rule}" + (f", from {numbered(uses)}" if uses else ""), (rule, *uses)
        elif step.inference == "conflict":
            because = f"{numbered(uses)} cannot {'hold' if len(uses) == 1 else 'hold together'}"
        else:
            supposition, contradiction = (self._line_of[used] for used in step.uses)
            because = f"supposing {supposition} led to the contradiction at {contradiction}"
        because += self._since([self._findings.steps[index]])
        return self.add("inference", clause(step.formula), because, show(step.formula), uses)

    def _total(self, total: Total, uses: tuple[int, ...]) -> int:
        value = "has no value" if total.value is None else f"is {show(total.value)}"
        because = f"from {numbered(uses)}, and nothing else that is derived fits" if uses else "nothing derived fits"
        words = term_in_english(substitute(total.term, total.inputs))
        wording = f"{words} {value}"
        self.absences[f"nothing {'else ' * bool(uses)}is derived that counts towards {words}"] = None
        return self.add("aggregate", wording, because + self._since(total.solutions), uses=uses)

    def _conclude(self, uses: tuple[int, ...]) -> None:
        argument, question = self._argument, self.problem.question
        because = f"from {numbered(uses)}" if uses else "by the theory as it stands"
        because += self._since(self._findings.question)
        if argument.outcome == "independent":
            self._leave_open()
        elif isinstance(question, ValueOf):
            self.add("conclusion", f"the value is {show(argument.rows[0][0])}", because, uses=uses)
        elif argument.outcome == "bindings":
            wording = "these are all the answers that follow" if argument.rows else "nothing fits"
            self.add("conclusion", wording, because, uses=uses)
        elif argument.outcome != "inconsistent" and isinstance(question, Formula):
            shown = question if argument.outcome == "yes" else negate(question)
            if [argument.steps[index].formula for index in argument.grounds] != [shown]:
                self.add("conclusion", clause(shown), because, uses=uses)

    def _leave_open(self) -> None:
        question = self.problem.question
        if free_variables(question):
            self.add("conclusion", "no answer follows", "the premises give none")
        elif self.problem.meaning == "one_way":
            self.add("conclusion", "neither it nor its denial is derived", "with the rules read one way only")
        elif isinstance(question, Formula):
            for formula, model in zip((question, negate(question)), self._argument.models, strict=True):
                self.add("conclusion", f"it may be that {clause(formula)}", _world(model))

    def _since(self, solutions: list[Bindings]) -> str:
        """What else the solutions relied on: comparisons, absences, and that different names are different things."""
        reasons = (self._reason(goal, solution) for solution in solutions for goal in side_conditions(solution))
        listed = "; ".join(dict.fromkeys(filter(None, reasons)))
        return f", since {listed}" if listed else ""

    def _reason(self, goal: Goal, solution: Bindings) -> str | None:
        def totalled(tree: Any) -> Any:
            if not isinstance(tree, Aggregate):
                return rebuild(tree, totalled)
            value = self._findings.derived.total(tree, solution).value
            return tree if value is None else value

        formula = totalled(goal.formula) if isinstance(goal.formula, Compare) else goal.formula
        match formula := substitute(formula, {name: solution[name] for name in goal.needs}):
            case Compare("=" | "!=" as symbol, left, right) if isinstance(left, Value) and isinstance(right, Value):
                if (symbol if goal.positive else OPPOSITE[symbol]) == "=":
                    return None
                if isinstance(left, str) and isinstance(right, str):
                    return f"{show(left)} and {show(right)} are different names, taken to be different things"
            case Unless() | Forall() | Exists() if goal.positive or not isinstance(formula, Unless):
                self.absences[clause(formula if goal.positive else Not(formula))] = None
            case Atom(predicate):
                self.absences[clause(Unless(formula))] = None
                return f"{clause(Unless(formula))}, and {predicate} is closed"
            case Truth():
                return None
        return clause(formula if goal.positive else Not(formula))


def _aggregates(tree: object) -> list[Aggregate]:
    """Those that stand in no other."""
    return (
        [tree] if isinstance(tree, Aggregate) else [found for child in children(tree) for found in _aggregates(child)]
    )


def _world(model: Model) -> str:
    added = [show(atom) for atom in model.atoms[:_ATOMS_SHOWN]]
    if len(model.atoms) > _ATOMS_SHOWN:
        added.append(f"{len(model.atoms) - _ATOMS_SHOWN:,} more")
    besides = f", besides {', '.join(added)}" if added else ""
    return f"every premise holds when nothing is true but what is derived{besides}"
