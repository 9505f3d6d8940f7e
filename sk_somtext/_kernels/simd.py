"""Arithmetic on 64 unsigned 16-bit numbers at once.

numba widens small integers to 64 bits, which loses most of what vector instructions could give.
These are plain LLVM vectors, which it cuts to fit whatever processor it compiles for.
"""

from collections.abc import Callable
from typing import NewType

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.datamodel import models

from .jit import Array, Definition, Values, address, instruction

LANES = 64
Lanes = NewType("Lanes", object)


def _vector(bits: int) -> ir.VectorType:
    return ir.VectorType(ir.IntType(bits), LANES)


class _Type(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


@extending.register_model(_Type)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: object, kind: _Type) -> None:
        super().__init__(manager, kind, _vector(16))


_LANES = _Type()


def _address(
    context: BaseContext, builder: ir.IRBuilder, kind: types.Array, args: Values
) -> ir.Value:
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return address(context, builder, kind, args, vector, LANES)


def _reduction(operation: str) -> Definition:
    def generate(_c: object, builder: ir.IRBuilder, _s: object, args: Values) -> ir.Value:
        kind = ir.FunctionType(ir.IntType(16), [_vector(16)])
        name = f"llvm.vector.reduce.{operation}.v{LANES}i16"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    return numba.uint16(_LANES), generate


def _repeated(_: object, number: object) -> Definition:
    """Give `number` in each lane."""

    def generate(_c: object, builder: ir.IRBuilder, _s: object, args: Values) -> ir.Value:
        first = builder.insert_element(_vector(16)(None), args[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, _vector(32)(None))

    return _LANES(numba.uint16), generate


def _load(_: object, array: types.Array, position: object) -> Definition:
    """Read from a contiguous array, as if it were flat. Bytes are read times 256."""

    def generate(context: BaseContext, builder: ir.IRBuilder, _: object, args: Values) -> ir.Value:
        values = builder.load(_address(context, builder, array, args), align=1)
        if array.dtype == numba.uint16:
            return values
        return builder.shl(builder.zext(values, _vector(16)), _vector(16)([8] * LANES))

    return _LANES(array, numba.int64), generate


def _store(_: object, array: types.Array, position: object, lanes: object) -> Definition:
    """Write to a contiguous array of uint16, as if it were flat."""

    def generate(context: BaseContext, builder: ir.IRBuilder, _: object, args: Values) -> ir.Value:
        builder.store(args[2], _address(context, builder, array, args), align=1)
        return context.get_dummy_value()

    return numba.void(array, numba.int64, _LANES), generate


def _add_product(_: object, lanes: object, a: object, b: object) -> Definition:
    """Give `lanes + (a * b >> 16)`."""

    def generate(_c: object, builder: ir.IRBuilder, _s: object, args: Values) -> ir.Value:
        wide = _vector(32)
        products = builder.mul(builder.zext(args[1], wide), builder.zext(args[2], wide))
        upper = builder.trunc(builder.lshr(products, wide([16] * LANES)), _vector(16))
        return builder.add(args[0], upper)

    return _LANES(_LANES, _LANES, _LANES), generate


def _larger(_: object, a: object, b: object) -> Definition:
    """Give the larger number in each lane."""
    return _LANES(_LANES, _LANES), lambda _c, builder, _s, args: builder.select(
        builder.icmp_unsigned(">", *args), *args
    )


def _at_least(_: object, a: object, b: object) -> Definition:
    """Give a bit for each lane in which `a >= b`, the lowest bit for the first."""
    return numba.uint64(_LANES, _LANES), lambda _c, builder, _s, args: builder.bitcast(
        builder.icmp_unsigned(">=", *args), ir.IntType(LANES)
    )


def _largest(_: object, lanes: object) -> Definition:
    """Give the largest number of all lanes."""
    return _reduction("umax")


def _total(_: object, lanes: object) -> Definition:
    """Add up the lanes."""
    return _reduction("add")


repeated: Callable[[int], Lanes] = instruction(_repeated)
load: Callable[[Array, int], Lanes] = instruction(_load)
store: Callable[[Array, int, Lanes], None] = instruction(_store)
add_product: Callable[[Lanes, Lanes, Lanes], Lanes] = instruction(_add_product)
larger: Callable[[Lanes, Lanes], Lanes] = instruction(_larger)
at_least: Callable[[Lanes, Lanes], int] = instruction(_at_least)
largest: Callable[[Lanes], int] = instruction(_largest)
total: Callable[[Lanes], int] = instruction(_total)
