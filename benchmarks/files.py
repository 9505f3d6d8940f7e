"""SOMLib vector files, beside NumPy's text functions on the same numbers.

The reader is built on `numpy.loadtxt`, so its rows show the cost of labels, checks and sparsity.
"""

import tempfile
from pathlib import Path

import numpy as np
from harness import corpora_folder, one_step, race, speed_heading, speed_row, texts

from sk_somtext.io import read_vectors, write_vectors


def compare(name, X, folder):
    ours, theirs = Path(folder, "ours.vec"), Path(folder, "theirs.txt")
    dense = X if isinstance(X, np.ndarray) else X.toarray()
    times = race(
        lambda: np.savetxt(theirs, dense, fmt="%.17g"),
        lambda: write_vectors(ours, X, range(len(dense))),
    )
    speed_row(f"`write_vectors`, {name}", "`numpy.savetxt`", *times)
    numbers = [line.rpartition(" ")[0] for line in ours.read_text().splitlines()[4:]]
    theirs.write_text("\n".join(numbers))
    times = race(lambda: np.loadtxt(theirs), lambda: read_vectors(ours))
    speed_row(f"`read_vectors`, {name}", "`numpy.loadtxt`", *times)


def main(corpora):
    speed_heading("SOMLib files")
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        compare(
            "cranfield's vectors",
            one_step(min_df=3).fit_transform(texts(corpora, "cranfield")),
            folder,
        )
        compare("1,000 x 500, dense, 17 digits", random.normal(size=(1000, 500)), folder)
        compare("100,000 x 4, dense, 3 digits", random.normal(size=(100_000, 4)).round(2), folder)


if __name__ == "__main__":
    main(corpora_folder())
