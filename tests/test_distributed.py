import os
from functools import partial

import dask.bag
import dask.dataframe
import joblib
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from helpers import assert_same
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

from sk_somtext import SomlibVectorizer, distributed
from sk_somtext.text import strip_urls

# Dask leaves sockets to the garbage collector when a worker dies.
pytestmark = pytest.mark.filterwarnings(
    "ignore::pytest.PytestUnraisableExceptionWarning", "ignore::ResourceWarning", "ignore:Port 8787"
)


@pytest.fixture(scope="module", autouse=True)
def client():
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        yield client


def bag_of(*partitions):
    return dask.bag.from_delayed([dask.delayed(list)(tuple(part)) for part in partitions])


def check(vectorizer, documents, collection):
    local = clone(vectorizer)
    expected = local.fit_transform(documents)
    fitted = distributed.fit(vectorizer, collection)
    assert fitted.statistics_ == local.statistics_
    assert fitted.min_df_ == local.min_df_
    assert_same(fitted.get_feature_names_out(), local.get_feature_names_out())
    X = distributed.transform(fitted, collection)
    assert sparse.issparse(X.blocks[0].compute())
    assert_same(X.compute(), expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ngram_range": (1, 2), "max_features": 900, "ranking": "df_rank", "tf": "bm25"},
        {"vocabulary": ["of", "absent", "arrays"]},
        {"analyzer": "char_wb", "ngram_range": (3, 3), "preprocessor": strip_urls},
        {"feature_names": "words", "stop_words": "en"},
    ],
)
def test_a_bag_with_empty_partitions(texts, options):
    parts = [[], *(texts[i : i + 20] for i in range(0, len(texts), 20)), []]
    check(SomlibVectorizer(**options), texts, bag_of(*parts))


def test_a_series_with_missing_values(texts):
    frame = pd.DataFrame({"text": [None, *texts]})
    for column in ("text", ["text"]):
        check(
            SomlibVectorizer(), frame.text, dask.dataframe.from_pandas(frame, npartitions=3)[column]
        )


def test_pruning_is_over_the_whole():
    bag = bag_of(["owl fox", "fox"], ["owl bee", "bee"])
    assert "owl" in distributed.fit(SomlibVectorizer(min_df=2), bag).vocabulary_


def test_the_model_is_shipped_once_and_as_it_was(texts):
    model = SomlibVectorizer().fit(texts)
    expected, X = (
        model.transform(texts[:2]),
        distributed.transform(model, bag_of(texts[:1], texts[1:2])),
    )
    assert sum(str(key).startswith("SomlibVectorizer") for key in X.dask) == 1
    model.fit(texts[:50])
    assert_same(X.compute(), expected)


def test_a_worker_killed_mid_job(texts, tmp_path, client):
    def die_once(marker, text):
        if text == texts[150] and not marker.exists():
            marker.touch()
            os._exit(1)
        return text

    bag = dask.bag.from_sequence(texts, npartitions=10).map(partial(die_once, tmp_path / "died"))
    check(SomlibVectorizer(), texts, bag)
    assert (tmp_path / "died").exists()
    client.wait_for_workers(2)


def test_grid_search_on_the_cluster(texts, labels):
    model = make_pipeline(SomlibVectorizer(), ComplementNB())
    search = GridSearchCV(model, {"somlibvectorizer__min_df": [1, 3]}, cv=2, error_score="raise")
    expected = search.fit(texts, labels).cv_results_["mean_test_score"]
    with joblib.parallel_config(backend="dask"):
        search.set_params(n_jobs=-1).fit(texts, labels)
    assert_same(search.cv_results_["mean_test_score"], expected)


def test_it_warns_of_emptied_documents():
    bag = bag_of(["owl fox", "owl", "x"], ["fox", "it is"])
    with pytest.warns(
        UserWarning, match="2 of 5 documents.*stop_words emptied 1.*min_df emptied 1"
    ):
        distributed.fit(SomlibVectorizer(min_df=2, stop_words="en"), bag)


def test_a_series_of_paths_is_not_taken_for_text(tmp_path):
    paths = [tmp_path / f"{name}.txt" for name in "abc"]
    for path in paths:
        path.write_text(path.stem)
    series = dask.dataframe.from_pandas(pd.Series(paths), npartitions=2)
    with pytest.raises(ValueError, match="names of files"):
        distributed.fit(SomlibVectorizer(), series)
    check(SomlibVectorizer(), paths, series.to_bag().map(type(tmp_path)))


def test_wrong_input():
    with pytest.raises(ValueError, match="no documents"):
        distributed.fit(SomlibVectorizer(), bag_of([], []))
    with pytest.raises(TypeError, match="Dask bag or Series"):
        distributed.fit(SomlibVectorizer(), ["a"])


def test_a_vocabulary_needs_no_fit():
    model = SomlibVectorizer(vocabulary=["cat"], idf=None, norm=None)
    X = distributed.transform(model, dask.bag.from_sequence(["cats, cats", "dogs"]))
    assert X.compute(scheduler="sync").toarray().tolist() == [[2], [0]]
