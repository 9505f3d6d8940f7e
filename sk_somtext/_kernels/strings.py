"""Numbering, copying and sorting byte strings that lie in one buffer."""

from typing import NamedTuple

import numpy as np

from .jit import Array, byte_swap, folded_product, inlined, kernel, load64, prefetch, store64, u

# Strings are read 16 bytes at a time, so every buffer has this many spare bytes at its end.
PADDING = 16

# A key is a string's first 15 bytes and its length, capped at 16. It decides equality by itself
# for all but long strings.
_FIRST_HALF = np.array([(1 << 8 * min(n, 8)) - 1 for n in range(17)], np.uint64)
_SECOND_HALF = np.array([(1 << 8 * min(max(n - 8, 0), 7)) - 1 for n in range(17)], np.uint64)


# Strings are hashed this far ahead of being looked up, while their slots come into the cache.
AHEAD = 32


class HashTable(NamedTuple):
    """Numbered strings. `slots` holds id + 1, with more of the hash in the bits above."""

    seeds: Array
    slots: Array
    keys: Array
    data: Array
    offsets: Array


@inlined
def copy_string(text: Array, start: int, size: int, out: Array, at: int) -> int:
    """Copy bytes and add a NUL, and give the position after it. Both arrays have their PADDING."""
    store64(out, at, load64(text, start))
    store64(out, at + 8, load64(text, start + 8))
    for i in range(16, size, 8):
        store64(out, at + i, load64(text, start + i))
    out[u(at + size)] = 0
    return at + size + 1


@kernel
def intern(
    text: Array,
    edges: Array,
    step: int,
    done: int,
    table: tuple[Array, Array, Array, Array, Array],
    size: int,
    insert: bool,
    hashed: Array,
    out: Array,
) -> tuple[int, int]:
    """Write the id of each string to `out[done:]`, and -1 for a new one unless `insert`.

    With `step` 2, `edges` holds a start and a stop for each string. With `step` 1 it holds the
    starts of strings that each end in one terminator.

    `table` is a HashTable of `size` strings, as a plain tuple, which numba recognises sooner.
    The kernel stops where it is full, and returns how many strings
    it has done and the new size. `hashed` is scratch space for 3 * AHEAD numbers.
    """
    seeds, slots, keys, data, offsets = table
    mask = u(len(slots) - 1)
    seed, other_seed = seeds[0], seeds[1]
    for batch in range(done, len(out), AHEAD):
        n = len(out) - batch if batch + AHEAD > len(out) else AHEAD
        for i in range(n):
            start = edges[u((batch + i) * step)]
            rest = edges[u((batch + i) * step + 1)] - start + step - 2
            capped = u(16 if rest > 16 else rest)
            first = load64(text, start) & _FIRST_HALF[capped]
            second = load64(text, start + 8) & _SECOND_HALF[capped] | capped << u(56)
            code = folded_product(first ^ seed, second ^ other_seed)
            while rest > 15:
                rest -= 8
                code = folded_product(code ^ seed, load64(text, start + rest) ^ other_seed)
            # One round leaves strings that differ in a few bits in clusters, under some seeds.
            code = folded_product(code, u(0x9E3779B97F4A7C15)) & u(0xFFFFFFFF)
            hashed[u(3 * i)], hashed[u(3 * i + 1)], hashed[u(3 * i + 2)] = first, second, code
            prefetch(slots, code & mask)

        for i in range(n):
            first, second, code = hashed[u(3 * i)], hashed[u(3 * i + 1)], hashed[u(3 * i + 2)]
            j, slot, found = batch + i, code & mask, -1
            start = edges[u(j * step)]
            length = edges[u(j * step + 1)] - start + step - 2
            while slots[slot]:
                other = (slots[slot] & mask) - u(1)
                if (
                    slots[slot] ^ code <= mask
                    and keys[u(2) * other] == first
                    and keys[u(2) * other + u(1)] == second
                ):
                    rest = 0
                    if length > 15:
                        known, rest = offsets[other], length - 8
                        if offsets[other + u(1)] - known - 1 == length:
                            while rest >= 8 and load64(text, start + rest) == load64(
                                data, known + rest
                            ):
                                rest -= 8
                    if rest < 8:
                        found = np.int64(other)  # type: ignore[assignment]
                        break
                slot = slot + u(1) & mask
            if found < 0 and insert:
                at = offsets[u(size)]
                if 2 * size == len(keys) or at + length + 1 + PADDING > len(data):
                    return j, size
                keys[u(2 * size)], keys[u(2 * size + 1)] = first, second
                found = size
                size += 1
                offsets[u(size)] = copy_string(text, start, length, data, at)
                slots[slot] = code & ~mask | u(size)
            out[u(j)] = found
    return len(out), size


@kernel
def copy_spans(source: Array, offsets: Array, chosen: Array, out: Array, starts: Array) -> None:
    """Copy span `chosen[j]` of `source` to `out[starts[j]:]`, for each j."""
    for j in range(len(chosen)):
        start = offsets[u(chosen[j])]
        at = starts[j]
        for i in range(offsets[u(chosen[j] + 1)] - start):
            out[u(at + i)] = source[u(start + i)]


@inlined
def _eight_bytes(data: Array, start: int, length: int) -> int:
    return byte_swap(load64(data, start) & _FIRST_HALF[u(8 if length > 8 else length)])


@kernel
def sort_keys(data: Array, offsets: Array, chosen: Array, depth: int, out: Array) -> None:
    """Write the eight bytes from `depth` on of each chosen string, as a number that sorts alike."""
    for j in range(len(chosen)):
        start = offsets[u(chosen[j])] + depth
        length = offsets[u(chosen[j] + 1)] - 1 - start
        out[j] = _eight_bytes(data, start, length) if length > 0 else u(0)
