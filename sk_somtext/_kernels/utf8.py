"""Reading UTF-8, and mapping it a character at a time by a table."""

from .jit import Array, inlined, kernel, load64, u

END_BYTE = 0xFF  # ends a document; UTF-8 never holds it
END_CODE = 0x110000

# An entry of a folding table has the bytes that a character becomes in its low half, their number
# above those, and then these flags.
SIZE_SHIFT = 32
KNOWN = 1 << 40
HARD = 1 << 41  # what it becomes depends on its neighbours
IS_MARK = 1 << 42
STACKS = 1 << 43  # a mark that Unicode sorts among other marks
LOADED = 1 << 44  # is or holds such a mark

# Python takes quadratic time to normalise a run of marks. Unicode's stream-safe format has the
# same limit, which is far above what any language needs.
MAX_MARKS = 30


@inlined
def decode(text: Array, i: int) -> tuple[int, int]:
    """Give the code point at `i`, and its number of bytes."""
    lead = text[u(i)] + 0
    if lead < 0x80:
        return lead, 1
    second = text[u(i + 1)] & 63
    if lead < 0xE0:
        return (lead & 31) << 6 | second, 2
    third = text[u(i + 2)] & 63
    if lead < 0xF0:
        return (lead & 15) << 12 | second << 6 | third, 3
    if lead == END_BYTE:
        return END_CODE, 1
    return (lead & 7) << 18 | second << 12 | third << 6 | text[u(i + 3)] & 63, 4


@kernel
def find_missing(text: Array, i: int, stop: int, table: Array, missing: int) -> tuple[int, int]:
    """Give the position and code of the first character past ASCII whose entry is `missing`."""
    while i < stop:
        if not load64(text, i) & u(0x8080808080808080):
            i += 8
            continue
        code, size = decode(text, i)
        if table[u(code)] == missing:
            return i, code
        i += size
    return stop, 0


@kernel
def fold(text: Array, offsets: Array, table: Array, out: Array, ends: Array, hard: Array) -> int:
    """Map each string by a folding table, to at most twice its size.

    A string that the table cannot map comes out empty, and is listed in `hard`. Returns how many
    are listed.
    """
    at = n_hard = 0
    for string in range(len(offsets) - 1):
        i, stop, start = offsets[string], offsets[string + 1] - 1, at
        previous = marks = flags = 0
        while i < stop:
            code, size = decode(text, i)
            entry = table[u(code)]
            out[u(at)] = entry
            if code >= 0x80 or entry & 0x80:
                out[u(at + 1)], out[u(at + 2)] = entry >> 8, entry >> 16
                out[u(at + 3)] = entry >> 24
                marks = marks + 1 if previous & entry & IS_MARK else 1
                if marks > MAX_MARKS or (entry & STACKS and previous & LOADED):
                    flags = HARD
            at += entry >> SIZE_SHIFT & 7
            flags |= entry
            previous = entry
            i += size
        if flags & HARD:
            at = start
            hard[n_hard] = string
            n_hard += 1
        out[u(at)] = 0
        at += 1
        ends[string] = at
    return n_hard


@kernel
def terminate(text: Array, offsets: Array, terminator: int, out: Array) -> None:
    """Copy strings that lie end to end, with a terminator after each."""
    at = 0
    for string in range(len(offsets) - 1):
        start = offsets[string]
        size = offsets[string + 1] - start
        for i in range(size):
            out[u(at + i)] = text[u(start + i)]
        out[u(at + size)] = terminator
        at += size + 1
