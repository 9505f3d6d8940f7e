from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_canonical, assert_same, may_empty, token_lists
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import rankdata
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sk_somtext import DFPruner, StemmingTokenizer, TemplateVectorizer

shares = st.sampled_from([0.0, 0.1, 0.25, 1 / 3, 0.5, 0.9, 1.0])
options = st.fixed_dictionaries(
    {
        "min_df": st.integers(0, 3) | shares,
        "max_df": st.integers(2, 14) | shares,
        "max_features": st.none() | st.integers(1, 5),
        "ranking": st.sampled_from(["df", "frequency", "df_rank"]),
        "keep": st.lists(st.sampled_from(["a", "猫", "absent"]), max_size=2),
    }
)


def plainly_kept(lists, min_df, max_df, max_features, ranking, keep):
    df = Counter(term for tokens in lists for term in set(tokens))
    rank = dict(zip(df, rankdata([-n for n in df.values()]), strict=True))
    score = {
        "df": df,
        "frequency": Counter(term for tokens in lists for term in tokens),
        "df_rank": {term: df[term] * rank[term] for term in df},
    }[ranking]

    def level(term, bound):
        return df[term] / len(lists) if isinstance(bound, float) else df[term]

    inside = [t for t in df if level(t, min_df) >= min_df and level(t, max_df) <= max_df]
    best = sorted(inside, key=lambda term: (-score[term], -df[term], term))[:max_features]
    return sorted({*best, *(term for term in keep if term in df)})


@may_empty
@given(token_lists, options, st.integers(1, 5))
def test_one_rule_for_tokens_matrices_and_batches(lists, options, batch):
    kept = plainly_kept(lists, **options)
    if not kept:
        with pytest.raises(ValueError, match=r"left no terms|vocabulary is empty"):
            DFPruner(**options).fit(lists)
        return
    before = make_pipeline(DFPruner(**options), TemplateVectorizer()).fit(lists)
    assert before.get_feature_names_out().tolist() == kept
    assert before[0].transform(lists) == [[t for t in tokens if t in kept] for tokens in lists]

    template = TemplateVectorizer().fit(lists)
    counts, columns = template.transform(lists), template.vocabulary_
    on_columns = {**options, "keep": [columns[t] for t in options["keep"] if t in columns]}
    after = DFPruner(**on_columns)
    assert_same(after.fit_transform(counts), before.transform(lists))
    assert_canonical(after.transform(counts))
    assert after.get_feature_names_out(list(columns)).tolist() == kept

    on_tokens, on_counts = DFPruner(**options), DFPruner(**on_columns)
    for start in range(0, len(lists), batch):
        on_tokens.partial_fit(lists[start : start + batch])
        on_counts.partial_fit(counts[start : start + batch])
    assert on_tokens.get_feature_names_out().tolist() == kept
    assert on_counts.get_support().tolist() == [term in kept for term in columns]


def with_df(n, **df):
    return [[term for term in df if i < df[term]] for i in range(n)]


@may_empty
@pytest.mark.parametrize("number", [float, np.float32])
def test_shares_are_exact(number):
    pruner = DFPruner(number(0.07), number(0.29)).fit(with_df(100, a=6, b=7, c=29, d=30))
    assert pruner.get_feature_names_out().tolist() == ["b", "c"]


@may_empty
def test_df_times_rank_by_hand():
    # Ranks 1, 2.5, 2.5, 4 and 5 give the scores 9, 10, 10, 12 and 5.
    lists = with_df(10, a=9, c=4, b=4, d=3, e=1)
    pruner = DFPruner(min_df=1, max_features=2, ranking="df_rank").fit(lists)
    assert pruner.get_feature_names_out().tolist() == ["b", "d"]


def test_nothing_left_gives_the_numbers():
    message = r"3 documents, min_df=3 \(at least 3.*removed 2.*at most 2.*removed 1\. Lower min_df"
    with pytest.raises(ValueError, match=message):
        DFPruner(3).fit(with_df(3, a=3, b=1, c=2))


def test_max_df_of_one_names_the_share():
    with pytest.raises(ValueError, match=r"max_df=1\.0"):
        DFPruner(max_df=1).fit([["a"]])


@pytest.mark.parametrize("as_input", [list, TemplateVectorizer().fit_transform])
def test_it_warns_past_five_percent_emptied(as_input):
    def lists(n_rare):
        return [[f"rare{i}"] for i in range(n_rare)] + [["a"]] * 50 + [[]] * (50 - n_rare)

    DFPruner(3).fit(as_input(lists(5)))
    with pytest.warns(UserWarning, match="emptied 6 of 100"):
        DFPruner(3).fit(as_input(lists(6)))


def test_a_stored_zero_is_no_occurrence():
    X = sparse.csr_array(([0, 1, 1, 1], [0, 1, 0, 1], [0, 2, 4]))
    assert DFPruner(2, 1.0).fit(X).get_support(indices=True).tolist() == [1]
    assert X.nnz == 4


def test_after_count_vectorizer(texts):
    ours, theirs = (
        make_pipeline(CountVectorizer(), DFPruner(3)),
        CountVectorizer(min_df=3, max_df=0.9),
    )
    assert_same(ours.fit_transform(texts), theirs.fit_transform(texts).sorted_indices())
    assert_same(ours.get_feature_names_out(), theirs.get_feature_names_out())


def test_tokens_and_matrices_do_not_mix():
    with pytest.raises(ValueError, match="fitted on tokens, but got a matrix"):
        DFPruner(1, 1.0).fit([["a"]]).transform([[1]])
    with pytest.raises(ValueError, match="fitted on a matrix, but got tokens"):
        DFPruner(1, 1.0).fit([[1]]).transform([["a"]])
    with pytest.raises(ValueError, match="column indices"):
        DFPruner(1, keep=["a"]).fit([[1]])


def test_partial_fit_follows_fit_only_on_a_matrix():
    pruner = DFPruner(2, 1.0).fit([[1, 1], [1, 0]]).partial_fit([[0, 1]])
    assert pruner.get_support().tolist() == [True, True]
    with pytest.raises(ValueError, match="cannot follow fit"):
        DFPruner(1, 1.0).fit([["a"]]).partial_fit([["a"]])


@pytest.mark.parametrize("make", [pd.Series, pl.Series, lambda rows: pd.DataFrame({"t": rows})])
def test_tokens_in_a_column_that_starts_empty(make):
    lists = [[]] * 5000 + [["a"], ["b"]]
    assert DFPruner(1).fit_transform(make(lists)) == lists


def test_tokens_that_are_no_strings():
    with pytest.raises(TypeError, match="Tokens must be strings"):
        DFPruner().fit([[object()]])


def test_a_stream_of_frames_follows_new_parameters():
    pruner = DFPruner(1, 1.0).partial_fit(
        pd.DataFrame({"a": [1, 1], "b": [0, 1]}, dtype=np.longdouble)
    )
    assert pruner.get_feature_names_out().tolist() == ["a", "b"]
    assert pruner.set_params(min_df=2).get_feature_names_out().tolist() == ["a"]


def test_a_stream_of_tokens_keeps_its_settings():
    english, german = (StemmingTokenizer(language).transform(["a"]) for language in ("en", "de"))
    with pytest.raises(ValueError, match="tokenised with language='english'"):
        DFPruner().partial_fit(english).partial_fit(german)
