"""Stemming strings where they lie, by the Snowball library that PyStemmer has loaded."""

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature

from .jit import Array, Definition, Values, instruction, kernel, u
from .strings import copy_string


def _stem_into(
    _: Context,
    library: types.Type,
    word: types.Array,
    size: types.Integer,
    out: types.Array,
) -> Definition:
    """Copy the stem of the first `size` bytes of `word` to `out`. Gives its size, or else -1."""

    def code(context: BaseContext, builder: ir.IRBuilder, _: Signature, args: Values) -> ir.Value:
        pointer, number = cgutils.voidptr_t, cgutils.int32_t
        stem, length, stemmer = cgutils.unpack_tuple(builder, args[0])
        stem = builder.inttoptr(
            stem, ir.FunctionType(pointer, [pointer] * 2 + [number]).as_pointer()
        )
        length = builder.inttoptr(length, ir.FunctionType(number, [pointer]).as_pointer())
        stemmer = builder.inttoptr(stemmer, pointer)
        source = context.make_array(word)(context, builder, args[1])
        target = context.make_array(out)(context, builder, args[3])
        found = builder.call(stem, [stemmer, source.data, args[2]])
        n = builder.sext(builder.call(length, [stemmer]), target.nitems.type)
        fits = builder.and_(
            cgutils.is_not_null(builder, found), builder.icmp_signed("<", n, target.nitems)
        )
        with builder.if_then(fits, likely=True):
            cgutils.memcpy(builder, target.data, found, n)
        return builder.select(fits, n, n.type(-1))

    return types.int64(library, word, types.int32, out), code


stem_into = instruction(_stem_into)


@kernel
def stem_all(
    library: tuple[int, int, int], text: Array, offsets: Array, out: Array, ends: Array
) -> bool:
    """Write the stem of each string, and tell whether there was room and memory for all.

    `library` has the addresses of `sb_stemmer_stem`, of `sb_stemmer_length`, and of a stemmer.
    """
    at = 0
    for string in range(len(offsets) - 1):
        start = offsets[string]
        size = stem_into(library, text[start:], offsets[string + 1] - start - 1, out[at:])
        if size < 0:
            return False
        out[u(at + size)] = 0
        at += size + 1
        ends[string] = at
    return True


@kernel
def drop_possessives(text: Array, offsets: Array, out: Array, ends: Array) -> None:
    """Copy each string, without a last 's if anything stands before that."""
    at = 0
    for string in range(len(offsets) - 1):
        start, stop = offsets[string], offsets[string + 1] - 1
        if (
            stop - start > 2
            and text[u(stop - 2)] == ord("'")
            and text[u(stop - 1)] | 32 == ord("s")
        ):
            stop -= 2
        at = copy_string(text, start, stop - start, out, at)
        ends[string] = at
