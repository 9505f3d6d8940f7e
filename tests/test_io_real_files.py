"""Files that the SOMLib programs wrote."""

import gzip

import numpy as np
import pytest
from helpers import SHARED, needs_shared

from sk_somtext import SomlibTfidf, io

SOMLIB = SHARED / "somlib"


def real(*patterns):
    paths = sorted(path for pattern in patterns for path in SOMLIB.glob(f"*/*.{pattern}*"))
    return lambda test: needs_shared(
        pytest.mark.parametrize("path", paths, ids=lambda p: p.name)(test)
    )


def data_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [line.split() for line in file if line.strip() and line[0] not in "#$"]


@real("vec", "tfxidf")
def test_real_vectors(path):
    found, lines = io.read_vectors(path), data_lines(path)
    assert found.labels == [line[-1] for line in lines]
    np.testing.assert_array_equal(
        found.data.toarray(), [list(map(float, line[:-1])) for line in lines]
    )


@real("tv")
def test_real_templates(path):
    found, lines = io.read_template(path), data_lines(path)
    assert found.terms.tolist() == [line[1] for line in lines]
    assert np.array_equal(
        found.tf_total, [int(line[3]) for line in lines] if len(lines[0]) > 2 else None
    )


@real("cls")
def test_real_classes(path):
    found, lines = io.read_classes(path), data_lines(path)
    assert found.labels == [line[0] for line in lines]
    given = (
        found.target if "$TYPE" in path.read_text() else np.array(found.target_names)[found.target]
    )
    assert list(map(str, given)) == [line[1] for line in lines]


@real("wgt")
def test_real_maps(path):
    found = io.read_map(path)
    np.testing.assert_array_equal(
        found.codebook, [list(map(float, line[:-1])) for line in data_lines(path)]
    )
    assert len(found.codebook) == found.shape[0] * found.shape[1]
    assert (
        len(found.labels)
        == {"demo": 51, "animals": 16, "iris": 150, "zoo": 101}[path.name.split(".")[0]]
    )


@needs_shared
def test_units_of_a_real_map_are_numbered_as_its_weights():
    som, vectors = io.read_map(SOMLIB / "zoo" / "zoo"), io.read_vectors(SOMLIB / "zoo" / "zoo.vec")
    row = vectors.data[[vectors.labels.index(som.labels[-1])]].toarray()
    distances = np.linalg.norm(som.codebook - row, axis=1)
    assert distances.argmin() == som.units[-1]
    assert distances.min() == pytest.approx(som.distances[-1], abs=1e-6)


@needs_shared
def test_the_published_time_magazine_vectors():
    published = io.read_vectors(SOMLIB / "time" / "timeMagazin_60s.vec.gz").data.toarray()
    template = io.read_template(SOMLIB / "time" / "timeMagazin_60s.tv.gz")
    assert template.n_documents is None
    # Terms in over half of the documents weigh 0, so their counts are lost. Any will do.
    idf = np.log(420 // template.df)
    counts = np.rint(published / np.where(idf, idf, 1))
    np.testing.assert_array_equal(counts.sum(axis=0)[idf > 0], template.tf_total[idf > 0])
    counts[:, idf == 0] = np.arange(420)[:, None] < template.df[idf == 0]
    ours = SomlibTfidf(idf=lambda df, n: np.log(n // df)).fit_transform(counts)
    np.testing.assert_allclose(ours.toarray(), published, rtol=1e-5)
