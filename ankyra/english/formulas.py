"""Builds formulas without empty parts, and splits a sentence's formula into plain facts and rules."""

from collections.abc import Iterable, Iterator

from ankyra.logic.syntax import TRUE, And, Binder, Exists, Forall, Formula, Implies, Not, Or, Variable, conjoin, negate


def both(*formulas: Formula) -> Formula:
    flat: list[Formula] = []
    for formula in formulas:
        if isinstance(formula, And):
            flat += formula.parts
        elif formula is not TRUE:
            flat.append(formula)
    return conjoin(*flat)


def denied(formula: Formula) -> Formula:
    return both(*map(denied, formula.parts)) if isinstance(formula, Or) else negate(formula)


def implies(condition: Formula, conclusion: Formula) -> Formula:
    return conclusion if condition is TRUE else Implies(condition, conclusion)


def rule(variables: Iterable[Variable], condition: Formula, conclusion: Formula) -> Formula:
    binders, body = tuple(map(Binder, variables)), implies(condition, conclusion)
    return Forall(binders, body) if binders else body


def some(variables: Iterable[Variable], body: Formula) -> Formula:
    return Exists(tuple(map(Binder, variables)), body)


def statements(formula: Formula, condition: Formula = TRUE) -> Iterator[Formula]:
    """Together they say what the formula says. No two of its binders share a name, so `forall` can be left off."""
    match formula:
        case And(parts):
            for part in parts:
                yield from statements(part, condition)
        case Forall(_, body):
            yield from statements(body, condition)
        case Implies(inner, conclusion):
            yield from statements(conclusion, both(condition, inner))
        case Not(Exists(_, body)):
            yield from statements(denied(body), condition)
        case Not(And(parts)):
            yield from statements(denied(parts[-1]), both(condition, *parts[:-1]))
        case _:
            yield implies(condition, formula)
