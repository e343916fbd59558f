"""Worked steps: each equation with its known values put in, and its quote."""

from collections.abc import Mapping, Sequence
from typing import Any

from ankyra.explanation.lines import Lines, Step, numbered
from ankyra.kernel.substitution import Substitutions
from ankyra.logic.printer import show
from ankyra.logic.problem import Premise
from ankyra.logic.proof import Proof
from ankyra.logic.syntax import Function, Value
from ankyra.logic.walk import rebuild


def with_values(tree: Any, known: Mapping[Any, Value]) -> Any:
    if isinstance(tree, str | Function) and tree in known:
        return known[tree]
    return rebuild(tree, lambda child: with_values(child, known))


def chain(*terms: Any) -> str:
    return " = ".join(dict.fromkeys(map(show, terms)))


def explain_substitution(proof: Proof, found: Substitutions, hypotheses: Sequence[Premise]) -> tuple[Step, ...]:
    out, premises = Lines(proof.problem), proof.problem.premises
    known: dict[Any, Value] = {}
    line_of: dict[Any, int] = {}
    for index, premise in enumerate(premises):
        if any(premise is hypothesis for hypothesis in hypotheses):
            out.premise(index)
    steps: Sequence[Any] = proof.argument.steps
    for step, inputs in zip(steps, found.inputs, strict=False):
        name, value, premise = step.formula.left, step.formula.right, premises[step.premise]
        equation: Any = premise.statement
        term, stated = equation.right if equation.left == name else equation.left, out.premise(step.premise)
        line_of[name], uses = stated, sorted({line_of[each] for each in inputs})
        if term != value:
            because = f"by {stated}" + (f", from {numbered(uses)}" if uses else "")
            wording, quote = chain(name, with_values(term, known), value), premise.quote and premise.quote.text
            line_of[name] = out.add("inference", wording, because, show(step.formula), (stated, *uses), quote)
        known[name] = value
    term, uses = proof.problem.question.term, sorted({line_of[each] for each in found.inputs[-1]})  # type: ignore[union-attr]
    wording = chain(term, with_values(term, known), proof.argument.rows[0][0])
    out.add("conclusion", wording, f"from {numbered(uses)}" if uses else "by arithmetic", uses=tuple(uses))
    return tuple(out.lines)
