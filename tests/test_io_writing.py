"""What is written reads back, and no earlier file is lost."""

import os
import tempfile
import tracemalloc
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import assert_canonical, assert_same
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.pipeline import make_pipeline

from sk_somtext import DocumentMap, SomlibVectorizer, TermStatistics, io

names = st.text(st.sampled_from("ab1. #$?é猫\xa0"), min_size=1, max_size=5).filter(
    lambda s: s == s.strip()
)
odd_terms = st.text(" \t\n\r\0\x1c\x7f\x85\xa0\u2028\u3000\ufeff␣␛%0A#$é猫", max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("somlib")


@given(
    arrays(
        st.sampled_from([np.float64, np.float32, np.int32]),
        (3, 4),
        elements={"allow_infinity": False},
    ),
    st.lists(names, min_size=3, max_size=3),
    st.sampled_from(["a.vec", "a.vec.gz"]),
)
def test_vectors_round_trip(folder, X, labels, name):
    io.write_vectors(folder / name, X, labels)
    found = io.read_vectors(folder / name)
    assert_canonical(found.data)
    np.testing.assert_array_equal(found.data.toarray(), X)
    assert found.labels == labels
    assert ((folder / name).read_bytes()[:2] == b"\x1f\x8b") == name.endswith(".gz")


def test_random_bits_round_trip(folder):
    X = np.random.default_rng(0).integers(0, 0x7FE << 52, (300, 300)).view(np.float64)
    io.write_vectors(folder / "bits.vec", X, range(300))
    np.testing.assert_array_equal(io.read_vectors(folder / "bits.vec").data.toarray(), X)


def test_neither_direction_makes_the_matrix_dense(folder):
    X = sparse.eye(1000, 20_000, format="csr")
    io.write_vectors(folder / "wide.vec", X[:1], ["warm"])
    io.read_vectors(folder / "wide.vec")
    tracemalloc.start()
    io.write_vectors(folder / "wide.vec", X, range(1000))
    assert_same(io.read_vectors(folder / "wide.vec").data, X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1000 * 20_000


@given(
    st.lists(odd_terms, unique=True, min_size=1), st.lists(st.booleans(), min_size=5, max_size=5)
)
def test_templates_round_trip(folder, terms, known):
    values = [np.arange(len(terms)) + i for i in range(4)] + [999]
    statistics = TermStatistics(
        terms, *(v if k else None for v, k in zip(values, known, strict=True))
    )
    io.write_template(folder / "a.tv", statistics)
    assert io.read_template(folder / "a.tv") == statistics
    lines = (folder / "a.tv").read_text("utf-8").splitlines()
    assert [len(line.split()) for line in lines[4:]] == [int(lines[1].split()[1])] * len(terms)


@pytest.mark.parametrize(
    ("term", "field"),
    [
        ("old dog", "old␣dog"),
        (" ab ", "␣ab␣"),
        (" ", "␣"),
        ("#", "#"),
        ("$XDIM", "$XDIM"),
        ("%0A\\n␛␊", "%0A\\n␛␊"),
        ("a\n 5%", "␣␛a%0A␣5%25"),
        ("␣", "␣␛%E2%90%A3"),
        (" ␛", "␣␛␣␛"),
        ("", "␣␛"),
    ],
)
def test_how_a_term_is_written(folder, term, field):
    io.write_template(folder / "a.tv", TermStatistics([term]))
    assert (folder / "a.tv").read_text("utf-8").endswith(f"\n0 {field}\n")
    assert io.read_template(folder / "a.tv").terms.tolist() == [term]


def test_a_template_with_ngrams_serves_as_a_vocabulary(folder, texts):
    options = {"ngram_range": (1, 2), "token_pattern": r"\w+"}
    model = SomlibVectorizer(**options).fit(texts)
    io.write_template(folder / "b.tv", model.statistics_)
    assert {
        len(line.split()) for line in (folder / "b.tv").read_text("utf-8").splitlines()[4:]
    } == {7}
    again = SomlibVectorizer(vocabulary=io.read_template(folder / "b.tv"), **options)
    assert_same(again.fit_transform(texts), model.transform(texts))


@pytest.mark.parametrize(
    "options",
    [
        {"ngram_range": (1, 2)},
        {"analyzer": "char", "ngram_range": (1, 3)},
        {"analyzer": "char_wb", "ngram_range": (1, 3)},
    ],
)
def test_a_model_is_rebuilt_from_its_template(folder, options):
    documents = ["a red\tfox\n#1 $5", "red␣hen\x1f 5% \u3000", " ␛ old\xa0fox\x07", "the red fox"]
    model = SomlibVectorizer(**options).fit(documents)
    io.write_template(folder / "c.tv", model.statistics_)
    again = SomlibVectorizer(**options).fit(io.read_template(folder / "c.tv"))
    assert_same(again.get_feature_names_out(), model.get_feature_names_out())
    assert_same(again.transform(documents), model.transform(documents))


@given(st.dictionaries(names.map("d{}".format), names))
def test_classes_round_trip(folder, class_of):
    io.write_classes(folder / "a.cls", class_of, list(class_of.values()))
    found = io.read_classes(folder / "a.cls")
    assert list(
        zip(found.labels, (found.target_names[i] for i in found.target), strict=True)
    ) == list(class_of.items())


def test_maps_round_trip(folder, texts, monkeypatch):
    monkeypatch.setattr("sk_somtext.io.maps._BLOCK", 5000)
    model = make_pipeline(SomlibVectorizer(max_features=300), DocumentMap((3, 40), random_state=0))
    labels = [f"$text {i}" for i in range(len(texts))]
    io.write_map(folder / "som.wgt.gz", model.fit(texts), texts, labels)
    for name in ("som", "som.unit.gz"):
        found = io.read_map(folder / name)
        rows = [labels.index(label) for label in found.labels]
        assert (found.shape, sorted(rows)) == ((3, 40), list(range(len(texts))))
        np.testing.assert_array_equal(found.codebook, model[-1].cluster_centers_)
        np.testing.assert_array_equal(found.units, model[-1].labels_[rows])
        np.testing.assert_array_equal(found.distances, model.transform(texts).min(axis=1)[rows])


@pytest.mark.parametrize("text", ["", " a", "a\n$XDIM 9", "a\tb", "a\r", "\ud800"])
def test_what_the_format_cannot_hold_is_refused(tmp_path, text):
    for write in (
        lambda path: io.write_vectors(path, [[1]], [text]),
        lambda path: io.write_classes(path, ["a"], [text]),
        lambda path: io.write_map(path, DocumentMap().fit([[1]]), [[1]], [text]),
    ):
        with pytest.raises(ValueError, match="cannot hold"):
            write(tmp_path / "file")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_earlier_files(tmp_path, monkeypatch):
    io.write_map(tmp_path / "som", DocumentMap((1, 2)).fit([[1]]))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    outcomes = iter([True, False])

    def sync(descriptor):
        if not next(outcomes):
            raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match="No space"):
        io.write_map(tmp_path / "som", DocumentMap((2, 2)).fit([[1]]))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
def test_writing_keeps_modes_and_links(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    io.write_vectors(tmp_path / "link", [[1]], ["a"])
    assert io.read_vectors(tmp_path / "real").labels == ["a"]
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("label", [None, np.nan, b"a", ["a"]])
def test_a_label_that_is_no_text(tmp_path, label):
    with pytest.raises(TypeError, match="must be a text or a number"):
        io.write_vectors(tmp_path / "file", [[1]], [label])


def small_map(shape=(1, 2)):
    return DocumentMap(shape, random_state=0).fit(np.eye(2))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("kind", [np.ndarray.tolist, sparse.coo_array, pd.DataFrame])
def test_an_empty_document_is_in_no_unit(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("sk_somtext.io.maps._BLOCK", 1)
    som = small_map()
    io.write_map(tmp_path / "m", som, kind(np.array([[0, 2], [0, 0], [3, 0]])), ["b", "none", "a"])
    found = io.read_map(tmp_path / "m")
    assert dict(zip(found.labels, found.units, strict=True)) == dict(
        zip("ab", som.labels_, strict=True)
    )


@pytest.mark.parametrize("name", ["m", "m.wgt.gz"])
def test_a_map_without_documents_replaces_none_that_has_them(tmp_path, name):
    io.write_map(tmp_path / name, small_map((2, 2)))
    io.write_map(tmp_path / name, small_map())
    found = io.read_map(tmp_path / name)
    assert (found.shape, found.labels) == ((1, 2), [])
    io.write_map(tmp_path / name, small_map(), np.eye(2))
    before = contents(tmp_path)
    with pytest.raises(FileExistsError, match=r"m\.unit.* would be lost. Pass X"):
        io.write_map(tmp_path / name, small_map((2, 2)))
    assert contents(tmp_path) == before


def test_a_map_beside_its_compressed_namesake(tmp_path):
    io.write_map(tmp_path / "m.wgt", small_map(), np.eye(2), ["old", "old"])
    io.write_map(tmp_path / "m.wgt.gz", small_map(), np.eye(2), ["new", "new"])
    with pytest.raises(ValueError, match=r"Both .*m\.wgt and .*m\.wgt\.gz exist"):
        io.read_map(tmp_path / "m")
    for name, label in {"m.wgt": "old", "m.unit": "old", "m.wgt.gz": "new", "m.gz": "new"}.items():
        assert io.read_map(tmp_path / name).labels == [label, label]
    (tmp_path / "m.unit").unlink()
    with pytest.raises(ValueError, match="Both"):
        io.read_map(tmp_path / "m.wgt")
    (tmp_path / "m.wgt.gz").unlink()
    for name in ("m", "m.wgt", "m.unit.gz"):
        found = io.read_map(tmp_path / name)
        assert (found.labels, found.codebook.shape) == (["new", "new"], (2, 2))


@contextmanager
def as_a_user(folder):
    """Give up the superuser's right to write anything."""
    if os.name != "posix" or os.geteuid():
        yield
        return
    for path in (folder, *folder.iterdir()):
        os.chown(path, 65534, -1)
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)


def test_a_read_only_file_is_refused_as_open_refuses_it():
    som = small_map((2, 2))
    with tempfile.TemporaryDirectory() as name:  # pytest's own is closed to other users
        folder = Path(name)
        io.write_map(folder / "m", small_map())
        (folder / "m.unit").chmod(0o444)
        before = contents(folder)
        with as_a_user(folder):
            with pytest.raises(PermissionError, match=r"m\.unit"):
                io.write_map(folder / "m", som)
            assert contents(folder) == before
            (folder / "m.unit").chmod(0o644)
            io.write_map(folder / "m", som)
        assert io.read_map(folder / "m").shape == (2, 2)
