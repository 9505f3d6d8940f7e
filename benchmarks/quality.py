"""How well the vectors search and classify, beside TfidfVectorizer()."""

import numpy as np
from harness import (
    corpora_folder,
    heading,
    records,
    row,
)
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from sk_somtext import SomlibVectorizer

SEARCHED = dict.fromkeys(("cranfield", "cisi", "npl", "scifact"), "en") | {"piaf_fr": "fr"}
SEARCHED |= {f"xquad_{code}": code for code in ("en", "de", "ar", "hi", "zh")}
SIB200 = ("ar", "bg", "ca", "cs", "de", "el", "en", "fi", "fr", "he", "hi", "ko", "nl", "pt", "zh")
CLASSIFIED = {"reuters_r8": "en"} | {f"sib200_{code}": code for code in SIB200}


def mean_average_precision(vectorizer, documents, queries):
    X = vectorizer.fit_transform([document["text"] for document in documents])
    scores = (vectorizer.transform([query["text"] for query in queries]) @ X.T).toarray()
    ids = np.array([document["id"] for document in documents])
    precisions = []
    for query, similarity in zip(queries, scores, strict=True):
        ranking = ids[np.argsort(-similarity, kind="stable")]
        ranks = np.flatnonzero(np.isin(ranking, query["relevant"])) + 1
        precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return np.mean(precisions)


def accuracy(vectorizer, documents):
    train, test = (
        [[d[field] for d in documents if d["split"] == split] for field in ("text", "label")]
        for split in ("train", "test")
    )
    return make_pipeline(vectorizer, LinearSVC(random_state=0)).fit(*train).score(*test)


def contenders(language):
    return TfidfVectorizer(), SomlibVectorizer(language), SomlibVectorizer(language, min_df=3)


def main(folder):
    columns = "Collection", "`TfidfVectorizer()`", "Ours, defaults", "Ours, `min_df=3`"
    heading("Search: mean average precision by cosine", *columns)
    for name, language in SEARCHED.items():
        data = records(folder, name), records(folder, f"{name}.queries")
        row(name, *(f"{mean_average_precision(v, *data):.3f}" for v in contenders(language)))
    heading("Classification: accuracy of LinearSVC", *columns)
    for name, language in CLASSIFIED.items():
        documents = records(folder, name)
        row(name, *(f"{accuracy(v, documents):.3f}" for v in contenders(language)))


if __name__ == "__main__":
    main(corpora_folder())
