"""The search core: propagation, learning and backjumping over cells that each take one of a few values.

A cell's domain is a bit set, and a clause says that some cell has one of some values. So "not 3", "at most 4" and
"true" are all literals, with no clauses to keep them in step. Suppositions live at level 1; the root is that level, or
level 0 when nothing is supposed.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from heapq import heapify, heappop, heappush
from typing import Any, TypeAlias

from ankyra.engine.search.clauses import Clause, Literal
from ankyra.engine.search.decisions import Decisions
from ankyra.logic.deadline import Deadline

# A clause, or a function and its arguments that give the literals of one. A decision has none.
Reason: TypeAlias = "Clause | tuple[Any, ...] | None"
# The cell, its domain before and after, the reason, where the cell last changed, and the values that the reason allows.
Change: TypeAlias = tuple[int, int, int, Reason, int, int]

_FIRST_RESTART = 60
_LEARNT_KEPT = 2000


class Propagator:
    """A constraint that is too long to write as clauses."""

    def propagate(self, solver: Solver, changed: list[int] | None) -> Clause | None:
        """Narrows domains through `solver.imply`, and returns a conflict if it meets one. None is "any cell"."""
        raise NotImplementedError

    def undo(self, changes_left: int) -> None:
        """Only the solver's `theory` keeps state, and is told of each backtrack."""

    def conclude(self) -> Clause | None:
        """The `theory` is asked once more when every cell has a value."""


