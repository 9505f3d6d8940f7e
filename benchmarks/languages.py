"""The main job in other scripts, and on short texts."""

from harness import corpora_folder, five_steps, race, speed_heading, speed_row, stemmed_tfidf, texts
from sklearn.feature_extraction.text import TfidfVectorizer

LANGUAGES = {
    "tweets100k": "english",
    "ru_lohelp": "russian",
    "el_lohelp": "greek",
    "ar_reviews": "arabic",
    "de_10kgnad_test": "german",
    "hi_bbc_test": "hindi",
}


def compare(folder, name, language, peer_name, make_peer):
    documents = texts(folder, name)
    times = race(
        lambda: make_peer().fit_transform(documents),
        lambda: five_steps(language=language, n_jobs=2).fit_transform(documents),
        rounds=9,
    )
    speed_row(name, peer_name, *times)


def main(folder):
    speed_heading("Other languages and short texts, two threads")
    for name, language in LANGUAGES.items():
        compare(folder, name, language, "scikit-learn", lambda x=language: stemmed_tfidf(x))
    # scikit-learn's own pattern finds only fragments of Hindi words, and so has less to do.
    compare(
        folder, "hi_bbc_test", "hindi", "scikit-learn, with a pattern for whole words",
        lambda: stemmed_tfidf("hindi", r"[\w\u0900-\u0963]+"),
    )  # fmt: skip
    compare(
        folder, "zh_thucnews_titles", "chinese", "scikit-learn, character 1-2-grams",
        lambda: TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=3, max_df=0.9),
    )  # fmt: skip


if __name__ == "__main__":
    main(corpora_folder())
