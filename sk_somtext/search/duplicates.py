"""near_duplicates: the documents that are nearly the same, found exactly."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .._kernels.shingles import Prefixes, Sets, join_sets
from .._utils.checks import check_integer, check_n_jobs, check_number
from .._utils.spans import offsets_of
from .._utils.threads import map_threads
from .._utils.types import Array, Documents
from ..data.strings import StringIndex
from ..steps.text_estimator import analyzer_of
from ..steps.tokenize import StemmingTokenizer
from ..text._documents import warning_of_file_names
from ._shingles import as_bytes, number_runs, shingle_sets

MAX_PAIRS = 25_000_000
_WORK = 1 << 21  # candidates in one call of the kernel, so that Ctrl-C gets through


def near_duplicates(
    documents: Documents, threshold: float = 0.8, shingle: int = 3, n_jobs: int | None = None
) -> tuple[Array, Array, Array]:
    """Find all pairs of documents that share most of their runs of words.

    The result is exact: no pair is missed, and no similarity is an estimate.

    Parameters
    ----------
    documents : iterable of str, bytes, os.PathLike or open files
        A list, generator, array, column or one-column frame. An empty document has no duplicate.
    threshold : float, default=0.8
        The lowest Jaccard similarity of two documents' sets of shingles: above 0, and at most 1.
    shingle : int, default=3
        The number of consecutive words in a shingle. Words are not stemmed, and letter case and
        punctuation do not count. A shorter document is one shingle.
    n_jobs : int, default=None
        The number of threads; -1 is all cores.

    Returns
    -------
    pairs : ndarray of shape (n_pairs, 2)
        The rows i < j of each pair, in sorted order.
    similarities : ndarray of shape (n_pairs,)
        The Jaccard similarity of each.
    groups : ndarray of shape (n_documents,)
        For each document, the lowest row that a chain of pairs connects it to.

    Raises
    ------
    ValueError
        If there are over 25 million pairs, as there are among 7,072 copies of one document.

    See Also
    --------
    TextIndex : Search documents by a query.

    Examples
    --------
    >>> from sk_somtext import near_duplicates
    >>> documents = ["The owl hunts at night.", "Bees dance", "the owl hunts at night, too"]
    >>> near_duplicates(documents, threshold=0.7)
    (array([[0, 2]]), array([0.75]), array([0, 1, 0]))
    """
    check_number("threshold", threshold, 0, 1)
    if threshold == 0:
        raise ValueError("threshold must be above 0, which every pair of documents reaches.")
    check_integer("shingle", shingle, 1)
    check_n_jobs(n_jobs)
    analyzer = analyzer_of(StemmingTokenizer(stemmer=None))
    tokens = analyzer.analyse(warning_of_file_names(analyzer.read(documents)), n_jobs).tokens

    # Documents of the same words are one text, which is compared once.
    rows = np.diff(tokens.offsets).nonzero()[0]
    text_of = number_runs(
        as_bytes(tokens), tokens.offsets[rows], tokens.offsets[rows + 1], StringIndex(len(rows))
    )
    _, firsts, copies = np.unique(text_of, return_index=True, return_counts=True)
    n_pairs = _checked(int((copies * (copies - 1) // 2).sum()), copies, rows[firsts])
    groups = np.arange(len(tokens))
    if not len(rows):
        return np.empty((0, 2), np.int64), np.empty(0), groups

    width, tokens = min(int(shingle), len(tokens.ids)), tokens[rows[firsts]]
    texts, sets = shingle_sets(tokens, width, float(threshold), n_jobs)
    # Each text is linked to itself, by half of 1, since the links are then added to their mirror.
    ends, values = [np.arange(len(firsts)).repeat(2).reshape(-1, 2)], [np.full(len(firsts), 0.5)]
    for pairs, similarities in _similar_sets(sets, float(threshold), n_jobs):
        ends.append(texts[pairs])
        values.append(similarities)
        n_pairs = _checked(n_pairs + int(copies[ends[-1]].prod(axis=1).sum()), copies, rows[firsts])
    links = sparse.csr_array((np.concatenate(values), tuple(np.concatenate(ends).T)))

    labels = connected_components(links, directed=False)[1][text_of]
    groups[rows] = rows[np.unique(labels, return_index=True)[1]][labels]
    return *_between_documents(links + links.T, text_of, rows), groups


def _checked(n_pairs: int, copies: Array, rows: Array) -> int:
    if n_pairs <= MAX_PAIRS:
        return n_pairs
    most = copies.argmax()
    cause = f", and document {rows[most]} is there {copies[most]:,} times" * int(copies[most] > 1)
    raise ValueError(
        f"These documents have over {MAX_PAIRS:,} pairs of near duplicates{cause}. First keep one "
        "document for each list of words that StemmingTokenizer(stemmer=None) gives, strip the "
        "text that many of them share, or raise threshold."
    )


def _prefix_sizes(sets: Sets, share: float) -> Array:
    """Count the first members of each set, of which any `share` of the set holds at least one."""
    needed = np.ceil(sets.sizes * share * (1 - 1e-12)).astype(np.int64)
    return (np.diff(sets.offsets) - needed + 1).clip(0)


def _prefix_matrix(sets: Sets, sizes: Array) -> sparse.csr_array:
    """Give the place of each of the first `sizes` members of each set."""
    offsets = offsets_of(sizes)
    places = np.arange(offsets[-1]) - offsets[:-1].repeat(sizes)
    members = sets.members[places + sets.offsets[:-1].repeat(sizes)]
    shape = len(sizes), int(sets.members.max(initial=0)) + 1
    return sparse.csr_array((places.astype(np.int32), members, offsets), shape=shape)


def _similar_sets(
    sets: Sets, threshold: float, n_jobs: int | None
) -> Iterator[tuple[Array, Array]]:
    """Yield the pairs of sets that reach `threshold`, and their similarities, some at a time."""
    # A set shares more of itself with a set that is no smaller, so less of it needs indexing.
    index = _prefix_matrix(sets, _prefix_sizes(sets, 2 * threshold / (1 + threshold))).tocsc()
    prefixes = Prefixes(index.indptr.astype(np.int64), index.indices.astype(np.int32), index.data)
    probes = _prefix_sizes(sets, threshold)
    probed = _prefix_matrix(sets, probes)
    candidates = offsets_of(np.diff(prefixes.starts)[probed.indices])[probed.indptr]

    def blocks() -> Iterator[tuple[int, int]]:
        stop = 0
        while (start := stop) < len(probes):
            stop = max(start + 1, int(candidates.searchsorted(candidates[start] + _WORK)) - 1)
            yield start, stop

    def join(block: tuple[int, int]) -> tuple[Array, Array]:
        start, stop = block
        room = min(candidates[stop] - candidates[start], (stop - start) * stop)
        pairs, similarities = np.empty((room, 2), np.int32), np.empty(room)
        stamps = np.zeros(stop, np.int32)
        n = join_sets(sets, probes, prefixes, threshold, start, stop, stamps, pairs, similarities)
        return pairs[:n].copy(), similarities[:n].copy()

    return map_threads(join, blocks(), n_jobs)


def _between_documents(links: sparse.csr_array, text_of: Array, rows: Array) -> tuple[Array, Array]:
    """Turn the links between texts into the sorted pairs of their documents, and similarities."""
    linked = links[text_of][:, text_of]
    linked.sort_indices()
    lefts = np.arange(len(rows), dtype=linked.indices.dtype).repeat(np.diff(linked.indptr))
    upper = lefts < linked.indices
    return np.stack([rows[lefts[upper]], rows[linked.indices[upper]]], axis=1), linked.data[upper]
