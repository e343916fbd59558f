"""Substitution, before any search: unknown numbers that the premises fix, or bound closely, get a list of values."""

from collections import deque
from collections.abc import Sequence

from ankyra.engine.search.clauses import Source
from ankyra.kernel.cases.knowledge import Contradiction, Knowledge, as_values, conjuncts
from ankyra.kernel.cases.nodes import Node

# An unknown with more values than this is better left to linear arithmetic.
_MAX_LISTED = 128
# Bounds can creep towards each other for ever.
_MAX_VISITS = 8


def unknowns_in(node: object, found: dict[Node, tuple[Node, ...]]) -> tuple[Node, ...]:
    """`found` keeps the answers."""
    if type(node) is not Node:
        return ()
    if node not in found:
        inner = dict.fromkeys([each for arg in node.args for each in unknowns_in(arg, found)])
        found[node] = (*inner, node) if node.op == "call" else tuple(inner)
    return found[node]


def presolve(known: Knowledge, sources: Sequence[Source], inside: dict[Node, tuple[Node, ...]]) -> dict[Node, Source]:
    """Sets `known.domains`, and returns the step behind each."""

    def is_listed(unknown: Node) -> bool:
        return type(known.sort_of(unknown)) is frozenset

    pending: deque[tuple[Node, Source]] = deque()
    mentions: dict[Node, list[tuple[Node, Source]]] = {}
    for source in sources:
        for part in conjuncts(source.claim) if type(source.claim) is Node else ():
            if part.op in ("=", "<=", "not") and not all(map(is_listed, unknowns_in(part, inside))):
                pending.append((part, source))
                for unknown in unknowns_in(part, inside):
                    mentions.setdefault(unknown, []).append(pending[-1])
    # For each unknown, the steps that give its bounds when they are taken in order of time.
    behind: dict[Node, dict[int, Source]] = {}
    steps: dict[Node, Source] = {}
    visits, waiting, time = dict.fromkeys(pending, 0), set(pending), 0

    def settle(unknown: Node, most: int) -> bool:
        values = None if is_listed(unknown) else as_values(known.possible(unknown), unknown)
        if values is None or len(values) > most:
            return False
        uses = [source for _, source in sorted(behind[unknown].items())]
        known.domains[unknown], steps[unknown] = (
            values,
            Source("follows", True, unknown, tuple(sorted(values)), uses=uses),
        )
        del known.bounds[unknown]
        return True

    try:
        while pending:
            waiting.discard(entry := pending.popleft())
            visits[entry] += 1
            if not (moved := known.narrow(entry[0])):
                continue
            time += 1
            used = {at: step for each in inside[entry[0]] for at, step in behind.get(each, {}).items()} | {
                time: entry[1]
            }
            for unknown in moved:
                behind[unknown] = used
                if is_fixed := settle(unknown, 1):
                    time += 1
                    behind[unknown] = {time: steps[unknown]}
                for other in mentions[unknown]:
                    if other not in waiting and other is not entry and (is_fixed or visits[other] < _MAX_VISITS):
                        waiting.add(other)
                        pending.append(other)
        for unknown in list(known.bounds):
            settle(unknown, _MAX_LISTED)
    except Contradiction:
        pass  # The search will find it again, and prove it.
    known.bounds.clear()
    return steps
