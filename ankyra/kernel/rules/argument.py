"""Checks an argument: each step, each complete table, each model, and that together they give its outcome."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ankyra.kernel.require import require
from ankyra.kernel.rules.evaluation import Bindings, View
from ankyra.kernel.rules.goals import Goals, goals_of, needing
from ankyra.kernel.rules.tables import Facts
from ankyra.kernel.rules.theory import Theory
from ankyra.logic.conditions import Row, ground_literal
from ankyra.logic.errors import ProofError
from ankyra.logic.proof import Argument, Step
from ankyra.logic.syntax import FALSE, Binder, Choose, Compare, Forall, Formula, Not, ValueOf, negate
from ankyra.logic.walk import free_variables, rename_apart, substitute, subtrees


def literals(steps: Sequence[Step], chosen: Iterable[int]) -> Facts:
    return Facts(filter(None, (ground_literal(steps[index].formula) for index in chosen)))


def derived_steps(steps: Sequence[Step]) -> list[bool]:
    """For each step, whether rules run forwards give it with nothing supposed."""
    derived: list[bool] = []
    for index, step in enumerate(steps):
        require(all(0 <= used < index for used in step.uses), f"step {index} uses a step that does not come before it")
        derived.append(step.inference == "apply" and all(derived[used] for used in step.uses))
    return derived


def check_step(theory: Theory, steps: Sequence[Step], step: Step, derived: bool) -> Bindings:
    """Returns how the step's conditions were met."""
    require(not step.terms, "it has terms, which no inference of rules takes")
    if step.inference == "apply":
        if step.premise is None or not 0 <= step.premise < len(theory.problem.premises):
            raise ProofError("it names no premise")
        if theory.problem.premises[step.premise].statement == step.formula and ground_literal(step.formula):
            return {}
        return theory.apply(step.premise, step.formula, literals(steps, step.uses), derived)
    require(step.premise is None, "only `apply` names a premise")
    if step.inference == "conflict":
        require(step.uses and step.formula == FALSE, "a conflict concludes `false` from earlier steps")
        refuted = goals_of(rename_apart(steps[step.uses[0]].formula), False)
        if (solution := theory.view(literals(steps, step.uses)).first(refuted, {})) is None:
            raise ProofError("the steps that it uses do not contradict each other")
        return solution
    require(theory.problem.meaning == "classical", "rules that run one way allow nothing to be supposed")
    if step.inference == "suppose":
        require(not step.uses and not free_variables(step.formula), "a supposition is a closed formula")
    else:
        require(step.inference == "discharge", f"`{step.inference}` is no inference of rules")
        require(len(step.uses) == 2, "a discharge uses a supposition and a contradiction")
        supposed, absurd = (steps[used] for used in step.uses)
        require(supposed.inference == "suppose" and absurd.formula == FALSE, "no supposition led to a contradiction")
        require(step.formula in (negate(supposed.formula), Not(supposed.formula)), "it is not the supposition's denial")
    return {}


@dataclass
class Findings:
    """How the conditions of each step were met, and those of the question; and the derived facts' view."""

    steps: list[Bindings]
    question: list[Bindings]
    derived: View
    tables: Facts

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.tables.rows.values() for row in rows]


def check_argument(theory: Theory, argument: Argument) -> Findings:
    steps = argument.steps
    extras = argument.closed or argument.remarks or any(model.values or model.things for model in argument.models)
    require(not extras, "an argument by rules has a part that only one by cases can have")
    theory.admit(argument.models)
    theory.check_names(steps)
    derived = derived_steps(steps)
    for step, is_derived in zip(steps, derived, strict=True):
        if is_derived and (fact := ground_literal(step.formula)):
            theory.tables.facts.add(*fact)
    for relation, pattern in argument.complete:
        theory.tables.claim(relation, pattern)

    met: list[Bindings] = []
    supposing: list[frozenset[int]] = []
    for index, step in enumerate(steps):
        theory.world.deadline.check()
        try:
            met.append(check_step(theory, steps, step, derived[index]))
        except ProofError as error:
            raise ProofError(f"step {index} fails: {error}") from None
        still_supposed = frozenset([index] if step.inference == "suppose" else ()).union(
            *(supposing[u] for u in step.uses)
        )
        supposing.append(still_supposed - {step.uses[0]} if step.inference == "discharge" else still_supposed)
    for index in argument.grounds:
        require(0 <= index < len(steps) and not supposing[index], "the outcome rests on a supposition, or on no step")

    for relation, pattern in argument.complete:
        theory.check_complete(relation, pattern)
    return Findings(met, check_outcome(theory, argument), theory.derived, theory.tables.facts)


