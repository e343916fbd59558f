"""The machine and the table operations, compiled. Importing this loads numba, and the first time compiles them."""

from types import FunctionType
from typing import Any

from numba import njit
from numba.extending import register_jitable

from ankyra.engine.datalog import machine, tables

# The kernels allocate nothing, so numba need not count references, and none of them divides by zero.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_MEMORY = "int64[::1], int32[::1]"

for _module in (tables, machine):
    for _function in vars(_module).values():
        if isinstance(_function, FunctionType) and _function.__module__ == _module.__name__:
            register_jitable(forceinline=True, **_OPTIONS)(_function)


def _compile(function: Any, arguments: str) -> Any:
    return njit(f"({_MEMORY}, {arguments})", cache=True, nogil=True, **_OPTIONS)(function)


run = _compile(machine.run, "float64[::1], int64")
maintain = _compile(machine.maintain, "int64, int64, int64")
