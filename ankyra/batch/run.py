"""One run: shares go to the workers, their requests to the model, and finished lines to the file."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from heapq import heappop, heappush
from queue import Empty, SimpleQueue
from threading import Thread
from time import monotonic
from typing import TypeVar

from ankyra.batch.answering import Settings, Task, WorkerDied, Workers
from ankyra.batch.backlog import Backlog
from ankyra.batch.calls import Calls
from ankyra.batch.results import Results
from ankyra.batch.shares import Shares
from ankyra.batch.tally import ERROR, Tally
from ankyra.llm.errors import PATIENCE, ProviderDownError, RefusedError, UnfitError
from ankyra.llm.relay import Request
from ankyra.logic.errors import LimitError, ProviderError

_Value = TypeVar("_Value")
_SECONDS_BETWEEN_WRITES = 0.2
# A request that is refused as bad may be one problem's fault, so it takes this many to stop a run.
_MOST_FAILURES_IN_A_ROW = 100


class Run:
    """All of its state is the calling thread's. Other threads only wait, for a worker or for the model."""

    def __init__(
        self, settings: Settings, backlog: Backlog, results: Results, workers: Workers, calls: Calls, tally: Tally
    ) -> None:
        self._settings, self._backlog, self._results = settings, backlog, results
        self._workers, self._calls, self._tally = workers, calls, tally
        self._shares = Shares(backlog, tally.total - tally.done)
        self._events: SimpleQueue[Callable[[], None]] = SimpleQueue()
        # By line number, the tasks that wait for replies, with the keys of those requests.
        self._waiting: dict[int, tuple[Task, set[str]]] = {}
        # The earliest line goes first, so that a cap leaves few lines half done.
        self._requests: list[tuple[int, int, Request]] = []
        self._calls_out = self._outages = self._failures = 0
        self._cap: LimitError | None = None
        self._first_failure: ProviderError | None = None

    def finish(self, progress: Callable[[Tally], None]) -> None:
        """Raises the reason if any line is left to a later run."""
        try:
            self._work(progress)
            if reason := self._cap or self._first_failure:
                raise reason
        except (ProviderError, LimitError) as error:
            self._backlog.leave_unfinished()
            self._write(progress)
            left = f"{self._tally.total - self._tally.done:,} of {self._tally.total:,} problems are left"
            raise type(error)(f"{error}\n{left}; the same command goes on with them") from None

    def _work(self, progress: Callable[[Tally], None]) -> None:
        written = monotonic()
        while self._hand_out():
            with suppress(Empty):
                self._events.get(timeout=_SECONDS_BETWEEN_WRITES)()
            if monotonic() - written >= _SECONDS_BETWEEN_WRITES:
                self._hand_out()
                self._write(progress)
                written = monotonic()
        self._write(progress)

    def _write(self, progress: Callable[[Tally], None]) -> None:
        while lines := self._backlog.pop_finished():
            self._results.write(lines)
        self._tally.usage = self._calls.usage
        progress(self._tally)

    def _hand_out(self) -> bool:
        """Whether anything is under way."""
        while self._requests and self._calls_out < self._calls.at_once and not self._cap:
            number, _, request = heappop(self._requests)
            if number in self._waiting:
                self._calls_out += 1
                self._start(partial(self._calls.make, request), partial(self._on_reply, number, request))
        may_take_new = not self._cap and len(self._requests) < self._calls.at_once
        while share := self._shares.next(self._workers.slots(), may_take_new):
            packed = pickle.dumps((self._settings, share))
            self._start(partial(self._workers.run, packed), partial(self._on_outcomes, share))
        return bool(self._shares.out or self._calls_out)

    def _start(self, work: Callable[[], _Value], then: Callable[[Future[_Value]], None]) -> None:
        """Not in a pool, whose threads Python would wait for after Ctrl-C."""

        def wait() -> None:
            ended: Future[_Value] = Future()
            try:
                ended.set_result(work())
            except BaseException as error:
                ended.set_exception(error)
            self._events.put(partial(then, ended))

        Thread(target=wait, daemon=True).start()

    def _on_outcomes(self, share: list[Task], ended: Future[bytes]) -> None:
        try:
            outcomes, seconds = pickle.loads(ended.result())
        except WorkerDied as death:
            for task in self._shares.was_lost(share):
                self._fail(task, f"a worker died on this problem at each try ({death}); its memory may have run out")
            return
        self._shares.came_back(share, len(outcomes), seconds)
        for task, outcome in zip(share, outcomes, strict=False):
            number = task.problem.number
            if not outcome.wanted:
                self._done(task, outcome.status, outcome.output)
                continue
            self._waiting[number] = task, {request.key for request in outcome.wanted}
            for request in outcome.wanted:
                heappush(self._requests, (number, request.reading, request))

    def _on_reply(self, number: int, request: Request, ended: Future[str]) -> None:
        self._calls_out -= 1
        try:
            reply = ended.result()
        except LimitError as cap:
            self._cap = cap  # The calls under way are paid for, so the run waits for them.
        except UnfitError as error:
            if number in self._waiting:
                self._fail(self._waiting.pop(number)[0], str(error))
        except ProviderError as error:
            self._leave(number, error)
        else:
            self._outages = self._failures = 0
            if number in self._waiting:
                task, keys = self._waiting[number]
                task.replies[key := request.key] = reply
                keys.remove(key)
                if not keys:
                    self._shares.put_back(self._waiting.pop(number)[0])

    def _leave(self, number: int, error: ProviderError) -> None:
        """Another run may not meet the failure, so nothing is written for this line."""
        self._outages, self._failures = self._outages + isinstance(error, ProviderDownError), self._failures + 1
        # Calls made side by side meet one outage together.
        is_down = self._outages >= PATIENCE + self._calls.at_once or self._failures >= _MOST_FAILURES_IN_A_ROW
        if is_down or isinstance(error, RefusedError):
            raise error
        self._first_failure = self._first_failure or ProviderError(f"line {number}: {error}")
        self._waiting.pop(number, None)
        self._backlog.leave(number)

    def _fail(self, task: Task, message: str) -> None:
        self._done(task, ERROR, task.problem.error_line(message))

    def _done(self, task: Task, status: str, output: bytes) -> None:
        self._backlog.finish(task.problem.number, output)
        self._tally.statuses[status] += 1
