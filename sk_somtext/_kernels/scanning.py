"""The word rule: where words start and stop in UTF-8 text."""

from typing import NamedTuple

from .jit import Array, inlined, kernel, load64, u
from .joining import (
    DOCUMENT,
    LAST_KIND,
    LONG,
    PAIR_START,
    POSITION,
    WANTED,
    WORD_START,
    after_elision,
    after_emoji,
    after_initials,
    after_line_end,
    after_pluses,
    is_listed,
    letters,
    peek,
)
from .kinds import (
    AMPERSAND,
    APOSTROPHE,
    CLAUSE,
    CLAUSE_LINK,
    DIGIT,
    DOT,
    EMOJI,
    END,
    INVISIBLE,
    LETTER,
    LINK,
    MARK,
    NEWLINE,
    PLUS,
    SEPARATOR,
    SHARP,
    SOFT_HYPHEN,
    SPACE,
    UNKNOWN,
    UNSPACED,
)
from .skimming import skim
from .utf8 import decode

_ROOM = 8  # for the edges that one character can add
_STRETCH = 48  # bytes to go one by one, before trying to skim again


class Grammar(NamedTuple):
    """The word rule of one language.

    `bridges[kind, before]` has a bit for each kind that a character joins to the one before it.
    """

    kinds: Array
    bridges: Array
    listed: Array
    sets: Array  # for `skim`


@inlined
def _join_letters(
    text: Array,
    kinds: Array,
    listed: Array,
    state: Array,
    start: int,
    i: int,
    after: int,
    kind: int,
) -> int:
    """Give how far the word from `start` goes on over the character at `i`, or 0."""
    if kind == PLUS:
        return after_pluses(text, kinds, state, after)
    if kind == LINK or kind == CLAUSE_LINK:
        stop = letters(text, kinds, state, after)[1]
        for head, tail in ((start, after), (i, stop), (i - 1, after + 1)):
            if is_listed(text, listed, head, tail):
                return after
        return 0
    n_left, _, left_stop = letters(text, kinds, state, start)
    if left_stop != i or n_left >= LONG:
        return 0
    n_right, stop, beyond = letters(text, kinds, state, after)
    if kind == SHARP:
        return after if n_left == 1 and peek(text, kinds, state, after, 0)[0] != LETTER else 0
    if kind == AMPERSAND:
        plural = n_left == 1 and n_right == 2 and text[u(stop - 1)] | 32 == ord("s")
        return after if plural or (n_left <= 2 and n_right == 1) else 0
    joins = n_left == n_right == 1 or (n_right < LONG and is_listed(text, listed, start, stop))
    return after_initials(text, kinds, state, beyond) if joins else 0


@kernel
def find_words(
    text: Array,
    grammar: tuple[Array, Array, Array, Array],
    breaks: bool,
    state: Array,
    edges: Array,
    ends: Array,
) -> int:
    """Write the start and stop of each word to `edges`, and return the number of words.

    A pair of unspaced letters follows its second letter. With `breaks`, an empty word stands for
    each clause mark, blank line and end of a document. `ends` gets the number of words written
    when each document ends.

    The kernel stops early if `edges` fills up, or at a character of unknown kind, which it names
    in `state[WANTED]`. It carries on from `state` when called again. `grammar` is a Grammar as a
    plain tuple, which numba recognises sooner.
    """
    kinds, bridges, listed, sets = grammar
    i, document, last = state[POSITION], state[DOCUMENT], state[LAST_KIND]
    pair_start = state[PAIR_START]
    state[WANTED] = 0
    edges[0] = state[WORD_START]
    n = last & 1  # odd inside a word
    usual_limit = NEWLINE if breaks else APOSTROPHE
    limit = 0 if last == UNSPACED else usual_limit
    while n + _ROOM < len(edges):
        if limit and not load64(text, i) & u(0x8080808080808000):
            reached, n = skim(text, sets, breaks, i, edges, n)
            last = kinds[u(text[u(reached - 1)])] + 0 if reached > i else last
            i = reached
        until = i + min(len(edges) - _ROOM - n + 1, _STRETCH)
        code, size = decode(text, i)
        kind = kinds[u(code)] + 0
        while kind < limit and i < until:
            # Word edges are unpredictable, so write one always and keep it only if it is real.
            kind = kind if kind > MARK else last
            edges[u(n)] = i
            n += (kind ^ last) & 1
            last = kind
            i += size
            code, size = decode(text, i)
            kind = kinds[u(code)] + 0
        if kind < limit:
            continue
        if kind <= MARK:
            i += size
            continue

        after = i + size + (code == 13 and text[u(i + 1)] == 10)
        following, joined = kind, 0
        if kind == UNKNOWN:
            state[WANTED] = code
        elif kind == EMOJI:
            after = after_emoji(text, kinds, state, code, after)
        elif kind == SOFT_HYPHEN:
            joined = after_line_end(text, kinds, state, after) if last == LETTER else 0
            joined = max(joined, peek(text, kinds, state, after, INVISIBLE)[1])
        elif kind == NEWLINE or (last & 1 and kind != UNSPACED and kind != END):
            following = peek(text, kinds, state, after, SPACE if kind == NEWLINE else INVISIBLE)[0]
            if bridges[u(kind), u(last)] >> following & 1:
                joined = after
            elif (last == LETTER and AMPERSAND <= kind <= DOT) or (  # noqa: SIM102
                last == DIGIT and kind == CLAUSE_LINK
            ):
                if following == LETTER or kind == PLUS or kind == SHARP:
                    start = edges[u(n - 1)]
                    # An apostrophe that ties even a number to a word ends an elided word.
                    if bridges[APOSTROPHE, LETTER] >> DIGIT & 1:
                        start = after_elision(text, kinds, start, i)
                    joined = _join_letters(text, kinds, listed, state, start, i, after, kind)
                    # A sign or a last dot ends its word, unless an ending follows: "U.S.'s".
                    if (
                        joined
                        and (kind == PLUS or kind == SHARP or kind == DOT)
                        and peek(text, kinds, state, joined, INVISIBLE)[0] != APOSTROPHE
                        and not state[WANTED]
                    ):
                        i, after, joined, kind = joined, joined, 0, SEPARATOR
        if state[WANTED]:
            break
        if joined:
            i = joined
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
        if kind == EMOJI:
            edges[u(n)] = i
            edges[u(n + 1)] = after
            n += 2
            kind = SEPARATOR
        elif kind & 1:
            edges[u(n)] = i
            n += 1
        elif breaks and (
            kind == CLAUSE or kind >= CLAUSE_LINK or (kind == NEWLINE and following == NEWLINE)
        ):
            edges[u(n)] = i
            edges[u(n + 1)] = i
            n += 2
        last = kind
        limit = 0 if kind == UNSPACED else usual_limit
        i = after
        if kind == END:
            ends[u(document)] = n >> 1
            document += 1
            if document == len(ends):
                break

    state[POSITION], state[DOCUMENT], state[LAST_KIND] = i, document, last
    state[PAIR_START] = pair_start
    state[WORD_START] = edges[u(n - (n & 1))]
    return n >> 1
