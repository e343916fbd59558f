"""Writes a proof as JSON data. Formulas and values travel as text in the notation, which keeps them exact."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from ankyra.logic.datalog_printer import show_datalog
from ankyra.logic.printer import show, show_value
from ankyra.logic.problem import Premise
from ankyra.logic.proof import Argument, Model, Proof, Step
from ankyra.logic.syntax import TRUE, Question, Statement, Syntax, Variable

if TYPE_CHECKING:
    from ankyra.logic.policy.program import PolicyProgram

FORMAT = 1
ANY = Variable("?_")


def show_in(syntax: Syntax, tree: Statement | Question) -> str:
    return show_datalog(tree) if syntax == "datalog" else show(tree)


def show_premise(premise: Premise, syntax: Syntax) -> str:
    """A row of data may hold dates and fractions, which Datalog cannot write."""
    return show_in("ank" if premise.origin == "data" else syntax, premise.statement)


def write_proof(proof: Proof) -> dict[str, Any]:
    problem = proof.problem
    return _filled(
        format=FORMAT,
        syntax=problem.syntax,
        meaning=problem.meaning,
        source=problem.source and asdict(problem.source),
        policy=problem.policy and _policy(problem.policy),
        premises=[_premise(premise, problem.syntax) for premise in problem.premises],
        question=show_in(problem.syntax, problem.question),
        argument=_argument(proof.argument),
        baseline=proof.baseline and _argument(proof.baseline),
    )


def _policy(program: "PolicyProgram") -> dict[str, Any]:
    return _filled(statements=list(program.shown), document=program.text)


def _filled(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None and value != []}


def _premise(premise: Premise, syntax: Syntax) -> dict[str, Any]:
    return _filled(
        statement=show_premise(premise, syntax),
        origin=premise.origin,
        quote=premise.quote and asdict(premise.quote),
        check=premise.check,
        label=premise.label,
    )


def _step(step: Step) -> dict[str, Any]:
    return _filled(
        inference=step.inference,
        formula=None if step.formula == TRUE else show(step.formula),
        uses=list(step.uses),
        premise=step.premise,
        terms=[show(term) for term in step.terms],
    )


def _argument(argument: Argument) -> dict[str, Any]:
    patterns = (
        relation.literal(tuple(ANY if value is None else value for value in pattern))
        for relation, pattern in argument.complete
    )
    return _filled(
        outcome=argument.outcome,
        method=None if argument.method == "rules" else argument.method,
        rows=[[show_value(value) for value in row] for row in argument.rows],
        steps=[_step(step) for step in argument.steps],
        grounds=list(argument.grounds),
        complete=[show(pattern) for pattern in patterns],
        models=[_model(model) for model in argument.models],
        closed=argument.closed and _argument(argument.closed),
        remarks=[show(remark) for remark in argument.remarks],
    )


def _model(model: Model) -> dict[str, Any]:
    return _filled(
        atoms=[show(atom) for atom in model.atoms],
        values=[[show(term), show_value(value)] for term, value in model.values],
        things=[show_value(thing) for thing in model.things],
    )
