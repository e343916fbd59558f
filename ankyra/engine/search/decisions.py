"""Which case the solver tries next."""

from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import Any

from ankyra.engine.search.clauses import Literal

# Past this many, looking for the smallest domain costs more than it saves.
_MAX_SCANNED = 3000


class Decisions:
    """Takes turns between two orders: the cell with the fewest values left, and the one most to blame of late."""

    def __init__(self, domains: list[int]) -> None:
        self._domains = domains
        # The value to try first, and the one that each cell last had.
        self.preferred: list[int] = []
        self.saved: list[int] = []
        self._blame: list[float] = []
        self._weight = 1.0
        self._queue: list[tuple[float, int]] = []
        self._queued: list[bool] = []
        self._wide: list[int] = []
        self._fewest_first = True

    def add(self, size: int) -> None:
        cell = len(self._blame)
        self.preferred.append(1)
        self.saved.append(1)
        self._blame.append(0.0)
        self._queued.append(True)
        self._queue.append((0.0, cell))  # No entry sorts after it, so this is still a heap.
        if size > 2:
            self._wide.append(cell)

    def prefer(self, cell: int, values: int) -> None:
        self.preferred[cell] = self.saved[cell] = values

    def forget(self) -> None:
        self.saved[:] = self.preferred

    def alternate(self) -> None:
        self._fewest_first = not self._fewest_first

    def choose(self) -> Literal | None:
        domains, cell = self._domains, -1
        if self._fewest_first and len(self._wide) <= _MAX_SCANNED:
            fewest = 1 << 30
            for each in self._wide:
                if 1 < (count := domains[each].bit_count()) < fewest:
                    cell, fewest = each, count
        queue = self._queue
        while cell < 0:
            if not queue:
                return None
            each = queue[0][1]
            if domains[each] & (domains[each] - 1):
                cell = each
            else:
                self._queued[heappop(queue)[1]] = False
        values = domains[cell] & self.saved[cell] or domains[cell]
        return cell, values & -values

    def undo(self, changes: Sequence[tuple[Any, ...]]) -> None:
        queued, saved = self._queued, self.saved
        for cell, _, after, _, _, _ in changes:
            if not after & (after - 1):
                saved[cell] = after
                if not queued[cell]:
                    queued[cell] = True
                    heappush(self._queue, (self._blame[cell], cell))

    def blame(self, cells: Iterable[int]) -> None:
        """Blame is negative, so that the heap gives the most blamed first. Newer blame weighs more."""
        blame = self._blame
        for cell in cells:
            blame[cell] -= self._weight
            self._queued[cell] = True
            heappush(self._queue, (blame[cell], cell))
        self._weight *= 1.05
        if self._weight > 1e50 or len(self._queue) > 8 * len(blame) + 1000:
            blame[:] = [each / self._weight for each in blame]
            self._weight, self._queue = 1.0, [(each, cell) for cell, each in enumerate(blame)]
            self._queued = [True] * len(blame)
            heapify(self._queue)
