"""Models to save in each format version. To add the current one: python tests/saved_models.py."""

import pickle
from pathlib import Path

import joblib
import skops.io
from sklearn.pipeline import Pipeline, make_pipeline

import sk_somtext as st
from sk_somtext._utils.saving import FORMAT_VERSION
from sk_somtext.metrics import jaccard
from sk_somtext.text import strip_urls

FOLDER = Path(__file__).with_name("saved")
DOCUMENTS = [
    "Barn owls hunt mice. The owls sleep by day.",
    "A barn owl hunted voles at Müller's farm.",
    "Red foxes hunt mice and voles at Müller's.",
    "The red fox sleeps; 猫 too.",
    "猫 and bees sleep.",
]


def models():
    text = {"stop_words": ["the", "a"], "ngram_range": (1, 2)}
    counts = [st.StemmingTokenizer(**text), st.TemplateVectorizer(), st.DFPruner(min_df=2)]
    steps = [st.StemmingTokenizer(**text), st.DFPruner(min_df=2), st.TemplateVectorizer()]
    weights = [st.SomlibTfidf(tf="bm25"), st.UnitNormalizer()]
    X = st.SomlibVectorizer(min_df=2, tf="bm25", **text).fit_transform(DOCUMENTS)
    letters = st.SomlibVectorizer(analyzer="char_wb", ngram_range=(3, 3), preprocessor=strip_urls)
    words = st.SomlibVectorizer(feature_names="words", synonyms={"vole": "mice"}, stop_words="en")
    others = {
        "letters": letters.fit(DOCUMENTS),
        "words": words.fit(DOCUMENTS),
        "clusters": make_pipeline(words, st.SphericalKMeans(2, random_state=0))
        .fit(DOCUMENTS)
        .steps,
    }
    return {
        "others": others,
        "index": st.TextIndex(subwords=True).fit(DOCUMENTS),
        "pipeline": make_pipeline(*steps, *weights).fit(DOCUMENTS).steps,
        "counting first": make_pipeline(*counts, *weights).fit(DOCUMENTS).steps,
        "vectorizer": st.SomlibVectorizer(min_df=2, tf="bm25", **text).fit(DOCUMENTS),
        "stream": st.SomlibVectorizer(min_df=2, tf="bm25", **text).partial_fit(DOCUMENTS[:2]),
        "tokens": st.StemmingTokenizer(**text).transform(DOCUMENTS),
        "neighbors": st.SparseNeighbors(2, metric=jaccard).fit(X),
        "map": st.DocumentMap((2, 2), random_state=0).fit(X),
        "matrix": X.toarray(),
    }


def results_of_others(saved):
    """What the estimators that are new in format 2 give."""
    letters, words, clusters = saved["others"].values()
    return [
        letters.transform(DOCUMENTS).toarray(),
        words.transform(DOCUMENTS).toarray(),
        Pipeline(clusters).transform(DOCUMENTS),
        *saved["index"].search("the hunting owl"),
    ]


if __name__ == "__main__":
    saved = models()
    saved["graph"] = saved["neighbors"].transform(saved["matrix"]).toarray()
    saved["distances"] = saved["map"].transform(saved["matrix"])
    saved["results"] = results_of_others(saved)
    with open(FOLDER / f"format{FORMAT_VERSION}.pickle", "xb") as file:
        pickle.dump(saved, file, protocol=4)
    joblib.dump(saved, FOLDER / f"format{FORMAT_VERSION}.joblib")
    skops.io.dump(saved, FOLDER / f"format{FORMAT_VERSION}.skops", compression=8)
