"""The default bounds, words as entries, fitting from statistics, and the emptied documents."""

import pickle
import re

import numpy as np
import pytest
import skops.io
import Stemmer
from helpers import assert_same, five_steps, may_empty
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from sk_somtext import (
    DFPruner,
    SomlibVectorizer,
    StemmingTokenizer,
    TemplateVectorizer,
    TermStatistics,
    io,
)
from sk_somtext.text import strip_urls


def with_terms(*sizes):
    """Ten documents with so many terms in one, two and three of them, and one term in all."""
    words = [[f"w{df}x{i}" for i in range(size)] for df, size in enumerate(sizes, 1)]
    return [["all", *(w for group in words[row:] for w in group)] for row in range(10)]


@may_empty
@pytest.mark.parametrize(
    ("sizes", "max_features", "expected"),
    [
        ((14_998, 1, 1), None, 1),
        ((14_999, 1, 1), None, 2),
        ((14_999, 1, 1), 20_000, 2),
        ((0, 15_000, 1), None, 3),
        ((0, 0, 15_001), None, 3),
        ((5, 3, 2), 5, 2),
        ((5, 3, 2), 4, 3),
        ((5, 0, 0), 2, 1),
    ],
)
def test_auto_is_the_lowest_bound_that_reaches_a_template(sizes, max_features, expected):
    tokens = with_terms(*sizes)
    counts = TemplateVectorizer().fit_transform(tokens)
    pinned = DFPruner(expected, max_features=max_features).fit(tokens)
    for fit in ("fit", "partial_fit"):
        for kind, X in [
            (DFPruner, tokens),
            (DFPruner, counts),
            (SomlibVectorizer, map(" ".join, tokens)),
        ]:
            model = getattr(kind(max_features=max_features), fit)(X)
            assert model.min_df_ == expected
            assert len(model.get_feature_names_out()) == len(pinned.statistics_)


@pytest.mark.parametrize("n", [2, 5])
def test_the_advice_for_few_or_equal_documents_works(n):
    with pytest.raises(ValueError, match="min_df=1, max_df") as caught:
        SomlibVectorizer().fit(["red fox"] * n)
    advice = re.search(r'min_df=1, max_df=1.0, idf="smooth"', str(caught.value))[0]
    X = eval(f"SomlibVectorizer({advice})").fit_transform(["red fox"] * n)
    assert (X @ X.T).toarray() == pytest.approx(1)


NEWS = ["The economy grows", "Babies cry", "agreed: New York economies", "new agree 学习"]


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (["economy", "Babies", "absent words"], ["economi", "babi", "absent word"]),
        (["agre", "New York", "学习"], ["agre", "new york", "学习"]),
        ({"economy", "economies", "babies"}, ["babi", "economi"]),
        (TermStatistics(["babies"]), ["babies"]),
    ],
)
@may_empty
def test_vocabulary_takes_words_and_terms(entries, expected):
    tokenizer = StemmingTokenizer(ngram_range=(1, 2))
    one = SomlibVectorizer(vocabulary=entries, ngram_range=(1, 2))
    saved = pickle.loads(pickle.dumps(tokenizer.transform(NEWS)))
    for model in (
        one.fit(NEWS),
        clone(one).partial_fit(NEWS),
        TemplateVectorizer(entries).fit(saved),
    ):
        assert model.get_feature_names_out().tolist() == expected


@may_empty
def test_an_entry_of_no_term_keeps_its_column():
    one = SomlibVectorizer(vocabulary=["agre", "?"])
    saved = pickle.loads(pickle.dumps(StemmingTokenizer().transform(NEWS)))
    for fit, X in [
        (one.fit, NEWS),
        (clone(one).partial_fit, NEWS),
        (TemplateVectorizer(one.vocabulary).fit, saved),
    ]:
        with pytest.warns(UserWarning, match=r"\['\?'\], of which the tokenizer makes no term"):
            assert fit(X).get_feature_names_out().tolist() == ["agre", "?"]


def test_two_words_of_one_term_keep_their_columns_and_warn():
    with pytest.warns(UserWarning, match="'economy' and 'economies', which are both the term"):
        model = SomlibVectorizer(vocabulary=["economy", "economies", "cry"]).fit(NEWS)
    assert model.vocabulary_ == {"economi": 0, "economies": 1, "cri": 2}


@may_empty
def test_keep_takes_words():
    options = {"min_df": 3, "keep": ["babies", "New York", "grow"]}
    steps = make_pipeline(StemmingTokenizer(ngram_range=(1, 2)), DFPruner(**options)).fit(NEWS)
    one = SomlibVectorizer(ngram_range=(1, 2), **options).fit(NEWS)
    assert steps[1].statistics_ == one.statistics_
    assert list(one.vocabulary_) == ["babi", "grow", "new york"]
    assert list(DFPruner(2, keep=["babies"]).fit([["babi"], ["a"], ["a"]]).statistics_.terms) == [
        "a"
    ]


