"""A cap on the calls made to a model, on what they cost, and on how fast they are made."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition
from time import monotonic, sleep

from ankyra.logic.errors import InputError, LimitError
from ankyra.result import Usage


class Budget:
    """At most `calls` calls, none once `cost` US dollars are spent, and `per_minute` requests a minute, evenly spaced.

    Any number of questions may share one, from any thread. A call's price is known only when it ends, so the last call
    may pass `cost`. Stored replies are free. `used` is the usage so far, also of questions on which the provider went
    on to fail.
    """

    def __init__(self, calls: int | None = None, cost: float | None = None, per_minute: float | None = None) -> None:
        if calls is not None and (type(calls) is not int or calls < 0):
            raise InputError(f"the cap on calls must be a whole number, 0 or more, not {calls!r}")
        if cost is not None and (type(cost) not in (int, float) or not 0 <= cost < math.inf):
            raise InputError(f"the cap on cost must be a number of US dollars, 0 or more, not {cost!r}")
        if per_minute is not None and (type(per_minute) not in (int, float) or not 0.001 <= per_minute < math.inf):
            raise InputError(f"the cap on the rate must be a number of requests a minute, above 0, not {per_minute!r}")
        self.calls, self.cost, self.per_minute = calls, cost, per_minute
        self.used = Usage()
        self._made = 0
        self._set_aside: list[float] = []
        self._next_turn = -math.inf
        self._changed = Condition()

    def check(self) -> None:
        """Raises LimitError if no further call may be made."""
        if self.calls is not None and self._made >= self.calls:
            raise LimitError(f"the cap of {self.calls:,} model call{'s' * (self.calls != 1)} was reached")
        if self.cost is not None:
            if self.used.cost is None:
                raise LimitError(f"the cap of ${self.cost:g} cannot be kept: the provider did not report its usage")
            if self.used.cost >= self.cost:
                raise LimitError(f"the cap of ${self.cost:g} on cost was reached: ${self.used.cost:.4g} is spent")

    @contextmanager
    def call(self, dearest: float) -> Iterator[None]:
        """One call, which costs `dearest` at most. It waits while those under way could spend all that is left."""
        with self._changed:
            self.check()
            while self.cost is not None and (self.used.cost or 0) + sum(self._set_aside) >= self.cost:
                self._changed.wait()
                self.check()
            self._made += 1
            self._set_aside.append(dearest)
        try:
            yield
        finally:
            with self._changed:
                self._set_aside.remove(dearest)
                self._changed.notify_all()

    def wait_turn(self) -> None:
        """Before each request, since a provider counts the retries too."""
        if self.per_minute is not None:
            with self._changed:
                turn = max(monotonic(), self._next_turn)
                self._next_turn = turn + 60 / self.per_minute
            sleep(max(0.0, turn - monotonic()))

    def charge(self, usage: Usage) -> None:
        with self._changed:
            self.used += usage
