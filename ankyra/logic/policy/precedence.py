"""Works out which rules override which."""

from collections.abc import Mapping

from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.kinds import suggestion
from ankyra.logic.policy.rules import Rule
from ankyra.logic.policy.statements import Statements
from ankyra.logic.policy.syntax import Provision
from ankyra.logic.strata import reachable


def rank(policy: Statements, by_head: Mapping[str | None, list[Rule]]) -> None:
    """Sets each rule's `beaten_by`."""
    above = _overriding(policy, by_head)
    for rules in by_head.values():
        firm = frozenset(rule.index for rule in rules if not _is_default(policy, rule.index))
        for rule in rules:
            winners = reachable(above, above.get(rule.index, ()))
            if rule.index in winners:
                with policy.reading(rule.index):
                    raise TheoryError("through `overrides`, it overrides itself")
            rule.beaten_by = frozenset(winners) if rule.index in firm else firm.union(winners)


def _overriding(policy: Statements, by_head: Mapping[str | None, list[Rule]]) -> dict[int, dict[int, None]]:
    """For each statement, those that name it after `overrides`."""
    positions = {provision.name: index for index, provision in policy.each(Provision)}
    heads: dict[int, set[str]] = {index: set() for index in positions.values()}
    for rule in (rule for rules in by_head.values() for rule in rules if rule.index in heads):
        heads[rule.index].update([rule.head] if rule.head else [])
    above: dict[int, dict[int, None]] = {}
    for index, provision in policy.each(Provision):
        with policy.reading(index):
            for name in provision.overrides:
                if (loser := positions.get(name)) is None:
                    if policy.unread:
                        continue
                    raise TheoryError(f"there is no rule {name}", hint=suggestion(name, positions))
                if heads[index].isdisjoint(heads[loser]):
                    hint = "an exception concludes `not p` where the rule concludes p, or another value"
                    raise TheoryError(f"it overrides {name}, and they conclude different things", hint=hint)
                if provision.default and not _is_default(policy, loser):
                    raise TheoryError(f"a default loses to every other rule, so it cannot override {name}")
                above.setdefault(loser, {})[index] = None
    return above


def _is_default(policy: Statements, index: int) -> bool:
    statement = policy.statements[index]
    return type(statement) is Provision and statement.default