class Solver:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.domains: list[int] = []
        # The domains at level 0, or wider: a clause that these satisfy is of no use.
        self.lasting: list[int] = self.domains
        self.trail: list[Change] = []
        self.decisions = Decisions(self.domains)
        self.theory: Propagator | None = None
        # The empty clause, once it is derived.
        self.refutation: Clause | None = None
        self.conflicts = 0
        self._watches: list[defaultdict[int, list[Clause]]] = []
        self._listeners: list[list[Propagator]] = []
        self._latest: list[int] = []
        self._levels: list[int] = []
        self._root = self._head = 0
        self._woken: dict[Propagator, list[int] | None] = {}
        self._facts: dict[int, Clause] = {}
        self._explained: dict[frozenset[Literal], Clause] = {}
        self._learnt: list[tuple[int, Clause]] = []
        self._learnt_kept = _LEARNT_KEPT
        # While something is supposed: what to drop afterwards, and what to take up again at level 0.
        self._temporary: list[Clause] = []
        self._unsettled: list[Clause] = []
        self._newcomers: list[Propagator] = []

    def cell(self, size: int) -> int:
        self.domains.append((1 << size) - 1)
        if self._root:
            self.lasting.append((1 << size) - 1)
        self._watches.append(defaultdict(list))
        self._listeners.append([])
        self._latest.append(-1)
        self.decisions.add(size)
        return len(self.domains) - 1

    def listen(self, propagator: Propagator, cells: Iterable[int]) -> None:
        for cell in cells:
            self._listeners[cell].append(propagator)
        self._woken[propagator] = None
        if self._root:
            self._newcomers.append(propagator)

    def add(self, clause: Clause) -> None:
        """The solver must be at its root."""
        domains, literals = self.domains, clause.literals
        if len(literals) > 1 and domains[literals[0][0]] & literals[0][1] and domains[literals[1][0]] & literals[1][1]:
            self._watch(clause)
            return
        left = [literal for literal in literals if domains[literal[0]] & literal[1]]
        if len(left) > 1:
            literals[:] = left + [literal for literal in literals if not domains[literal[0]] & literal[1]]
            self._watch(clause)
            return
        if self._root and not clause.temporary:
            self._unsettled.append(clause)
        if left:
            self.imply(left[0][0], left[0][1], clause)
        elif self.refutation is None:
            self._refute(clause)

    def _watch(self, clause: Clause) -> None:
        one, other = clause.literals[0], clause.literals[1]
        self._watches[one[0]][one[1]].append(clause)
        self._watches[other[0]][other[1]].append(clause)
        if clause.temporary:
            self._temporary.append(clause)

    def _unwatch(self, clauses: list[Clause]) -> None:
        gone = set(clauses)
        for cell, values in {literal for clause in clauses for literal in clause.literals[:2]}:
            watching = self._watches[cell]
            if kept := [clause for clause in watching.pop(values, ()) if clause not in gone]:
                watching[values] = kept

    def imply(self, cell: int, values: int, reason: Reason) -> Clause | None:
        """Narrows the cell to the values. Returns the reason as a conflict if that leaves none."""
        before = self.domains[cell]
        after = before & values
        if not after:
            return self._clause(reason)
        if after != before:
            self.domains[cell] = after
            self.trail.append((cell, before, after, reason, self._latest[cell], values))
            self._latest[cell] = len(self.trail) - 1
        return None

    def _clause(self, reason: Any) -> Clause:
        if type(reason) is Clause:
            return reason
        literals = reason[0](*reason[1:])
        if (clause := self._explained.get(key := frozenset(literals))) is None:
            clause = self._explained[key] = Clause(literals)
        return clause

    # Suppositions.

    def suppose(self) -> None:
        """Opens level 1. Temporary clauses, and all that is learnt from them, last until `withdraw`."""
        if self.refutation is None and (conflict := self._propagate()):
            self._refute(conflict)
        self._levels.append(len(self.trail))
        self._root, self.lasting = 1, self.domains.copy()

    def withdraw(self) -> None:
        if not self._root:
            return
        self._backtrack(0)
        self._root, self.lasting = 0, self.domains
        if self._temporary:
            self._unwatch(self._temporary)
            self._learnt = [each for each in self._learnt if not each[1].temporary]
        self._facts = {at: fact for at, fact in self._facts.items() if at < len(self.trail)}
        if self.refutation and self.refutation.temporary:
            self.refutation = None
        self._woken = dict.fromkeys(self._newcomers)
        unsettled, self._unsettled, self._temporary, self._newcomers = self._unsettled, [], [], []
        for clause in unsettled:
            self.add(clause)
        self.decisions.forget()

    # Search.

    def restart(self) -> None:
        self._backtrack(self._root)

    def solve(self, conflicts: int) -> bool | None:
        """True if every cell has a value, False if there is a `refutation`, None after so many conflicts."""
        stop, gap = self.conflicts + conflicts, _FIRST_RESTART
        next_restart = self.conflicts + gap
        while self.refutation is None:
            conflict = self._propagate()
            if conflict is None:
                if choice := self.decisions.choose():
                    if not len(self._levels) & 63:
                        self.deadline.check()
                    self._levels.append(len(self.trail))
                    self.imply(choice[0], choice[1], None)
                    continue
                if self.theory is None or (conflict := self.theory.conclude()) is None:
                    return True
            self.deadline.check()
            self.conflicts += 1
            self._learn(conflict)
            if self.conflicts >= min(next_restart, stop):
                self.restart()
                self._forget_learnt()
                self.decisions.alternate()
                if self.conflicts >= stop and self.refutation is None:
                    return None
                gap += gap // 8
                next_restart = self.conflicts + gap
        return False

    def _propagate(self) -> Clause | None:
        domains, trail, watches, latest, woken = self.domains, self.trail, self._watches, self._latest, self._woken
        while True:
            while self._head < len(trail):
                cell, before, after, _, _, _ = trail[self._head]
                self._head += 1
                for values, clauses in watches[cell].items():
                    if values & after or not values & before or not clauses:
                        continue
                    kept = []
                    for at, clause in enumerate(clauses):
                        literals = clause.literals
                        other = literals[0]
                        if other[0] == cell:
                            other, literals[1] = literals[1], other
                            literals[0] = other
                        other_cell, other_values = other
                        domain = domains[other_cell]
                        left = domain & other_values
                        if left == domain:
                            kept.append(clause)
                            continue
                        for place in range(2, len(literals)):
                            spare = literals[place]
                            if domains[spare[0]] & spare[1]:
                                literals[1], literals[place] = spare, literals[1]
                                watches[spare[0]][spare[1]].append(clause)
                                break
                        else:
                            if not left:
                                clauses[:] = kept + clauses[at:]
                                return clause
                            kept.append(clause)
                            domains[other_cell] = left
                            trail.append((other_cell, domain, left, clause, latest[other_cell], other_values))
                            latest[other_cell] = len(trail) - 1
                    clauses[:] = kept
                for propagator in self._listeners[cell]:
                    if (changed := woken.setdefault(propagator, [])) is not None:
                        changed.append(cell)
            if not woken:
                return None
            propagator = next(iter(woken))
            if conflict := propagator.propagate(self, woken.pop(propagator)):
                return conflict
            if not len(trail) & 255:
                self.deadline.check()

    def _backtrack(self, level: int) -> None:
        if level >= len(self._levels):
            return
        kept = self._levels[level]
        undone = self.trail[kept:]
        self.decisions.undo(undone)
        domains, latest = self.domains, self._latest
        for cell, before, _, _, earlier, _ in reversed(undone):
            domains[cell], latest[cell] = before, earlier
        del self.trail[kept:], self._levels[level:]
        self._head = min(self._head, kept)
        self._woken.clear()
        if self.theory:
            self.theory.undo(kept)

    # Learning.

    def _removal(self, cell: int, values: int, before: int) -> int:
        """The last change before a position that took one of the values from the cell; -1 if there is none."""
        at, trail = self._latest[cell], self.trail
        while at >= 0 and (at >= before or not (trail[at][1] ^ trail[at][2]) & values):
            at = trail[at][4]
        return at

    def _learn(self, conflict: Clause) -> None:
        """Resolves the conflict back to the first cell that alone accounts for it at its level."""
        trail, levels = self.trail, self._levels
        root_end = levels[self._root] if len(levels) > self._root else len(trail)
        learnt = dict(conflict.literals)
        last = {cell: self._removal(cell, values, len(trail)) for cell, values in conflict.literals}
        pending = [-at for at in last.values() if at >= root_end]
        if not pending:
            self.restart()
            self._refute(conflict)
            return
        heapify(pending)
        start, reasons = levels[bisect_right(levels, -pending[0]) - 1], [conflict]
        while True:
            at = -heappop(pending)
            while pending and last[trail[-pending[0]][0]] != -pending[0]:
                heappop(pending)
            cell = trail[at][0]
            if not pending or -pending[0] < start:
                break
            reasons.append(reason := self._clause(trail[at][3]))
            for other, values in reason.literals:
                known = learnt.get(other, 0)
                learnt[other] = values = known & values if other == cell else known | values
                if values != known or other == cell:
                    removal = self._removal(other, values, at)
                    if removal != last.get(other) and removal >= root_end:
                        heappush(pending, -removal)
                    last[other] = removal
            while last[trail[-pending[0]][0]] != -pending[0]:
                heappop(pending)
        self.decisions.blame(learnt)

        facts: dict[Clause, None] = {}
        literals = []
        for other in sorted(learnt, key=last.__getitem__, reverse=True):
            values = learnt[other]
            if (removal := self._removal(other, values, root_end)) >= 0:
                facts.update(dict.fromkeys(map(self._fact, self._removals(other, values, root_end))))
                values &= trail[removal][2]
            if values:
                literals.append((other, values))
        clause = Clause(literals, hints=[*facts, *reversed(reasons)])
        if not literals[1:]:
            self.restart()
            self.add(clause)
            return
        depths = [bisect_right(levels, last[other]) for other, _ in literals]
        self._backtrack(depths[1])
        self._watch(clause)
        self._learnt.append((len(set(depths)), clause))
        self.imply(cell, literals[0][1], clause)

    def _removals(self, cell: int, values: int, before: int) -> list[int]:
        """Enough changes to account for the values' loss. A later one often covers an earlier, which is left out."""
        found, at = [], self._latest[cell]
        while at >= 0 and values:
            _, old, new, _, earlier, allowed = self.trail[at]
            if at < before and (old ^ new) & values:
                found.append(at)
                values &= allowed
            at = earlier
        return found

    def _fact(self, position: int) -> Clause:
        """A change at the root, as a clause of one literal. It loops rather than recurses: chains can be long."""
        facts, pending = self._facts, [position]
        while pending:
            at = pending[-1]
            if at not in facts:
                cell, reason = self.trail[at][0], self._clause(self.trail[at][3])
                needed = [
                    each
                    for other, values in reason.literals
                    if other != cell
                    for each in self._removals(other, values, at)
                ]
                if missing := [each for each in needed if each not in facts]:
                    pending += missing
                    continue
                own = [literal for literal in reason.literals if literal[0] == cell]
                facts[at] = (
                    Clause(own, hints=[*map(facts.__getitem__, needed), reason]) if reason.literals[1:] else reason
                )
            pending.pop()
        return facts[position]

    def _refute(self, conflict: Clause) -> None:
        needed = [at for cell, values in conflict.literals for at in self._removals(cell, values, len(self.trail))]
        self.refutation = Clause([], hints=[*map(self._fact, needed), conflict]) if needed else conflict

    def _forget_learnt(self) -> None:
        """Keeps those that span few levels, and of equals the newer."""
        if len(self._learnt) > self._learnt_kept:
            ranked = sorted(self._learnt, key=lambda each: -each[0])
            self._unwatch([clause for _, clause in ranked[: len(ranked) // 2]])
            self._learnt = ranked[len(ranked) // 2 :]
            self._learnt_kept += _LEARNT_KEPT // 10
            self._explained.clear()
