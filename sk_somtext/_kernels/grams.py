"""Character n-grams of strings that each end in one terminator."""

from .jit import Array, inlined, kernel, u
from .kinds import MARK, SPACE
from .utf8 import decode

# Positions in the state of `find_grams`.
STRING, LENGTH, START = range(3)


@kernel
def squeeze_spaces(text: Array, offsets: Array, kinds: Array) -> None:
    """Make each run of two or more white space characters one space, in place."""
    at = i = offsets[0]
    for string in range(1, len(offsets)):
        stop, run_start = offsets[string], -1
        while i < stop:
            code, size = decode(text, i)
            is_space = kinds[u(code)] == SPACE
            if is_space & (run_start >= 0):
                text[u(run_start)] = 32
                at = run_start + 1
            else:
                run_start = at if is_space else -1
                text[u(at)] = text[u(i)]
                for k in range(1, size):
                    text[u(at + k)] = text[u(i + k)]
                at += size
            i += size
        offsets[string] = at


@inlined
def _after_letter(text: Array, kinds: Array, i: int) -> int:
    """Step over one character and its marks."""
    i += decode(text, i)[1]
    while text[u(i)] >= 0x80:
        code, size = decode(text, i)
        if kinds[u(code)] != MARK:
            break
        i += size
    return i


@kernel
def find_grams(
    text: Array,
    offsets: Array,
    kinds: Array,
    low: int,
    high: int,
    whole: bool,
    state: Array,
    edges: Array,
    ends: Array,
) -> int:
    """Write the start and stop of each n-gram to `edges`, and return the number of n-grams.

    Each string lists its shorter n-grams first. With `whole`, a string shorter than `low` is one
    n-gram. `ends` gets the number written when each string ends. The kernel stops if `edges` fills
    up, and carries on from `state`, which starts as zeros, when called again.
    """
    n = 0
    for string in range(state[STRING], len(ends)):
        first, end = offsets[string], offsets[string + 1] - 1
        for length in range(max(low, state[LENGTH]), high + 1):
            start = stop = max(first, state[START])
            state[LENGTH] = state[START] = found = 0
            while found < length and stop < end:
                stop, found = _after_letter(text, kinds, stop), found + 1
            if found < length and not (whole and length == low):
                break
            while True:
                if n == len(edges):
                    state[STRING], state[LENGTH], state[START] = string, length, start
                    return n >> 1
                edges[u(n)], edges[u(n + 1)] = start, stop
                n += 2
                if stop >= end:
                    break
                start, stop = _after_letter(text, kinds, start), _after_letter(text, kinds, stop)
        ends[string] = n >> 1
    state[STRING] = len(ends)
    return n >> 1
