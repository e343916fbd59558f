"""Substitution, before any search: unknown numbers that the premises fix, or bound closely, get a list of values."""

from collections import deque
from collections.abc import Sequence
from itertools import chain, count

from ankyra.engine.search.clauses import Source
from ankyra.kernel.cases.knowledge import Contradiction, Knowledge, Values, as_values, conjuncts
from ankyra.kernel.cases.nodes import Node

# An unknown with more values than this is better left to linear arithmetic.
_MAX_LISTED = 128
# Bounds can creep towards each other for ever.
_MAX_VISITS = 8
_Comparison = tuple[Node, Source]


def unknowns_in(node: object, found: dict[Node, tuple[Node, ...]]) -> tuple[Node, ...]:
    """`found` keeps the answers."""
    if type(node) is not Node:
        return ()
    if node not in found:
        inner: tuple[Node, ...] = (node,) if node.op == "call" else ()
        nested = [unknowns_in(arg, found) for arg in node.args if type(arg) is Node]
        found[node] = tuple(dict.fromkeys(chain(*nested, inner))) if nested else inner
    return found[node]


class Rough(Knowledge):
    """Judging the condition of every term of a count would cost more than it tells."""

    def condition(self, node: Node) -> bool | None:
        is_about_numbers = node.op == "not" or any(arg in self.domains for arg in node.args)
        return self.truth(node) if is_about_numbers else None


class Presolve:
    """Sets `known.domains`."""

    def __init__(self, known: Knowledge, sources: Sequence[Source], inside: dict[Node, tuple[Node, ...]]) -> None:
        self._known, self._inside = known, inside
        # The step behind each list of values, and the equations that say no more than those do.
        self.steps: dict[Node, Source] = {}
        self.spent: set[Source] = set()
        # For each unknown, the steps that give its bounds when they are taken in order of time.
        self._behind: dict[Node, dict[int, Source]] = {}
        self._clock = count()
        self._mentions: dict[Node, list[_Comparison]] = {}
        self._visits: dict[_Comparison, int] = {}
        for source in sources:
            for part in conjuncts(source.claim) if type(source.claim) is Node else ():
                if part.op in ("=", "<=", "not") and not all(each.listed for each in unknowns_in(part, inside)):
                    self._visits[part, source] = 0
                    for unknown in inside[part]:
                        self._mentions.setdefault(unknown, []).append((part, source))
        try:
            self._propagate()
            for unknown in list(known.bounds):
                values = None if unknown.listed else as_values(known.possible(unknown), unknown)
                if values and len(values) <= _MAX_LISTED:
                    self._list(unknown, values)
        except Contradiction:
            pass  # The search will find it again, and prove it.
        known.bounds.clear()

    def _propagate(self) -> None:
        known, behind = self._known, self._behind
        pending, waiting = deque(self._visits), set(self._visits)
        while pending:
            part, source = comparison = pending.popleft()
            self._visits[comparison] += 1
            if moved := known.narrow(part):
                used = {next(self._clock): source}
                for unknown in self._inside[part]:
                    used.update(behind.get(unknown, ()))
            for unknown in moved:
                behind[unknown] = used
                low, high = known.bounds[unknown]
                if is_fixed := low is not None and low == high and not unknown.listed:
                    behind[unknown] = {next(self._clock): self._list(unknown, frozenset((low,)))}
                    if source.claim is known.solved:
                        self.spent.add(source)
                for other in self._mentions[unknown]:
                    if other not in waiting and (is_fixed or self._visits[other] < _MAX_VISITS):
                        waiting.add(other)
                        pending.append(other)
            waiting.discard(comparison)

    def _list(self, unknown: Node, values: Values) -> Source:
        behind = self._behind[unknown]
        self._known.domains[unknown] = values
        del self._known.bounds[unknown]
        step = Source("follows", True, unknown, tuple(sorted(values)), None, [behind[time] for time in sorted(behind)])
        self.steps[unknown] = step
        return step
