"""The ledger: which hypotheses may stand beside the cited theory, for the goal at hand."""

from collections.abc import Sequence

from ankyra.engine import Decider
from ankyra.inquiry.cited import CitedTheory, Signature, definitions
from ankyra.inquiry.guesses import Individuals, guesses
from ankyra.logic.errors import TheoryError
from ankyra.logic.problem import Meaning, Premise, Problem
from ankyra.logic.rules import closed_over
from ankyra.logic.syntax import (
    TRUE,
    And,
    Atom,
    Binder,
    Closed,
    Complete,
    Forall,
    Formula,
    Implies,
    Not,
    Question,
    Statement,
)
from ankyra.logic.walk import free_variables, substitute
from ankyra.result import Result


class Ledger:
    """A hypothesis is judged again whenever the theory or the goal changes, so the order of proposals gains nothing."""

    def __init__(self, cited: CitedTheory, individuals: Individuals, meaning: Meaning, timeout: float | None) -> None:
        self._cited, self._individuals, self._meaning, self._timeout = cited, individuals, meaning, timeout
        self._decider = Decider()
        self._goal: Question | None = None
        self._labels: dict[Statement, str] = {}
        self._proposed: dict[Statement, None] = {}
        self._standing: list[Statement] = []
        self._reviewed: tuple[int, Question | None] = (0, None)
        self._decides_goal: dict[Statement, bool] = {}
        # Once the solver has met a limit, it is not run again until the theory or the goal changes.
        self._limit: Result | None = None

    def aim_at(self, goal: Question) -> None:
        if goal != self._goal:
            self._goal, self._decides_goal = goal, {}

    def label(self, statement: Statement) -> str:
        return self._labels.setdefault(statement, f"H{len(self._labels) + 1}")

    def premises(self) -> list[Premise]:
        """The hypotheses that stand, with "nothing is missing from p" wherever an absence needs it."""
        self._review()
        declared = {(s.predicate, s.arity) for s in self._standing if isinstance(s, Closed | Complete)}
        consulted: dict[Signature, None] = dict(self._cited.consulted)
        for tree in (*self._standing, self._goal or TRUE):
            consulted.update(dict.fromkeys(closed_over(tree)))
        closing = [Complete(*key) for key in consulted if key not in declared and key not in self._cited.declared]
        found = [Premise(s, "hypothesis", label=self.label(s)) for s in (*closing, *self._standing)]
        return sorted(found, key=lambda premise: int(str(premise.label)[1:]))

    def holds(self, statement: Statement) -> bool:
        return any(premise.statement == statement for premise in self.premises())

    def follows(self, statement: Statement) -> bool:
        """Whether the theory and the standing hypotheses already give the statement."""
        if self._is_cited(statement):
            return True
        if not isinstance(statement, Formula):
            return False
        self._review()
        supposed, conclusion = _instance(statement)
        try:
            return self._decide([*self._theory(self._standing), *supposed], conclusion).answer == "yes"
        except TheoryError:
            return False

    def enter(self, statement: Statement) -> str | None:
        """Adds the hypothesis, or returns why it cannot be one."""
        self._review()
        objection = self._objection(statement) or self._conflict([*self._standing, statement])
        if objection is None:
            self._proposed[statement] = None
            self._standing.append(statement)
        return objection

    def _review(self) -> None:
        state = (len(self._cited.premises), self._goal)
        if state != self._reviewed:
            self._reviewed, self._limit = state, None
            fit = [statement for statement in self._proposed if not self._is_cited(statement)]
            self._standing = self._consistent([], [statement for statement in fit if not self._objection(statement)])

    def _consistent(self, kept: list[Statement], candidates: list[Statement]) -> list[Statement]:
        """`kept`, and each candidate that is consistent with all before it. Halving finds the few that are not."""
        if not candidates or not self._conflict([*kept, *candidates]):
            return [*kept, *candidates]
        if len(candidates) == 1:
            return kept
        middle = len(candidates) // 2
        return self._consistent(self._consistent(kept, candidates[:middle]), candidates[middle:])

    def _objection(self, statement: Statement) -> str | None:
        if isinstance(statement, Closed | Complete):
            return None
        if not isinstance(statement, Formula):
            return "a declaration describes this case, and needs a quote"
        if guess := next(guesses(statement, self._individuals, self._goal), None):
            return guess
        if self._goal is not None and statement not in self._decides_goal:
            try:
                alone = self._decide(
                    [*(premise.statement for premise in self._cited.background), statement], self._goal
                )
            except TheoryError as error:
                return malformed(error)
            if alone.reason == "limit":
                return f"it could not be shown in time that it leaves the goal open: {alone.detail}"
            self._decides_goal[statement] = alone.answer is not None
        if self._decides_goal.get(statement):
            return "it decides the question on its own, whatever the text says; a hypothesis may only bridge a gap"
        return None

    def _conflict(self, hypotheses: Sequence[Statement]) -> str | None:
        try:
            result = self._decide(self._theory(hypotheses), TRUE)
        except TheoryError as error:
            return malformed(error)
        if result.reason == "inconsistent":
            return "with it, the theory contradicts itself; make it narrower, or leave it out"
        # Equations may turn linear only once several hypotheses are in. An answer shows them all consistent.
        if result.reason == "unsupported" and self._decide(self._theory([]), TRUE).reason == "unsupported":
            return None
        if result.answer is None:
            return f"it could not be shown to be consistent with the theory: {result.detail}"
        return None

    def _is_cited(self, statement: Statement) -> bool:
        declared = isinstance(statement, Complete) and (statement.predicate, statement.arity) in self._cited.declared
        return declared or statement in self._cited

    def _theory(self, hypotheses: Sequence[Statement]) -> list[Statement]:
        return [*(premise.statement for premise in self._cited.premises), *hypotheses]

    def _decide(self, statements: Sequence[Statement], question: Question) -> Result:
        if self._limit is not None:
            return self._limit
        premises = (*map(Premise, statements), *definitions([*statements, question]))
        result = self._decider.decide(Problem(premises, question, meaning=self._meaning), self._timeout)
        if result.reason == "limit":
            self._limit = result
        return result


def malformed(error: TheoryError) -> str:
    return f"it would make the theory malformed: {error}"


def _instance(formula: Formula) -> tuple[list[Formula], Formula]:
    """A rule follows if, for things of which nothing else is known, its conditions give its conclusion."""
    while isinstance(formula, Forall):
        formula = formula.body
    general = formula
    formula = substitute(general, {variable.name: f"any {variable.name}" for variable in free_variables(general)})
    if isinstance(formula, Implies):
        parts = formula.condition.parts if isinstance(formula.condition, And) else (formula.condition,)
        if all(isinstance(part.body if isinstance(part, Not) else part, Atom) for part in parts):
            return list(parts), formula.conclusion
    binders = tuple(map(Binder, free_variables(general)))
    return [], Forall(binders, general) if binders else general
