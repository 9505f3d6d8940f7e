"""The decorator that compiles kernels, and the machine instructions that numba does not offer."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NoReturn, ParamSpec, SupportsIndex, SupportsInt, TypeAlias, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, is_jitted

from .cache import KernelCache

Array: TypeAlias = npt.NDArray[Any]
P = ParamSpec("P")
R = TypeVar("R")

# Indexing with u(i) spares numba's test for a negative index, which also blocks vectorising.
# To mypy every integer in a kernel is an int, as numba lets them mix.
u = cast(Callable[[SupportsInt], int], np.uint64)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` on first use, to run without the GIL."""
    return _compile(function)


def loose_kernel(*liberties: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Compile as `kernel` does, with some of LLVM's fast-math flags."""
    return lambda function: _compile(function, fastmath=set(liberties))


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` as a part of the kernels that call it."""
    return _njit(function, forceinline=True, no_cpython_wrapper=True)


def _njit(function: Callable[P, R], **options: object) -> Callable[P, R]:
    njit = cast(Callable[..., Callable[P, R]], numba.njit)  # its stubs lack some options
    # Kernels allocate nothing, so they can do without counting references, which is slow.
    return njit(function, error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)


def _compile(function: Callable[P, R], **options: object) -> Callable[P, R]:
    compiled = _njit(function, nogil=True, **options)
    if not is_jitted(compiled):
        # Refused on use, so that a program which only imports the package still runs.
        return wraps(function)(lambda *_args, **_kwargs: _refuse_to_interpret())
    vars(compiled)["_cache"] = KernelCache(function)  # where cache=True puts numba's own
    return compiled


def _refuse_to_interpret() -> NoReturn:
    raise RuntimeError(
        "sk_somtext cannot run with NUMBA_DISABLE_JIT set, because its loops use machine "
        "instructions and integer overflow that plain Python lacks. Unset NUMBA_DISABLE_JIT."
    )


# An instruction is defined by a function from its arguments' types to a signature and the code.
Values: TypeAlias = Sequence[ir.Value]
Definition: TypeAlias = tuple[
    Signature, Callable[[BaseContext, ir.IRBuilder, Signature, Values], ir.Value]
]

_I8, _I64 = ir.IntType(8), ir.IntType(64)
_ZERO_IS_ALLOWED = ir.IntType(1)(0)


def instruction(define: Callable[..., Definition]) -> Callable[..., Any]:
    """Make a function for kernels to call from its definition."""
    return cast(Callable[..., Any], intrinsic(define))


def address(
    context: BaseContext,
    builder: ir.IRBuilder,
    data: types.Array,
    args: Values,
    kind: ir.Type,
    size: int,
) -> ir.Value:
    """Point to `size` entries as one value. The first two `args` are the array and the position."""
    array = context.make_array(data)(context, builder, args[0])
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(args[1], _I64(size - 1)), array.nitems)
    return builder.bitcast(builder.gep(array.data, [args[1]]), kind.as_pointer())


def _load64(_: Context, data: types.Array, position: types.Integer) -> Definition:
    """Read eight bytes from any position of a byte array, the first being the lowest."""

    def code(context: BaseContext, builder: ir.IRBuilder, _: Signature, args: Values) -> ir.Value:
        return builder.load(address(context, builder, data, args, _I64, 8), align=1)

    return types.uint64(data, types.int64), code


def _store64(
    _: Context, data: types.Array, position: types.Integer, bits: types.Integer
) -> Definition:
    """Write eight bytes to any position of a byte array, the first being the lowest."""

    def code(context: BaseContext, builder: ir.IRBuilder, _: Signature, args: Values) -> ir.Value:
        builder.store(args[2], address(context, builder, data, args, _I64, 8), align=1)
        return context.get_dummy_value()

    return types.void(data, types.int64, types.uint64), code


def _between(
    _: Context, data: types.Array, position: types.Integer, low: types.Integer, high: types.Integer
) -> Definition:
    """Give a bit for each of 64 bytes from `position` on, set if it is from `low` to `high`."""

    def code(context: BaseContext, builder: ir.IRBuilder, _: Signature, args: Values) -> ir.Value:
        wide = ir.VectorType(_I8, 64)

        def repeated(byte: ir.Value) -> ir.Value:
            first = builder.insert_element(wide(None), byte, cgutils.int32_t(0))
            return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, 64)(None))

        pointer = address(context, builder, data, args, wide, 64)
        above = builder.sub(builder.load(pointer, align=1), repeated(args[2]))
        inside = builder.icmp_unsigned("<=", above, repeated(builder.sub(args[3], args[2])))
        return builder.bitcast(inside, _I64)

    return types.uint64(data, types.int64, types.uint8, types.uint8), code


def _prefetch(_: Context, data: types.Array, position: types.Integer) -> Definition:
    """Start to bring an entry of an array into the cache."""

    def code(context: BaseContext, builder: ir.IRBuilder, _: Signature, args: Values) -> ir.Value:
        array = context.make_array(data)(context, builder, args[0])
        pointer = builder.bitcast(builder.gep(array.data, [args[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # to read, keep, data
        return context.get_dummy_value()

    return types.void(data, types.uint64), code


def _folded_product(_: Context, a: types.Integer, b: types.Integer) -> Definition:
    """Multiply to 128 bits, and xor the two halves."""

    def code(_c: BaseContext, builder: ir.IRBuilder, _s: Signature, args: Values) -> ir.Value:
        wide = ir.IntType(128)
        product = builder.mul(builder.zext(args[0], wide), builder.zext(args[1], wide))
        high = builder.lshr(product, wide(64))
        return builder.xor(builder.trunc(product, _I64), builder.trunc(high, _I64))

    return types.uint64(types.uint64, types.uint64), code


def _byte_swap(_: Context, bits: types.Integer) -> Definition:
    """Reverse the eight bytes of a number."""
    return types.uint64(types.uint64), lambda _c, builder, _s, args: builder.bswap(args[0])


def _lowest_bit(_: Context, bits: types.Integer) -> Definition:
    """Give the position of the lowest set bit."""
    return types.int64(types.uint64), lambda _c, b, _s, args: b.cttz(args[0], _ZERO_IS_ALLOWED)


def _count_bits(_: Context, bits: types.Integer) -> Definition:
    """Count the set bits among 32."""
    return types.int32(types.uint32), lambda _c, builder, _s, args: builder.ctpop(args[0])


load64: Callable[[Array, SupportsIndex], int] = instruction(_load64)
store64: Callable[[Array, SupportsIndex, int], None] = instruction(_store64)
between: Callable[[Array, SupportsIndex, int, int], int] = instruction(_between)
prefetch: Callable[[Array, SupportsIndex], None] = instruction(_prefetch)
folded_product: Callable[[SupportsIndex, SupportsIndex], int] = instruction(_folded_product)
byte_swap: Callable[[SupportsIndex], int] = instruction(_byte_swap)
lowest_bit: Callable[[SupportsIndex], int] = instruction(_lowest_bit)
count_bits: Callable[[SupportsIndex], int] = instruction(_count_bits)
