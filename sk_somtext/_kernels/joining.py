"""Looking ahead from a character that may join what follows it to a word.

Each function gives the position up to which the word goes on, or 0 if nothing is joined. At a
character of unknown kind it sets `state[WANTED]`, and its result then means nothing.
"""

from .jit import Array, inlined, load64, u
from .kinds import (
    APOSTROPHE,
    DIGIT,
    DOT,
    EMOJI,
    INVISIBLE,
    LETTER,
    MARK,
    NEWLINE,
    PLUS,
    SOFT_HYPHEN,
    SPACE,
    UNKNOWN,
)
from .utf8 import decode

# Positions in the scanner's state.
POSITION, DOCUMENT, LAST_KIND, WORD_START, PAIR_START, WANTED = range(6)

# A listed spelling is up to eight bytes as a number, with this bit set in each to ignore case.
CASE_BITS = 0x2020202020202020
LONG = 6  # more letters than any rule counts
_LONGEST_ELISION = 12  # bytes


@inlined
def peek(text: Array, kinds: Array, state: Array, i: int, skipped: int) -> tuple[int, int, int]:
    """Give the kind, start and stop of the next character that is neither unseen nor `skipped`."""
    while True:
        code, size = decode(text, i)
        kind = kinds[u(code)] + 0
        if kind != INVISIBLE and kind != SOFT_HYPHEN and kind != skipped:
            if kind == UNKNOWN:
                state[WANTED] = code
            return kind, i, i + size
        i += size


@inlined
def letters(text: Array, kinds: Array, state: Array, i: int) -> tuple[int, int, int]:
    """Count the letters in a row from `i`; with a digit they are many.

    Also gives where the last of them stops, and where the character after them starts.
    """
    n, last_stop = 0, i
    while n < LONG:
        kind, i, stop = peek(text, kinds, state, i, MARK if n else INVISIBLE)
        if kind != LETTER:
            return LONG if kind == DIGIT else n, last_stop, i
        n, i, last_stop = n + 1, stop, stop
    return n, last_stop, i


@inlined
def after_elision(text: Array, kinds: Array, start: int, stop: int) -> int:
    """Give where a word starts after its elided article, such as "l'", or else `start`."""
    i, last = start, min(stop, start + _LONGEST_ELISION)
    while i < last:
        code, size = decode(text, i)
        i += size
        start = i if kinds[u(code)] == APOSTROPHE else start
    return start


@inlined
def is_listed(text: Array, listed: Array, start: int, stop: int) -> bool:
    """Tell whether the bytes from `start` to `stop` are a listed spelling."""
    if stop - start > 8:
        return False
    key = (load64(text, start) | u(CASE_BITS)) & ~u(0) >> u(64 - 8 * (stop - start))
    for i in range(len(listed)):  # noqa: SIM110
        if listed[i] == key:
            return True
    return False


@inlined
def after_initials(text: Array, kinds: Array, state: Array, stop: int) -> int:
    """Take in further single letters, each after a dot, and then a last dot."""
    while True:
        kind, _, after = peek(text, kinds, state, stop, INVISIBLE)
        if kind != DOT:
            return stop
        n, _, stop = letters(text, kinds, state, after)
        if n != 1:
            return after


@inlined
def after_pluses(text: Array, kinds: Array, state: Array, i: int) -> int:
    """Take in a second plus, unless a third or a letter follows."""
    kind, _, stop = peek(text, kinds, state, i, INVISIBLE)
    if kind != PLUS:
        return 0
    kind = peek(text, kinds, state, stop, INVISIBLE)[0]
    return 0 if kind == PLUS or kind == LETTER else stop


@inlined
def after_line_end(text: Array, kinds: Array, state: Array, i: int) -> int:
    """Take in one line end, if the next line starts with a letter."""
    kind, start, stop = peek(text, kinds, state, i, SPACE)
    if kind != NEWLINE:
        return 0
    stop += text[u(start)] == 13 and text[u(stop)] == 10
    kind, start, _ = peek(text, kinds, state, stop, SPACE)
    return start if kind == LETTER else 0


@inlined
def after_emoji(text: Array, kinds: Array, state: Array, first: int, i: int) -> int:
    """Take in the rest of a flag, or of a sequence of emoji with joiners between them."""
    joined = False
    while True:
        code, size = decode(text, i)
        kind = kinds[u(code)]
        if kind == UNKNOWN:
            state[WANTED] = code
        if kind == INVISIBLE or kind == SOFT_HYPHEN:
            joined = code == 0x200D
        elif kind == EMOJI and (
            joined or 0x1F1E6 <= min(first, code) <= max(first, code) < 0x1F200
        ):
            joined, first = False, 0
        else:
            return i
        i += size
