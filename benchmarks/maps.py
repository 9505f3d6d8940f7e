"""DocumentMap beside sparse-som's BSom: 20ng in float32, 20 x 20, 10 epochs, two threads."""

import numpy as np
from harness import (
    added_memory,
    corpora_folder,
    heading,
    race,
    records,
    row,
    speed_heading,
    speed_row,
)
from scipy import sparse
from sparse_som import BSom

from sk_somtext import DocumentMap, SomlibVectorizer

SIDE = 20


def ours(X, seed=0):
    return DocumentMap((SIDE, SIDE), 10, random_state=seed, n_jobs=2).fit(X)


def theirs(X):
    som = BSom(SIDE, SIDE, X.shape[1])
    som.train(X, 10)
    return som


def quality(X, labels, codebook, by_cosine):
    """Give the purity and the two errors, with units chosen as the map itself chooses them."""
    products, squares = X @ codebook.T, (codebook**2).sum(axis=1)
    euclidean = np.sqrt(np.maximum(1 - 2 * products + squares, 0))
    first, second = np.argsort(-products / np.sqrt(squares) if by_cosine else euclidean)[:, :2].T
    votes = sparse.csr_array((np.ones(len(first)), (first, labels)))
    apart = abs(np.subtract(divmod(first, SIDE), divmod(second, SIDE))).max(axis=0) > 1
    return (
        votes.max(axis=1).sum() / len(first),
        apart.mean(),
        euclidean[range(len(first)), first].mean(),
    )


def training(X):
    DocumentMap((2, 2)).fit(X[:50, :500])
    return lambda: ours(X)


def main(folder):
    news = records(folder, "20ng")
    X = SomlibVectorizer(dtype=np.float32).fit_transform([record["text"] for record in news])
    labels = np.unique([record["label"] for record in news], return_inverse=True)[1]
    speed_heading("A map of 20 Newsgroups")
    speed_row(
        "20 x 20, 10 epochs", "sparse-som", *race(lambda: theirs(X), lambda: ours(X), budget=12)
    )

    heading(
        "Quality of that map", "Map", "Purity", "Topographic error", "Quantisation error, Euclidean"
    )
    peer = theirs(X)  # it owns the codebook's memory
    found = quality(X, labels, peer.codebook.reshape(SIDE**2, -1), by_cosine=False)
    row("sparse-som", *(f"{value:.3f}" for value in found))
    found = [quality(X, labels, ours(X, seed).cluster_centers_, True) for seed in range(5)]
    row("Ours, seeds 0 to 4", *(f"{min(v):.3f} to {max(v):.3f}" for v in zip(*found, strict=True)))

    heading("Memory of that map", "Codebook", "Matrix", "Added")
    sizes = SIDE**2 * X.shape[1] * 4 / 2**20, X.nnz * 8 / 2**20, added_memory(training, X)
    row(*(f"{size:.0f} MB" for size in sizes))


if __name__ == "__main__":
    main(corpora_folder())
