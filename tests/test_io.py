import gzip
import os
import tracemalloc
from decimal import Decimal

import numpy as np
import pytest
from helpers import SHARED, assert_canonical, assert_same, needs_shared
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.pipeline import make_pipeline

from sk_somtext import DocumentMap, SomlibTfidf, SomlibVectorizer, TermStatistics, io

SOMLIB = SHARED / "somlib"
SAMPLES = {
    "vec": "$TYPE vec\n$XDIM 2\n$YDIM 1\n$VEC_DIM 3\n0 1.5 -2E-3 café au lait\n? 0.0 4 7\n",
    "tv": "$TYPE template\n$XDIM 7\n$YDIM 2\n$VEC_DIM 2\n0 thé 2 3 1 2 1.5\n1 a_b 1 1 1 1 1.0\n",
    "cls": "$TYPE class_information\n$NUM_CLASSES 2\n$CLASS_NAMES a é\n"
    "$XDIM 2\n$YDIM 2\nx 1\ny 0\n",
    "wgt": "$TYPE som\n$XDIM 2\n$YDIM 1\n$VEC_DIM 2\n1 0 first\n0.5 2 second\n",
    "unit": "$XDIM 2\n$YDIM 1\n$POS_X 0\n$POS_Y 0\n$NR_VEC_MAPPED 0\n$POS_X 1\n$POS_Y 0\n"
    "$NR_VEC_MAPPED 2\n$MAPPED_VECS\nà b\nc\n$MAPPED_VECS_DIST 0.5 1\n",
}
READERS = {
    "vec": io.read_vectors,
    "tv": io.read_template,
    "cls": io.read_classes,
    "wgt": io.read_map,
    "unit": io.read_map,
}
names = st.text(st.sampled_from("ab1. #$?é猫\xa0"), min_size=1, max_size=5).filter(
    lambda s: s == s.strip()
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("somlib")


def read(folder, kind, content, **options):
    path = folder / f"only_{kind}.{kind}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    result = READERS[kind](path, **options)
    if isinstance(result, TermStatistics):
        return result
    return {
        key: repr(v.toarray().tolist() if sparse.issparse(v) else np.asarray(v).tolist())
        for key, v in result.items()
    }


def test_the_samples(folder):
    found = {kind: read(folder, kind, text) for kind, text in SAMPLES.items()}
    assert found["vec"] == {
        "data": "[[0.0, 1.5, -0.002], [nan, 0.0, 4.0]]",
        "labels": "['café au lait', '7']",
    }
    assert found["tv"] == TermStatistics(["thé", "a_b"], [2, 1], [3, 1], [1, 1], [2, 1], 2)
    assert found["cls"] == {
        "labels": "['x', 'y']",
        "target": "[1, 0]",
        "target_names": "['a', 'é']",
    }
    assert (found["wgt"]["codebook"], found["wgt"]["labels"]) == (
        "[[1.0, 0.0], [0.5, 2.0]]",
        "None",
    )
    assert [found["unit"][key] for key in ("labels", "units", "distances")] == [
        "['à b', 'c']",
        "[1, 1]",
        "[0.5, 1.0]",
    ]


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\r"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.rstrip(),
        lambda text: "\ufeff# A comment\n" + text.replace("$VEC_DIM ", "$VECDIM\t "),
        lambda text: text.replace("$XDIM 2", "$XDIM 2 # two"),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_files_as_people_save_them(folder, kind, save, monkeypatch):
    expected = read(folder, kind, SAMPLES[kind])
    monkeypatch.setattr("sk_somtext.io._files._CHUNK", 5)
    assert read(folder, kind, save(SAMPLES[kind])) == expected
    assert read(folder, kind, SAMPLES[kind].encode("utf-16"), encoding="utf-16") == expected


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("vec", "? 0.0 4 7\n", "", "line 5: the file holds 1 vectors, but its header says 2"),
        ("vec", " 4 7\n", "", "line 6: expected 3 numbers and a label"),
        ("vec", " 7\n", "\n", "line 6: expected 3 numbers and a label"),
        ("vec", "4 7", "4 5 7", "line 6: the line has more than the 3 numbers"),
        ("vec", "DIM 3", "DIM 2", "line 5: the line has more than the 2 numbers"),
        ("vec", "DIM 3", "DIM 2000000000", "line 5: expected 2,000,000,000 numbers"),
        ("vec", "$XDIM 2", "$XDIM 999999999999999", "header says 999,999,999,999,999"),
        ("vec", "$XDIM 2", "$XDIM two", "line 2: \\$XDIM must be a whole number"),
        ("vec", "$XDIM 2\n", "", "no \\$XDIM"),
        *[
            ("vec", "1.5", x, "line 5: .* where a number should")
            for x in ["1,5", "1_5", "1e999", "inf", "1e", "-", "1.5.", "0:1"]
        ],
        ("tv", "a_b", "a b", "line 6: expected 7 fields"),
        ("tv", "a_b", "thé", "line 6: 'thé' stands on line 5 too"),
        ("tv", "2 3 1", "2.5 3 1", "line 5: df must be a whole number"),
        ("tv", "$VEC_DIM 2", "$VEC_DIM 3", "holds 2 terms"),
        ("cls", "y 0", "y 2", "line 7: '2' is no class"),
        ("cls", "y 0\n", "", "holds 1 labels"),
        ("cls", "a é", "a", "line 3: expected 2"),
        ("wgt", " second\n", "", "line 6: the last unit has no name"),
        ("wgt", "$YDIM 1", "$YDIM 99999999999", "holds 2 units"),
        ("wgt", "$YDIM 1", "$YDIM 1\n$ZDIM 2", "line 4: only flat maps"),
        ("unit", "$POS_X 1", "$POS_X 0", "no position of its own"),
        ("unit", "MAPPED 2", "MAPPED 1", "line 11: expected a key"),
        ("unit", "0.5 1", "0.5", "as many documents"),
    ],
)
def test_a_faulty_file_gets_its_name_and_line(folder, kind, old, new, message):
    with pytest.raises(ValueError, match=rf"only_{kind}\.{kind}, .*{message}"):
        read(folder, kind, SAMPLES[kind].replace(old, new))


