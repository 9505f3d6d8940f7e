"""Counting token ids, by term and by document."""

from typing import TypeAlias

from .jit import Array, kernel, lowest_bit, u

DF, TF_TOTAL, TF_MIN, TF_MAX = range(4)

# A bit for each rank, one in the second for each word of those, and so on in the third.
Bitmaps: TypeAlias = tuple[Array, Array, Array]


@kernel
def tally_terms(ids: Array, offsets: Array, counts: Array, seen: Array, table: Array) -> None:
    """Add the documents to `table`, which has a row per term and the four columns named above.

    `counts` is all zero before and after. `seen` has room for one document's terms and one more.
    """
    for document in range(len(offsets) - 1):
        n = 0
        for i in range(offsets[document], offsets[document + 1]):
            term = u(ids[u(i)])
            count = counts[term]
            seen[u(n)] = term
            n += count == 0
            counts[term] = count + u(1)
        for i in range(n):
            term = u(seen[i])
            count = counts[term]
            counts[term] = 0
            low, high = table[term, TF_MIN], table[term, TF_MAX]
            table[term, DF] += u(1)
            table[term, TF_TOTAL] += count
            table[term, TF_MIN] = count if (count < low) | (low == 0) else low
            table[term, TF_MAX] = count if count > high else high


@kernel
def count_distinct(ids: Array, offsets: Array, ranks: Array, stamps: Array, out: Array) -> None:
    """Write how many distinct ranks above 0 each document has. `stamps` starts as zeros."""
    for document in range(len(offsets) - 1):
        n = 0
        stamp = document + 1
        stamps[0] = stamp
        for i in range(offsets[document], offsets[document + 1]):
            rank = u(ranks[u(ids[u(i)])])
            n += stamps[rank] != stamp
            stamps[rank] = stamp
        out[document] = n


@kernel
def count_rows(
    ids: Array,
    offsets: Array,
    ranks: Array,
    columns: Array,
    counts: Array,
    bitmaps: Bitmaps,
    indices: Array,
    data: Array,
    at: int,
    ends: Array,
) -> None:
    """Write each document's columns, in order, and its counts, from `at` on; and where each ends.

    `ranks` maps a token to its position in the sorted `columns`, or to 0 to ignore it. Bitmaps
    of the ranks seen yield them in order without sorting. They, and `counts`, start as zeros.
    """
    bits, summary, outline = bitmaps
    wide = len(summary) > 32
    for document in range(len(offsets) - 1):
        ends[document] = at
        if offsets[document] == offsets[document + 1]:
            continue
        for i in range(offsets[document], offsets[document + 1]):
            rank = u(ranks[u(ids[u(i)])])
            counts[rank] += 1
            bits[rank >> u(6)] |= u(1) << (rank & u(63))
            summary[rank >> u(12)] |= u(1) << (rank >> u(6) & u(63))
            if wide:
                outline[rank >> u(18)] |= u(1) << (rank >> u(12) & u(63))
        bits[0] &= ~u(1)
        for part in range(len(outline)):
            groups = outline[part] if wide else (u(1) << u(len(summary))) - u(1)
            outline[part] = 0
            while groups:
                group = part * 64 + lowest_bit(groups)
                groups &= groups - u(1)
                words = summary[group]
                summary[group] = 0
                while words:
                    word = u(group * 64 + lowest_bit(words))
                    words &= words - u(1)
                    present = bits[word]
                    bits[word] = 0
                    while present:
                        rank = word * u(64) + u(lowest_bit(present))
                        present &= present - u(1)
                        indices[u(at)] = columns[rank]
                        data[u(at)] = counts[rank]
                        counts[rank] = 0
                        at += 1
        ends[document] = at
