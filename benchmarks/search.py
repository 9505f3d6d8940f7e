"""TextIndex beside bm25s and tantivy, and near_duplicates beside gaoya. All start from raw text."""

import pickle
from functools import partial

import bm25s
import numba
import numpy as np
import Stemmer
import tantivy
from gaoya.minhash import MinHashStringIndex
from harness import (
    corpora_folder,
    duration,
    heading,
    race,
    records,
    row,
    seconds,
    speed_heading,
    speed_row,
    texts,
)

from sk_somtext import StemmingTokenizer, TextIndex, near_duplicates

THREADS = 2
JUDGED = dict.fromkeys(("cranfield", "cisi", "npl", "scifact"), "english") | {
    "piaf_fr": "french",
    "xquad_de": "german",
    "xquad_ar": "arabic",
    "xquad_hi": "hindi",
    "xquad_zh": "chinese",
}


class Bm25s:
    """bm25s with its own defaults, and its stemmer and stop list where it has them."""

    def __init__(self, documents, language="english", backend="numba"):
        stemmer = Stemmer.Stemmer(language) if language in Stemmer.algorithms() else None
        stop_words = None if language in ("arabic", "hindi") else language
        self.tokenize = partial(
            bm25s.tokenize, stopwords=stop_words, stemmer=stemmer, show_progress=False
        )
        self.index = bm25s.BM25(backend=backend)
        self.index.index(self.tokenize(documents), show_progress=False)

    def search(self, queries, k=10, threads=THREADS):
        tokens = self.tokenize(queries, return_ids=False)
        found = self.index.retrieve(tokens, k=k, n_threads=threads, show_progress=False)
        return found.scores, found.documents


class Tantivy:
    """An index in memory, with English stems and stop words, and without positions."""

    def __init__(self, documents):
        builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        for step in ("lowercase",), ("stopword", "english"), ("stemmer", "english"):
            builder = builder.filter(getattr(tantivy.Filter, step[0])(*step[1:]))
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("text", tokenizer_name="stems", index_option="freq")
        self.index = tantivy.Index(schema.build())
        self.index.register_tokenizer("stems", builder.build())
        writer = self.index.writer(500_000_000, THREADS)
        for text in documents:
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()

    def search(self, queries):
        searcher, parse = self.index.searcher(), self.index.parse_query_lenient
        return [searcher.search(parse(q, ["text"])[0], 10, count=False).hits for q in queries]


def minhash_pairs(documents):
    index = MinHashStringIndex(32, 0.8, 16, 8, None, "word", True, (3, 3))
    index.par_bulk_insert_docs(list(range(len(documents))), documents)
    found = index.par_bulk_query(documents)
    return {(i, j) for i, others in enumerate(found) for j in others if i < j}


def passages(documents, n=2000, length=8):
    """Draw `n` queries, each of `length` consecutive words from a random place."""
    random, split, queries = np.random.default_rng(0), StemmingTokenizer().build_tokenizer(), []
    while len(queries) < n:
        words = split(documents[random.integers(len(documents))].lower())
        if len(words) >= length:
            start = random.integers(len(words) - length + 1)
            queries.append(" ".join(words[start : start + length]))
    return queries


def a_million(documents):
    """Join the first half of a random document to the second half of another, a million times."""
    halves = [(text[:cut], text[cut:]) for text in documents for cut in [_middle(text)]]
    drawn = np.random.default_rng(0).integers(len(halves), size=(1_000_000, 2)).tolist()
    return [halves[i][0] + halves[j][1] for i, j in drawn]