def test_a_wrong_encoding_and_a_cut_archive(folder):
    with pytest.raises(ValueError, match="encoding='utf-8'"):
        read(folder, "vec", SAMPLES["vec"].encode("cp1252"))
    with pytest.raises(ValueError, match="cut or damaged"):
        read(folder, "vec", gzip.compress(SAMPLES["vec"].encode())[:-9])


@pytest.mark.parametrize("kind", SAMPLES)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 130),
            st.integers(0, 9),
            st.binary(max_size=3) | st.from_regex(rb"[-0-9e.\n$ #]{0,12}", fullmatch=True),
        ),
        max_size=3,
    )
)
def test_a_mangled_file_is_read_or_named(folder, kind, edits):
    content = SAMPLES[kind].encode()
    for at, length, new in edits:
        content = content[:at] + new + content[at + length :]
    try:
        outcome = read(folder, kind, content)
    except ValueError as error:
        outcome = str(error)
    assert not isinstance(outcome, str) or f"only_{kind}.{kind}, line " in outcome


def halfway(x):
    return f"{(Decimal(x) + Decimal(np.nextafter(x, 0))) / 2:.18e}"


@given(
    st.lists(
        st.from_regex(
            r"[-+]?([0-9]{1,21}\.?[0-9]{0,9}|\.[0-9]{1,20})([eE][-+]?[12]?[0-9]{1,2})?",
            fullmatch=True,
        )
        | st.floats(-1e300, 1e300).map(halfway),
        min_size=1,
    )
)
def test_numbers_round_as_pythons_do(folder, fields):
    fields = [field for field in fields if abs(float(field)) < np.inf] or ["0"]
    content = f"$XDIM 1\n$VEC_DIM {len(fields)}\n{' '.join(fields)} label\n"
    assert read(folder, "vec", content)["data"] == repr([[float(field) + 0.0 for field in fields]])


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


@given(st.lists(names, unique=True, min_size=1), st.lists(st.booleans(), min_size=5, max_size=5))
def test_templates_round_trip(folder, terms, known):
    values = [np.arange(len(terms)) + i for i in range(4)] + [999]
    statistics = TermStatistics(
        terms, *(v if k else None for v, k in zip(values, known, strict=True))
    )
    io.write_template(folder / "a.tv", statistics)
    assert io.read_template(folder / "a.tv") == statistics


def test_a_template_with_ngrams_serves_as_a_vocabulary(folder, texts):
    options = {"ngram_range": (1, 2), "token_pattern": r"\w+"}
    model = SomlibVectorizer(**options).fit(texts)
    io.write_template(folder / "b.tv", model.statistics_)
    assert {
        len(line.split()) for line in (folder / "b.tv").read_text("utf-8").splitlines()[4:]
    } == {7}
    again = SomlibVectorizer(vocabulary=io.read_template(folder / "b.tv"), **options)
    assert_same(again.fit_transform(texts), model.transform(texts))


@given(st.dictionaries(names.map("d{}".format), names))
def test_classes_round_trip(folder, class_of):
    io.write_classes(folder / "a.cls", class_of, list(class_of.values()))
    found = io.read_classes(folder / "a.cls")
    assert list(
        zip(found.labels, (found.target_names[i] for i in found.target), strict=True)
    ) == list(class_of.items())


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("é\na\n", "['0', '1']"),
        ("x\té\ny z\ta\n", "['x', 'y z']"),
        ("$NUM_CLASSES 2\n$CLASS_NAMES é a\n$YDIM 2\nx é\ny a", "['x', 'y']"),
    ],
)
def test_other_layouts_of_classes(folder, content, labels):
    assert read(folder, "cls", content) == {
        "labels": labels,
        "target": "[0, 1]",
        "target_names": "['é', 'a']",
    }


def test_a_repeated_label_keeps_its_first_class(folder):
    assert read(folder, "cls", "x\ta\ny\tb\nx\tb\n")["target"] == "[0, 1, 0]"


def test_maps_round_trip(folder, texts):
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
        lambda path: io.write_template(path, TermStatistics([text])),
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


def test_cuts_and_gaps_that_would_shift_the_data(folder):
    first = "$NR_VEC_MAPPED 1\n$MAPPED_VECS\nz\n$MAPPED_VECS_DIST 1\n"
    whole = SAMPLES["unit"].replace("$NR_VEC_MAPPED 0\n", first)
    with pytest.raises(ValueError, match="as many documents and distances"):
        read(folder, "unit", whole[: whole.rindex("\n$MAPPED_VECS_DIST")])
    with pytest.raises(ValueError, match="line 3: a blank line"):
        read(folder, "cls", "cat\n\ndog\n")


@pytest.mark.parametrize("label", [None, np.nan, b"a", ["a"]])
def test_a_label_that_is_no_text(tmp_path, label):
    with pytest.raises(TypeError, match="must be a text or a number"):
        io.write_vectors(tmp_path / "file", [[1]], [label])
