"""Checks that each variable of a rule gets a value, and words the error if one does not."""

from typing import Any

from ankyra.logic.conditions import (
    THING,
    Absent,
    Body,
    Condition,
    Either,
    Fold,
    Lookup,
    Test,
    binds,
    lookups,
    mentioned,
    names,
    nested,
    settle,
)
from ankyra.logic.errors import TheoryError, UnsupportedError
from ankyra.logic.rules import TEMPORARY, Rule
from ankyra.logic.syntax import Syntax, Term, Variable

_LOOKUPS = frozenset([Lookup])


def bind_variables(rule: Rule, syntax: Syntax) -> bool:
    """Lets each variable that no condition binds range over the named things. Returns whether there was one."""
    if syntax == "ank" and rule.one_way and any(sealed and "_" in each.terms for each, sealed in lookups(rule.body)):
        raise TheoryError("`_` is a name here, and no wildcard", hint="for any value, write `exists y p(?x, y)`")
    if is_plainly_safe(rule.body, rule.head.terms if rule.head else (), set()):
        return False
    loose, bound = loose_variables(rule)
    for name in loose:
        _refuse_slip(rule, name, syntax)
    _check_inner_variables(rule.body, bound, syntax)
    rule.body += ranging_over_things(loose)
    return bool(loose)


def is_plainly_safe(body: Body, wanted: tuple[Term, ...], bound: set[str]) -> bool:
    """Whether every variable is bound by the lookups, and then by the other conditions as they are written."""
    others: list[Any] = []
    for condition in body:
        if type(condition) is Lookup:
            for term in condition.terms:
                if type(term) is Variable:
                    bound.add(term.name)
        else:
            others.append(condition)
    for condition in others:
        if type(condition) is Absent:
            if not (condition.needs <= bound and _LOOKUPS.issuperset(map(type, condition.body))):
                return False
            continue
        if type(condition) is Either or (found := binds(condition, bound)) is None:
            return False
        for terms, inside in condition.parts if type(condition) is Fold else ():
            if not is_plainly_safe(inside, terms, set(condition.needs)):
                return False
        bound |= found
    for each in wanted:  # noqa: SIM110
        if type(each) is Variable and each.name not in bound:
            return False
    return True


def loose_variables(rule: Rule) -> tuple[list[str], set[str]]:
    """The variables that no condition binds, and all that are bound once those are."""
    wanted = names(rule.head.terms) if rule.head else set()
    bound, stuck = settle(rule.body, set())
    loose = []
    while stuck or not wanted <= bound:
        loose.append(_first_unbound(stuck, wanted, bound))
        bound, stuck = settle(tuple(stuck), bound | {loose[-1]})
    return loose, bound


def ranging_over_things(loose: list[str]) -> Body:
    return tuple(Lookup(THING, (Variable(name),)) for name in loose)


def _first_unbound(stuck: list[Condition], wanted: set[str], bound: set[str]) -> str:
    """Prefers an input of a computation to its result, since binding the one binds the other."""
    for condition in stuck:
        if isinstance(condition, Either):
            for after, waiting in (settle(branch, bound) for branch in condition.branches):
                if waiting or not condition.shared <= after:
                    return _first_unbound(waiting, set(condition.shared), after)
        inputs = condition.right_needs if isinstance(condition, Test) else frozenset()
        if candidates := [name for name in mentioned(condition) - bound if not name.startswith(TEMPORARY)]:
            return min(candidates, key=lambda name: (name not in inputs, name))
    return min(wanted - bound)


def _written(name: str) -> str:
    return "_" if name[0] == "_" and name[1:].isdigit() else name.rstrip("'")


def _refuse_slip(rule: Rule, name: str, syntax: Syntax) -> None:
    shown = _written(name)
    if syntax == "datalog":
        hint = f'{shown} is a variable; write "{shown}" for a name' if not rule.body and shown != "_" else None
        raise TheoryError(
            f"nothing gives {shown} a value", hint=hint or f"put {shown}, as it stands, in an atom that is not negated"
        )
    conditions = [condition for condition, _ in nested(rule.body)]
    if any(isinstance(condition, Fold) and name in condition.needs for condition in conditions):
        message = f"{shown} is inside an aggregate, but is neither bound outside it nor listed after `for`"
        raise TheoryError(message, hint=f"list {shown} after `for`, so that equal values each count")
    elsewhere = names(rule.head.terms) if rule.head else set()
    for condition, sealed in nested(rule.body):
        if not sealed and isinstance(condition, Lookup | Test):
            elsewhere |= mentioned(condition)
    if name not in elsewhere and name[0] == "?":
        hint = (
            f"to say that there is no such {shown}, write `unless exists {shown} (...)` or `not exists {shown} (...)`"
        )
        raise TheoryError(f"{shown} appears only in what must be absent, so almost any thing would do", hint=hint)


def _check_inner_variables(body: Body, bound: set[str], syntax: Syntax) -> None:
    for condition in body:
        if isinstance(condition, Either):
            for branch in condition.branches:
                _check_inner_variables(branch, settle(branch, bound)[0], syntax)
        elif isinstance(condition, Absent | Fold):
            for terms, inside in condition.parts if isinstance(condition, Fold) else [((), condition.body)]:
                after, stuck = settle(inside, set(condition.needs))
                if stuck or not names(terms) <= after:
                    shown = _written(_first_unbound(stuck, names(terms), after))
                    if isinstance(condition, Absent):
                        raise UnsupportedError(f"{shown} ranges over everything inside what must be absent")
                    hint = f"put {shown} in an atom of the aggregate's condition"
                    raise TheoryError(f"nothing in the aggregate gives {shown} a value", hint=hint)
                _check_inner_variables(inside, after, syntax)
