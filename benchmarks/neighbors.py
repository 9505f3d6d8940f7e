"""Exact search among sparse rows, in float32 on two threads."""

import numpy as np
import similaripy
from harness import (
    added_memory,
    corpora_folder,
    heading,
    race,
    row,
    speed_heading,
    speed_row,
    texts,
)
from sklearn.neighbors import NearestNeighbors
from sp_matmul_rs import sp_matmul_topn

from sk_somtext import SomlibVectorizer, SparseNeighbors
from sk_somtext.metrics import jaccard


def vectors(folder, name, stop_words=None):
    return SomlibVectorizer(dtype=np.float32, stop_words=stop_words).fit_transform(
        texts(folder, name)
    )


def ours(X, metric="cosine"):
    return SparseNeighbors(10, 0.5, metric, n_jobs=2).fit(X)


def top_ten(job, X, queries):
    times = race(
        lambda: sp_matmul_topn(queries, X.T.tocsr(), 10, sort=True, n_threads=2),
        lambda: ours(X).kneighbors(queries),
    )
    speed_row(f"Cosine, {job}", "sp_matmul_rs", *times)
    times = race(
        lambda: similaripy.jaccard(queries, X.T, k=10, binary=True, num_threads=2, verbose=False),
        lambda: ours(X, "jaccard").kneighbors(queries),
    )
    speed_row(f"Jaccard, {job}", "similaripy", *times)


def other_searches(X):
    columns, index, queries = X.T.tocsr(), ours(X), [X[[i]] for i in range(0, X.shape[0], 100)]
    times = race(
        lambda: [sp_matmul_topn(query, columns, 10, sort=True) for query in queries],
        lambda: [index.kneighbors(query) for query in queries],
    )
    speed_row(
        "Cosine, 20ng, one query of a fitted index",
        "sp_matmul_rs",
        *(t / len(queries) for t in times),
    )
    times = race(
        lambda: sp_matmul_topn(X, X.T.tocsr(), 1000, threshold=0.5, n_threads=2),
        lambda: ours(X).radius_neighbors_graph(X, mode="distance"),
    )
    speed_row("Cosine, 20ng, radius 0.5", "sp_matmul_rs", *times)
    times = race(
        *(
            lambda m=m: NearestNeighbors(n_neighbors=10, metric=m, n_jobs=2).fit(X).kneighbors(X)
            for m in ("cosine", jaccard)
        )
    )
    speed_row("`NearestNeighbors(metric=jaccard)`, 20ng", 'its own `"cosine"`', *times)


def searching(X, metric):
    ours(X[:500], metric).kneighbors()
    return lambda: ours(X, metric).kneighbors(X)


def main(folder):
    speed_heading("The ten nearest rows, index building included")
    X, stopped = vectors(folder, "20ng"), vectors(folder, "20ng", "english")
    top_ten("20ng", X, X)
    top_ten("20ng with a stop list", stopped, stopped)
    tweets, reviews = vectors(folder, "tweets100k"), vectors(folder, "imdb100k")
    top_ten("tweets100k", tweets, tweets)
    top_ten("imdb100k, every tenth row", reviews, reviews[::10])
    other_searches(X)

    heading("Memory of a search", "20ng, all rows", "Matrix", "Added, with the result", "Ratio")
    size = (X.data.nbytes + X.indices.nbytes + X.indptr.nbytes) / 2**20
    for metric in ("cosine", "jaccard", "weighted_jaccard"):
        added = added_memory(searching, X, metric)
        row(metric, f"{size:.0f} MB", f"{added:.0f} MB", f"{added / size:.1f}")


if __name__ == "__main__":
    main(corpora_folder())
