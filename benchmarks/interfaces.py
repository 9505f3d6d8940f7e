"""Every interface and option beside its nearest peer, on 1, 100 and 100,000 documents.

The texts are the sentences of three collections on which nothing was tuned. All runs on one thread.
"""

import io
import pickle
import re
import tempfile
from functools import cache
from itertools import chain
from pathlib import Path

import bm25s
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import Stemmer
from harness import (
    WORD,
    CachedStems,
    corpora_folder,
    duration,
    five_steps,
    heading,
    race,
    row,
    stemmed_tfidf,
    texts,
)
from nltk.stem import LancasterStemmer
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.feature_selection import VarianceThreshold
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from threadpoolctl import threadpool_limits

import sk_somtext as st
from sk_somtext import inspection, metrics, plot, text
from sk_somtext import io as somlib

SIZES = (1, 100, 100_000)
ALL = {"min_df": 1, "max_df": 1.0}
CLEANERS = (text.strip_html, text.strip_urls, text.join_hyphens)


def sentences(folder):
    whole = [each for name in ("reuters_r8", "cisi", "cranfield") for each in texts(folder, name)]
    parts = [part for each in whole for part in re.split(r"(?<=[.?!])\s+", each) if len(part) > 40]
    return (parts * (SIZES[-1] // len(parts) + 1))[: SIZES[-1]]


def with_stemmer(stem):
    tokenizer = CachedStems()
    tokenizer.stem = cache(stem)
    return TfidfVectorizer(tokenizer=tokenizer, token_pattern=None)


def vectorizing(documents, folder):
    """Yield each job's name, the peer's name, the peer's call and ours."""

    def pair(name, ours, theirs, X=documents, peer="`TfidfVectorizer`"):
        return name, peer, lambda: theirs().fit_transform(X), lambda: ours().fit_transform(X)

    def ours(**options):
        return lambda: st.SomlibVectorizer(**ALL, **options)

    def stemmed(**options):
        return lambda: stemmed_tfidf(**ALL, **options)

    def plain(**options):
        return lambda: TfidfVectorizer(**options)

    def in_order(*order):
        def make():
            steps = five_steps().set_params(dfpruner=st.DFPruner(**ALL))
            return make_pipeline(*(steps[i] for i in order))

        return make

    def their_pipeline():
        counter = CountVectorizer(tokenizer=CachedStems(), token_pattern=None)
        return make_pipeline(counter, TfidfTransformer())

    two_steps = "`CountVectorizer`, `TfidfTransformer`"
    yield pair("Pipeline, pruning first", in_order(0, 1, 2, 3, 4), their_pipeline, peer=two_steps)
    yield pair("Pipeline, counting first", in_order(0, 2, 1, 3, 4), their_pipeline, peer=two_steps)
    yield pair("`SomlibVectorizer`", ours(), stemmed())
    yield pair("`stemmer=None`", ours(stemmer=None), plain())
    for option in [
        {"stop_words": "english"},
        {"ngram_range": (1, 3)},
        {"max_features": 1000},
        {"lowercase": False},
        {"vocabulary": ["the", "of", "flow"]},
        {"dtype": np.float32},
        {"norm": "l1"},
    ]:
        yield pair(f"`{next(iter(option))}`", ours(**option), stemmed(**option))
    yield pair("`strip_accents`", ours(strip_accents=True), stemmed(strip_accents="unicode"))
    yield pair("`min_length`", ours(min_length=3), stemmed(pattern=r"\b\w{3,}\b"))
    yield pair('`tf="bm25"`', ours(tf="bm25", idf="bm25"), stemmed(sublinear_tf=True))
    yield pair("`token_pattern`", ours(token_pattern=WORD, stemmer=None), plain())
    yield pair(
        "`tokenizer`",
        ours(tokenizer=str.split, stemmer=None),
        plain(tokenizer=str.split, token_pattern=None),
    )
    for option in [
        {"analyzer": "char", "ngram_range": (3, 3)},
        {"analyzer": "char_wb", "ngram_range": (3, 5)},
    ]:
        yield pair(f'`analyzer="{option["analyzer"]}"`', ours(**option), plain(**option))
    yield pair("A function as `analyzer`", ours(analyzer=str.split), plain(analyzer=str.split))
    yield pair("`preprocessor`", ours(preprocessor=str.lower), stemmed(preprocessor=str.lower))
    corrections = {"numbers": False, "unstemmed": ["flows"], "synonyms": {"rate": "speed"}}
    yield pair("`numbers`, `unstemmed`, `synonyms`", ours(**corrections), stemmed())
    yield pair('`feature_names="words"`', ours(feature_names="words"), stemmed())
    porter = Stemmer.Stemmer("porter", 0).stemWord
    yield pair("A stemming function", ours(stemmer=porter), lambda: with_stemmer(porter))
    yield pair(
        '`stemmer="lancaster"`',
        ours(stemmer="lancaster"),
        lambda: with_stemmer(LancasterStemmer().stem),
    )
    yield pair("A pandas column", ours(), stemmed(), pd.Series(documents))
    yield pair("A polars column", ours(), stemmed(), pl.Series(documents))
    yield pair("Bytes", ours(), stemmed(), [each.encode() for each in documents])
    paths = [Path(folder, f"{i}.txt") for i in range(len(documents))]
    for path, each in zip(paths, documents, strict=True):
        path.write_text(each, "utf-8")
    yield pair("Paths", ours(), stemmed(input="filename"), paths)


def steps(documents, fitted):
    ours, theirs = fitted
    yield (
        "`transform`",
        "`TfidfVectorizer`",
        lambda: theirs.transform(documents),
        lambda: ours.transform(documents),
    )
    yield (
        "`fit`",
        "`TfidfVectorizer`",
        lambda: stemmed_tfidf(**ALL).fit(documents),
        lambda: st.SomlibVectorizer(**ALL).fit(documents),
    )
    tokenizer = st.StemmingTokenizer()
    yield (
        "`StemmingTokenizer`",
        "`build_analyzer`",
        lambda: list(map(stemmed_tfidf().build_analyzer(), documents)),
        lambda: tokenizer.transform(documents),
    )
    analyzers = theirs.build_analyzer(), ours.build_analyzer()
    yield (
        "`build_analyzer()`, called on each",
        "its own, with a warm cache",
        *(lambda f=f: list(map(f, documents)) for f in analyzers),
    )
    lists = list(tokenizer.transform(documents))
    counts = st.TemplateVectorizer().fit_transform(lists)
    for name, step, peer, X in [
        ("`DFPruner` on lists", st.DFPruner(**ALL), CountVectorizer(analyzer=iter), lists),
        (
            "`TemplateVectorizer` on lists",
            st.TemplateVectorizer(),
            CountVectorizer(analyzer=iter),
            lists,
        ),
        ("`DFPruner` on counts", st.DFPruner(**ALL), VarianceThreshold(), counts),
        ("`SomlibTfidf`", st.SomlibTfidf(idf="smooth"), TfidfTransformer(norm=None), counts),
        ("`UnitNormalizer`", st.UnitNormalizer(), Normalizer(), counts),
    ]:
        if len(documents) > 1 or not isinstance(peer, VarianceThreshold):
            yield (
                name,
                f"`{type(peer).__name__}`",
                lambda s=peer, X=X: s.fit_transform(X),
                lambda s=step, X=X: s.fit_transform(X),
            )
    X, Y = ours.transform(documents), theirs.transform(documents)
    yield (
        "`inverse_transform`",
        "`TfidfVectorizer`",
        lambda: theirs.inverse_transform(Y),
        lambda: ours.inverse_transform(X),
    )

    def copy(thing):
        return lambda: pickle.loads(pickle.dumps(thing))

    yield (
        "Pickling a model",
        "`TfidfVectorizer`",
        copy(stemmed_tfidf(**ALL).fit(documents)),
        copy(st.SomlibVectorizer(**ALL).fit(documents)),
    )
    yield "Pickling tokens", "lists", copy(lists), copy(tokenizer.transform(documents))


def searching(X, library):
    for name in ("cosine", "jaccard", "weighted_jaccard"):
        function = getattr(metrics, f"{name}_distances")
        yield (
            f"`{name}_distances` to 1,000 rows",
            "`cosine_distances`",
            lambda: pairwise.cosine_distances(X, library),
            lambda f=function: f(X, library),
        )
    theirs, ours = NearestNeighbors(metric="cosine").fit(library), st.SparseNeighbors().fit(library)
    yield (
        "`kneighbors` among 1,000 rows",
        "`NearestNeighbors`",
        lambda: theirs.kneighbors(X),
        lambda: ours.kneighbors(X),
    )
    yield (
        "`radius_neighbors` among 1,000 rows",
        "`NearestNeighbors`",
        lambda: theirs.radius_neighbors(X, 0.5),
        lambda: ours.radius_neighbors(X, 0.5),
    )
    means, som = KMeans(100, max_iter=10, tol=0, init="random"), st.DocumentMap()
    if X.shape[0] >= 100:
        yield (
            "`DocumentMap.fit`",
            "`KMeans`, 100 clusters, 10 steps",
            lambda: means.fit(X),
            lambda: som.fit(X),
        )
        yield (
            "`SphericalKMeans.fit`",
            "`KMeans`",
            lambda: KMeans(20, random_state=0).fit(X),
            lambda: st.SphericalKMeans(20, random_state=0).fit(X),
        )
    spherical = st.SphericalKMeans(100).fit(library)
    means.fit(library), som.fit(library)
    yield "`DocumentMap.predict`", "`KMeans`", lambda: means.predict(X), lambda: som.predict(X)
    yield (
        "`SphericalKMeans.predict`",
        "`KMeans`",
        lambda: means.predict(X),
        lambda: spherical.predict(X),
    )


def indexing(documents):
    stemmer = Stemmer.Stemmer("english")

    def tokens(texts):
        return bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)

    def their_index():
        index = bm25s.BM25(backend="numba")
        index.index(tokens(documents), show_progress=False)
        return index

    yield "`TextIndex.fit`", "bm25s", their_index, lambda: st.TextIndex().fit(documents)
    theirs, ours, k = their_index(), st.TextIndex().fit(documents), min(10, len(documents))
    queries = [" ".join(document.split()[:6]) for document in documents[:100]]
    yield (
        "`TextIndex.search`, up to 100 queries",
        "bm25s",
        lambda: theirs.retrieve(tokens(queries), k=k, show_progress=False, n_threads=1),
        lambda: ours.search(queries, k),
    )


def looking(documents, folder):
    """Yield the jobs that scikit-learn has no equal of, and the scorer."""
    model = make_pipeline(st.SomlibVectorizer(**ALL, idf="smooth"), st.DocumentMap((4, 5))).fit(
        documents
    )
    labels, path = model.predict(documents), Path(folder, "file")
    table = inspection.top_terms(model, documents, labels)

    grid = {"somlibvectorizer__min_df": [0, 1]}
    whole = [(np.arange(len(documents)),) * 2]
    search = GridSearchCV(model, grid, scoring=metrics.cluster_scorer, cv=whole, refit=False)
    search.fit(documents)

    def draw(function, *arguments):
        function(*arguments).figure.savefig(io.BytesIO(), format="raw")
        plt.close()

    index, joined = st.TextIndex(subwords=True).fit(documents), " ".join(documents[:5000])
    pages = [f"<p>{each}</p>" for each in documents]
    yield (
        "`strip_html`, `strip_urls`, `join_hyphens`",
        lambda: [list(map(f, pages)) for f in CLEANERS],
    )
    yield "`token_spans` of up to 5,000 joined", lambda: model[0].token_spans(joined)
    yield "`explain` of the same", lambda: inspection.explain(model[0], joined).to_html()
    yield "`snippet` of the same", lambda: index.snippet("boundary layer", joined)
    yield "`partial_fit`, then `finish`", lambda: clone(model[0]).partial_fit(documents).finish()
    yield "`fit` on statistics", lambda: clone(model[0]).fit(model[0].statistics_)
    yield "`TextIndex(subwords=True).fit`", lambda: clone(index).fit(documents)
    yield "Its search with feedback", lambda: index.search("boundary layer", feedback=True)
    yield "`near_duplicates`", lambda: st.near_duplicates(documents)
    yield "`unit_documents`", lambda: inspection.unit_documents(model, documents)
    yield "`map_page`", lambda: plot.map_page(model, documents).save(f"{path}.html")
    yield "`term_report`", lambda: inspection.term_report(model, documents)
    yield "`top_terms`", lambda: inspection.top_terms(model, documents, labels)
    yield "`unit_labels`", lambda: inspection.unit_labels(model, documents)
    yield "`pruning_table`", lambda: inspection.pruning_table(documents, [1, 2, 3], [0.5, 0.9])
    yield "`cluster_scorer`", lambda: metrics.cluster_scorer(model, documents)
    yield "`plot_pruning`", lambda: draw(plot.plot_pruning, model, documents)
    yield "`plot_top_terms`", lambda: draw(plot.plot_top_terms, table)
    yield "`plot_threshold_search`", lambda: draw(plot.plot_threshold_search, search)
    yield "`plot_map`", lambda: draw(plot.plot_map, model, documents)
    yield "`write_template`", lambda: somlib.write_template(path, model[0].statistics_)
    yield "`read_template`", lambda: somlib.read_template(path)
    yield "`write_classes`", lambda: somlib.write_classes(path, range(len(labels)), labels)
    yield "`read_classes`", lambda: somlib.read_classes(path)
    yield "`write_map`", lambda: somlib.write_map(path, model, documents)
    yield "`read_map`", lambda: somlib.read_map(f"{path}.wgt")


def main(corpora):
    everything = sentences(corpora)
    fitted = st.SomlibVectorizer(min_df=3).fit(everything), stemmed_tfidf().fit(everything)
    library = fitted[0].transform(everything[7::100])
    ratios, times = {}, {}
    for size in SIZES:
        documents = everything[:: len(everything) // size]
        with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
            for name, peer, *jobs in chain(
                vectorizing(documents, folder),
                steps(documents, fitted),
                indexing(documents),
                searching(fitted[0].transform(documents), library),
            ):
                for job in jobs if size == SIZES[0] else ():
                    job()  # so that compiling does not use up the budget
                theirs, ours = race(*jobs, rounds=3, budget=0.7)
                ratios.setdefault((name, peer), {})[size] = f"{theirs / ours:.1f}x"
            for name, job in looking(documents, folder):
                times.setdefault(name, []).append(duration(*race(job, rounds=2, budget=1)))

    columns = [f"{size:,} document{'s' * (size > 1)}" for size in SIZES]
    heading("Every interface: the peer's time over ours", "Job", "Peer", *columns)
    for names, found in ratios.items():
        row(*names, *(found.get(size, "") for size in SIZES))
    heading("Jobs without a peer", "Job", *columns)
    for name, found in times.items():
        row(name, *found)


if __name__ == "__main__":
    main(corpora_folder())
