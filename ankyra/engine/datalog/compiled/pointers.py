"""Raw pointers for the kernels. Unlike arrays, they cost nothing to pass or to offset."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

Words: TypeAlias = Any
_Function = TypeVar("_Function", bound=Callable[..., Any])

# The kernels allocate nothing, so numba need not count references, and none of them divides by zero.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}


def kernel(function: _Function) -> _Function:
    return register_jitable(no_cfunc_wrapper=True, **OPTIONS)(function)


def inlined(function: _Function) -> _Function:
    return register_jitable(forceinline=True, no_cfunc_wrapper=True, **OPTIONS)(function)


def pasted(function: _Function) -> _Function:
    """For a large function with one caller. numba would otherwise optimise it, and all that it calls, twice."""
    return cast(_Function, njit(inline="always", **OPTIONS)(function))


def _pointer_to(element: Any) -> Any:
    def from_address(_: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return cast(Any, types.CPointer)(element)(types.int64), generate

    return intrinsic(from_address)


def _at(_: Any, pointer: Any, offset: Any) -> Any:
    return pointer(pointer, types.int64), lambda _, builder, __, arguments: builder.gep(arguments[0], arguments[1:])


def _float_view(_: Any, pointer: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(signature.return_type))

    return cast(Any, types.CPointer)(types.float64)(pointer), generate


def _prefetch(_: Any, pointer: Any, offset: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        byte_pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [byte_pointer, flag, flag, flag])
        function = cast(Any, cgutils).get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        address = builder.bitcast(builder.gep(arguments[0], arguments[1:]), byte_pointer)
        builder.call(function, [address, flag(0), flag(3), flag(1)])

    return types.void(pointer, types.int64), generate


octets, cells, words, floats = map(_pointer_to, (types.uint8, types.int32, types.int64, types.float64))
float_view: Any = intrinsic(_float_view)
at: Any = intrinsic(_at)
prefetch: Any = intrinsic(_prefetch)