def test_tokens_that_lost_their_function_say_so():
    tokens = StemmingTokenizer(stemmer=str.upper).transform(["a", "b"])
    assert list(TemplateVectorizer(["a"]).fit(tokens).vocabulary_) == ["A"]
    with pytest.warns(UserWarning, match="saved without the function"):
        TemplateVectorizer(["a"]).fit(pickle.loads(pickle.dumps(tokens)))


@may_empty
@pytest.mark.parametrize(
    "options",
    [{}, {"ngram_range": (1, 2), "tf": "bm25"}, {"analyzer": "char", "ngram_range": (2, 2)}],
)
def test_a_model_from_its_template_file(texts, tmp_path, options):
    model = SomlibVectorizer(**options).fit(texts)
    io.write_template(tmp_path / "m.tv", model.statistics_)
    again = clone(model).fit(io.read_template(tmp_path / "m.tv"))
    assert_same(again.transform(texts), model.transform(texts))
    everything = TermStatistics.from_tokens(list(map(model.build_analyzer(), texts)))
    assert clone(model).fit(everything).statistics_ == model.statistics_


def test_statistics_keep_their_order_and_must_say_enough():
    given = TermStatistics(["b", "c", "a"], df=[1, 4, 2], n_documents=4)
    model = SomlibVectorizer().fit(given)
    assert model.statistics_ == TermStatistics(["b", "a"], df=[1, 2], n_documents=4)
    np.testing.assert_allclose(model.idf_, np.log([4, 2]))
    with pytest.raises(ValueError, match="lack tf_total"):
        SomlibVectorizer(tf="bm25").fit(given)
    with pytest.raises(ValueError, match="lack n_documents"):
        SomlibVectorizer().fit(TermStatistics(["a"], df=[1]))


SOUND = [f"alpha{i % 3} beta{i % 3} gamma{i % 3}" for i in range(12)]


@pytest.mark.parametrize(
    ("cause", "options", "documents"),
    [
        ("min_length", {"min_length": 3}, [*SOUND, "学习", "a b"]),
        ("stop_words", {"stop_words": "en"}, [*SOUND, "it is", "the"]),
        ("stop_words", {"stop_words": ["new york"]}, [*SOUND, "New York", "new york"]),
        ("preprocessor", {"preprocessor": strip_urls}, [*SOUND, "www.a.org.", "a@b.org"]),
        ("token_pattern", {"token_pattern": r"[a-z]\w+"}, [*SOUND, "мир", "1"]),
        ("tokenizer", {"tokenizer": lambda text: text.split()[1:]}, [*SOUND, "a", "b"]),
        ("analyzer", {"analyzer": lambda text: text.split()[1:]}, [*SOUND, "a", "b"]),
        ("stop_words", {"tokenizer": str.split, "stop_words": "en"}, [*SOUND, "a", "it"]),
        ("numbers", {"numbers": False}, [*SOUND, "1", "2.5"]),
        ("ngram_range", {"ngram_range": (2, 2)}, [*SOUND, "a", "b. c"]),
        ("ngram_range", {"ngram_range": (4, 4), "analyzer": "char"}, [*SOUND, "a", "abc"]),
        ("min_df", {"min_df": 2}, [*SOUND, "x", "y z"]),
        ("max_df", {}, [f"the {text}" for text in SOUND] + ["the", "the the"]),
        ("max_features", {"max_features": 9, "min_df": 1}, [*SOUND, "x", "y"]),
        ("idf", {"max_df": 1.0}, [f"the {text}" for text in SOUND] + ["the", "the the"]),
    ],
)
def test_the_warning_counts_the_empty_rows_and_names_the_step(cause, options, documents):
    pipeline = five_steps()
    for _, step in pipeline.steps:
        step.set_params(**{k: v for k, v in options.items() if k in step.get_params()})
    model = SomlibVectorizer(**options)
    for fit in (
        pipeline.fit,
        model.fit,
        lambda X: clone(model).partial_fit(X[:5]).partial_fit(X[5:]).finish(),
        lambda X: clone(model).partial_fit(X).transform(X),
        model.fit_transform,
    ):
        with pytest.warns(UserWarning, match="emptied 2 of 14 documents") as caught:
            X = fit(documents)
        assert [re.findall(r"\. (\w+) emptied (\d)", str(w.message)) for w in caught] == [
            [(cause, "2")]
        ]
    assert np.count_nonzero(np.diff(X.indptr) == 0) == 2


@pytest.mark.parametrize(
    "options", [{"stop_words": "en"}, {"preprocessor": strip_urls, "token_pattern": r"\w+"}]
)
def test_documents_without_words_are_nobodys_doing(options):
    assert SomlibVectorizer(**options).fit_transform([*SOUND, "", "?!", None])[-3:].nnz == 0


def test_a_change_that_alters_nothing_is_no_error(texts):
    words = ["a", "the"]
    model = SomlibVectorizer(stop_words=words, min_df=1).fit(texts)
    expected = model.transform(texts)
    assert_same(model.set_params(language="EN", stop_words={"the", "a"}).transform(texts), expected)
    with pytest.raises(ValueError, match=r"min_df from 1 to 1\.0"):
        model.set_params(min_df=1.0).transform(texts)
    words.append("array")
    with pytest.raises(ValueError, match="changed: stop_words"):
        model.set_params(min_df=1, stop_words=words).transform(texts)


