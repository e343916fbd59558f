"""Which problems go to a worker next, and how many together."""

from collections import deque

from ankyra.batch.answering import LONGEST_TURN, Task
from ankyra.batch.backlog import Backlog

_LARGEST_SHARE = 200
# A worker may die of another problem, or of another worker's hunger for memory. So a problem is tried in its share,
# then in a share of its own, and then with nothing else running.
_TRIES = 3


class Shares:
    def __init__(self, backlog: Backlog, untaken: int) -> None:
        self._backlog, self._untaken = backlog, untaken
        self._returned: deque[Task] = deque()
        self._suspects: deque[Task] = deque()
        self._size = 1
        self._is_one_alone = False
        self.out = 0

    def next(self, slots: int, may_take_new: bool) -> list[Task]:
        """Empty if no more may go out now."""
        if self.out >= slots or (self.out and (self._is_one_alone or self._suspects)):
            return []
        self._is_one_alone = bool(self._suspects)
        size = max(1, min(self._size, (len(self._returned) + self._untaken) // slots))
        if self._suspects:
            share = [self._suspects.popleft()]
        elif self._returned:
            share = [self._returned.popleft()]
            while len(share) < size and self._returned and not (share[0].deaths or self._returned[0].deaths):
                share.append(self._returned.popleft())
        else:
            share = list(map(Task, self._backlog.take(size))) if may_take_new and self._untaken else []
            self._untaken -= len(share)
        self.out += bool(share)
        return share

    def put_back(self, task: Task) -> None:
        (self._suspects if task.deaths >= _TRIES - 1 else self._returned).append(task)

    def came_back(self, share: list[Task], answered: int, seconds: float) -> None:
        self.out -= 1
        self._returned.extendleft(reversed(share[answered:]))
        fitting = int(answered * LONGEST_TURN / 3 / max(seconds, 1e-6))
        self._size = max(1, min(fitting, 2 * self._size, _LARGEST_SHARE))

    def was_lost(self, share: list[Task]) -> list[Task]:
        """Returns the tasks that have had all their tries."""
        self.out -= 1
        for task in share:
            task.deaths += 1
            if task.deaths < _TRIES:
                self.put_back(task)
        return [task for task in share if task.deaths >= _TRIES]
