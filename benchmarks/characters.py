"""Character n-grams to unit tf-idf rows, on two threads, with no pruning on either side."""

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
from sklearn.feature_extraction.text import TfidfVectorizer

from sk_somtext import SomlibVectorizer

CORPORA = ("20ng", "tweets100k")
JOBS = {"char_wb": (3, 5), "char": (3, 3)}


def theirs(analyzer):
    return TfidfVectorizer(analyzer=analyzer, ngram_range=JOBS[analyzer])


def ours(analyzer):
    same = {"min_df": 1, "max_df": 1.0, "idf": "smooth"}
    return SomlibVectorizer(analyzer=analyzer, ngram_range=JOBS[analyzer], n_jobs=2, **same)


def fitting(make, analyzer, folder, name):
    documents = texts(folder, name)
    make(analyzer).fit_transform(documents[:200])
    return lambda: make(analyzer).fit_transform(documents)


def main(folder):
    speed_heading("Character n-grams")
    for name in CORPORA:
        for analyzer, (low, high) in JOBS.items():
            times = race(*(fitting(make, analyzer, folder, name) for make in (theirs, ours)))
            speed_row(f'{name}, `"{analyzer}"`, {low} to {high}', "scikit-learn", *times)
    heading("Their peak added memory", '`"char_wb"`, 3 to 5', "scikit-learn", "Ours", "Share")
    for name in CORPORA:
        sizes = [added_memory(fitting, make, "char_wb", folder, name) for make in (theirs, ours)]
        row(name, *(f"{size:.0f} MB" for size in sizes), f"{sizes[1] / sizes[0]:.2f}")


if __name__ == "__main__":
    main(corpora_folder())
