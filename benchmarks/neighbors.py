"""Exact search among sparse rows, in float32 on two threads."""

import re

import numpy as np
import pandas as pd
import similaripy
from harness import (
    added_memory,
    corpora_folder,
    duration,
    heading,
    race,
    records,
    row,
    speed_heading,
    speed_row,
    texts,
)
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sp_matmul_rs import sp_matmul_topn
from string_grouper import match_most_similar, match_strings

from sk_somtext import SomlibVectorizer, SparseNeighbors
from sk_somtext.metrics import cosine_distances, jaccard

TRIGRAMS = {"analyzer": "char_wb", "ngram_range": (3, 3), "dtype": np.float32}


def vectors(folder, name, stop_words=None):
    vectorizer = SomlibVectorizer(min_df=3, dtype=np.float32, stop_words=stop_words)
    return vectorizer.fit_transform(texts(folder, name))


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


def short_names(folder, n=100_000):
    """Make names: 70% are the first two to four words of a tweet, and 30% misspelt copies of those.

    A copy has one letter dropped, replaced, added, or swapped with the next.
    """
    tweets = (text.replace("@user", "") for text in texts(folder, "tweets100k"))
    phrases = (re.findall("[A-Za-z]{2,}", text)[:4] for text in tweets)
    names = list(dict.fromkeys(" ".join(p) for p in phrases if len(p) > 1))[: n * 7 // 10]
    random = np.random.default_rng(0)
    for original in random.integers(len(names), size=n - len(names)):
        name, letter = names[original], chr(random.integers(ord("a"), ord("z") + 1))
        at = random.integers(len(name) - 1)
        a, b = name[at : at + 2]
        slip = [b, letter + b, letter + a + b, b + a][random.integers(4)]
        names.append(name[:at] + slip + name[at + 2 :])
    return [names[i] for i in random.permutation(n)]


def grouper(names, least):
    """Run string_grouper without its extras: symmetry, and a table of all pairs at 0."""
    return match_strings(
        pd.Series(names),
        max_n_matches=10,
        min_similarity=least,
        include_zeroes=False,
        force_symmetries=False,
        number_of_processes=2,
        tfidf_matrix_dtype=np.float32,
    )


def name_matching(names):
    def theirs(least):
        X = TfidfVectorizer(**TRIGRAMS).fit_transform(names)
        return sp_matmul_topn(X, X.T.tocsr(), 10, threshold=least, sort=True, n_threads=2)

    def our_vectors():
        return SomlibVectorizer(min_df=1, max_df=1.0, n_jobs=2, **TRIGRAMS).fit_transform(names)

    def nearest():
        X = our_vectors()
        return ours(X).kneighbors(X)

    def near():  # all of them, where the peers stop at ten
        X = our_vectors()
        return ours(X).radius_neighbors_graph(X, 0.2, "distance", sort_results=True)

    speed_heading("Matching 100,000 short names by character 3-grams, from text")
    for job, least, our_way in [("The ten nearest", 0.0, nearest), ("Cosine above 0.8", 0.8, near)]:
        first, second, our_time = race(
            lambda least=least: theirs(least),
            lambda least=least: grouper(names, least),
            our_way,
        )
        speed_row(job, "`TfidfVectorizer` and sp_matmul_rs", first, our_time)
        speed_row(job, "string_grouper", second, our_time)


def best_products(names, queries):
    """Match without punctuation, since shops punctuate one model number in many ways."""
    vectorizer = SomlibVectorizer(
        analyzer="char_wb",
        ngram_range=(3, 3),
        preprocessor=lambda name: re.sub(r"[^\w\s]", "", name),
    )
    index = SparseNeighbors(n_neighbors=1).fit(vectorizer.fit_transform(names))
    return index.kneighbors(vectorizer.transform(queries))[1].ravel()


def product_matching(folder):
    ids = {i: product["id"] for i, product in enumerate(records(folder, "abt_buy"))}
    asked = records(folder, "abt_buy.queries")
    names, queries = texts(folder, "abt_buy"), texts(folder, "abt_buy.queries")
    tfidf = TfidfVectorizer(**TRIGRAMS).fit(names + queries)  # which is better than on names alone
    cosines = (tfidf.transform(queries) @ tfidf.transform(names).T).toarray()
    grouped = match_most_similar(pd.Series(names), pd.Series(queries), min_similarity=0.01)
    heading("Product names in two shops (abt_buy)", "Method", "The right product first")
    for method, firsts in [
        ('`TfidfVectorizer`, `"char_wb"` 3-grams', cosines.argmax(axis=1)),
        ("string_grouper", grouped["most_similar_index"]),  # NaN where it finds none
        ('Ours, `"char_wb"` 3-grams without punctuation', best_products(names, queries)),
    ]:
        right = sum(ids.get(i) in q["relevant"] for i, q in zip(firsts, asked, strict=True))
        row(method, f"{right / len(asked):.3f}")


def identical_rows(X):
    distinct = X[:20_000]
    typical = np.argsort(np.diff(distinct.indptr))[10_000]
    same = distinct[np.full(20_000, typical)]
    heading("The ten nearest among 20,000 tweets", "Metric", "Distinct", "Identical", "Slowdown")
    for metric in ("cosine", "jaccard", "weighted_jaccard"):
        times = race(*(lambda X=X, m=metric: ours(X, m).kneighbors(X) for X in (distinct, same)))
        row(metric, *map(duration, times), f"{times[1] / times[0]:.1f}x")


def among_wide_rows(job):
    columns = np.random.default_rng(0).integers(2**24, size=10_000)
    X = sparse.csr_array((np.ones(10_000), columns, np.arange(0, 10_001, 100)), (100, 2**24))
    job(X[:, :9])
    return lambda: job(X)


def search_all(X):
    return ours(X).kneighbors(X)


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
    name_matching(short_names(folder))
    product_matching(folder)
    identical_rows(tweets)

    heading("Memory of a search", "20ng, all rows", "Matrix", "Added, with the result", "Ratio")
    size = (X.data.nbytes + X.indices.nbytes + X.indptr.nbytes) / 2**20
    for metric in ("cosine", "jaccard", "weighted_jaccard"):
        added = added_memory(searching, X, metric)
        row(metric, f"{size:.0f} MB", f"{added:.0f} MB", f"{added / size:.1f}")
    heading("Memory for 100 rows of 2^24 columns, with 10,000 entries", "Job", "Added")
    for name, job in [("`SparseNeighbors`", search_all), ("`cosine_distances`", cosine_distances)]:
        row(name, f"{added_memory(among_wide_rows, job):.1f} MB")


if __name__ == "__main__":
    main(corpora_folder())
