"""The statements of a Reasoner: which relations they name, and what adding or retracting some leaves."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ankyra.logic.conditions import THING, Relation, Row, ground_literal
from ankyra.logic.errors import InputError, TheoryError, UnsupportedError
from ankyra.logic.problem import Premise, describe
from ankyra.logic.program import Program
from ankyra.logic.syntax import TRUE, Statement, Variable
from ankyra.logic.walk import atoms, rebuild

# For each predicate, the numbers of arguments that it has been given.
Arities = dict[str, tuple[int, ...]]


def admit(program: Program, earlier: Arities) -> Arities:
    """Raises UnsupportedError unless a Reasoner can run the program. Returns the arities, with the program's own."""
    program.require_support(TRUE)
    if program.has_loose_variables:
        premise = next(rule.premise for rule in program.rules if THING in rule.links[1])
        where = describe(program.premises[premise])
        raise UnsupportedError(f"in a Reasoner, a condition must bind each variable of {where}")
    arities = dict(earlier)
    for predicate, arity, _ in (*program.facts, *program.dependencies, *program.needed, *program.declared):
        if predicate not in arities:
            arities[predicate] = (arity,)
        elif arity not in arities[predicate]:
            arities[predicate] += (arity,)
    return arities


def named(name: str, arities: Arities) -> list[Relation]:
    """`name` is `path`, or `path/2` where there are several."""
    if isinstance(name, str):
        if name in arities:
            return [Relation(name, arity) for arity in arities[name]]
        predicate, _, arity = name.rpartition("/")
        if found := [Relation(predicate, each) for each in arities.get(predicate, ()) if str(each) == arity]:
            return found
    raise InputError(f"the theory does not mention {name}")


def sole(relations: Sequence[Relation]) -> Relation:
    if len(relations) > 1:
        raise InputError(f"say which is meant, of {' and '.join(map(str, relations))}")
    return relations[0]


def facts_among(premises: Iterable[Premise]) -> dict[Relation, list[Row]]:
    facts: dict[Relation, list[Row]] = {}
    for relation, row in filter(None, (ground_literal(premise.statement) for premise in premises)):
        facts.setdefault(relation, []).append(row)
    return facts


def with_more(premises: Sequence[Premise], more: Iterable[Premise]) -> tuple[Premise, ...]:
    present = {premise.statement for premise in premises}
    return (*premises, *(premise for premise in more if premise.statement not in present))


def without(premises: Sequence[Premise], unwanted: Iterable[Premise]) -> tuple[Premise, ...]:
    """A rule must be there, though its variables may have other names. A fact need not be."""
    shapes = {_shape(premise.statement, {}): premise for premise in unwanted}
    outlines, kept, found = set(map(_outline, shapes)), [], set()
    for premise in premises:
        if _outline(premise.statement) in outlines and (shape := _shape(premise.statement, {})) in shapes:
            found.add(shape)
        else:
            kept.append(premise)
    for shape, premise in shapes.items():
        if shape not in found and not ground_literal(shape):
            hint = "write it as it was added; only its variables' names and its spacing may differ"
            raise TheoryError("the theory has no such statement to retract", premise.place, hint)
    return tuple(kept)


def _outline(statement: Statement) -> tuple[str, ...]:
    return tuple([atom.predicate for atom in atoms(statement)])


def _shape(tree: Any, names: dict[str, Variable]) -> Any:
    """The tree, with its variables named by the order in which they appear."""
    if type(tree) is Variable:
        return names.setdefault(tree.name, Variable(str(len(names))))
    tree = rebuild(tree, lambda child: _shape(child, names))
    if binders := getattr(tree, "binders", ()):
        return replace(tree, binders=tuple(replace(each, variable=_shape(each.variable, names)) for each in binders))
    return tree
