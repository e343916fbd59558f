"""The steps of a proof as trees of bounded depth, in which each step stands once."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ankyra.explanation import Step
from ankyra.report.texts import MARKS, Mark

# Deeper than this, a branch goes on as a tree of its own, which keeps it readable on a narrow screen.
_MAX_DEPTH = 6
STATED = ("premise", "hypothesis")

# What a policy's rule did in a step. An "open" one may yet apply, and an "idle" one failed where another has its say.
Role = Literal["decided", "applied", "broken", "lost", "failed", "open", "idle"]


@dataclass(eq=False)
class Node:
    step: Step
    depth: int
    role: Role | None
    is_folded: bool
    parent: Node | None
    grounds: list[Node] = field(default_factory=list)
    idle: list[Node] = field(default_factory=list)
    # The steps that it uses and that stand somewhere else, and the other steps that use it.
    elsewhere: list[Step] = field(default_factory=list)
    users: list[int] = field(default_factory=list)


class Tree:
    """`rules` are the numbers of the steps that state a policy's rules. The `room` steps nearest the end are placed."""

    def __init__(self, steps: Sequence[Step], rules: Container[int], room: int) -> None:
        self._steps, self._rules, self._room = steps, rules, room
        self.nodes: dict[int, Node] = {}
        self.roots: list[Node] = []
        # The steps about something that a rule gives or may give, and that is not settled.
        self._contested: set[Node] = set()
        used = {number for step in steps for number in step.uses}
        ends = [step for step in steps if step.number not in used and step.kind not in STATED]
        for step in reversed(ends or steps[-1:]):
            if len(self.nodes) < room:
                self._grow(step)
        for _, node in sorted(self.nodes.items()):
            for used_step in node.elsewhere:
                if other := self.nodes.get(used_step.number):
                    other.users.append(node.step.number)

    def _grow(self, end: Step) -> None:
        """Breadth first, and folded branches last, so that a shared step stands where it is easiest to see."""
        self.roots.append(root := self._place(end, None))
        in_view, folded = deque([root]), deque[Node]()
        while in_view or folded:
            node = (in_view or folded).popleft()
            uses = [self._steps[number - 1] for number in dict.fromkeys(node.step.uses)]
            if self._rules and any(self._role(step, None) in ("open", "applied") for step in uses):
                self._contested.add(node)
            for step in uses:
                if step.number in self.nodes or len(self.nodes) >= self._room:
                    node.elsewhere.append(step)
                    continue
                child = self._place(step, node)
                if child.depth:
                    (node.idle if child.role == "idle" else node.grounds).append(child)
                else:
                    node.elsewhere.append(step)
                    self.roots.append(child)
                (folded if child.is_folded or child.role == "lost" else in_view).append(child)

    def _place(self, step: Step, parent: Node | None) -> Node:
        role, depth = self._role(step, parent), parent.depth + 1 if parent else 0
        is_folded = role == "idle" or (parent is not None and (parent.is_folded or parent.role == "lost"))
        if depth >= _MAX_DEPTH and any(number not in self.nodes for number in step.uses):
            depth = 0
        self.nodes[step.number] = Node(step, depth, role, is_folded, parent)
        return self.nodes[step.number]

    def _role(self, step: Step, parent: Node | None) -> Role | None:
        if step.kind == "override":
            return "lost"
        if step.kind == "failure":
            if step.part == "open":
                return "open"
            return "idle" if parent and (parent.role == "decided" or parent in self._contested) else "failed"
        if not step.uses or step.uses[0] not in self._rules:
            return None
        if step.kind == "conclusion":
            return "broken"
        if step.formula:
            return "decided"
        return step.part

    def fates(self) -> dict[int, Mark]:
        """How to mark the words of each rule of a policy, by the part that the rule played."""
        parts: dict[int, set[Mark]] = {}
        for node in (node for node in self.nodes.values() if node.role):
            part: Mark = "idle" if node.is_folded else node.role if node.role in ("lost", "failed", "open") else "used"
            parts.setdefault(node.step.uses[0], set()).add(part)
        return {number: min(played, key=MARKS.index) for number, played in parts.items()}

    def turning_points(self) -> Iterator[Node]:
        """Under a policy: the rules that gave the outcome, beat another, lost or failed. Nearest the end first."""
        beneath_a_rule: set[Node] = set()
        for node in self.nodes.values():
            if node.parent and (node.parent.role or node.parent in beneath_a_rule):
                beneath_a_rule.add(node)
            is_routine = (
                node.role == "decided"
                and node in beneath_a_rule
                and all(self._steps[number - 1].kind != "override" for number in node.step.uses)
            )
            if node.role and not node.is_folded and not is_routine:
                yield node
