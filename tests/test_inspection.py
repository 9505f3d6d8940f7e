import io
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import five_steps, may_empty, token_lists
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import MaxAbsScaler

from sk_somtext import (
    DFPruner,
    DocumentMap,
    SomlibVectorizer,
    StemmingTokenizer,
    TemplateVectorizer,
)
from sk_somtext.inspection import pruning_table, term_report, top_terms, unit_documents, unit_labels
from sk_somtext.inspection._words import Reading
from sk_somtext.text import strip_html

DOCUMENTS = [
    "The economy. Babies",
    "the economies, a baby",
    "the Economy babies owl",
    "the economy owl",
    "the",
]
OPTIONS = {"min_df": 2, "max_features": 2}


@may_empty
@pytest.mark.parametrize(
    "model",
    [
        SomlibVectorizer(**OPTIONS),
        make_pipeline(make_pipeline(SomlibVectorizer(**OPTIONS)), "passthrough", TruncatedSVD(1)),
        make_pipeline(SomlibVectorizer(min_df=1, max_df=1.0, idf=None), DFPruner(**OPTIONS)),
        make_pipeline(StemmingTokenizer(), DFPruner(**OPTIONS), TemplateVectorizer()),
        make_pipeline(StemmingTokenizer(), TemplateVectorizer(), DFPruner(**OPTIONS)),
        SomlibVectorizer(**OPTIONS, feature_names="words"),
        make_union(SomlibVectorizer(**OPTIONS)),
        make_pipeline(make_union(SomlibVectorizer(min_df=1)), MaxAbsScaler(), DFPruner(**OPTIONS)),
    ],
)
def test_term_report(model):
    report = term_report(model.fit(DOCUMENTS), iter(DOCUMENTS))
    assert list(report) == ["term", "word", "df", "share", "rank", "score", "status"]
    assert report.to_numpy().tolist() == [
        ["the", "the", 5, 1.0, 1, 5, "too_common"],
        ["economi", "economy", 4, 0.8, 2, 4, "kept"],
        ["babi", "babies", 3, 0.6, 3, 3, "kept"],
        ["owl", "owl", 2, 0.4, 4, 2, "over_limit"],
        ["a", "a", 1, 0.2, 5, 1, "too_rare"],
    ]
    other = term_report(model, ["fox baby", "fox", "bee"]).set_index("term")
    assert other.status.to_dict() == {
        "fox": "unseen",
        "babi": "kept",
        "bee": "too_rare",
        "economi": "kept",
    }
    assert other.df["economi"] == 0


def test_words_are_as_written():
    documents = ["Die großen Straßen, z. B. 学习", "die großen Straßen"]
    model = SomlibVectorizer(
        "de", stop_words=["die", "z. B."], ngram_range=(1, 2), min_df=1, max_df=1.0, idf=None
    )
    words = term_report(model.fit(documents), documents).word
    assert sorted(words) == ["großen", "großen straßen", "straßen", "习", "学", "学习"]


def test_a_report_on_tokens(texts):
    tokens = StemmingTokenizer().transform(texts)
    expected = term_report(SomlibVectorizer().fit(texts), texts)
    for model, X in [
        (five_steps()[1:].fit(tokens), list(tokens)),
        (five_steps().fit(texts), tokens),
    ]:
        pd.testing.assert_frame_equal(term_report(model, X), expected.assign(word=expected.term))
    with pytest.raises(TypeError, match="no tokenizer"):
        term_report(five_steps()[1:].fit(tokens), texts)


def test_top_terms_are_the_largest_differences_of_means(texts, labels):
    model = make_pipeline(five_steps(), KMeans(2, random_state=0)).fit(texts)
    table = top_terms(model, iter(texts), pd.Series(labels, index=labels), n=4)
    X, terms = model[0].transform(texts).toarray(), model[0].get_feature_names_out()
    assert list(table) == ["label", "term", "word", "weight"]
    assert table.label.unique().tolist() == sorted(set(labels))
    for label, rows in table.groupby("label"):
        weights = X[labels == label].mean(axis=0) - X[labels != label].mean(axis=0)
        np.testing.assert_allclose(rows.weight, np.sort(weights)[:-5:-1])
        np.testing.assert_allclose(rows.weight, weights[terms.searchsorted(rows.term)])
    with pytest.raises(ValueError, match="3 labels for"):
        top_terms(model, texts, labels[:3])


