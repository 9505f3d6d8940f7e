"""Saved models: in a new process, from earlier releases, and free of pruned words."""

import pickle

import joblib
import numpy as np
import pytest
import skops.io
from helpers import assert_same, five_steps, run_python
from saved_models import DOCUMENTS, FOLDER, results_of_others
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline

from sk_somtext import DocumentMap, SomlibVectorizer, StemmingTokenizer, TextIndex, TokenizedCorpus
from sk_somtext.text import strip_urls

SAVE = {
    "pickle": lambda models, path: path.write_bytes(pickle.dumps(models)),
    "joblib": joblib.dump,
    "skops": skops.io.dump,
}


def test_every_format_loads_in_a_new_process(texts, tmp_path):
    settings = {"stop_words": "english", "ngram_range": (1, 2)}
    models = [
        five_steps(**settings).fit(texts),
        SomlibVectorizer(**settings).fit(texts),
        SomlibVectorizer(**settings).partial_fit(texts),
    ]
    for name, save in SAVE.items():
        save([*models, models[0][0].transform(texts)], tmp_path / name)
    joblib.dump(texts, tmp_path / "texts")
    code = """
        import joblib, pickle, skops.io
        trusted = skops.io.get_untrusted_types(file="skops")
        assert not any("._" in name for name in trusted), trusted
        results = []
        for *models, tokens in [
            pickle.load(open("pickle", "rb")),
            joblib.load("joblib", mmap_mode="r"),
            skops.io.load("skops", trusted=trusted),
        ]:
            results += [model.transform(joblib.load("texts")) for model in models]
            results.append(models[1].transform(tokens))
        joblib.dump(results, "results")
    """
    run_python(code, cwd=tmp_path)
    results = joblib.load(tmp_path / "results")
    assert len(results) == 12
    for X in results:
        assert_same(X, models[0].transform(texts))


def test_a_mapped_model_can_be_saved_over_its_file(texts, tmp_path):
    stream, index = SomlibVectorizer().partial_fit(texts), TextIndex().fit(texts)
    som = make_pipeline(five_steps(), DocumentMap((2, 2))).fit(texts)
    joblib.dump([stream, index, som], tmp_path / "models")
    code = """
        import joblib
        joblib.dump(joblib.load("models", mmap_mode="r"), "models")
        print(joblib.load("models")[1].n_documents_)
    """
    assert run_python(code, cwd=tmp_path) == str(len(texts))


@pytest.mark.parametrize("model", [five_steps(3, ngram_range=(1, 2)), SomlibVectorizer(min_df=3)])
def test_a_fitted_model_holds_no_pruned_word(texts, model):
    model = clone(model).fit([*texts, "xyzzyplugh"])
    model.transform(["xyzzyplugh"])
    saved = pickle.dumps(model)
    assert b"matrix" in saved
    assert b"xyzzy" not in saved


