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

from sk_somtext import DocumentMap, SomlibVectorizer, SparseNeighbors

FULL = 10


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


def run(case):
    resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9,) * 2)
    times = []
    for tenths in (1, FULL):
        documents, n_terms, n_tokens = case(tenths)
        model = SomlibVectorizer(min_df=1, max_df=1.0, idf=None, norm=None)
        X = model.fit_transform(documents)
        if (*X.shape, X.sum()) != (len(documents), n_terms, n_tokens):
            raise AssertionError(f"{case.__name__}: {X.shape}, with {X.sum()} tokens")
        times += race(lambda m=model, d=documents: m.fit_transform(d), rounds=3)
    return *times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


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
    heading("Stress", "Input", "Time", "Over that of a tenth of it", "Peak of the process")
    for name, case in CASES.items():
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            tenth, whole, peak = pool.submit(run, case).result()
        row(name, duration(whole), f"{whole / tenth:.1f}", f"{peak:.0f} MB")

    heading("Ctrl-C", "Job, two threads", "Time", "Longest wait")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    reviews = texts(folder, "imdb100k")
    X = SomlibVectorizer().fit_transform(reviews)
    for name, job in {
        "Trigrams of imdb100k": lambda: five_steps(ngram_range=(1, 3), n_jobs=2).fit(reviews),
        "Its map": lambda: DocumentMap(n_jobs=2).fit(X),
        "Neighbours of a fifth of it": lambda: SparseNeighbors(n_jobs=2).fit(X).kneighbors(X[::5]),
    }.items():
        row(name, *map(duration, delay_of_interrupt(job)))


if __name__ == "__main__":
    main(corpora_folder())
