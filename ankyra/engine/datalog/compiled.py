"""The machine and the table operations, compiled. Importing this loads numba, and the first time compiles them."""

from hashlib import sha256
from inspect import getsource
from types import FunctionType
from typing import Any

from numba import njit, types
from numba.extending import intrinsic, register_jitable

from ankyra.engine.datalog import layout, machine, tables

# The kernels allocate nothing, so numba need not count references, and none of them divides by zero.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}

for _module in (tables, machine):
    for _function in vars(_module).values():
        if isinstance(_function, FunctionType) and _function.__module__ == _module.__name__:
            register_jitable(forceinline=True, **_OPTIONS)(_function)

_run, _maintain = machine.run, machine.maintain


def _first_element(_: Any, array: Any) -> Any:
    """Indexing a pointer skips the test for a negative index, which no kernel uses."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), generate  # type: ignore[no-untyped-call]


_pointer: Any = intrinsic(_first_element)


def _compile(sources: str) -> tuple[Any, Any]:
    """numba's cache notices edits to this file only, but its key covers a closure: here, a digest of the others."""

    @njit("(int64[::1], int32[::1], float64[::1], int64)", cache=True, nogil=True, **_OPTIONS)
    def run(code: Any, cells: Any, ranks: Any, fuel: int) -> tuple[int, int]:
        _ = sources
        return _run(_pointer(code), _pointer(cells), ranks, fuel)

    @njit("(int64[::1], int32[::1], int64, int64, int64)", cache=True, nogil=True, **_OPTIONS)
    def maintain(code: Any, cells: Any, task: int, subject: int, row: int) -> None:
        _ = sources
        _maintain(_pointer(code), _pointer(cells), task, subject, row)

    return run, maintain


run, maintain = _compile(sha256("".join(map(getsource, (layout, tables, machine))).encode()).hexdigest())
