"""A cap on the calls made to a model, and on what they cost."""

import math
from threading import Lock

from ankyra.logic.errors import InputError, LimitError
from ankyra.result import Usage


class Budget:
    """At most `calls` calls, and none once `cost` US dollars are spent. Any number of questions may share one.

    A call's price is known only when it ends, so the calls under way may pass `cost`. Stored replies are free.
    `used` is the usage so far, also of questions on which the provider went on to fail.
    """

    def __init__(self, calls: int | None = None, cost: float | None = None) -> None:
        if calls is not None and (type(calls) is not int or calls < 0):
            raise InputError(f"the cap on calls must be a whole number, 0 or more, not {calls!r}")
        if cost is not None and (type(cost) not in (int, float) or not 0 <= cost < math.inf):
            raise InputError(f"the cap on cost must be a number of US dollars, 0 or more, not {cost!r}")
        self.calls, self.cost = calls, cost
        self.used = Usage()
        self._made = 0
        self._lock = Lock()

    def begin_call(self) -> None:
        """Raises LimitError if no further call may be made."""
        with self._lock:
            if self.calls is not None and self._made >= self.calls:
                raise LimitError(f"the cap of {self.calls:,} model call{'s' * (self.calls != 1)} was reached")
            if self.cost is not None:
                if self.used.cost is None:
                    raise LimitError(f"the cap of ${self.cost:g} cannot be kept: the provider did not report its usage")
                if self.used.cost >= self.cost:
                    raise LimitError(f"the cap of ${self.cost:g} on cost was reached: ${self.used.cost:.4g} is spent")
            self._made += 1

    def charge(self, usage: Usage) -> None:
        with self._lock:
            self.used += usage