def _middle(text):
    return max(text.find(" ", len(text) // 2), 0)


def one_by_one(search, queries):
    for query in queries:
        search(query)


def race_indexes(name, documents, queries):
    built, makers = {}, {"bm25s": Bm25s, "tantivy": Tantivy, "ours": TextIndex(n_jobs=THREADS).fit}

    def build(key):
        built[key] = makers[key](documents)

    *theirs, ours = race(*(partial(build, key) for key in makers))
    for peer, time in zip(makers, theirs, strict=False):
        speed_row(f"{name}: indexing", peer, time, ours)
    for index in built.values():  # bm25s compiles on its first search, for seconds
        index.search(queries[:100])
    *theirs, ours = race(*(partial(built[key].search, queries) for key in makers))
    for peer, time in zip(makers, theirs, strict=False):
        speed_row(f"{name}: {len(queries):,} queries", peer, time, ours)
    *theirs, ours = race(
        partial(one_by_one, lambda query: built["bm25s"].search([query], threads=1), queries),
        partial(one_by_one, lambda query: built["tantivy"].search([query]), queries),
        partial(one_by_one, built["ours"].search, queries),
    )
    for peer, time in zip(makers, theirs, strict=False):
        speed_row(f"{name}: one query a call", peer, time / len(queries), ours / len(queries))


def speed(folder):
    reviews = texts(folder, "imdb100k")
    speed_heading("Search, top 10")
    race_indexes("imdb100k", reviews, passages(reviews))
    claims = (texts(folder, "scifact.queries") * 7)[:2000]  # its 300, over and over
    race_indexes("scifact", texts(folder, "scifact"), claims)

    speed_heading("Near duplicates at 0.8")
    exact = partial(near_duplicates, reviews, n_jobs=THREADS)
    speed_row("imdb100k", "gaoya", *race(partial(minhash_pairs, reviews), exact))
    pairs, guessed = set(map(tuple, exact()[0].tolist())), minhash_pairs(reviews)
    print(f"\nOf {len(pairs):,} pairs, gaoya misses {len(pairs - guessed):,}", end="")
    print(f", and it adds {len(guessed - pairs):,} that are below the threshold.")


def size(folder):
    reviews = texts(folder, "imdb100k")
    heading("Size", "Documents", "Indexing", "2,000 queries", "Saved", "Bytes per token")
    for name, documents, subwords in (
        ("imdb100k", reviews, False),
        ("imdb100k, `subwords=True`", reviews, True),
        ("A million, each of two halves of imdb100k's", a_million(reviews), False),
    ):
        index = TextIndex(subwords=subwords, n_jobs=THREADS)
        indexing = seconds(partial(index.fit, documents))
        (searching,) = race(partial(index.search, passages(documents)))
        n_tokens = len(StemmingTokenizer(stemmer=None, n_jobs=THREADS).transform(documents).ids)
        n_bytes = len(pickle.dumps(index, 5))
        sizes = f"{n_bytes / 1e6:.0f} MB", f"{n_bytes / n_tokens:.1f}"
        row(name, duration(indexing), duration(searching), *sizes)


def mean_average_precision(found, documents, queries):
    """Rate whole rankings, in which a relevant document that does not match counts as 0."""
    ids, precisions = np.array([document["id"] for document in documents]), []
    for query, scores, rows in zip(queries, *found, strict=True):
        relevant = np.isin(ids, query["relevant"])
        ranks = np.flatnonzero(relevant[rows[scores > 0]]) + 1
        precisions.append(np.sum(np.arange(1, len(ranks) + 1) / ranks) / relevant.sum())
    return np.mean(precisions)


def quality(folder):
    heading("Search: mean average precision", "Collection", "bm25s", "Ours", "Subwords", "Feedback")
    table = []
    for name, language in JUDGED.items():
        judged = records(folder, name), records(folder, f"{name}.queries")
        documents, queries = ([record["text"] for record in part] for part in judged)
        index, k = TextIndex(language).fit(documents), len(documents)
        results = (
            Bm25s(documents, language, "numpy").search(queries, k, threads=0),
            index.search(queries, k),
            TextIndex(language, subwords=True).fit(documents).search(queries, k),
            index.search(queries, k, feedback=True),
        )
        table.append([mean_average_precision(found, *judged) for found in results])
        row(name, *(f"{value:.3f}" for value in table[-1]))
    row("Mean without Hindi and Chinese", *(f"{x:.3f}" for x in np.mean(table[:-2], axis=0)))


if __name__ == "__main__":
    numba.set_num_threads(THREADS)
    for part in quality, speed, size:
        part(corpora_folder())
