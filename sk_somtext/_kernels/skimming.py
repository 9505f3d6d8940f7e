"""The scanner's short cut through ASCII text, 64 bytes at a time."""

from .jit import Array, between, count_bits, inlined, lowest_bit, u

WIDTH = 64
# Sets of ASCII characters: those of words; those that may join two words; those that may end one,
# as in "C++"; those that end a clause unless they join; and those that end a line.
WORDS, JOINERS, SIGNS, CLAUSES, NEWLINES = range(5)
_LAST = 1 << 63


@inlined
def _members(text: Array, i: int, sets: Array, which: int) -> int:
    """Give a bit for each byte that is in a set. A set's row has a count, and then ranges."""
    bits = u(0)
    for k in range(1, 2 * sets[which, 0], 2):
        bits |= between(text, i, sets[which, u(k)], sets[which, u(k + 1)])
    return bits


@inlined
def skim(text: Array, sets: Array, breaks: bool, i: int, edges: Array, n: int) -> tuple[int, int]:
    """Write word edges to `edges[n:]`, up to the first character that needs a closer look.

    `n` is odd inside a word. Returns the position reached, and the new `n`.
    """
    while i + WIDTH <= len(text) and n + 4 * WIDTH <= len(edges):
        words, foreign = _members(text, i, sets, WORDS), between(text, i, 128, 255)
        after_word, before_word = words << u(1) | u(n & 1), (words | foreign) >> u(1) | u(_LAST)
        joining = _members(text, i, sets, JOINERS) & before_word | _members(text, i, sets, SIGNS)
        hard = foreign | joining & after_word
        if breaks:
            hard |= _members(text, i, sets, NEWLINES) & ~(words >> u(1))
        easy = (hard - u(1)) & ~hard
        changes = (words ^ after_word) & easy
        if breaks:  # each clause mark is an empty word
            clauses = _members(text, i, sets, CLAUSES) & easy
            pending = changes | clauses
            while pending:
                bit = lowest_bit(pending)
                edges[u(n)] = edges[u(n + 1)] = edges[u(n + 2)] = i + bit
                n += count_bits(changes >> u(bit) & u(1)) + 2 * count_bits(clauses >> u(bit) & u(1))
                pending &= pending - u(1)
        else:
            # Their number is unpredictable, so write a fixed number and keep those that are real.
            at, n = n, n + count_bits(changes) + count_bits(changes >> u(32))
            while at < n:
                for k in range(16):
                    edges[u(at + k)] = i + lowest_bit(changes)
                    changes &= changes - u(1)
                at += 16
        if hard:
            return i + lowest_bit(hard), n
        i += WIDTH
    return i, n