def check_outcome(theory: Theory, argument: Argument) -> list[Bindings]:
    """Given that the steps and tables are right. Returns how the question was met."""
    outcome, question = argument.outcome, theory.problem.question
    grounds = {argument.steps[index].formula for index in argument.grounds}
    require(not argument.rows or outcome in ("bindings", "value"), f"the outcome {outcome} has no rows")
    if outcome == "inconsistent":
        require(FALSE in grounds, "no contradiction is derived")
        return []

    # A contradiction would prove anything, so every other outcome shows that there is none.
    theory.check_consistent()
    classical = theory.problem.meaning == "classical"
    require(bool(argument.models) == classical, "a classical outcome has a model, and no other has one")
    for model in argument.models:
        theory.check_model(model)
    known = theory.view(literals(argument.steps, argument.grounds))

    def follows(formula: Formula, goals: Goals, bindings: Bindings) -> Bindings:
        solution = known.first(goals, bindings)
        require(solution is not None or substitute(formula, bindings) in grounds, "the answer does not follow")
        return solution or {}

    if isinstance(question, ValueOf | Choose):
        require(isinstance(question, ValueOf) and not free_variables(question), "rules answer no such question")
        require(outcome == "value" and [len(row) for row in argument.rows] == [1], "a term has one value")
        equation = Compare("=", question.term, argument.rows[0][0])  # type: ignore[union-attr]
        return [follows(equation, goals_of(rename_apart(equation), True), {})]
    true, false = (goals_of(rename_apart(question), sign) for sign in (True, False))
    if names := [variable.name for variable in free_variables(question)]:
        require(outcome in ("bindings", "independent"), "an open question has bindings")
        require(all(len(row) == len(names) for row in argument.rows), "a binding has the wrong length")
        require(len(set(argument.rows)) == len(argument.rows), "a binding is listed twice")
        require(not _unlisted(theory, argument, true, names), "a binding follows that is not listed")
        if not argument.rows:
            nothing = no_binding(question)
            none_fits = goals_of(rename_apart(nothing), True)
            if outcome == "bindings":
                return [follows(nothing, none_fits, {})]
            require(not known.holds(none_fits, {}), "the closed predicates settle that nothing fits")
        return [follows(question, true, dict(zip(names, row, strict=True))) for row in argument.rows]
    if outcome in ("yes", "no"):
        return [follows(question, true, {}) if outcome == "yes" else follows(negate(question), false, {})]
    require(outcome == "independent", f"a closed question cannot have the outcome {outcome}")
    if classical:
        require(len(argument.models) == 2, "an open outcome has a model each way")
        for model, goals in zip(argument.models, (true, false), strict=True):
            require(theory.model(model).holds(goals, {}), "the models do not go one each way")
    else:
        require(not any(isinstance(part, Forall) for part in subtrees(question)), "`forall` has no one-way meaning")
        require(not theory.derived.holds(true, {}) and not theory.derived.holds(false, {}), "the rules settle it")
    return []


def _unlisted(theory: Theory, argument: Argument, question: Goals, names: list[str]) -> set[Row]:
    """The bindings that hold in every model given, and yet are not listed."""
    first, *others = [theory.model(model) for model in argument.models] or [theory.derived]
    rows = set(bindings_of(first, question, names)) - set(argument.rows)
    for view in others:
        rows = {row for row in rows if view.holds(question, dict(zip(names, row, strict=True)))}
    return rows


def no_binding(question: Formula) -> Formula:
    return Forall(tuple(map(Binder, free_variables(question))), Not(question))


def bindings_of(view: View, question: Goals, names: list[str]) -> dict[Row, Bindings]:
    found: dict[Row, Bindings] = {}
    for solution in view.solutions(question + needing(names), {}):
        found.setdefault(tuple(solution[name] for name in names), solution)
    return found
