"""The word rule: where words start and stop in UTF-8 text."""

from .jit import Array, inlined, kernel, u

# Kinds of character. The odd ones start a word. The order matters too: the scanner takes a
# branch only for the kinds from NEWLINE on, or from APOSTROPHE on if it need not report breaks.
INVISIBLE = 0
MARK = 2
LETTER = 3
SEPARATOR = 4
DIGIT = 5
SPACE = 6
NEWLINE = 8
CLAUSE = 10
APOSTROPHE = 12
UNSPACED = 13  # a letter of a script that is written without spaces
POINT = 14  # "." or ",": a clause mark, except between digits
END = 16
UNKNOWN = 18

END_BYTE = 0xFF  # ends a document; UTF-8 never holds it
END_CODE = 0x110000

# Positions in the scanner's state.
POSITION, DOCUMENT, LAST_KIND, WORD_START, PAIR_START, WANTED = range(6)


@inlined
def _decode(text: Array, i: int) -> tuple[int, int]:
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
def find_words(
    text: Array, kinds: Array, breaks: bool, state: Array, edges: Array, ends: Array
) -> int:
    """Write the start and stop of each word to `edges`, and return the number of words.

    A pair of unspaced letters follows its second letter. With `breaks`, an empty word stands for
    each clause mark, blank line and end of a document. `ends` gets the number of words written
    when each document ends.

    The kernel stops early if `edges` fills up, or at a character of unknown kind, which it names
    in `state[WANTED]`. It carries on from `state` when called again.
    """
    i, document, last = state[POSITION], state[DOCUMENT], state[LAST_KIND]
    pair_start = state[PAIR_START]
    state[WANTED] = 0
    edges[0] = state[WORD_START]
    n = last & 1  # odd inside a word
    room = len(edges) - 8
    usual_limit = NEWLINE if breaks else APOSTROPHE
    limit = 0 if last == UNSPACED else usual_limit
    while n < room:
        code, size = _decode(text, i)
        kind = kinds[u(code)] + 0
        if kind < limit:
            # Word edges are unpredictable, so write one always and keep it only if it is real.
            kind = kind if kind > MARK else last
            edges[u(n)] = i
            n += (kind ^ last) & 1
            last = kind
            i += size
            continue
        if kind <= MARK:
            i += size
            continue

        if code == 13 and text[u(i + 1)] == 10:
            size = 2
        joins = (kind == APOSTROPHE and last == LETTER) or (kind == POINT and last == DIGIT)
        following = kind
        if joins or kind == NEWLINE:
            ahead = i + size
            following = INVISIBLE
            while following == INVISIBLE or (following == SPACE and not joins):
                code, width = _decode(text, ahead)
                following = kinds[u(code)] + 0
                ahead += width
        if following == UNKNOWN:
            state[WANTED] = code
            break
        if joins and following == last:
            i += size
            continue

        if last & 1:
            start = edges[u(n - 1)]
            edges[u(n)] = i
            n += 1
            if pair_start >= 0:
                edges[u(n)] = pair_start
                edges[u(n + 1)] = i
                n += 2
            pair_start = start if last == UNSPACED and kind == UNSPACED else -1
        if kind & 1:
            edges[u(n)] = i
            n += 1
        elif breaks and (
            kind == CLAUSE or kind >= POINT or (kind == NEWLINE and following == NEWLINE)
        ):
            edges[u(n)] = i
            edges[u(n + 1)] = i
            n += 2
        last = kind
        limit = 0 if kind == UNSPACED else usual_limit
        i += size
        if kind == END:
            ends[u(document)] = n >> 1
            document += 1
            if document == len(ends):
                break

    state[POSITION], state[DOCUMENT], state[LAST_KIND] = i, document, last
    state[PAIR_START] = pair_start
    state[WORD_START] = edges[u(n - (n & 1))]
    return n >> 1
