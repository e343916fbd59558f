"""Rules that the engine adds to a program's own."""

from collections.abc import Iterable
from dataclasses import replace

from ankyra.logic.conditions import Absent, Body, Either, Lookup, Relation, lookups, names
from ankyra.logic.rules import Rule
from ankyra.logic.safety import loose_variables, ranging_over_things
from ankyra.logic.syntax import Variable


def contradiction_rules(relations: Iterable[Relation]) -> list[Rule]:
    """For each predicate that may be denied, a rule that forbids `p` together with `not p`. It has no premise."""
    rules = []
    for denied in dict.fromkeys(relation for relation in relations if not relation.positive):
        terms = tuple(Variable(f"x{column}") for column in range(denied.arity))
        rules.append(Rule((Lookup(denied.complement(), terms), Lookup(denied, terms)), None))
    return rules


def defaulting(rule: Rule) -> Rule | None:
    """The rule with each condition `not p` read as "p is missing", if it has such a condition and a contrapositive."""
    if rule.one_way or all(lookup.relation.positive for lookup, _ in lookups(rule.body)):
        return None
    default = replace(rule, body=_by_default(rule.body))
    default.body += ranging_over_things(loose_variables(default)[0])
    return default


def _by_default(body: Body) -> Body:
    return tuple(
        Absent((Lookup(part.relation.complement(), part.terms),), frozenset(names(part.terms)))
        if isinstance(part, Lookup) and not part.relation.positive
        else Either(tuple(map(_by_default, part.branches)), part.shared)
        if isinstance(part, Either)
        else part
        for part in body
    )