def test_a_unit_is_named_by_what_its_documents_share():
    # "owls" has the higher mean in its unit, but only one document holds it.
    documents = ["owls owls owls owls hunting", "hunting mice", "hunting voles", *["stocks"] * 3]
    vectorizer = SomlibVectorizer(min_df=1, idf=None, norm=None)
    model = make_pipeline(vectorizer, DocumentMap((1, 2), random_state=0)).fit(documents)
    owls, *_, stocks = model.predict(documents)
    table = unit_labels(model, documents, n=1)
    assert dict(zip(table.unit, table.word, strict=True)) == {owls: "hunting", stocks: "stocks"}
    assert table.column.tolist() == [0, 1]
    pd.testing.assert_frame_equal(unit_labels(model, documents + [""] * 9, n=1), table)


shares = st.sampled_from([0.0, 0.3, 0.5, 1.0])


@given(
    token_lists,
    st.lists(st.integers(0, 5) | shares, min_size=1),
    st.lists(st.integers(2, 20) | shares, min_size=1),
)
def test_pruning_table(lists, lows, highs):
    def level(term, bound):
        return sum(term in tokens for tokens in lists) / (
            len(lists) if isinstance(bound, float) else 1
        )

    expected = []
    for low in lows:
        for high in highs:
            kept = [
                [t for t in tokens if level(t, low) >= low and level(t, high) <= high]
                for tokens in lists
            ]
            share = sum(map(len, kept)) / max(sum(map(len, lists)), 1)
            emptied = sum(map(bool, lists)) - sum(map(bool, kept))
            expected.append([low, high, len(set().union(*kept)), share, emptied])
    assert pruning_table(lists, lows, highs).to_numpy().tolist() == expected


def test_wrong_models(texts):
    with pytest.raises(NotFittedError):
        term_report(SomlibVectorizer(), texts)
    with pytest.raises(TypeError, match="must be a fitted SomlibVectorizer"):
        term_report(KMeans(), texts)
    with pytest.raises(TypeError, match="ends in a DocumentMap"):
        unit_labels(SomlibVectorizer().fit(texts), texts)


def test_pandas_is_an_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match=r"sk_somtext\[notebook\]"):
        pruning_table(["a"])


def test_a_pipeline_takes_only_tokens_like_its_own(texts, labels):
    model = five_steps().fit(texts)
    lists = list(StemmingTokenizer().transform(texts))
    assert top_terms(model, lists, labels).term.equals(top_terms(model, texts, labels).term)
    with pytest.raises(ValueError, match="made with stemmer=None"):
        top_terms(model, StemmingTokenizer(stemmer=None).transform(texts), labels)


@pytest.mark.parametrize(("size", "low"), [(9, 1), (3, 2), (2, 3)])
def test_reports_follow_auto(monkeypatch, size, low):
    monkeypatch.setattr("sk_somtext.steps._selection.TEMPLATE_SIZE", size)
    documents = [*DOCUMENTS[:4], "the baby"]
    model = SomlibVectorizer().fit(documents)
    assert model.min_df_ == low
    report = term_report(model, documents)
    assert (report.status == "too_rare").tolist() == (report.df < low).tolist()
    assert term_report(model, ["fox", "fox", "bee"]).status[0] == ("too_rare", "unseen")[low < 3]
    table = pruning_table(documents, ["auto", low])
    assert table.min_df.tolist() == ["auto", low]
    assert table.n_terms.tolist() == [len(model.vocabulary_)] * 2
    assert pruning_table(documents).iloc[0].tolist() == table.iloc[0].tolist()
    with pytest.raises(ValueError, match="min_df must be 'auto', a number"):
        pruning_table(documents, "automatic")


@may_empty
def test_keep_given_as_words():
    model = SomlibVectorizer(min_df=3, max_features=1, keep=["Owls"]).fit(DOCUMENTS)
    status = term_report(model, DOCUMENTS).set_index("term").status
    assert status[["economi", "babi", "owl"]].tolist() == ["kept", "over_limit", "kept"]


