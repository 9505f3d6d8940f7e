"""Streams under threads and Ctrl-C. Every interleaving is forced, by tracing lines."""

import itertools
import pickle
import sys
import threading
import weakref
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from helpers import assert_same, may_empty
from sklearn.base import clone

import sk_somtext
from sk_somtext import DFPruner, SomlibVectorizer, StemmingTokenizer, TemplateVectorizer

pytestmark = may_empty

TEXTS = ["owl fox", "fox bee", "bee cat cat", "dog", "owl elk", "elk fox"]
TOKENS = StemmingTokenizer().transform(TEXTS)
COUNTS = TemplateVectorizer().fit_transform(TOKENS)
CASES = {
    "text": (SomlibVectorizer(min_df=1, max_df=1.0), TEXTS),
    "function": (SomlibVectorizer(min_df=1, max_df=1.0, stemmer=str.upper), TEXTS),
    "tokens": (DFPruner(1, 1.0), TOKENS),
    "counts": (DFPruner(1, 1.0), COUNTS),
}
# These files work only on what the calling thread alone holds.
UNSHARED = tuple(
    f"{name}.py"
    for name in [
        "strings",
        "spans",
        "checks",
        "documents",
        "settings",
        "words",
        "lexicon",
        "lanes",
        "splitting",
        "normal_forms",
        "stemmers",
        "selection",
        "corpus",
        "matrices",
        "threads",
        "languages",
        "characters",
        "statistics",
    ]
)
each_case = pytest.mark.parametrize(("estimator", "X"), CASES.values(), ids=CASES)


@pytest.fixture(autouse=True)
def _fold_often(monkeypatch):
    monkeypatch.setattr("sk_somtext.steps._counted.BATCH_SIZE", 100)
    monkeypatch.setattr("sk_somtext.steps._counted._PER_TERM", 0)


def counted(model):
    """All that the model has counted, as plain data."""
    if hasattr(model, "n_features_in_"):
        fields = model.__getstate__()["fitted"]
        return fields["n_documents"], fields["df"].tolist(), fields["totals"].tolist()
    found = model.statistics_
    return found.n_documents, found.terms.tolist(), found.df.tolist(), found.tf_total.tolist()


@contextmanager
def at_line(number, action, skipped=()):
    """Call `action` before the `number`-th distinct line. Gives a list, full if it did."""
    seen, fired = set(), []

    def trace(frame, event, _):
        name = frame.f_code.co_filename
        if not name.startswith(sk_somtext.__path__[0]) or name.endswith(skipped):
            return None
        if event == "line" and not fired:
            seen.add((frame.f_code, frame.f_lineno))
            if len(seen) > number:
                fired.append(True)
                action()
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield fired
    finally:
        sys.settrace(before)


def interrupt():
    raise KeyboardInterrupt


def in_a_thread(job):
    def run():
        thread = threading.Thread(target=job)
        thread.start()
        thread.join()

    return run


@each_case
def test_an_interrupt_at_each_line_counts_a_batch_whole_or_not_at_all(estimator, X):
    whole, without = (counted(clone(estimator).fit(rows)) for rows in (X, X[:4]))
    outcomes = set()
    for line in itertools.count():
        model = clone(estimator).partial_fit(X[:1]).partial_fit(X[1:3])
        with suppress(KeyboardInterrupt), at_line(line, interrupt) as fired:
            model.partial_fit(X[4:]).get_feature_names_out()
        found = counted(model.partial_fit(X[3:4]))
        assert found in (whole, without), line
        outcomes.add(found[0])
        if not fired:
            break
    assert outcomes == {4, 6}


@each_case
@pytest.mark.parametrize("started", [False, True])
def test_another_thread_at_each_line_loses_nothing(estimator, X, started):
    expected = counted(clone(estimator).fit(X))
    for line in itertools.count():
        model = clone(estimator).partial_fit(X[:2]) if started else clone(estimator)
        other = in_a_thread(lambda model=model: model.partial_fit(X[4:]).transform(X))
        with at_line(line, other, UNSHARED) as fired:
            model.partial_fit(X[2 * started : 4]).get_feature_names_out()
        if not fired:
            break
        assert counted(model) == expected, line
    assert line > 50


@each_case
def test_a_batch_during_finish_is_counted_or_refused(estimator, X):
    for line in itertools.count():
        model, taken = clone(estimator).partial_fit(X[:4]), []

        def add(model=model, taken=taken):
            with suppress(ValueError):
                taken.append(model.partial_fit(X[4:]))

        with at_line(line, in_a_thread(add), UNSHARED) as fired:
            model.finish()
        assert counted(model)[0] == 4 + 2 * len(taken), line
        if not fired:
            break


@pytest.mark.parametrize("kind", [SomlibVectorizer, DFPruner])
def test_finish_gives_one_fit_and_holds_no_pruned_word(texts, kind):
    X = [*texts[:40], "xyzzyplugh"]
    X = X if kind is SomlibVectorizer else StemmingTokenizer().transform(X)
    model = kind(min_df=99).partial_fit(X[:20])
    with pytest.raises(ValueError, match="left no terms"):
        model.finish()
    model.min_df = 2
    assert b"xyzzy" in pickle.dumps(model.partial_fit(X[20:]))
    assert b"xyzzy" not in pickle.dumps(model.finish().finish())
    assert_same(model.transform(X), kind(min_df=2).fit_transform(X))
    with pytest.raises(ValueError, match="cannot follow fit or finish"):
        model.partial_fit(X)
    with pytest.raises(ValueError, match="changed: min_df"):
        model.set_params(min_df=3).transform(X)


@each_case
def test_a_threshold_assigned_in_mid_stream_holds_at_once(estimator, X):
    model = clone(estimator).partial_fit(X)
    assert len(model.get_feature_names_out()) == 6
    model.min_df = 3
    for each in (model, pickle.loads(pickle.dumps(model))):
        assert (each.min_df_, len(each.get_feature_names_out())) == (3, 1)


def test_a_stream_that_was_used_lets_go_of_later_batches():
    model, batch = DFPruner(1).partial_fit(TOKENS), TOKENS[:3]
    model.transform(TOKENS)
    held = weakref.ref(batch)
    model.partial_fit(batch)
    del batch
    for _ in range(4):
        model.partial_fit(TOKENS)
    assert held() is None


def test_other_parameters_are_held_in_mid_stream():
    model = SomlibVectorizer().partial_fit(TEXTS)
    with pytest.raises(ValueError, match="changed: stemmer"):
        model.set_params(stemmer=None).transform(TEXTS)


def test_a_batch_of_counts_may_be_reused_by_its_owner():
    batch = COUNTS.copy()
    model = DFPruner(3, 1.0).partial_fit(batch)
    batch.indices[:] = 0
    np.testing.assert_array_equal(model.get_support(indices=True), [4])
