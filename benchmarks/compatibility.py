"""Run scikit-learn's installed tests of its vectorizers against SomlibVectorizer.

python benchmarks/compatibility.py prints the counts, and the cause of each failure. The adapter
translates parameters as docs/from_tfidf.md says, and hands everything else on untouched.
"""

import contextlib
import io
import os
import sys
from collections import Counter
from functools import wraps
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import sklearn
from harness import heading, row
from sklearn.base import BaseEstimator
from sklearn.feature_extraction import text
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from sk_somtext import SomlibVectorizer

INTENDED, WORDING, PRIVATE, MISSING, BUG, UNEXPLAINED = KINDS = (
    "intended difference", "wording of an error", "private API", "missing feature", "our bug",
    "unexplained",
)  # fmt: skip
CAUSES = {
    "test_unused_parameters_warn": (INTENDED, "a parameter that cannot apply is an error"),
    "test_callable_analyzer_error": (INTENDED, "there is no `input`: a str is always text"),
    "test_tfidf_vectorizer_type": (INTENDED, "an integer `dtype` is an error"),
    "test_vectorizer_max_df": (INTENDED, "`max_df=1` is refused as a slip for 1.0"),
    "test_countvectorizer_stop_words": (INTENDED, "the English list is another"),
    "test_countvectorizer_uppercase_in_vocab": (INTENDED, "capitals match, so nothing warns"),
    "test_vectorizer_stop_words_inconsistent": (INTENDED, "stop words match, so nothing warns"),
    "test_tfidf_vectorizer_setter": (INTENDED, "`idf_` can be assigned under `idf=None` too"),
    "test_countvectorizer_custom_vocabulary_repeated_indices": (WORDING, "a repeated column"),
    "test_countvectorizer_custom_vocabulary_gap_index": (WORDING, "a missing column"),
    "test_countvectorizer_empty_vocabulary": (WORDING, "no terms"),
    "test_countvectorizer_custom_token_pattern_with_several_group": (WORDING, "two groups"),
    "test_vectorizer_string_object_as_input": (WORDING, "a str for the documents"),
    "test_vectorizers_invalid_ngram_range": (WORDING, "a reversed `ngram_range`"),
    "test_tfidf_vectorizer_setters": (PRIVATE, "`_tfidf`"),
    "test_tfidfvectorizer_export_idf": (PRIVATE, "`_tfidf`"),
    "test_countvectorizer_sort_features_64bit_sparse_indices": (PRIVATE, "`_sort_features`"),
    "test_stop_word_validation_custom_preprocessor": (PRIVATE, "`_check_stop_words_consistency`"),
}


def unsmoothed(df, n):
    return np.log(n / df) + 1


def translate(theirs):
    """Give SomlibVectorizer's parameters for those of a TfidfVectorizer or a CountVectorizer."""
    ours = {**theirs, "stemmer": None, "ranking": "frequency"}
    del ours["input"]
    binary, sublinear = ours.pop("binary"), ours.pop("sublinear_tf", False)
    ours["tf"] = "binary" if binary else "log" if sublinear else "raw"
    use_idf, smooth = ours.pop("use_idf", False), ours.pop("smooth_idf", False)
    ours["idf"] = None if not use_idf else "smooth" if smooth else unsmoothed
    if "norm" not in theirs:
        ours["norm"] = None
        ours["dtype"] = np.float64 if theirs["dtype"] is np.int64 else theirs["dtype"]
    accents = theirs["strip_accents"]
    if callable(accents):
        ours.update(strip_accents=False, preprocessor=accents)
    else:
        ours["strip_accents"] = {None: False, "ascii": True, "unicode": True}.get(accents, accents)
    if theirs["preprocessor"] is not None:
        ours.update(preprocessor=theirs["preprocessor"], lowercase=False, strip_accents=False)
    splits_otherwise = theirs["tokenizer"] is not None or theirs["analyzer"] != "word"
    if splits_otherwise and theirs["token_pattern"] == CountVectorizer().token_pattern:
        ours["token_pattern"] = None
    return ours


def handed_on(name):
    def method(self, *arguments):
        model = self._translated()
        result = getattr(model, name)(*arguments)
        return self if result is model else result

    return method


class Adapter(BaseEstimator):
    """Holds scikit-learn's parameters, and a SomlibVectorizer that does all the work."""

    uses = 0

    def _hold(self, original):
        vars(self).update(original.get_params(), _inner=SomlibVectorizer(), _given={})

    def _translated(self):
        Adapter.uses += 1
        now, then = translate(self.get_params()), self._given
        self._given = now  # an iterator must be handed over only once
        changes = {name: v for name, v in now.items() if name not in then or then[name] is not v}
        return self._inner.set_params(**changes)

    def __getattr__(self, name):
        if name.startswith("__") or name == "_inner":
            raise AttributeError(name)
        return getattr(self._translated(), name)

    def __setattr__(self, name, value):
        if name.endswith("_"):
            setattr(self._translated(), name, value)
        else:
            super().__setattr__(name, value)

    def __sklearn_is_fitted__(self):
        return self._inner.__sklearn_is_fitted__()

    # The tests take some of these from the class, and others must give the adapter back.
    fit = handed_on("fit")
    build_analyzer = handed_on("build_analyzer")
    build_preprocessor = handed_on("build_preprocessor")
    build_tokenizer = handed_on("build_tokenizer")


class AsTfidf(Adapter):
    @wraps(TfidfVectorizer.__init__)
    def __init__(self, **parameters):
        self._hold(TfidfVectorizer(**parameters))


class AsCount(Adapter):
    @wraps(CountVectorizer.__init__)
    def __init__(self, **parameters):
        self._hold(CountVectorizer(**parameters))


class Recorder:
    """A pytest plugin that keeps the reports of the tests that use an adapter."""

    def __init__(self):
        self.reports, self.total, self._uses = [], 0, 0

    def pytest_runtest_logstart(self):
        self.total += 1
        self._uses = Adapter.uses

    def pytest_runtest_logreport(self, report):
        if report.when == "call" and Adapter.uses > self._uses:
            self.reports.append(report)


def run_tests():
    path, recorder = Path(text.__file__).parent / "tests" / "test_text.py", Recorder()
    options = ["-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", "--tb=short"]
    with (
        mock.patch.multiple(text, TfidfVectorizer=AsTfidf, CountVectorizer=AsCount),
        contextlib.redirect_stdout(io.StringIO()) as output,
    ):
        pytest.main([str(path), *options], [recorder])
    if not recorder.reports:
        sys.exit(output.getvalue())
    return recorder


def main():
    recorder = run_tests()
    failures = [report for report in recorder.reports if report.failed]
    names = Counter(report.head_line.partition("[")[0] for report in failures)
    causes = {name: CAUSES.get(name, (UNEXPLAINED, "")) for name in names}
    heading(f"test_text.py of scikit-learn {sklearn.__version__}", "Tests", "Count")
    row("All", recorder.total)
    row("Reach SomlibVectorizer", len(recorder.reports))
    row("Pass", sum(report.passed for report in recorder.reports))
    for kind in KINDS:
        row(f"Fail: {kind}", sum(n for name, n in names.items() if causes[name][0] == kind))
    heading("Failures", "Test", "Cases", "Kind", "Cause")
    for name in sorted(names, key=causes.get):
        row(f"`{name}`", names[name], *causes[name])
    for report in failures:
        if report.head_line.partition("[")[0] not in CAUSES:
            print(f"\n{report.head_line}\n{report.longreprtext}", file=sys.stderr)


if __name__ == "__main__":
    main()