def test_a_selector_after_the_vectorizer(texts, labels):
    model = make_pipeline(SomlibVectorizer(min_df=3), SelectKBest(chi2, k=50)).fit(texts, labels)
    kept, before = set(model.get_feature_names_out()), set(model[0].vocabulary_)
    report = term_report(model, texts)
    assert set(report.term[report.status == "kept"]) == kept
    assert set(report.term[report.status == "unselected"]) == before - kept
    table = top_terms(model, texts, labels, 1000)
    whole = top_terms(model[0], texts, labels, 1000)
    pd.testing.assert_frame_equal(table, whole[whole.term.isin(kept)].reset_index(drop=True))
    frozen = make_pipeline(FrozenEstimator(model), KMeans(2)).fit(texts)
    pd.testing.assert_frame_equal(term_report(frozen, texts), report)


@may_empty
def test_count_vectorizer(tmp_path):
    paths = [tmp_path / f"{i}.txt" for i in range(len(DOCUMENTS))]
    for path, text in zip(paths, DOCUMENTS, strict=True):
        path.write_text(text)
    for model, X in [
        (make_pipeline(CountVectorizer(), DFPruner(**OPTIONS)), DOCUMENTS),
        (CountVectorizer(input="filename", max_df=0.9, **OPTIONS), paths),
    ]:
        report = term_report(model.fit(X), iter(X)).set_index("term")
        assert report.df.to_dict() == {
            "the": 5, "economy": 3, "babies": 2, "owl": 2, "baby": 1, "economies": 1
        }  # fmt: skip
        assert sorted(report.index[report.status == "kept"]) == list(model.get_feature_names_out())
        assert sorted(report.status[2:4]) == ["kept", "over_limit"]
        assert report.status[["the", "baby"]].tolist() == ["too_common", "too_rare"]
        assert top_terms(model, iter(X), [0, 1, 0, 0, 1]).word[0] == "economy"


@pytest.mark.parametrize(
    "second",
    [
        SomlibVectorizer(analyzer="char", ngram_range=(2, 2)),
        SomlibVectorizer(analyzer="char_wb", ngram_range=(3, 3)),
        SomlibVectorizer(analyzer=str.split),
        five_steps(stemmer=None),
    ],
)
def test_each_branch_is_reported_as_if_alone(texts, labels, second):
    texts, labels = [text[:300] for text in texts[::3]], labels[::3]
    frame = pd.DataFrame({"n": 1.0, "a": texts, "b": texts[::-1]})
    union = FeatureUnion([("a", SomlibVectorizer()), ("b", second)])
    columns = ColumnTransformer(
        [("n", "passthrough", ["n"]), ("a", SomlibVectorizer(), "a"), ("b", second, "b")]
    )
    for model, X, own in [(union, texts, texts), (columns, frame, frame.b)]:
        model.fit(X), second.fit(own)
        for table in (term_report, lambda m, X: top_terms(m, X, labels, 10**6)):
            whole = table(model, iter(X) if X is texts else X)
            assert set(whole.source) == {"a", "b"}
            part = whole[whole.source == "b"].drop(columns="source").reset_index(drop=True)
            pd.testing.assert_frame_equal(part, table(second, own))
        placed = make_pipeline(model, TruncatedSVD(5), DocumentMap((2, 2))).fit(X)
        assert set(unit_labels(placed, X).unit) == set(placed[-1].labels_)


def test_documents_are_read_and_tokenised_once():
    class Pipe(io.StringIO):
        def seekable(self):
            return False

    seen = []

    def split(text):
        seen.append(text)
        return text.split()

    words = SomlibVectorizer(tokenizer=split, max_df=1.0, idf=None)
    both = make_union(words, SomlibVectorizer(analyzer="char", max_df=1.0, idf=None))
    for first in (words, both):
        model = make_pipeline(first, DocumentMap((1, 2))).fit(DOCUMENTS)
        for table in (term_report, unit_labels, unit_documents):
            expected = table(model, DOCUMENTS)
            seen.clear()
            pd.testing.assert_frame_equal(table(model, map(Pipe, DOCUMENTS)), expected)
            assert len(seen) == len(DOCUMENTS)


