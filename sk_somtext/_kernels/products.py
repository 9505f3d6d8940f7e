"""Products of sparse rows with a dense table, summed in the processor's vector registers.

numba would keep the running sums in memory, and set up a loop over them for every entry.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import intrinsic

from .jit import Array, kernel

_Strip: TypeAlias = Callable[[Array, Array, int, int, Array, int, Array, int], None]


class Sparse(NamedTuple):
    """The arrays of a CSR matrix. `indptr` may be any part of the matrix's."""

    data: Array
    indices: Array
    indptr: Array


def _strip(width: int) -> _Strip:
    """Make the instruction that writes `width` columns of one row's product."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: list[ir.Value]
    ) -> ir.Value:
        data, indices, table, out = (
            context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 1, 4, 6)
        )
        start, stop, column, row = args[2], args[3], args[5], args[7]
        vector = ir.VectorType(context.get_value_type(signature.args[4].dtype), width)
        stride, number = builder.extract_value(table.shape, 1), start.type
        total = cgutils.alloca_once_value(builder, vector(None))

        def strip_of(array: cgutils.Structure, row: ir.Value) -> ir.Value:
            first = builder.gep(array.data, [builder.add(builder.mul(row, stride), column)])
            return builder.bitcast(first, vector.as_pointer())

        def share(entry: ir.Value) -> ir.Value:
            term = builder.sext(builder.load(builder.gep(indices.data, [entry])), number)
            weight = builder.load(builder.gep(data.data, [entry]))
            one = builder.insert_element(vector(None), weight, cgutils.int32_t(0))
            weights = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, width)(None))
            values = builder.load(strip_of(table, term), align=1)
            return builder.fmul(weights, values, flags=["contract"])

        # Four entries at a time, so that each addition need not wait for the one before.
        middle = builder.sub(stop, builder.and_(builder.sub(stop, start), number(3)))
        for first, last, step in (start, middle, 4), (middle, stop, 1):
            with cgutils.for_range_slice(builder, first, last, number(step)) as (entry, _):
                part = share(entry)
                for i in range(1, step):
                    following = share(builder.add(entry, number(i)))
                    part = builder.fadd(part, following, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), part, flags=["contract"]), total)
        builder.store(builder.load(total), strip_of(out, row), align=1)
        return context.get_dummy_value()

    def strip(
        _: Context,
        data: types.Array,
        indices: types.Array,
        start: types.Integer,
        stop: types.Integer,
        table: types.Array,
        column: types.Integer,
        out: types.Array,
        row: types.Integer,
    ) -> tuple[Signature, Callable[..., ir.Value]] | None:
        contiguous = all(array.layout == "C" for array in (data, indices, table, out))
        if not (contiguous and data.dtype == table.dtype == out.dtype):
            return None
        index = types.int64
        return types.void(data, indices, index, index, table, index, out, index), generate

    return cast(_Strip, intrinsic(strip))


_strip64, _strip32, _strip16, _strip4, _strip1 = map(_strip, (64, 32, 16, 4, 1))


@kernel
def multiply(rows: Sparse, table: Array, out: Array) -> None:
    """Write `rows @ table`. A row's result depends on no other row, to the bit."""
    data, indices, indptr = rows
    n_columns, done = table.shape[1], 0
    while done < n_columns:
        left = n_columns - done
        width = 64 if left > 32 else 32 if left > 16 else 16
        while width > n_columns:
            width //= 2 if width > 16 else 4
        column = min(done, n_columns - width)  # the last strip may overlap the one before
        for row in range(len(out)):
            start, stop = indptr[row], indptr[row + 1]
            if width == 64:
                _strip64(data, indices, start, stop, table, column, out, row)
            elif width == 32:
                _strip32(data, indices, start, stop, table, column, out, row)
            elif width == 16:
                _strip16(data, indices, start, stop, table, column, out, row)
            elif width == 4:
                _strip4(data, indices, start, stop, table, column, out, row)
            else:
                _strip1(data, indices, start, stop, table, column, out, row)
        done += width
