"""The clock. It can only turn an outcome into `limit`."""

from math import inf
from time import monotonic

from ankyra.logic.errors import InputError, LimitError


class Deadline:
    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            raise InputError(f"the timeout must be a positive number of seconds, not {seconds!r}")
        self._seconds = seconds
        self._end = inf if seconds is None else monotonic() + min(seconds, 1e12)

    def check(self) -> None:
        if monotonic() > self._end:
            raise LimitError(f"the time limit of {self._seconds:g} s ran out")

    def remaining(self) -> float:
        return max(0.0, self._end - monotonic())

    def lift(self) -> None:
        self._end = inf

    def extend(self, seconds: float) -> None:
        self._end += seconds