@pytest.mark.parametrize("model", [StemmingTokenizer(), SomlibVectorizer()])
def test_another_stemmer_version_warns_until_the_next_fit(texts, model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("sk_somtext.steps.text_estimator.installed_version", lambda package: "0.1")
        saved = pickle.dumps(clone(model).fit(texts))
    for _ in range(2):
        with pytest.warns(UserWarning, match=r"PyStemmer 0\.1"):
            loaded = pickle.loads(saved)
        saved = pickle.dumps(loaded)
    pickle.loads(pickle.dumps(loaded.fit(texts)))


def test_a_later_format_is_refused():
    state = {**SomlibVectorizer().__getstate__(), "_format_version": 99}
    with pytest.raises(ValueError, match="Upgrade sk_somtext"):
        SomlibVectorizer().__setstate__(state)


LOAD = {
    ".pickle": lambda path: pickle.loads(path.read_bytes()),
    ".joblib": joblib.load,
    ".skops": lambda path: skops.io.load(path, trusted=skops.io.get_untrusted_types(file=path)),
}


@pytest.mark.filterwarnings("ignore:This .* was saved with the stemmer")
@pytest.mark.parametrize("path", sorted(FOLDER.glob("format*")), ids=lambda path: path.name)
def test_what_earlier_releases_saved(path):
    saved = LOAD[path.suffix](path)
    for X in [
        Pipeline(saved["pipeline"]).transform(DOCUMENTS),
        Pipeline(saved["counting first"]).transform(DOCUMENTS),
        saved["vectorizer"].transform(DOCUMENTS),
        saved["vectorizer"].transform(saved["tokens"]),
        saved["stream"].partial_fit(DOCUMENTS[2:]).transform(DOCUMENTS),
    ]:
        np.testing.assert_allclose(X.toarray(), saved["matrix"], rtol=1e-14)
    assert saved["vectorizer"].min_df_ == saved["counting first"][2][1].min_df_ == 2
    assert "barn owl" in saved["vectorizer"].vocabulary_
    np.testing.assert_allclose(saved["neighbors"].transform(X).toarray(), saved["graph"])
    np.testing.assert_allclose(saved["map"].transform(X), saved["distances"])
    if not path.name.startswith("format1"):
        for found, expected in zip(results_of_others(saved), saved["results"], strict=True):
            np.testing.assert_allclose(found, expected)
        assert "müller's" in saved["others"]["words"].get_feature_names_out()


@pytest.mark.filterwarnings("ignore:This .* was saved with the stemmer")
@pytest.mark.parametrize("saved_again", [False, True])
def test_the_first_edition_of_the_text_rules_lasts(saved_again):
    """Release 0.1 saved these, on texts that each later rule and stop list reads differently."""
    saved = pickle.loads((FOLDER / "text_rules1.pickle").read_bytes())
    saved = pickle.loads(pickle.dumps(saved)) if saved_again else saved
    texts, tokens, english = saved["texts"], saved["tokens"], saved["models"]["vectorizer en"]
    for name, model in saved["models"].items():
        np.testing.assert_allclose(model.transform(texts).toarray(), saved["vectors"][name], 1e-14)
    assert saved["tokenizer"].transform(texts) == tokens == saved["lists"]
    for model in (
        saved["stream"].partial_fit(texts[2:]).finish(),
        clone(english).fit(tokens),
        clone(english).partial_fit(tokens[:2]).partial_fit(texts[2:]),
    ):
        assert_same(model.transform(texts), english.transform(tokens))
    assert saved["token stream"].partial_fit(tokens[2:]).statistics_ == saved["statistics"]
    pruner = saved["count stream"].partial_fit(saved["counts"][2:])
    np.testing.assert_array_equal(pruner.get_support(), saved["support"])

    assert saved["unfitted"].min_df == 3
    assert "c++" in saved["tokenizer"].fit(texts).transform(texts)[0]
    assert "c++" in english.fit(texts).vocabulary_
    with pytest.raises(ValueError, match="edition=1, not 2"):
        english.transform(tokens)


@pytest.mark.filterwarnings("ignore:This .* was saved with the stemmer")
def test_a_new_estimator_can_take_the_first_edition():
    saved = pickle.loads((FOLDER / "text_rules1.pickle").read_bytes())
    texts, english = saved["texts"], saved["models"]["vectorizer en"]
    assert clone(saved["tokenizer"]).set_params(edition=1).transform(texts) == saved["tokens"]
    for X in (texts, english.statistics_):
        again = clone(english).set_params(edition=1).fit(X)
        assert_same(pickle.loads(pickle.dumps(again)).transform(texts), english.transform(texts))
    with pytest.raises(ValueError, match="edition=1, not 2"):
        clone(english).set_params(edition=2).fit(saved["tokens"])
    with pytest.raises(ValueError, match="edition must be"):
        StemmingTokenizer(edition=3).fit(texts)


@pytest.mark.filterwarnings("ignore:This .* was saved with the stemmer")
def test_steps_of_the_first_release_notice_newer_tokens():
    saved = pickle.loads((FOLDER / "format1.pickle").read_bytes())
    tokenizer, pruner, template, *_ = (step for _, step in saved["pipeline"])
    for step in (pruner, template):
        with pytest.warns(UserWarning, match="make these with edition=1"):
            step.transform(clone(tokenizer).transform(DOCUMENTS))
        step.transform(clone(tokenizer).set_params(edition=1).transform(DOCUMENTS))


def test_a_subclass_of_the_first_release_keeps_its_own_attributes():
    old = StemmingTokenizer.__new__(StemmingTokenizer)
    old.__setstate__({"synonyms": [("car", "auto")], "numbers": False, "_format_version": 1})
    for tokenizer in (old, pickle.loads(pickle.dumps(old))):
        assert tokenizer.transform(["car 1 U.K."]) == [["car", "1", "u", "k"]]
        assert tokenizer.synonyms == [("car", "auto")]


def test_saved_tokens_that_lack_a_setting_have_its_default():
    state = StemmingTokenizer().transform(DOCUMENTS).__getstate__()
    state["settings"] = {k: v for k, v in state["settings"].items() if k != "numbers"}
    tokens = TokenizedCorpus([])
    tokens.__setstate__(state)
    SomlibVectorizer().fit(tokens)
    with pytest.raises(ValueError, match="made with numbers=True, not False"):
        SomlibVectorizer(numbers=False).fit(tokens)


@pytest.mark.parametrize("save", SAVE)
def test_every_kind_of_setting_is_saved(texts, tmp_path, save):
    models = [
        SomlibVectorizer(analyzer="char_wb", ngram_range=(3, 3), preprocessor=[strip_urls]),
        SomlibVectorizer(
            synonyms={"array": "matrix"}, unstemmed={"returns"}, feature_names="words"
        ),
    ]
    SAVE[save]([model.fit(texts[:20]) for model in models], tmp_path / "models")
    for model, loaded in zip(models, LOAD[f".{save}"](tmp_path / "models"), strict=True):
        assert_same(loaded.transform(texts[:30]), model.transform(texts[:30]))
        assert_same(loaded.get_feature_names_out(), model.get_feature_names_out())


class Preset(SomlibVectorizer):
    def __init__(self, min_df=1, **others):
        super().__init__(min_df=min_df, stop_words="en", **others)


def test_a_subclass_that_sets_parameters_itself():
    model = Preset().fit(DOCUMENTS)
    loaded = pickle.loads(pickle.dumps(model))
    assert_same(loaded.transform(DOCUMENTS), model.transform(DOCUMENTS))
    loaded.stop_words = None
    with pytest.raises(ValueError, match="changed: stop_words"):
        loaded.transform(DOCUMENTS)


@pytest.mark.filterwarnings("ignore:This .* was saved with the stemmer", "ignore:Pruning emptied")
@pytest.mark.parametrize("name", ["stream", "token stream"])
def test_a_stream_of_the_first_release_reads_its_entries_as_terms(name):
    stream = pickle.loads((FOLDER / "text_rules1.pickle").read_bytes())[name]
    stream = pickle.loads(pickle.dumps(stream.set_params(min_df=9, keep=["Pythons", "1990"])))
    assert stream.statistics_.terms.tolist() == ["1990"]
    assert stream.set_params(keep=["1990's", "c"]).statistics_.terms.tolist() == ["c"]
