"""SphericalKMeans beside KMeans and sparsekmeans, in float32 on two threads."""

import io
from contextlib import redirect_stdout
from functools import cache, partial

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
from sklearn.cluster import KMeans
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from sk_somtext import SomlibVectorizer, SphericalKMeans

LANGUAGES = {
    "20ng": "english",
    "reuters_r8": "english",
    "de_10kgnad_test": "german",
    "zh_thucnews_titles": "chinese",
}
SEEDS = range(5)


@cache
def labelled(folder, name, min_df=3):
    """Give a collection's vectors, and its classes as numbers."""
    found = records(folder, name)
    vectorizer = SomlibVectorizer(language=LANGUAGES[name], min_df=min_df, dtype=np.float32)
    X = vectorizer.fit_transform([record["text"] for record in found])
    return X, np.unique([record["label"] for record in found], return_inverse=True)[1]


def ours(X, n_clusters, seed):
    return SphericalKMeans(n_clusters, random_state=seed, n_jobs=2).fit_predict(X)


def kmeans(X, n_clusters, seed):
    return KMeans(n_clusters, random_state=seed).fit_predict(X)


def sparse_kmeans(method, X, n_clusters, seed):
    import sparsekmeans  # it starts GraphBLAS, which the maps' benchmark has no use for

    with redirect_stdout(io.StringIO()):
        model = getattr(sparsekmeans, method)(n_clusters=n_clusters, n_threads=2, random_state=seed)
        return model.fit(X)


PEERS = {
    "`KMeans`": kmeans,
    "sparsekmeans, Lloyd": partial(sparse_kmeans, "LloydKmeans"),
    "sparsekmeans, Elkan": partial(sparse_kmeans, "ElkanKmeans"),
}


def quality(folder):
    heading("Clusters: mean NMI of five seeds", "Method", "`min_df`", *LANGUAGES, "Mean")
    for min_df in (3, 1):
        for name, method in {"`KMeans`": kmeans, "`SphericalKMeans`": ours}.items():
            scores = [
                np.mean([normalized_mutual_info_score(y, method(X, y.max() + 1, s)) for s in SEEDS])
                for X, y in (labelled(folder, corpus, min_df) for corpus in LANGUAGES)
            ]
            row(name, min_df, *(f"{score:.3f}" for score in [*scores, np.mean(scores)]))


def speed(X):
    def each_seed(method, n_clusters, seeds):
        return lambda: [method(X, n_clusters, seed) for seed in seeds]

    speed_heading("Clusters of 20 Newsgroups")
    # The number of rounds varies widely with the seed, so a time is the mean over several.
    for n_clusters, seeds in (20, SEEDS), (200, range(2)):
        jobs = [each_seed(method, n_clusters, seeds) for method in (ours, *PEERS.values())]
        mine, *theirs = np.divide(race(*jobs, budget=12), len(seeds))
        for peer, time in zip(PEERS, theirs, strict=True):
            speed_row(f"{n_clusters} clusters", peer, time, mine)


def training(X, n_clusters):
    ours(X[:50], 2, 0)
    return lambda: ours(X, n_clusters, 0)


def main(folder):
    X, _ = labelled(folder, "20ng")
    with threadpool_limits(2):
        speed(X)
        quality(folder)
    heading("Memory of those clusters", "Clusters", "Centres", "Matrix", "Added")
    for n in (20, 200):
        sizes = n * X.shape[1] * 4 / 2**20, X.nnz * 8 / 2**20, added_memory(training, X, n)
        row(n, *(f"{size:.0f} MB" for size in sizes))


if __name__ == "__main__":
    main(corpora_folder())
