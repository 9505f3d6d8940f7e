"""Finding the pairs of documents that share most of their shingles.

A shingle is a run of `width` token ids, or all of a shorter document. Its hash only ever proves
that it occurs once: shingles that may recur are compared by their ids.
"""

from typing import NamedTuple

from .jit import Array, folded_product, inlined, kernel, prefetch, u

_BASE = 0x9E3779B97F4A7C15
_MIXER = 0xD6E8FEB86659FD93
_AHEAD = 32


class Sets(NamedTuple):
    """Set i has `sizes[i]` members: first some that no other has, and then its sorted `members`."""

    members: Array
    offsets: Array
    sizes: Array


class Prefixes(NamedTuple):
    """For each member, the ascending sets that have it early, and its place in their members."""

    starts: Array
    sets: Array
    places: Array


@kernel
def hash_shingles(ids: Array, offsets: Array, width: int, mask: int, out: Array) -> None:
    """Write a rolling hash of each shingle of each document, cut down to `mask`."""
    at = 0
    for document in range(len(offsets) - 1):
        start, stop = offsets[document], offsets[document + 1]
        code, power = u(0), u(1)
        for i in range(start, stop):
            code = code * u(_BASE) + u(ids[u(i)] + 1)
            if i - start < width:
                power *= u(_BASE)
            else:
                code -= power * u(ids[u(i - width)] + 1)
            if i - start >= width - 1 or i == stop - 1:
                out[u(at)] = folded_product(code, u(_MIXER)) & u(mask)
                at += 1


@inlined
def _fetch_ahead(sketch: Array, codes: Array, i: int) -> None:
    prefetch(sketch, u(codes[u(min(i + _AHEAD, len(codes) - 1))]) >> u(2))


@kernel
def note_hashes(codes: Array, sketch: Array) -> None:
    """Note hashes in `sketch`, which has two bits for each: seen, and seen again."""
    for i in range(len(codes)):
        _fetch_ahead(sketch, codes, i)
        place, seen = u(codes[i]) >> u(2), u(1) << u(2) * (u(codes[i]) & u(3))
        sketch[place] |= seen | (u(sketch[place]) & seen) << u(1)


@kernel
def find_recurring(codes: Array, sketch: Array, out: Array) -> None:
    """Write whether each hash was noted more than once."""
    for i in range(len(codes)):
        _fetch_ahead(sketch, codes, i)
        again = u(2) << u(2) * (u(codes[i]) & u(3))
        out[i] = u(sketch[u(codes[i]) >> u(2)]) & again != 0


@kernel
def join_sets(
    sets: Sets,
    probes: Array,
    prefixes: Prefixes,
    threshold: float,
    start: int,
    stop: int,
    stamps: Array,
    pairs: Array,
    similarities: Array,
) -> int:
    """List the pairs of a set from `start` to `stop` and an earlier one that reach `threshold`.

    The sets ascend in size, and set i is looked for by its first `probes[i]` members. `stamps`
    starts as zeros. Returns the number of pairs.
    """
    members, offsets, sizes = sets
    ratio, n = threshold / (1 + threshold) * (1 - 1e-12), 0
    for this in range(start, stop):
        end = offsets[this + 1]
        for first in range(offsets[this], offsets[this] + probes[this]):
            member = members[first]
            for at in range(prefixes.starts[member], prefixes.starts[member + 1]):
                other = prefixes.sets[u(at)]
                if other >= this:
                    break
                if stamps[u(other)] == this:
                    continue
                stamps[u(other)] = this
                # They have nothing in common before this member, or it would have been met.
                i, j = first, offsets[u(other)] + prefixes.places[u(at)]
                other_end, both = offsets[u(other + 1)], sizes[this] + sizes[u(other)]
                needed, shared = ratio * both, 0
                while i < end and j < other_end and shared + min(end - i, other_end - j) >= needed:
                    ours, theirs = members[u(i)], members[u(j)]
                    shared += ours == theirs
                    i += ours <= theirs
                    j += theirs <= ours
                similarity = shared / (both - shared)
                if similarity >= threshold:
                    pairs[n, 0], pairs[n, 1], similarities[n] = other, this, similarity
                    n += 1
    return n
