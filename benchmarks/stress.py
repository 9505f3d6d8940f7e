"""Hostile input, each case in a process capped at 3 GB, with its result checked. Linux only."""

import itertools
import multiprocessing
import os
import random
import resource
import signal
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from harness import (
    corpora_folder,
    duration,
    five_steps,
    heading,
    race,
    row,
    seconds,
    texts,
)

from sk_somtext import (
    DocumentMap,
    SomlibVectorizer,
    SparseNeighbors,
    SphericalKMeans,
    StemmingTokenizer,
    TextIndex,
    near_duplicates,
)
from sk_somtext.text import join_hyphens, strip_html, strip_urls

FULL = 10
COUNTS = {"min_df": 1, "max_df": 1.0, "idf": None, "norm": None}


def numbered(n):
    return [f"w{i:x}q" for i in range(n)]


# Each case takes tenths of its size, and gives documents, their number of terms, and of tokens.
def long_document(tenths):
    line = " ".join(numbered(1000)) + "\n"
    n = 5_000_000 * tenths // len(line)
    return [line * n], 1000, 1000 * n


def long_word(tenths):
    n = 5000 * tenths
    return [" ".join([*numbered(n), "x" * 100 * n])], n + 1, n + 1


def empty_documents(tenths):
    return [""] * 100_000 * tenths + ["word"], 1, 1


def distinct_words(tenths):
    words = numbered(200_000 * tenths)
    return [" ".join(words[i : i + 100]) for i in range(0, len(words), 100)], len(words), len(words)


def unbroken_chinese(tenths):
    codes = np.random.default_rng(0).integers(0x4E00, 0x4E00 + 3000, 400_000 * tenths)
    n_terms = len(np.unique(codes)) + len(np.unique(codes[:-1] << 16 | codes[1:]))
    return ["".join(map(chr, codes.tolist()))], n_terms, 2 * len(codes) - 1


def combining_marks(tenths):
    return ["a" + "\u0301\u0316" * 50_000 * tenths + " b"], 2, 2


def colliding_words(tenths):
    # Equal in their keys (the first 15 bytes and the length), and under any hash that adds or
    # xors its blocks: all are reorderings of the same blocks.
    blocks = [c * 8 for c in "bcdfghjkl"]
    orders = itertools.islice(itertools.permutations(blocks), 30_000 * tenths)
    words = ["q" * 16 + "".join(order) for order in orders]
    random.Random(0).shuffle(words)
    return [" ".join(words)], len(words), len(words)


CASES = {
    "A 50 MB document": long_document,
    "A 5 MB word among 50,000 others": long_word,
    "A million empty documents": empty_documents,
    "Two million distinct words": distinct_words,
    "Four million Chinese characters without a break": unbroken_chinese,
    "A letter with a million marks": combining_marks,
    "300,000 words made to collide": colliding_words,
}


# Each job takes the documents, and gives what it made of them beside what it should have.
def words(documents, n_terms, n_tokens):
    X = SomlibVectorizer(**COUNTS).fit_transform(documents)
    return (*X.shape, X.sum()), (len(documents), n_terms, n_tokens)


def characters(analyzer):
    def job(documents, *_):
        X = SomlibVectorizer(analyzer=analyzer, ngram_range=(3, 3), **COUNTS).fit_transform(
            documents
        )
        text = max(documents, key=len)
        if "\u0301" in text:  # a letter with its marks is one character
            return X.sum(), 1 if analyzer == "char" else 2
        if analyzer == "char":
            return X.sum(), sum(max(len(text) - 2, 0) for text in documents)
        return X.sum(), sum(len(text) - text.count(" ") - text.count("\n") for text in documents)

    return job


def indexed(documents, *_):
    word = "b" if "\u0301" in documents[-1] else documents[-1][:200].split()[0]
    return TextIndex().fit(documents).search(word)[1].tolist(), [len(documents) - 1]


def cleaned(documents, _, n_tokens):
    tokenizer = StemmingTokenizer(preprocessor=[strip_html, strip_urls, join_hyphens], stemmer=None)
    return len(tokenizer.transform([f"<p>{text}" for text in documents]).ids), n_tokens


JOBS = {
    "Words": words,
    '`"char"`': characters("char"),
    '`"char_wb"`': characters("char_wb"),
    "`TextIndex`": indexed,
    "Preprocessors": cleaned,
}


def run(case, name):
    resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)
    times = []
    for tenths in (1, FULL):
        made = case(tenths)
        found, expected = JOBS[name](*made)
        if found != expected:
            raise AssertionError(f"{case.__name__}, {name}: {found}, not {expected}")
        times += race(lambda made=made: JOBS[name](*made), rounds=2, budget=2)
    return times


def delay_of_interrupt(job):
    """Give the longest wait for KeyboardInterrupt, over signals sent all through the job."""
    whole, waits = seconds(job), []
    for share in np.linspace(0.02, 0.8, 12):
        # A process sends it, since a thread would have to wait for the GIL.
        due = time.monotonic() + share * whole
        sender = subprocess.Popen(["sh", "-c", f"sleep {share * whole}; kill -INT {os.getpid()}"])
        try:
            job()
            time.sleep(whole)
        except KeyboardInterrupt:
            waits.append(time.monotonic() - due)
        sender.wait()
    return whole, max(waits)


def main(folder):
    heading("Stress: time, and its ratio to that of a tenth of the input", "Input", *JOBS)
    for title, case in CASES.items():
        cells = []
        for name in JOBS:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                tenth, whole = pool.submit(run, case, name).result()
            cells.append(f"{duration(whole)}, {whole / tenth:.0f}")
        row(title, *cells)

    heading("Ctrl-C", "Job, two threads", "Time", "Longest wait")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    reviews = texts(folder, "imdb100k")
    X = SomlibVectorizer(min_df=3).fit_transform(reviews)
    for name, job in {
        "Trigrams of imdb100k": lambda: five_steps(ngram_range=(1, 3), n_jobs=2).fit(reviews),
        "Its character n-grams": lambda: five_steps(
            analyzer="char_wb", ngram_range=(3, 4), n_jobs=2
        ).fit(reviews),
        "Its near-duplicates": lambda: near_duplicates(reviews, n_jobs=2),
        "Its clusters": lambda: SphericalKMeans(20, n_jobs=2).fit(X),
        "Its map": lambda: DocumentMap(n_jobs=2).fit(X),
        "Neighbours of a fifth of it": lambda: SparseNeighbors(n_jobs=2).fit(X).kneighbors(X[::5]),
    }.items():
        row(name, *map(duration, delay_of_interrupt(job)))


if __name__ == "__main__":
    main(corpora_folder())