def test_a_reading():
    model = make_union(five_steps(preprocessor=strip_html))
    reading = Reading(model, iter([b"<b>Babies</b>", None]))
    assert [text.strip() for text in reading.texts] == ["Babies", ""]
    assert (list(reading.tokens), list(reading.written)) == ([["babi"], []], [["babies"], []])
    again = Reading(model, reading.tokens)
    assert (again.texts, again.written) == (None, reading.tokens)


def test_a_group_is_named_by_its_own_spelling():
    documents = ["car engine"] * 2 + ["engineering " + word for word in ("a", "b b b b", "c c c")]
    model = make_pipeline(SomlibVectorizer(max_df=1.0, idf="smooth"), DocumentMap((1, 1)))
    table = top_terms(model.fit(documents), documents, ["cars"] * 2 + ["other"] * 3)
    assert table[table.label == "cars"].word.tolist() == ["car", "engine"]
    assert unit_labels(model, documents, 1).word[0] == "engineering"
    assert unit_labels(model, documents[:3], 1).word[0] == "engine"


def test_top_terms_of_topics(texts, labels):
    model = make_pipeline(SomlibVectorizer(), NMF(3, init="nndsvd", tol=0.1))
    topics, X = model.fit_transform(texts), model[0].transform(texts).toarray()
    table = top_terms(model, texts, topics, 5)
    assert table.label.tolist() == np.repeat([0, 1, 2], 5).tolist()
    for topic, rows in table.groupby("label"):
        own, rest = topics[:, topic], topics.sum(axis=1) - topics[:, topic]
        weights = np.average(X, 0, own) - np.average(X, 0, rest)
        np.testing.assert_allclose(rows.weight, np.sort(weights)[:-6:-1])
    expected = top_terms(model, texts, labels)
    for same in (pd.get_dummies(labels), labels[:, None]):
        pd.testing.assert_frame_equal(top_terms(model, texts, same), expected)
    with pytest.raises(ValueError, match="must be at least 0"):
        top_terms(model, texts, -topics)


@pytest.mark.parametrize(
    ("language", "documents", "expected"),
    [
        ("zh", ["足球", "足球，篮球", "足球，猫", "股票"], ["足球", "猫"]),
        ("ja", ["東京", "東京、京都", "東京、犬", "大阪"], ["東京", "犬"]),
        ("ko", ["축구", "축구 농구", "축구 공", "주식"], ["축구", "공"]),
    ],
)
def test_labels_prefer_pairs_and_repeat_no_letter(language, documents, expected):
    model = SomlibVectorizer(language, idf=None).fit(documents)
    assert top_terms(model, documents, [0, 0, 0, 1]).word.tolist() == [*expected, documents[-1]]
    assert top_terms(model, documents, [0, 0, 0, 1], 1).word[0] == expected[0]


def test_the_words_of_a_segmenter_may_share_letters():
    documents = ["足球", "足球 篮球", "股票"]
    model = SomlibVectorizer("zh", tokenizer=str.split).fit(documents)
    assert top_terms(model, documents, [0, 0, 1]).word.tolist() == ["足球", "篮球", "股票"]


@may_empty
@pytest.mark.parametrize("between", ["passthrough", TruncatedSVD(8, random_state=0)])
def test_unit_documents(texts, between, monkeypatch):
    monkeypatch.setattr("sk_somtext.inspection.units._BLOCK", 50)
    monkeypatch.setattr("sk_somtext._utils.threads.MIN_BLOCK", 8)
    documents = ["", *texts, texts[0], "zzzz"]
    model = make_pipeline(SomlibVectorizer(norm=None), between, DocumentMap((2, 3))).fit(texts)
    units, similarities = model.predict(documents), 1 - model.transform(documents).min(axis=1)
    expected = [
        [*divmod(unit, 3), document, similarities[document]]
        for unit in range(6)
        for document in sorted((units == unit).nonzero()[0], key=lambda d: -similarities[d])[:4]
    ]
    table = unit_documents(model, iter(documents), n=4)
    assert list(table) == ["row", "column", "document", "similarity"]
    np.testing.assert_allclose(table, expected)
    pd.testing.assert_frame_equal(
        unit_documents(model[-1], model[:-1].transform(documents), 4), table
    )
    assert sorted(unit_documents(model, documents, 10**6).document) == list(
        range(1, len(texts) + 2)
    )
    assert unit_documents(model, [""]).empty
    assert unit_labels(model, [""]).empty
