"""DocumentMap beside sparse-som's BSom: 20ng in float32, 20 x 20, 10 epochs, two threads."""

import numpy as np
from clusters import SEEDS, labelled
from harness import (
    added_memory,
    corpora_folder,
    heading,
    race,
    row,
    speed_heading,
    speed_row,
)
from scipy import sparse
from sparse_som import BSom
from threadpoolctl import threadpool_limits

from sk_somtext import DocumentMap

SIDE = 20
SIDES = {"20ng": SIDE, "reuters_r8": 10, "de_10kgnad_test": 6, "zh_thucnews_titles": 10}


def ours(X, seed=0, side=SIDE):
    return DocumentMap((side, side), 10, random_state=seed, n_jobs=2).fit(X)


def theirs(X):
    som = BSom(SIDE, SIDE, X.shape[1])
    som.train(X, 10)
    return som


def purity(units, labels):
    """Give the share of the documents on the map that are of their unit's commonest class."""
    placed = units >= 0
    votes = sparse.csr_array((np.ones(placed.sum()), (units[placed], labels[placed])))
    return votes.max(axis=1).sum() / placed.sum()


def collections(folder):
    columns = "Collection", "Shape", "`min_df`", "Purity", "Topographic error"
    heading("Maps: mean of five seeds", *columns)
    for name, side in SIDES.items():
        for min_df in (3, 1):
            X, labels = labelled(folder, name, min_df)
            maps = (ours(X, seed, side) for seed in SEEDS)
            found = [(purity(som.labels_, labels), som.topographic_error_) for som in maps]
            row(name, f"{side} x {side}", min_df, *(f"{v:.3f}" for v in np.mean(found, axis=0)))


def quality(X, labels, codebook, by_cosine):
    """Give the purity and the two errors, with units chosen as the map itself chooses them."""
    products, squares = X @ codebook.T, (codebook**2).sum(axis=1)
    euclidean = np.sqrt(np.maximum(1 - 2 * products + squares, 0))
    first, second = np.argsort(-products / np.sqrt(squares) if by_cosine else euclidean)[:, :2].T
    apart = abs(np.subtract(divmod(first, SIDE), divmod(second, SIDE))).max(axis=0) > 1
    return (
        purity(first, labels),
        apart.mean(),
        euclidean[range(len(first)), first].mean(),
    )


def training(X):
    DocumentMap((2, 2)).fit(X[:50, :500])
    return lambda: ours(X)


def main(folder):
    X, labels = labelled(folder, "20ng")
    speed_heading("A map of 20 Newsgroups")
    with threadpool_limits(2):
        times = race(lambda: theirs(X), lambda: ours(X), budget=12)
    speed_row("20 x 20, 10 epochs", "sparse-som", *times)

    heading(
        "Quality of that map", "Map", "Purity", "Topographic error", "Quantisation error, Euclidean"
    )
    peer = theirs(X)  # it owns the codebook's memory
    found = quality(X, labels, peer.codebook.reshape(SIDE**2, -1), by_cosine=False)
    row("sparse-som", *(f"{value:.3f}" for value in found))
    found = [quality(X, labels, ours(X, seed).cluster_centers_, True) for seed in SEEDS]
    row("Ours, seeds 0 to 4", *(f"{min(v):.3f} to {max(v):.3f}" for v in zip(*found, strict=True)))

    collections(folder)

    heading("Memory of that map", "Codebook", "Matrix", "Added")
    sizes = SIDE**2 * X.shape[1] * 4 / 2**20, X.nnz * 8 / 2**20, added_memory(training, X)
    row(*(f"{size:.0f} MB" for size in sizes))


if __name__ == "__main__":
    main(corpora_folder())
