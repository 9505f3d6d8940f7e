"""Loading corpora, racing against a peer, and printing the result as Markdown."""

import argparse
import gc
import gzip
import json
import multiprocessing
import re
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from sk_somtext import (
    DFPruner,
    SomlibTfidf,
    SomlibVectorizer,
    StemmingTokenizer,
    TemplateVectorizer,
    UnitNormalizer,
)

warnings.filterwarnings(
    "ignore", "Pruning emptied|The parameter .token_pattern|Your stop_words may be inconsistent"
)

WORD = r"(?u)\b\w\w+\b"


def corpora_folder():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpora", type=Path, help="a folder of NAME.jsonl.gz files")
    return parser.parse_args().corpora


def records(folder, name):
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def texts(folder, name):
    return [record["text"] for record in records(folder, name)]


def five_steps(**tokenizer):
    return make_pipeline(
        StemmingTokenizer(**tokenizer),
        DFPruner(min_df=3),
        TemplateVectorizer(),
        SomlibTfidf(),
        UnitNormalizer(),
    )


def one_step(*language, **options):
    """Our vectorizer with the bounds that the peers get."""
    return SomlibVectorizer(*language, **{"min_df": 3, **options})


class CachedStems:
    """A tokenizer for scikit-learn. A copy starts with an empty cache."""

    def __init__(self, language="english", pattern=WORD):
        self.arguments = language, pattern
        self.find = re.compile(pattern).findall
        self.stem = cache(Stemmer.Stemmer(language, 0).stemWord)

    def __call__(self, text):
        return list(map(self.stem, self.find(text)))

    def __reduce__(self):
        return CachedStems, self.arguments


def stemmed_tfidf(language="english", pattern=WORD, **options):
    options = {"min_df": 3, "max_df": 0.9, **options}
    return TfidfVectorizer(tokenizer=CachedStems(language, pattern), token_pattern=None, **options)


def seconds(job):
    gc.collect()
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(*jobs, rounds=5, budget=6):
    """Give each job's best time. They take turns; one that has used up `budget` seconds sits out.

    A quick job is timed in a loop of at least 20 ms.
    """
    times = [[seconds(job)] for job in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            if sum(taken) < budget:
                n = max(1, int(0.02 / min(taken)))
                taken.append(seconds(lambda job=job, n=n: [job() for _ in range(n)]) / n)
    return [min(taken) for taken in times]


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _added_memory(prepare, arguments):
    job = prepare(*arguments)
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _megabytes("VmRSS")
    job()
    return _megabytes("VmHWM") - before


def added_memory(prepare, *arguments):
    """Give the peak MB that the job `prepare(*arguments)` adds to a new process. Linux only."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_added_memory, prepare, arguments).result()


def duration(time):
    return f"{time:.2f} s" if time >= 1 else f"{time * 1000:.3g} ms"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def speed_heading(title):
    heading(title, "Job", "Peer", "Peer's time", "Ours", "Ratio")


def speed_row(job, peer, theirs, ours):
    row(job, peer, duration(theirs), duration(ours), f"{theirs / ours:.1f}x")
