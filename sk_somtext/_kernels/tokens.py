"""Rewriting streams of token ids. Document d is `ids[offsets[d]:offsets[d + 1]]`."""

from .jit import Array, kernel, u


@kernel
def remap(
    ids: Array, offsets: Array, mapping: Array, lowest: int, out: Array, at: int, ends: Array
) -> int:
    """Write the mapped ids that are at least `lowest` to `out[at:]`, which may be `ids` itself.

    `ends` gets the position where each document ends. Returns the last of them.
    """
    for document in range(len(offsets) - 1):
        for i in range(offsets[document], offsets[document + 1]):
            value = mapping[u(ids[u(i)])]
            out[u(at)] = value
            at += value >= lowest
        ends[document] = at
    return at


@kernel
def blank_phrases(
    ids: Array,
    offsets: Array,
    parts: Array,
    children: Array,
    labels: Array,
    complete: Array,
    blank: int,
) -> None:
    """Overwrite with `blank` every run of ids that spells a phrase. Repeated blanks match one.

    `parts` maps an id to its number among the phrases' words, or to -1. The phrases form a trie
    with its root at 0: the children of a node are `children[node]:children[node + 1]`, sorted by
    their `labels`, and `complete` marks the nodes where a phrase ends.
    """
    for document in range(len(offsets) - 1):
        stop = offsets[document + 1]
        covered = 0
        for i in range(offsets[document], stop):
            node = 0
            j = i
            while j < stop:
                part = parts[u(ids[u(j)])]
                if part < 0:
                    break
                node, high = children[u(node)], children[u(node + 1)]
                while high - node > 1:
                    middle = (node + high) >> 1
                    node, high = (middle, high) if labels[u(middle)] <= part else (node, middle)
                if node == high or labels[u(node)] != part:
                    break
                j += 1
                while j < stop and ids[u(j)] == blank and ids[u(j - 1)] == blank:
                    j += 1
                if complete[u(node)] and j > covered:
                    covered = j
            if i < covered:
                ids[u(i)] = blank


@kernel
def best_fates(ids: Array, offsets: Array, fates: Array, best: int, out: Array) -> None:
    """Write the highest of `fates` among each document's ids, or 0. None is above `best`."""
    for document in range(len(offsets) - 1):
        highest = 0
        for i in range(offsets[document], offsets[document + 1]):
            highest = max(highest, fates[u(ids[u(i)])])
            if highest == best:
                break
        out[document] = highest


@kernel
def add_sizes(ids: Array, offsets: Array, part_offsets: Array, out: Array) -> None:
    """Write each document's number of parts. Id i has `part_offsets[i]:part_offsets[i + 1]`."""
    for document in range(len(offsets) - 1):
        size = 0
        for i in range(offsets[document], offsets[document + 1]):
            size += part_offsets[u(ids[u(i)] + 1)] - part_offsets[u(ids[u(i)])]
        out[document] = size


@kernel
def expand(ids: Array, parts: Array, part_offsets: Array, out: Array) -> None:
    """Write the parts of each id in turn."""
    at = 0
    for i in range(len(ids)):
        start = part_offsets[u(ids[i])]
        size = part_offsets[u(ids[i] + 1)] - start
        for k in range(size):
            out[u(at + k)] = parts[u(start + k)]
        at += size
