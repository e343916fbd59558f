"""Answers by substitution alone, where each unknown stands alone on one side of an equation."""

from typing import Any

from ankyra.kernel.substitution import holds, number_unknowns, worked_out
from ankyra.logic.deadline import Deadline
from ankyra.logic.problem import Problem
from ankyra.logic.proof import Argument, Model, Proof, Step
from ankyra.logic.syntax import Compare, Value
from ankyra.logic.values import UndefinedError

# Equations in no useful order are left to the search engine, which keeps track of what each one waits for.
_MAX_PASSES = 4


def prove_by_substitution(problem: Problem, deadline: Deadline) -> Proof | None:
    """None if that does not settle the question, or does not show that the premises hold together."""
    if (sorts := number_unknowns(problem)) is None:
        return None
    values: dict[str, Value] = {}
    sources: dict[str, tuple[int, list[str]]] = {}
    waiting: list[Any] = [(at, p.statement) for at, p in enumerate(problem.premises) if type(p.statement) is Compare]
    for _ in range(_MAX_PASSES):
        pending, waiting = waiting, []
        for at, comparison in pending:
            deadline.check()
            name, term = comparison.left, comparison.right
            if type(name) is not str or name in values:
                name, term = term, name
            try:
                if comparison.operator == "=" and type(name) is str and name in sorts and name not in values:
                    inputs: list[str] = []
                    values[name], sources[name] = worked_out(term, values, inputs), (at, inputs)
                    if sorts[name] == "int" and type(values[name]) is not int:
                        return None
                elif not holds(comparison, values):
                    return None
            except UndefinedError:
                waiting.append((at, comparison))
        if len(waiting) in (0, len(pending)):
            break
    wanted: list[str] = []
    try:
        answer = worked_out(problem.question.term, values, wanted)  # type: ignore[union-attr]
    except UndefinedError:
        return None
    needed = set(wanted)
    for name, (_, inputs) in reversed(sources.items()):
        needed.update(inputs if name in needed else ())
    steps = [Step("substitute", Compare("=", n, v), (), sources[n][0]) for n, v in values.items() if n in needed]
    argument = Argument(
        "value", tuple(steps), (), ((answer,),), (), (Model((), tuple(values.items())),), "substitution"
    )
    return None if waiting else Proof(problem, argument)
