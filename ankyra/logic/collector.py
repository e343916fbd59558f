"""Proofs are millions of small objects with no cycles. Python's cycle collector would take half the time on them."""

import gc
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class _Pause:
    """Not a generator: leaving one allocates, which would set off a collection of all that was just built."""

    def __enter__(self) -> None:
        self._was_running = gc.isenabled()
        gc.disable()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._was_running:
            gc.enable()

    def __call__(self, work: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        @wraps(work)
        def paused(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
            with _Pause():
                return work(*arguments, **named)

        return paused


collector_paused = _Pause
