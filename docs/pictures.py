"""Draw the manual's pictures: python docs/pictures.py."""

from pathlib import Path

from sklearn.pipeline import make_pipeline

from sk_somtext import DocumentMap, SomlibVectorizer
from sk_somtext.datasets import load_everyday_texts
from sk_somtext.plot import plot_map, plot_pruning

if __name__ == "__main__":
    images, docs = Path(__file__).with_name("images"), load_everyday_texts()
    ax = plot_pruning(SomlibVectorizer(min_df=3).fit(docs.data), docs.data)
    ax.figure.savefig(images / "pruning.png")
    vectorizer = SomlibVectorizer(stop_words="english")
    model = make_pipeline(vectorizer, DocumentMap((6, 8), random_state=0)).fit(docs.data)
    ax = plot_map(model, docs.data, [docs.target_names[i] for i in docs.target])
    ax.figure.savefig(images / "map.png")
