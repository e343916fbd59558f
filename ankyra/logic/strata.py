"""Orders relations so that whatever a rule needs to be absent is complete before the rule runs."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from ankyra.logic.conditions import Relation

# For each relation that a rule concludes, the relations in that rule's conditions. Dicts keep the order fixed.
Dependencies = Mapping[Relation, Mapping[Relation, object]]
_Node = TypeVar("_Node")


def components(dependencies: Mapping[_Node, Mapping[_Node, object]]) -> list[list[_Node]]:
    """The groups of relations that depend on each other, each after all that it depends on (Tarjan's algorithm)."""
    groups: list[list[_Node]] = []
    lowest: dict[_Node, int] = {}
    unfinished: list[_Node] = []
    finished = len(dependencies)
    for root in dependencies:
        if root in lowest:
            continue
        lowest[root] = finished
        for successor in dependencies[root]:
            if successor not in lowest and successor in dependencies:
                break
        else:
            # Most rules are written after those that they need.
            groups.append([root])
            continue
        path = [(root, 0, iter(dependencies[root]))]
        lowest[root] = 0
        unfinished.append(root)
        while path:
            relation, position, successors = path[-1]
            for successor in successors:
                if successor in dependencies and successor not in lowest:
                    lowest[successor] = len(unfinished)
                    path.append((successor, len(unfinished), iter(dependencies[successor])))
                    unfinished.append(successor)
                    break
            else:
                path.pop()
                reached = position
                for successor in dependencies[relation]:
                    if lowest.get(successor, finished) < reached:
                        reached = lowest[successor]
                lowest[relation] = reached
                if reached == position:
                    groups.append(unfinished[position:][::-1])
                    for member in groups[-1]:
                        lowest[member] = finished
                    del unfinished[position:]
    return groups


def reachable(
    dependencies: Mapping[_Node, Mapping[_Node, object]], starts: Iterable[_Node]
) -> dict[_Node, _Node | None]:
    """The starts and all that they depend on, each with the relation from which it was first reached."""
    found: dict[_Node, _Node | None] = dict.fromkeys(starts)
    queue = list(found)
    for relation in queue:
        for successor in dependencies.get(relation, ()):
            if successor not in found:
                found[successor] = relation
                queue.append(successor)
    return found


def shortest_path(dependencies: Mapping[_Node, Mapping[_Node, object]], start: _Node, end: _Node) -> list[_Node]:
    came_from = reachable(dependencies, [start])
    path = [end]
    while (previous := came_from[path[-1]]) is not None:
        path.append(previous)
    return path[::-1]
