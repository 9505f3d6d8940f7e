"""Short texts on everyday topics, which come with the package."""

import csv
from importlib.resources import files

import numpy as np
from sklearn.utils import Bunch

_LANGUAGES = ("english", "german")


def load_everyday_texts(language: str = "english") -> Bunch:
    """Load paragraphs of ordinary prose on topics such as cooking, weather and money.

    There are 200 English texts on ten topics, and 60 German ones on six of them, each of about 50
    words. They are model-written and model-labelled. They are for trying things out: their topics
    are tidier than a real collection's, so a score on them says nothing about quality.

    Parameters
    ----------
    language : {"english", "german"}, default="english"
        The language of the texts and titles. The topics have English names in both.

    Returns
    -------
    Bunch
        ``data`` is the list of texts, sorted by topic, and ``names`` holds their titles.
        ``target`` holds each text's topic, as an index into ``target_names``.

    Examples
    --------
    >>> from sk_somtext.datasets import load_everyday_texts
    >>> docs = load_everyday_texts()
    >>> docs.target_names[docs.target[docs.names.index("Baking bread")]]
    'cooking'
    >>> len(docs.data), len(load_everyday_texts("german").data)
    (200, 60)
    """
    if language not in _LANGUAGES:
        raise ValueError(f"There are no texts in {language!r}. Choose one of {_LANGUAGES}.")
    table = files(__package__).joinpath(f"everyday_{language}.csv").read_text("utf-8")
    rows = list(csv.DictReader(table.splitlines()))
    topics, target = np.unique([row["topic"] for row in rows], return_inverse=True)
    return Bunch(
        data=[row["text"] for row in rows],
        target=target,
        target_names=topics.tolist(),
        names=[row["title"] for row in rows],
    )
