"""The order in which a policy's names are worked out."""

from collections.abc import Iterator, Mapping

from ankyra.logic import syntax as s
from ankyra.logic.errors import TheoryError
from ankyra.logic.policy.rules import Rule
from ankyra.logic.policy.statements import Statements
from ankyra.logic.strata import components, shortest_path
from ankyra.logic.walk import children, subtrees


class Stages:
    """Raises TheoryError if something depends on its own absence or value."""

    def __init__(self, policy: Statements, by_head: Mapping[str | None, list[Rule]]) -> None:
        every = (rule for rules in by_head.values() for rule in rules)
        read = {rule: list(reads(rule.body, rule.gives, *rule.arguments)) for rule in every}
        self.dependencies: dict[str, dict[str, None]] = {
            head: {name: None for rule in rules for name, _ in read[rule]} for head, rules in by_head.items() if head
        }
        # The names that each check reads.
        self.checked = {rule: [name for name, _ in read[rule]] for rule in by_head[None]}
        self.groups = [tuple(group) for group in components(self.dependencies)]
        self.recursive: set[str] = set()
        group_of = {name: at for at, group in enumerate(self.groups) for name in group}
        is_plain = {head: all(rule.gives is True for rule in rules) for head, rules in by_head.items()}
        for rule, name, is_sealed in ((rule, *each) for rule, found in read.items() for each in found):
            if rule.head and group_of.get(name) == group_of[rule.head]:
                self.recursive.add(rule.head)
                if is_sealed or not is_plain[rule.head]:
                    cycle = " → ".join([rule.head, *shortest_path(self.dependencies, name, rule.head)])
                    hint = "only facts that no rule denies may depend on themselves; give one stage its own name"
                    with policy.reading(rule.index):
                        raise TheoryError(f"{rule.head} depends on its own absence or value: {cycle}", hint=hint)


def reads(*trees: object) -> Iterator[tuple[str, bool]]:
    """The names in resolved trees, each with whether it must be complete by then."""
    for tree in trees:
        if isinstance(tree, s.And | s.Or | s.Exists):
            yield from reads(*children(tree))
            continue
        for part in subtrees(tree):
            if type(part) is s.Function:
                yield part.name, True
            elif type(part) is s.Atom:
                yield part.predicate, part is not tree
