"""Grid search over thresholds, and the table of what they would keep."""

import time

from harness import (
    corpora_folder,
    duration,
    five_steps,
    heading,
    one_step,
    race,
    records,
    row,
    seconds,
    speed_heading,
    speed_row,
    stemmed_tfidf,
)
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import Pipeline

from sk_somtext import StemmingTokenizer
from sk_somtext.inspection import pruning_table


class TimedNB(ComplementNB):
    spent = 0

    def fit(self, X, y):
        return self._timed(super().fit, X, y)

    def predict(self, X):
        return self._timed(super().predict, X)

    @staticmethod
    def _timed(method, *arguments):
        start = time.perf_counter()
        result = method(*arguments)
        TimedNB.spent += time.perf_counter() - start
        return result


def search(steps, pruner, X, y):
    grid = {f"{pruner}__min_df": [1, 3, 10], f"{pruner}__max_df": [0.5, 0.9]}
    GridSearchCV(Pipeline([*steps, ("classifier", TimedNB())]), grid, cv=3).fit(X, y)


def main(folder):
    news = records(folder, "20ng")
    X, y = [record["text"] for record in news], [record["label"] for record in news]
    steps = five_steps().steps
    searches = {
        "From raw text": lambda: search(steps, "dfpruner", X, y),
        "Tokenised once": lambda: search(
            steps[1:], "dfpruner", StemmingTokenizer().transform(X), y
        ),
    }
    peer, *times = race(
        lambda: search([("tfidf", stemmed_tfidf())], "tfidf", X, y), *searches.values()
    )
    heading(
        "Grid search on 20ng: 3 x 2 thresholds, 3 folds, one thread",
        "Job",
        "scikit-learn",
        "Ours",
        "Ratio",
        "Of ours, in ComplementNB",
    )
    for (name, job), ours in zip(searches.items(), times, strict=True):
        TimedNB.spent = 0
        whole = seconds(job)
        row(
            name,
            duration(peer),
            duration(ours),
            f"{peer / ours:.1f}x",
            f"{TimedNB.spent / whole:.0%}",
        )

    speed_heading("Thresholds without fitting")
    lows, highs = range(1, 11), [n / 10 for n in range(1, 11)]
    times = race(lambda: one_step().fit(X), lambda: pruning_table(X, lows, highs))
    speed_row("`pruning_table` of 100 pairs, 20ng", "one `SomlibVectorizer.fit`", *times)


if __name__ == "__main__":
    main(corpora_folder())
