"""Streams, and Dask on 1 GB of files."""

import tempfile
from pathlib import Path

import dask.bag
import Stemmer
from dask.distributed import Client, LocalCluster
from dask_ml.feature_extraction.text import CountVectorizer
from harness import (
    added_memory,
    corpora_folder,
    heading,
    one_step,
    race,
    row,
    seconds,
    speed_heading,
    speed_row,
    texts,
)

from sk_somtext import (
    DFPruner,
    SomlibVectorizer,
    StemmingTokenizer,
    TemplateVectorizer,
    distributed,
)


def batches_beside_one_fit(make, X, kind, size, **options):
    batches = [
        X[start : start + size]
        for start in range(0, X.shape[0] if hasattr(X, "shape") else len(X), size)
    ]

    def stream():
        model = make(**options)
        for batch in batches:
            model.partial_fit(batch)
        return model.get_feature_names_out()

    # A corpus remembers its counts, so each fit gets one of its own.
    copies = [X[:] for _ in range(20)]
    times = race(lambda: make(**options).fit(copies.pop()).get_feature_names_out(), stream)
    speed_row(
        f"`{make.__name__}.partial_fit`, 20ng as {kind}, in batches of {size}", "one `fit`", *times
    )


def streaming(folder, repeats):
    documents = texts(folder, "20ng")
    one_step().fit(documents[:200])
    return lambda: one_step().fit(text for _ in range(repeats) for text in documents)


def on_dask(documents):
    with tempfile.TemporaryDirectory() as folder:
        lines = [" ".join(text.split()) + "\n" for text in documents]
        for part in range(32):  # eight times the collection
            Path(folder, f"{part}.txt").write_text("".join(lines[part % 4 :: 4]), "utf-8")
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        bag = dask.bag.read_text(f"{folder}/*.txt")
        times = {}
        for n in (1, 2):
            cluster = LocalCluster(
                n_workers=n, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            )
            with cluster, Client(cluster):
                (times[n],) = race(lambda: distributed.fit(one_step(), bag), rounds=3, budget=30)
                if n == 2:
                    peer = seconds(lambda: CountVectorizer().fit(bag))
    job = f"`distributed.fit`, {size / 1e9:.2f} GB, two workers"
    speed_row(job, "ours on one worker", times[1], times[2])
    speed_row(job, "dask-ml's `CountVectorizer`, no stemmer", peer, times[2])


def main(folder):
    speed_heading("Streams and Dask")
    documents = texts(folder, "20ng")
    tokens = StemmingTokenizer().transform(documents)
    counts, stem = TemplateVectorizer().fit_transform(tokens), Stemmer.Stemmer("en", 0).stemWord
    for size in (10, 100):
        batches_beside_one_fit(SomlibVectorizer, documents, "text", size)
        batches_beside_one_fit(DFPruner, tokens, "a corpus", size)
        batches_beside_one_fit(DFPruner, list(tokens), "lists", size)
        batches_beside_one_fit(DFPruner, counts, "counts", size)
        batches_beside_one_fit(
            SomlibVectorizer, documents, "text, with a stemming function", size, stemmer=stem
        )
    on_dask(texts(folder, "imdb100k"))

    heading("Memory of a stream", "`SomlibVectorizer.fit`", "Once", "Ten times over", "Ratio")
    once, often = (added_memory(streaming, folder, repeats) for repeats in (1, 10))
    row("20ng from a generator", f"{once:.0f} MB", f"{often:.0f} MB", f"{often / once:.2f}")


if __name__ == "__main__":
    main(corpora_folder())