def test_another_function_of_the_same_name_is_a_change():
    english, german = (Stemmer.Stemmer(language).stemWord for language in ("english", "german"))
    with pytest.raises(ValueError, match="changed: stemmer"):
        SomlibVectorizer(stemmer=english).fit(NEWS).set_params(stemmer=german).transform(NEWS)


def test_saved_tokens_need_no_preprocessor_to_read_an_entry():
    tokens = pickle.loads(pickle.dumps(StemmingTokenizer(preprocessor=str.strip).transform(NEWS)))
    assert list(TemplateVectorizer(["babies"]).fit(tokens).vocabulary_) == ["babi"]


def test_an_entry_of_several_terms_warns():
    with pytest.warns(UserWarning, match=r"'New York', which is the terms \['new', 'york'\]"):
        SomlibVectorizer(vocabulary=["New York", "cry"]).fit(NEWS)


@may_empty
@pytest.mark.parametrize("name", ["vocabulary", "keep"])
def test_an_entry_that_misses_its_word_warns(name):
    documents = ["the government met", "a government fell", "governmental advice", "rain"]
    with pytest.warns(UserWarning, match=f"{name} has 'government'.*commoner term 'govern'"):
        assert "government" in SomlibVectorizer(**{name: ["government"]}).fit(documents).vocabulary_
    SomlibVectorizer(**{name: ["government", "govern"]}).fit(documents)  # as a template lists them
    with pytest.warns(UserWarning, match=rf"{name} has \['the'\].*change stop_words"):
        SomlibVectorizer(stop_words="en", **{name: ["the", "rain"]}).fit(documents)
    with pytest.warns(UserWarning, match=rf"{name} has \['\$'\].*change token_pattern"):
        SomlibVectorizer(stop_words="en", **{name: ["$", "rain"]}).fit(documents)


@may_empty
def test_a_fitted_vocabulary_is_not_stemmed_again():
    terms = SomlibVectorizer().fit(["a defense lawyer", "the defense rests", "dogs"]).vocabulary_
    model = clone(SomlibVectorizer(vocabulary=terms))
    saved = skops.io.dumps(model)
    for again in (
        model,
        pickle.loads(pickle.dumps(model)),
        skops.io.loads(saved, trusted=skops.io.get_untrusted_types(data=saved)),
    ):
        assert again.fit(["dogs rest", "a lawyer", "the bark"]).vocabulary_ == terms
    assert "defens" in terms


@pytest.mark.parametrize("step", [DFPruner(), TemplateVectorizer()], ids=type)
def test_a_step_refuses_tokens_that_are_spelt_otherwise(step):
    step = pickle.loads(pickle.dumps(clone(step).fit(StemmingTokenizer().transform(NEWS))))
    unstemmed = StemmingTokenizer(stemmer=None).transform(NEWS)
    with pytest.raises(ValueError, match=r"stemmer=None, not 'english'.*list\(tokens\)"):
        step.transform(unstemmed)
    with pytest.raises(ValueError, match=r"ngram_range=\(2, 2\), not \(1, 1\)"):
        step.transform(StemmingTokenizer(ngram_range=(2, 2)).transform(NEWS))
    others = StemmingTokenizer(stop_words="en", ngram_range=(1, 2)).transform(NEWS)
    for tokens in (list(unstemmed), others):
        assert step.transform(tokens).shape[0] == len(NEWS)


def test_steps_outlast_an_edit_to_a_users_function():
    steps = make_pipeline(StemmingTokenizer(stemmer=lambda word: word[:4]), TemplateVectorizer())
    expected = steps.fit_transform(NEWS)
    steps.set_params(stemmingtokenizer=StemmingTokenizer(stemmer=lambda word: word[0:9][:4]))
    assert_same(steps.transform(NEWS), expected)


def test_a_file_that_could_not_be_put_back_is_no_empty_document(tmp_path):
    (tmp_path / "a").write_text("header\nowls")
    with open(tmp_path / "a") as file:
        next(file)
        assert StemmingTokenizer().transform([file]) == [["owl"]]
        with pytest.raises(ValueError, match="has been read already"):
            StemmingTokenizer().transform([file])


def test_an_unfitted_tokenizer_follows_its_parameters():
    tokenizer = StemmingTokenizer(stop_words=["a"])
    assert tokenizer.transform(["a bs"]) == [["bs"]]
    tokenizer.stop_words[0] = "bs"
    assert tokenizer.transform(["a bs"]) == [["a"]]


@pytest.mark.parametrize("options", [{}, {"ngram_range": (1, 2)}, {"analyzer": "char_wb"}])
def test_one_document_at_a_time_gives_the_rows_of_all_at_once(texts, options, monkeypatch):
    monkeypatch.setattr("sk_somtext.text._analyzer._MEMORY", 900)
    model = SomlibVectorizer(**options).fit(texts[:100])
    expected = model.transform(texts[70:130] * 2)
    for row, text in enumerate(texts[70:130] * 2):
        assert_same(model.transform([text]), expected[[row]])
