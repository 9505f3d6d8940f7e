"""The decorator that compiles kernels, and the machine instructions that numba does not offer."""

from collections.abc import Callable
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba import extending
from numba.core import cgutils

Array: TypeAlias = npt.NDArray[Any]
P = ParamSpec("P")
R = TypeVar("R")

# Indexing with u(i) spares numba's test for a negative index, which also blocks vectorising.
u: Any = np.uint64

# Typed loosely: numba supplies an intrinsic's first argument, and its stubs lack some options.
intrinsic: Any = extending.intrinsic
njit: Any = numba.njit

_I64 = ir.IntType(64)
_OF_TWO = numba.uint64(numba.uint64, numba.uint64)
_ZERO_IS_ALLOWED = ir.IntType(1)(0)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, to run without the GIL."""
    return _compile(function)


def loose_kernel(*liberties: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Compile as `kernel` does, with some of LLVM's fast-math flags."""
    return lambda function: _compile(function, fastmath=set(liberties))


def _compile(function: Callable[P, R], **options: object) -> Callable[P, R]:
    options.update(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    try:
        return njit(function, cache=True, **options)
    except RuntimeError:  # numba found no folder that it can write to
        return njit(function, **options)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` as a part of the kernels that call it."""
    return njit(
        function,
        forceinline=True,
        error_model="numpy",
        no_cfunc_wrapper=True,
        no_cpython_wrapper=True,
    )


@intrinsic
def load64(_: Any, data: Any, position: Any) -> Any:
    """Read eight bytes from any position of a byte array, the first being the lowest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, args[0])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, builder.add(args[1], _I64(7)), array.nitems)
        pointer = builder.bitcast(builder.gep(array.data, [args[1]]), _I64.as_pointer())
        return builder.load(pointer, align=1)

    return numba.uint64(data, numba.int64), generate


@intrinsic
def prefetch(_: Any, data: Any, position: Any) -> Any:
    """Start to bring an entry of an array into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, args[0])
        pointer = builder.bitcast(builder.gep(array.data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # to read, keep, data
        return context.get_dummy_value()

    return numba.void(data, numba.uint64), generate


def _halves_of_product(builder: Any, args: Any) -> tuple[Any, Any]:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
    return builder.trunc(product, _I64), builder.trunc(builder.lshr(product, wide(64)), _I64)


@intrinsic
def folded_product(_: Any, a: Any, b: Any) -> Any:
    """Multiply to 128 bits, and xor the two halves."""
    return _OF_TWO, lambda _c, builder, _s, args: builder.xor(*_halves_of_product(builder, args))


@intrinsic
def high_product(_: Any, a: Any, b: Any) -> Any:
    """Multiply to 128 bits, and give the upper half."""
    return _OF_TWO, lambda _c, builder, _s, args: _halves_of_product(builder, args)[1]


@intrinsic
def byte_swap(_: Any, bits: Any) -> Any:
    """Reverse the eight bytes of a number."""
    return numba.uint64(numba.uint64), lambda _c, builder, _s, args: builder.bswap(args[0])


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """Give the position of the lowest set bit."""
    return numba.int64(numba.uint64), lambda _c, b, _s, args: b.cttz(args[0], _ZERO_IS_ALLOWED)


@intrinsic
def leading_zeros(_: Any, bits: Any) -> Any:
    """Count the zeros above the highest set bit."""
    return numba.int64(numba.uint64), lambda _c, b, _s, args: b.ctlz(args[0], _ZERO_IS_ALLOWED)


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    """Count the set bits among 32."""
    return numba.int32(numba.uint32), lambda _c, builder, _s, args: builder.ctpop(args[0])
