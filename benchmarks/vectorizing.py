"""The main job: text to unit tf-idf rows."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import Stemmer
from harness import (
    added_memory,
    corpora_folder,
    five_steps,
    heading,
    one_step,
    race,
    row,
    seconds,
    speed_heading,
    speed_row,
    stemmed_tfidf,
    texts,
)
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from sk_somtext import StemmingTokenizer

CORPORA = ("20ng", "imdb100k")
NEW_PROCESS = "import json; {}; V(min_df=3).fit_transform(json.load(open('documents.json')))"
OURS = NEW_PROCESS.format("from sk_somtext import SomlibVectorizer as V")
THEIRS = NEW_PROCESS.format("from sklearn.feature_extraction.text import TfidfVectorizer as V")


def by_hand_with_polars(documents):
    words = pl.Series(documents).str.to_lowercase().str.extract_all(r"\w\w+").to_arrow()
    encoded = words.values.dictionary_encode()
    stems = Stemmer.Stemmer("english", 0).stemWords(encoded.dictionary.to_pylist())
    terms = pl.Series(stems).to_arrow().dictionary_encode()
    columns = terms.indices.to_numpy()[encoded.indices.to_numpy()]
    X = sparse.csr_matrix((np.ones(len(columns)), columns, words.offsets.to_numpy().copy()))
    X.sum_duplicates()
    df = np.bincount(X.indices)
    return TfidfTransformer().fit_transform(X[:, (df >= 3) & (df <= 0.9 * len(documents))])


def speed(name, documents):
    peer, polars, one, two, peer_bigrams, bigrams = race(
        lambda: stemmed_tfidf().fit_transform(documents),
        lambda: by_hand_with_polars(documents),
        lambda: five_steps().fit_transform(documents),
        lambda: five_steps(n_jobs=2).fit_transform(documents),
        lambda: stemmed_tfidf(ngram_range=(1, 2)).fit_transform(documents),
        lambda: five_steps(n_jobs=2, ngram_range=(1, 2)).fit_transform(documents),
    )
    speed_row(f"{name}, one thread", "scikit-learn", peer, one)
    speed_row(f"{name}, two threads", "scikit-learn", peer, two)
    speed_row(f"{name}, two threads", "polars and Arrow", polars, two)
    speed_row(f"{name}, bigrams, two threads", "scikit-learn", peer_bigrams, bigrams)

    times = race(
        *(singly(model.fit(documents), documents[:500]) for model in (stemmed_tfidf(), one_step()))
    )
    speed_row(f"{name}, `transform` of one document", "scikit-learn", *(t / 500 for t in times))


def singly(model, documents):
    return lambda: [model.transform([document]) for document in documents]


def short_documents(tweets):
    """Time documents that neither side has met before, as a server gets them."""
    fitted, rounds = tweets[:50_000], [tweets[i : i + 5000] for i in range(50_000, 100_000, 5000)]
    theirs, ours = stemmed_tfidf().fit(fitted), one_step().fit(fitted)
    times = [[seconds(singly(model, new)) for model in (theirs, ours)] for new in rounds]
    speed_row("`transform` of one new tweet", "scikit-learn", *np.median(times, axis=0) / 5000)
    analyze, tokenizer = stemmed_tfidf().build_analyzer(), StemmingTokenizer()
    times = [
        [seconds(lambda new=new: list(map(analyze, new))), seconds(singly(tokenizer, new))]
        for new in rounds
    ]
    speed_row(
        "`StemmingTokenizer` on one new tweet", "`build_analyzer`", *np.median(times, axis=0) / 5000
    )


def columns(name, documents):
    for kind, column in [
        ("a polars column", pl.Series(documents)),
        ("an Arrow-backed pandas column", pd.Series(documents, dtype="string[pyarrow]")),
    ]:
        jobs = (lambda X=X: one_step(n_jobs=2).fit_transform(X) for X in (documents, column))
        speed_row(f"{name} as {kind}", "ours on a list", *race(*jobs, rounds=15))


def start_up(documents):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "documents.json").write_text(json.dumps(documents))
        environment = {**os.environ, "NUMBA_CACHE_DIR": folder}

        def process(code):
            command = [sys.executable, "-c", code]
            return lambda: subprocess.run(command, cwd=folder, env=environment, check=True)

        first = seconds(process(OURS))
        theirs, ours = race(process(THEIRS), process(OURS))
    speed_row("New process: import, fit 500 documents", "scikit-learn, no stemmer", theirs, ours)
    speed_row("The same the first time, compiling", "our later runs", ours, first)


def fitting(make, folder, name, high):
    documents = texts(folder, name)
    make(ngram_range=(1, high)).fit_transform(documents[:200])
    return lambda: make(ngram_range=(1, high)).fit_transform(documents)


def main(folder):
    speed_heading("Text to vectors")
    for name in CORPORA:
        speed(name, texts(folder, name))
    short_documents(texts(folder, "tweets100k"))
    for name in ("20ng", "tweets100k"):
        columns(name, texts(folder, name))
    start_up(texts(folder, "20ng")[:500])

    heading("Peak added memory", "`fit_transform`", "scikit-learn", "`SomlibVectorizer`", "Share")
    for name in CORPORA:
        for high in (1, 2):
            theirs, ours = (
                added_memory(fitting, make, folder, name, high)
                for make in (stemmed_tfidf, one_step)
            )
            job = name + ", bigrams" * (high - 1)
            row(job, f"{theirs:.0f} MB", f"{ours:.0f} MB", f"{ours / theirs:.2f}")


if __name__ == "__main__":
    main(corpora_folder())
